//! A breadth-first search in which each level is one call. A vertex joins the next frontier when a
//! thread is the first to lower its depth.

mod common;

use rand::prelude::*;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use thrustle::{Executor, Result, Slice, SliceMut, device_fn, fill, for_each};

const VERTICES: usize = 500_000;
const UNREACHED: u32 = u32::MAX;

/// The edges of vertex `v` lead to `targets[offsets[v]..offsets[v + 1]]`.
struct Graph {
    offsets: Vec<u32>,
    targets: Vec<u32>,
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

/// The number of edges from vertex 0 to each vertex.
fn search(e: &mut impl Executor, graph: &Graph) -> Result<Vec<u32>> {
    let (offsets, targets) = (e.upload(&graph.offsets)?, e.upload(&graph.targets)?);
    let (mut frontier, mut next) = (e.zeros::<u32>(VERTICES)?, e.zeros::<u32>(VERTICES)?);
    let (mut depths, mut count) = (e.zeros::<u32>(VERTICES)?, e.zeros::<u32>(1)?);
    fill(e, &mut depths.slice_mut(1..), UNREACHED)?;

    let (mut level, mut len) = (0u32, 1);
    while len > 0 {
        level += 1;
        let visit = device_fn!([offsets, targets, mut depths, mut next, mut count] |&v: &u32| {
            for edge in offsets[v as usize]..offsets[v as usize + 1] {
                let w = targets[edge as usize];
                if depths[w as usize].fetch_min(level, Relaxed) > level {
                    next[count[0].fetch_add(1, Relaxed) as usize] = w;
                }
            }
        });
        for_each(e, &frontier.slice(..len), visit)?;
        len = e.download_item(&count, 0)? as usize;
        e.upload_into(&[0], &mut count)?;
        std::mem::swap(&mut frontier, &mut next);
    }
    e.download(&depths)
}

fn run(e: &mut impl Executor, place: &str) -> Result<()> {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut graph = Graph { offsets: vec![0], targets: Vec::new() };
    for _ in 0..VERTICES {
        let edges = rng.random_range(1..8);
        graph.targets.extend((0..edges).map(|_| rng.random_range(0..VERTICES as u32)));
        graph.offsets.push(graph.targets.len() as u32);
    }
    let depths = search(e, &graph)?;

    let (mut expected, mut queue) = (vec![UNREACHED; VERTICES], VecDeque::from([0]));
    expected[0] = 0;
    while let Some(v) = queue.pop_front() {
        for &w in &graph.targets[graph.offsets[v] as usize..graph.offsets[v + 1] as usize] {
            if expected[w as usize] == UNREACHED {
                expected[w as usize] = expected[v] + 1;
                queue.push_back(w as usize);
            }
        }
    }
    assert!(depths == expected);
    let reached = depths.iter().filter(|&&depth| depth != UNREACHED).count();
    println!("Reached {reached} of {VERTICES} vertices on {place}; a plain search agrees.");
    Ok(())
}
