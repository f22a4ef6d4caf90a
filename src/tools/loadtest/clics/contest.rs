//! Finding the contest and the problem, and checking for settings that would leave a submission waiting for ever.

use std::collections::HashMap;
use std::time::SystemTime;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::http::{Api, ApiError, ApiErrorKind};
use crate::host::{Outcome, printable};
use crate::judge::RunLimits;
use crate::tools::loadtest::judge::{JudgeEvent, JudgeSetup, quoted};

const TRIES: usize = 3;
/// After this many seconds of silence DOMjudge calls a judgehost's state critical.
const JUDGEHOST_SILENCE: f64 = 120.0;
/// DOMjudge's `lazy_eval_results`, when the jury must start each judging.
const ON_DEMAND: u64 = 3;

#[derive(Debug, Deserialize)]
pub struct ContestLanguage {
    pub id: String,
    #[serde(default)]
    pub extensions: Vec<String>,
    #[serde(default)]
    pub entry_point_required: bool,
    /// Only DOMjudge has this field.
    pub allow_judge: Option<bool>,
}

/// A problem as the server describes it. The limits are in seconds and MiB.
#[derive(Debug, Deserialize)]
pub struct ContestProblem {
    pub id: String,
    pub test_data_count: Option<usize>,
    pub time_limit: Option<f64>,
    memory_limit: Option<f64>,
    output_limit: Option<f64>,
}

#[derive(Debug)]
pub struct Contest {
    pub url: String,
    /// By the names that they were asked for with.
    pub problems: HashMap<String, ContestProblem>,
    pub languages: Vec<ContestLanguage>,
    /// How many judgehosts are live. It is 0 if the server does not say.
    pub live_hosts: usize,
}

struct Inspector<'a> {
    api: &'a Api,
    setup: &'a JudgeSetup,
}

fn ids(objects: &[Value]) -> String {
    quoted(&Vec::from_iter(objects.iter().filter_map(|object| object["id"].as_str())).join(" "))
}

impl ContestProblem {
    /// A line for each limit that is not as in `limits`.
    pub fn other_limits(&self, limits: RunLimits) -> impl Iterator<Item = String> {
        let all = [
            ("time", self.time_limit, limits.time.as_secs_f64(), "s"),
            ("memory", self.memory_limit, limits.memory_mib as f64, "MiB"),
            ("output", self.output_limit, limits.output_mib as f64, "MiB"),
        ];
        all.into_iter().filter_map(|(limit, stated, own, unit)| {
            let stated = stated.filter(|stated| (stated - own).abs() > 1e-4)?;
            let remedy = format!("if that is meant, give --{limit}-limit {stated}{unit}");
            Some(format!("the server's {limit} limit is {stated} {unit}, not {own} {unit}: {remedy}"))
        })
    }
}

impl Contest {
    /// `url` is a contest's, or that of an API with one contest.
    pub fn inspect(url: &str, api: &Api, setup: &JudgeSetup) -> Outcome<Self> {
        let inspector = Inspector { api, setup };
        let url = url.trim_end_matches('/');
        let (base, id) = match url.rsplit_once("/contests/") {
            Some((base, id)) => (base, id.to_owned()),
            None => {
                let base = url.strip_suffix("/contests").unwrap_or(url);
                (base, inspector.only_contest(base)?)
            }
        };
        let url = format!("{base}/contests/{id}");
        inspector.need::<IgnoredAny>(&url)?;
        let state = inspector.optional::<Value>(&format!("{url}/state"))?.map(|(state, _)| state);
        if state.is_none() {
            inspector.note("the server does not say whether the contest is running".to_owned());
        }
        let mut live_hosts = 0;
        let obstacle = match inspector.optional::<Value>(&format!("{url}/account"))? {
            _ if state.as_ref().is_some_and(|state| state["started"].is_null()) => Some("the contest has not started"),
            _ if state.as_ref().is_some_and(|state| !state["ended"].is_null()) => {
                Some("the contest has ended, so no judgement would be shown")
            }
            Some((account, _)) if account["team_id"].is_null() && account["type"] != "team" => {
                Some("the account is in no team, so it cannot submit")
            }
            _ => inspector.domjudge_obstacle(base, &mut live_hosts)?,
        };
        obstacle.map_or(Ok(()), |obstacle| Err(unable!("{}: {obstacle}", printable(&url))))?;
        let listed: Vec<Value> = inspector.need(&format!("{url}/problems"))?;
        let problems =
            setup.problem_ids.iter().map(|wanted| Ok((wanted.clone(), find_problem(&url, &listed, wanted)?)));
        let problems = problems.collect::<Outcome<_>>()?;
        inspector.need::<Vec<IgnoredAny>>(&format!("{url}/judgements"))?;
        Ok(Self { languages: inspector.need(&format!("{url}/languages"))?, url, problems, live_hosts })
    }
}

impl Inspector<'_> {
    fn ask<T: DeserializeOwned>(&self, url: &str) -> Result<(T, SystemTime), ApiError> {
        for _ in 1..TRIES {
            let reply = self.api.request(url, None);
            match reply.as_ref().err().and_then(ApiError::pause).filter(|&pause| pause <= self.setup.patience) {
                Some(pause) => std::thread::sleep(pause),
                None => return reply,
            }
        }
        self.api.request(url, None)
    }

    fn need<T: DeserializeOwned>(&self, url: &str) -> Outcome<T> {
        self.ask(url).map(|(reply, _)| reply).map_err(|error| unable!("{}: {error}", printable(url)))
    }

    /// Gets a resource that not every server has, or shows to every account.
    fn optional<T: DeserializeOwned>(&self, url: &str) -> Outcome<Option<(T, SystemTime)>> {
        match self.ask(url) {
            Err(error) if matches!(error.kind, ApiErrorKind::Unreachable | ApiErrorKind::Busy(_)) => {
                Err(unable!("{}: {error}", printable(url)))
            }
            reply => Ok(reply.ok()),
        }
    }

    fn note(&self, text: String) {
        self.setup.reporter.tell(JudgeEvent::Note(text));
    }

    fn only_contest(&self, base: &str) -> Outcome<String> {
        let contests: Vec<Value> = self.need(&format!("{base}/contests"))?;
        let only = contests.first().filter(|_| contests.len() == 1).and_then(|contest| contest["id"].as_str());
        only.map(str::to_owned).ok_or_else(|| {
            unable!("{}: add /contests/ID to the URL, with one of [{}]", printable(base), ids(&contests))
        })
    }

    /// Looks for settings that would hold back verdicts. The standard API hides them, but DOMjudge shows them to jury
    /// accounts.
    fn domjudge_obstacle(&self, base: &str, live_hosts: &mut usize) -> Outcome<Option<&'static str>> {
        let config = self.optional::<Value>(&format!("{base}/config"))?.map(|(config, _)| config).unwrap_or_default();
        let hosts = self.optional::<Vec<Value>>(&format!("{base}/judgehosts"))?;
        if config["verification_required"].is_null() || hosts.is_none() {
            let unknown = "whether a judgehost is live, or whether verdicts wait for the jury";
            self.note(format!("the server does not show this account {unknown}"));
        }
        let live = hosts.map(|(hosts, now)| {
            let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
            let polled = |host: &Value| host["polltime"].as_f64().or_else(|| host["polltime"].as_str()?.parse().ok());
            let is_live = |host: &Value| polled(host).is_some_and(|polled| now - polled < JUDGEHOST_SILENCE);
            // Before version 8, `enabled` was `active`.
            hosts.iter().filter(|host| host["enabled"] != false && host["active"] != false && is_live(host)).count()
        });
        *live_hosts = live.unwrap_or(0);
        Ok(if config["verification_required"] == true || config["verification_required"] == 1 {
            Some("verification_required is on, so each judgement is hidden until the jury verifies it")
        } else if config["lazy_eval_results"] == ON_DEMAND {
            Some("lazy_eval_results is \"on demand\", so nothing is judged until the jury asks")
        } else {
            (live == Some(0)).then_some("no judgehost is live: none that is enabled has asked for work in two minutes")
        })
    }
}

fn find_problem(contest: &str, problems: &[Value], wanted: &str) -> Outcome<ContestProblem> {
    let problem = ["id", "label", "short_name", "name"].iter().find_map(|key| {
        problems.iter().find(|problem| problem[key].as_str().is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
    });
    let refuse = |why: String| unable!("{}: the problem \"{}\" {why}", printable(contest), printable(wanted));
    let problem = problem.ok_or_else(|| {
        refuse(format!("is not there: import the package, or name one of [{}] with --problem-id", ids(problems)))
    })?;
    match ContestProblem::deserialize(problem) {
        Ok(ContestProblem { test_data_count: Some(0), .. }) => Err(refuse("has no tests".to_owned())),
        read => {
            read.map_err(|error| refuse(format!("is not as the Contest API has it: {}", quoted(&error.to_string()))))
        }
    }
}
