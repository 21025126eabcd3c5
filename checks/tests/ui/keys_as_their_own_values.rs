use thrustle::{Host, sort_by_key};

fn main() {
    let mut keys = [2u32, 1];
    sort_by_key(&mut Host::new(), &mut keys, &mut keys).unwrap();
}
