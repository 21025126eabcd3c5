use thrustle::Shape;

fn main() {
    let _ = Shape::keys(2).values::<String>();
}
