//! `stonemill run PACKAGE`, with no command: a row for each submission.

use serde_json::json;

use super::{Arguments, name_width, seconds};
use crate::cli::progress::Progress;
use crate::cli::sets::Reports;
use crate::engine::error::counted;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::Jury;
use crate::tools::check::Check;
use crate::tools::sets::TestSet;
use crate::tools::sets::report::SetReport;
use crate::tools::submissions::{SKIPPED, SubmissionsRun};

impl Arguments {
    pub(super) fn run_submissions(
        &self,
        jury: &dyn Jury,
        check: &Check<'_>,
        set: TestSet,
        reports: Reports,
    ) -> Outcome<u8> {
        let (problem, time_limit) = (check.problem, self.solution.time_limit.or(jury.timing().stated));
        let (memory_limit, output_limit, jobs) = (self.solution.memory_limit(problem), self.output_limit, self.jobs);
        let (clock, submissions) = (self.solution.clock, jury.submissions()?);
        let run = SubmissionsRun { jury, check, time_limit, clock, memory_limit, output_limit, jobs };
        if submissions.is_empty() {
            return Err(Failure::unable(format!("{} has no submissions: give a COMMAND after --", problem.name())));
        }
        let width = name_width("submission", submissions.iter().map(|submission| printable(&submission.name)));
        let row = |name: &str, verdict: &str, time: &str| format!("{name:width$}  {verdict:7}  {time:>9}");
        let (progress, mut results) = (Progress::spinner(self.quiet), Vec::new());
        let limit = run.run(&self.reading.engine()?, &set, submissions, &progress, |result| {
            let heading = results.is_empty().then(|| row("submission", "verdict", "slowest"));
            let start = row(&result.name, result.verdict, &result.time.map_or("-".to_owned(), seconds));
            progress.aside(|| {
                heading
                    .map_or(Ok(()), |heading| reports.print(heading))
                    .and_then(|()| reports.print_test(start, "  ", &result))
            })?;
            results.push(result);
            Ok(())
        })?;
        drop(progress);

        let (tests, mut omissions) = (counted(set.tests.len() as u64, "test"), set.omissions);
        let skipped = results.iter().filter(|result| result.verdict == SKIPPED);
        omissions.doubts.extend(skipped.map(|result| format!("{}: not run: {}", result.name, result.detail)));
        let as_filed = results.iter().filter(|result| result.code == 0 && result.verdict != SKIPPED).count();
        let counts = format!("{as_filed} of {} as filed", counted(results.len() as u64, "submission"));
        let mut report = SetReport::new("run", problem, "ok", results, omissions, self.set.strict);
        (report.failure, report.fields) = (Some("mismatch"), json!({ "time_limit_seconds": limit.as_secs_f64() }));
        let origin = if time_limit.is_none() { ", from the slowest accepted one" } else { "" };
        reports.print(format_args!(
            "{}: {counts}, on {tests}; time limit {} s{origin}",
            report.verdict().0,
            limit.as_secs_f64()
        ))?;
        reports.finish(&report)
    }
}
