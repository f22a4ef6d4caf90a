//! `--dmoj`, with judges that misbehave as real ones cannot be made to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use super::{assert_findings, column, with_package};
use crate::sandbox::{BINARY, Ran, Sandbox};

struct Judge(TcpStream);

/// Gives the address that it listens on.
fn start(sandbox: &Sandbox, options: &str) -> (Child, String) {
    let mut command = sandbox.command(BINARY);
    command.args(["loadtest", "sum", "--dmoj", "0", "--json"]).args(options.split_whitespace());
    command.args((!options.contains("--only")).then_some("--only=?.*"));
    let mut child = command.env("STONEMILL_DMOJ_KEY", "sesame").spawn().unwrap();
    let mut line = String::new();
    BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.strip_prefix("stonemill: listening on ").expect(&line).split(',').next().unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    (child, address.to_owned())
}

fn framed(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    let packed = encoder.finish().unwrap();
    [&(packed.len() as u32).to_be_bytes()[..], &packed].concat()
}

impl Judge {
    fn dial(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(stream)
    }

    /// None if it is turned away.
    fn connect(address: &str, id: &str, key: &str, problem: &str) -> Option<Self> {
        let mut judge = Self::dial(address);
        let executors = json!({ "CPP17": [["g++", [12, 2]]], "PY3": [] });
        judge.send(
            json!({ "name": "handshake", "id": id, "key": key, "problems": [[problem, 1.5]], "executors": executors }),
        );
        assert_eq!(judge.receive()?["name"], "handshake-success");
        Some(judge)
    }

    fn send(&mut self, packet: Value) {
        self.0.write_all(&framed(packet.to_string().as_bytes())).unwrap();
    }

    fn receive(&mut self) -> Option<Value> {
        let mut header = [0; 4];
        self.0.read_exact(&mut header).ok()?;
        let mut packed = vec![0; u32::from_be_bytes(header) as usize];
        self.0.read_exact(&mut packed).unwrap();
        let packet: Value = serde_json::from_reader(flate2::read::ZlibDecoder::new(&packed[..])).unwrap();
        if packet["name"] == "ping" { self.receive() } else { Some(packet) }
    }

    /// Each case is a status, and takes a tenth of a second more than the one before.
    fn grade(&mut self, request: &Value, statuses: &[u32]) {
        let id = &request["submission-id"];
        self.send(json!({ "name": "grading-begin", "submission-id": id }));
        for (status, place) in statuses.iter().zip(1..) {
            let case = json!({ "status": status, "time": f64::from(place) / 10.0, "memory": 1000, "feedback": "" });
            self.send(json!({ "name": "test-case-status", "submission-id": id, "cases": [case] }));
        }
        self.send(json!({ "name": "grading-end", "submission-id": id }));
    }

    fn grade_rightly(&mut self, request: &Value) {
        let status = ["AC\n", "WA\n", "RTE\n"].iter().position(|&source| request["source"] == source).unwrap();
        self.grade(request, &[status as u32]);
    }
}

#[test]
fn only_a_judge_with_its_key_gets_a_submission() {
    let sandbox = with_package();
    sandbox.write("one.yml", "\u{feff}id: one\r\nkey: 12345\r\nruntime: {gcc: /usr/bin/gcc}\r\n");
    let (child, address) = start(&sandbox, "--judge-config one.yml");
    assert!(Judge::connect(&address, "one", "guess", "sum").is_none());
    assert!(Judge::connect(&address, "two", "12345", "sum").is_none());
    let bomb = framed(&vec![b' '; 20 << 20]);
    for junk in [&b"GET / HTTP/1.1\r\n\r\n"[..], b"\0\0\0\x02no", &framed(b"{\"name\": \"grading-end\"}"), &bomb] {
        let mut stranger = Judge::dial(&address);
        stranger.0.write_all(junk).unwrap();
        assert_eq!(stranger.receive(), None);
    }

    let mut judge = Judge::connect(&address, "one", "12345", "sum").unwrap();
    let request = judge.receive().unwrap();
    let asked = ["problem-id", "language", "source", "time-limit", "memory-limit"].map(|key| &request[key]);
    assert_eq!(json!(asked), json!(["sum", "CPP17", "AC\n", 2.5, 65536]));
    judge.grade(&request, &[0, 0]);
    // An invalid return that is also a wrong answer, and then the first of two failures before a skipped case.
    for (language, statuses) in [("PY3", &[16 | 1][..]), ("CPP17", &[0, 1, 4, 32])] {
        let request = judge.receive().unwrap();
        assert_eq!(request["language"], language);
        judge.send(json!({ "name": "internal-error", "submission-id": 1, "message": "late, and about the first" }));
        judge.grade(&request, statuses);
    }
    let ran = Ran::wait_for(child).expect(0, &["the wrong key for the judge", "over the limit of 8 MiB"]);
    assert!(["guess", "sesame"].iter().all(|key| !ran.stdout.contains(key) && !ran.stderr.contains(key)));
    let columns = ["judge_verdict", "seconds", "memory_bytes"].map(|field| column(&ran.json(), field));
    assert_eq!(columns, ["AC IR WA", "0.2 0.1 0.4", "1024000 1024000 1024000"]);
}

#[test]
fn a_key_that_a_judge_quotes_reaches_no_report() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--submissions 2");
    // Its id and its key are swapped.
    assert!(Judge::connect(&address, "sesame", "one", "sum").is_none());
    let mut judge = Judge::connect(&address, "one", "sesame", "sum").unwrap();
    judge.receive().unwrap();
    judge.send(json!({ "name": "internal-error", "message": "ValueError: bad key SESAME" }));
    judge.receive().unwrap();
    judge.send(json!({ "name": "compile-error", "log": "error: c2VzYW1l" }));
    let ran = Ran::wait_for(child).expect(1, &["bad key ***", "error: ***"]);
    assert!(!(ran.stdout + &ran.stderr).to_lowercase().contains("sesame"));
}

#[test]
fn judges_share_the_load_and_one_that_drops_is_reported() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--judges 2 --concurrency 9 --submissions 9");
    let [mut stays, mut drops] = ["stays", "drops"].map(|id| Judge::connect(&address, id, "sesame", "sum").unwrap());
    let request = drops.receive().unwrap();
    drops.grade_rightly(&request);
    drops.receive().unwrap();
    drop(drops);
    while let Some(request) = stays.receive() {
        stays.grade_rightly(&request);
    }
    let findings = ["the judge drops dropped: its connection closed", "1 submission was lost: the judge drops dropped"];
    let report = Ran::wait_for(child).expect(1, &findings).json();
    assert_eq!(column(&report, "judge"), "stays drops null stays stays stays stays stays stays");
}

#[test]
fn a_judge_may_come_back_but_is_not_waited_for_without_end() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--timeout 4 --submissions 50");
    Judge::connect(&address, "one", "sesame", "sum").unwrap().receive().unwrap();
    let mut judge = Judge::connect(&address, "one", "sesame", "sum").unwrap();
    let request = judge.receive().unwrap();
    judge.grade_rightly(&request);
    judge.receive().unwrap();
    drop(judge);
    let findings = ["its connection closed (2 times)", "not sent: no judge was connected for 4s"];
    assert!(column(&Ran::wait_for(child).expect(1, &findings).json(), "verdict").starts_with("LOST RE LOST LOST"));
}

#[test]
fn a_judge_that_fails_or_hangs_loses_only_that_submission() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--timeout 4 --submissions 4");
    let mut judge = Judge::connect(&address, "one", "sesame", "sum").unwrap();
    judge.receive().unwrap();
    judge.send(json!({ "name": "internal-error", "message": "Traceback:\nKeyError: 3\n" }));
    let request = judge.receive().unwrap();
    judge.grade(&request, &[]);
    judge.receive().unwrap();
    assert_eq!(judge.receive().unwrap()["name"], "terminate-submission");
    judge.send(json!({ "name": "submission-terminated" }));
    judge.receive().unwrap();
    judge.send(json!({ "name": "compile-error", "log": "\x1b[01ma.cpp:\x1b[m\x1b[K error: no\nmore" }));
    let findings = ["error: KeyError: 3", "ran no test", "no verdict within 4s", "got CE, not AC: a.cpp: error: no"];
    assert_eq!(column(&Ran::wait_for(child).expect(1, &findings).json(), "verdict"), "LOST LOST LOST CE");
}

#[test]
fn a_run_cannot_start_without_a_fit_judge() {
    let sandbox = with_package();
    Ran::wait_for(start(&sandbox, "--timeout 200ms").0).expect(2, &["0 of 1 judge connected"]);
    for (options, problem, phrase) in [
        ("", "other", "the judge one has no problem \"sum\": give it the package, or name one of [other]"),
        ("--problem-id other --language cpp=GO --language py=GO", "other", "nothing can be sent"),
    ] {
        let (child, address) = start(&sandbox, options);
        let _judge = Judge::connect(&address, "one", "sesame", problem);
        Ran::wait_for(child).expect(2, &[phrase]);
    }
    sandbox.run("loadtest sum --dmoj 0").expect(2, &["needs the judges' keys"]);
    sandbox.write("bad.yml", "id: one\nkey: [sesame]\n");
    let ran = sandbox.run("loadtest sum --dmoj 0 --judge-config bad.yml").expect(2, &["bad.yml:2: expected"]);
    assert!(!ran.stderr.contains("sesame"));
}

#[test]
fn every_host_gets_every_program_even_with_a_cloned_id() {
    let sandbox = with_package();
    sandbox.write("sum/submissions/wrong_answer/d.cpp", "WA\n");
    let (child, address) = start(&sandbox, "--judges 2");
    let [mut strict, mut lax] = [(); 2].map(|()| Judge::connect(&address, "vm", "sesame", "sum").unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while let Some(request) = strict.receive() {
                strict.grade_rightly(&request);
            }
        });
        while let Some(request) = lax.receive() {
            lax.grade(&request, &[if request["source"] == "RTE\n" { 2 } else { 0 }, 0, 0]);
        }
    });
    let report = assert_findings(Ran::wait_for(child), &["on the host vm #2, the checker accepts everything"]);
    let host = |host: &Value| {
        let speed = (host["relative_speed"].as_f64().unwrap() * 100.0).round();
        json!([
            host["name"],
            host["submissions"],
            host["mismatches"],
            speed,
            host["findings"].as_array().unwrap().len()
        ])
    };
    assert_eq!(
        Value::from_iter(report["hosts"].as_array().unwrap().iter().map(host)),
        json!([["vm", 4, 0, 100.0, 0], ["vm #2", 4, 2, 33.0, 1]])
    );
}

#[test]
fn a_host_that_dies_while_idle_fails_the_run() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--judges 2");
    let [mut stays, dies] = ["stays", "dies"].map(|id| Judge::connect(&address, id, "sesame", "sum").unwrap());
    let first = stays.receive().unwrap();
    // The bridge closes its end once it has seen the judge go.
    dies.0.shutdown(std::net::Shutdown::Write).unwrap();
    std::io::copy(&mut &dies.0, &mut std::io::sink()).unwrap();
    stays.grade_rightly(&first);
    while let Some(request) = stays.receive() {
        stays.grade_rightly(&request);
    }
    let report = assert_findings(Ran::wait_for(child), &["the judge dies dropped"]);
    assert_eq!(report["hosts"][1]["findings"], report["findings"]);
    assert_eq!(
        json!([report["verdict"], report["lost"], report["unchecked"]]),
        json!(["faulty", 0, ["the host dies judged nothing"]])
    );
}

#[test]
fn a_probe_around_a_submission_is_stopped_after_two_tests() {
    let sandbox = with_package();
    let (child, address) = start(&sandbox, "--only time-over.cpp");
    let mut judge = Judge::connect(&address, "one", "sesame", "sum").unwrap();
    judge.receive().unwrap();
    judge.send(json!({ "name": "test-case-status", "cases": [{ "status": 0 }, { "status": 0 }] }));
    assert_eq!(judge.receive().unwrap()["name"], "terminate-submission");
    // The test that was running is killed.
    judge.send(json!({ "name": "test-case-status", "cases": [{ "status": 2 }] }));
    judge.send(json!({ "name": "submission-terminated" }));
    assert_findings(Ran::wait_for(child), &["the time limit is not enforced at 2.5 s"]);
}
