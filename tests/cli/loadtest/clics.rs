//! `--clics`

use serde_json::{Value, json};

use super::clics_server::{NOW, PASSWORD, Reply, Request, Server, TIME, USER};
use super::{assert_findings, column, with_package};
use crate::sandbox::{Ran, Sandbox};

/// Whatever happens, the credentials are not shown.
fn run_in(sandbox: &Sandbox, server: &Server, options: &str) -> Ran {
    let account = format!("STONEMILL_CLICS_USER={USER} STONEMILL_CLICS_PASSWORD={PASSWORD}");
    let only = if options.contains("--only") { "" } else { "--only '?.*'" };
    let ran =
        sandbox.shell(&format!("{account} stonemill loadtest sum {only} --clics {} --json {options}", server.url));
    let shown = format!("{ran:?}");
    assert!([USER, PASSWORD, "YWxpY2U6"].iter().all(|secret| !shown.contains(secret)), "{shown}");
    ran
}

fn run(server: &Server, options: &str) -> Ran {
    run_in(&with_package(), server, options)
}

/// Gives `reply` to the first so many requests to `endpoint`.
fn spoiling(endpoint: &'static str, count: usize, reply: impl Fn() -> Reply + Send + Sync + 'static) -> Server {
    Server::start(
        move |request| if request.endpoint == endpoint && request.earlier < count { reply() } else { Reply::Usual },
    )
}

#[test]
fn a_verdict_counts_once_its_judgement_has_ended() {
    let sandbox = with_package();
    let server = Server::start(|_| Reply::Usual);
    sandbox.write("sum/submissions/wrong_answer/d/A.java", "RE\nclass Helper {}\n");
    sandbox
        .write("sum/submissions/wrong_answer/d/B.java", "package two;\npublic class B {\n static void main() {} }\n");
    sandbox.write("sum/submissions/wrong_answer/e.hs", "");
    sandbox.write("sum/submissions/wrong_answer/my-sum.kt", "WA\npackage three\nfun main() {}\n");
    let report = run_in(&sandbox, &server, "--only accepted --only run_time_error --only wrong_answer")
        .expect(1, &["incomplete", "e.hs is not sent", "whether a judgehost is live"])
        .json();
    assert_eq!(column(&report, "verdict"), "AC RE WA REJECTED WA");
    assert_eq!(column(&report, "seconds"), "0.5 0.5 0.5 0.5 0.5");
    let sent = server.requests("submissions").into_iter().map(|request| request.body.unwrap());
    let sent = Value::from_iter(sent.map(|body| json!([body["language_id"], body["entry_point"]])));
    let right =
        json!([["cpp", null], ["pypy", "b.py"], ["cpp", null], ["java", "two.B"], ["kotlin", "three.My_sumKt"]]);
    assert_eq!(sent, right);
}

#[test]
fn the_runs_are_asked_for_until_they_are_refused() {
    for (status, seconds) in [(503, "null 0.5 0.5"), (403, "null null null")] {
        let server = spoiling("runs", 1, move || Reply::Json(status, json!({})));
        assert_eq!(column(&run(&server, "").expect(0, &[]).json(), "seconds"), seconds);
    }
}

#[test]
fn nothing_is_sent_that_would_wait_for_ever() {
    let host = |enabled: bool, age: f64| json!({ "enabled": enabled, "polltime": (NOW - age).to_string() });
    for (endpoint, reply, phrase) in [
        ("state", json!({ "started": null }), "has not started"),
        ("state", json!({ "started": TIME, "ended": TIME }), "has ended"),
        ("account", json!({ "id": "1", "type": "admin" }), "in no team"),
        ("config", json!({ "verification_required": true }), "verification_required is on"),
        ("config", json!({ "lazy_eval_results": 3 }), "on demand"),
        ("judgehosts", json!([]), "no judgehost is live"),
        ("judgehosts", json!([host(false, 1.0), host(true, 500.0)]), "no judgehost is live"),
        ("problems", json!([{ "id": "x" }, { "id": "y" }]), "name one of [x y] with --problem-id"),
        ("problems", json!([{ "id": "sum", "test_data_count": 0 }]), "has no tests"),
        ("languages", json!([{ "id": "cpp", "allow_judge": false }]), "does not judge it"),
        ("contests", json!([{ "id": "a" }, { "id": "b" }]), "one of [a b]"),
    ] {
        let server = spoiling(endpoint, 9, move || Reply::Json(200, reply.clone()));
        run(&server, "").expect(2, &[phrase]);
        assert!(server.requests("submissions").is_empty());
    }
    run(&spoiling("state", 9, || Reply::Json(404, json!({}))), "--only accepted").expect(0, &["does not say whether"]);
    let server = spoiling("judgehosts", 9, move || Reply::Json(200, json!([host(true, 500.0), host(true, 5.0)])));
    run(&server, "--only accepted --time-limit 1").expect(0, &["2.5 s, not 1 s"]);
}

#[test]
fn credentials_go_to_their_host_alone() {
    let sandbox = with_package();
    let server = Server::start(|_| Reply::Usual);
    let other = Server::start(|_| Reply::Usual);
    let with_netrc = |text: String, url: &str| {
        sandbox.write(".netrc", text);
        let proxy = other.url.trim_end_matches("/api");
        let environment = format!("unset NETRC NO_PROXY no_proxy; HOME=. ALL_PROXY={proxy} HTTP_PROXY={proxy}");
        let ran = sandbox.shell(&format!("{environment} stonemill loadtest sum --only accepted --clics {url}"));
        assert!(!format!("{ran:?}").contains(PASSWORD));
        ran
    };
    let account = format!("login {USER} password {PASSWORD}");
    with_netrc(format!("machine elsewhere {account}\ndefault {account}\n"), &server.url).expect(2, &["no credentials"]);
    assert_eq!(server.requests("contests")[0].authorization, None);
    with_netrc(format!("machine 127.0.0.1\r\n{account}\r\n"), &format!("{}/contests/demo/", server.url)).expect(0, &[]);
    with_netrc(format!("machine 127.0.0.1\nlogin {USER} {PASSWORD}\n"), &server.url)
        .expect(2, &[".netrc", "near line"]);
    with_netrc(String::new(), &server.url.replace("//", &format!("//{USER}:{PASSWORD}@")))
        .expect(2, &["no credentials"]);

    let location = other.url.clone();
    let server = spoiling("submissions", 9, move || Reply::Raw(format!("307 -\r\nLocation: {location}\r\n\r\n")));
    run(&server, "").expect(2, &["is not followed"]);
    assert!(other.state.lock().unwrap().requests.is_empty());

    let echo = |request: &Request| format!("{USER}: {PASSWORD}, in {}", request.authorization.as_ref().unwrap());
    let server = Server::start(move |request| Reply::Json(400, json!({ "message": echo(request) })));
    run(&server, "").expect(2, &["***: ***, in Basic ***"]);
}

#[test]
fn a_401_or_a_closed_port_is_a_judge_out_of_reach() {
    let refusal = || Reply::Json(401, json!({}));
    run(&spoiling("contests", 9, refusal), "").expect(2, &["HTTP 401", "the credentials were refused"]);
    run(&spoiling("submissions", 9, refusal), "").expect(2, &["no submission reached the judge: HTTP 401"]);
    run(&spoiling("submissions", 99, refusal), "--concurrency 50 --submissions 50").expect(2, &["HTTP 401"]);
    let expiring = Server::start(move |request| if request.earlier > 0 { refusal() } else { Reply::Usual });
    run(&expiring, "").expect(1, &["could not be read: HTTP 401"]);

    // The port stays taken by one end of a connection, but nothing listens there.
    let taken = std::net::TcpStream::connect(expiring.url.split('/').nth(2).unwrap()).unwrap();
    let closed = Server { url: format!("http://{}/api", taken.local_addr().unwrap()), state: Default::default() };
    run(&closed, "").expect(2, &["refused"]);
}

#[test]
fn a_429_is_waited_out() {
    let busy = || Reply::Raw("429 -\r\nRetry-After: 1\r\n\r\n".into());
    let server = spoiling("submissions", 1, busy);
    let report = run(&server, "").expect(0, &["put off a submission: HTTP 429"]).json();
    assert!(report["submissions"][0]["latency_seconds"].as_f64() >= Some(1.0));
    assert_eq!(server.state.lock().unwrap().submissions.len(), 3);
    run(&spoiling("problems", 1, busy), "--only accepted").expect(0, &[]);

    let server = spoiling("submissions", 9, || Reply::Raw("429 -\r\nRetry-After: 86400\r\n\r\n".into()));
    run(&server, "--timeout 3 --concurrency 1 --submissions 1").expect(1, &["no verdict within 3s"]);
    assert_eq!(server.requests("submissions").len(), 1);
}

#[test]
fn a_submission_that_may_have_arrived_is_never_sent_again() {
    for reply in ["HTTP/1.1 502 -\r\n\r\n", "HTTP/1.1 200 -\r\n\r\n<html>", ""] {
        let server = spoiling("submissions", 1, move || Reply::After(reply));
        let report = run(&server, "").expect(1, &["not sent again"]).json();
        assert_eq!((column(&report, "verdict"), server.requests("submissions").len()), ("LOST RE WA".into(), 3));
    }
}

#[test]
fn a_5xx_on_reading_is_tried_again_and_reported() {
    let server = Server::start(|request| match (&request.endpoint[..], request.earlier) {
        ("state", 0) | ("judgements", 1) => Reply::Json(503, json!({})),
        _ => Reply::Usual,
    });
    run(&server, "").expect(1, &["the judgements could not be read: HTTP 503", "faulty"]);
    run(&spoiling("problems", 9, || Reply::Json(500, json!({}))), "").expect(2, &["problems: HTTP 500"]);
}

#[test]
fn a_slow_reply_is_given_up() {
    run(&spoiling("contests", 9, || Reply::Silence), "--timeout 300ms").expect(2, &["no reply within 300ms"]);
    let server = spoiling("submissions", 1, || Reply::Silence);
    let report = run(&server, "--timeout 5").expect(1, &["within 5s"]).json();
    assert_eq!((column(&report, "verdict"), server.requests("submissions").len()), ("LOST RE WA".into(), 3));
}

#[test]
fn an_oversized_reply_is_refused() {
    run(&spoiling("problems", 9, || Reply::Endless), "").expect(2, &["over the limit of 32 MiB"]);
    run(&spoiling("submissions", 1, || Reply::Endless), "").expect(1, &["limit of 32 MiB"]);
}

#[test]
fn a_thousand_are_followed_with_few_requests() {
    let server = Server::start(|_| Reply::Usual);
    server.state.lock().unwrap().held_until = 1000;
    let report = run(&server, "--submissions 1000 --concurrency 1000 --timeout 120").expect(0, &[]).json();
    assert_eq!((server.requests("submissions").len(), report["submissions"].as_array().unwrap().len()), (1000, 1000));
    assert!(server.requests("judgements").len() as f64 <= 2.0 + 5.0 * report["seconds"].as_f64().unwrap());
}

/// Serves `judgement` for each submission, with its ids filled in.
fn judging(judgement: Value, others: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |request| match &request.endpoint[..] {
        "judgements" => Reply::Json(
            200,
            Value::from_iter((0..20).map(|number| {
                let mut own = judgement.clone();
                own["id"] = json!(format!("j{number}"));
                own["submission_id"] = json!(format!("s{number}"));
                own
            })),
        ),
        _ => others(request),
    })
}

#[test]
fn a_simplified_verdict_is_a_verdict() {
    let server = judging(json!({ "simplified_judgement_type_id": "AC", "end_time": TIME }), |_| Reply::Usual);
    assert_eq!(column(&run(&server, "--only accepted").expect(0, &[]).json(), "verdict"), "AC");
}

#[test]
fn a_source_goes_in_the_language_that_run_would_take() {
    let sandbox = with_package();
    sandbox.write("sum/submissions/accepted/old.py", "#!/usr/bin/env python2\nprint 3\n");
    for (ids, sent) in [(&["python3", "python2"][..], Some("python2")), (&["python3", "pypy"], None)] {
        let languages = Value::from_iter(
            ids.iter().map(|id| json!({ "id": id, "extensions": ["py"], "entry_point_required": true })),
        );
        let server = judging(json!({ "judgement_type_id": "AC", "end_time": TIME }), move |request| {
            if request.endpoint == "languages" { Reply::Json(200, languages.clone()) } else { Reply::Usual }
        });
        let ran = run_in(&sandbox, &server, "--only old.py");
        if sent.is_some() {
            ran.expect(0, &[])
        } else {
            ran.expect(2, &["the judge has no Python 2"])
        };
        let first = server.requests("submissions").pop().map(|request| request.body.unwrap()["language_id"].clone());
        assert_eq!(first, sent.map(Value::from));
    }
}

#[test]
fn the_server_names_the_host_the_test_and_how_many_it_holds() {
    let sandbox = with_package();
    ["1", "2"].iter().for_each(|name| sandbox.write(&format!("sum/data/secret/{name}.in"), "1\n"));
    let judgement = json!({
        "judgement_type_id": "WA", "max_run_time": 0.1, "judgehost": "far-2",
        "start_time": "2026-01-01T11:00:00.250+01", "end_time": "2026-01-01T10:00:02Z",
    });
    let runs = json!(
        [("AC", 1), ("WA", 2)]
            .map(|(said, ordinal)| json!({ "judgement_id": "j0", "ordinal": ordinal, "judgement_type_id": said }))
    );
    let server =
        judging(
            judgement,
            move |request| if request.endpoint == "runs" { Reply::Json(200, runs.clone()) } else { Reply::Usual },
        );
    let report =
        assert_findings(run_in(&sandbox, &server, "--only accepted"), &["right programs fail on test 2 (secret/2)"]);
    assert_eq!([column(&report, "judge"), column(&report, "judging_seconds")], ["far-2", "1.75"]);
    sandbox.write("sum/data/secret/3.in", "1\n");
    assert_findings(run_in(&sandbox, &Server::start(|_| Reply::Usual), ""), &["holds 2 of the 3 tests"]);
}

#[test]
fn a_verdict_in_the_event_feed_needs_no_polling() {
    let event = |op: Value, said: &str| {
        let data = json!({ "id": "j0", "submission_id": "s0", "judgement_type_id": said, "end_time": TIME, "current": said == "AC" });
        json!({ "type": "judgements", "op": op, "data": data })
    };
    let run_event = json!({ "type": "runs", "data": { "judgement_id": "j0", "run_time": 0.75 } });
    let feed = format!(
        "200 -\r\n\r\n\nnonsense\n{run_event}\n{}\n{}\n",
        event(json!("create"), "WA"),
        event(Value::Null, "AC")
    );
    let server = Server::start(move |request| match &request.endpoint[..] {
        "event-feed" => Reply::Raw(feed.clone()),
        "judgements" => Reply::Json(200, json!([])),
        _ => Reply::Usual,
    });
    let report = run(&server, "--only accepted --timeout 60").expect(0, &[]).json();
    assert_eq!([column(&report, "verdict"), column(&report, "seconds")], ["AC", "0.75"]);
}

#[test]
fn slow_uploads_do_not_hold_back_the_others() {
    // No upload is answered until the run has given up, so each has had a thread of its own.
    let server = spoiling("submissions", 999, || Reply::Silence);
    run(&server, "--submissions 100 --concurrency 100 --timeout 5").expect(1, &["100 submissions were lost"]);
    assert_eq!(server.requests("submissions").len(), 100);
}
