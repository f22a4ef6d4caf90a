//! Searching for the shortest layout that explains some samples.
//!
//! A skeleton grows a step at a time, and the most promising one grows next. A count that runs past the end of any
//! sample is ruled out at once, which leaves few. Costs are those of [`pattern`].

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::rc::Rc;

use super::pattern::{self, Pattern, Setting, Tail, Visit};
use super::sample::{Line, Sample};
use super::skeleton::{Event, POSITIONS, Rounds, Step, Stop, Walk, closing};
use super::term::Term;

const LINE: u32 = 200;
const LOOP: u32 = 100;
const MOST_STEPS: usize = 40;
const MOST_GROWN: usize = 500;
const MOST_WORK: usize = 2_000_000;
const MOST_VARIABLES: usize = 8;
/// A layout that costs this much more than the best is still worth putting to a validator.
const RIVALRY: u32 = 300;
/// Only so many skeletons go on from the same places in the samples.
const MOST_AT_ONE_PLACE: u32 = 3;

/// A skeleton, with a pattern for each of its lines.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sketch {
    pub steps: Vec<Step>,
    pub patterns: Vec<Option<Pattern>>,
}

/// A sketch of the start of the samples.
#[derive(Clone)]
struct Partial<'a> {
    sketch: Sketch,
    cost: u32,
    /// The variables that are in scope, and those that count something.
    variables: Vec<usize>,
    used: Vec<usize>,
    /// The loops that are not closed.
    open: Vec<usize>,
    /// Where each sample has got to, if that is known.
    walks: Vec<Walk<'a>>,
    /// What it was before the outermost of those loops.
    settled: Option<Rc<Partial<'a>>>,
}

pub struct Search<'a> {
    pub samples: &'a [&'a Sample],
    /// How many rounds of each loop are looked at.
    pub depth: usize,
    pub doubt: Option<u32>,
    /// How many lines have been looked at.
    pub work: &'a Cell<usize>,
}

impl Sketch {
    /// Lines of any words, to the end. Every test follows it.
    pub fn anything() -> Self {
        let pattern = Pattern { head: 0, tail: Tail::Free { sentinel: None }, looseness: 1 };
        Self {
            steps: vec![Step::Open(Rounds::ToTheEnd), Step::Line, Step::Close],
            patterns: vec![None, Some(pattern), None],
        }
    }

    /// How much it leaves unexplained.
    pub fn looseness(&self) -> u32 {
        let open_ended = self.steps.iter().filter(|step| **step == Step::Open(Rounds::ToTheEnd)).count();
        open_ended as u32 + self.patterns.iter().flatten().map(|pattern| pattern.looseness).sum::<u32>()
    }
}

/// The first rows, and then the first of each run of rows that are alike.
fn telling(lines: &[Line], depth: usize) -> impl Iterator<Item = &Line> {
    let next = move |&place: &usize| Some(place + if place < depth { 1 } else { lines.get(place)?.alike as usize });
    std::iter::successors(Some(0), next).map_while(|place| lines.get(place)).take(2 * depth)
}

impl<'a> Search<'a> {
    fn start(&self) -> Partial<'a> {
        let walks = self.samples.iter().map(|sample| Walk::new(sample, self.depth as u64)).collect();
        let (sketch, variables, used, open) = Default::default();
        Partial { sketch, cost: 0, variables, used, open, walks, settled: None }
    }

    /// The sketches that explain all samples, the best first. Only some of their lines are looked at, unless `fits` does more.
    pub fn run(&self, fits: impl Fn(&Sketch) -> bool) -> Vec<Sketch> {
        let mut partials = vec![Rc::new(self.start())];
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        let mut found = Vec::<(u32, Sketch)>::new();
        let mut passed = HashMap::<Vec<u64>, u32>::new();
        let mut grown = 0;
        while let Some(Reverse((promise, place))) = queue.pop() {
            if grown == MOST_GROWN
                || self.work.get() > MOST_WORK
                || found.iter().any(|(best, _)| promise > best + RIVALRY)
            {
                break;
            }
            let partial = Rc::clone(&partials[place]);
            if partial.open.is_empty() {
                let count = passed.entry(partial.walks.iter().map(|walk| walk.at).collect()).or_default();
                *count += 1;
                if *count > MOST_AT_ONE_PLACE {
                    continue;
                }
            }
            grown += 1;
            for next in self.moves(&partial).iter().filter_map(|steps| self.extended(&partial, steps)) {
                let has_blanks = next.walks.iter().any(|walk| walk.at < walk.sample.total);
                let is_done = next.open.is_empty() && next.walks.iter().all(|walk| walk.at >= walk.sample.filled);
                let is_rival = found.iter().all(|(best, _)| next.cost <= best + RIVALRY);
                if is_done && is_rival && fits(&next.sketch) {
                    found.push((next.cost + 500 * u32::from(has_blanks), next.sketch.clone()));
                }
                if (!is_done || has_blanks) && next.sketch.steps.len() < MOST_STEPS {
                    queue.push(Reverse((next.promise(), partials.len())));
                    partials.push(Rc::new(next));
                }
            }
        }
        found.sort_by_key(|&(cost, _)| cost);
        let most = found.first().map_or(0, |(best, _)| best + RIVALRY);
        found.into_iter().take_while(|&(cost, _)| cost <= most).map(|(_, sketch)| sketch).collect()
    }

    /// The same skeleton, with the patterns that this search would give it.
    pub fn with_patterns(&self, sketch: &Sketch) -> Option<Sketch> {
        self.extended(&Rc::new(self.start()), &sketch.steps).map(|partial| partial.sketch)
    }

    /// The last line, if it is the same in all samples. With only one, it must be a usual sentinel.
    fn sentinel(&self) -> Option<Vec<Vec<u8>>> {
        let last = |sample: &&Sample| {
            let line = sample.line(sample.filled.checked_sub(1)?).filter(|line| line.width <= 6 && line.bytes <= 40)?;
            Some(Vec::from_iter(sample.texts(line).map(<[u8]>::to_vec)))
        };
        let words = last(self.samples.first()?)?;
        let is_usual = words
            .iter()
            .all(|word| ["0", "-1", "END", "end", "#", "*", "."].iter().any(|usual| usual.as_bytes() == word));
        let is_shared = self.samples.iter().all(|sample| last(sample).as_ref() == Some(&words));
        (is_shared && (is_usual || self.samples.len() > 2)).then_some(words)
    }

    /// The steps that could come next.
    fn moves(&self, partial: &Partial<'a>) -> Vec<Vec<Step>> {
        let steps = &partial.sketch.steps;
        let mut moves = vec![vec![Step::Line]];
        moves.extend(partial.open.last().filter(|&&open| steps.len() > open + 2).map(|_| vec![Step::Close]));
        let Some(first) = partial.walks.first() else { return moves };

        let mut terms = Term::counts(&partial.variables, false);
        terms.extend(partial.variables.iter().map(|&own| (Term::Positive(own), 0)));
        let alike = |walk: &Walk<'_>| walk.sample.line(walk.at).map_or(0, |line| line.alike.into());
        let least_alike = partial.walks.iter().map(alike).min().filter(|&rows| rows >= 4 && first.sample.is_whole);
        terms.extend(least_alike.map(|rows| (Term::Constant(rows), 0)));
        terms.sort_by_key(|&(_, cost)| cost);
        let mut taken = Vec::new();
        let mut loops = Vec::new();
        for (term, cost) in terms {
            let counts = partial.walks.iter().map(|walk| walk.count(term).filter(|&count| count <= walk.left()));
            let Some(counts) = counts.collect::<Option<Vec<u64>>>() else { continue };
            let is_useful = match term {
                Term::Positive(_) => counts.contains(&0) || !partial.open.is_empty(),
                // A rare term that gives the same counts as a common one will never be preferred.
                _ => cost <= 150 || !taken.contains(&counts),
            };
            taken.extend((cost > 0).then_some(counts));
            loops.extend(is_useful.then_some(Rounds::Counted(term)));
        }
        if partial.open.is_empty() {
            loops.extend([Rounds::ToTheEnd].into_iter().chain(self.sentinel().map(Rounds::ToSentinel)));
        }
        for rounds in loops {
            let is_plain =
                matches!(rounds, Rounds::Counted(Term::Shifted(_, 0)) | Rounds::ToTheEnd | Rounds::ToSentinel(_));
            moves.extend((is_plain && partial.open.len() < 2).then(|| vec![Step::Open(rounds.clone()), Step::Line]));
            moves.push(vec![Step::Open(rounds), Step::Line, Step::Close]);
        }
        moves
    }

    /// `None` if some sample does not follow the steps.
    fn extended(&self, partial: &Rc<Partial<'a>>, added: &[Step]) -> Option<Partial<'a>> {
        // Closing a loop brings in its later rounds, so all that is within it is found anew.
        let is_closing = added == [Step::Close];
        let before = partial.settled.as_ref().filter(|_| is_closing).unwrap_or(partial);
        let from = before.sketch.steps.len();
        let steps = [&partial.sketch.steps, added].concat();
        let mut visits = vec![Vec::new(); steps.len()];
        let mut walks = Vec::new();
        for walk in &before.walks {
            let mut walk = walk.clone();
            let mut record = |walk: &Walk<'a>, step: usize, event: Event<'a>| {
                match event {
                    Event::Line(line) => {
                        visits[step].push(Visit { walk: walk.clone().into(), line, index: walk.index })
                    }
                    Event::Rows { lines, first } => {
                        let walk = Rc::new(walk.clone());
                        let depth = if visits[step + 1].len() > 8 * self.depth { 2 } else { self.depth };
                        let visit = |line: &'a Line| Visit { walk: Rc::clone(&walk), line, index: line.number - first };
                        visits[step + 1].extend(telling(lines, depth).map(visit));
                    }
                    _ => {}
                }
                Ok(())
            };
            match walk.follow(&steps, from, &mut record) {
                Ok(()) => walks.push(walk),
                Err(Stop::Unknown) => {}
                Err(Stop::Mismatch(_)) => return None,
            }
        }
        let mut next = Partial {
            sketch: Sketch { steps, patterns: before.sketch.patterns.clone() },
            cost: before.cost,
            variables: before.variables.clone(),
            used: before.used.clone(),
            open: before.open.clone(),
            walks,
            settled: Some(Rc::clone(partial.settled.as_ref().unwrap_or(partial))),
        };
        for (step, visits) in visits.iter().enumerate().skip(from) {
            self.price(&mut next, step, visits)?;
        }
        next.settled = next.settled.filter(|_| !next.open.is_empty());
        Some(next)
    }

    /// Adds the cost and the pattern of the next step.
    fn price(&self, partial: &mut Partial<'a>, step: usize, visits: &[Visit<'a>]) -> Option<()> {
        let Partial { sketch, cost, variables, used, open, .. } = partial;
        let is_repeated =
            open.iter().any(|&own| !matches!(sketch.steps[own], Step::Open(Rounds::Counted(Term::Positive(_)))));
        let recent = &variables[variables.len().saturating_sub(MOST_VARIABLES)..];
        let setting = Setting { step, variables: recent, used, is_repeated, doubt: self.doubt };
        let mut found = None;
        match &sketch.steps[step] {
            Step::Open(rounds) => {
                let is_long = closing(&sketch.steps, step) != Some(step + 2);
                *cost += LOOP + 50 * u32::from(is_long) + self.price_rounds(rounds, setting)?;
                used.extend(if let Rounds::Counted(term) = rounds { term.variables() } else { Vec::new() });
                open.push(step);
            }
            Step::Close => {
                let opened = open.pop()?;
                variables.retain(|own| own / POSITIONS < opened);
            }
            Step::Line => {
                visits.first()?;
                self.work.set(self.work.get() + visits.len());
                let (pattern, price) = pattern::find(visits, setting);
                let is_past_end = visits.iter().any(|visit| visit.line.number == visit.walk.sample.total);
                let is_misread = match step.checked_sub(1).map(|before| &sketch.steps[before]) {
                    Some(Step::Open(Rounds::ToSentinel(words))) => hides_sentinel(visits, &pattern, words),
                    _ => false,
                };
                // Blank lines at the end are no part of a layout, unless they are empty lists.
                let is_after_text = visits.iter().all(|visit| visit.line.number >= visit.walk.sample.filled);
                if is_misread || is_past_end && pattern.looseness > 0 || is_after_text && pattern.tail == Tail::None {
                    return None;
                }
                *cost += LINE + price + 200 * u32::from(is_past_end);
                used.extend(if let Tail::List { count, .. } = pattern.tail { count.variables() } else { Vec::new() });
                variables.extend(pattern::variables(visits, step, pattern.head));
                found = Some(pattern);
            }
        }
        sketch.patterns.push(found);
        Some(())
    }

    fn price_rounds(&self, rounds: &Rounds, setting: Setting<'_>) -> Option<u32> {
        let lengths = Vec::from_iter(self.samples.iter().map(|sample| sample.filled));
        let is_one_length = lengths.len() > 1 && lengths.iter().all(|&len| len == lengths[0]);
        Some(match *rounds {
            Rounds::ToTheEnd => 700 + 150 * lengths.len().min(8) as u32 + 400 * u32::from(is_one_length),
            Rounds::ToSentinel(_) => 500,
            Rounds::Counted(Term::Constant(_)) if lengths.len() > 1 => 600,
            Rounds::Counted(Term::Constant(_)) => 1000,
            Rounds::Counted(Term::Positive(own)) => setting.variables.contains(&own).then_some(200)?,
            Rounds::Counted(term) => {
                let (_, cost) = Term::counts(&term.variables(), false).into_iter().find(|&(own, _)| own == term)?;
                term.variables()
                    .iter()
                    .all(|own| setting.variables.contains(own))
                    .then_some(cost + setting.preference(term))?
            }
        })
    }
}

/// Whether a script could not tell the sentinel from the lines that start a round. It can if their first bytes differ,
/// or if it can read the sentinel as such a line.
fn hides_sentinel(visits: &[Visit<'_>], pattern: &Pattern, sentinel: &[Vec<u8>]) -> bool {
    let is_alike = pattern.tail == Tail::None && pattern.head == sentinel.len();
    visits.iter().any(|visit| match is_alike {
        true => visit.walk.sample.texts(visit.line).eq(sentinel),
        false => visit.text(0).is_some_and(|word| word[0] == sentinel[0][0]),
    })
}

impl Partial<'_> {
    /// Its cost, and a guess at what the rest of the samples will add.
    fn promise(&self) -> u32 {
        let walks = self.settled.as_ref().map_or(&self.walks, |settled| &settled.walks);
        let left =
            walks.iter().map(|walk| 100 * walk.sample.filled.saturating_sub(walk.at) / walk.sample.filled.max(1));
        let percent = left.sum::<u64>() as u32 / walks.len().max(1) as u32;
        self.cost + LINE + percent * if self.open.is_empty() { 4 } else { 2 }
    }
}
