#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
union Cell {
    wide: u32,
    narrow: u8,
}

fn main() {
    let _ = thrustle::field!(Cell, wide);
}
