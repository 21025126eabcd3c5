#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
#[repr(C)]
struct Padded {
    tag: u8,
    wide: u32,
}

fn main() {
    let _ = thrustle::field!(Padded, tag as *const u32);
    let _ = thrustle::field!([u8; 4], [return (|| (), std::ptr::null::<u8>())]);
}
