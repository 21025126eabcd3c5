use thrustle::Sort;

fn main() {
    let _ = Sort::<[u32; 2]>::ascending();
}
