//! `stonemill run PACKAGE`, with no command: a row for each submission.

use super::Arguments;
use crate::cli::progress::Progress;
use crate::cli::sets::Reports;
use crate::engine::counted;
use crate::host::Outcome;
use crate::host::text::{printable, seconds};
use crate::judge::sets::TestSet;
use crate::judge::sets::report::{SetExtra, SetReport};
use crate::judge::{Table, Verdict};
use crate::tools::run::SubmissionsRun;

impl Arguments {
    pub(super) fn run_submissions(&self, run: &SubmissionsRun<'_>, set: TestSet, reports: Reports) -> Outcome<u8> {
        let problem = run.check.problem;
        let submissions = run.package.submissions()?;
        if submissions.is_empty() {
            return Err(unable!("{} has no submissions: give a COMMAND after --", problem.name));
        }
        let names = submissions.iter().map(|submission| printable(&submission.name));
        let mut table = Table::of_results(&["submission", "verdict", "slowest"], names);
        let progress = Progress::spinner(self.quiet);
        let mut results = Vec::new();
        let limit = run.run(&self.reading.engine()?, &set, &progress, |result| {
            let slowest = result.time.map_or("-".to_owned(), |time| seconds(time.as_secs_f64()));
            let start = table.row(&[result.name.as_str(), result.verdict.name(), &slowest]);
            progress.aside(|| reports.print_test(start, "  ", &result))?;
            results.push(result);
            Ok(())
        })?;
        drop(progress);

        let idle_rules = run.idle_rules(&set)?;
        let tests = counted(set.tests.len(), "test");
        let mut omissions = set.omissions;
        omissions.remarks.unchecked.extend(idle_rules);
        let origin = match limit {
            _ if run.is_time_stated => "",
            Some(_) => ", from the slowest accepted one",
            None => {
                let gap = "no time limit is stated, and no accepted submission passes here to give one";
                omissions.remarks.unchecked.push(format!("{}: {gap}", problem.name));
                ""
            }
        };
        let as_filed = results.iter().filter(|result| result.code == 0 && !result.is_gap).count();
        let counts = format!("{as_filed} of {} as filed", counted(results.len(), "submission"));
        let mut report = SetReport::of_set("run", problem, Verdict::AsExpected, results, omissions, self.set.policy);
        let seconds = limit.unwrap_or(run.limits.time).as_secs_f64();
        report.details.extra = Some(SetExtra::Run { time_limit_seconds: seconds, clock: run.limits.clock });
        reports.print(format_args!("{}: {counts}, on {tests}; time limit {seconds} s{origin}", report.verdict))?;
        reports.finish(&report)
    }
}
