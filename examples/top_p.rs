//! Nucleus sampling for a language model. In each row of logits it takes the top K, keeps the fewest
//! of those that hold a share P of their softmax, and draws one. No call returns anything to the
//! host, so all can be queued.

mod common;

use rand::prelude::*;
use thrustle::{
    Executor, Result, Sort, Sum, device, device_fn, inclusive_scan_by_key, lazy, random, top_k,
    transform,
};

pub(crate) const ROWS: usize = 64;
pub(crate) const VOCABULARY: usize = 128_256;
pub(crate) const K: usize = 50;
const P: f32 = 0.9;

/// In `0.0..1.0`.
#[device]
fn uniform(seed: u64, row: usize) -> f32 {
    (random(seed, row as u64) >> 40) as f32 / 16_777_216.0
}

pub(crate) struct Sampler<E: Executor> {
    /// The top logits of each row, the largest first, and their tokens.
    pub(crate) best: E::Vec<f32>,
    pub(crate) positions: E::Vec<u32>,
    /// The running sum of their weights in each row. It never falls, so it can be searched.
    sums: E::Vec<f32>,
    pub(crate) tokens: E::Vec<u32>,
}

impl<E: Executor> Sampler<E> {
    pub(crate) fn new(e: &mut E, logits: &E::Vec<f32>) -> Result<Self> {
        let (mut best, mut positions) = (e.zeros(ROWS * K)?, e.zeros(ROWS * K)?);
        let in_rows = Sort::descending().rows(VOCABULARY);
        top_k(e, logits, &mut best, &mut positions, &in_rows, K)?;
        Ok(Self { best, positions, sums: e.zeros(ROWS * K)?, tokens: e.zeros(ROWS)? })
    }

    pub(crate) fn draw(&mut self, e: &mut E, seed: u64) -> Result<()> {
        let Self { best, positions, sums, tokens } = self;
        let slots = lazy::counting(0..(ROWS * K) as u32);
        let rows = lazy::map(&slots, device_fn!(|slot: &u32| slot / K as u32));
        let weights = lazy::map(
            (&slots, &rows),
            device_fn!([best] |&(slot, row): &(u32, u32)| {
                (best[slot as usize] - best[row as usize * K]).exp()
            }),
        );
        inclusive_scan_by_key(e, &rows, &weights, sums, &Sort::ascending(), Sum)?;

        let draw = device_fn!([sums, positions] |row: &usize| {
            let (first, mut last) = (row * K, row * K + K - 1);
            let enough = P * sums[last];
            while last > first && sums[last - 1] >= enough {
                last -= 1;
            }
            let (target, mut drawn) = (uniform(seed, *row) * sums[last], first);
            while drawn < last && sums[drawn] <= target {
                drawn += 1;
            }
            positions[drawn]
        });
        transform(e, &lazy::counting(0..ROWS), tokens, &draw)
    }
}

/// With an exponential tail, a few tokens of each row stand out.
pub(crate) fn logits() -> Vec<f32> {
    let logit = |uniform: f32| -1.2 * (1.0 - uniform).ln();
    SmallRng::seed_from_u64(1).random_iter().map(logit).take(ROWS * VOCABULARY).collect()
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

fn run(e: &mut impl Executor, place: &str) -> Result<()> {
    const SEED: u64 = 2026;
    let input = logits();
    let logits = e.upload(&input)?;
    let mut sampler = Sampler::new(e, &logits)?;
    sampler.draw(e, SEED)?;

    let tokens = e.download(&sampler.tokens)?;
    for (row, logits) in input.chunks(VOCABULARY).enumerate() {
        assert_eq!(tokens[row] as usize, plain_draw(logits, uniform(SEED, row)));
    }
    println!(
        "Drew a token from each of {ROWS} rows of {VOCABULARY} logits on {place}; a full sort agrees."
    );
    println!("The first are {:?}.", &tokens[..4]);
    Ok(())
}

fn plain_draw(logits: &[f32], uniform: f32) -> usize {
    let mut tokens = Vec::from_iter(0..VOCABULARY);
    tokens.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
    let mass =
        |count| tokens[..count].iter().map(|&token| f64::from(logits[token]).exp()).sum::<f64>();
    let nucleus = (1..=K).find(|&count| mass(count) >= f64::from(P) * mass(K)).unwrap();
    tokens[(0..nucleus).find(|&rank| mass(rank + 1) > f64::from(uniform) * mass(nucleus)).unwrap()]
}
