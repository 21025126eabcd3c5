use thrustle::{DoubleBuffer, Host, sort};

fn main() {
    let (mut ping, pong) = (vec![2u32, 1], &mut [0; 2]);
    let mut keys = DoubleBuffer::new(&mut ping, pong).unwrap();
    drop(ping);
    sort(&mut Host::new(), &mut keys).unwrap();
}
