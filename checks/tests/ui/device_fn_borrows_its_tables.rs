use thrustle::__device_fn::{Draft, assemble_borrowing1, table};
use thrustle::device_fn;

fn draft() -> Draft {
    unimplemented!()
}

fn main() {
    let mut xs = vec![1u32];
    let function = device_fn!([xs] |i: &usize| xs[*i]);
    xs[0] = 2;
    drop(function);

    // Even where the closure itself captures nothing.
    let forged = assemble_borrowing1(|_: &u32| 0, draft(), &[table(&xs).borrowed()]);
    drop(xs);
    drop(forged);
}
