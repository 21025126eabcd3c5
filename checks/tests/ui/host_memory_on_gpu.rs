use thrustle::{Gpu, sort};

fn misuse(gpu: &mut Gpu, keys: &mut [u32]) {
    sort(gpu, keys).unwrap();
}

fn main() {}
