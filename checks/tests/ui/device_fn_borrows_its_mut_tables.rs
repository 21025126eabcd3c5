use thrustle::{Host, device_fn, for_each};

#[thrustle::device]
fn swap(a: &mut u32, b: &mut u32) {
    (*a, *b) = (*b, *a);
}

fn main() {
    device_fn!(|&(mut pair, i): &([u32; 2], usize)| {
        swap(&mut pair[0], &mut pair[i]);
        pair
    });

    let mut xs = [1usize, 0];
    let _ = for_each(&mut Host::new(), &xs, device_fn!([mut xs] |&i: &usize| xs[i] = 0));
}
