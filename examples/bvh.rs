//! Builds a bounding volume hierarchy over boxes, refits it in one call when they move, and lists the
//! boxes that each one overlaps. The build is that of Karras, "Maximizing parallelism in the
//! construction of BVHs, octrees, and k-d trees" (2012).
//!
//! With `n` boxes, nodes `0..n - 1` are inner ones, of which 0 is the root. The leaves follow them.

mod common;

use bytemuck::{Pod, Zeroable};
use rand::prelude::*;
use std::sync::atomic::Ordering::AcqRel;
use thrustle::{
    Executor, Result, Slice, Sum, device, device_fn, exclusive_scan_in_place, for_each, lazy, sort,
    transform,
};

/// It lies within the unit cube.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bounds {
    pub(crate) low: [f32; 3],
    pub(crate) high: [f32; 3],
}

pub(crate) struct Tree<E: Executor> {
    /// For each leaf, its box's Morton code above that box's number. So no two are equal.
    pub(crate) keys: E::Vec<u64>,
    pub(crate) children: E::Vec<[u32; 2]>,
    pub(crate) parents: E::Vec<u32>,
    pub(crate) bounds: E::Vec<Bounds>,
    /// How often each inner node has been reached by a refit.
    pub(crate) visits: E::Vec<u32>,
}

#[device]
fn morton_code(bounds: &Bounds) -> u64 {
    let mut code = 0;
    for axis in 0..3 {
        let cell = ((bounds.low[axis] + bounds.high[axis]) * 512.0).min(1023.0) as u64;
        for bit in 0..10 {
            code |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    code
}

/// How many leading bits two keys share, or -1 if there is no key `j`.
#[device]
fn shared_bits(keys: &[u64], i: isize, j: isize) -> i32 {
    let exists = j >= 0 && j < keys.len() as isize;
    if exists { (keys[i as usize] ^ keys[j as usize]).leading_zeros() as i32 } else { -1 }
}

/// The farthest key from `i`, in `direction`, that shares more than `bits` leading bits with it.
#[device]
fn farthest(keys: &[u64], i: isize, direction: isize, bits: i32) -> isize {
    let (mut step, mut j) = (1, i);
    while shared_bits(keys, i, i + 2 * step * direction) > bits {
        step *= 2;
    }
    while step > 0 {
        if shared_bits(keys, i, j + step * direction) > bits {
            j += step * direction;
        }
        step /= 2;
    }
    j
}

#[device]
fn overlap(a: &Bounds, b: &Bounds) -> bool {
    let mut all = true;
    for axis in 0..3 {
        all &= a.low[axis] <= b.high[axis] && b.low[axis] <= a.high[axis];
    }
    all
}

/// The nodes that are still to be visited. Keys of 64 bits make a tree of at most that depth.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stack {
    nodes: [u32; 64],
    len: u32,
}

#[device]
fn push(stack: &mut Stack, node: u32) {
    stack.nodes[stack.len as usize] = node;
    stack.len += 1;
}

/// Counts the leaves that `query` overlaps, and writes them to `found` from `start`, if it has room.
#[device]
pub(crate) fn traverse(
    children: &[[u32; 2]],
    bounds: &[Bounds],
    query: &Bounds,
    found: &mut [u32],
    start: usize,
) -> u32 {
    let (mut stack, mut count) = (Stack { nodes: [0; 64], len: 1 }, 0);
    while stack.len > 0 {
        stack.len -= 1;
        let pair = children[stack.nodes[stack.len as usize] as usize];
        for side in 0..2 {
            let child = pair[side];
            if !overlap(query, &bounds[child as usize]) {
                continue;
            } else if (child as usize) < children.len() {
                push(&mut stack, child);
                continue;
            } else if start + count < found.len() {
                found[start + count] = child - children.len() as u32;
            }
            count += 1;
        }
    }
    count as u32
}

impl<E: Executor> Tree<E> {
    /// There must be at least two boxes.
    pub(crate) fn build(e: &mut E, boxes: &E::Vec<Bounds>) -> Result<Self> {
        let (n, mut keys) = (boxes.len(), e.zeros(boxes.len())?);
        let key = device_fn!(|(bounds, number): &(Bounds, u64)| morton_code(bounds) << 32 | number);
        transform(e, &(boxes, lazy::counting(0..n as u64)), &mut keys, &key)?;
        sort(e, &mut keys)?;

        let (mut children, mut parents) = (e.zeros::<[u32; 2]>(n - 1)?, e.zeros::<u32>(2 * n - 1)?);
        // Inner node `i` covers the keys from `i` to `end`, and splits them where a bit first differs.
        let link = device_fn!([keys, mut children, mut parents] |&node: &u32| {
            let i = node as isize;
            let direction = (shared_bits(keys, i, i + 1) - shared_bits(keys, i, i - 1)).signum() as isize;
            let end = farthest(keys, i, direction, shared_bits(keys, i, i - direction));
            let split = farthest(keys, i, direction, shared_bits(keys, i, end)) + direction.min(0);
            let first_leaf = children.len() as isize;
            let left = if split == i.min(end) { first_leaf + split } else { split };
            let right = if split + 1 == i.max(end) { first_leaf + split + 1 } else { split + 1 };
            children[node as usize] = [left as u32, right as u32];
            (parents[left as usize], parents[right as usize]) = (node, node);
        });
        for_each(e, &lazy::counting(0..n as u32 - 1), link)?;

        let (bounds, visits) = (e.zeros(2 * n - 1)?, e.zeros(n - 1)?);
        let mut tree = Self { keys, children, parents, bounds, visits };
        tree.refit(e, boxes).map(|()| tree)
    }

    /// Each leaf climbs towards the root. The first thread to reach a node stops there, and the second
    /// knows that both children are done.
    pub(crate) fn refit(&mut self, e: &mut E, boxes: &E::Vec<Bounds>) -> Result<()> {
        let Self { keys, children, parents, bounds, visits } = self;
        let climb = device_fn!([keys, children, parents, boxes, mut bounds, mut visits] |&leaf: &usize| {
            let (mut node, mut own) = (children.len() + leaf, boxes[keys[leaf] as u32 as usize]);
            bounds[node] = own;
            while node != 0 {
                let parent = parents[node] as usize;
                if visits[parent].fetch_add(1, AcqRel) % 2 == 0 {
                    return;
                }
                let [left, right] = children[parent];
                let sibling = bounds[(left ^ right) as usize ^ node];
                for axis in 0..3 {
                    own.low[axis] = own.low[axis].min(sibling.low[axis]);
                    own.high[axis] = own.high[axis].max(sibling.high[axis]);
                }
                (bounds[parent], node) = (own, parent);
            }
        });
        for_each(e, &lazy::counting(0..boxes.len()), climb)
    }

    /// Query `i` overlaps the leaves `found[starts[i]..starts[i + 1]]`. A first pass has no room for
    /// them, and so only counts.
    fn overlaps(&self, e: &mut E, queries: &E::Vec<Bounds>) -> Result<[E::Vec<u32>; 2]> {
        let Self { children, bounds, .. } = self;
        let (mut starts, mut found) = (e.zeros::<u32>(queries.len() + 1)?, e.zeros::<u32>(0)?);
        let numbered = (queries, lazy::counting(0..queries.len()));
        let count = device_fn!([children, bounds, mut starts, mut found] |&(query, i): &(Bounds, usize)| {
            starts[i] = traverse(children, bounds, &query, &mut found, 0);
        });
        for_each(e, &numbered, count)?;

        exclusive_scan_in_place(e, &mut starts, 0, Sum)?;
        let total = e.download_item(&starts, queries.len())?;
        let mut found = e.zeros::<u32>(total as usize)?;
        let list = device_fn!([children, bounds, starts, mut found] |&(query, i): &(Bounds, usize)| {
            traverse(children, bounds, &query, &mut found, starts[i] as usize);
        });
        for_each(e, &numbered, list)?;
        Ok([starts, found])
    }
}

fn main() -> Result<()> {
    common::on_any_executor!(run)
}

pub(crate) fn random_boxes(count: usize, side: f32, seed: u64) -> Vec<Bounds> {
    let corners = SmallRng::seed_from_u64(seed).random_iter::<[f32; 3]>().take(count);
    let cube = |low: [f32; 3]| Bounds { low, high: low.map(|it| (it + side).min(1.0)) };
    corners.map(cube).collect()
}

fn run<E: Executor>(e: &mut E, place: &str) -> Result<()> {
    let mut boxes = random_boxes(100_000, 0.02, 1);
    let first_frame = e.upload(&boxes)?;
    let mut tree = Tree::build(e, &first_frame)?;

    for (moved, step) in boxes.iter_mut().zip([0.01, -0.01, 0.0].into_iter().cycle()) {
        (moved.low[0], moved.high[0]) = (moved.low[0] + step, moved.high[0] + step);
    }
    let second_frame = e.upload(&boxes)?;
    tree.refit(e, &second_frame)?;
    let [starts, found] = tree.overlaps(e, &second_frame)?;

    let (starts, found, keys) =
        (e.download(&starts)?, e.download(&found)?, e.download(&tree.keys)?);
    for i in (0..boxes.len()).step_by(250) {
        let leaves = &found[starts[i] as usize..starts[i + 1] as usize];
        let mut numbers =
            Vec::from_iter(leaves.iter().map(|&leaf| keys[leaf as usize] as u32 as usize));
        numbers.sort();
        assert!(
            numbers.into_iter().eq((0..boxes.len()).filter(|&j| overlap(&boxes[i], &boxes[j])))
        );
    }
    println!(
        "Found {} overlaps among {} boxes on {place}; a sample agrees with brute force.",
        found.len(),
        boxes.len()
    );
    Ok(())
}
