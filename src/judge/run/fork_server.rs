//! Running a program on many small tests for the price of starting it once, as AFL does.
//!
//! A driver from `data/fork_server` starts the program anew for each test, from a process that is ready.
//! What comes of that is no verdict: it only shows
//! which tests are worth judging. The driver's numbers have 32 bits, and its times are in microseconds of CPU.
//!
//! | Message | Numbers | Then |
//! |---|---|---|
//! | Request | The time limit, and the length of the test | The test |
//! | Reply | The exit code or 256, the time, the length of the output, and the number of features | The output, and the features |

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use crate::host::lock;
use crate::host::process::{End, Run, Session};
use crate::judge::build::Executable;

/// A test must fit in a pipe.
pub const LONGEST_SERVED: usize = 16 << 10;
/// No reply has more bytes of output, or more features.
const LONGEST_REPLY: u32 = 1 << 16;
/// A test gets this long, or several times as long as the quickest took.
const LEAST_TIME: u32 = 100_000;
const FIRST_TIME: u32 = 1_000_000;
/// After so many drivers have died or hung, no other is started.
const MOST_LOSSES: u32 = 3;

#[derive(Debug)]
pub struct ForkServer {
    run: Run,
    idle: Mutex<Vec<Session>>,
    quickest: AtomicU32,
    losses: AtomicU32,
    /// The build that `run` starts, if it was made for this.
    pub traced: Option<Executable>,
}

/// What a program did on one test.
#[derive(Debug)]
pub struct Served {
    pub end: End,
    pub output: Vec<u8>,
    /// The edges that it took and the comparisons that it made, each as a number below 2^18.
    pub features: Vec<u32>,
}

impl ForkServer {
    /// `None` unless the program ends in the `expected` way on the `model` test, which shows that the driver suits it.
    pub fn new(run: Run, traced: Option<Executable>, model: &[u8], expected: &End) -> Option<Self> {
        let (idle, losses) = Default::default();
        let server = Self { run, idle, quickest: AtomicU32::new(FIRST_TIME / 4), losses, traced };
        // The second run shows whether the first has left something behind.
        let outputs = [(); 2]
            .map(|()| server.submit(model)().filter(|served| served.end == *expected).map(|served| served.output));
        let works = outputs[0].is_some() && outputs[0] == outputs[1];
        works.then_some(server)
    }

    /// Starts a test, and returns what waits for its end. That gives `None` if the program was killed.
    pub fn submit(&self, test: &[u8]) -> impl FnOnce() -> Option<Served> + use<'_> {
        let limit = LEAST_TIME.max(4 * self.quickest.load(Ordering::Relaxed));
        let request = [bytemuck::cast_slice(&[limit, test.len() as u32]), test].concat();
        let is_served = test.len() <= LONGEST_SERVED && self.losses.load(Ordering::Relaxed) < MOST_LOSSES;
        let idle = is_served.then(|| lock(&self.idle).pop());
        let mut session = idle.and_then(|idle| idle.or_else(|| Session::start(&self.run).ok()));
        session.take_if(|session| session.send(&request).is_err());
        move || {
            let mut session = session?;
            let Some((exit, served)) = self.reply(&mut session) else {
                self.losses.fetch_add(1, Ordering::Relaxed);
                return None;
            };
            lock(&self.idle).push(session);
            (exit < 256).then_some(served)
        }
    }

    fn reply(&self, session: &mut Session) -> Option<(u32, Served)> {
        // The driver ends a test that sleeps well before this.
        let deadline = Instant::now() + Duration::from_secs(10);
        let [exit, time, len, count]: [u32; 4] = bytemuck::pod_read_unaligned(&session.receive(16, deadline)?);
        (len.max(count) <= LONGEST_REPLY).then_some(())?;
        let mut output = session.receive((len + 4 * count) as usize, deadline)?;
        let features = bytemuck::pod_collect_to_vec(&output.split_off(len as usize));
        self.quickest.fetch_min(time, Ordering::Relaxed);
        Some((exit, Served { end: End::Exit(exit as i32), output, features }))
    }
}
