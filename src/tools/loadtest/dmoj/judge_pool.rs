//! The judges that are connected, and the submissions that wait for one.

use std::collections::BTreeMap;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::time::Instant;

use serde_json::{Value, json};
use strip_ansi_escapes::strip_str;

use super::packet::{self, Envelope, Grading, JudgePacket, ProblemList};
use crate::host::last_line;
use crate::judge::Verdict;
use crate::tools::loadtest::judge::{JudgeEvent, JudgeSetup, JudgeVerdict, Serial, SubmissionResult, quoted};

pub struct Peer {
    pub id: String,
    pub stream: TcpStream,
    pub problems: ProblemList,
    pub executors: Vec<String>,
    pub work: Option<(Serial, Grading)>,
}

pub struct Queued {
    /// The executors that could run it, the best first.
    pub executors: Vec<String>,
    pub source: String,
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

    /// If sending fails, the socket is closed, so that the thread that reads from the judge sees it disconnect.
    pub fn send(&self, packet: &Value) {
        if packet::write(&self.stream, packet).is_err() {
            let _ = self.stream.shutdown(Shutdown::Both);
        }
    }
}

impl JudgePool {
    /// Gives each idle judge the oldest submission that it can run.
    pub fn dispatch(&mut self) {
        let JudgeSetup { problem_id, limits, .. } = &self.setup;
        for peer in self.peers.values_mut().filter(|peer| peer.work.is_none() && peer.has_problem(problem_id)) {
            let Some((serial, request)) = self.queue.iter().find_map(|(&serial, Queued { executors, source })| {
                let request = json!({
                    "name": "submission-request",
                    "submission-id": serial + 1,
                    "problem-id": problem_id,
                    "language": executors.iter().find(|executor| peer.executors.contains(executor))?,
                    "source": source,
                    "time-limit": limits.time.as_secs_f64(),
                    "memory-limit": limits.memory_mib << 10,
                    "short-circuit": true,
                    "meta": { "pretests-only": false, "in-contest": null, "attempt-no": 1, "user": 0 },
                });
                Some((serial, request))
            }) else {
                continue;
            };
            self.queue.remove(&serial);
            peer.work = Some((serial, Grading::default()));
            peer.send(&request);
        }
    }

    pub fn take(&mut self, connection: usize, Envelope { submission, packet }: Envelope) {
        let Some(Peer { id, problems, work, .. }) = self.peers.get_mut(&connection) else { return };
        // A late packet about an earlier submission must not be taken for the current one's.
        if submission.is_some() && submission != work.as_ref().map(|(serial, _)| serial + 1) {
            return;
        }
        let lost = |why: &str| Some(SubmissionResult::Lost(format!("the judge {id} {why}")));
        let result = match (packet, work.as_mut()) {
            (JudgePacket::SupportedProblems { problems: new }, _) => {
                *problems = new;
                None
            }
            (JudgePacket::TestCaseStatus { cases }, Some((_, grading))) => {
                cases.into_iter().for_each(|case| grading.add(case));
                None
            }
            (JudgePacket::GradingEnd, Some((_, grading))) => Some(std::mem::take(grading).result(id)),
            (JudgePacket::CompileError { log }, _) => {
                // DMOJ has its compilers write for a terminal.
                let detail = log.lines().find(|line| line.contains("error")).map(|line| quoted(&strip_str(line)));
                let verdict = Verdict::CompileError;
                let judged = JudgeVerdict { verdict, said: verdict.to_string(), detail, ..JudgeVerdict::default() };
                Some(SubmissionResult::Judged(JudgeVerdict { judge: Some(id.clone()), ..judged }))
            }
            (JudgePacket::InternalError { message }, _) => {
                lost(&format!("had an internal error{}", last_line(&strip_str(message))))
            }
            (JudgePacket::SubmissionTerminated, _) => lost("ended it with no verdict"),
            _ => return,
        };
        if let Some(result) = result
            && let Some((serial, _)) = work.take()
        {
            self.setup.reporter.end(serial, result);
        }
        self.dispatch();
    }

    pub fn remove(&mut self, connection: usize, error: &io::Error) {
        let Some(Peer { id, work, .. }) = self.peers.remove(&connection) else { return };
        self.setup.reporter.tell(JudgeEvent::Finding(format!("the judge {id} dropped: {}", packet::cause(error))));
        if let Some((serial, _)) = work {
            self.setup.reporter.lose(serial, format!("the judge {id} dropped while it was judging"));
        }
        self.empty_since = self.peers.is_empty().then(Instant::now);
    }

    pub fn withdraw(&mut self, is_unwanted: impl Fn(Serial) -> bool) {
        let busy = self.peers.values().filter(|peer| peer.work.as_ref().is_some_and(|work| is_unwanted(work.0)));
        busy.for_each(|peer| peer.send(&json!({ "name": "terminate-submission" })));
    }
}
