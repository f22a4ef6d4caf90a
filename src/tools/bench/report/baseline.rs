//! Comparing with an earlier report.

use serde_json::Value;

use super::Measurements;
use super::saved::{Baseline, BaselineRow};
use crate::engine::counted;
use crate::host::{printable, size};
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::row::{Row, Subject};
use crate::tools::bench::solving::Stage;

/// A machine drifts between two benchmarks by more than it does within one. So a change must clear the noise by this factor.
const DRIFT: f64 = 1.1;

/// What became of one row. A ratio is its speed over the baseline's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowChange<'a> {
    Faster(Estimate),
    Slower(Estimate),
    Same(Estimate),
    /// The row had this status in the baseline, and has another now.
    Status(&'a str),
    NotCompared,
}

impl RowChange<'_> {
    pub fn word(self) -> &'static str {
        match self {
            Self::Faster(_) => "faster",
            Self::Slower(_) => "slower",
            Self::Same(_) => "same",
            Self::Status(_) => "status",
            Self::NotCompared => "not compared",
        }
    }

    pub fn ratio(self) -> Option<Estimate> {
        if let Self::Faster(ratio) | Self::Slower(ratio) | Self::Same(ratio) = self { Some(ratio) } else { None }
    }
}

impl Baseline {
    /// The row that did the same work. Of several folders' rows, it is that of the same folder.
    fn counterpart(&self, row: &Row) -> Option<&BaselineRow> {
        let is_buffered = row.method().is_some_and(|method| !method.is_direct());
        let has_its_name = |old: &BaselineRow| match old.pattern {
            None if is_buffered => old.name.strip_suffix(" aligned") == Some(&row.name),
            _ => old.name == row.name,
        };
        let alike = Vec::from_iter(self.rows.iter().filter(|old| has_its_name(old) && old.threads == row.threads()));
        let dir = row.dir.as_ref().map(|dir| dir.path.to_string_lossy());
        let has_one_dir = alike.iter().all(|old| old.dir == alike[0].dir);
        alike.into_iter().find(|old| has_one_dir || old.dir.as_deref() == dir.as_deref())
    }

    pub(super) fn change(&self, report: &Measurements, row: &Row) -> RowChange<'_> {
        let Some(old) = self.counterpart(row) else { return RowChange::NotCompared };
        if old.status != row.status().0 {
            return RowChange::Status(&old.status);
        }
        let is_same_work = self.stored_bytes.is_some()
            || !row.only_reads()
            || matches!(row.subject, Subject::Stage(Stage::ReadMapped, _)) && !report.is_compressed();
        match row.speed().zip(self.speed(report, old)).filter(|_| is_same_work).map(|(now, then)| now.over(then)) {
            Some(ratio) if ratio.low > DRIFT => RowChange::Faster(ratio),
            Some(ratio) if ratio.high < 1.0 / DRIFT => RowChange::Slower(ratio),
            Some(ratio) => RowChange::Same(ratio),
            None => RowChange::NotCompared,
        }
    }

    /// The baseline's speed for a row, with the range from its slowest run to its fastest.
    fn speed(&self, report: &Measurements, row: &BaselineRow) -> Option<Estimate> {
        let counted_stored = self.stored_bytes.is_none() && self.bytes == report.stored_bytes && report.is_compressed();
        let to_text = if counted_stored { report.bytes as f64 / self.bytes as f64 } else { 1.0 };
        let seconds = Estimate { value: row.median_seconds?, low: row.min_seconds?, high: row.max_seconds? };
        let speed = Estimate::exact(row.gb_per_second? * to_text * seconds.value)
            .over(seconds.doubting(row.runs.unwrap_or(self.runs)));
        (speed.low > 0.0 && speed.high.is_finite()).then_some(speed)
    }

    /// The conditions that were not the same, each as `what: then, and now`.
    pub(super) fn differences(&self, report: &Measurements) -> Vec<String> {
        let cache = |is_cold: bool| if is_cold { "cold" } else { "warm" }.to_owned();
        let mut pairs = vec![
            ("input", self.input.clone(), report.input.clone()),
            ("size", size(self.stored_bytes.unwrap_or(self.bytes)), size(report.stored_bytes)),
            ("cache", cache(self.cold), cache(report.is_cold())),
        ];
        let machine = serde_json::json!(report.machine);
        let text = |fact: &Value| fact.as_str().map_or(fact.to_string(), str::to_owned);
        let facts = self.machine.iter();
        pairs.extend(facts.filter_map(|(fact, then)| Some((&**fact, text(then), text(machine.get(fact)?)))));
        if report.programs().any(|row| self.change(report, row).ratio().is_some()) {
            let output = |is_checked: bool| if is_checked { "kept and checked" } else { "discarded" }.to_owned();
            pairs.push(("output of programs", output(self.checked), output(report.is_checked())));
        }
        let differing = pairs.into_iter().filter(|(_, then, now)| then != now);
        let lines = differing.map(|(what, then, now)| format!("{} was {then}, and is {now}", what.replace('_', " ")));
        lines.map(printable).collect()
    }

    pub(super) fn findings(&self, report: &Measurements) -> Vec<String> {
        let changes = Vec::from_iter(report.rows.iter().map(|row| (row, self.change(report, row))));
        let listed = Vec::from_iter(changes.iter().filter_map(|&(row, change)| match change {
            RowChange::Faster(ratio) | RowChange::Slower(ratio) => {
                Some(format!("{} is {}, at {} its speed then.", row.full_title(), change.word(), ratio.times()))
            }
            RowChange::Status(then) => {
                Some(format!("{} was {}, and is {}.", row.full_title(), printable(then), row.status().0))
            }
            _ => None,
        }));
        let skipped = changes.iter().filter(|(_, change)| *change == RowChange::NotCompared).count();
        let changed = listed.len();
        let compared = counted(changes.len() - skipped, "row");
        let mut summary =
            format!("Against the baseline {}: {changed} of {compared} changed beyond the noise.", self.name);
        if skipped > 0 {
            summary += &format!(" It has nothing to compare with for {skipped} more.");
        }
        let differences = Some(self.differences(report)).filter(|differences| !differences.is_empty());
        let caution = differences.map(|differences| format!("The conditions differ: {}.", differences.join("; ")));
        [summary].into_iter().chain(caution).chain(listed).collect()
    }
}
