//! A judge behind a command, which gets a source's path and prints the verdict as its last line.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::catalog::Program;
use super::judge::{JudgeEvent, JudgeVerdict, LiveJudge, Reporter, Serial, SubmissionResult, only_file, quoted};
use crate::host::cleanup::Guard;
use crate::host::process::{ClientEnd, allow_many_clients, cannot_start, start_client};
use crate::host::{Outcome, last_line, secrets, writing};
use crate::judge::{Executable, ScratchFolder, Verdict};

/// The variable that tells the command which problem a source is for.
const PROBLEM_VARIABLE: &str = "STONEMILL_PROBLEM";

pub struct CommandJudge {
    command: Arc<Executable>,
    reporter: Reporter,
    running: HashMap<Serial, Guard>,
    has_started: bool,
    sources: ScratchFolder,
}

impl CommandJudge {
    pub fn new(command: Arc<Executable>, programs: &[Program], reporter: Reporter) -> Outcome<Self> {
        allow_many_clients();
        secrets::hide_those_of(command.given());
        let judge =
            Self { command, reporter, running: HashMap::new(), has_started: false, sources: ScratchFolder::new()? };
        for program in programs.iter().filter(|program| only_file(program).is_ok()) {
            let path = judge.source(program);
            let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            let written = folder.and_then(|()| std::fs::write(&path, &program.sources.files[0]));
            written.map_err(writing(&path))?;
        }
        Ok(judge)
    }

    /// Where the source is written. The path ends as in the package, where the source may be the only file of a folder.
    fn source(&self, program: &Program) -> PathBuf {
        let path = self.sources.path(&format!("{}{}", program.problem.prefix, program.path));
        let file = Path::new(program.sources.main_file());
        let path = if path.ends_with(file) { path } else { path.join(file) };
        std::path::absolute(&path).unwrap_or(path)
    }
}

/// A verdict counts whatever the exit code, since many clients exit with 1 on a wrong answer.
fn result(ClientEnd { status, stdout, stderr }: ClientEnd) -> SubmissionResult {
    let line = stdout.trim_start_matches('\u{feff}').lines().map(str::trim).rfind(|line| !line.is_empty());
    let object: Value = serde_json::from_str(line.unwrap_or_default()).unwrap_or_default();
    let said = object["verdict"].as_str().or(line).unwrap_or_default();
    if let Some(verdict) = Verdict::named_by_judge(said) {
        let figure = |key: &str| object[key].as_f64().filter(|&figure| figure >= 0.0);
        let count = |key: &str| object[key].as_u64().map(|count| count as usize);
        return SubmissionResult::Judged(JudgeVerdict {
            verdict,
            said: quoted(said),
            seconds: figure("seconds"),
            memory_bytes: figure("memory_bytes").map(|bytes| bytes as u64),
            host: object["host"].as_str().map(quoted).or(count("host").map(|number| number.to_string())),
            judging_seconds: figure("judging_seconds"),
            tests: count("tests"),
            failed_test: count("test").filter(|_| verdict != Verdict::Accepted),
            detail: object["detail"].as_str().map(quoted),
        });
    }
    let last_words = last_line(if stderr.trim().is_empty() { &stdout } else { &stderr });
    match status {
        Err(error) => SubmissionResult::Lost(format!("cannot wait for the command: {error}")),
        Ok(status) if !status.success() => {
            SubmissionResult::Undelivered(format!("the command failed ({status}){last_words}"))
        }
        Ok(_) if line.is_none() => SubmissionResult::Lost(format!("the command printed no verdict{last_words}")),
        Ok(_) => SubmissionResult::Lost(format!("the command printed \"{}\", which is not a verdict", quoted(said))),
    }
}

impl LiveJudge for CommandJudge {
    /// The command's arguments are left out, since they may hold a password.
    fn name(&self) -> String {
        format!("the command {}", quoted(&self.command.given()[0].to_string_lossy()))
    }

    fn refusal(&self, program: &Program) -> Option<String> {
        only_file(program).err()
    }

    fn submit(&mut self, serial: Serial, program: &Program, _: Option<&str>) {
        let words = Vec::from_iter(self.command.command.iter().cloned().chain([OsString::from(self.source(program))]));
        let reporter = self.reporter.clone();
        match start_client(&words, (PROBLEM_VARIABLE, &program.problem.id), move |end| {
            reporter.end(serial, result(end))
        }) {
            Ok(guard) => {
                self.running.insert(serial, guard);
                self.has_started = true;
            }
            Err(error) => {
                let why = cannot_start(&words[0], error);
                self.reporter.end(serial, SubmissionResult::Undelivered(why.clone()));
                if !self.has_started {
                    self.reporter.tell(JudgeEvent::Gone(why));
                }
            }
        }
    }

    fn forget(&mut self, serial: Serial) {
        self.running.remove(&serial);
    }
}
