//! Choosing the layouts that all samples follow, or finding the test that keeps them from sharing one.

use std::cell::Cell;

use super::layout::Layout;
use super::sample::{Class, Sample};
use super::search::{Search, Sketch};
use super::table::Table;
use super::term::Term;

/// The search starts with so many samples, and looks at so many rounds of each loop.
const FIRST_SAMPLES: usize = 10;
const FIRST_DEPTH: usize = 24;
const LATER_DEPTH: usize = 400;
const MOST_SEARCHES: usize = 12;
const MOST_RIVALS: usize = 5;

/// A sample, and the line at which it departs from the layout of the others.
pub type Departure = (usize, u64);

fn departure(layout: &Layout, samples: &[&Sample]) -> Option<Departure> {
    // A table for each sample takes less memory than one for all.
    samples.iter().enumerate().find_map(|(place, &sample)| Some((place, Table::new(layout, vec![sample]).err()?.1)))
}

/// The samples' places, from the smallest to the largest.
fn by_size(samples: &[&Sample]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..samples.len());
    places.sort_by_key(|&place| samples[place].text.len());
    places
}

/// The best layout, and with `wants_rivals` those that are nearly as good. The search runs on a few samples, and any
/// other sample that its result does not fit joins them.
pub fn layouts(samples: &[&Sample], wants_rivals: bool) -> Vec<Layout> {
    let step = samples.len().div_ceil(FIRST_SAMPLES).max(1);
    let mut chosen = Vec::from_iter(by_size(samples).into_iter().rev().step_by(step).rev());
    let mut depth = FIRST_DEPTH;
    let mut is_thorough = false;
    for _ in 0..MOST_SEARCHES {
        let few = Vec::from_iter(chosen.iter().map(|&place| samples[place]));
        let search = Search { samples: &few, depth, doubt: None, work: &Cell::new(0) };
        let fits =
            |sketch: &Sketch| Layout::new(sketch.clone()).is_some_and(|layout| departure(&layout, &few).is_none());
        let mut sketches = search.run(|sketch| !is_thorough || fits(sketch));
        let Some(best) = sketches.first().cloned().and_then(Layout::new) else { break };
        match departure(&best, samples) {
            // The search has missed a line. More rounds may show it, and otherwise each sketch is checked in full.
            Some((place, _)) if chosen.contains(&place) => {
                is_thorough = depth > FIRST_DEPTH;
                depth = LATER_DEPTH;
            }
            Some((place, _)) => chosen.push(place),
            None if wants_rivals => {
                let others = [0, 1000].map(|doubt| Search { doubt: Some(doubt), ..search }.with_patterns(&best.sketch));
                sketches.splice(1..1, others.into_iter().flatten().filter(|own| *own != best.sketch));
                let rivals =
                    sketches.into_iter().filter_map(Layout::new).filter(|own| departure(own, samples).is_none());
                return rivals.take(MOST_RIVALS).collect();
            }
            None => return vec![best],
        }
    }
    anything()
}

pub fn anything() -> Vec<Layout> {
    Vec::from_iter(Layout::new(Sketch::anything()))
}

/// A loose layout fits anything. If half of the samples have one with more counts, the others are most likely broken,
/// or of another problem. Returns that layout, and the first sample that departs from it.
pub fn outlier(loose: &Layout, samples: &[&Sample]) -> Option<(Layout, Departure)> {
    let places = by_size(samples);
    if loose.sketch.looseness() == 0 || samples.len() < 2 {
        return None;
    }
    let starts_with = |class: Class| {
        samples.iter().position(|own| {
            own.line(0).is_some_and(|line| line.width > 0 && own.words(line).iter().all(|word| word.class == class))
        })
    };
    let is_mixed = starts_with(Class::Number).is_some() && starts_with(Class::Text).is_some() && loose.counts() == 0;
    let tries = [places.len() / 2, places.len() - 1, places.len() * 3 / 4, places.len() / 4].map(|rank| places[rank]);
    let tight = tries.into_iter().filter_map(|place| {
        let layout = layouts(&[samples[place]], false).pop().filter(|own| own.sketch.looseness() == 0)?;
        let fits = samples.iter().filter(|&&sample| departure(&layout, &[sample]).is_none()).count();
        // A count can fit a few tests by chance. That is likelier than a broken test, if the loose layout has counts too.
        let is_enough = if loose.counts() == 0 {
            2 * fits >= samples.len() && (fits > 1 || loose.sketch.looseness() > 1)
        } else {
            3 * fits > 2 * samples.len()
        };
        let is_plain = layout.scopes.iter().all(|scope| matches!(scope.count, None | Some(Term::Shifted(..))));
        let is_shared = is_enough && (is_plain || 4 * fits >= 3 * samples.len()) && layout.counts() > loose.counts();
        // The counts may all hold, and a few tests have something more.
        let is_usual = 4 * fits >= 3 * samples.len() && layout.counts() == loose.counts() && layout.counts() > 0;
        let found = departure(&layout, samples)
            .filter(|_| is_shared || is_usual || is_mixed && loose.sketch.looseness() > 1)?;
        Some((fits, layout, found))
    });
    tight.rev().max_by_key(|&(fits, ..)| fits).map(|(_, layout, found)| (layout, found))
}
