//! How often, and how many at a time, kernels are compiled. Real Cargo builds a small crate whose
//! build script is build/kernels.rs, with `nvcc.sh` for nvcc.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

const CHECKS: &str = env!("CARGO_MANIFEST_DIR");
const SOURCES: [&str; 4] = ["a.cu", "b.cu", "c.cu", "d.cu"];
const ARCHITECTURES: usize = 5;

const MANIFEST: &str = r#"
[package]
name = "kernels"
edition = "2024"

[workspace]

[features]
other = []

[build-dependencies]
cc = "1"
jobserver = "0.1"
"#;

fn build_script() -> String {
    format!(
        r#"
#[path = "{CHECKS}/../build/kernels.rs"]
mod kernels;

fn main() {{
    let sources = {SOURCES:?};
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={{source}}"));
    let flags = [75, 80, 86, 89, 90].map(|n| {{
        ["sm", "compute"].map(|code| format!("-gencode=arch=compute_{{n}},code={{code}}_{{n}}"))
    }});
    let nvcc = "{CHECKS}/tests/kernel_builds/nvcc.sh".as_ref();
    kernels::compile(nvcc, &flags.concat(), |_| vec![], &sources.map(Into::into), &[], "kernels");
}}
"#
    )
}

/// What the log shows of nvcc's calls.
#[derive(Debug, Default)]
struct Calls {
    count: usize,
    most_threads_at_once: usize,
}

struct Project(PathBuf);

impl Project {
    fn new() -> Self {
        let project = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernel_builds"));
        let _ = fs::remove_dir_all(&project.0);
        fs::create_dir_all(project.0.join("src")).unwrap();
        // Cargo puts no CACHEDIR.TAG into a target folder that it did not create.
        fs::create_dir(project.0.join("target")).unwrap();
        fs::copy(format!("{CHECKS}/../Cargo.lock"), project.0.join("Cargo.lock")).unwrap();
        project.write("Cargo.toml", MANIFEST);
        project.write("build.rs", &build_script());
        project.write("src/lib.rs", "");
        project.edit_all("first");
        project
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.join(file), text).unwrap();
    }

    fn edit_all(&self, text: &str) {
        SOURCES.iter().for_each(|source| self.write(source, text));
    }

    fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments.split(' ')).args(["--offline", "--quiet"]).current_dir(&self.0);
        for name in
            ["THRUSTLE_KERNEL_CACHE", "CARGO_BUILD_BUILD_DIR", "CARGO_MAKEFLAGS", "MAKEFLAGS"]
        {
            cargo.env_remove(name);
        }
        cargo.env("CARGO_TARGET_DIR", "target").stdout(Stdio::null());
        cargo
    }

    fn calls(&self) -> Calls {
        let (mut calls, mut running) = (Calls::default(), 0);
        for line in fs::read_to_string(self.0.join("calls")).unwrap().lines() {
            let threads: usize = line.split(' ').nth(1).unwrap().parse().unwrap();
            if line.starts_with("start") {
                calls.count += 1;
                running += threads;
            } else {
                running -= threads;
            }
            calls.most_threads_at_once = calls.most_threads_at_once.max(running);
        }
        calls
    }

    fn run(&self, arguments: &str) -> Calls {
        self.run_together([self.cargo(arguments)], || ())
    }

    /// No nvcc ends until `meanwhile` has returned.
    fn run_together<const N: usize>(&self, builds: [Command; N], meanwhile: impl Fn()) -> Calls {
        self.write("calls", "");
        self.write("hold", "");
        let builds = builds.map(|mut cargo| cargo.spawn().unwrap());
        meanwhile();
        fs::remove_file(self.0.join("hold")).unwrap();
        assert_eq!(builds.map(|mut cargo| cargo.wait().unwrap().success()), [true; N]);
        self.calls()
    }

    /// Returns once that many calls have started, or after half a minute.
    fn await_calls(&self, count: usize) {
        let start = Instant::now();
        while self.calls().count < count && start.elapsed() < Duration::from_secs(30) {
            thread::sleep(Duration::from_millis(50));
        }
    }
}

/// One test, so that its steps compile the build script's dependencies once.
#[test]
fn kernels_are_compiled_once_and_within_the_job_limit() {
    let project = Project::new();
    a_target_folder_shares_its_kernels(&project);
    compilers_fill_the_jobs_and_no_more(&project);
    two_builds_at_once_share_the_work(&project);
    a_source_edited_under_nvcc_is_not_cached(&project);
    a_failure_starts_no_more_compilers(&project);
    only_a_named_cache_outlives_cargo_clean(&project);
}

fn a_target_folder_shares_its_kernels(project: &Project) {
    assert_eq!(project.run("check -j1 --target host-tuple").count, SOURCES.len());
    for command in ["check", "clippy", "test", "build --release", "build --features other"] {
        assert_eq!(project.run(&format!("{command} -j1")).count, 0, "{command}");
    }
    assert!(project.0.join("target/thrustle-kernels").is_dir());
    project.write(SOURCES[1], "second");
    assert_eq!(project.run("check -j1").count, 1);
}

fn compilers_fill_the_jobs_and_no_more(project: &Project) {
    for (jobs, first_calls) in [(1, 1), (2, 2), (7, 2), (64, SOURCES.len())] {
        project.edit_all(&format!("{jobs} jobs"));
        let cargo = project.cargo(&format!("check -j{jobs}"));
        let calls = project.run_together([cargo], || project.await_calls(first_calls));
        assert_eq!(calls.count, SOURCES.len());
        assert_eq!(calls.most_threads_at_once, jobs.min(SOURCES.len() * ARCHITECTURES));
    }
    assert_eq!(project.run("build -j1 --release").count, 0, "the threads are not in the hash");
}

fn two_builds_at_once_share_the_work(project: &Project) {
    project.edit_all("two builds");
    let builds = ["check -j2", "build -j2 --release"].map(|command| project.cargo(command));
    let calls = project.run_together(builds, || thread::sleep(Duration::from_secs(2)));
    assert_eq!(calls.count, SOURCES.len());
}

fn a_source_edited_under_nvcc_is_not_cached(project: &Project) {
    for _ in 0..2 {
        project.write(SOURCES[0], "edited");
        assert_eq!(project.run("check -j1").count, 1);
    }
}

fn a_failure_starts_no_more_compilers(project: &Project) {
    project.edit_all("error");
    project.write("calls", "");
    let output = project.cargo("check -j1").output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("nvcc could not compile a.cu"));
    assert_eq!(project.calls().count, 1);
}

fn only_a_named_cache_outlives_cargo_clean(project: &Project) {
    project.edit_all("named");
    let run = |command| {
        let mut cargo = project.cargo(command);
        cargo.env("THRUSTLE_KERNEL_CACHE", project.0.join("named"));
        project.run_together([cargo], || ()).count
    };
    assert_eq!(run("check -j1"), SOURCES.len());
    run("clean");
    assert!(!project.0.join("target/thrustle-kernels").exists());
    assert_eq!(run("check -j1"), 0);
}
