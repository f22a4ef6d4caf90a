//! That each method moves the bytes that it is credited with.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

use clap::ValueEnum;

use super::input::{STEP, fill};
use super::requests::{Requests, SECTOR};
use super::*;
use crate::engine::SplitMix64;
use crate::host::disk::Pattern;
use crate::tools::bench::sample::Timings;

const LEN: usize = 10 * SECTOR + 123;

/// With blocks that divide nothing, and more threads than blocks.
fn transfers(reading: bool, pattern: Pattern) -> impl Iterator<Item = Transfer> {
    let methods = Method::value_variants().iter().filter(move |method| method.reads_the_file() == reading);
    methods.filter(move |&&method| method != Method::Files && method.allows(pattern)).flat_map(move |&method| {
        let odd = if method.is_direct() { 3 * SECTOR } else { 1001 };
        let depth = if method.is_queued() { 3 } else { 1 };
        [(SECTOR, 1), (odd, 3), (1 << 15, 3)].map(|(block, threads)| Transfer {
            threads,
            depth,
            ..Transfer::new(method, pattern, block)
        })
    })
}

/// A system may lack direct I/O or io_uring, and nothing else.
fn is_allowed(transfer: Transfer, folder: &tempfile::TempDir) -> bool {
    let probe = folder.path().join("probe");
    std::fs::write(&probe, [0; SECTOR]).unwrap();
    let mut direct = std::fs::OpenOptions::new();
    crate::host::disk::bypass_cache(&mut direct).unwrap();
    (!transfer.method.is_direct() || direct.read(true).open(probe).is_ok())
        && (!transfer.method.is_queued() || io_uring::IoUring::new(1).is_ok())
}

#[test]
fn every_method_reads_each_byte_once_into_a_buffer_on_a_page_and_notices_a_short_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let mut text = vec![0; LEN];
    fastrand::Rng::with_seed(1).fill(&mut text);
    std::fs::write(&path, &text).unwrap();
    let all = transfers(true, Pattern::Sequential).chain(transfers(true, Pattern::Random));
    for transfer in all.filter(|&transfer| is_allowed(transfer, &folder)) {
        for span in [0..LEN, SECTOR..LEN - 3000] {
            let mut blocks = Vec::from_iter(text[span.clone()].chunks(transfer.block));
            blocks.retain(|block| block.len() == transfer.block || transfer.pattern == Pattern::Sequential);
            let bytes = blocks.concat().len() as u64;
            let seen = Mutex::new(Vec::new());
            let mut timings = Timings::default();
            let keep = |block: &[u8]| seen.lock().unwrap().push((block.to_vec(), block.as_ptr() as usize % 4096));
            transfer.inspected(&path, span.start as u64..span.end as u64, bytes, &mut timings, &keep).unwrap();
            let (mut seen, places): (Vec<_>, Vec<_>) = seen.into_inner().unwrap().into_iter().unzip();
            seen.sort();
            blocks.sort();
            assert!(seen == blocks && timings.requests.percentiles().is_some(), "{transfer:?}");
            let is_queue_of_odd_blocks = transfer.depth > 1 && !transfer.block.is_multiple_of(SECTOR);
            assert!(is_queue_of_odd_blocks || places.iter().all(|&place| place == 0), "{transfer:?}");
        }
        if !matches!(transfer.method, Method::Mmap | Method::MmapAhead) {
            let len = 60 * transfer.block as u64;
            assert!(transfer.run(&path, 0..len, len, &mut Timings::default()).is_err(), "{transfer:?}");
        }
    }
}

#[test]
fn a_cut_run_takes_other_blocks_each_time_and_random_ones_are_from_all_over_the_span() {
    let span = 8 << 20..1 << 30;
    let offsets = |pattern, seed| {
        let requests =
            Requests::new(Transfer::new(Method::Read, pattern, SECTOR), span.clone(), 1 << 22, &mut SplitMix64(seed));
        Vec::from_iter(requests.split(3).flatten().map(|request| request.offset))
    };
    for seed in 0..20 {
        let random = offsets(Pattern::Random, seed);
        let in_order = offsets(Pattern::Sequential, seed);
        for all in [&random, &in_order] {
            assert_eq!(BTreeSet::from_iter(all).len(), 1024);
            assert!(all.iter().all(|offset| span.contains(offset) && offset % 4096 == 0));
        }
        assert!(in_order.windows(2).all(|pair| pair[1] == pair[0] + 4096));
        assert!(random.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) < 1 << 20).count() < 20);
        assert_eq!(BTreeSet::from_iter(random.iter().map(|offset| offset >> 26)).len(), 16);
        assert_ne!(random, offsets(Pattern::Random, seed + 100));
        assert_ne!(in_order, offsets(Pattern::Sequential, seed + 100));
    }
}

fn assert_incompressible(bytes: &[u8]) {
    let mut packer = zstd::Encoder::new(Vec::new(), 3).unwrap();
    packer.long_distance_matching(true).unwrap();
    packer.write_all(bytes).unwrap();
    assert!(packer.finish().unwrap().len() >= bytes.len());
}

#[test]
fn what_is_written_fills_a_new_file_and_cannot_be_compressed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let mut all = Vec::new();
    let all_transfers = transfers(false, Pattern::Sequential).chain(transfers(false, Pattern::Random));
    for transfer in all_transfers.filter(|&transfer| is_allowed(transfer, &folder)) {
        let len = if transfer.pattern == Pattern::Random { LEN / transfer.block * transfer.block } else { LEN };
        let run = || transfer.run(&path, 0..len as u64, len as u64, &mut Timings::default());
        run().unwrap();
        let written = std::fs::read(&path).unwrap();
        assert_eq!(
            written.len(),
            if transfer.method.is_direct() { len.next_multiple_of(SECTOR) } else { len },
            "{transfer:?}"
        );
        assert!(run().is_err() && std::fs::read(&path).unwrap() == written);
        assert!(!written.windows(16).any(|bytes| bytes == [0; 16]), "{transfer:?} left a gap");
        all.extend(written);
        std::fs::remove_file(&path).unwrap();
    }
    fill(&mut File::create(&path).unwrap(), 2 * STEP + 7, || true).unwrap();
    assert_eq!(path.metadata().unwrap().len(), 2 * STEP + 7);
    assert_incompressible(&[all, std::fs::read(&path).unwrap()].concat());
}

#[test]
fn the_latency_of_a_synced_write_includes_the_fsync() {
    let folder = tempfile::tempdir().unwrap();
    for method in [Method::WriteSync, Method::Fsync] {
        let mut timings = Timings::default();
        let transfer = Transfer::new(method, Pattern::Sequential, SECTOR);
        transfer.run(&folder.path().join(method.name()), 0..1 << 17, 1 << 17, &mut timings).unwrap();
        let [request, fsync] = [&timings.requests, &timings.fsyncs].map(|times| times.percentiles().unwrap());
        assert!(request.p50 >= fsync.p50 && request.p99 >= fsync.p99, "{method:?}");
    }
}

#[test]
fn each_step_on_small_files_handles_every_file() {
    let folder = tempfile::tempdir().unwrap();
    for (step, left) in [(FileStep::Write, 10), (FileStep::Delete, 0)] {
        let path = folder.path().join(left.to_string());
        let transfer = Transfer { threads: 3, ..Transfer::new(Method::Files, Pattern::Sequential, 700) };
        files::run(transfer, step, &path, 7000, &mut Timings::default()).unwrap();
        let contents = path.read_dir().unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(contents).iter().map(Vec::len)), vec![700; left]);
    }
}

/// The requests of one run, as planned from trials of 64 and 3,000 requests. `seconds` gives their times for each try.
fn planned_requests(seconds: impl Fn(usize) -> [f64; 2]) -> u64 {
    let settings = BenchSettings { runs: None, cold: false, rivals: Vec::new(), rival_time_limit: Duration::MAX };
    let transfer = Transfer::new(Method::Direct, Pattern::Random, SECTOR);
    let mut rows = [(); 12].map(|()| Row::new(transfer.name(), Subject::Transfer(transfer), 1 << 30));
    let tries = Cell::new(0);
    let trials = || {
        let walls = [64, 3000].into_iter().zip(seconds(tries.replace(tries.get() + 1)));
        walls.map(|(requests, wall)| target::Trial { bytes: requests * 4096, wall, cost: wall }).collect()
    };
    Budget::start(&settings, None, 1, false).fit(&mut rows, |_, _, _| Ok(trials())).unwrap();
    rows[0].bytes / 4096
}

#[test]
fn a_disk_with_a_quota_gets_runs_that_outlast_its_bursts() {
    assert!((64..300).contains(&planned_requests(|_| [0.021, 1.0])));
    assert!(planned_requests(|_| [0.003, 1.0]) > 700);
    // The first try uses the burst up.
    assert!(planned_requests(|tries| [if tries == 0 { 0.003 } else { 0.021 }, 1.0]) > 700);
}

#[test]
fn a_stall_or_two_is_not_taken_for_a_quota() {
    let steady = planned_requests(|_| [0.021, 1.0]);
    for stalls in [1, 2] {
        assert_eq!(planned_requests(|tries| [0.021, if tries < stalls { 7.0 } else { 1.0 }]), steady);
    }
}

#[test]
fn only_the_slow_rows_are_cut_and_only_if_they_must_be() {
    let longest = |budget: f64| budget::longest_run(vec![40.0, 1.0, 9.0, 2.0], budget);
    assert_eq!([2.0, 13.0, 32.0, 52.0].map(longest), [0.5, 5.0, 20.0, f64::INFINITY]);
}
