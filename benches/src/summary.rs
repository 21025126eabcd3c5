//! Each group's geometric mean and worst row.

use std::ops::RangeInclusive;

/// The lengths that people sort every frame or query, and longer ones.
const EVERYDAY: RangeInclusive<usize> = 1 << 16..=1 << 25;
const LONG: RangeInclusive<usize> = 1 << 25..=1 << 28;
/// The targets for the geometric mean of a group's pairs with u32 values.
const NEEDS: [(&str, RangeInclusive<usize>, f64); 4] = [
    ("shapes/32-bit/", EVERYDAY, 1.6),
    ("shapes/64-bit/", EVERYDAY, 2.42),
    ("shapes/32-bit/", LONG, 1.2),
    ("shapes/64-bit/", LONG, 1.9),
];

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
        for (name, lengths, need) in NEEDS {
            let is_within = |row: &Row| group(&row.name) == name && lengths.contains(&row.len);
            let label =
                format!("{name}, 2^{} to 2^{}", lengths.start().ilog2(), lengths.end().ilog2());
            self.print_line(&label, None, is_within);
            self.print_line(&format!("{label}, u32 values"), Some(need), |row| {
                is_within(row) && row.name.contains("+u32/")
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
