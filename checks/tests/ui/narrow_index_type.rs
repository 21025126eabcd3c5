use thrustle::{Host, Sort};

fn main() {
    Sort::ascending().indices(&mut Host::new(), &[2u32, 1], &mut [0u8; 2]).unwrap();
}
