use thrustle::{Host, Segments, Sort};

fn main() {
    let mut host = Host::new();
    let mut offsets = vec![0u32, 2];
    let segments = Segments::from_offsets(&mut host, &offsets).unwrap();
    offsets[1] = 99;
    Sort::ascending().segments(segments).keys(&mut host, &mut [2u32, 1]).unwrap();
}
