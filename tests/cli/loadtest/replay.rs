//! `--replay`

use serde_json::{Value, json};

use super::{column, with_package};
use crate::sandbox::Sandbox;

/// Each submission takes a host for 10 s, by the judge's own word.
const JUDGE: &str = r#"case $1 in *probes/time-over*) said=TLE ;; *) said=$(cat "$1") ;; esac
echo "{\"verdict\": \"$said\", \"judging_seconds\": 10}""#;
/// Each one's problem, minute and verdict.
const CONTEST: [(&str, u32, &str); 5] =
    [("p1", 5, "WA"), ("p2", 6, "AC"), ("p1", 7, "TLE"), ("p2", 7, "RTE"), ("p1", 9, "AC")];
const SENT: &str =
    "one/wrong_answer/c.cpp two/accepted/a.cpp one/probes/time-over.cpp two/run_time_error/b.py one/accepted/a.cpp";

fn with_contest() -> Sandbox {
    let sandbox = with_package();
    sandbox.shell("mkdir all; cp -r sum all/one; cp -r sum all/two").ok();
    sandbox.write("judge", JUDGE);
    sandbox
}

/// The objects of each kind.
fn recorded() -> [(&'static str, Vec<Value>); 3] {
    let numbered = || CONTEST.into_iter().zip(1..);
    let submissions = numbered().map(|((problem, minute, _), id)| {
        json!({ "id": id.to_string(), "problem_id": problem, "contest_time": format!("0:{minute:02}:00.000"), "time": format!("2026-01-01T10:{minute:02}:00+01") })
    });
    let judgements = numbered().flat_map(|((.., said), id)| {
        [(said, true), ("CE", false)].map(|(said, is_current)| {
            json!({ "id": format!("{id}{said}"), "submission_id": id.to_string(), "judgement_type_id": said, "current": is_current })
        })
    });
    let problems = vec![json!({ "id": "p1", "name": "One" }), json!({ "id": "p2", "label": "two" })];
    [("problems", problems), ("submissions", submissions.collect()), ("judgements", judgements.collect())]
}

fn replay(sandbox: &Sandbox, options: &str) -> crate::sandbox::Ran {
    sandbox.run(&format!("loadtest all --submit 'sh judge' --speed 600 --json --replay {options}"))
}

#[test]
fn every_form_of_a_record_sends_the_same_programs_at_the_same_times() {
    let sandbox = with_contest();
    let mut feeds = [String::new(), String::new(), String::new()];
    let withdrawn = json!({ "id": "9", "problem_id": "p1", "contest_time": "0:01:00" });
    feeds[0] += &format!(
        "{}\n{}\n\n",
        json!({ "type": "submissions", "id": "9", "data": withdrawn }),
        json!({ "type": "submissions", "id": "9", "data": null })
    );
    for op in ["create", "delete"] {
        feeds[1] += &format!("{}\r\n", json!({ "type": "submissions", "id": op, "op": op, "data": withdrawn }));
    }
    for (kind, objects) in recorded() {
        sandbox.write(&format!("package/{kind}.json"), format!("\u{feff}{:#}", json!(objects)));
        feeds[2] +=
            &format!("{}\n", json!({ "type": kind, "id": null, "data": objects })).replace("contest_time", "other");
        for object in objects {
            feeds[0] += &format!("{}\n", json!({ "type": kind, "id": object["id"], "data": object }));
            feeds[1] += &format!("{}\r\n", json!({ "type": kind, "id": "e", "op": "create", "data": object }));
        }
    }
    feeds.iter().enumerate().for_each(|(number, feed)| sandbox.write(&format!("feed{number}"), feed));
    for path in ["feed0", "feed1", "feed2", "package", "package/submissions.json"] {
        let report = replay(&sandbox, path).expect(0, &[]).json();
        assert_eq!((&column(&report, "name")[..], &report["notes"]), (SENT, &json!([])), "{path}");
        let dues = Vec::from_iter(column(&report, "due_seconds").split(' ').map(|due| due.parse::<f64>().unwrap()));
        assert_eq!(
            Vec::from_iter(dues.iter().map(|due| ((due - dues[0]) * 1e3).round())),
            [0.0, 100.0, 200.0, 200.0, 400.0]
        );
    }

    // The last of five waits for four others on one host, and for two on two. At the recorded speed only two overlap.
    let report = replay(&sandbox, "feed0 --max-p95 15s --allow-incomplete").expect(0, &[]).json();
    let predicted = |key: &str| {
        Vec::from_iter(report["replay"][key].as_array().unwrap().iter().map(|p95| p95.as_f64().unwrap().round()))
    };
    assert_eq!(
        (&predicted("p95_seconds")[..5], predicted("p95_seconds").len()),
        (&[50.0, 30.0, 20.0, 20.0, 10.0][..], 100)
    );
    assert_eq!(predicted("p95_seconds_at_recorded_speed")[..2], [20.0, 10.0]);
    assert_eq!(json!([report["hosts_needed"], report["replay"]["hosts_needed_at_recorded_speed"]]), json!([5, 2]));
    let command = "loadtest all --submit 'sh judge' --speed 600 --replay feed0 --max-p95 9s";
    sandbox.run(command).expect(1, &["hosts needed to keep p95 within 9s: more than 100"]);
}

#[test]
fn what_cannot_be_replayed_as_recorded_is_said() {
    let sandbox = with_contest();
    let submission =
        |id: u32, problem: &str, time: &str| json!({ "id": id, "problem_id": problem, "contest_time": time });
    sandbox.write(
        "s.json",
        json!([submission(1, "ONE", "0:00:01"), submission(2, "x\u{1b}", "0:00:02"), submission(3, "two", "-9:00:00")])
            .to_string(),
    );
    let remarks = [
        "incomplete",
        "1 submission for \\\"x\\\\u{1b}\\\": no package",
        "with no recorded verdict",
        "1 submission from before",
    ];
    assert_eq!(column(&replay(&sandbox, "s.json").expect(1, &remarks).json(), "name"), "one/accepted/a.cpp");
    sandbox
        .run("loadtest sum --submit 'sh judge' --speed 10 --replay s.json")
        .expect(0, &["one problem stands for the contest's 2"]);
    sandbox
        .write("judgements.json", json!([{ "id": "1", "submission_id": "8", "judgement_type_id": "AC" }]).to_string());
    replay(&sandbox, "s.json").expect(1, &["1 submission of which the record has only the verdict"]);

    for (text, phrase) in [
        ("[]".to_owned(), "s.json: it holds no submission"),
        ("{\"type\": \"teams\"}\n{\"type\": \"subm".to_owned(), "at line 2"),
        ("{\"type\": \"teams\"}\n7".to_owned(), "s.json:2: expected an object"),
        (json!([submission(1, "one", "soon")]).to_string(), "the submission \"1\" has no valid contest_time"),
        (json!([submission(1, "three", "0:00:00")]).to_string(), "name each as one of [three]"),
        (
            json!([submission(1, "one", "0:00:00"), submission(2, "one", "900:00:00")]).to_string(),
            "the replay takes 1h 30m",
        ),
    ] {
        sandbox.write("s.json", text);
        replay(&sandbox, "s.json").expect(2, &[phrase]);
    }
}
