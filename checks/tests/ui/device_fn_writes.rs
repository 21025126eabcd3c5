use std::sync::atomic::Ordering::{Relaxed, Release};
use thrustle::{Host, Sort, device, device_fn, for_each};

#[device]
fn first(items: &[u32]) -> u32 {
    items[0]
}

#[device]
fn clear(items: &mut [u32]) {
    items[0] = 0;
}

#[device]
fn increment(count: &mut u32) {
    *count += 1;
}

#[device]
fn copies_its_reference(count: &mut u32) {
    let mut alias = count;
    *alias += 1;
}

fn outside_for_each(mut xs: Vec<u32>) {
    let _ = Sort::by(device_fn!([mut xs] |a: &u32, b: &u32| xs[0] + a < *b));
    let _ = Sort::by_key(device_fn!([mut xs] |a: &u32| xs[0] + a));
    let _ = for_each(&mut Host::new(), &[1u32], device_fn!(|a: &u32| a + 1));
}

fn tables(mut xs: Vec<u32>, ys: Vec<u32>) {
    device_fn!([xs, mut xs] |a: &u32| xs[0] = *a);
    device_fn!([mut xs, ys] |a: &u32| ys[0] = *a);
    device_fn!([mut xs] |a: &u32| xs[1] = a + first(xs));
    device_fn!([mut xs, ys] |_: &u32| { xs[0] = 1; clear(&mut ys) });
    device_fn!([mut xs] |_: &u32| increment(&mut xs[0]));
}

fn atomics(mut xs: Vec<u32>, mut bytes: Vec<u8>, mut floats: Vec<f32>) {
    device_fn!([xs] |a: &u32| xs[0].fetch_add(*a, Relaxed));
    device_fn!([mut xs] |_: &u32| xs[0] = xs[1].load(Release));
    device_fn!([mut xs] |_: &u32| xs[0].compare_exchange(0, 1, Relaxed, Relaxed));
    device_fn!([mut bytes] |_: &u32| bytes[0].fetch_add(1, Relaxed));
    device_fn!([mut floats] |_: &u32| floats[0].fetch_max(1.0, Relaxed));
}

fn one_function_in_another() {
    let twice = device_fn!(|a: &u32| a * 2);
    device_fn!(|a: &u32| twice(a) + 1);
}

fn main() {}
