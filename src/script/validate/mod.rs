//! Validating tests with a script, on the parallel engine.
//!
//! Any thread splits a chunk into [`tokens`]. Then the interpreter takes the chunks in order, and offers each long loop
//! to a [`reader`]. That finds where the loop's rounds start, and works out only what later rounds need. The rest of
//! the checking is left as a *share*, for any thread.

mod layout;
mod quantities;
mod reader;
mod reading;
mod stretch;
mod tokens;

use std::sync::{Arc, Mutex};
use std::task::Poll;

use self::layout::ReadPlan;
use self::quantities::Quantities;
use self::reader::{LoopCounts, Reader, Share};
use self::tokens::Tokens;
use super::columns::{Columns, Plan, Reason, Usage};
use super::language::{Syntax, without_limits};
use super::machine::{Extremes, Feed, Program, compile};
use crate::engine::input::{Decoding, Inputs, Kept};
use crate::engine::output::Destination;
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::scan::decimals::Room;
use crate::engine::{Engine, Error, Kernel, Stats, Strictness, Summary};
use crate::host::{Pool, lock};

impl Syntax {
    pub fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        let layout = (!strictness.limits).then(|| without_limits(self));
        let syntax = layout.as_ref().unwrap_or(self);
        let usage = Usage::of(syntax);
        let plan = |repeat| Plan::of(repeat, &usage).and_then(|plan| ReadPlan::new(plan, repeat.id, &usage));
        let plans = Vec::from_iter(syntax.loops().into_iter().map(plan));
        let offers = Vec::from_iter(plans.iter().map(|plan| plan.as_ref().ok().map(|plan| plan.fewest_rounds)));
        let job = ScriptJob {
            program: &compile(syntax, None, &offers),
            plans: &plans,
            quantities: Quantities::new(self, strictness.limits),
            kernel: engine.kernel(),
            pool: engine.pool(),
            describes_loops: strictness.describes_loops,
        };
        engine.run(&job, inputs, Decoding { decompress: strictness.decompress, ..Decoding::NONE }, destination);
    }
}

struct ScriptJob<'a> {
    program: &'a Program,
    /// For each loop.
    plans: &'a [Result<ReadPlan, Reason>],
    quantities: Quantities,
    kernel: Kernel,
    pool: &'a Pool,
    describes_loops: bool,
}

/// What the shares of one input have found. They add to it in any order.
#[derive(Default)]
struct Findings {
    extremes: Vec<Extremes>,
    /// For each loop, the rounds of shares that went to the interpreter.
    replayed: Vec<u64>,
}

#[derive(Default)]
struct ScriptBuffers {
    tokens: Tokens,
    shares: Vec<Share>,
    findings: Arc<Mutex<Findings>>,
}

/// The memory that running a batch needs.
#[derive(Default)]
struct Scratch {
    columns: Columns,
    room: Box<Room>,
}

struct ScriptState<'a> {
    feed: Feed<'a>,
    scratch: Scratch,
    counts: Vec<LoopCounts>,
    findings: Arc<Mutex<Findings>>,
}

impl ScriptJob<'_> {
    fn planned(&self) -> impl Iterator<Item = &ReadPlan> {
        self.plans.iter().flatten()
    }
}

impl<'a> Job for ScriptJob<'a> {
    type Buffers = ScriptBuffers;
    type Scratch = Scratch;
    type State = ScriptState<'a>;
    type Outcome = Summary;

    fn buffers(&self) -> ScriptBuffers {
        ScriptBuffers::default()
    }

    fn start(&self) -> Self::State {
        let mut feed = Feed::new(self.program);
        feed.machine.pool = Some(self.pool);
        let counts = vec![LoopCounts::default(); self.plans.len()];
        let findings = Findings { extremes: feed.machine.extremes.clone(), replayed: vec![0; counts.len()] };
        ScriptState { feed, scratch: Scratch::default(), counts, findings: Arc::new(Mutex::new(findings)) }
    }

    fn keeps(&self) -> Kept {
        if self.planned().next().is_some() { Kept::Tokens } else { Kept::Bits }
    }

    fn scan(&self, buffers: &mut ScriptBuffers, text: &[u8]) {
        buffers.shares.clear();
        buffers.tokens.clear();
        if self.keeps() == Kept::Tokens && !text.is_empty() {
            let needs_words = self.planned().all(|plan| plan.needs_words);
            buffers.tokens.prepare(self.kernel, text, needs_words, self.planned().any(|plan| plan.needs_lines));
        }
    }

    fn join(&self, buffers: &mut ScriptBuffers, state: &mut Self::State, turn: &mut Turn<'_>) -> Result<(), Error> {
        buffers.findings = Arc::clone(&state.findings);
        let mut reader = Reader {
            text: turn.chunk.text,
            tokens: &mut buffers.tokens,
            columns: &mut state.scratch.columns,
            room: &mut state.scratch.room,
            kernel: self.kernel,
            shares: (self.pool.threads() > 1).then_some(&mut buffers.shares),
        };
        let offer = |machine: &mut _, loop_id: usize, at| {
            let plan = self.plans[loop_id].as_ref().expect("only planned loops are offered");
            reader.take(machine, plan, at, &mut state.counts[loop_id])
        };
        state.feed.take(&mut turn.chunk, offer, |_, _, _| Ok(true)).map(drop)
    }

    fn finish(&self, buffers: &mut ScriptBuffers, context: JobContext<'_, Scratch>) -> Poll<Result<(), Error>> {
        if buffers.shares.is_empty() {
            return Poll::Ready(Ok(()));
        }
        let mut extremes = vec![Extremes::NONE; self.program.sites.len()];
        let mut reader = Reader {
            text: context.chunk.text,
            tokens: &mut buffers.tokens,
            columns: &mut context.scratch.columns,
            room: &mut context.scratch.room,
            kernel: self.kernel,
            shares: None,
        };
        let checked = buffers.shares.drain(..).try_for_each(|share| {
            let plan = self.plans[share.loop_id].as_ref().expect("it was planned");
            if !reader.check(&share, plan, &mut extremes) {
                lock(&buffers.findings).replayed[share.loop_id] += share.rounds();
                Extremes::join_all(&mut extremes, &share.replay(self.program, plan, context.chunk)?);
            }
            Ok(())
        });
        Extremes::join_all(&mut lock(&buffers.findings).extremes, &extremes);
        Poll::Ready(checked)
    }

    fn outcome(&self, mut state: Self::State, stats: Stats) -> Summary {
        let machine = &mut state.feed.machine;
        let findings = lock(&state.findings);
        Extremes::join_all(&mut machine.extremes, &findings.extremes);
        let mut summary = self.quantities.summarise(&machine.extremes, stats.bytes);
        if self.describes_loops {
            let in_columns = |id: usize| state.counts[id].in_order + state.counts[id].shared > findings.replayed[id];
            summary.loops = self.program.syntax.describe_loops(in_columns, |id| {
                let plan = self.plans[id].as_ref().map_err(|&reason| reason)?;
                Ok(state.counts[id].ways(findings.replayed[id], machine.rounds_run[id], plan))
            });
        }
        summary
    }
}
