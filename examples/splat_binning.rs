//! The binning of a Gaussian splat renderer: for each tile of the screen, the splats that touch it,
//! nearest first. On a GPU a frame is one CUDA graph, and the host never learns how many pairs of a
//! tile and a splat there are.

mod common;

use rand::prelude::*;
use thrustle::{
    Executor, Gpu, Host, Result, Segments, Slice, SliceMut, Sort, Sum, device, device_fn, expand,
    inclusive_scan, lazy, lower_bound,
};

/// Tiles of 16 pixels, on a screen of 1920 by 1088.
const COLUMNS: u32 = 120;
const ROWS: u32 = 68;
const TILES: u32 = COLUMNS * ROWS;
/// A key is a tile's number above the bits of a positive depth.
const KEY_BITS: u32 = 32 + TILES.next_power_of_two().ilog2();

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
#[repr(C)]
pub(crate) struct Splat {
    /// In tiles.
    center: [f32; 2],
    radius: f32,
    depth: f32,
}

/// The first column and row of the tiles that a splat touches, and how many of each it does.
#[device]
fn footprint(splat: &Splat) -> (u32, u32, u32, u32) {
    let [x, y] = splat.center;
    let (left, top) = ((x - splat.radius) as u32, (y - splat.radius) as u32);
    let right = ((x + splat.radius).ceil() as u32).min(COLUMNS);
    let bottom = ((y + splat.radius).ceil() as u32).min(ROWS);
    (left, top, right.saturating_sub(left), bottom.saturating_sub(top))
}

pub(crate) struct Frame<E: Executor> {
    pub(crate) splats: E::Vec<Splat>,
    /// Where the pairs of each splat start, and then their number.
    pub(crate) offsets: E::Vec<u32>,
    pub(crate) keys: E::Vec<u64>,
    /// Tile `t` draws the splats `ids[starts[t]..starts[t + 1]]`.
    pub(crate) ids: E::Vec<u32>,
    pub(crate) starts: E::Vec<u32>,
}

impl<E: Executor> Frame<E> {
    pub(crate) fn new(e: &mut E, splats: usize, most_pairs: usize) -> Result<Self> {
        let (offsets, starts) = (e.zeros(splats + 1)?, e.zeros(TILES as usize + 1)?);
        let (keys, ids) = (e.zeros(most_pairs)?, e.zeros(most_pairs)?);
        Ok(Self { splats: e.zeros(splats)?, offsets, keys, ids, starts })
    }

    pub(crate) fn bin(&mut self, e: &mut E) -> Result<()> {
        let Self { splats, offsets, keys, ids, starts } = self;
        let touched = device_fn!(|splat: &Splat| {
            let (_, _, columns, rows) = footprint(splat);
            columns * rows
        });
        inclusive_scan(e, &lazy::map(&*splats, touched), &mut offsets.slice_mut(1..), Sum)?;

        let pair = device_fn!([splats] |&(id, place): &(u32, u32)| {
            let splat = splats[id as usize];
            let (left, top, columns, _) = footprint(&splat);
            let tile = (top + place / columns) * COLUMNS + left + place % columns;
            (u64::from(tile) << 32 | u64::from(splat.depth.to_bits()), id)
        });
        expand(e, offsets, &mut lazy::map_into((&mut *keys, &mut *ids), pair))?;

        let (count, order) = (offsets.slice(splats.len()..), Sort::ascending().bits(0..KEY_BITS));
        order.clone().segments(Segments::prefix(&count)).pairs(e, keys, ids)?;
        let firsts = lazy::map(
            lazy::counting(0..TILES + 1),
            device_fn!(|tile: &u32| u64::from(*tile) << 32),
        );
        lower_bound(e, &lazy::take(&*keys, count), &firsts, starts, &Sort::ascending())
    }
}

/// They touch four tiles each on average, at a `size` of 1.
pub(crate) fn scene(len: usize, size: f32) -> Vec<Splat> {
    let mut rng = SmallRng::seed_from_u64(size.to_bits().into());
    let splat = |_| Splat {
        center: [COLUMNS, ROWS].map(|tiles| rng.random_range(0.0..tiles as f32)),
        radius: size * -0.42 * (1.0 - rng.random::<f32>()).ln(),
        depth: rng.random_range(0.1..100.0),
    };
    (0..len).map(splat).collect()
}

const SPLATS: usize = 300_000;
const MOST_PAIRS: usize = 8 * SPLATS;

fn main() -> Result<()> {
    common::on_any_executor!(as_a_graph, as_calls)
}

fn as_calls(host: &mut Host, place: &str) -> Result<()> {
    let mut frame = Frame::new(host, SPLATS, MOST_PAIRS)?;
    render(host, &mut frame, place, |host, frame| frame.bin(host))
}

fn as_a_graph(gpu: &mut Gpu, place: &str) -> Result<()> {
    let mut frame = Frame::new(gpu, SPLATS, MOST_PAIRS)?;
    // SAFETY: the frame outlives the graph, and each launch is waited for.
    let mut graph = unsafe { gpu.capture(|gpu| frame.bin(gpu)) }?;
    render(gpu, &mut frame, place, |gpu, _| graph.launch(gpu))
}

fn render<E: Executor>(
    e: &mut E,
    frame: &mut Frame<E>,
    place: &str,
    mut bin: impl FnMut(&mut E, &mut Frame<E>) -> Result<()>,
) -> Result<()> {
    for size in [1.0, 0.2, 1.4] {
        let splats = scene(SPLATS, size);
        e.upload_into(&splats, &mut frame.splats)?;
        bin(e, frame)?;

        let mut expected = vec![vec![]; TILES as usize];
        for (id, splat) in (0..).zip(&splats) {
            let (left, top, columns, rows) = footprint(splat);
            for (row, column) in
                (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
            {
                expected[((top + row) * COLUMNS + left + column) as usize].push(id);
            }
        }
        let (ids, starts) = (e.download(&frame.ids)?, e.download(&frame.starts)?);
        for (expected, range) in expected.iter_mut().zip(starts.windows(2)) {
            expected.sort_by_key(|&id: &u32| splats[id as usize].depth.to_bits());
            assert_eq!(&ids[range[0] as usize..range[1] as usize], expected);
        }
        println!(
            "Binned {SPLATS} splats into {} pairs on {place}; plain loops agree.",
            starts[TILES as usize]
        );
    }
    Ok(())
}
