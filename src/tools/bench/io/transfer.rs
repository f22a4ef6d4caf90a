//! One run of one method: threads that each read or write their own part of a file, in order.

use std::fs::{File, OpenOptions};
use std::hint::black_box;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;
use memmap2::{Mmap, MmapOptions};

use crate::engine::SplitMix64;
use crate::host::disk::{BlockBuffer, Requests, advise_sequential, bypass_cache, preallocate, read_queued};
use crate::host::size;
use crate::tools::bench::sample::{Latencies, Sample};
use crate::tools::bench::workload::through_pipe;

/// Direct I/O needs whole sectors, and no common disk's are larger.
pub const SECTOR: usize = 4096;
/// For the buffers of all threads together.
const MOST_BUFFERED: u64 = 2 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Method {
    /// Map the file, and copy each block out
    Mmap,
    /// Read through the page cache
    Read,
    /// Read past it, with O_DIRECT
    Direct,
    /// Read through the page cache with io_uring, --depth blocks at a time
    Uring,
    /// The same with O_DIRECT
    UringDirect,
    /// Read from a pipe that is filled as `cat` would
    Pipe,
    /// Write to the page cache
    Write,
    /// The same, and then wait for the disk with fsync
    WriteSync,
    /// Write past the page cache, with O_DIRECT
    WriteDirect,
}

impl Method {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().to_owned()
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteSync | Self::WriteDirect)
    }

    pub fn is_direct(self) -> bool {
        matches!(self, Self::Direct | Self::UringDirect | Self::WriteDirect)
    }

    pub fn is_queued(self) -> bool {
        matches!(self, Self::Uring | Self::UringDirect)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub method: Method,
    pub block: usize,
    pub threads: usize,
    /// The requests that one thread has under way.
    pub depth: usize,
    /// Whether its buffers start on a page. Those of direct I/O must.
    pub is_aligned: bool,
}

/// What one thread works with.
struct Stripe {
    file: File,
    requests: Requests,
    buffer: BlockBuffer,
    /// Kept, so that unmapping is outside the timing, as closing is.
    map: Option<Mmap>,
    noise: Noise,
    latencies: Latencies,
}

impl Transfer {
    pub fn name(self) -> String {
        let unit = [(1 << 20, "MiB"), (1 << 10, "KiB")].into_iter().find(|(unit, _)| self.block.is_multiple_of(*unit));
        let block = unit.map_or(format!("{}B", self.block), |(unit, name)| format!("{}{name}", self.block / unit));
        let depth = if self.method.is_queued() { format!(" depth {}", self.depth) } else { String::new() };
        let aligned = if self.is_aligned && !self.method.is_direct() { " aligned" } else { "" };
        format!("{} {block}{depth}{aligned}", self.method.name())
    }

    /// The least that a run moves: whole blocks, enough to fill every thread's queue, and a MiB or more.
    pub fn least_bytes(self) -> u64 {
        (1u64 << 20).next_multiple_of(self.buffered())
    }

    fn buffered(self) -> u64 {
        self.block as u64 * self.depth as u64 * self.threads as u64
    }

    /// Reads the first `bytes` of `path`, or writes as many to it, which must then be new.
    pub fn run(self, path: &Path, bytes: u64, latencies: &mut Latencies) -> io::Result<Sample> {
        self.inspected(path, bytes, latencies, &|block| _ = black_box(block))
    }

    /// `inspect` sees each block that was read.
    pub(super) fn inspected(
        self,
        path: &Path,
        bytes: u64,
        latencies: &mut Latencies,
        inspect: &(impl Fn(&[u8]) + Sync),
    ) -> io::Result<Sample> {
        if self.buffered() > MOST_BUFFERED {
            let needed = size(self.buffered());
            return Err(io::Error::other(format!("its buffers would take {needed}, and the limit is 2 GiB")));
        }
        if self.method.writes() {
            preallocate(&File::create_new(path)?, bytes)?;
        }
        let mut stripes =
            (0..self.threads).map(|index| self.stripe(path, bytes, index)).collect::<io::Result<Vec<_>>>()?;
        let sample = Sample::of(|| {
            std::thread::scope(|scope| {
                let (own, others) = stripes.split_first_mut().expect("there is a thread");
                let started = others.iter_mut().map(|stripe| {
                    std::thread::Builder::new().spawn_scoped(scope, move || stripe.work(self.method, inspect))
                });
                let started = started.collect::<io::Result<Vec<_>>>()?;
                let ended = started.into_iter().map(|thread| thread.join().expect("it doesn't panic"));
                own.work(self.method, inspect).and(ended.collect()).map(|()| None)
            })
        });
        stripes.iter().for_each(|stripe| latencies.add(&stripe.latencies));
        sample
    }

    /// Opens the file and fills the buffers for thread `index`, before the timing starts.
    fn stripe(self, path: &Path, bytes: u64, index: usize) -> io::Result<Stripe> {
        let blocks = bytes.div_ceil(self.block as u64);
        let threads = self.threads as u64;
        let start = |index: u64| ((blocks * index).div_ceil(threads) * self.block as u64).min(bytes);
        let range = start(index as u64)..start(index as u64 + 1);
        let mut options = OpenOptions::new();
        if self.method.is_direct() {
            bypass_cache(&mut options)?;
        }
        let mut file = options.read(!self.method.writes()).write(self.method.writes()).open(path)?;
        advise_sequential(&file);
        file.seek(SeekFrom::Start(range.start))?;
        let mut buffer = BlockBuffer::new(self.block * self.depth, self.is_aligned)?;
        let mut noise = Noise::new();
        noise.fill(&mut buffer);
        let alignment = if self.method.is_direct() { SECTOR } else { 1 };
        let requests = Requests { range, block: self.block, alignment };
        Ok(Stripe { file, requests, buffer, map: None, noise, latencies: Latencies::new() })
    }
}

impl Stripe {
    fn work(&mut self, method: Method, inspect: &impl Fn(&[u8])) -> io::Result<()> {
        let Self { file, buffer, noise, latencies, .. } = self;
        let requests = self.requests.clone();
        let range = self.requests.range.clone();
        let len = range.end - range.start;
        match method {
            Method::Mmap => {
                // SAFETY: the bytes are only copied, and never relied on. If the file shrinks, the benchmark's
                // `MappedFile` turns the signal into a message.
                let map = unsafe { MmapOptions::new().offset(range.start).len(len as usize).map(&*file)? };
                #[cfg(unix)]
                let _ = map.advise(memmap2::Advice::Sequential);
                read_blocks(&self.map.insert(map)[..], requests, buffer, latencies, inspect)
            }
            Method::Read | Method::Direct => read_blocks(file, requests, buffer, latencies, inspect),
            Method::Pipe => {
                through_pipe(file.take(len), |pipe| read_blocks(pipe, requests, buffer, latencies, inspect))?
            }
            Method::Uring | Method::UringDirect => read_queued(file, requests, buffer, |block, latency| {
                latencies.record(latency);
                inspect(block);
            }),
            Method::Write | Method::WriteSync | Method::WriteDirect => {
                for request in requests {
                    noise.scramble(&mut buffer[..request.len]);
                    let asked = Instant::now();
                    file.write_all(&buffer[..request.len])?;
                    latencies.record(asked.elapsed());
                }
                if method == Method::WriteSync { file.sync_all() } else { Ok(()) }
            }
        }
    }
}

fn read_blocks(
    mut source: impl Read,
    requests: Requests,
    buffer: &mut [u8],
    latencies: &mut Latencies,
    inspect: &impl Fn(&[u8]),
) -> io::Result<()> {
    let mut asked = Instant::now();
    for request in requests {
        // `read_exact` would fail on a last block that was rounded up.
        let mut arrived = 0;
        while arrived < request.needed {
            match source.read(&mut buffer[arrived..request.len])? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                len => arrived += len,
            }
        }
        inspect(&buffer[..request.needed]);
        let now = Instant::now();
        latencies.record(now - std::mem::replace(&mut asked, now));
    }
    Ok(())
}

/// Data that no file system or drive can compress or deduplicate.
#[derive(Debug)]
pub struct Noise(SplitMix64);

impl Noise {
    pub fn new() -> Self {
        Self(SplitMix64::unpredictable())
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        words.iter_mut().for_each(|word| *word = self.0.draw().to_ne_bytes());
        rest.fill_with(|| self.0.draw() as u8);
    }

    /// Changes a block that was filled, so that it differs from all its earlier contents. This is several times faster
    /// than filling it again.
    pub fn scramble(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        let key = self.0.draw();
        words.iter_mut().for_each(|word| *word = (u64::from_ne_bytes(*word) ^ key).to_ne_bytes());
        self.fill(rest);
    }
}
