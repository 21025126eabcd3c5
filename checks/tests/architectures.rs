//! What the build makes of `CUDAARCHS`.

#[path = "../../build/architectures.rs"]
mod architectures;

const KNOWN: &str = "compute_70\ncompute_75\ncompute_80\ncompute_86\ncompute_90\n";

/// What is built, as in `sm_90 compute_90`.
fn built(list: &str, installed: Option<&str>) -> Result<String, String> {
    let flags = architectures::flags(list, KNOWN, || installed.map(str::to_owned))?;
    Ok(Vec::from_iter(flags.iter().filter_map(|flag| flag.rsplit('=').next())).join(" "))
}

#[test]
fn a_list_means_what_it_does_to_cmake() {
    for (list, expected) in [
        ("75;90", "sm_75 compute_75 sm_90 compute_90"),
        ("75-real;80-virtual;90", "sm_75 compute_80 sm_90 compute_90"),
        ("90a-real", "sm_90"),
        ("8.6, sm_86", "sm_86 compute_86"),
        ("all", "sm_75 sm_80 sm_86 sm_90 compute_90"),
        ("all-major", "sm_75 sm_80 sm_90 compute_90"),
    ] {
        assert_eq!(built(list, None).unwrap(), expected, "{list}");
    }
}

#[test]
fn the_default_is_the_installed_gpus() {
    assert_eq!(built("", Some("8.6\n6.1\n")).unwrap(), "sm_75 sm_86 compute_86");
    assert_eq!(built("native", None).unwrap(), "sm_75 compute_75");
}

#[test]
fn a_gpu_that_nvcc_does_not_know_gets_ptx() {
    assert_eq!(built("999-real", None).unwrap(), "sm_90 compute_90");
    assert_eq!(built("", Some("9.0\n8.9")).unwrap(), "sm_86 compute_86 sm_90 compute_90");
}

#[test]
fn a_bad_list_is_refused() {
    assert!(built("70", None).unwrap_err().contains("75 or later"));
    for list in ["hopper", ";", "90;real"] {
        assert!(built(list, None).unwrap_err().contains("such as"), "{list}");
    }
}
