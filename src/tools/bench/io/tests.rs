//! That each method moves the bytes that it is credited with.

use std::io::Write;
use std::sync::Mutex;

use clap::ValueEnum;

use super::*;

const LEN: usize = 10 * SECTOR + 123;

/// With blocks that divide nothing, and more threads than blocks.
fn transfers(writing: bool) -> impl Iterator<Item = Transfer> {
    let methods = Method::value_variants().iter().filter(move |method| method.writes() == writing);
    methods.flat_map(|&method| {
        let odd = if method.is_direct() { 3 * SECTOR } else { 1001 };
        let depth = if method.is_queued() { 3 } else { 1 };
        [(SECTOR, 1), (odd, 3), (1 << 16, 2)].map(|(block, threads)| Transfer {
            method,
            block,
            threads,
            depth,
            is_aligned: method.is_direct(),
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
fn every_method_reads_each_byte_once_and_notices_a_short_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let mut text = vec![0; LEN];
    fastrand::Rng::with_seed(1).fill(&mut text);
    std::fs::write(&path, &text).unwrap();
    for transfer in transfers(false).filter(|&transfer| is_allowed(transfer, &folder)) {
        for len in [LEN, LEN - 5000] {
            let seen = Mutex::new(Vec::new());
            let mut latencies = Latencies::new();
            let keep = |block: &[u8]| seen.lock().unwrap().push(block.to_vec());
            transfer.inspected(&path, len as u64, &mut latencies, &keep).unwrap();
            let mut seen = seen.into_inner().unwrap();
            let mut blocks = Vec::from_iter(text[..len].chunks(transfer.block));
            seen.sort();
            blocks.sort();
            assert!(seen == blocks && latencies.percentile(50.0).is_some(), "{transfer:?}");
        }
        if transfer.method != Method::Mmap {
            assert!(transfer.run(&path, 3 * LEN as u64, &mut Latencies::new()).is_err(), "{transfer:?}");
        }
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
    for transfer in transfers(true).filter(|&transfer| is_allowed(transfer, &folder)) {
        transfer.run(&path, LEN as u64, &mut Latencies::new()).unwrap();
        let written = std::fs::read(&path).unwrap();
        assert_eq!(written.len(), if transfer.method.is_direct() { 11 * SECTOR } else { LEN }, "{transfer:?}");
        assert!(transfer.run(&path, 1, &mut Latencies::new()).is_err() && std::fs::read(&path).unwrap() == written);
        assert!(!written.windows(16).any(|bytes| bytes == [0; 16]), "{transfer:?} left a gap");
        all.extend(written);
        std::fs::remove_file(&path).unwrap();
    }
    fill(&mut File::create(&path).unwrap(), 2 * STEP + 7, || true).unwrap();
    assert_eq!(path.metadata().unwrap().len(), 2 * STEP + 7);
    assert_incompressible(&[all, std::fs::read(&path).unwrap()].concat());
}

#[test]
fn only_the_slow_rows_are_cut_and_only_if_they_must_be() {
    let longest = |budget: f64| super::longest_run(vec![40.0, 1.0, 9.0, 2.0], budget);
    assert_eq!([2.0, 13.0, 32.0, 52.0].map(longest), [0.5, 5.0, 20.0, f64::INFINITY]);
}
