fn main() {
    let _ = thrustle::Field::<[u8; 4]>::locate(|record| ((), record.as_ptr().cast::<u32>()));
}
