use thrustle::{DeviceSlice, Gpu, sort};

fn misuse(gpu: &mut Gpu, mut keys: DeviceSlice<'_, u32>) {
    sort(gpu, &mut keys).unwrap();
}

fn main() {}
