//! Validating tests with a script, on the parallel engine.

use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::language::{Syntax, without_limits};
use super::machine::{Extremes, Feed, Program, Share, compile};
use super::variables::Quantities;
use crate::engine::format::{Strictness, Summary};
use crate::engine::input::{Chunk, Decoding, Inputs};
use crate::engine::output::Destination;
use crate::engine::pipeline::{Job, JobContext};
use crate::engine::scan::{Integers, scan_integers};
use crate::engine::schedule::Joined;
use crate::engine::{Engine, Error, Kernel, Stats};
use crate::host::lock;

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
    /// The machine, the extremes that other threads found, and whether the first chunk has been joined.
    type State = (Feed<'a>, SharedExtremes, bool);
    type Outcome = Summary;

    fn buffers(&self) -> ScriptBuffers {
        ScriptBuffers::default()
    }

    fn start(&self) -> Self::State {
        (Feed::new(self.program), Arc::new(Mutex::new(vec![Extremes::NONE; self.program.sites.len()])), false)
    }

    fn keeps_values(&self) -> bool {
        self.program.wants_scan
    }

    fn scan(&self, buffers: &mut ScriptBuffers, text: &[u8]) {
        buffers.shares.clear();
        buffers.is_scanned = self.program.wants_scan && scan_integers(self.kernel, text, &mut buffers.integers);
    }

    fn join(
        &self,
        buffers: &mut ScriptBuffers,
        chunk: &mut Chunk<'_>,
        (feed, extremes, has_begun): &mut Self::State,
        _: &mut Joined,
    ) -> Result<(), Error> {
        if !std::mem::replace(has_begun, true) {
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

    fn outcome(&self, (mut feed, shared, _): Self::State, stats: Stats) -> Summary {
        join_all(&mut feed.machine.extremes, &lock(&shared));
        self.quantities.summarise(&feed.machine.extremes, stats.bytes)
    }
}
