//! Reasons to doubt the figures.

use indexmap::IndexSet;

use super::{BenchForm, Measurements};
use crate::engine::counted;
use crate::host::printable;
use crate::tools::bench::cores::CoreShare;
use crate::tools::bench::row::{Row, WIDEST_SPREAD};
use crate::tools::bench::workload::Cache;

/// A quicker run, in seconds, is much affected by starting threads and opening files.
const SHORTEST_RUN: f64 = 0.005;

impl Measurements {
    pub(super) fn warnings(&self) -> Vec<String> {
        let count = |is_meant: fn(&Row) -> bool| self.rows.iter().filter(|row| is_meant(row)).count();
        let is_io = matches!(self.form, BenchForm::Disk { .. });
        let mut lines = Vec::new();
        if let Some(reason) = self.not_cold_because() {
            let cause = "The file could not be dropped from the page cache";
            lines.push(format!("These figures are not cold. {cause}: {reason}."));
        }
        let partly_warm = |row: &Row| if let Some(Cache::PartlyWarm(share)) = row.cache { Some(share) } else { None };
        if let Some(share) = self.rows.iter().filter_map(partly_warm).reduce(f64::min) {
            let cause = format!("only {:.0}% of the file stayed in the page cache", 100.0 * share);
            lines.push(format!("These figures are not all warm: {cause}."));
        }
        let in_memory = self.rows.iter().filter(|row| is_io && self.is_on_tmpfs(row));
        lines.extend(IndexSet::<_>::from_iter(in_memory.map(|row| match &row.dir {
            Some(dir) => format!("{} is on tmpfs, which is memory. Point --dir at a disk.", printable(&dir.path)),
            None => format!("{} is on tmpfs, which is memory. Give a file on a disk.", printable(&self.input)),
        })));
        if let Some(CoreShare { wanted, got }) = self.cores.filter(|_| self.is_busy()) {
            let cause = format!("{} got only {got:.1} of {}", counted(wanted, "thread"), counted(wanted, "core"));
            let effect = "So the figures are low, and say nothing of what more threads gain";
            lines.push(format!("The machine was busy: {cause}. {effect}."));
        }
        if count(|row| row.samples.len() == 1 && !row.is_sustained()) > 0 {
            lines.push("One run shows no spread, so its noise is only assumed. Use --runs 5 or more.".to_owned());
        }
        if let noisy @ 1.. = count(Row::is_noisy) {
            let cause =
                format!("the spread of {}, marked !, is over ±{}%", counted(noisy, "row"), 100.0 * WIDEST_SPREAD);
            let most = self.rows.iter().map(|row| row.samples.len()).max().unwrap_or(0);
            lines.push(format!("Too noisy to trust: {cause}. Use a quieter machine, or --runs {}.", 3 * most));
        }
        if let short @ 1.. = count(|row| row.seconds().is_some_and(|seconds| seconds.value < SHORTEST_RUN)) {
            let cause = format!("The runs of {} took under {} ms", counted(short, "row"), 1e3 * SHORTEST_RUN);
            let or_longer = if is_io { ", or a longer --budget" } else { "" };
            lines.push(format!("{cause}, much of it in starting. Use a larger file{or_longer}."));
        }
        lines
    }
}
