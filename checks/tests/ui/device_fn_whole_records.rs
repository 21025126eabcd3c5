use thrustle::device_fn;

fn main() {
    device_fn!(|a: &[u32; 2], b: &[u32; 2]| a < b);
}
