// Terms are the structs that a job takes as template arguments and members. They nest, as in
// `Map<Items<T>, F0>`, and so fuse lazy inputs and outputs into one kernel. src/gpu/plans/terms.rs
// writes them. Operators, orders and tests are described in their own headers.
//
//     source.fetch -> source.finish -> the job -> sink.store
//
// A source yields `len()` items of type `Value`, in two steps. `fetch(position, failure)` issues
// the loads, and returns a `Fetched<Source>`. `finish(fetched, failure)` computes the item from
// that. A thread fetches several items before it finishes any, so that their loads overlap. Either
// step may note in `failure` that the item fails. It still returns a value, and the caller must
// report the failure. `load` does all of this for one item, and `for_each_row` for a warp's items.
//
// A sink has room for `len()` items of type `Value`, and `store(position, item)` writes one. The
// item may be a `Reference`, which stands for a large item that has not been loaded yet.
//
// The caller keeps positions below `len()`. That may load a count from device memory, so the grid
// is sized for an upper bound. A job may fetch a position more than once, and in any order.
#pragma once

#include "terms/operators.cuh"
#include "terms/sinks.cuh"
#include "terms/sources.cuh"
#include "terms/tests.cuh"
