//! One run of one method on one file: threads that each read or write their own blocks of it.

use std::fs::{File, OpenOptions};
use std::hint::black_box;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use memmap2::{Mmap, MmapMut, MmapOptions};

use super::method::{Method, Transfer};
use super::noise::Noise;
use super::requests::Requests;
use crate::engine::SplitMix64;
use crate::host::disk::{BlockRequest, advise, bypass_cache, preallocate, read_queued};
use crate::host::read_ahead::ReadAhead;
use crate::host::read_ahead::system::advise_sequential;
use crate::tools::bench::sample::{Latencies, Sample, Slice, Timings};
use crate::tools::bench::workload::through_pipe;

/// A sustained write is timed in this many parts at most.
const SLICES: u64 = 64;

/// What one thread works with.
struct Stripe {
    transfer: Transfer,
    file: File,
    requests: Requests,
    /// It starts on a page. On AMD's Zen 3, a copy to just past the start of a page can be five times slower.
    buffer: MmapMut,
    /// Kept, so that unmapping is outside the timing, as closing is.
    map: Option<Mmap>,
    noise: Noise,
    timings: Timings,
}

impl Transfer {
    /// Reads `bytes` within `span` of `path`, or writes as many to it, which must then be new.
    pub fn run(self, path: &Path, span: Range<u64>, bytes: u64, timings: &mut Timings) -> io::Result<Sample> {
        self.inspected(path, span, bytes, timings, &|block| _ = black_box(block))
    }

    /// `inspect` sees each block that was read.
    pub(super) fn inspected(
        self,
        path: &Path,
        span: Range<u64>,
        bytes: u64,
        timings: &mut Timings,
        inspect: &(impl Fn(&[u8]) + Sync),
    ) -> io::Result<Sample> {
        let requests = Requests::new(self, span, bytes, &mut SplitMix64::unpredictable());
        if !self.method.reads_the_file() {
            preallocate(&File::create_new(path)?, requests.extent.end)?;
        }
        let stripes = requests.split(self.threads).map(|requests| Stripe::new(self, path, requests));
        let mut stripes = stripes.collect::<io::Result<Vec<_>>>()?;
        let sample = Sample::of_threads(&mut stripes, |stripe| stripe.work(inspect), || Ok(()));
        stripes.iter().for_each(|stripe| timings.add(&stripe.timings));
        sample
    }
}

impl Stripe {
    /// Opens the file and fills the buffers, before the timing starts.
    fn new(transfer: Transfer, path: &Path, requests: Requests) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        if transfer.method.is_direct() {
            bypass_cache(&mut options)?;
        }
        let reads = transfer.method.reads_the_file();
        let file = options.read(reads).write(!reads).open(path)?;
        advise(&file, transfer.pattern);
        let mut buffer = MmapMut::map_anon(transfer.block * transfer.depth)?;
        let mut noise = Noise::new();
        noise.fill(&mut buffer);
        Ok(Self { transfer, file, requests, buffer, map: None, noise, timings: Timings::default() })
    }

    fn work(&mut self, inspect: &impl Fn(&[u8])) -> io::Result<()> {
        let Self { file, buffer, timings: Timings { requests: latencies, .. }, .. } = self;
        let requests = self.requests.clone();
        match self.transfer.method {
            Method::Mmap | Method::MmapAhead => {
                // SAFETY: the bytes are only copied, and never relied on. If the file shrinks, the benchmark's
                // `MappedFile` turns the signal into a message.
                let map = self.map.insert(unsafe { MmapOptions::new().len(requests.extent.end as usize).map(&*file)? });
                let mut ahead = None;
                match requests.in_order() {
                    Some(range) if self.transfer.method == Method::MmapAhead => {
                        advise_sequential(map);
                        ahead = Some(ReadAhead::new(Arc::new(file.try_clone()?), range.end));
                    }
                    #[cfg(unix)]
                    range => _ = map.advise(range.map_or(memmap2::Advice::Random, |_| memmap2::Advice::Sequential)),
                    #[cfg(not(unix))]
                    _ => {}
                }
                let requests = requests.inspect(|request| ahead.iter().for_each(|ahead| ahead.reached(request.offset)));
                read_blocks(Cursor::new(&map[..]), requests, 0, buffer, latencies, inspect)
            }
            Method::Read | Method::Direct => read_blocks(file, requests, 0, buffer, latencies, inspect),
            Method::Pipe => {
                let Range { start, end } = requests.in_order().expect("a pipe allows no other pattern");
                file.seek(SeekFrom::Start(start))?;
                through_pipe(file.take(end - start), |pipe| {
                    read_blocks(pipe, requests, start, buffer, latencies, inspect)
                })?
            }
            Method::Uring | Method::UringDirect => {
                read_queued(file, requests, self.transfer.block, buffer, |block, latency| {
                    latencies.record(latency);
                    inspect(block);
                })
            }
            _ => self.write_blocks(),
        }
    }

    fn write_blocks(&mut self) -> io::Result<()> {
        let Self { transfer: Transfer { method, .. }, file, buffer, noise, timings, .. } = self;
        let slice_len = self.requests.count_left().div_ceil(SLICES) * self.transfer.block as u64;
        let mut slice_start = (0, Instant::now());
        let mut latencies = Latencies::default();
        let mut position = 0;
        for request in self.requests.clone() {
            noise.scramble(&mut buffer[..request.len]);
            latencies.time(|| {
                move_to(file, &mut position, request.offset, request.len)?;
                file.write_all(&buffer[..request.len])?;
                if *method == Method::Fsync { timings.fsyncs.time(|| file.sync_all()) } else { Ok(()) }
            })?;
            if *method == Method::Sustained && position - slice_start.0 >= slice_len {
                let (offset, start) = std::mem::replace(&mut slice_start, (position, Instant::now()));
                timings.slices.push(Slice { bytes: position - offset, time: slice_start.1 - start });
            }
        }
        // No block is on the disk until the fsync has ended, so each one's latency includes it.
        let written = Instant::now();
        let mut delay = Default::default();
        if *method == Method::WriteSync {
            file.sync_all()?;
            delay = written.elapsed();
            timings.fsyncs.record(delay);
        }
        timings.requests.add(&latencies, delay);
        Ok(())
    }
}

/// Seeks to `offset` unless that is the `position` already, and advances the position by `len`.
fn move_to(file: &mut impl Seek, position: &mut u64, offset: u64, len: usize) -> io::Result<()> {
    if std::mem::replace(position, offset + len as u64) != offset {
        file.seek(SeekFrom::Start(offset))?;
    }
    Ok(())
}

/// `position` is the offset that `source` would read next.
fn read_blocks(
    mut source: impl Read + Seek,
    requests: impl Iterator<Item = BlockRequest>,
    mut position: u64,
    buffer: &mut [u8],
    latencies: &mut Latencies,
    inspect: &impl Fn(&[u8]),
) -> io::Result<()> {
    let mut asked = Instant::now();
    for request in requests {
        move_to(&mut source, &mut position, request.offset, request.needed)?;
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
