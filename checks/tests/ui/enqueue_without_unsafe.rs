use thrustle::{DeviceVec, Gpu, sort};

fn misuse(gpu: &mut Gpu, keys: &mut DeviceVec<u32>) {
    gpu.enqueue(|gpu| sort(gpu, keys)).unwrap();
}

fn main() {}
