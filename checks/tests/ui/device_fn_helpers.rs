use thrustle::{device, device_fn};

fn unmarked(x: u32) -> u32 {
    x
}

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[device]
fn same<T>(x: T) -> T {
    x
}

fn main() {
    device_fn!(|a: &u32| unmarked(*a));
}
