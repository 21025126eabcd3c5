//! Chooses the GPU architectures to compile for. `CUDAARCHS` means what it does to CMake.

use std::collections::BTreeSet;

/// Turing, the oldest that CUDA 13 supports. Its PTX runs on every later GPU.
const OLDEST: u32 = 75;

/// Machine code runs on its own major version only. The driver compiles PTX for any later GPU.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Code {
    Machine,
    Ptx,
}

/// nvcc's flags for `list`, given what `nvcc --list-gpu-arch` prints. `installed` lists the
/// machine's GPUs. The error says what is wrong with the list.
pub(crate) fn flags(
    list: &str,
    listing: &str,
    installed: impl FnOnce() -> Option<String>,
) -> Result<Vec<String>, String> {
    let known = listing.lines().filter_map(|line| line.strip_prefix("compute_")?.parse().ok());
    let known: BTreeSet<u32> = known.filter(|&architecture| architecture >= OLDEST).collect();
    let wanted = match list {
        "" | "native" => {
            let gpus =
                installed().and_then(|gpus| parse(&gpus)).unwrap_or(vec![(OLDEST, Code::Ptx)]);
            with_newest_ptx(gpus.into_iter().map(|(architecture, _)| architecture.max(OLDEST)))
        }
        "all" => with_newest_ptx(known.iter().copied()),
        "all-major" => {
            with_newest_ptx(known.iter().copied().filter(|&n| n % 10 == 0 || n == OLDEST))
        }
        _ => supported(&parse(list).ok_or("use a list such as `80;90` or `86-real;90`")?)?,
    };

    let mut chosen = BTreeSet::new();
    for (architecture, code) in wanted {
        let unknown =
            format!("`nvcc --list-gpu-arch` lists nothing that sm_{architecture} can run");
        let &nearest = known.range(..=architecture).next_back().ok_or(unknown)?;
        chosen.insert((nearest, code));
        // A GPU that nvcc does not know runs the PTX of the last one before it.
        chosen.extend((nearest != architecture).then_some((nearest, Code::Ptx)));
    }
    let flag = |(n, code)| match code {
        Code::Machine => format!("-gencode=arch=compute_{n},code=sm_{n}"),
        Code::Ptx => format!("-gencode=arch=compute_{n},code=compute_{n}"),
    };
    Ok(chosen.into_iter().map(flag).collect())
}

/// Serves every supported GPU that `wanted` would. Code for an older architecture becomes
/// [`OLDEST`]'s if it would run there, and is otherwise left out.
fn supported(wanted: &[(u32, Code)]) -> Result<Vec<(u32, Code)>, String> {
    if wanted.iter().all(|&(architecture, _)| architecture < OLDEST) {
        return Err(format!(
            "that is too old; set CUDAARCHS to {OLDEST} or later, or THRUSTLE_CUDA=off for `Host` alone"
        ));
    }
    let serves = |&&(architecture, code): &&(u32, Code)| {
        code == Code::Ptx || architecture / 10 >= OLDEST / 10
    };
    let raised = |&(architecture, code): &(u32, Code)| (architecture.max(OLDEST), code);
    Ok(wanted.iter().filter(serves).map(raised).collect())
}

fn with_newest_ptx(architectures: impl Iterator<Item = u32>) -> Vec<(u32, Code)> {
    let mut wanted =
        Vec::from_iter(architectures.map(|architecture| (architecture, Code::Machine)));
    wanted.extend(wanted.iter().max().map(|&(newest, _)| (newest, Code::Ptx)));
    wanted
}

/// Reads `80;90-real`, `8.6` and `sm_90`. A suffix such as `a` makes no difference here.
fn parse(list: &str) -> Option<Vec<(u32, Code)>> {
    let mut wanted = Vec::new();
    for entry in list.split([';', ',', ' ', '\n']).filter(|entry| !entry.is_empty()) {
        let architecture = entry.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()?;
        wanted.extend((!entry.ends_with("-virtual")).then_some((architecture, Code::Machine)));
        wanted.extend((!entry.ends_with("-real")).then_some((architecture, Code::Ptx)));
    }
    Some(wanted).filter(|wanted| !wanted.is_empty())
}
