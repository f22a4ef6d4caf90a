//! The lines below a table: what went wrong, what to doubt, and what the figures show.

use indexmap::IndexSet;

use super::Measurements;
use super::comparisons::{Job, Place, Ranking, SpeedRatio, Supply};
use crate::engine::counted;
use crate::host::{printable, size};
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::io::{Method, sustained};
use crate::tools::bench::row::Row;
use crate::tools::bench::sample::latency;
use crate::tools::bench::solving::Stage;
use crate::tools::statistics::{grouped, three_digits};

/// The most rows that a tie is spelt out with.
const MOST_NAMED: usize = 4;

fn ratio_line(ratio: &SpeedRatio<'_>) -> String {
    let doubt = if ratio.is_beyond_noise() { "" } else { ", which is within the noise" };
    format!("{} is {} as fast as {}{doubt}.", ratio.faster.title(), ratio.ratio.times(), ratio.slower.title())
}

fn supply_line(supply: &Supply<'_>) -> String {
    let Supply { task, disk, .. } = supply;
    let verdict = match supply.limit() {
        Some(limit) => format!("The {limit} limits {}", task.name),
        None => format!("Neither the disk nor the processor clearly limits {}", task.name),
    };
    let threads = counted(task.threads().unwrap_or(1), "thread");
    let [work, supply] = [task, disk].map(|row| row.speed().map(Estimate::with_range).unwrap_or_default());
    format!("{verdict}: the disk gives {supply} GB/s, and on {threads} it could take {work}.")
}

fn fsync_line(row: &Row) -> Option<String> {
    let times = row.timings.fsyncs.percentiles().filter(|_| row.method() == Some(Method::Fsync))?;
    let [usual, slow] = [times.p50, times.p99].map(latency);
    Some(format!("{}: the fsync takes {usual}, and 1 in 100 takes {slow} or more.", row.title()))
}

fn sustained_lines(row: &Row) -> Vec<String> {
    let speeds = sustained::speeds(&row.timings.slices);
    let Some(most) = speeds.iter().copied().reduce(f64::max) else { return Vec::new() };
    let result = match sustained::slowdown(&row.timings.slices) {
        Some(found) => {
            let [before, after] = [found.before, found.after].map(|speed| three_digits(speed.value));
            let end = size(found.after_bytes);
            format!("falls from {before} to {after} GB/s after {end}: there the drive's cache ends, or it is throttled")
        }
        None => format!("shows no lasting drop within {}. A larger --size may find one", size(row.bytes)),
    };
    let bar = |speed: &f64| ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][((8.0 * speed / most) as usize).min(7)];
    vec![format!("{} {result}. Its speed from start to end:", row.name), speeds.iter().map(bar).collect()]
}

impl Measurements {
    /// A line for each reason why rows were not ranked, with the names of those rows.
    fn disqualifications(&self) -> Vec<String> {
        let groups = grouped(self.rows.iter().map(|row| (row.status(), printable(&row.name))));
        let lines = groups.into_iter().filter_map(|((status, reason), names)| {
            let names = Vec::from_iter(IndexSet::<_>::from_iter(names)).join(", ");
            Some(format!("{}: {names}: {}", status.to_uppercase(), reason?))
        });
        lines.collect()
    }

    /// Names the fastest way to do `job`, but only if it is so beyond the noise.
    fn ranking_line(&self, job: Job, dir: Option<usize>) -> Option<String> {
        let Ranking { best, lead, level } = self.ranking(job, dir)?;
        let rows = || self.ranked_in(dir).filter(|row| job.has(row));
        let method = |row: &Row| row.method().map(Method::name).unwrap_or_default();
        let is_alone = |row: &Row| rows().filter(|other| other.method() == row.method()).count() == 1;
        let name = |row: &Row| if is_alone(row) { method(row) } else { row.title() };
        let place = match (job.place, job.reads) {
            (Some(Place::Disk), true) if self.is_on_tmpfs(best) => "from tmpfs",
            (Some(Place::Disk), false) if self.is_on_tmpfs(best) => "to tmpfs",
            (Some(Place::Disk), true) => "from the disk",
            (Some(Place::Disk), false) => "to the disk",
            (_, true) => "from the page cache",
            (_, false) => "to the page cache",
        };
        let has_both_places = self.ranked_in(dir).any(|row| !job.has(row) && Job { place: None, ..job }.has(row));
        let (subject, place) = if has_both_places { (place, String::new()) } else { ("here", format!(" {place}")) };
        let is_one_method = level.iter().all(|tie| tie.slower.method() == best.method());
        let result = match lead {
            None => format!("{}, at {}{place}.", name(best), best.headline_text()),
            Some(lead) if lead.is_beyond_noise() && is_one_method => {
                let winner = if level.is_empty() { name(best) } else { method(best) };
                let lead = format!("{} as fast as {}", lead.ratio.times(), name(lead.slower));
                format!("{winner}, at {}{place}. That is {lead}.", best.headline_text())
            }
            Some(_) => {
                let tied = [best].into_iter().chain(level.iter().map(|tie| tie.slower));
                let mut named = Vec::from_iter(tied.take(MOST_NAMED).map(name));
                named.extend((level.len() >= MOST_NAMED).then(|| format!("{} more", level.len() + 1 - MOST_NAMED)));
                let last = named.pop()?;
                let speed = best.headline_text();
                format!(
                    "no clear winner, at up to {speed}{place}. Within the noise are {} and {last}.",
                    named.join(", ")
                )
            }
        };
        Some(format!("Fastest {} {subject}: {result}", job.name()))
    }

    fn conclusions(&self, dir: Option<usize>) -> Vec<String> {
        let supplies = self.supplies(dir);
        let is_fastest_here = self.read_limit().is_none_or(|(row, _)| row.dir_number() == dir);
        let mut lines = Vec::from_iter(self.limit_line().filter(|_| supplies.is_empty() && is_fastest_here));
        lines.extend(self.serial_share().map(|share| format!("Serial share of solving: {:.1}%.", 100.0 * share)));
        lines.extend(self.serial_shares(Stage::SolveToFile).map(|parts| {
            let parts = parts.map(|(part, share)| format!("{part} {:.1}%", 100.0 * share));
            format!("Serial parts of solving to a file: {}.", parts.join(", "))
        }));
        lines.extend(self.ratios(dir).iter().map(ratio_line));
        let jobs = Job::all([Some(Place::PageCache), Some(Place::Disk)]);
        lines.extend(jobs.filter_map(|job| self.ranking_line(job, dir)));
        lines.extend(self.ranked_in(dir).filter_map(fsync_line));
        lines.extend(self.ranked_in(dir).flat_map(sustained_lines));
        lines.extend(supplies.iter().map(supply_line));
        if let Some(number) = dir.filter(|_| !lines.is_empty()) {
            lines.insert(0, format!("In dir {number}:"));
        }
        lines
    }

    /// How each later folder does against the first.
    fn dir_lines(&self) -> Vec<String> {
        let line = |number: usize| {
            let ratios = Vec::from_iter(self.ranked_in(Some(number)).filter_map(|row| self.beside_first_dir(row)));
            let clear = || ratios.iter().filter(|ratio| ratio.is_beyond_noise());
            let faster = clear().filter(|ratio| ratio.faster.dir_number() == Some(number)).count();
            let slower = clear().count() - faster;
            let level = ratios.len() - faster - slower;
            let counts =
                format!("faster in {}, slower in {slower}, and within the noise in {level}", counted(faster, "row"));
            format!("Against dir 1, dir {number} is {counts}.")
        };
        (2..=self.dirs().len()).map(line).collect()
    }

    /// The text below the table, in paragraphs.
    pub(super) fn findings(&self) -> Vec<Vec<String>> {
        let warnings = self.warnings().into_iter().map(|warning| format!("Warning: {warning}"));
        let troubles = self.disqualifications().into_iter().chain(warnings).collect();
        let changes = self.baseline.as_ref().map(|baseline| baseline.findings(self)).unwrap_or_default();
        let conclusions = self.dir_numbers().into_iter().map(|dir| self.conclusions(dir));
        let paragraphs = [troubles, changes].into_iter().chain(conclusions).chain([self.dir_lines()]);
        paragraphs.filter(|lines| !lines.is_empty()).collect()
    }
}
