//! The rungs of the ladder, each timed within this process.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Instant;

use super::{Benchmark, Sample};
use crate::engine::Tuning;
use crate::engine::input::{ChunkBuffer, Chunks, Decoding};
use crate::engine::scan::{Bits, Numbers, scan_parities, scan_values};
use crate::host::failure::Outcome;
use crate::host::pipe::widen_pipe;
use crate::host::process::CpuTime;
use crate::host::sync::lock;
use crate::host::text::printable;
use crate::host::threads::Pool;
use crate::tools::inputs::Io;
use crate::{Engine, Error, Kernel, Stats};

const READ_SIZE: usize = 256 << 10;
/// Each thread reads this much in a row, so that the kernel sees it as sequential.
const STRETCH: u64 = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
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
            Self::ReadMapped => "read: mmap".to_owned(),
            Self::Read => "read: read".to_owned(),
            Self::ReadPipe => "read: pipe".to_owned(),
            Self::Scan(kernel) => format!("scan: {}", kernel.name()),
            Self::Solve => "solve".to_owned(),
            Self::SolveToFile => "solve to a file".to_owned(),
        }
    }

    pub(super) fn measure(self, bench: &Benchmark<'_>, threads: NonZeroUsize) -> Outcome<Sample> {
        let (solver, answers) = (bench.problem.solver()?, &bench.workload.answers);
        let (start, before) = (Instant::now(), CpuTime::own());
        let input =
            bench.source().open(if matches!(self, Self::Read | Self::ReadPipe) { Io::Read } else { Io::Mmap })?;
        let (pool, size) = (Pool::new(Some(threads)), Tuning::default().chunk);
        let solve = |input, writer: &mut (dyn Write + Send)| {
            solver.solve(&mut Engine::new().with_threads(threads.get()), input, writer).map(Some)
        };
        let no_stats = |()| None::<Stats>;
        let stats = match self {
            Self::ReadMapped => Chunks::new(input, Decoding::NONE, size, &pool)
                .and_then(|chunks| on_each_chunk(&pool, &chunks, || touch))
                .map(no_stats),
            Self::Read => read_in_parallel(&pool, &bench.workload.input).map(no_stats),
            Self::ReadPipe => read_through_pipe(&bench.workload.input).map_err(Error::Read).map(no_stats),
            Self::Scan(kernel) => Chunks::new(input, Decoding::ALL, size, &pool)
                .and_then(|chunks| on_each_chunk(&pool, &chunks, || scanner(kernel, solver.scans_parities())))
                .map(no_stats),
            Self::Solve => solve(input, &mut io::sink()),
            Self::SolveToFile => {
                File::create(answers).map_err(Error::Write).and_then(|mut file| solve(input, &mut file))
            }
        };
        let (wall, after) = (start.elapsed(), CpuTime::own());
        // Outside the timing, and before its pages are written back during another row's.
        let _ = std::fs::remove_file(answers);
        let stats = stats.map_err(|error| error.into_failure(&bench.source().name(), &printable(answers)))?;
        Ok(Sample {
            wall,
            cpu: CpuTime { user: after.user - before.user, system: after.system - before.system },
            stats,
        })
    }
}

/// Brings every cache line of `bytes` to the core.
fn touch(bytes: &[u8]) {
    black_box(bytes.as_chunks::<64>().0.iter().fold(0, |sum, line| sum ^ line[0]));
}

/// The scan that solving starts with.
fn scanner(kernel: Kernel, parities_only: bool) -> impl FnMut(&[u8]) {
    let (mut numbers, mut odd) = (Numbers::default(), Bits::default());
    move |text| {
        black_box(if parities_only {
            scan_parities(kernel, text, &mut odd)
        } else {
            scan_values(kernel, text, 0, &mut numbers)
        });
    }
}

fn on_each_chunk<F: FnMut(&[u8])>(
    pool: &Pool,
    chunks: &Chunks<'_>,
    worker: impl Fn() -> F + Sync,
) -> Result<(), Error> {
    let (next, has_ended) = (AtomicUsize::new(0), Mutex::new(false));
    // Gives the next chunk's index. That of a stream is read meanwhile.
    let claim = |buffer: &mut ChunkBuffer| match chunks.count() {
        Some(count) => Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count),
        None => {
            let mut has_ended = lock(&has_ended);
            (!*has_ended).then(|| *has_ended = !chunks.read(buffer)).map(|()| 0)
        }
    };
    let work = || {
        let (mut buffer, mut work) = (ChunkBuffer::default(), worker());
        while let Some(index) = claim(&mut buffer) {
            let chunk = chunks.load(index, &mut buffer);
            work(chunk.text);
            chunk.release();
        }
    };
    pool.on_each_thread(work).map_err(Error::Threads)
}

/// Reads `source` to its end, into a buffer that starts on a page. Gives the count of bytes.
fn drain(mut source: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<()>, buffer: &mut [u8]) -> io::Result<u64> {
    let mut total = 0;
    while let len @ 1.. = source.read(buffer)? {
        each(&buffer[..len])?;
        total += len as u64;
    }
    Ok(total)
}

fn page_aligned() -> io::Result<memmap2::MmapMut> {
    memmap2::MmapMut::map_anon(READ_SIZE)
}

fn touched(bytes: &[u8]) -> io::Result<()> {
    touch(bytes);
    Ok(())
}

fn read_in_parallel(pool: &Pool, path: &Path) -> Result<(), Error> {
    let (next, outcome) = (AtomicU64::new(0), Mutex::new(Ok(())));
    let read = || -> io::Result<()> {
        let (mut file, mut buffer) = (File::open(path)?, page_aligned()?);
        loop {
            file.seek(SeekFrom::Start(next.fetch_add(STRETCH, Ordering::Relaxed)))?;
            if drain((&file).take(STRETCH), touched, &mut buffer)? < STRETCH {
                return Ok(());
            }
        }
    };
    pool.on_each_thread(|| read().unwrap_or_else(|error| *lock(&outcome) = Err(Error::Read(error))))
        .map_err(Error::Threads)?;
    std::mem::replace(&mut lock(&outcome), Ok(()))
}

/// One thread copies the file into a pipe, as `cat` would, and this one reads it.
fn read_through_pipe(path: &Path) -> io::Result<()> {
    let (file, (reader, mut writer)) = (File::open(path)?, io::pipe()?);
    widen_pipe(&reader);
    let feeding = std::thread::spawn(move || drain(file, |bytes| writer.write_all(bytes), &mut page_aligned()?));
    drain(reader, touched, &mut page_aligned()?)?;
    feeding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(drop)
}
