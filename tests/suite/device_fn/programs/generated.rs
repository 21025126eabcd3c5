// Written by mod.rs. Do not edit.
#[device]
fn helper_0(first: u32, second: &f32) -> u32 {
    let mut x = ZEROS;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    x.u32[0] = first;
    f32_1 = *second;
    assert!((((x.u64[0], x.u64[0]) >= (18446744073709551337u64, x.u64[1])) || (x.u8[1] == 129u8)));
    'loop0: for i in 1u32..3u32 {
        x.u32[1] = x.u32[1] * 3 + i;
        i32_1 <<= i32_0.rotate_left(x.u32[1]);
        x.u64[((x.u32[1] as usize) % 2usize)] ^= x.u64[0].rotate_left(x.u32[0]);
        if (x.u64[0] <= 2665018080370020321u64) {
            return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x }).u32[0];
        }
    }
    x.u32[0] += (f32_1 as u32);
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x }).u32[0]
}
#[device]
fn helper_1(first: u64, second: &f32) -> u64 {
    let mut x = ZEROS;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    x.u64[0] = first;
    f32_1 = *second;
    x.u8 = [(f32_0.to_bits() as u8); 2];
    'loop0: for i in i32_0..i32_0.saturating_add((i32_1 % (4i32))) {
        i32_1 = i32_1 * 3 + i;
        if (x.f64[1] <= x.f64[0]) {
            break 'loop0;
        }
        if ((f32_1, x.f64[1]) != (f32_1, x.f64[0])) {
            return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x }).u64[0];
        }
        x.f64[((x.u32[0] as usize) % 2usize)] -= x.f64[1].signum();
    }
    x.u64[0] += ((f32_1 as u64) - (helper_0(x.u32[1], &{ f32_1 }) as u64));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x }).u64[0]
}
#[device]
fn helper_2(first: f64, second: &i16) -> f64 {
    let mut x = ZEROS;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    x.f64[0] = first;
    x.i16[1] = *second;
    assert!((((x.u8[0], x.f64[1]) <= (7u8, (-1.694145282896907e-253f64))) || (x.u8[1] <= x.u8[0])));
    {
        let old = i32_1;
        x.u8[((x.u8[0] as usize) % 2usize)] |= (f32_1 as u8);
        (x.u8[0], x.f64[0]) = ((if ((x.u32[0], i32_0) == (x.u32[1], i32_0)) { x.u8[1] } else { 200u8 }), x.f64[0].rem_euclid(x.f64[0]));
        i32_0 = old;
    }
    x.f64[0] += ((x.i16[1] as f64) - (helper_1(x.u64[1], &{ f32_0 }) as f64));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x }).f64[0]
}
programs! {
program_0 0 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    (f32_1, f32_1) = (f32_1.sqrt(), (if ((x.u8[1], (x.u8[((x.u64[1] as usize) % 3usize)] as f64)) >= (x.u8[1], x.f64[0])) { (table.len() as f32) } else { (-2.124654e1f32) }));
    'loop0: for i in x.u8[0]..=x.u8[0].saturating_add((x.u8[1] % 4u8)) {
        x.u8[1] = x.u8[1] * 3 + i;
        if ((i32_1, x.i16[1]) == (i32_1, x.i16[0])) {
            continue 'loop0;
        }
        (x.u8[1], x.u64[1]) = (x.u8[1].wrapping_shr(216u32), table[((x.i16[1] as usize) % 5usize)].u64[((x.u32[1] as usize) % 2usize)].max(x.u64[1]));
        x.u64[0] |= (table.len() as u64).rem_euclid(148u64);
    }
    'loop0: for i in i32_0..i32_0.saturating_add((i32_1 % (4i32))) {
        i32_1 = i32_1 * 3 + i;
        {
            let mut rounds = 0;
            'loop1: loop {
                if !(rounds < 3 && (x.u32[0] != x.u32[0])) {
                    break;
                }
                rounds += 1;
                if (((helper_1(x.u64[0], &{ f32_1 }) as i16), i32_1) >= ((-7i16), i32_0)) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
                if ((x.i16[0], table[((i32_0 as usize) % 5usize)].f64[((x.u32[0] as usize) % 2usize)]) >= ((-274i16), (2.589801163382017e2f64))) {
                    continue 'loop0;
                }
                if ((x.u8[1], x.u8[1]) > (x.u8[0], 1u8)) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
        }
        {
            let mut rounds = 0;
            'loop1: while rounds < 3 && (i32_0 != (-196i32)) {
                rounds += 1;
                x.u32[((i32_1 as usize) % 2usize)] *= (f32_1.to_bits() as u32);
                x.u64[((i32_0 as usize) % 2usize)] >>= (x.i16[1] as u64);
                if (x.i16[1] <= (-203i16)) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
        }
        if (x.i16[0] <= (match (i32_0, ((x.u64[0], i32_0) <= (x.u64[1], (-1117474884i32)))) { (0 | 7, _) => x.i16[1], (1..=3, true) => i16::MIN, (n @ 1.., _) if n % 2 == 0 => (-218i16), _ => x.i16[0], })) {
            break 'loop0;
        }
    }
    x.u8[1] /= x.u8[1].wrapping_div(x.u8[0]);
    'loop0: for i in (0u8..=3u8).rev() {
        x.u8[1] = x.u8[1] * 3 + i;
        match (i32_1, (f32_0 >= f32_1)) {
            (0 | 7, _) => {
                x.u64[0] = (if ((x.i16[0], x.f64[1]) >= ((-113i16), (-1.653086088143116e100f64))) { (helper_0(x.u32[1], &{ f32_0 }) as u64) } else { table[((x.u8[1] as usize) % 5usize)].u64[((x.u64[1] as usize) % 2usize)] });
            }
            (1..=3, true) => {
                x.u8[1] &= x.u8[1].wrapping_rem(75u8);
            }
            (n @ 1.., _) if n % 2 == 0 => {
                if ((table[((x.u64[0] as usize) % 5usize)].f64[((i32_0 as usize) % 3usize)], x.i16[1]) <= ((2.4363385535004397e2f64), (-95i16))) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
            _ => {
                x.u64 = [(x.u64[0] & table[((x.u64[1] as usize) % 5usize)].u64[((i32_1 as usize) % 2usize)]); 2];
            }
        }
        'loop1: for i in ((0i16)..=(3i16)).rev() {
            x.i16[1] = x.i16[1] * 3 + i;
            if ((x.i16[1], x.i16[0]) <= ((-23i16), x.i16[0])) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            (x.u32[1], x.u32[0]) = ((table.len() as u32).rotate_left(x.u32[0]), (if (x.i16[1] > x.i16[1]) { x.u32[1] } else { 0u32 }));
            f32_0 /= (if (x.f64[0] != x.f64[1]) { f32_0 } else { f32::INFINITY });
        }
        'loop1: for i in (x.u32[0]..=x.u32[0].saturating_add((x.u32[1] % 4u32))).rev() {
            x.u32[1] = x.u32[1] * 3 + i;
            x.u32[0] |= (if (((helper_0(x.u32[1], &{ f32_1 }) as i32), x.u64[1]) == ((match (x.u8[1], (x.u64[1] > 9223372036854775808u64)) { (0 | 7, _) => (-105i32), (1..=2, true) => i32_1, (n @ 1.., _) if n % 2 == 0 => i32_0, _ => (-165i32), }), 18446744073709551614u64)) { x.u32[0] } else { x.u32[1] });
            x.u32[((x.u8[0] as usize) % 2usize)] ^= (match (x.i16[0], (x.u32[0] < 4294967288u32)) { (0 | 7, _) => 290u32, (1..=2, true) => 2147483647u32, (n @ 1.., _) if n % 2 == 0 => table[((i32_1 as usize) % 5usize)].u32[((i32_1 as usize) % 2usize)], _ => x.u32[1], }).wrapping_sub(x.u32[1]);
            if ((table.len() as i32) <= i32_1) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
        }
    }
    (f32_0, x.i16[0]) = ((table.len() as f32).rem_euclid(f32_0), (x.i16[0] & x.i16[0]));
    x.u8[((x.u8[1] as usize) % 2usize)] |= x.u8[1].saturating_mul(x.u8[1]);
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_1 1 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    (x.f64[1], x.u64[0]) = ((f32_1 as f64), ((x.u32[((x.i16[1] as usize) % 2usize)] as u64) << x.u64[0]));
    'loop0: for i in (1u8..3u8).rev() {
        x.u8[1] = x.u8[1] * 3 + i;
        {
            let old = x.u8[0];
            i32_0 -= (i32_1 | (-1i32));
            x.u32[((x.i16[0] as usize) % 2usize)] &= table[((x.u32[0] as usize) % 5usize)].u32[((x.u32[0] as usize) % 2usize)].wrapping_shl(u32::MAX);
            x.u8[1] = old;
        }
        {
            let mut rounds = 0;
            'loop1: while rounds < 3 && ((helper_2(x.f64[0], &{ x.i16[0] }) as u8) >= x.u8[1]) {
                rounds += 1;
                if ((x.f64[0], (helper_2(x.f64[1], &{ x.i16[1] }) as i16)) == (x.f64[0], (99i16))) {
                    continue 'loop0;
                }
                if (i32_0 == i32_0) {
                    break 'loop1;
                }
                x.u32[((x.u64[1] as usize) % 2usize)] -= (f32_1 as u32);
            }
        }
        if (x.i16[1] >= table[((x.u64[1] as usize) % 5usize)].i16[((x.u32[1] as usize) % 2usize)]) {
            continue 'loop0;
        }
    }
    match (i32_0, (i32_1 != (2147483647i32))) {
        (0 | 7, _) => {
            assert!((((x.u32[0], f32_0) < (2958074576u32, (x.u64[((x.i16[0] as usize) % 2usize)] as f32))) || (i32_1 <= i32_0)));
        }
        (1..=3, true) => {
            'loop0: for i in i32_0..i32_0.saturating_add((i32_1 % (4i32))) {
                i32_1 = i32_1 * 3 + i;
                x.f64[0] = (if (x.i16[0] > (-7i16)) { x.f64[1] } else { (-0e0f64) });
                (x.i16[1], f32_0) = ((x.f64[0].to_bits() as i16), (f32_0.to_bits() as f32));
                f32_0 -= (f32_1 - f32_1);
            }
        }
        (n @ 1.., _) if n % 2 == 0 => {
            if (x.u32[0] <= u32::MAX) {
                x.u64[0] %= x.u64[0].wrapping_neg();
                f32_1 = (f32_0 / (match (x.u8[0], ((x.i16[1], x.u8[0]) != ((-160i16), 9u8))) { (0 | 7, _) => table[((x.u64[1] as usize) % 5usize)].f32[((x.u32[1] as usize) % 2usize)], (1..=3, true) => (2.1072612e2f32), (n @ 1.., _) if n % 2 == 0 => (match (x.i16[0], (i32_1 < (142i32))) { (0 | 7, _) => (-3.3335445e27f32), (1..=2, true) => f32_0, (n @ 1.., _) if n % 2 == 0 => (-2.4004483e2f32), _ => f32_1, }), _ => (table.len() as f32), }));
            } else {
                if (x.u8[0] >= 72u8) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
        }
        _ => {
            x.u32[((x.u32[1] as usize) % 2usize)] >>= x.u32[1].wrapping_div((x.u8[((x.u8[0] as usize) % 2usize)] as u32));
        }
    }
    match (x.i16[0], (x.u8[0] > x.u8[1])) {
        (0 | 7, _) => {
            x.i16[((x.u32[0] as usize) % 2usize)] = (-x.i16[1]);
        }
        (1..=2, true) => {
            'loop0: for i in 0u32..=3u32 {
                x.u32[1] = x.u32[1] * 3 + i;
                if (table[((x.u32[0] as usize) % 5usize)].f64[((x.u8[0] as usize) % 2usize)] >= f64::INFINITY) {
                    continue 'loop0;
                }
                if ((f32_1, x.u64[0]) < ((helper_0(x.u32[1], &{ f32_0 }) as f32), 18446744073709551554u64)) {
                    break 'loop0;
                }
                f32_1 += (f32_0 - f32_1);
            }
        }
        (n @ 1.., _) if n % 2 == 0 => {
            assert!((((x.u8[0], x.i16[1]) <= (128u8, (18316i16))) || (x.i16[0] <= x.i16[1])));
        }
        _ => {
            x.u8 = if (x.u8[1] <= 249u8) { table[((x.i16[0] as usize) % 5usize)].u8 } else { [x.u8[1], x.u8[1].clamp(x.u8[0], 34u8)] };
        }
    }
    'loop0: for i in i32_0..i32_0.saturating_add((i32_1 % (4i32))) {
        i32_1 = i32_1 * 3 + i;
        if (x.i16[0] >= (17i16)) {
            x.u64[0] >>= (x.u64[((i32_0 as usize) % 2usize)] as u64).wrapping_neg();
            (x.u32[1], x.u8[0]) = ((helper_1(x.u64[0], &{ f32_1 }) as u32).saturating_add(4294967030u32), x.u8[1].wrapping_neg());
        } else {
            x.u64 = if (x.u8[1] <= x.u8[0]) { table[((x.u8[1] as usize) % 5usize)].u64 } else { [x.u64[1], (x.u64[0] << x.u8[1])] };
        }
        match (i32_1, ((x.i16[0], x.u32[0]) >= (x.i16[1], x.u32[0]))) {
            (0 | 7, _) => {
                x.i16[0] >>= x.i16[1].wrapping_neg();
            }
            (1..=3, true) => {
                x.i16[1] <<= (x.i16[0] / (2i16));
            }
            (n @ 1.., _) if n % 2 == 0 => {
                if (table[((x.u8[0] as usize) % 5usize)].i32[((i32_0 as usize) % 2usize)] > i32_1) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
            _ => {
                x.f64 = [x.f64[1].copysign(x.f64[1]); 2];
            }
        }
        if (x.u64[0] > 18446744073709551528u64) {
            x.u8[0] -= (!x.u8[1]);
            x.u8[((x.i16[1] as usize) % 2usize)] -= (table[((x.u64[1] as usize) % 5usize)].u8[((x.u32[1] as usize) % 2usize)] ^ 249u8);
        } else {
            if ((x.i16[((x.u64[1] as usize) % 2usize)] as i32) != (-300i32)) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
        }
    }
    x.i16[1] |= (x.u64[((x.i16[1] as usize) % 2usize)] as i16).rotate_left(x.u32[0]);
    if ((x.u32[0], x.f64[1]) < (x.u32[0], x.f64[1])) {
        x.u32 = if ((x.u64[1], x.u32[1]) <= ((helper_2(x.f64[1], &{ x.i16[0] }) as u64), x.u32[0])) { table[((x.i16[1] as usize) % 5usize)].u32 } else { [x.u32[1], x.u32[0].wrapping_shr(4294967280u32)] };
        match (x.u32[1], ((x.u32[0], x.i16[0]) == (x.u32[1], x.i16[1]))) {
            (0 | 7, _) => {
                x.i16[0] %= (f32_1 as i16);
            }
            (1..=3, true) => {
                x.u64[1] >>= x.u64[0].wrapping_mul(x.u64[1]);
            }
            (n @ 1.., _) if n % 2 == 0 => {
                x.u32[1] = (x.f64[((i32_1 as usize) % 2usize)] as u32).rotate_left(x.u32[1]);
            }
            _ => {
                if (x.f64[1] < (-1.5758671486472987e-193f64)) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
        }
    } else {
        f32_0 = (if ((x.f64[1], x.u32[0]) == (x.f64[0], (helper_2(x.f64[0], &{ x.i16[1] }) as u32))) { f32_0 } else { f32_1 });
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_2 2 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    match (x.i16[1], (x.i16[0] != x.i16[0])) {
        (0 | 7, _) => {
            match (i32_0, (i32_0 != i32_0)) {
                (0 | 7, _) => {
                    (i32_0, f32_0) = (((match (x.u8[0], ((x.u64[1], x.f64[1]) <= (x.u64[1], x.f64[0]))) { (0 | 7, _) => f32_0, (1..=3, true) => f32_1, (n @ 1.., _) if n % 2 == 0 => f32_0, _ => f32_0, }) as i32), ((table.len() as f64) as f32));
                }
                (1..=3, true) => {
                    f32_0 = (if ((table.len() as f64) < (match (x.u64[1], (x.u64[0] != x.u64[0])) { (0 | 7, _) => table[((x.u64[1] as usize) % 5usize)].f64[((x.i16[0] as usize) % 2usize)], (1..=3, true) => x.f64[1], (n @ 1.., _) if n % 2 == 0 => x.f64[1], _ => (4.743755274753525e-158f64), })) { f32_1 } else { f32_1 });
                }
                (n @ 1.., _) if n % 2 == 0 => {
                    x.u32[0] &= x.u32[1].saturating_sub(x.u32[1]);
                }
                _ => {
                    (x.u8[1], x.u8[0]) = ((x.u8[0] >> (-265i32)), x.u8[1].rotate_left(x.u32[0]));
                }
            }
        }
        (1..=3, true) => {
            f32_0 = (if (((table.len() as u32), x.i16[1]) < (x.u32[0], (-31061i16))) { f32_1 } else { f32_1 });
        }
        (n @ 1.., _) if n % 2 == 0 => {
            {
                let old = x.f64[0];
                x.u8 = if ((table[((x.u64[1] as usize) % 5usize)].f64[((i32_1 as usize) % 2usize)], x.i16[0]) < (table[((x.u64[1] as usize) % 6usize)].f64[((x.u64[0] as usize) % 2usize)], (-29998i16))) { table[((x.u32[1] as usize) % 5usize)].u8 } else { [x.u8[1], (if (x.u64[0] >= x.u64[1]) { x.u8[0] } else { 53u8 })] };
                x.u8[1] |= (if ((x.u8[0], x.i16[1]) == (x.u8[0], (-15351i16))) { x.u8[1] } else { x.u8[1] });
                x.f64[1] = old;
            }
        }
        _ => {
            x.u8[1] ^= x.u8[0].wrapping_mul(x.u8[1]);
        }
    }
    x.i16[1] |= table[((x.u8[0] as usize) % 5usize)].i16[((x.u64[1] as usize) % 2usize)].clamp((x.i16[((x.u64[1] as usize) % 2usize)] as i16), table[((x.u8[0] as usize) % 5usize)].i16[((x.u8[1] as usize) % 2usize)]);
    assert!(((table[((x.i16[1] as usize) % 5usize)].u64[((x.i16[0] as usize) % 2usize)] < 280523042875096822u64) || (f32_0 == f32_0)));
    (x.u64[1], x.u8[1]) = ((if (x.u8[1] == x.u8[1]) { table[((x.u8[1] as usize) % 5usize)].u64[((x.u8[0] as usize) % 2usize)] } else { x.u64[1] }), x.u8[1].wrapping_neg());
    {
        let mut rounds = 0;
        'loop0: loop {
            if !(rounds < 3 && (((table.len() as f32), x.f64[0]) > ((-2.0818405e2f32), (2.2790209432258212e2f64)))) {
                break;
            }
            rounds += 1;
            (x.f64[0], x.u32[0]) = ((if (x.u8[0] >= (match (x.u64[0], ((x.i16[1], x.u32[1]) == ((170i16), x.u32[0]))) { (0 | 7, _) => 26u8, (1..=2, true) => x.u8[1], (n @ 1.., _) if n % 2 == 0 => 8u8, _ => (helper_1(x.u64[0], &{ f32_1 }) as u8), })) { x.f64[1] } else { x.f64[0] }), x.u32[0].rem_euclid(x.u32[0]));
            x.u64[((x.u64[1] as usize) % 2usize)] %= (x.u64[1] ^ x.u64[0]);
            if ((table[((x.i16[0] as usize) % 5usize)].u32[((x.u8[1] as usize) % 2usize)], (helper_0(x.u32[1], &{ f32_1 }) as u64)) != (4294967166u32, x.u64[1])) {
                if (x.u8[1] > x.u8[0]) {
                    break 'loop0;
                }
                (x.i16[1], x.u64[1]) = ((x.i16[0] + (-258i16)), (x.u64[1] ^ x.u64[0]));
            } else {
                x.f64 = if ((i32_0, i32_1) >= ((32i32), (-297i32))) { table[((x.i16[1] as usize) % 5usize)].f64 } else { [x.f64[1], (f32_0 as f64)] };
            }
        }
    }
    x.u8[1] = (if ((x.u32[0], x.u64[0]) <= (x.u32[0], 18446744073709551533u64)) { x.u8[0] } else { 244u8 });
    'loop0: for i in (x.u32[0]..=x.u32[0].saturating_add((x.u32[1] % 4u32))).rev() {
        x.u32[1] = x.u32[1] * 3 + i;
        if ((x.u8[0], f32_1) > (250u8, f32_0)) {
            continue 'loop0;
        }
        {
            let mut rounds = 0;
            'loop1: loop {
                if !(rounds < 3 && ((table.len() as f32) != (8.425656e0f32))) {
                    break;
                }
                rounds += 1;
                if (x.i16[0] == table[((x.u64[1] as usize) % 6usize)].i16[((x.u64[0] as usize) % 2usize)]) {
                    continue 'loop0;
                }
                x.u8[0] /= ((table.len() as i16) as u8);
                (x.f64[1], x.i16[0]) = ((if (((x.f64[((x.u32[1] as usize) % 2usize)] as u8), x.f64[1]) < (81u8, x.f64[0])) { x.f64[0] } else { x.f64[0] }), (if ((x.f64[0], (x.u64[((x.u8[1] as usize) % 2usize)] as f64)) < (x.f64[0], (1.8455918704511254e2f64))) { x.i16[0] } else { x.i16[1] }));
            }
        }
        if ((f32_1, (table.len() as f64)) != (f32_0, (x.u64[((x.i16[1] as usize) % 2usize)] as f64))) {
            if ((table[((x.u32[1] as usize) % 5usize)].u32[((x.i16[0] as usize) % 3usize)], (helper_1(x.u64[1], &{ f32_0 }) as u64)) <= (7u32, table[((x.u32[0] as usize) % 5usize)].u64[((x.u8[1] as usize) % 2usize)])) {
                break 'loop0;
            }
            x.u64[((x.i16[1] as usize) % 2usize)] *= ((table.len() as f32) as u64);
        } else {
            (x.u32[0], x.u8[0]) = (x.u32[1].saturating_sub(x.u32[0]), x.u8[0].saturating_mul(x.u8[1]));
        }
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_3 3 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    x.u8[((x.u32[1] as usize) % 2usize)] = (table[((i32_0 as usize) % 5usize)].u8[((x.u32[0] as usize) % 2usize)] ^ x.u8[1]);
    f32_0 -= table[((x.u64[1] as usize) % 5usize)].f32[((x.u32[0] as usize) % 2usize)].min((match (i32_1, ((x.u64[1], f32_1) >= (257u64, (1.9731921e2f32)))) { (0 | 7, _) => (1e0f32), (1..=2, true) => (helper_2(x.f64[1], &{ x.i16[0] }) as f32), (n @ 1.., _) if n % 2 == 0 => f32_0, _ => f32_1, }));
    x.u64[1] /= table[((x.u64[1] as usize) % 5usize)].u64[((x.u32[0] as usize) % 3usize)].wrapping_shr(292u32);
    x.i16[1] -= x.i16[1].wrapping_shr(x.u32[0]);
    (x.f64[1], i32_0) = ((table[((x.u32[0] as usize) % 5usize)].f64[((x.u32[1] as usize) % 2usize)] / x.f64[1]), (x.u8[1] as i32));
    'loop0: for i in (x.u8[0]..=x.u8[0].saturating_add((x.u8[1] % 4u8))).rev() {
        x.u8[1] = x.u8[1] * 3 + i;
        x.i16 = [(f32_1 as i16); 2];
        {
            let old = f32_1;
            (x.f64[1], x.u8[0]) = (x.f64[1].copysign(table[((i32_0 as usize) % 5usize)].f64[((x.i16[0] as usize) % 2usize)]), (x.u8[1] * x.u8[1]));
            i32_1 |= i32_1.wrapping_shl(x.u32[0]);
            f32_0 = old;
        }
        {
            let old = x.u64[1];
            if (((match (x.u64[1], ((x.i16[0], i32_1) <= ((49i16), (121i32)))) { (0 | 7, _) => i32_0, (1..=3, true) => (-2147483647i32), (n @ 1.., _) if n % 2 == 0 => (284i32), _ => (-1i32), }), x.u64[1]) > ((-241i32), 18446744073709551543u64)) {
                break 'loop0;
            }
            i32_0 *= (table.len() as i32).wrapping_shl(120u32);
            x.u64[0] = old;
        }
    }
    'loop0: for i in x.u64[0]..x.u64[0].saturating_add((x.u64[1] % 4u64)) {
        x.u64[1] = x.u64[1] * 3 + i;
        if (table[((x.i16[1] as usize) % 5usize)].u32[((x.u32[0] as usize) % 2usize)] < x.u32[0]) {
            break 'loop0;
        }
        x.i16 = [x.i16[0].clamp(x.i16[1], x.i16[1]); 2];
        {
            let old = x.u32[1];
            (i32_0, x.i16[0]) = ((x.f64[1] as i32), (table[((x.u32[1] as usize) % 5usize)].u8[((i32_1 as usize) % 2usize)] as i16));
            x.i16[((x.u8[1] as usize) % 2usize)] ^= table[((x.i16[0] as usize) % 5usize)].i16[((x.i16[1] as usize) % 2usize)].wrapping_add((28i16));
            x.u32[0] = old;
        }
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_4 4 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    x.u32[((x.u8[1] as usize) % 2usize)] *= (!x.u32[1]);
    x.u8 = if ((x.u32[1], (x.i16[((i32_1 as usize) % 2usize)] as f64)) > (x.u32[1], x.f64[0])) { table[((x.u32[1] as usize) % 5usize)].u8 } else { [x.u8[1], (f32_0 as u8)] };
    x.u32[1] = (helper_0(x.u32[0], &{ f32_0 }) as u32).wrapping_neg();
    match (x.i16[0], (x.i16[0] == (-28325i16))) {
        (0 | 7, _) => {
            x.u8[1] *= (x.f64[0] as u8);
        }
        (1..=3, true) => {
            x.i16[0] ^= x.i16[1].wrapping_rem((helper_0(x.u32[0], &{ f32_1 }) as i16));
        }
        (n @ 1.., _) if n % 2 == 0 => {
            x.u8[1] %= table[((x.i16[0] as usize) % 5usize)].u8[((x.u32[1] as usize) % 2usize)].clamp(153u8, 92u8);
        }
        _ => {
            x.f64[1] %= (table.len() as f64).rem_euclid((helper_0(x.u32[1], &{ f32_0 }) as f64));
        }
    }
    if (((helper_0(x.u32[0], &{ f32_0 }) as u8), x.u64[0]) >= (x.u8[1], 18446744073709551322u64)) {
        {
            let old = x.u8[1];
            x.f64[1] = (x.f64[1] + (2.5e0f64));
            x.i16 = if (i32_0 >= i32_0) { table[((i32_0 as usize) % 5usize)].i16 } else { [x.i16[1], (x.i16[0] % x.i16[1])] };
            x.u8[0] = old;
        }
        assert!(((x.u64[1] >= 1u64) || ((i32_1, x.u32[0]) > ((-269i32), (x.i16[((x.u64[0] as usize) % 2usize)] as u32)))));
    } else {
        'loop0: for i in 0u64..3u64 {
            x.u64[1] = x.u64[1] * 3 + i;
            if (((helper_0(x.u32[0], &{ f32_0 }) as u32), i32_1) == (1u32, (x.u8[((x.i16[0] as usize) % 2usize)] as i32))) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            if (f32_1 < (1.3175189e2f32)) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            i32_0 *= i32_1.wrapping_rem(i32_1);
        }
    }
    match (x.u32[1], ((x.u32[0], x.i16[0]) == (x.u32[1], x.i16[0]))) {
        (0 | 7, _) => {
            x.i16[1] %= table[((x.i16[0] as usize) % 5usize)].i16[((x.i16[0] as usize) % 2usize)].rotate_right(x.u32[1]);
        }
        (1..=3, true) => {
            if ((x.u32[1], i32_1) <= (x.u32[1], (929198833i32))) {
                x.u64[((x.u32[1] as usize) % 2usize)] = (f32_1 as u64);
                (x.u32[1], x.f64[0]) = ((if (i32_1 == i32_0) { (table.len() as u32) } else { 4294967265u32 }), table[((x.u64[1] as usize) % 5usize)].f64[((x.u32[0] as usize) % 2usize)].copysign((2.906952282683066e-25f64)));
            } else {
                if (x.f64[0] > (x.u32[((x.u8[1] as usize) % 3usize)] as f64)) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
            }
        }
        (n @ 1.., _) if n % 2 == 0 => {
            match (x.i16[0], (x.u32[1] == x.u32[0])) {
                (0 | 7, _) => {
                    if (f32_0 < f32_1) {
                        return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                    }
                }
                (1..=2, true) => {
                    (x.u32[1], x.f64[1]) = (x.u32[0].max(x.u32[0]), (x.f64[1] / x.f64[0]));
                }
                (n @ 1.., _) if n % 2 == 0 => {
                    (x.u8[0], i32_1) = ((f32_1 as u8), (helper_1(x.u64[0], &{ f32_0 }) as i32).saturating_sub((-2i32)));
                }
                _ => {
                    x.u32[0] ^= (!x.u32[1]);
                }
            }
        }
        _ => {
            x.f64[0] = x.f64[1].clamp(table[((i32_0 as usize) % 5usize)].f64[((x.u8[0] as usize) % 2usize)], (helper_0(x.u32[0], &{ f32_0 }) as f64));
        }
    }
    assert!(((x.f64[0] != x.f64[0]) || (table[((i32_1 as usize) % 5usize)].u64[((x.u64[1] as usize) % 3usize)] >= 18446744073709551596u64)));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_5 5 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    'loop0: for i in x.i16[0]..x.i16[0].saturating_add((x.i16[1] % (4i16))) {
        x.i16[1] = x.i16[1] * 3 + i;
        'loop1: for i in x.u8[0]..=x.u8[0].saturating_add((x.u8[1] % 4u8)) {
            x.u8[1] = x.u8[1] * 3 + i;
            x.u32[((x.u32[1] as usize) % 2usize)] %= x.u32[1].wrapping_shl(u32::MAX);
            x.u32 = if (x.u8[0] < x.u8[0]) { table[((x.u8[1] as usize) % 5usize)].u32 } else { [x.u32[1], x.u32[1].wrapping_add(x.u32[1])] };
            if (x.u8[1] >= 239u8) {
                break 'loop0;
            }
        }
        (x.f64[0], x.u64[1]) = ((x.u8[1] as f64), (x.u64[0] % 127u64));
        x.u64[((x.u64[1] as usize) % 2usize)] -= (if (i32_0 >= i32_0) { x.u64[1] } else { x.u64[0] });
    }
    x.i16[0] <<= (x.i16[1] >> (151i32));
    x.u64[1] = (table.len() as u64).rotate_right(x.u32[0]);
    {
        let mut rounds = 0;
        'loop0: while rounds < 3 && (x.u64[0] < x.u64[0]) {
            rounds += 1;
            {
                let mut rounds = 0;
                'loop1: loop {
                    if !(rounds < 3 && ((match (i32_1, ((i32_0, i32_1) >= ((1446185547i32), i32_0))) { (0 | 7, _) => 63u64, (1..=2, true) => 3131232402164274495u64, (n @ 1.., _) if n % 2 == 0 => 80u64, _ => 18446744073709551338u64, }) == x.u64[0])) {
                        break;
                    }
                    rounds += 1;
                    x.i16 = [(x.u8[0] as i16); 2];
                    (x.i16[0], x.u32[0]) = ((x.i16[0] & (match (x.u32[1], (x.u64[1] > x.u64[0])) { (0 | 7, _) => x.i16[1], (1..=3, true) => (-32767i16), (n @ 1.., _) if n % 2 == 0 => x.i16[0], _ => (-186i16), })), (x.u32[0] / x.u32[0]));
                    if ((x.i16[0], i32_1) > (x.i16[0], i32_1)) {
                        return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                    }
                }
            }
            (x.u8[1], i32_0) = ((x.u8[1] * (match (x.i16[0], ((x.u32[0], f32_0) == (x.u32[1], f32_1))) { (0 | 7, _) => x.u8[0], (1..=3, true) => x.u8[0], (n @ 1.., _) if n % 2 == 0 => x.u8[1], _ => 8u8, })), (i32_0 ^ i32_0));
            'loop1: for i in x.u8[0]..x.u8[0].saturating_add((x.u8[1] % 4u8)) {
                x.u8[1] = x.u8[1] * 3 + i;
                if ((table[((x.u32[1] as usize) % 5usize)].u8[((x.u8[1] as usize) % 2usize)], x.u32[1]) <= (202u8, x.u32[0])) {
                    return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                }
                x.f64[((x.u8[0] as usize) % 2usize)] += (f32_0 as f64);
                if ((x.u64[1], x.u32[1]) == (0u64, x.u32[1])) {
                    continue 'loop0;
                }
            }
        }
    }
    x.u32[((x.u8[0] as usize) % 2usize)] <<= x.u32[0].saturating_div((helper_0(x.u32[1], &{ f32_0 }) as u32));
    {
        let mut rounds = 0;
        'loop0: while rounds < 3 && (x.i16[0] < table[((x.i16[0] as usize) % 5usize)].i16[((x.u64[1] as usize) % 2usize)]) {
            rounds += 1;
            (x.u8[1], i32_0) = ((x.f64[1] as u8), i32_1.wrapping_mul(i32_1));
            (i32_0, x.f64[1]) = ((if ((x.u64[1], f32_0) != ((table.len() as u64), (-4.374119e18f32))) { i32_0 } else { (235i32) }), ((x.i16[((x.i16[0] as usize) % 2usize)] as f32) as f64));
            x.f64[((x.i16[1] as usize) % 2usize)] /= (f32_1.to_bits() as f64);
        }
    }
    x.i16[0] = (table[((x.i16[0] as usize) % 5usize)].f32[((x.u8[1] as usize) % 2usize)] as i16);
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
}
