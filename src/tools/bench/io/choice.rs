//! The rows that the options ask for.

use indexmap::IndexSet;

use super::method::{FileStep, Method, Transfer};
use crate::host::disk::Pattern::{self, Random, Sequential};
use crate::host::{Outcome, Pool};

const SMALL: usize = 4 << 10;
const LARGE: usize = 1 << 20;
const USUAL_DEPTH: usize = 16;

/// The rows of a run that chooses none.
const SURVEY: [Transfer; 13] = [
    Transfer::new(Method::Mmap, Sequential, LARGE),
    Transfer::new(Method::Read, Sequential, LARGE),
    Transfer { is_cold: true, ..Transfer::new(Method::Mmap, Sequential, LARGE) },
    Transfer { is_cold: true, ..Transfer::new(Method::MmapAhead, Sequential, LARGE) },
    Transfer { is_cold: true, ..Transfer::new(Method::Read, Sequential, LARGE) },
    Transfer::new(Method::Direct, Sequential, LARGE),
    Transfer::new(Method::UringDirect, Sequential, LARGE),
    Transfer::new(Method::WriteSync, Sequential, LARGE),
    Transfer::new(Method::WriteDirect, Sequential, LARGE),
    Transfer::new(Method::Direct, Random, SMALL),
    Transfer::new(Method::UringDirect, Random, SMALL),
    Transfer::new(Method::WriteDirect, Random, SMALL),
    Transfer::new(Method::Fsync, Sequential, SMALL),
];

/// An empty list stands for an option that was not given.
#[derive(Debug, Default)]
pub struct RowOptions {
    pub methods: Vec<Method>,
    pub patterns: Vec<Pattern>,
    pub blocks: Vec<usize>,
    pub threads: Vec<usize>,
    pub depths: Vec<usize>,
}

fn given_or<'a, T>(given: &'a [T], usual: &'a [T]) -> &'a [T] {
    if given.is_empty() { usual } else { given }
}

fn usual_methods(pattern: Pattern) -> &'static [Method] {
    use Method::{Direct, Mmap, Pipe, Read, Uring, UringDirect, Write, WriteDirect, WriteSync};
    match pattern {
        Sequential => &[Mmap, Read, Direct, Uring, Pipe, Write, WriteSync, WriteDirect],
        Random => &[Direct, UringDirect, WriteSync, WriteDirect],
    }
}

impl RowOptions {
    pub fn is_survey(&self) -> bool {
        self.methods.is_empty() && self.patterns.is_empty() && self.blocks.is_empty()
    }

    /// Each mixture of a pattern, a method and a block size.
    fn mixtures(&self) -> Vec<Transfer> {
        let mut mixtures = Vec::new();
        for &pattern in given_or(&self.patterns, &[Sequential]) {
            for &method in
                given_or(&self.methods, usual_methods(pattern)).iter().filter(|method| method.allows(pattern))
            {
                let usual: &[usize] = match method {
                    Method::Sustained => &[LARGE],
                    _ if Transfer::new(method, pattern, SMALL).counts_requests() => &[SMALL],
                    _ => &[SMALL, 128 << 10, LARGE],
                };
                let steps: &[_] = match method {
                    Method::Files => &[FileStep::Write, FileStep::Read, FileStep::Delete].map(Some),
                    _ => &[None],
                };
                for &block in given_or(&self.blocks, usual) {
                    mixtures
                        .extend(steps.iter().map(|&step| Transfer { step, ..Transfer::new(method, pattern, block) }));
                }
            }
        }
        mixtures
    }

    /// With `are_all_cold`, no row needs to be marked as cold.
    pub fn transfers(&self, are_all_cold: bool) -> Outcome<IndexSet<Transfer>> {
        let (kinds, usual_threads) = match self.is_survey() {
            true => (SURVEY.to_vec(), vec![1]),
            false => (self.mixtures(), vec![1, Pool::new(None).threads()]),
        };
        let mut transfers = IndexSet::new();
        for kind in kinds {
            let depths = if kind.method.is_queued() { given_or(&self.depths, &[USUAL_DEPTH]) } else { &[1] };
            let counts = if kind.method == Method::Sustained { &[1] } else { given_or(&self.threads, &usual_threads) };
            let is_cold = kind.is_cold && !are_all_cold;
            for &depth in depths {
                transfers.extend(counts.iter().map(|&threads| Transfer { threads, depth, is_cold, ..kind }));
            }
        }
        self.check_all_count(&transfers).map(|()| transfers)
    }

    /// Fails if something that was asked for is in no row.
    fn check_all_count(&self, transfers: &IndexSet<Transfer>) -> Outcome {
        let lacks = |holds: &dyn Fn(&Transfer) -> bool| !transfers.iter().any(holds);
        if let Some(method) = self.methods.iter().find(|&&method| lacks(&|row| row.method == method)) {
            Err(unable!("--method {} cannot have --pattern random", method.name()))
        } else if self.patterns.contains(&Random) && lacks(&|row| row.pattern == Random) {
            Err(unable!("--pattern random has no effect, since these methods are only sequential"))
        } else if !self.depths.is_empty() && lacks(&|row| row.method.is_queued()) {
            Err(unable!("--depth has no effect without --method uring or uring-direct"))
        } else if self.threads.iter().any(|&threads| lacks(&|row| row.threads == threads)) {
            Err(unable!("--threads has no effect, since --method sustained writes on one thread"))
        } else {
            Ok(())
        }
    }
}
