//! `bench PROBLEM`: how fast this machine solves a file, and where the time goes.

mod stages;

use std::num::NonZeroUsize;

pub use self::stages::Stage;
use super::report::{BenchForm, Measurements};
use super::rival::{Rival, RivalTerms};
use super::rounds::{BenchSettings, Rounds};
use super::row::{Row, Subject};
use super::workload::Workload;
use crate::engine::Kernel;
use crate::host::{Monitor, Outcome, Pool};
use crate::judge::{Problem, ScratchFolder};

/// A row, as `--rows` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum RowChoice {
    /// Bring in the text by mapping, as `solve` does
    Mmap,
    /// The same, as `solve --io read` does
    Read,
    /// The same, from a pipe
    Pipe,
    /// Scan it with the fastest kernel
    Scan,
    /// Scan it with the portable kernel
    Portable,
    /// Solve it, and drop the answers
    Solve,
    /// Solve it, and write the answers to a file
    Write,
    /// All of these
    All,
}

#[derive(Debug)]
pub struct SolveBench<'a> {
    pub problem: &'a Problem,
    pub workload: Workload,
    /// Everything that is written goes here.
    pub scratch: ScratchFolder,
    pub choices: Vec<RowChoice>,
    /// Several counts are used as given. A single count, or by default the number of cores, is the top of 1, 2, 4 and
    /// so on.
    pub threads: Vec<NonZeroUsize>,
    pub checks_rivals: bool,
}

/// In rising order.
fn thread_counts(given: &[NonZeroUsize]) -> Vec<usize> {
    let granted = |threads: Option<NonZeroUsize>| Pool::new(threads).threads();
    let mut counts = Vec::from_iter(given.iter().map(|&threads| granted(Some(threads))));
    if given.len() <= 1 {
        let most = granted(given.first().copied());
        counts.extend((0..most.ilog2() + 1).map(|bit| 1 << bit).chain([most]));
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}

impl SolveBench<'_> {
    pub fn run(&self, settings: &BenchSettings, monitor: &dyn Monitor) -> Outcome<Measurements> {
        let threads = thread_counts(&self.threads);
        let is_compressed = self.workload.source().is_compressed();
        let most = threads[threads.len() - 1];
        let solver = self.problem.solver()?;
        // This also brings it into the page cache.
        monitor.status("checking the input".to_owned());
        let measure = |stage: Stage, threads: usize| stage.measure(solver, &self.workload, &self.scratch, threads);
        let text = measure(Stage::Solve, most)?.stats.filter(|_| is_compressed);
        let bytes = text.map_or(self.workload.len, |stats| stats.bytes);

        let own = (!settings.rivals.is_empty()).then(|| Rival::stonemill(self.problem, most)).transpose()?;
        let mut stages = Vec::new();
        for stage in self.stages() {
            let counts = if stage == Stage::ReadPipe { &[1][..] } else { &threads };
            stages.extend(counts.iter().map(|&threads| (stage, threads)));
        }
        let row = |(stage, threads): (Stage, usize)| Row {
            span: 0..self.workload.len,
            cache: Some(settings.cache()),
            ..Row::new(stage.name(), Subject::Stage(stage, threads), bytes)
        };
        // Reading the compressed bytes is timed too, to tell the time of decompressing from that of reading.
        let times_stored = is_compressed && stages.contains(&(Stage::ReadMapped, most));
        let aside = Vec::from_iter(times_stored.then(|| row((Stage::ReadStored, most))));
        let mut rows = Vec::from_iter(stages.into_iter().map(row));

        let terms = RivalTerms {
            rivals: &Vec::from_iter(own.into_iter().chain(settings.rivals.iter().cloned())),
            workload: &self.workload,
            bytes,
            time_limit: settings.rival_time_limit,
            checked_by: self.checks_rivals.then_some((self.problem, &self.scratch)),
        };
        rows.extend(terms.rows(&settings.cache(), monitor)?);

        let time_once = |row: &mut Row| {
            row.cache.iter_mut().try_for_each(|cache| self.workload.prepare(&row.span, cache))?;
            match row.subject {
                Subject::Stage(stage, threads) => measure(stage, threads).map(|sample| row.samples.push(sample)),
                Subject::Program(place) => terms.time(place, row),
                Subject::Transfer(_) | Subject::Task(..) => unreachable!("these are rows of `bench io`"),
            }
        };
        let form =
            BenchForm::Solving { problem: self.problem.name.clone(), is_compressed, checked: self.checks_rivals };
        let Workload { input, title, len, .. } = &self.workload;
        let mut measured = Measurements { bytes, rows, aside, ..Measurements::new(form, input, title, *len, settings) };
        let mut rounds = Rounds::new(measured.most_threads(), &time_once, monitor);
        while measured.rounds < settings.rounds() {
            measured.add_round(&mut rounds)?;
        }
        Ok(measured)
    }

    fn stages(&self) -> Vec<Stage> {
        let all = [
            (RowChoice::Mmap, Stage::ReadMapped),
            (RowChoice::Read, Stage::Read),
            (RowChoice::Pipe, Stage::ReadPipe),
            (RowChoice::Scan, Stage::Scan(Kernel::best())),
            (RowChoice::Portable, Stage::Scan(Kernel::PORTABLE)),
            (RowChoice::Solve, Stage::Solve),
            (RowChoice::Write, Stage::SolveToFile),
        ];
        let is_wanted = |choice: RowChoice| self.choices.contains(&choice) || self.choices.contains(&RowChoice::All);
        let mut stages =
            Vec::from_iter(all.into_iter().filter_map(|(choice, stage)| is_wanted(choice).then_some(stage)));
        stages.dedup();
        stages
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn threads_double_up_to_one_count_and_several_are_taken_as_given() {
        let counts = |given: &[usize]| {
            super::thread_counts(&Vec::from_iter(given.iter().map(|&count| count.try_into().unwrap())))
        };
        assert_eq!(
            [&[1][..], &[4], &[6], &[6, 3], &[4, 4]].map(counts),
            [&[1][..], &[1, 2, 4], &[1, 2, 4, 6], &[3, 6], &[4]]
        );
    }
}
