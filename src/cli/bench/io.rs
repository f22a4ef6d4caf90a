//! `stonemill bench io`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::options::BenchOptions;
use crate::cli::arguments::{duration, size, thread_count};
use crate::host::{Outcome, Pool};
use crate::tools::bench::{DiskBench, Method};

const LARGEST_BLOCK: u64 = 1 << 30;
const BUDGET_A_RUN: Duration = Duration::from_secs(6);

/// Measure a disk: every way to read and write, and the fastest
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill bench io --dir /mnt/disk --cold --svg disk.svg
  stonemill bench io --size 8G --dir . --method uring-direct --block 4KiB,1MiB --depth 1,32
  stonemill bench io big.bin --method read,mmap --vs cat --vs 'dd bs=1M'")]
pub struct Arguments {
    /// Any file to read. It is never written [default: one that is made in --dir, and then removed]
    #[arg(conflicts_with = "size")]
    file: Option<PathBuf>,
    /// The size of that file, and of what each run writes [default: up to 1GiB]
    #[arg(long, value_parser = size)]
    size: Option<u64>,
    /// The ways to read and write
    #[arg(
        long = "method",
        value_name = "M,...",
        value_delimiter = ',',
        default_value = "mmap,read,direct,uring,pipe,write,write-sync,write-direct"
    )]
    methods: Vec<Method>,
    /// The bytes of one request. 4KiB is 4,096, and 4k is 4,000
    #[arg(long = "block", value_name = "SIZE,...", value_delimiter = ',', value_parser = block, default_value = "4KiB,128KiB,1MiB")]
    blocks: Vec<usize>,
    /// Threads, each with its own part of the file [default: 1, and one for each core]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = thread_count())]
    threads: Vec<NonZeroUsize>,
    /// The requests that each thread of io_uring has under way
    #[arg(long = "depth", value_name = "N,...", value_delimiter = ',', value_parser = thread_count(), default_value = "16")]
    depths: Vec<NonZeroUsize>,
    /// Start buffers on a page, as fio's --iomem_align does. Some processors copy far faster to those
    #[arg(long)]
    aligned: bool,
    /// About how long to take: slow rows move only part of the file [default: 6s a run and at least 30s, or with --size no limit]
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    #[command(flatten)]
    options: BenchOptions,
}

fn block(text: &str) -> Result<usize, String> {
    let block = Some(size(text)?).filter(|&block| block <= LARGEST_BLOCK);
    block.map(|block| block as usize).ok_or_else(|| "a block can be 1GiB at most".to_owned())
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { file, size, methods, blocks, threads, depths, aligned, budget, options } = self;
        let counts = |counts: Vec<NonZeroUsize>| Vec::from_iter(counts.into_iter().map(usize::from));
        let threads = if threads.is_empty() { vec![1, Pool::new(None).threads()] } else { counts(threads) };
        let usual = BUDGET_A_RUN * u32::try_from(options.runs.get().max(5)).unwrap_or(u32::MAX);
        let budget = budget.or(size.is_none().then_some(usual));
        let folder = options.folder();
        let bench = DiskBench { file, size, folder, methods, blocks, threads, depths: counts(depths), aligned, budget };
        options.run(None, bench.file.as_deref(), |settings, monitor| bench.run(settings, monitor))
    }
}
