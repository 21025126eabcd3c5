//! Each group's geometric mean and worst row.

use std::ops::RangeInclusive;

/// The lengths that people sort every frame or query.
const EVERYDAY: RangeInclusive<usize> = 1 << 16..=1 << 25;
/// The groups of `shapes/` whose geometric mean over those lengths has a target.
const EVERYDAY_NEEDS: [(&str, f64); 2] = [("shapes/32-bit/", 1.35), ("shapes/64-bit/", 1.7)];

struct Row {
    name: String,
    len: usize,
    ratio: f64,
}

#[derive(Default)]
pub(crate) struct Summary(Vec<Row>);

pub(crate) fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// The start of a name, to its first slash. The large ratios of segments would hide the others', so
/// `shapes/` is split at its second.
fn group(name: &str) -> &str {
    let parts = if name.starts_with("shapes/") { 2 } else { 1 };
    &name[..name.split_inclusive('/').take(parts).map(str::len).sum()]
}

impl Summary {
    pub(crate) fn add(&mut self, name: &str, len: usize, ratio: f64) {
        self.0.push(Row { name: name.to_owned(), len, ratio });
    }

    pub(crate) fn print(&self) {
        if self.0.is_empty() {
            return;
        }
        println!("\n{:<46}  rows  geometric mean  need         worst", "Group");
        let mut groups = Vec::from_iter(self.0.iter().map(|row| group(&row.name)));
        groups.sort();
        groups.dedup();
        for name in groups {
            self.print_line(name, None, |row| group(&row.name) == name);
        }
        for (name, need) in EVERYDAY_NEEDS {
            let is_everyday = |row: &Row| group(&row.name) == name && EVERYDAY.contains(&row.len);
            let label = format!("{name}, 2^16 to 2^25");
            self.print_line(&label, Some(need), is_everyday);
            self.print_line(&format!("{label}, u32 values"), Some(need), |row| {
                is_everyday(row) && row.name.contains("+u32/")
            });
        }
    }

    fn print_line(&self, label: &str, need: Option<f64>, includes: impl Fn(&Row) -> bool) {
        let rows = Vec::from_iter(self.0.iter().filter(|row| includes(row)));
        let Some(worst) = rows.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio)) else { return };
        let (count, mean) = (rows.len(), geometric_mean(rows.iter().map(|row| row.ratio)));
        let need = need.map(|need| format!("{need}{}", if mean < need { " MISSED" } else { "" }));
        let (need, Row { name, ratio, .. }) = (need.unwrap_or_default(), worst);
        println!("{label:<46} {count:>5} {mean:>15.2}  {need:<11} {ratio:>6.2} {name}");
    }
}
