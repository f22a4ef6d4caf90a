//! The steps of solving, each timed within this process. All of them go through the engine, so
//! they open, cut, decompress and share out the input just as `solve` does.

use std::fs::File;
use std::hint::black_box;
use std::io;
use std::task::Poll;

use crate::engine::cases::Scanned;
use crate::engine::input::{Decoding, Kept};
use crate::engine::output::{with_one_input, with_one_sink};
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::scan::{Bits, Numbers, scan_narrowest, scan_parities, scan_values};
use crate::engine::{Engine, Error, Input, Kernel, Stats};
use crate::games::game::Game;
use crate::host::{Outcome, Pool, Sink, printable};
use crate::judge::{Io, ScratchFolder};
use crate::tools::bench::sample::Sample;
use crate::tools::bench::workload::{Workload, through_pipe};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A compressed file's bytes, as they are.
    ReadStored,
    ReadMapped,
    Read,
    ReadPipe,
    Scan(Kernel),
    Solve,
    SolveToFile,
}

impl Stage {
    pub fn name(self) -> String {
        match self {
            Self::ReadStored => "read: without decompressing".to_owned(),
            Self::ReadMapped => "read: mmap".to_owned(),
            Self::Read => "read: read".to_owned(),
            Self::ReadPipe => "read: pipe".to_owned(),
            Self::Scan(kernel) => format!("scan: {}", kernel.name()),
            Self::Solve => "solve".to_owned(),
            Self::SolveToFile => "solve to a file".to_owned(),
        }
    }

    pub(super) fn measure(
        self,
        solver: &Game,
        workload: &Workload,
        scratch: &ScratchFolder,
        threads: usize,
    ) -> Outcome<Sample> {
        let source = workload.source();
        let answers = scratch.path("answers");
        let engine = || Engine::new().with_threads(threads);
        let mut sink = (self == Self::SolveToFile).then(|| Sink::open(Some(&answers), &Pool::alone())).transpose()?;
        let take_in = |input: Result<Input<'_>, Error>, decoding: Decoding, kernel: Option<Kernel>| {
            let job = TextIntake { kernel, scanned: solver.scanned };
            let engine = engine();
            let nowhere = &mut io::sink();
            with_one_input(input?, nowhere, |inputs, ends| engine.run(&job, inputs, decoding, ends)).map(|()| None)
        };
        let sample = Sample::of(|| match self {
            Self::ReadStored => take_in(source.try_open(Io::Mmap), Decoding::NONE, None),
            Self::ReadMapped => take_in(source.try_open(Io::Mmap), Decoding::ALL, None),
            Self::Read => take_in(source.try_open(Io::Read), Decoding::ALL, None),
            Self::ReadPipe => File::open(&workload.input)
                .and_then(|file| through_pipe(file, |pipe| take_in(Input::file(pipe), Decoding::ALL, None)))
                .map_err(Error::Read)?,
            Self::Scan(kernel) => take_in(source.try_open(Io::Mmap), Decoding::ALL, Some(kernel)),
            Self::Solve | Self::SolveToFile => {
                let (input, engine) = (source.try_open(Io::Mmap)?, &mut engine());
                match &mut sink {
                    Some(sink) => with_one_sink(input, sink, |inputs, sink| (solver.solve_all)(engine, inputs, sink)),
                    None => solver.solve(engine, input, &mut io::sink()),
                }
                .map(Some)
            }
        });
        // The answers are discarded outside the timing, and before their pages are written to the disk during another
        // row's run.
        drop(sink);
        sample.map_err(|error| source.failure(error, &printable(&answers)))
    }
}

/// A job that reads the text, scans it if there is a kernel, and answers nothing.
struct TextIntake {
    kernel: Option<Kernel>,
    scanned: Scanned,
}

impl Job for TextIntake {
    type Buffers = (Numbers, Bits);
    type Scratch = ();
    type State = ();
    type Outcome = ();

    fn buffers(&self) -> Self::Buffers {
        Default::default()
    }

    fn start(&self) {}

    fn keeps(&self) -> Kept {
        if self.scanned == Scanned::Parities { Kept::Bits } else { Kept::Numbers }
    }

    fn scan(&self, (numbers, odd): &mut Self::Buffers, text: &[u8]) {
        match self.kernel.map(|kernel| (kernel, self.scanned)) {
            Some((kernel, Scanned::Parities)) => _ = black_box(scan_parities(kernel, text, odd)),
            Some((kernel, Scanned::Wide)) => _ = black_box(scan_values(kernel, text, 0, numbers)),
            Some((kernel, Scanned::Narrowest)) => _ = black_box(scan_narrowest(kernel, text, 0, numbers)),
            // One byte brings its whole cache line to the core.
            None => _ = black_box(text.as_chunks::<64>().0.iter().fold(0, |sum, line| sum ^ line[0])),
        }
    }

    fn join(&self, buffers: &mut Self::Buffers, (): &mut (), turn: &mut Turn<'_>) -> Result<(), Error> {
        if turn.is_first {
            self.scan(buffers, turn.chunk.text);
        }
        turn.chunk.interruption(None).map_or(Ok(()), Err)
    }

    fn finish(&self, _: &mut Self::Buffers, _: JobContext<'_, ()>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn outcome(&self, (): (), _: Stats) {}
}
