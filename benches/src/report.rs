//! The table of results, on the terminal and as CSV.

use crate::Result;
use crate::summary::Summary;
use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::ExitCode;

/// What a row should reach.
#[derive(Clone, Copy)]
#[cfg_attr(not(cuda), expect(dead_code, reason = "only GPU rows have absolute targets"))]
pub(crate) enum Need {
    /// At least this, as the baseline's time over ours.
    Ratio(f64),
    /// At most this many milliseconds.
    Milliseconds(f64),
    /// At most this many times one copy of the data.
    Copies(f64),
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ratio(ratio) => write!(formatter, "{ratio}"),
            Self::Milliseconds(limit) => write!(formatter, "{limit} ms"),
            Self::Copies(limit) => write!(formatter, "{limit} copies"),
        }
    }
}

/// Times are medians, in milliseconds.
pub(crate) struct Measurement {
    pub(crate) len: usize,
    pub(crate) ours: f64,
    /// Each baseline that ran, by name. The fastest counts.
    pub(crate) baselines: Vec<(&'static str, f64)>,
    pub(crate) copy: f64,
    pub(crate) need: Option<Need>,
    pub(crate) plan: String,
}

impl Measurement {
    fn fastest_baseline(&self) -> (&'static str, f64) {
        let fastest = self.baselines.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        *fastest.expect("every row has a baseline")
    }

    pub(crate) fn ratio(&self) -> f64 {
        self.fastest_baseline().1 / self.ours
    }

    fn copies(&self) -> f64 {
        self.ours / self.copy
    }

    fn meets_need(&self) -> bool {
        self.need.is_none_or(|need| match need {
            Need::Ratio(ratio) => self.ratio() >= ratio,
            Need::Milliseconds(limit) => self.ours <= limit,
            Need::Copies(limit) => self.copies() <= limit,
        })
    }
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

const CSV_COLUMNS: [&str; 13] = [
    "name",
    "items",
    "ours_ms",
    "baseline",
    "baseline_ms",
    "ratio",
    "need",
    "met",
    "copy_ms",
    "copies",
    "all_baselines_ms",
    "hardware",
    "plan",
];

pub(crate) struct Report {
    csv: Option<csv::Writer<File>>,
    hardware: String,
    summary: Summary,
    measured: usize,
    missed: usize,
    failed: usize,
}

impl Report {
    pub(crate) fn new(csv: Option<&Path>) -> Result<Self> {
        let mut csv = csv.map(csv::Writer::from_path).transpose()?;
        if let Some(csv) = &mut csv {
            csv.write_record(CSV_COLUMNS)?;
        }
        Ok(Self {
            csv,
            hardware: String::new(),
            summary: Summary::default(),
            measured: 0,
            missed: 0,
            failed: 0,
        })
    }

    /// Adds a row, under a new heading if it ran on other hardware than the last.
    pub(crate) fn add(
        &mut self,
        hardware: &str,
        name: &str,
        row: Result<Measurement>,
    ) -> Result<()> {
        if self.hardware != hardware {
            self.hardware = hardware.to_owned();
            println!("\n{hardware:<66}   ours ms  baseline   ratio  copies  need       against");
        }
        match row {
            Ok(row) => return self.add_measured(name, &row),
            Err(error) => println!("{name:<66} FAILED: {error}"),
        }
        self.failed += 1;
        Ok(())
    }

    fn add_measured(&mut self, name: &str, row: &Measurement) -> Result<()> {
        let (ours, ratio, copies, met) = (row.ours, row.ratio(), row.copies(), row.meets_need());
        let (baseline, theirs) = row.fastest_baseline();
        let need = row.need.map(|need| need.to_string()).unwrap_or_default();
        let mark = if met { "" } else { "  MISSED" };
        println!(
            "{name:<66} {ours:>9.4} {theirs:>9.4} {ratio:>7.2} {copies:>7.1}  {need:<10} \
             {baseline}{mark}"
        );
        self.summary.add(name, row.len, ratio);
        self.measured += 1;
        self.missed += usize::from(!met);

        let Some(csv) = &mut self.csv else { return Ok(()) };
        let all = row.baselines.iter().map(|(name, time)| format!("{name}={time:.4}"));
        let number = |number: f64| format!("{number:.4}");
        csv.write_record([
            name,
            &row.len.to_string(),
            &number(ours),
            baseline,
            &number(theirs),
            &number(ratio),
            &need,
            &row.need.map(|_| met.to_string()).unwrap_or_default(),
            &number(row.copy),
            &number(copies),
            &all.collect::<Vec<_>>().join("; "),
            &self.hardware,
            &row.plan,
        ])?;
        // A run that is cut short keeps its rows.
        Ok(csv.flush()?)
    }

    pub(crate) fn finish(self) -> ExitCode {
        let Self { summary, measured, missed, failed, .. } = self;
        summary.print();
        if measured + failed > 0 {
            println!(
                "\n{measured} rows measured, of which {missed} missed a need; {failed} failed"
            );
        }
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
