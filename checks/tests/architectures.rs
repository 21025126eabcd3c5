//! What the build makes of `CUDAARCHS`.

#[path = "../../build/architectures.rs"]
mod architectures;

const KNOWN: &str = "compute_70\ncompute_75\ncompute_80\ncompute_86\ncompute_90\n";

/// What is built, as in `sm_90 compute_90`.
fn built(list: &str, installed: Option<&str>) -> Result<String, String> {
    built_by(KNOWN, list, installed)
}

fn built_by(known: &str, list: &str, installed: Option<&str>) -> Result<String, String> {
    let flags = architectures::flags(list, known, || installed.map(str::to_owned))?;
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
fn old_architectures_count_only_for_the_supported_gpus_that_would_run_them() {
    for (list, expected) in [
        ("50-real;70;80;90", "sm_75 compute_75 sm_80 compute_80 sm_90 compute_90"),
        ("50-real;61-real;80-real", "sm_80"),
        ("70-real;80-real", "sm_75 sm_80"),
        ("61;86-real", "compute_75 sm_86"),
        ("5.2 8.6", "compute_75 sm_86 compute_86"),
    ] {
        assert_eq!(built(list, None).unwrap(), expected, "{list}");
    }
}

/// What activating conda-forge's nvcc 12.9 sets.
#[test]
fn condas_list_is_built() {
    let list = "50-real;52-real;60-real;61-real;70-real;75-real;80-real;86-real;89-real;90a-real;\
                100f-real;103f-real;120a-real;121f-real;121-virtual";
    let known = [50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 101, 103, 120, 121];
    let known = known.map(|number| format!("compute_{number}\n")).concat();
    assert_eq!(
        built_by(&known, list, None).unwrap(),
        "sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_103 sm_120 sm_121 compute_121"
    );
}

#[test]
fn a_bad_list_is_refused() {
    for list in ["70", "6.1", "50-real;70-virtual"] {
        assert!(built(list, None).unwrap_err().contains("75 or later"), "{list}");
    }
    for list in ["hopper", ";", "90;real"] {
        assert!(built(list, None).unwrap_err().contains("such as"), "{list}");
    }
}
