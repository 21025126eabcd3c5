use thrustle::{Element, device_fn};

#[derive(Clone, Copy)]
struct NotPlain {
    id: u32,
}

fn generic<T: Element>() {
    device_fn!(|a: &T, b: &T| a + b);
}

fn not_exhaustive() {
    device_fn!(|a: &u32| match a { 0 => 1, 2.. => 2 });
}

fn main() {
    let unlisted = vec![3u32, 1, 2];
    device_fn!(|a: &usize| unlisted[*a]);
    device_fn!(|a: &u32| NotPlain { id: *a }.id);
    device_fn!(|a: &[u32; 2]| a[a[0]]);
}
