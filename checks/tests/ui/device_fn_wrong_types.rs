use thrustle::device_fn;

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
struct Row {
    id: u32,
    score: f32,
}

// The `id` of the caller is not this one, though it is spelled the same.
macro_rules! above {
    ($limit:expr) => {
        device_fn!(|a: &Row| { let id = a.id; id > $limit })
    };
}

fn main() {
    let name = "id";
    device_fn!(|a: &Row, b: &Row| a.id < b.score);
    device_fn!(|a: &Row, b: &Row| a.rank < b.id);
    device_fn!(|a: &Row| a.id.sqrt());
    device_fn!(|a: &Row| -a.id);
    device_fn!(|a: &Row| a.score.wrapping_add(1.0));
    device_fn!(|a: &Row| if a.id { 1 } else { 2 });
    device_fn!(|a: &Row| a.id == name);
    let id = 7u32;
    above!(id);
}
