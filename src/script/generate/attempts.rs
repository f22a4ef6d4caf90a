//! Making attempts at a test until one succeeds: with plain draws, with shapes, and then with ever smaller counts.

use super::aim::Aim;
use super::blame::{Nudge, blamed_names};
use super::draft::TestDraft;
use super::fit::{Choice, Fit, Room};
use super::spec::{AttemptFailure, DraftSpec, Severity};
use super::walker::{Attempt, CountTargets};
use crate::script::shapes::{Labelling, Shape};

const ATTEMPTS: u32 = 3000;
const HOPEFUL_ATTEMPTS: u32 = 200;

/// A loop or a word, and the shapes that it may get.
struct Place {
    options: Vec<Choice>,
    /// The option that is being tried, if any is.
    current: Option<usize>,
    is_asked_for: bool,
}

/// The places that get the shape which was asked for. Of several that could, those that suit it best do.
pub fn places_for(fits: &[Fit], shape: Shape) -> Vec<&Fit> {
    let rank = |fit: &Fit| match fit.room {
        Room::Edges { .. } if shape.is_tree() => 2 + u8::from(fit.is_snug),
        Room::List { .. } if shape == Shape::Permutation => 2 * u8::from(fit.is_snug) + u8::from(fit.is_alone),
        Room::List { .. } => u8::from(fit.is_alone),
        _ => 1,
    };
    let mut places = Vec::from_iter(fits.iter().filter(|fit| fit.takes(shape)));
    let best = places.iter().map(|fit| rank(fit)).max();
    places.retain(|fit| Some(rank(fit)) == best);
    // A second list of pairs is more often a list of queries than another graph.
    if shape.is_graph() && !places.iter().all(|fit| fit.is_snug && shape.is_tree()) {
        places.truncate(1);
    }
    places
}

/// The shapes to try where plain draws are refused, the likeliest first.
fn guesses(fit: &Fit) -> Vec<Choice> {
    use Shape::{
        Binary, Bipartite, Brackets, Connected, Dag, Palindrome, Path, Permutation, Reversed, Simple, Sorted, Star,
        Tree,
    };
    let shapes: &[Shape] = match fit.room {
        Room::Edges { .. } if fit.is_snug => &[Tree, Path, Binary, Star],
        Room::Edges { .. } => &[Connected, Tree, Simple, Dag, Bipartite],
        Room::Parents { .. } => &[Tree, Path],
        Room::List { .. } => &[Permutation, Sorted, Reversed, Palindrome],
        Room::Letters { .. } => &[Brackets, Palindrome, Sorted],
        // A script cannot look at the letters of a word.
        Room::Word { .. } => &[],
    };
    let mut choices = Vec::from_iter(shapes.iter().flat_map(|&shape| fit.choices(shape)));
    // The wrong order of two ends is found out at once, and the wrong shape perhaps only after the last edge.
    choices.sort_by_key(|choice| Labelling::ALL.iter().position(|&own| own == choice.labelling));
    choices
}

struct Search<'a> {
    spec: &'a DraftSpec,
    first: Attempt,
    places: Vec<Place>,
    /// The commands that failed attempts have run, and the failure that got furthest into the script.
    work: u64,
    furthest: Option<AttemptFailure>,
}

impl Search<'_> {
    fn shaped(&self) -> DraftSpec {
        let chosen = self.places.iter().filter_map(|place| place.options.get(place.current?).cloned());
        self.spec.with_shapes(chosen.collect())
    }

    fn attempt(&mut self, spec: &DraftSpec, attempt: Attempt) -> Result<TestDraft, AttemptFailure> {
        TestDraft::attempt(spec, attempt.clone()).or_else(|(failure, walked)| {
            self.work += walked.work;
            // Columns don't look ahead to what is asserted after their loop, and the walker does.
            if walked.has_unplanned_results && failure.severity != Severity::TooLarge {
                return self.attempt(spec, Attempt { trusts_results: false, ..attempt });
            }
            // A shape that was only a guess must not be what the message blames.
            let place = |failure: &AttemptFailure| failure.at.map(|at| at.start);
            let is_guess = spec.choices.len() > self.places.iter().filter(|place| place.is_asked_for).count();
            if !is_guess && self.furthest.as_ref().is_none_or(|known| place(known) < place(&failure)) {
                self.furthest = Some(failure.clone());
            }
            Err(failure)
        })
    }

    /// Gives the next shape to the latest place that the failure can be due to. Returns false if there is none.
    fn advance(&mut self, failure: &AttemptFailure) -> bool {
        let Some(at) = failure.at else { return false };
        let blamed = blamed_names(&self.spec.syntax, at);
        let is_suspect = |place: &&mut Place| {
            let fit = &place.options[0].fit;
            let is_blamed = fit.changes.iter().any(|&name| blamed[name]) || fit.span.contains(&at.start);
            fit.span.start <= at.start && is_blamed && place.current.is_none_or(|tried| tried < place.options.len())
        };
        let Some(place) = self.places.iter_mut().rev().find(is_suspect) else { return false };
        // After its last option a place is plain again, and earlier places get their turn.
        let next = place.current.map_or(0, |tried| tried + 1);
        place.current = Some(next);
        next < place.options.len() || !place.is_asked_for && self.advance(failure)
    }

    fn run(&mut self) -> Result<TestDraft, AttemptFailure> {
        let is_final = |failure: &AttemptFailure| matches!(failure.severity, Severity::TooLarge | Severity::Impossible);
        let limit = self.spec.work_limit;
        let mut plain_work = None;
        let mut latest = loop {
            let shaped = self.shaped();
            match shaped.stripped().map(|quick| TestDraft::attempt(&quick, self.first.clone())) {
                Some(Ok(draft)) => return Ok(draft),
                Some(Err((failure, _))) if failure.severity == Severity::TooLarge => return Err(failure),
                _ => {}
            }
            match self.attempt(&shaped, self.first.clone()) {
                Err(failure) if !is_final(&failure) => {
                    // The first attempt may be a large one, and shapes get a few times its work.
                    let allowance = limit.max(4 * *plain_work.get_or_insert(self.work));
                    if self.work > allowance || !self.advance(&failure) {
                        break failure;
                    }
                }
                done => return done,
            }
        };
        // What was spent on guesses must not make the counts shrink sooner.
        self.work = plain_work.unwrap_or(0);
        self.places.retain(|place| place.is_asked_for);
        let ways = self.places.iter().map(|place| place.options.len()).max().unwrap_or(1);
        let specs = Vec::from_iter((0..ways).map(|way| {
            self.places.iter_mut().for_each(|place| place.current = Some(way % place.options.len()));
            self.shaped()
        }));
        for number in 1..ATTEMPTS {
            let widest_count =
                if self.work > limit { 8 } else { 1 << 40u32.saturating_sub(number).max(1 + number % 5) };
            let spec = &specs[number as usize % ways];
            let nudge = Nudge::after(spec, &latest, &spec.syntax.commands, number, &[]);
            match self
                .attempt(spec, Attempt { number, widest_count, nudge, trusts_results: false, ..self.first.clone() })
            {
                Err(failure) if !is_final(&failure) => latest = failure,
                done => return done,
            }
            // After many attempts the counts have long been small, and more attempts seldom help.
            if widest_count == 8 && self.work > 2 * limit || number > HOPEFUL_ATTEMPTS && self.work > limit / 4 {
                break;
            }
        }
        Err(self.furthest.take().unwrap_or(latest))
    }
}

impl DraftSpec {
    fn places(&self) -> Vec<Place> {
        let asked_for = self.shape.map_or(Vec::new(), |shape| places_for(&self.fits, shape));
        let places = self.fits.chunk_by(|a, b| a.span == b.span).map(|fits| {
            if let Some((fit, shape)) = asked_for.iter().find(|fit| fit.span == fits[0].span).zip(self.shape) {
                return Place { options: fit.choices(shape).collect(), current: Some(0), is_asked_for: true };
            }
            // Plain draws would nearly finish a tree or a permutation before they failed, so those get a shape at once.
            // But the least or the greatest values are found better without one.
            let aim = fits[0].site().and_then(|site| self.site_aims[site].amount).unwrap_or(self.aim);
            let is_plain_slow = fits[0].is_snug && fits[0].is_searched && !matches!(aim, Aim::Least | Aim::Most);
            Place {
                options: fits.iter().flat_map(guesses).collect(),
                current: is_plain_slow.then_some(0),
                is_asked_for: false,
            }
        });
        places.filter(|place| !place.options.is_empty()).collect()
    }

    /// Makes a legal test of up to `most_bytes`. With `may_estimate`, it may leave out checks that only writing it needs.
    pub(super) fn draft(
        &self,
        count_targets: CountTargets,
        most_bytes: u64,
        may_estimate: bool,
    ) -> Result<TestDraft, AttemptFailure> {
        let first = Attempt {
            count_targets,
            most_bytes,
            may_estimate,
            number: 0,
            widest_count: 1 << 40,
            nudge: None,
            trusts_results: true,
        };
        Search { spec: self, first, places: self.places(), work: 0, furthest: None }.run()
    }
}
