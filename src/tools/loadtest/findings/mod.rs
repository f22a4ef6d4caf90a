//! What a run shows of the judge, in words. Each cause is named once, with the hosts that have it.

mod causes;
mod evidence;
mod limits;
mod load;

use indexmap::{IndexMap, IndexSet};

use self::evidence::Evidence;
use super::catalog::{JudgedProblem, Program};
use super::records::{Attempt, LoadRecords};
use crate::engine::counted;
use crate::host::{printable, shortened};
use crate::judge::{Remarks, Verdict};
use crate::tools::statistics::{grouped, occurrences};

/// The most reasons for lost submissions that are listed. Each may quote the judge, so there can be one for each
/// submission.
const MOST_REASONS: usize = 5;

pub struct Findings<'a> {
    pub lines: Vec<String>,
    /// The findings of each host that has any, without its name.
    pub by_host: IndexMap<&'a str, Vec<String>>,
    /// Whether any is of a wrong verdict.
    pub has_mismatch: bool,
    pub remarks: Remarks,
}

/// `AC x3, TLE x2`, or a single verdict bare.
pub fn verdict_counts(counts: &IndexMap<Verdict, usize>) -> String {
    let is_single = counts.values().sum::<usize>() == 1;
    let entry =
        |(verdict, count): (&Verdict, _)| if is_single { verdict.to_string() } else { format!("{verdict} x{count}") };
    Vec::from_iter(counts.iter().map(entry)).join(", ")
}

fn with_counts(remarks: &IndexMap<String, usize>) -> impl Iterator<Item = String> {
    remarks.iter().map(|(text, &count)| if count == 1 { text.clone() } else { format!("{text} ({count} times)") })
}

/// A text, and what it is about.
struct Placed<'a> {
    text: String,
    problem: &'a JudgedProblem,
    host: Option<&'a str>,
}

impl LoadRecords {
    /// The programs that got more than one verdict, and how often each.
    pub fn flips(&self) -> impl Iterator<Item = (&Program, IndexMap<Verdict, usize>)> {
        let verdicts = grouped(self.judged().map(|attempt| (attempt.program, attempt.verdict())));
        let all = verdicts.into_iter().map(|(program, verdicts)| (&self.programs[program], occurrences(verdicts)));
        all.filter(|(_, verdicts)| verdicts.len() > 1)
    }

    /// A line for each text. It names its problem if there are several, and its hosts unless it holds for all.
    fn merged(&self, texts: &[Placed<'_>]) -> Vec<String> {
        let line = |alike: Vec<&Placed<'_>>| {
            let hosts = Vec::from_iter(IndexSet::<_>::from_iter(alike.iter().filter_map(|own| own.host)));
            let place = match hosts.len() {
                count if count == 0 || count == self.hosts.len() => String::new(),
                1 => format!("on the host {}, ", hosts[0]),
                _ => format!("on the hosts {}: ", shortened(&hosts.join(", "), 200)),
            };
            alike[0].problem.about(&format!("{place}{}", alike[0].text))
        };
        grouped(texts.iter().map(|own| ((&own.text, &own.problem.prefix), own))).into_values().map(line).collect()
    }

    fn losses(&self) -> Vec<String> {
        let were =
            |count: usize| format!("{} {}", counted(count, "submission"), if count == 1 { "was" } else { "were" });
        let mut losses = occurrences(self.attempts.iter().filter_map(Attempt::why_lost));
        losses.sort_by(|_, a, _, b| b.cmp(a));
        let others: usize = losses.values().skip(MOST_REASONS).sum();
        let mut lines = Vec::from_iter(
            losses.iter().take(MOST_REASONS).map(|(why, &count)| format!("{} lost: {why}", were(count))),
        );
        lines.extend((others > 0).then(|| format!("{} lost for other reasons", were(others))));
        lines.extend(self.cut_short.as_ref().and_then(|why| match self.unsent {
            0 => (!losses.contains_key(&why[..])).then(|| format!("the run ended early: {why}")),
            unsent => Some(format!("{} not sent: {why}", were(unsent))),
        }));
        lines
    }

    pub fn findings(&self) -> Findings<'_> {
        let mut faults = Vec::<Placed<'_>>::new();
        let mut gaps = Vec::<Placed<'_>>::new();
        let mut has_mismatch = false;
        let measured = self.series().0.as_ptr_range();
        for evidence in Evidence::gather(self) {
            let placed = |text: String| Placed { text, problem: evidence.problem, host: evidence.host };
            let causes = evidence.causes();
            has_mismatch |= !causes.is_empty();
            let slowdown = evidence.slowdown(|attempt| measured.contains(&std::ptr::from_ref(attempt)));
            let others = evidence.figures_over_limits().into_iter().chain(slowdown);
            faults.extend(evidence.missing_tests().into_iter().chain(causes).chain(others).map(placed));
            let unfit = evidence.unfit_frame().map(|control| {
                let wrapped = printable(control.program.wraps.as_deref().unwrap_or_default());
                format!("the limits: {wrapped} passes, but gets {} within the frame of a probe", control.verdict())
            });
            gaps.extend(evidence.unproved_limits().map(str::to_owned).chain(unfit).map(placed));
        }

        let mut lines = self.merged(&faults);
        lines.extend(self.load_findings().into_iter().chain(with_counts(&self.incidents)).chain(self.losses()));
        let of_hosts = faults.iter().filter_map(|own| Some((own.host?, own.problem.about(&own.text))));
        let dropped = self.dropped.iter().map(|(host, text)| (&host[..], text.clone()));
        let of_hosts = IndexSet::<_>::from_iter(of_hosts.chain(dropped));
        let mut remarks = self.remarks.clone();
        remarks.unchecked.extend(self.merged(&gaps));
        remarks.warnings.extend(with_counts(&self.notes));
        let allowed_flips =
            self.flips().filter(|(program, verdicts)| verdicts.keys().all(|&verdict| program.allows(verdict)));
        remarks.warnings.extend(allowed_flips.map(|(program, verdicts)| {
            format!(
                "the verdict of {} flips, among those that it may get: {}",
                printable(&program.name),
                verdict_counts(&verdicts)
            )
        }));
        self.load_remarks(&mut remarks);
        Findings { lines, by_host: grouped(of_hosts), has_mismatch, remarks }
    }
}
