use thrustle::{Host, device_fn, for_each};

fn main() {
    let mut xs = [1usize, 0];
    let _ = for_each(&mut Host::new(), &xs, device_fn!([mut xs] |&i: &usize| xs[i] = 0));
}
