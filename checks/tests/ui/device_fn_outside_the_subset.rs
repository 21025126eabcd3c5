use thrustle::device_fn;

fn main() {
    let table = [3u32, 1, 2];
    device_fn!(|a: &f32, b: &f32| a.sin() < b.sin());
    device_fn!(|a: &f32, b: &f32| a.total_cmp(b).is_lt());
    device_fn!(|a: &f32, b: &f32| a.min() < *b);
    device_fn!(|a: &u32, b: &u32| u64::from(*a) < u64::from(*b));
    device_fn!(|a: &usize, b: &usize| table[*a] < table[*b]);
    device_fn!(|a: &u32| matches!(a, 1 | 2));
    device_fn!(|a: &u32| match a { 0 => 1, _ => 2 });
    device_fn!(|a: &u32| { let mut sum = *a; sum });
    device_fn!(|a: &u32| { for _ in 0..*a {} 1 });
    device_fn!(|a: &u32| { if *a > 1 { 1 }; 2 });
    device_fn!(|a: &u32| 1 + if *a > 1 { return 1 } else { 2 });
    device_fn!(|a: &u32, b: &u32| (a, b) < (b, a, 1));
    device_fn!(|a: &u32, b: &u32| (a, b));
    device_fn!(|a, b| a < b);
    device_fn!(|a: u32| a);
    device_fn!(u32::lt);
}
