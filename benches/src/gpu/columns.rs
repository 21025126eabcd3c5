//! `--columns`: argsort and pairs on the user's own keys, against `Engine::Cub`.

use super::contest::{Contest, Entry, Keys, Memory};
use super::shapes::WORST_CASE;
use crate::Result;
use bytemuck::Pod;
use std::any::type_name;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use thrustle::{Executor, Gpu, RadixKey, Sort};

/// The extension of a column's expected stable argsort, in `u32`s.
const ORDER: &str = "order";

type Reader = fn(&Path) -> Result<[Entry; 2]>;

/// By NumPy's names.
const TYPES: [(&str, Reader); 10] = [
    ("float32", column::<f32>),
    ("float64", column::<f64>),
    ("int8", column::<i8>),
    ("int16", column::<i16>),
    ("int32", column::<i32>),
    ("int64", column::<i64>),
    ("uint8", column::<u8>),
    ("uint16", column::<u16>),
    ("uint32", column::<u32>),
    ("uint64", column::<u64>),
];

/// Reads and checks every file, so that a bad one is reported before anything is timed.
pub(crate) fn rows(folder: &Path) -> Result<Vec<Entry>> {
    let listing =
        fs::read_dir(folder).and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let mut files: Vec<PathBuf> = listing.map_err(|error| problem(folder, error))?;
    files.sort();
    let endings = TYPES.map(|(name, _)| format!(".{name}")).join(", ");
    let mut rows = Vec::new();
    for file in &files {
        let extension = file.extension().unwrap_or_default();
        if let Some((_, read)) = TYPES.iter().find(|(name, _)| extension == *name) {
            rows.extend(read(file)?);
        } else if extension != ORDER {
            eprintln!("{} is left out, as its name ends in no type", file.display());
        } else if !TYPES.iter().any(|(name, _)| files.contains(&file.with_extension(name))) {
            return Err(problem(file, format!("no column has its name and one of {endings}")));
        }
    }
    if rows.is_empty() {
        return Err(problem(folder, format!("no file's name ends in one of {endings}")));
    }
    Ok(rows)
}

fn problem(path: &Path, text: impl std::fmt::Display) -> Box<dyn std::error::Error> {
    format!("{}: {text}", path.display()).into()
}

/// Every machine that CUDA runs on is little-endian, as the files are.
fn read<T: Pod>(file: &Path) -> Result<Vec<T>> {
    let bytes = fs::read(file).map_err(|error| problem(file, error))?;
    if bytes.is_empty() || !bytes.len().is_multiple_of(size_of::<T>()) {
        let (len, item) = (bytes.len(), type_name::<T>());
        return Err(problem(file, format!("{len} bytes are not one or more whole {item}s")));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn column<K: RadixKey + Pod>(file: &Path) -> Result<[Entry; 2]> {
    let (keys, order_file) = (Rc::<[K]>::from(read(file)?), file.with_extension(ORDER));
    let (len, order) =
        (keys.len(), order_file.exists().then(|| read::<u32>(&order_file)).transpose()?);
    if let Some(positions) = order.as_ref().map(Vec::len).filter(|&positions| positions != len) {
        let text = format!("it has {positions} positions, and {} has {len} keys", file.display());
        return Err(problem(&order_file, text));
    }

    let name =
        format!("columns/{}/{}", file.file_stem().unwrap_or_default().display(), type_name::<K>());
    let given = || Keys::Given(keys.clone());
    let pairs =
        Contest::<K, u32>::between_engines(len, given(), &Sort::ascending(), Memory::Double);
    let pairs = pairs.need_ratio(WORST_CASE).named(format!("{name}+u32"));
    let argsort = Contest::argsort(len, given()).need_ratio(WORST_CASE);
    let Entry { name, measure } = argsort.named(format!("{name} argsort"));
    let argsort = Entry {
        name,
        measure: Box::new(move |rig| {
            if let Some(order) = &order {
                check_order(&mut rig.gpu, &keys, order)?;
            }
            measure(rig)
        }),
    };
    Ok([argsort, pairs])
}

fn check_order<K: RadixKey>(gpu: &mut Gpu, keys: &[K], expected: &[u32]) -> Result<()> {
    let (keys, mut positions) = (gpu.upload(keys)?, gpu.zeros::<u32>(keys.len())?);
    Sort::ascending().indices(gpu, &keys, &mut positions)?;
    let ours = gpu.download(&positions)?;
    let Some(at) = ours.iter().zip(expected).position(|(ours, expected)| ours != expected) else {
        return Ok(());
    };
    Err(format!(
        "item {at} of our order is {}, and of the .{ORDER} file {}",
        ours[at], expected[at]
    )
    .into())
}
