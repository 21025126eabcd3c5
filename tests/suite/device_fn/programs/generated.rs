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
program_8 8 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    assert!(((x.f64[1] != x.f64[0]) || (table[((i32_1 as usize) % 6usize)].u64[((x.u32[0] as usize) % 3usize)] != 15778713301937968864u64)));
    x.u32[1] = (if (((x.f64[((x.u32[1] as usize) % 3usize)] as f32), x.u32[0]) != ((-3.982239e32f32), x.u32[0])) { x.u32[0] } else { (x.u64[((x.u64[1] as usize) % 2usize)] as u32) });
    {
        let mut rounds = 0;
        'loop0: while rounds < 3 && ((f32_1, table[((x.i16[1] as usize) % 5usize)].i16[((x.u64[0] as usize) % 2usize)]) == ((-0e0f32), (32324i16))) {
            rounds += 1;
            {
                let mut rounds = 0;
                'loop1: while rounds < 3 && (f32_0 >= (helper_1(x.u64[1], &{ f32_0 }) as f32)) {
                    rounds += 1;
                    x.u64[((x.u8[0] as usize) % 3usize)] &= (if ((x.u8[1], i32_0) >= (x.u8[1], i32_1)) { x.u64[1] } else { table[((x.i16[0] as usize) % 5usize)].u64[((i32_0 as usize) % 2usize)] });
                    if ((x.f64[0], x.u32[0]) < ((2.9334035038553475e2f64), 274u32)) {
                        continue 'loop0;
                    }
                    x.u32[((x.i16[1] as usize) % 2usize)] = x.u32[1].wrapping_sub(x.u32[1]);
                }
            }
            {
                let old = x.u64[0];
                if ((x.f64[1], x.i16[1]) < (x.f64[1], x.i16[0])) {
                    break 'loop0;
                }
                x.u8 = [(x.u8[0] - x.u8[1]); 2];
                x.u64[1] = old;
            }
            (x.u8[0], x.f64[1]) = (x.u8[1].wrapping_div(x.u8[1]), (x.f64[1] * (2.5615709958546086e2f64)));
        }
    }
    {
        let old = x.u32[1];
        x.u8 = [((x.u8[((x.i16[1] as usize) % 2usize)] as u8) / 213u8); 2];
        x.f64 = [(x.f64[0] % x.f64[1]); 2];
        x.u32[0] = old;
    }
    match (x.u64[1], (x.i16[0] < (87i16))) {
        (0 | 7, _) => {
            x.u8[0] = (helper_2(x.f64[0], &{ x.i16[0] }) as u8).wrapping_sub(x.u8[1]);
        }
        (1..=3, true) => {
            match (x.u8[0], ((x.f64[0], x.u64[1]) >= (x.f64[1], 12317307845190936015u64))) {
                (0 | 7, _) => {
                    x.u64[0] &= (x.u64[0] & x.u64[1]);
                }
                (1..=3, true) => {
                    if ((x.i16[1], x.u64[1]) != ((23524i16), x.u64[1])) {
                        return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                    }
                }
                (n @ 1.., _) if n % 2 == 0 => {
                    (i32_1, x.u64[1]) = ((table[((x.u8[1] as usize) % 5usize)].u8[((i32_1 as usize) % 2usize)] as i32), x.u64[0].wrapping_neg());
                }
                _ => {
                    (x.u64[0], x.u64[1]) = (x.u64[0].max(x.u64[1]), x.u64[0].wrapping_shl(x.u32[1]));
                }
            }
        }
        (n @ 1.., _) if n % 2 == 0 => {
            x.f64[0] = ((table.len() as f64) as f64);
        }
        _ => {
            'loop0: for i in x.u8[0]..x.u8[0].saturating_add((x.u8[1] % 4u8)) {
                x.u8[1] = x.u8[1] * 3 + i;
                if (x.u8[0] > 248u8) {
                    continue 'loop0;
                }
                x.u8[((x.i16[1] as usize) % 2usize)] <<= x.u8[1].saturating_sub(x.u8[0]);
                x.i16[((x.u64[0] as usize) % 2usize)] -= (x.i16[0] / (-130i16));
            }
        }
    }
    x.u32 = [(match (x.u8[1], ((x.u64[0], f32_0) > (x.u64[1], f32_0))) { (0 | 7, _) => x.u32[1], (1..=3, true) => (helper_1(x.u64[0], &{ f32_1 }) as u32), (n @ 1.., _) if n % 2 == 0 => (x.f64[((x.u64[1] as usize) % 2usize)] as u32), _ => x.u32[1], }).rem_euclid(x.u32[0]); 2];
    (x.u8[1], f32_0) = ((!(x.i16[((x.u64[1] as usize) % 2usize)] as u8)), (f32_0.to_bits() as f32));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_10 10 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    {
        let old = x.u8[0];
        'loop0: for i in (i32_0..i32_0.saturating_add((i32_1 % (4i32)))).rev() {
            i32_1 = i32_1 * 3 + i;
            if ((x.u8[1], x.f64[1]) != (7u8, x.f64[0])) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            if ((x.f64[0], x.u64[1]) < (x.f64[0], 18446744073709551440u64)) {
                continue 'loop0;
            }
            if (x.f64[0] != (1.1529647261571688e2f64)) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
        }
        x.i16[0] <<= x.i16[1].wrapping_abs();
        x.u8[1] = old;
    }
    x.u32 = [(table.len() as u32).rotate_left(4294967289u32); 2];
    assert!((((x.u64[0], x.u8[0]) == (578921588670816269u64, 150u8)) || (x.i16[0] >= table[((x.u32[1] as usize) % 5usize)].i16[((x.u32[1] as usize) % 3usize)])));
    match (i32_1, (f32_1 <= f32_1)) {
        (0 | 7, _) => {
            x.i16[((x.i16[0] as usize) % 2usize)] >>= ((x.u32[((x.i16[1] as usize) % 2usize)] as u8) as i16);
        }
        (1..=3, true) => {
            x.f64 = if ((x.i16[0], x.u32[1]) < ((x.u32[((i32_0 as usize) % 2usize)] as i16), 250u32)) { table[((x.u8[1] as usize) % 5usize)].f64 } else { [x.f64[1], (x.f64[1] % (-0e0f64))] };
        }
        (n @ 1.., _) if n % 2 == 0 => {
            i32_0 <<= table[((x.u32[1] as usize) % 5usize)].i32[((x.i16[0] as usize) % 2usize)].clamp((1441677345i32), (-1i32));
        }
        _ => {
            match (i32_0, ((x.u64[1], x.i16[0]) > (98u64, x.i16[1]))) {
                (0 | 7, _) => {
                    if (x.u8[0] <= x.u8[0]) {
                        return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                    }
                }
                (1..=3, true) => {
                    i32_0 %= (helper_0(x.u32[0], &{ f32_1 }) as i32).saturating_abs();
                }
                (n @ 1.., _) if n % 2 == 0 => {
                    x.f64[1] /= (x.f64[1] + x.f64[0]);
                }
                _ => {
                    if (i32_0 < (table.len() as i32)) {
                        return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
                    }
                }
            }
        }
    }
    'loop0: for i in x.u64[0]..x.u64[0].saturating_add((x.u64[1] % 4u64)) {
        x.u64[1] = x.u64[1] * 3 + i;
        {
            let mut rounds = 0;
            'loop1: loop {
                if !(rounds < 3 && (x.u32[1] < 4294967033u32)) {
                    break;
                }
                rounds += 1;
                x.i16[0] *= (x.f64[1] as i16);
                x.u8[((x.u64[0] as usize) % 2usize)] = table[((i32_1 as usize) % 5usize)].u8[((x.u8[1] as usize) % 2usize)].clamp((table.len() as u8), (x.u32[((x.u64[0] as usize) % 3usize)] as u8));
                if ((x.u64[0], x.u8[0]) >= ((x.u64[((x.i16[0] as usize) % 2usize)] as u64), u8::MAX)) {
                    continue 'loop0;
                }
            }
        }
        {
            let mut rounds = 0;
            'loop1: while rounds < 3 && (x.f64[1] < (2.974619055438202e2f64)) {
                rounds += 1;
                (x.u64[1], x.u32[0]) = (x.u64[0].clamp(18446744073709551434u64, x.u64[1]), ((table.len() as u32) - 4294967086u32));
                x.f64[0] -= table[((x.u32[0] as usize) % 5usize)].f64[((x.u8[0] as usize) % 2usize)].max(table[((x.u32[1] as usize) % 5usize)].f64[((x.u32[1] as usize) % 2usize)]);
                x.u64[0] = table[((x.u8[1] as usize) % 5usize)].u64[((x.u8[1] as usize) % 3usize)].saturating_div(856348970614092287u64);
            }
        }
        assert!((((x.u8[1], table[((x.i16[0] as usize) % 5usize)].f32[((x.u64[1] as usize) % 2usize)]) > (x.u8[1], (5.6091904e-32f32))) || ((x.i16[1], (match (x.u8[0], (f32_1 >= f32_1)) { (0 | 7, _) => (helper_2(x.f64[0], &{ x.i16[0] }) as u8), (1..=3, true) => 104u8, (n @ 1.., _) if n % 2 == 0 => table[((i32_0 as usize) % 5usize)].u8[((x.u64[1] as usize) % 2usize)], _ => x.u8[0], })) < (x.i16[1], 33u8))));
    }
    i32_1 = (table[((x.u8[0] as usize) % 5usize)].i32[((x.u32[1] as usize) % 2usize)] * table[((x.i16[0] as usize) % 5usize)].i32[((x.u64[1] as usize) % 2usize)]);
    assert!(((x.i16[0] != (-167i16)) || (((helper_0(x.u32[0], &{ f32_0 }) as f64), (x.u32[((x.u32[0] as usize) % 2usize)] as f64)) >= (x.f64[1], x.f64[0]))));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_15 15 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    (x.u64[1], x.i16[1]) = (x.u64[0].saturating_mul(table[((x.u32[1] as usize) % 5usize)].u64[((x.u8[1] as usize) % 2usize)]), (x.i16[((x.u64[1] as usize) % 2usize)] as i16).wrapping_neg());
    assert!(((table[((i32_0 as usize) % 5usize)].i32[((i32_0 as usize) % 2usize)] < i32_1) || ((f32_0, table[((i32_1 as usize) % 5usize)].u64[((x.u8[0] as usize) % 2usize)]) <= (f32_1, (x.f64[((x.u64[0] as usize) % 2usize)] as u64)))));
    {
        let mut rounds = 0;
        'loop0: loop {
            if !(rounds < 3 && ((x.i16[1], x.u8[0]) < ((match (i32_1, (x.f64[0] <= x.f64[0])) { (0 | 7, _) => (112i16), (1..=2, true) => x.i16[0], (n @ 1.., _) if n % 2 == 0 => (15i16), _ => x.i16[0], }), x.u8[0]))) {
                break;
            }
            rounds += 1;
            x.u8[1] = x.u8[1].rotate_left(x.u32[0]);
            'loop1: for i in (0u8..3u8).rev() {
                x.u8[1] = x.u8[1] * 3 + i;
                x.u8[((x.u8[0] as usize) % 2usize)] = (x.f64[0] as u8);
                f32_0 = ((x.u64[((x.i16[0] as usize) % 2usize)] as f32) as f32);
                (i32_0, f32_1) = ((i32_0 / (-97i32)), ((match (x.u8[0], (x.u64[0] != x.u64[0])) { (0 | 7, _) => (x.f64[((x.u8[1] as usize) % 2usize)] as f32), (1..=3, true) => f32_1, (n @ 1.., _) if n % 2 == 0 => f32_0, _ => (-9.7032524e1f32), }) as f32));
            }
            if ((x.u64[0], x.u64[0]) < (83u64, 2u64)) {
                break 'loop0;
            }
        }
    }
    if ((x.u32[0], x.f64[1]) == (x.u32[0], (x.f64[((x.u32[1] as usize) % 2usize)] as f64))) {
        x.u8 = [(x.u64[1] as u8); 2];
        {
            let old = i32_1;
            f32_1 *= (f32_0 + (helper_0(x.u32[1], &{ f32_0 }) as f32));
            x.f64[((i32_1 as usize) % 2usize)] *= (x.f64[0] + x.f64[1]);
            i32_0 = old;
        }
    } else {
        x.u8[((i32_0 as usize) % 2usize)] *= (x.f64[1] as u8);
    }
    x.u64[((x.u32[1] as usize) % 2usize)] -= (x.u64[0] * x.u64[0]);
    f32_1 *= (i32_1 as f32);
    'loop0: for i in 0u8..3u8 {
        x.u8[1] = x.u8[1] * 3 + i;
        x.u32[0] /= (if ((f32_1, f32_0) != ((1.8037128e2f32), (-1.609819e26f32))) { x.u32[0] } else { 4294967039u32 });
        if (i32_1 <= (252i32)) {
            continue 'loop0;
        }
        if ((x.u32[0], x.u8[1]) <= (x.u32[0], 177u8)) {
            break 'loop0;
        }
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_25 25 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    assert!(((((x.u64[((i32_1 as usize) % 2usize)] as u32), x.f64[1]) >= ((x.u64[((x.u8[1] as usize) % 2usize)] as u32), x.f64[1])) || (f32_1 != f32_0)));
    x.u8 = if (x.u64[0] >= x.u64[1]) { table[((x.u32[0] as usize) % 5usize)].u8 } else { [x.u8[1], (x.u8[((x.i16[0] as usize) % 2usize)] as u8).wrapping_div(x.u8[0])] };
    (x.u32[1], x.u8[1]) = ((x.u64[((x.u64[0] as usize) % 2usize)] as u32).div_ceil(4294967000u32), x.u8[0].clamp(237u8, (x.i16[((i32_1 as usize) % 2usize)] as u8)));
    x.f64[0] -= x.f64[0].rem_euclid((-1.1980501262665882e2f64));
    'loop0: for i in (0u8..=3u8).rev() {
        x.u8[1] = x.u8[1] * 3 + i;
        x.u8 = [(!table[((i32_0 as usize) % 5usize)].u8[((x.u8[1] as usize) % 2usize)]); 2];
        x.u8[((i32_0 as usize) % 2usize)] >>= ((table.len() as i32) as u8);
        match (i32_1, (x.u8[1] >= 6u8)) {
            (0 | 7, _) => {
                x.u8[((x.u64[1] as usize) % 2usize)] = (x.u8[0] | table[((i32_1 as usize) % 6usize)].u8[((x.u8[1] as usize) % 2usize)]);
            }
            (1..=3, true) => {
                if (f32_1 >= (2.1189398e2f32)) {
                    break 'loop0;
                }
            }
            (n @ 1.., _) if n % 2 == 0 => {
                x.u64 = if (((match (x.i16[1], (x.f64[1] >= (-1.2197276099650858e2f64))) { (0 | 7, _) => (x.u64[((x.u32[0] as usize) % 2usize)] as f64), (1..=3, true) => (-1.9143256411283622e2f64), (n @ 1.., _) if n % 2 == 0 => x.f64[1], _ => (-2.1478165809145312e2f64), }), x.u32[0]) != ((1.9872420929713132e2f64), x.u32[0])) { table[((x.u32[0] as usize) % 5usize)].u64 } else { [x.u64[1], (f32_0.to_bits() as u64)] };
            }
            _ => {
                (x.u8[0], x.u8[0]) = ((f32_0 as u8), (x.u8[1] as u8));
            }
        }
    }
    'loop0: for i in (1i16)..(3i16) {
        x.i16[1] = x.i16[1] * 3 + i;
        'loop1: for i in x.i16[0]..x.i16[0].saturating_add((x.i16[1] % (4i16))) {
            x.i16[1] = x.i16[1] * 3 + i;
            if (x.u32[1] <= 4294967201u32) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            x.u64[1] |= (f32_0.to_bits() as u64);
            if (((x.u8[((x.u8[0] as usize) % 2usize)] as f64), x.i16[0]) == ((2.5e0f64), x.i16[1])) {
                continue 'loop1;
            }
        }
        {
            let old = i32_1;
            if (x.f64[1] <= table[((i32_1 as usize) % 5usize)].f64[((x.u8[0] as usize) % 2usize)]) {
                break 'loop0;
            }
            i32_1 += i32_0.wrapping_div(i32_0);
            i32_0 = old;
        }
        {
            let old = x.i16[0];
            x.f64[1] *= (x.f64[1] * (2.952054377152257e1f64));
            if (f32_0 != f32_1) {
                break 'loop0;
            }
            x.i16[1] = old;
        }
    }
    (x.u64[1], x.u64[0]) = ((table[((x.u8[0] as usize) % 6usize)].f64[((i32_0 as usize) % 2usize)] as u64), ((match (i32_0, ((x.i16[1], x.i16[0]) != ((-14i16), x.i16[0]))) { (0 | 7, _) => x.u64[0], (1..=2, true) => x.u64[1], (n @ 1.., _) if n % 2 == 0 => 18446744073709551449u64, _ => x.u64[0], }) + x.u64[1]));
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_26 26 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    'loop0: for i in (x.i16[0]..=x.i16[0].saturating_add((x.i16[1] % (4i16)))).rev() {
        x.i16[1] = x.i16[1] * 3 + i;
        if ((match (x.u32[1], (i32_1 <= i32_1)) { (0 | 7, _) => 218u8, (1..=3, true) => 114u8, (n @ 1.., _) if n % 2 == 0 => x.u8[0], _ => 233u8, }) > (x.u8[((i32_0 as usize) % 2usize)] as u8)) {
            break 'loop0;
        }
        x.i16 = if ((x.i16[0], x.u8[0]) >= (x.i16[0], 38u8)) { table[((x.u32[1] as usize) % 5usize)].i16 } else { [x.i16[1], (-x.i16[0])] };
        'loop1: for i in i32_0..i32_0.saturating_add((i32_1 % (4i32))) {
            i32_1 = i32_1 * 3 + i;
            x.i16[((x.u8[0] as usize) % 2usize)] = (helper_1(x.u64[0], &{ f32_1 }) as i16).saturating_abs();
            x.u32[0] *= (x.u64[1] as u32);
            if ((i32_1, x.f64[1]) == ((1807268515i32), x.f64[0])) {
                continue 'loop0;
            }
        }
    }
    match (x.u8[0], (f32_1 != f32_1)) {
        (0 | 7, _) => {
            assert!((((x.u8[1], table[((x.i16[1] as usize) % 5usize)].i16[((x.u64[0] as usize) % 2usize)]) == (178u8, x.i16[1])) || (((helper_0(x.u32[1], &{ f32_1 }) as u32), x.u8[0]) < (x.u32[1], 8u8))));
        }
        (1..=2, true) => {
            assert!(((((helper_0(x.u32[1], &{ f32_1 }) as u64), x.u32[0]) != ((table.len() as u64), x.u32[1])) || ((x.u32[0], i32_1) >= ((table.len() as u32), (x.u8[((x.i16[1] as usize) % 2usize)] as i32)))));
        }
        (n @ 1.., _) if n % 2 == 0 => {
            x.u64[((x.u8[1] as usize) % 2usize)] -= (x.u64[((x.i16[1] as usize) % 2usize)] as u64).wrapping_shl(32u32);
        }
        _ => {
            {
                let mut rounds = 0;
                'loop0: loop {
                    if !(rounds < 3 && (x.u8[1] >= (x.f64[((x.u64[0] as usize) % 2usize)] as u8))) {
                        break;
                    }
                    rounds += 1;
                    if (x.f64[0] >= x.f64[1]) {
                        continue 'loop0;
                    }
                    x.u32[((i32_0 as usize) % 2usize)] *= (f32_0.to_bits() as u32);
                    f32_0 *= (table[((x.u64[0] as usize) % 6usize)].f32[((x.u32[1] as usize) % 3usize)] as f32);
                }
            }
        }
    }
    {
        let old = x.f64[1];
        {
            let old = x.u8[0];
            (x.u64[1], f32_0) = ((table[((x.u32[1] as usize) % 5usize)].u64[((x.u64[1] as usize) % 2usize)] / 2310090835519398506u64), ((match (x.u64[1], ((x.i16[1], x.u32[1]) != (x.i16[0], x.u32[0]))) { (0 | 7, _) => f32_0, (1..=3, true) => (1.0745695e2f32), (n @ 1.., _) if n % 2 == 0 => (5.9757134e-38f32), _ => (8.6604004e1f32), }) / table[((x.u32[1] as usize) % 5usize)].f32[((x.u32[0] as usize) % 2usize)]));
            i32_0 = i32_0.wrapping_mul(i32_0);
            x.u8[1] = old;
        }
        'loop0: for i in (0u8..=3u8).rev() {
            x.u8[1] = x.u8[1] * 3 + i;
            x.u8[0] >>= table[((x.i16[1] as usize) % 5usize)].u8[((i32_0 as usize) % 2usize)].wrapping_div(x.u8[1]);
            x.f64[1] += (match (x.u32[1], ((x.u64[1], x.i16[0]) >= (x.u64[0], x.i16[0]))) { (0 | 7, _) => f64::INFINITY, (1..=3, true) => (1.3427027973060194e2f64), (n @ 1.., _) if n % 2 == 0 => x.f64[0], _ => (-2.8799321288581876e2f64), }).rem_euclid((1.9485210192348012e2f64));
            x.i16[1] >>= x.i16[0].wrapping_add((-158i16));
        }
        x.f64[0] = old;
    }
    x.u64[1] += (!table[((x.u32[1] as usize) % 5usize)].u64[((i32_0 as usize) % 2usize)]);
    'loop0: for i in (x.i16[0]..x.i16[0].saturating_add((x.i16[1] % (4i16)))).rev() {
        x.i16[1] = x.i16[1] * 3 + i;
        'loop1: for i in x.u64[0]..=x.u64[0].saturating_add((x.u64[1] % 4u64)) {
            x.u64[1] = x.u64[1] * 3 + i;
            if ((x.u8[1], i32_1) != (230u8, i32_0)) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            if (x.u32[0] == x.u32[1]) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            x.f64[((x.u8[1] as usize) % 2usize)] -= (helper_2(x.f64[1], &{ x.i16[1] }) as f64).mul_add(x.f64[0], x.f64[1]);
        }
        'loop1: for i in (x.u64[0]..x.u64[0].saturating_add((x.u64[1] % 4u64))).rev() {
            x.u64[1] = x.u64[1] * 3 + i;
            (x.u32[1], x.u32[1]) = (x.u32[1].wrapping_rem(x.u32[1]), ((helper_1(x.u64[1], &{ f32_1 }) as u32) + 82u32));
            if (((helper_2(x.f64[1], &{ x.i16[0] }) as f32), f32_0) >= (f32_0, (2.5908533e2f32))) {
                continue 'loop1;
            }
            x.u64[0] /= x.u64[1].wrapping_rem(18446744073709551359u64);
        }
        {
            let mut rounds = 0;
            'loop1: while rounds < 3 && ((x.f64[1], (helper_0(x.u32[0], &{ f32_1 }) as f32)) >= ((-2.638343836971199e2f64), table[((x.u32[1] as usize) % 5usize)].f32[((x.i16[0] as usize) % 2usize)])) {
                rounds += 1;
                x.u32[0] <<= x.u32[0].rem_euclid(table[((x.u8[1] as usize) % 5usize)].u32[((x.u32[0] as usize) % 2usize)]);
                (x.u32[1], x.f64[1]) = ((x.u32[0] / x.u32[1]), (if (x.u8[1] == x.u8[0]) { x.f64[1] } else { (-7.852519377379288e-185f64) }));
                (x.f64[0], x.u32[1]) = ((x.f64[0] + table[((x.u32[0] as usize) % 5usize)].f64[((x.u64[1] as usize) % 2usize)]), table[((i32_0 as usize) % 5usize)].u32[((x.u8[1] as usize) % 2usize)].clamp(x.u32[0], 2147483647u32));
            }
        }
    }
    assert!((((table[((x.u64[0] as usize) % 5usize)].i16[((x.u64[1] as usize) % 2usize)], (table.len() as i32)) > (x.i16[1], (23i32))) || (((helper_1(x.u64[1], &{ f32_1 }) as i32), i32_0) >= ((817239320i32), i32_0))));
    'loop0: for i in i32_0..=i32_0.saturating_add((i32_1 % (4i32))) {
        i32_1 = i32_1 * 3 + i;
        assert!((((f32_0, (x.u8[((x.u32[1] as usize) % 2usize)] as u32)) < (f32_0, x.u32[0])) || (x.u64[1] <= x.u64[0])));
        x.u32[((x.u32[1] as usize) % 2usize)] |= (f32_1.to_bits() as u32);
        x.u64[((i32_0 as usize) % 2usize)] = (x.u32[0] as u64);
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
program_36 36 [table] |input| {
    let mut x = *input;
    let [mut i32_0, mut i32_1] = x.i32;
    let [mut f32_0, mut f32_1] = x.f32;
    let _ = table.len();
    {
        let old = x.u64[0];
        (x.u64[0], x.i16[1]) = (table[((i32_1 as usize) % 5usize)].u64[((x.i16[0] as usize) % 2usize)].clamp(18446744073709551377u64, 9255027164643354650u64), ((match (i32_0, (x.u64[0] == 22u64)) { (0 | 7, _) => f32::INFINITY, (1..=2, true) => (-3.5191633e-13f32), (n @ 1.., _) if n % 2 == 0 => f32_1, _ => (-3e0f32), }).to_bits() as i16));
        if ((x.u32[0], f32_0) >= ((table.len() as u32), f32_1)) {
            if ((x.u8[1], i32_0) >= (x.u8[0], i32_0)) {
                return (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x });
            }
            i32_0 = (table[((i32_1 as usize) % 5usize)].f64[((i32_1 as usize) % 2usize)] as i32);
        } else {
            f32_1 = (f32_0 - f32_1);
        }
        x.u64[1] = old;
    }
    x.f64[0] = x.f64[1].trunc();
    x.f64[0] = ((x.u8[((x.i16[0] as usize) % 2usize)] as f32).to_bits() as f64);
    x.u64[((i32_0 as usize) % 2usize)] = x.u64[1].clamp(856419926851897142u64, x.u64[0]);
    'loop0: for i in i32_0..=i32_0.saturating_add((i32_1 % (4i32))) {
        i32_1 = i32_1 * 3 + i;
        {
            let old = x.u64[0];
            x.i16 = if (((helper_2(x.f64[1], &{ x.i16[0] }) as f32), i32_0) <= ((table.len() as f32), i32_0)) { table[((x.u32[1] as usize) % 5usize)].i16 } else { [x.i16[1], (if ((f32_1, f32_0) < ((-2.4633739e2f32), (1.18925545e2f32))) { x.i16[0] } else { (28i16) })] };
            if (x.u32[1] < table[((x.u64[1] as usize) % 5usize)].u32[((i32_1 as usize) % 2usize)]) {
                continue 'loop0;
            }
            x.u64[1] = old;
        }
        if (x.i16[1] <= (21363i16)) {
            continue 'loop0;
        }
        match (i32_1, ((x.u8[0], x.u64[1]) != (x.u8[1], 18446744073709551425u64))) {
            (0 | 7, _) => {
                if (x.i16[1] < (32767i16)) {
                    continue 'loop0;
                }
            }
            (1..=2, true) => {
                x.i16[0] ^= (match (x.u32[1], (x.u64[0] <= x.u64[0])) { (0 | 7, _) => x.i16[0], (1..=2, true) => (60i16), (n @ 1.., _) if n % 2 == 0 => x.i16[0], _ => (187i16), }).min((helper_2(x.f64[1], &{ x.i16[0] }) as i16));
            }
            (n @ 1.., _) if n % 2 == 0 => {
                f32_0 *= (f32_0 % f32_1);
            }
            _ => {
                f32_0 /= f32_1.floor();
            }
        }
    }
    'loop0: for i in x.i16[0]..x.i16[0].saturating_add((x.i16[1] % (4i16))) {
        x.i16[1] = x.i16[1] * 3 + i;
        if ((table.len() as i16) < (table.len() as i16)) {
            continue 'loop0;
        }
        if ((x.u8[1], x.u8[1]) > (x.u8[1], x.u8[0])) {
            break 'loop0;
        }
        if ((x.u64[1], i32_1) > (x.u64[1], i32_0)) {
            continue 'loop0;
        }
    }
    if (x.u32[1] != x.u32[0]) {
        f32_0 /= table[((x.u64[1] as usize) % 5usize)].f32[((x.u8[0] as usize) % 2usize)].max(f32_0);
        x.u32[1] &= x.u32[1].div_ceil(4294967278u32);
    } else {
        match (i32_0, ((i32_1, x.u64[1]) > ((59i32), 100u64))) {
            (0 | 7, _) => {
                x.f64[((i32_0 as usize) % 2usize)] = (x.f64[0] + table[((x.u8[1] as usize) % 5usize)].f64[((x.u64[1] as usize) % 2usize)]);
            }
            (1..=3, true) => {
                x.u32 = if (f32_0 <= f32_1) { table[((i32_1 as usize) % 5usize)].u32 } else { [x.u32[1], (!(match (x.u32[1], ((x.u8[0], x.i16[1]) == (x.u8[0], x.i16[0]))) { (0 | 7, _) => table[((x.u32[0] as usize) % 5usize)].u32[((x.u32[0] as usize) % 2usize)], (1..=3, true) => x.u32[0], (n @ 1.., _) if n % 2 == 0 => x.u32[0], _ => 3945813766u32, }))] };
            }
            (n @ 1.., _) if n % 2 == 0 => {
                i32_1 = i32_1.wrapping_shl((match (x.u32[1], (f32_0 < f32_1)) { (0 | 7, _) => x.u32[0], (1..=2, true) => 453883944u32, (n @ 1.., _) if n % 2 == 0 => (x.u64[((x.i16[1] as usize) % 2usize)] as u32), _ => x.u32[0], }));
            }
            _ => {
                (f32_1, x.u32[0]) = (f32_1.min(f32_1), (x.u8[((x.i16[0] as usize) % 2usize)] as u32).clamp(x.u32[0], x.u32[0]));
            }
        }
    }
    (Operands { i32: [i32_0, i32_1], f32: [f32_0, f32_1], ..x })
}
}
