use thrustle::{DeviceVec, Executor, Gpu, Slice};

fn misuse(gpu: &mut Gpu, keys: DeviceVec<u32>) {
    let view = keys.slice(..);
    drop(keys);
    gpu.download(&view).unwrap();
}

fn main() {}
