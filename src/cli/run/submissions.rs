//! `stonemill run PACKAGE`, with no command: a row for each submission.

use serde_json::json;

use super::{Arguments, name_width, seconds};
use crate::cli::progress::Progress;
use crate::cli::sets::Reports;
use crate::engine::error::counted;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::Verdict;
use crate::tools::sets::TestSet;
use crate::tools::sets::report::SetReport;
use crate::tools::submissions::SubmissionsRun;

impl Arguments {
    pub(super) fn run_submissions(&self, run: &SubmissionsRun<'_>, set: TestSet, reports: Reports) -> Outcome<u8> {
        let (problem, submissions) = (run.check.problem, run.jury.submissions()?);
        if submissions.is_empty() {
            return Err(Failure::unable(format!("{} has no submissions: give a COMMAND after --", problem.name())));
        }
        let width = name_width("submission", submissions.iter().map(|submission| printable(&submission.name)));
        let row = |name: &str, verdict: &str, time: &str| format!("{name:width$}  {verdict:7}  {time:>9}");
        let (progress, mut results) = (Progress::spinner(self.quiet), Vec::new());
        let limit = run.run(&self.reading.engine()?, &set, &progress, |result| {
            let heading = results.is_empty().then(|| row("submission", "verdict", "slowest"));
            let start = row(&result.name, result.verdict.name(), &result.time.map_or("-".to_owned(), seconds));
            progress.aside(|| {
                heading
                    .map_or(Ok(()), |heading| reports.print(heading))
                    .and_then(|()| reports.print_test(start, "  ", &result))
            })?;
            results.push(result);
            Ok(())
        })?;
        drop(progress);

        let idle_rules = run.idle_rules(&set)?;
        let (tests, mut omissions) = (counted(set.tests.len() as u64, "test"), set.omissions);
        omissions.remarks.unchecked.extend(idle_rules);
        let origin = match limit {
            _ if run.is_time_stated => "",
            Some(_) => ", from the slowest accepted one",
            None => {
                let gap = "no time limit is stated, and no accepted submission passes here to give one";
                omissions.remarks.unchecked.push(format!("{}: {gap}", problem.name()));
                ""
            }
        };
        let as_filed = results.iter().filter(|result| result.code == 0 && !result.is_gap).count();
        let counts = format!("{as_filed} of {} as filed", counted(results.len() as u64, "submission"));
        let mut report = SetReport::new("run", problem, Verdict::AsExpected, results, omissions, self.set.policy);
        let seconds = limit.unwrap_or(run.limits.time).as_secs_f64();
        report.fields = json!({ "time_limit_seconds": seconds, "clock": run.limits.clock });
        reports.print(format_args!("{}: {counts}, on {tests}; time limit {seconds} s{origin}", report.verdict().0))?;
        reports.finish(&report)
    }
}
