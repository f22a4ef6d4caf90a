//! The lines below a table: what went wrong, what to doubt, and what the figures show.

use super::{BenchForm, Measurements};
use crate::engine::counted;
use crate::host::printable;
use crate::tools::bench::estimate::{Estimate, three_digits};
use crate::tools::bench::io::{Method, SECTOR};
use crate::tools::bench::rounds::Cache;
use crate::tools::bench::row::{Row, WIDEST_SPREAD, fastest};
use crate::tools::bench::solving::Stage;

/// A quicker run, in seconds, is much affected by starting threads and opening files.
const SHORTEST_RUN: f64 = 0.005;

/// Methods that do the same job: its name in JSON and in words, and which they are.
type MethodGroup = (&'static str, &'static str, fn(Method) -> bool);
pub const GROUPS: [MethodGroup; 3] = [
    ("writing", "writing", Method::writes),
    ("writing_to_disk", "writing to the disk itself", |method| method.writes() && method != Method::Write),
    ("reading", "reading", |method| !method.writes()),
];

/// How much faster one row is than another.
#[derive(Debug)]
pub struct SpeedRatio<'a> {
    pub faster: &'a Row,
    pub slower: &'a Row,
    pub ratio: Estimate,
}

impl<'a> SpeedRatio<'a> {
    fn of(a: &'a Row, b: &'a Row) -> Option<Self> {
        let (faster, slower) = if a.speed()?.value >= b.speed()?.value { (a, b) } else { (b, a) };
        Some(Self { faster, slower, ratio: faster.speed()?.over(slower.speed()?) })
    }

    pub fn is_beyond_noise(&self) -> bool {
        self.ratio.low > 1.0
    }

    /// The words that follow "is" in a sentence about the faster row.
    fn predicate(&self) -> String {
        let doubt = if self.is_beyond_noise() { "" } else { ", which is within the noise" };
        format!("{} as fast as {}{doubt}", self.ratio.times(), self.slower.title())
    }
}

impl Measurements {
    /// Compares each `--vs` program with stonemill, or with the fastest way to read. Also compares solving on the most
    /// threads with the fewest.
    pub(super) fn ratios(&self) -> Vec<SpeedRatio<'_>> {
        let ranked = || self.programs().filter(|row| row.disqualified.is_none());
        let ours = match self.form {
            BenchForm::Solving { .. } => ranked().next(),
            BenchForm::Disk { .. } => self.read_limit().map(|(row, _)| row).or(ranked().next()),
        };
        let threads = self.rows_of(Stage::Solve).last().zip(self.rows_of(Stage::Solve).next());
        let pairs = threads.into_iter().chain(ranked().filter_map(|rival| Some((ours?, rival))));
        pairs.filter(|(a, b)| !std::ptr::eq(*a, *b)).filter_map(|(a, b)| SpeedRatio::of(a, b)).collect()
    }

    /// The fastest row of a group, beside the fastest of another method.
    pub(super) fn winner(&self, is_in: fn(Method) -> bool) -> Option<(&Row, Option<SpeedRatio<'_>>)> {
        let method = |row: &Row| row.transfer().map(|transfer| transfer.method);
        let group = || self.rows.iter().filter(|row| method(row).is_some_and(is_in));
        let (best, _) = fastest(group())?;
        let next = fastest(group().filter(|row| method(row) != method(best)));
        let next = next.or_else(|| fastest(group().filter(|row| !std::ptr::eq(*row, best))));
        Some((best, next.and_then(|(next, _)| SpeedRatio::of(best, next))))
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let count = |is_meant: fn(&Row) -> bool| self.rows.iter().filter(|row| is_meant(row)).count() as u64;
        let mut lines = Vec::new();
        if let Cache::NotDropped(reason) = &self.cache {
            let cause = "The file could not be dropped from the page cache";
            lines.push(format!("These figures are not cold. {cause}: {reason}."));
        }
        if let BenchForm::Disk { file_system, percent_cached, .. } = &self.form {
            if let Some(percent @ ..95) = percent_cached {
                let cause = format!("only {percent}% of the file stayed in the page cache");
                lines.push(format!("These figures are not all warm: {cause}."));
            }
            let mut transfers = self.rows.iter().filter_map(Row::transfer);
            let is_in_memory = |writes: bool| if writes { file_system.as_deref() } else { Some(&*self.machine.file_system) } == Some("tmpfs");
            if transfers.clone().any(|transfer| is_in_memory(transfer.method.writes())) {
                lines.push("tmpfs is memory, and no disk. Point --dir at the disk that you mean.".to_owned());
            }
            if transfers.any(|transfer| transfer.block % 1000 == 0 && transfer.block % SECTOR != 0) {
                lines.push("A block of 4k is 4,000 bytes. For what fio calls 4k, write 4KiB.".to_owned());
            }
        }
        if self.runs == 1 {
            lines.push("One run shows no spread, so its noise is only assumed. Use --runs 5 or more.".to_owned());
        }
        if let noisy @ 1.. = count(Row::is_noisy) {
            let cause =
                format!("the spread of {}, marked !, is over ±{}%", counted(noisy, "row"), 100.0 * WIDEST_SPREAD);
            lines.push(format!("Too noisy to trust: {cause}. Use a quieter machine, or more --runs."));
        }
        if let short @ 1.. = count(|row| row.seconds().is_some_and(|seconds| seconds.value < SHORTEST_RUN)) {
            let cause = format!("The runs of {} took under {} ms", counted(short, "row"), 1e3 * SHORTEST_RUN);
            lines.push(format!("{cause}, much of it in starting. Use a larger file."));
        }
        lines
    }

    /// A line for each reason why rows were not ranked, with the names of those rows.
    fn disqualifications(&self) -> Vec<String> {
        let mut groups = indexmap::IndexMap::<_, indexmap::IndexSet<_>>::new();
        for row in &self.rows {
            if let (status, Some(reason)) = row.status() {
                groups.entry((status, reason)).or_default().insert(printable(&row.name));
            }
        }
        let lines = groups.into_iter().map(|((status, reason), names)| {
            format!("{}: {}: {reason}", status.to_uppercase(), Vec::from_iter(names).join(", "))
        });
        lines.collect()
    }

    fn conclusions(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.limit_line());
        lines.extend(self.serial_share().map(|share| format!("Serial share of solving: {:.1}%.", 100.0 * share)));
        lines.extend(self.serial_shares(Stage::SolveToFile).map(|parts| {
            let parts = parts.map(|(part, share)| format!("{part} {:.1}%", 100.0 * share));
            format!("Serial parts of solving to a file: {}.", parts.join(", "))
        }));
        lines.extend(self.ratios().iter().map(|ratio| format!("{} is {}.", ratio.faster.title(), ratio.predicate())));
        let mut named = Vec::new();
        for (_, job, is_in) in GROUPS {
            let Some((best, lead)) = self.winner(is_in).filter(|(best, _)| !named.contains(&best.subject)) else {
                continue;
            };
            let is_cached = best.transfer().is_some_and(|transfer| match transfer.method {
                Method::Write => true,
                method => !method.writes() && !method.is_direct() && self.cache != Cache::Cold,
            });
            let place = match (is_cached, best.only_reads()) {
                (false, _) => "",
                (true, false) => " to the page cache",
                (true, true) => " from the page cache",
            };
            let speed = three_digits(best.speed().map_or(0.0, |speed| speed.value));
            let lead = lead.map(|lead| format!(" That is {}.", lead.predicate())).unwrap_or_default();
            lines.push(format!("Fastest {job} here: {}, at {speed} GB/s{place}.{lead}", best.title()));
            named.push(best.subject);
        }
        lines
    }

    /// The text below the table, in paragraphs.
    pub(super) fn findings(&self) -> Vec<Vec<String>> {
        let warnings = self.warnings().into_iter().map(|warning| format!("Warning: {warning}"));
        let troubles = self.disqualifications().into_iter().chain(warnings).collect();
        let changes = self.baseline.as_ref().map(|baseline| baseline.findings(self)).unwrap_or_default();
        [troubles, changes, self.conclusions()].into_iter().filter(|lines: &Vec<String>| !lines.is_empty()).collect()
    }
}
