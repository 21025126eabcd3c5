//! Decides how much device memory a staged sort may take.

/// A sixteenth of the free device memory is left for CUDA's own needs.
const RESERVE_DIVISOR: usize = 16;

/// For a GPU with memory of its own, of which CUDA reports `free` bytes.
pub(super) fn on_discrete_gpu(free: usize) -> usize {
    free - free / RESERVE_DIVISOR
}

/// For a GPU that shares the host's memory, of which the sort also takes `host_bytes`. `meminfo` is
/// the text of `/proc/meminfo`, or empty.
pub(super) fn on_integrated_gpu(free: usize, meminfo: &str, host_bytes: usize) -> usize {
    // CUDA counts the page cache as used, though the kernel gives it up on demand.
    let available = available_bytes(meminfo).unwrap_or(0).max(free);
    // Take half of what remains after the host's copy, and leave the rest to other programs.
    available.saturating_sub(host_bytes) / 2
}

fn available_bytes(meminfo: &str) -> Option<usize> {
    let amount = meminfo.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    amount.strip_suffix("kB")?.trim().parse::<usize>().ok()?.checked_mul(1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: usize = 1 << 30;
    /// 2 GiB are free, and 100 GiB could be.
    const AFTER_READING: &str =
        "MemTotal:       125829120 kB\nMemFree:         2097152 kB\nMemAvailable:   104857600 kB\n";

    #[test]
    fn the_page_cache_counts_as_free() {
        assert_eq!(on_integrated_gpu(2 * GIB, AFTER_READING, 20 * GIB), 40 * GIB);
        assert_eq!(on_integrated_gpu(2 * GIB, AFTER_READING, 101 * GIB), 0);
    }

    #[test]
    fn cudas_figure_serves_where_the_kernel_has_no_larger_one() {
        assert_eq!(on_integrated_gpu(110 * GIB, AFTER_READING, 20 * GIB), 45 * GIB);
        for meminfo in ["", "MemFree: 9 kB\n", "MemAvailable: many kB\n"] {
            assert_eq!(on_integrated_gpu(30 * GIB, meminfo, 20 * GIB), 5 * GIB);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn this_kernels_figure_is_understood() {
        let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap();
        assert!(available_bytes(&meminfo).is_some_and(|bytes| bytes > 0));
    }
}
