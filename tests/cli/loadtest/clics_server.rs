//! A stand-in for a server of the Contest API, with DOMjudge's habits.
//!
//! `make test-schemas` checks its exchanges against the API's published schemas.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const USER: &str = "alice";
pub const PASSWORD: &str = "s3cret-word";
pub const TIME: &str = "2026-01-01T10:00:00.000+00:00";
const CONTEST_TIME: &str = "0:10:00.000";
/// The server's clock, far from the client's, and that in seconds.
const DATE: &str = "Thu, 01 Jan 2026 10:00:00 GMT";
pub const NOW: f64 = 1_767_261_600.0;

#[derive(Debug, Clone)]
pub struct Request {
    /// Without the start that all have, such as `submissions`.
    pub endpoint: String,
    pub authorization: Option<String>,
    pub body: Option<Value>,
    /// How many went to this endpoint before it.
    pub earlier: usize,
}

pub enum Reply {
    Usual,
    Json(u16, Value),
    /// What follows `HTTP/1.1 `.
    Raw(String),
    /// The request is carried out, but this is all that comes of it.
    After(&'static str),
    Endless,
    Silence,
}

#[derive(Default)]
pub struct State {
    pub requests: Vec<Request>,
    /// Each one's verdict, and how often it has been listed.
    pub submissions: Vec<(String, usize)>,
    /// Nothing is judged until there are so many.
    pub held_until: usize,
}

pub struct Server {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

impl Server {
    /// It lasts until the tests end.
    pub fn start(mischief: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::<Mutex<State>>::default();
        let url = format!("http://{}/api", listener.local_addr().unwrap());
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            std::thread::scope(|scope| {
                for stream in listener.incoming() {
                    scope.spawn(|| serve(stream?, &shared, &mischief));
                }
            })
        });
        Self { url, state }
    }

    pub fn requests(&self, endpoint: &str) -> Vec<Request> {
        self.state.lock().unwrap().requests.iter().filter(|request| request.endpoint == endpoint).cloned().collect()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>, mischief: &dyn Fn(&Request) -> Reply) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head = Vec::from_iter(reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let field = |name: &str| {
        head.iter().find_map(|line| line.split_once(": ").filter(|(own, _)| own.eq_ignore_ascii_case(name)))
    };
    let mut body = vec![0; field("content-length").map_or(0, |(_, len)| len.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let endpoint = path.strip_prefix("/api/contests/demo/").or(path.strip_prefix("/api/")).unwrap_or(path).to_owned();
    let body = head[0].starts_with("POST ").then(|| serde_json::from_slice(&body).unwrap());
    assert!(body.is_none() || field("content-type").unwrap().1 == "application/json");

    let mut state = state.lock().unwrap();
    let earlier = state.requests.iter().filter(|request| request.endpoint == endpoint).count();
    let request =
        Request { endpoint, authorization: field("authorization").map(|(_, text)| text.into()), body, earlier };
    state.requests.push(request.clone());
    let with_body = |(status, body): (u16, Value)| {
        format!("{status} -\r\nDate: {DATE}\r\nContent-Length: {}\r\n\r\n{body}", body.to_string().len())
    };
    let reply = mischief(&request);
    let usual = matches!(reply, Reply::Usual | Reply::After(_)).then(|| state.answer(&request));
    drop(state);
    match reply {
        Reply::Usual => stream.write_all(format!("HTTP/1.1 {}", with_body(usual.unwrap())).as_bytes()),
        Reply::Json(status, body) => stream.write_all(format!("HTTP/1.1 {}", with_body((status, body))).as_bytes()),
        Reply::Raw(text) => stream.write_all(format!("HTTP/1.1 {text}").as_bytes()),
        Reply::After(text) => stream.write_all(text.as_bytes()),
        Reply::Endless => {
            std::io::copy(&mut b"HTTP/1.1 200 -\r\n\r\n[".chain(std::io::repeat(b' ')), &mut stream).map(drop)
        }
        Reply::Silence => reader.read(&mut [0]).map(drop),
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> (u16, Value) {
        let token = format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}")));
        if request.authorization != Some(token) {
            return (401, json!({ "code": 401, "message": "Authentication required" }));
        }
        let language = |id: &str, extension: &str| json!({ "id": id, "name": id, "extensions": [extension], "entry_point_required": false });
        let with_entry = |id: &str, extension: &str| json!({ "id": id, "name": id, "extensions": [extension], "entry_point_required": true, "entry_point_name": "Main" });
        let contest = json!({
            "id": "demo", "name": "Demo", "start_time": TIME, "duration": "5:00:00.000", "scoreboard_type": "pass-fail",
            "penalty_time": "0:20:00.000",
        });
        let reply = match (&request.endpoint[..], &request.body) {
            ("submissions", Some(body)) => self.submit(body),
            ("contests", _) => json!([contest]),
            ("contests/demo", _) => contest,
            ("state", _) => json!({ "started": TIME, "ended": null, "finalized": null, "end_of_updates": null }),
            ("account", _) => json!({ "id": USER, "username": USER, "type": "team", "team_id": "t1" }),
            ("problems", _) => json!([
                { "id": "p7", "label": "A", "name": "Sum", "ordinal": 0, "time_limit": 2.5, "test_data_count": 2 },
            ]),
            ("languages", _) => json!([language("cpp", "cpp"), with_entry("pypy", "py"), with_entry("java", "java"), with_entry("kotlin", "kt")]),
            ("judgements", _) => self.judgements(),
            ("runs", _) => Value::from_iter((0..2 * self.submissions.len()).map(|run| {
                json!({
                    "id": format!("r{run}"), "judgement_id": format!("j{}", run / 2), "ordinal": run % 2 + 1,
                    "judgement_type_id": "AC", "time": TIME, "contest_time": CONTEST_TIME, "run_time": ([0.5, 0.25][run % 2]),
                })
            })),
            _ => return (404, json!({ "code": 404, "message": "No such endpoint" })),
        };
        if let Some(log) = std::env::var_os("CLICS_EXCHANGES") {
            let line =
                format!("{}\n", json!({ "endpoint": request.endpoint, "request": request.body, "reply": reply }));
            std::fs::File::options().append(true).create(true).open(log).unwrap().write_all(line.as_bytes()).unwrap();
        }
        (200, reply)
    }

    /// A team sends these fields and no others.
    fn submit(&mut self, body: &Value) -> Value {
        assert!(body.as_object().unwrap().keys().eq(["entry_point", "files", "language_id", "problem_id"]));
        assert_eq!(body["entry_point"].is_null(), body["language_id"] == "cpp");
        assert!(body["problem_id"] == "p7" && body["files"].as_array().unwrap().len() == 1);
        let zip = BASE64_STANDARD.decode(body["files"][0]["data"].as_str().unwrap()).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
        assert!(zip.file_names().all(|name| !name.unwrap().contains('/')));
        let source = std::io::read_to_string(zip.by_index(0).unwrap()).unwrap();
        let id = format!("s{}", self.submissions.len());
        self.submissions.push((source.lines().next().unwrap().to_owned(), 0));
        json!({
            "id": id, "language_id": body["language_id"], "problem_id": "p7", "team_id": "t1", "time": TIME,
            "contest_time": CONTEST_TIME, "entry_point": body["entry_point"],
            "files": [{ "href": format!("submissions/{id}/files"), "filename": "files.zip", "mime": "application/zip" }],
        })
    }

    /// Each submission has a judgement that was replaced, and one whose verdict is wrong until it has ended.
    fn judgements(&mut self) -> Value {
        let is_held = self.submissions.len() < self.held_until;
        let mut all = Vec::new();
        for (number, (verdict, listed)) in self.submissions.iter_mut().enumerate() {
            *listed += usize::from(!is_held);
            for (id, verdict, has_ended) in
                [("old", "CE", true), ("j", if *listed > 1 { verdict } else { "OLE" }, *listed > 1)]
            {
                all.push(json!({
                    "id": format!("{id}{number}"), "submission_id": format!("s{number}"), "judgement_type_id": verdict,
                    "current": id != "old", "start_time": TIME, "start_contest_time": CONTEST_TIME,
                    "end_time": has_ended.then_some(TIME), "end_contest_time": has_ended.then_some(CONTEST_TIME),
                }));
            }
        }
        all.into()
    }
}
