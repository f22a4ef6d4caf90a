//! The lines above a table: what was measured, and on what.

use super::{BenchForm, Machine, Measurements};
use crate::engine::counted;
use crate::host::{printable, size};
use crate::tools::bench::row::Row;

/// `5`, or `5 to 9` if the values differ.
fn range_of<T: Ord>(values: impl Iterator<Item = T> + Clone, show: impl Fn(T) -> String) -> Option<String> {
    let least = show(values.clone().min()?);
    let most = show(values.max()?);
    Some(if least == most { least } else { format!("{least} to {most}") })
}

impl Measurements {
    /// For `bench io`: the number of threads, if it is the same in every row.
    pub(super) fn common_threads(&self) -> Option<usize> {
        let mut counts = self.rows.iter().filter_map(Row::transfer).map(|transfer| transfer.threads);
        counts.next().filter(|&first| counts.all(|threads| threads == first))
    }

    fn title(&self) -> String {
        let timed = self.timed_rows();
        let amount = match &self.form {
            BenchForm::Solving { is_compressed: true, .. } => {
                Some(format!("{} of text in {}", size(self.bytes), size(self.stored_bytes)))
            }
            BenchForm::Solving { .. } => Some(size(self.bytes)),
            BenchForm::Disk { .. } => range_of(timed.clone().map(|row| row.bytes), size).map(|moved| moved + " a run"),
        };
        let cache = match timed.clone().filter_map(Row::transfer).any(|transfer| transfer.is_cold) {
            true => "warm unless marked",
            false if self.is_cold() => "cold cache",
            false => "warm cache",
        };
        let facts = [
            amount,
            self.common_threads().map(|threads| counted(threads, "thread")),
            timed.clone().any(|row| row.cache.is_some()).then(|| cache.to_owned()),
            range_of(timed.map(|row| row.samples.len()), |runs| runs.to_string())
                .map(|runs| format!("median of {runs}")),
        ];
        format!("{} on {}: {}", self.problem(), self.input, Vec::from_iter(facts.into_iter().flatten()).join(", "))
            .trim_end_matches([':', ' '])
            .to_owned()
    }

    pub(super) fn heading(&self) -> Vec<String> {
        let Machine { cpu, cores, kernel, system, file_system } = &self.machine;
        let cores = counted(cores, "core");
        let machine = match &self.form {
            BenchForm::Solving { .. } => format!("{cpu}, {cores}, {kernel} kernel; {system}; {file_system}"),
            _ if self.rows.iter().any(|row| row.dir.is_none()) => format!("{cpu}, {cores}; {system}; {file_system}"),
            _ => format!("{cpu}, {cores}; {system}"),
        };
        let dirs = self.dirs().iter().map(|dir| {
            let name = dir.number.map_or("files in".to_owned(), |number| format!("dir {number} is"));
            let file_system = dir.file_system.as_deref().unwrap_or("an unknown file system");
            format!("{name} {}, on {file_system}", dir.path.display())
        });
        [self.title(), machine].into_iter().chain(dirs).map(printable).collect()
    }
}
