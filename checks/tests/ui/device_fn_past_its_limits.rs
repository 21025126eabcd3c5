use thrustle::device_fn;

// Doubles the tokens in braces once for each `x`.
macro_rules! doubled {
    ($a:ident [] { $($tokens:tt)* } $($end:tt)*) => {
        device_fn!(|$a: &u32| { $($tokens)* $($end)* })
    };
    ($a:ident [x $($more:tt)*] { $($tokens:tt)* } $($end:tt)*) => {
        doubled!($a [$($more)*] { $($tokens)* $($tokens)* } $($end)*)
    };
}

fn main() {
    device_fn!(|_: &u8, _: &u8, _: &u8, _: &u8, _: &u8, _: &u8, _: &u8, _: &u8, _: &u8| 1);
    doubled!(a [x x x x x x x] { a + } a + a);
    doubled!(a [x x x x x x x x x x x x x] { let a = !a; } a);
    doubled!(a [x x x] { let a = (a, a); } 1);
}
