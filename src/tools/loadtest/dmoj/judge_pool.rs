//! The judges that are connected, and the submissions that wait for one.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use strip_ansi_escapes::strip_str;

use super::packet::{self, Envelope, Grading, JudgePacket, ProblemList};
use crate::host::last_line;
use crate::judge::Verdict;
use crate::tools::loadtest::catalog::JudgedProblem;
use crate::tools::loadtest::judge::{JudgeEvent, JudgeSetup, JudgeVerdict, Serial, SubmissionResult, quoted};

const TERMINATE: &str = "terminate-submission";

pub struct Peer {
    pub id: String,
    pub stream: TcpStream,
    pub problems: ProblemList,
    pub executors: Vec<String>,
    pub work: Option<Work>,
    /// When it was last given a submission.
    pub last_used: Option<Instant>,
}

pub struct Work {
    serial: Serial,
    started: Instant,
    grading: Grading,
    enough_tests: Option<usize>,
    /// Whether it has passed enough tests, and the judge has been told to stop.
    is_cut_short: bool,
}

pub struct Queued {
    pub problem: Arc<JudgedProblem>,
    /// The executors that could run it, the best first.
    pub executors: Vec<String>,
    pub source: String,
    pub time_limit: Duration,
    /// The judge that is to take it, if that can.
    pub host: Option<String>,
    /// It counts as accepted once it has passed this many tests.
    pub enough_tests: Option<usize>,
}

pub struct JudgePool {
    pub setup: JudgeSetup,
    /// By the order of their connections.
    pub peers: BTreeMap<usize, Peer>,
    pub queue: BTreeMap<Serial, Queued>,
    /// When the last judge left, if none has come since.
    pub empty_since: Option<Instant>,
    /// The last connection that was refused, and why.
    pub refusal: Option<String>,
}

impl Peer {
    pub fn has_problem(&self, problem: &str) -> bool {
        self.problems.iter().any(|(own, _)| own == problem)
    }

    /// The best executor with which it can run `queued`, if it can.
    pub fn executor_for<'a>(&self, queued: &'a Queued) -> Option<&'a String> {
        queued
            .executors
            .iter()
            .find(|executor| self.executors.contains(executor) && self.has_problem(&queued.problem.id))
    }

    /// If sending fails, the socket is closed, so that the thread that reads from the judge sees it disconnect.
    pub fn send(&self, packet: &Value) {
        if packet::write(&self.stream, packet).is_err() {
            let _ = self.stream.shutdown(Shutdown::Both);
        }
    }
}

impl JudgePool {
    /// The oldest submission that `peer` may take, and the request for it.
    fn next_for(&self, peer: &Peer) -> Option<(Serial, Value)> {
        self.queue.iter().find_map(|(&serial, queued)| {
            let is_chosen =
                |other: &Peer| queued.host.as_ref() == Some(&other.id) && other.executor_for(queued).is_some();
            let may_take = queued.host.is_none() || is_chosen(peer) || !self.peers.values().any(is_chosen);
            let language = peer.executor_for(queued).filter(|_| may_take)?;
            let JudgedProblem { id, limits, .. } = &*queued.problem;
            let request = json!({
                "name": "submission-request",
                "submission-id": serial + 1,
                "problem-id": id,
                "language": language,
                "source": queued.source,
                "time-limit": queued.time_limit.as_secs_f64(),
                "memory-limit": limits.memory_mib << 10,
                "short-circuit": true,
                "meta": { "pretests-only": false, "in-contest": null, "attempt-no": 1, "user": 0 },
            });
            Some((serial, request))
        })
    }

    /// Gives each idle judge a submission. The judge that has rested longest goes first, so that a light load reaches
    /// all.
    pub fn dispatch(&mut self) {
        let idle = self.peers.iter().filter(|(_, peer)| peer.work.is_none());
        for (_, connection) in BTreeSet::from_iter(idle.map(|(&connection, peer)| (peer.last_used, connection))) {
            if let Some((serial, request)) = self.next_for(&self.peers[&connection])
                && let Some(Queued { enough_tests, .. }) = self.queue.remove(&serial)
                && let Some(peer) = self.peers.get_mut(&connection)
            {
                let started = Instant::now();
                peer.work =
                    Some(Work { serial, started, grading: Grading::default(), enough_tests, is_cut_short: false });
                peer.last_used = Some(started);
                peer.send(&request);
            }
        }
    }

    pub fn take(&mut self, connection: usize, Envelope { submission, packet }: Envelope) {
        let Some(peer) = self.peers.get_mut(&connection) else { return };
        let Peer { id, problems, work, .. } = peer;
        // A late packet about an earlier submission must not be taken for the current one's.
        if submission.is_some() && submission != work.as_ref().map(|work| work.serial + 1) {
            return;
        }
        let lost = |why: &str| SubmissionResult::Lost(format!("the judge {id} {why}"));
        let mut result = match (packet, work.as_mut()) {
            (JudgePacket::SupportedProblems { problems: new }, _) => {
                *problems = new;
                return self.dispatch();
            }
            (
                JudgePacket::TestCaseStatus { cases },
                Some(Work { grading, enough_tests, is_cut_short: is_cut @ false, .. }),
            ) => {
                let wanted = enough_tests.map_or(usize::MAX, |enough| enough.saturating_sub(grading.cases));
                cases.into_iter().take(wanted).for_each(|case| grading.add(case));
                *is_cut = grading.failure.is_none() && enough_tests.is_some_and(|enough| grading.cases >= enough);
                if *is_cut {
                    peer.send(&json!({ "name": TERMINATE }));
                }
                return;
            }
            (JudgePacket::GradingEnd, Some(work))
            | (JudgePacket::SubmissionTerminated, Some(work @ Work { is_cut_short: true, .. })) => {
                std::mem::take(&mut work.grading).result(id, !work.is_cut_short)
            }
            (JudgePacket::CompileError { log }, _) => {
                // DMOJ has its compilers write for a terminal.
                let detail = log.lines().find(|line| line.contains("error")).map(|line| quoted(&strip_str(line)));
                let verdict = Verdict::CompileError;
                SubmissionResult::Judged(JudgeVerdict {
                    verdict,
                    said: verdict.to_string(),
                    detail,
                    ..JudgeVerdict::default()
                })
            }
            (JudgePacket::InternalError { message }, _) => {
                lost(&format!("had an internal error{}", last_line(&strip_str(message))))
            }
            (JudgePacket::SubmissionTerminated, _) => lost("ended it with no verdict"),
            _ => return,
        };
        if let Some(Work { serial, started, .. }) = work.take() {
            if let SubmissionResult::Judged(judgement) = &mut result {
                judgement.host = Some(id.clone());
                judgement.judging_seconds = Some(started.elapsed().as_secs_f64());
            }
            self.setup.reporter.end(serial, result);
        }
        self.dispatch();
    }

    /// Judges that were cloned from one machine have one id. Each further one gets a number, so that it is tested too.
    pub fn tell_clones_apart(&mut self) {
        let mut counts = BTreeMap::<String, usize>::new();
        for peer in self.peers.values_mut() {
            let count = counts.entry(peer.id.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                peer.id = format!("{} #{count}", peer.id);
            }
        }
    }

    pub fn remove(&mut self, connection: usize, error: &io::Error) {
        let Some(Peer { id, work, .. }) = self.peers.remove(&connection) else { return };
        self.setup.reporter.tell(JudgeEvent::Dropped(id.clone(), packet::cause(error)));
        if let Some(Work { serial, .. }) = work {
            self.setup.reporter.lose(serial, format!("the judge {id} dropped while it was judging"));
        }
        self.empty_since = self.peers.is_empty().then(Instant::now);
        self.dispatch();
    }

    pub fn withdraw(&mut self, is_unwanted: impl Fn(Serial) -> bool) {
        let busy = self.peers.values().filter(|peer| peer.work.as_ref().is_some_and(|work| is_unwanted(work.serial)));
        busy.for_each(|peer| peer.send(&json!({ "name": TERMINATE })));
    }
}
