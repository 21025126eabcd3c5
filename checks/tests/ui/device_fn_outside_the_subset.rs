use thrustle::device_fn;

fn main() {
    let (table, mut total) = (vec![3u32, 1, 2], 0);
    device_fn!(|a: &f32, b: &f32| a.sinh() < b.sinh());
    device_fn!(|a: &f32, b: &f32| a.total_cmp(b).is_lt());
    device_fn!(|a: &f32, b: &f32| a.min() < *b);
    device_fn!(|a: &u32| matches!(a, 1 | 2));
    device_fn!(|a: &u32| if let 1 = a { 1 } else { 2 });
    device_fn!(|a: &[u32; 2]| match a { [0, _] => 1, _ => 2 });
    device_fn!(|a: &[u32; 2]| { let mut sum = 0; for x in a { sum += x; } sum });
    device_fn!(|a: &[u32; 2]| a.iter().sum::<u32>());
    device_fn!(|a: &u32| { let twice = |x| x * a; twice(2) });
    device_fn!(|a: &u32| { if *a > 1 { 1 }; 2 });
    device_fn!(|a: &u32| { println!("{}", a); 2 });
    device_fn!(|a: &u32| { total += a; 2 });
    device_fn!(|a: &u32| { let x = *a; x = 1; x });
    device_fn!([table] |a: &usize| { table[*a] = 1; 2 });
    device_fn!([table] |_: &usize| table);
    device_fn!([&table] |a: &usize| table[*a]);
    device_fn!(|a: &u32, b: &u32| (a, b) < (b, a, 1));
    device_fn!(|a, b| a < b);
    device_fn!(|a: u32| a);
    device_fn!(u32::lt);
}
