use thrustle::Sort;

fn main() {
    let _ = Sort::<i32>::ascending().bits(0..8);
}
