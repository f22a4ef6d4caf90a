//! Making attempts at a test until the validator accepts one, and until it has the size that was asked for.

use super::aim::Aim;
use super::draft::TestDraft;
use super::spec::{AttemptFailure, DraftSpec, Severity};
use crate::host::{Failure, Outcome, size};

/// Where the bounds allow more and no size is asked for, a test is about this large.
const USUAL_BYTES: u64 = 32_000_000;
const LARGEST_BYTES: u64 = 256_000_000;
const STEPS: usize = 30;

/// A target for the counts, and the size of the test that it gave. The size is `None` if it gave no test.
type Sizing = (i64, Option<u64>);

/// The next setting to try between one that fell short and one that overshot, if one has.
fn next_setting(short: &[Sizing], over: Option<Sizing>, wanted: u64) -> i64 {
    let &(setting, Some(bytes)) = short.last().unwrap_or(&(0, None)) else { return 0 };
    let ratio = wanted as f64 / bytes.max(1) as f64;
    // A grid grows with the square of its counts.
    let is_steep = matches!(short, [.., (before, Some(was)), _] if bytes as f64 / *was as f64 > 1.5 * setting as f64 / *before as f64);
    let guess = match over {
        Some((high, Some(more))) => {
            setting as f64 + (high - setting) as f64 * (wanted - bytes) as f64 / (more - bytes) as f64
        }
        Some((high, None)) => (setting.max(1) as f64 * high as f64).sqrt(),
        None if ratio > 64.0 || setting < 16 => setting.max(1) as f64 * ratio.min(8.0),
        None => setting as f64 * if is_steep { ratio.sqrt() } else { ratio },
    };
    (guess.round() as i64).min(over.map_or(u32::MAX.into(), |(high, _)| high - 1)).max(setting + 1)
}

impl DraftSpec {
    pub(super) fn sized_draft(&self, wanted: Option<u64>) -> Outcome<TestDraft> {
        let usual = if self.aim == Aim::Most { LARGEST_BYTES } else { USUAL_BYTES };
        if wanted.is_none() {
            match self.draft([None; 2], usual, false) {
                Err(AttemptFailure { severity: Severity::TooLarge, .. }) => {}
                natural => return natural.map_err(|failure| self.refusal(&failure)),
            }
        }
        let mut draft = self.search(wanted.unwrap_or(usual)).map_err(|failure| self.refusal(&failure))?;
        let title = &self.syntax.title;
        let bytes = draft.estimated_bytes();
        let shown = size(bytes);
        draft.remark = match wanted {
            None if bytes <= 2 * usual => Some(format!(
                "{title} allows larger tests: this one is kept to {shown} (--size or --set asks for more)"
            )),
            Some(wanted) if bytes < wanted / 2 => {
                return Err(unable!("--size is too large for {title}: the largest test found has {shown}"));
            }
            Some(wanted) if bytes.abs_diff(wanted) > wanted / 20 => {
                Some(format!("the nearest size that {title} allows is {shown}"))
            }
            _ => None,
        };
        Ok(draft)
    }

    /// Makes a test of about `wanted` bytes. The search needs only sizes, so it leaves out the sweeps if it can.
    pub(super) fn search(&self, wanted: u64) -> Result<TestDraft, AttemptFailure> {
        let found = self.search_counts(wanted, true)?;
        if !found.walked.is_estimate {
            return Ok(found);
        }
        let checked = self.draft(found.attempt.count_targets, found.attempt.most_bytes, false);
        let is_as_found =
            |checked: &TestDraft| checked.estimated_bytes().abs_diff(found.estimated_bytes()) <= wanted / 100;
        checked.ok().filter(is_as_found).map_or_else(|| self.search_counts(wanted, false), Ok)
    }

    fn search_counts(&self, wanted: u64, may_estimate: bool) -> Result<TestDraft, AttemptFailure> {
        let mut count_targets = [None; 2];
        let mut best = None::<TestDraft>;
        let mut refusal = None;
        let miss = |draft: &TestDraft| draft.estimated_bytes().abs_diff(wanted);
        for count_target in 0..2 {
            let mut short = Vec::new();
            let mut over = None;
            for _ in 0..STEPS {
                let setting = next_setting(&short, over, wanted);
                count_targets[count_target] = Some(setting);
                // The smallest test is accepted whatever its size.
                let most = if count_targets == [Some(0); 2] { u64::MAX } else { wanted.saturating_mul(2).max(1 << 16) };
                let (bytes, can_grow) = match self.draft(count_targets, most, may_estimate) {
                    Ok(draft) if miss(&draft) <= wanted / 100 => return Ok(draft),
                    Ok(draft) => {
                        let found = (Some(draft.estimated_bytes()), draft.walked.can_grow[count_target]);
                        best = best.filter(|best| miss(best) <= miss(&draft)).or(Some(draft));
                        found
                    }
                    Err(failure) if failure.severity != Severity::TooLarge && best.is_none() => return Err(failure),
                    Err(failure) => (refusal.insert(failure), (None, true)).1,
                };
                if bytes.is_some_and(|bytes| bytes < wanted) {
                    short.push((setting, bytes))
                } else {
                    over = Some((setting, bytes))
                }
                let is_closed = over.is_some_and(|(high, _)| short.last().is_none_or(|&(low, _)| low + 1 >= high));
                if is_closed || over.is_none() && (!can_grow || setting >= u32::MAX.into()) {
                    break;
                }
            }
            count_targets[count_target] = over.or(short.pop()).map(|(setting, _)| setting);
        }
        best.ok_or_else(|| refusal.expect("each step gives a test or a setback"))
    }

    fn refusal(&self, AttemptFailure { at, cause, .. }: &AttemptFailure) -> Failure {
        let at = at.unwrap_or_default();
        let quoted = self.syntax.quote(at);
        let command = if quoted.is_empty() { "the end of the script" } else { &quoted };
        let shape = self.shape.map(|shape| format!(" of the shape {shape}")).unwrap_or_default();
        Failure::unable(
            self.syntax.describe(&at.error(format!("no test{shape} was found that meets {command}: {cause}"))),
        )
    }
}
