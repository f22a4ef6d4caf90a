//! Validating tests with a script, on the parallel engine.

use std::sync::{Arc, Mutex};
use std::task::Poll;

use indexmap::IndexMap;

use super::cases::CaseLoop;
use super::language::{Action, Expr, ReadKind, Syntax, visit, without_limits};
use super::machine::{Extremes, Feed, Program, Share, compile};
use crate::engine::input::{Decoding, Inputs};
use crate::engine::output::Destination;
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::scan::{Integers, scan_integers};
use crate::engine::{Engine, Error, Kernel, Limit, Stats, Strictness, Summary, Variable};
use crate::host::{lock, size};

impl Syntax {
    pub fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        let job = ScriptJob {
            program: &if strictness.limits { compile(self, None) } else { compile(&without_limits(self), None) },
            quantities: Quantities::new(self, strictness.limits),
            kernel: engine.kernel(),
            is_shared: engine.threads() > 1,
        };
        engine.run(&job, inputs, Decoding { decompress: strictness.decompress, ..Decoding::NONE }, destination);
    }
}

struct ScriptJob<'a> {
    program: &'a Program,
    quantities: Quantities,
    kernel: Kernel,
    is_shared: bool,
}

/// What the shares of one input hold. They add to it in any order.
type SharedExtremes = Arc<Mutex<Vec<Extremes>>>;

#[derive(Default)]
struct ScriptBuffers {
    is_scanned: bool,
    integers: Integers,
    shares: Vec<Share>,
    extremes: SharedExtremes,
}

fn join_all(known: &mut [Extremes], more: &[Extremes]) {
    known.iter_mut().zip(more).for_each(|(known, more)| known.join(more));
}

impl<'a> Job for ScriptJob<'a> {
    type Buffers = ScriptBuffers;
    type Scratch = ();
    /// The machine, and the extremes that other threads found.
    type State = (Feed<'a>, SharedExtremes);
    type Outcome = Summary;

    fn buffers(&self) -> ScriptBuffers {
        ScriptBuffers::default()
    }

    fn start(&self) -> Self::State {
        (Feed::new(self.program), Arc::new(Mutex::new(vec![Extremes::NONE; self.program.sites.len()])))
    }

    fn keeps_values(&self) -> bool {
        self.program.wants_scan
    }

    fn scan(&self, buffers: &mut ScriptBuffers, text: &[u8]) {
        buffers.shares.clear();
        buffers.is_scanned = self.program.wants_scan && scan_integers(self.kernel, text, &mut buffers.integers);
    }

    fn join(&self, buffers: &mut ScriptBuffers, state: &mut Self::State, turn: &mut Turn<'_>) -> Result<(), Error> {
        let (feed, extremes) = state;
        let chunk = &mut turn.chunk;

        if turn.is_first {
            self.scan(buffers, chunk.text);
        }
        buffers.extremes = Arc::clone(extremes);
        let shares = self.is_shared.then_some(&mut buffers.shares);
        let start = if buffers.is_scanned { feed.take_scanned(chunk.text, &buffers.integers, shares) } else { 0 };
        feed.take(chunk, start, |_, _, _| Ok(true)).map(drop)
    }

    fn finish(&self, buffers: &mut ScriptBuffers, context: JobContext<'_, ()>) -> Poll<Result<(), Error>> {
        Poll::Ready(buffers.shares.drain(..).try_for_each(|share| {
            let more = share.check(self.program, context.chunk, &buffers.integers)?;
            join_all(&mut lock(&buffers.extremes), &more);
            Ok(())
        }))
    }

    fn outcome(&self, (mut feed, shared): Self::State, stats: Stats) -> Summary {
        join_all(&mut feed.machine.extremes, &lock(&shared));
        self.quantities.summarise(&feed.machine.extremes, stats.bytes)
    }
}

/// The line on a valid test names this many variables. JSON has all.
const MOST_SHOWN: usize = 12;

/// The reads that go by one name in a report.
struct Quantity {
    name: String,
    sites: Vec<usize>,
    /// The bounds as they are shown. The length of a match may have no upper bound.
    bounds: [Option<String>; 2],
}

pub struct Quantities {
    all: Vec<Quantity>,
    /// The read of the number of cases, if there is one.
    count: Option<usize>,
}

impl Quantities {
    pub fn new(syntax: &Syntax, has_limits: bool) -> Self {
        let shown = |bound: &Expr| match (bound.constant().map(|value| value.to_string()), syntax.quote(bound.at)) {
            (Some(value), _) if value.len() <= 20 => value,
            (_, written) => written,
        };
        let mut all: IndexMap<String, Quantity> = IndexMap::new();
        for command in visit(&syntax.commands) {
            let Action::Read(read) = &command.action else { continue };
            let own = read.target.as_ref().and_then(Expr::name).map(|name| syntax.names[name].clone());
            let place = || command.at.position(&syntax.source);
            let (name, bounds) = match &read.kind {
                ReadKind::Regex(regex) => {
                    let (least, most) = regex.as_ref().map(|regex| regex.lengths()).unzip();
                    if least.is_some() && least == most.flatten() {
                        continue;
                    }
                    let name = format!("STRLEN({})", own.unwrap_or_else(|| format!("REGEX@{}", place())));
                    (name, [least, most.flatten()].map(|len| len.map(|len| len.to_string())))
                }
                kind => {
                    let word = if matches!(kind, ReadKind::Integer) { "INT" } else { "FLOAT" };
                    let bounds = [0, 1].map(|end| Some(shown(&read.arguments[end])));
                    (own.unwrap_or_else(|| format!("{word}@{}", place())), bounds)
                }
            };
            // A name that is used again with other bounds is another quantity.
            let is_taken = all.get(&name).is_some_and(|known| known.bounds != bounds);
            let name = if is_taken { format!("{name}@{}", place()) } else { name };
            all.entry(name.clone()).or_insert(Quantity { name, sites: Vec::new(), bounds }).sites.push(read.id);
        }
        all.values_mut().filter(|_| !has_limits).for_each(|quantity| quantity.bounds = [None, None]);
        Self { all: all.into_values().collect(), count: CaseLoop::of(syntax).ok().map(|cases| cases.count.id) }
    }

    pub fn summarise(&self, extremes: &[Extremes], bytes: u64) -> Summary {
        let mut variables = Vec::new();
        let mut shown = vec![size(bytes)];
        for Quantity { name, sites, bounds } in &self.all {
            let mut joined = Extremes::NONE;
            sites.iter().for_each(|&site| joined.join(&extremes[site]));
            let range = joined.range().map(|range| range.map(|value| value.trimmed()));
            shown.extend(range.as_ref().map(|[least, most]| match least == most {
                true => format!("{name} = {least}"),
                false => format!("{name} from {least} to {most}"),
            }));
            let limit = |end: usize| Some(Limit { shown: bounds[end].clone()?, is_reached: joined.reached[end] });
            let seen = range.map(|[least, most]| least.in_full()..=most.in_full());
            variables.push(Variable { name: name.clone(), seen, limits: [limit(0), limit(1)] });
        }
        if shown.len() > MOST_SHOWN + 1 {
            shown.splice(MOST_SHOWN + 1.., ["...".to_owned()]);
        }
        let cases = self.count.and_then(|site| extremes[site].range()?[0].count().ok()).map(u64::from);
        Summary { contents: shown.join(", "), bytes, cases, lines_per_case: None, variables }
    }
}
