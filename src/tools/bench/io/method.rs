//! What one row of `bench io` does.

use clap::ValueEnum;

use crate::host::disk::Pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Method {
    /// Map the file, and copy each block out
    Mmap,
    /// The same as `solve` maps it: in large pages, with a thread that reads ahead
    MmapAhead,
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
    /// Wait for the disk with fsync after each block
    Fsync,
    /// Write many files of one block, read them cold, and delete them
    Files,
    /// Write all of --size once with O_DIRECT, and see where the drive slows down
    Sustained,
}

impl Method {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().to_owned()
    }

    /// All other methods work on files of their own.
    pub fn reads_the_file(self) -> bool {
        matches!(
            self,
            Self::Mmap | Self::MmapAhead | Self::Read | Self::Direct | Self::Uring | Self::UringDirect | Self::Pipe
        )
    }

    /// Whether it does nothing but write one file, as fast as it can.
    pub fn only_writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteSync | Self::WriteDirect)
    }

    pub fn is_direct(self) -> bool {
        matches!(self, Self::Direct | Self::UringDirect | Self::WriteDirect | Self::Sustained)
    }

    pub fn is_queued(self) -> bool {
        matches!(self, Self::Uring | Self::UringDirect)
    }

    pub fn allows(self, pattern: Pattern) -> bool {
        pattern == Pattern::Sequential || !matches!(self, Self::MmapAhead | Self::Pipe | Self::Files | Self::Sustained)
    }
}

/// The method `files` has a row for each of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileStep {
    Write,
    Read,
    Delete,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub method: Method,
    pub pattern: Pattern,
    pub block: usize,
    pub threads: usize,
    /// The requests that one thread has under way.
    pub depth: usize,
    pub step: Option<FileStep>,
    /// Whether it reads the file cold, although `--cold` was not given.
    pub is_cold: bool,
}

impl Transfer {
    /// On one thread, and one request at a time.
    pub const fn new(method: Method, pattern: Pattern, block: usize) -> Self {
        Self { method, pattern, block, threads: 1, depth: 1, step: None, is_cold: false }
    }

    pub fn name(self) -> String {
        let kind = match (self.step, self.pattern) {
            (Some(FileStep::Write), _) => " write",
            (Some(FileStep::Read), _) => " read",
            (Some(FileStep::Delete), _) => " delete",
            (None, Pattern::Random) => " random",
            (None, Pattern::Sequential) => "",
        };
        let unit = [(1 << 20, "MiB"), (1 << 10, "KiB")].into_iter().find(|(unit, _)| self.block.is_multiple_of(*unit));
        let block = unit.map_or(format!("{}B", self.block), |(unit, name)| format!("{}{name}", self.block / unit));
        let depth = if self.method.is_queued() { format!(" depth {}", self.depth) } else { String::new() };
        format!("{}{kind} {block}{depth}{}", self.method.name(), if self.is_cold { " cold" } else { "" })
    }

    /// Whether its speed is one of requests, and not of bytes.
    pub fn counts_requests(self) -> bool {
        self.pattern == Pattern::Random || matches!(self.method, Method::Fsync | Method::Files)
    }

    /// The bytes of all threads' buffers.
    pub fn buffered(self) -> u64 {
        self.block as u64 * self.depth as u64 * self.threads as u64
    }

    /// The least that a run moves: whole blocks, enough to fill every thread's queue, and a MiB or 64 requests.
    pub fn least_bytes(self) -> u64 {
        let least = if self.counts_requests() { (64 * self.block as u64).min(1 << 20) } else { 1 << 20 };
        least.next_multiple_of(self.buffered())
    }
}
