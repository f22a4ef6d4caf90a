//! Running a program on many small tests for the price of starting it once.
//!
//! A driver from `data/batch` forks the program for each test. What comes of that is no verdict: it only shows which
//! tests are worth judging. All numbers in the driver's streams have 32 bits, and times are in microseconds of CPU.
//!
//! | Stream | First | Then, for each test |
//! |---|---|---|
//! | Input | The time for one test, and for all | Its length, and its text |
//! | Output | | The exit code or 256, the time, the length of the output, the number of features; the output; the features |

use std::sync::atomic::{AtomicU32, Ordering};

use crate::host::Outcome;
use crate::host::process::Run;
use crate::judge::build::Executable;
use crate::judge::scratch::{ScratchFolder, read_whole};

/// A test must fit in a pipe.
pub const LONGEST_BATCHED: usize = 16 << 10;
/// A test gets this long, or several times as long as the quickest took. A batch ends early after the second time.
const FOR_ONE: u32 = 150_000;
const FOR_ALL: u32 = 1_000_000;

#[derive(Debug)]
pub struct Batcher {
    run: Run,
    quickest: AtomicU32,
    /// The build that `run` starts, if it was made for this.
    pub traced: Option<Executable>,
}

/// What a program did on one test of a batch.
#[derive(Debug)]
pub struct Batched {
    /// `None` if it was killed.
    pub exit: Option<i32>,
    pub output: Vec<u8>,
    /// The edges that it took and the comparisons that it made, each as a number below 2^18.
    pub features: Vec<u32>,
}

impl Batcher {
    pub fn new(run: Run, traced: Option<Executable>) -> Self {
        Self { run, quickest: AtomicU32::new(FOR_ALL / 4), traced }
    }

    /// The results of the first tests, which are all unless they took too long or the driver failed.
    pub fn run(&self, tests: &[&[u8]]) -> Outcome<Vec<Batched>> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let limit = FOR_ONE.max(4 * self.quickest.load(Ordering::Relaxed));
        let mut input = bytemuck::cast_slice(&[limit, FOR_ALL]).to_vec();
        for &test in tests {
            input.extend((test.len() as u32).to_ne_bytes().iter().chain(test));
        }
        let scratch = ScratchFolder::new()?;
        let output = scratch.path("output");
        Run { input: scratch.put("input", &input)?.into(), output: Some(output.clone().into()), ..self.run.clone() }
            .run()?;
        let printed = read_whole(&output)?;
        let mut rest = &printed[..];
        let next = || {
            let [exit, time, len, count]: [u32; 4] = bytemuck::pod_read_unaligned(rest.split_off(..16)?);
            let output = rest.split_off(..len as usize)?.to_vec();
            let features = bytemuck::pod_collect_to_vec(rest.split_off(..4 * count as usize)?);
            self.quickest.fetch_min(time, Ordering::Relaxed);
            Some(Batched { exit: (exit < 256).then_some(exit as i32), output, features })
        };
        Ok(std::iter::from_fn(next).take(tests.len()).collect())
    }
}
