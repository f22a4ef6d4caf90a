//! DMOJ's packets: a big-endian length of four bytes, and then JSON under zlib.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::judge::Verdict;
use crate::tools::loadtest::judge::{JudgeVerdict, SubmissionResult, quoted};

/// The longest packet, before or after decompression.
const LONGEST: u64 = 8 << 20;
/// The flags of a test's status, the most serious first. Bit 5 marks a skipped test, and is left out.
const FLAGS: [(u32, &str); 7] =
    [(1 << 30, "IE"), (1 << 2, "TLE"), (1 << 3, "MLE"), (1 << 6, "OLE"), (1 << 1, "RTE"), (1 << 4, "IR"), (1, "WA")];

/// Each problem's name, and when it last changed.
pub type ProblemList = Vec<(String, IgnoredAny)>;

/// What a judge sends.
#[derive(Debug, Deserialize)]
pub struct Envelope {
    #[serde(rename = "submission-id")]
    pub submission: Option<usize>,
    #[serde(flatten)]
    pub packet: JudgePacket,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum JudgePacket {
    Handshake {
        id: String,
        key: String,
        problems: ProblemList,
        executors: HashMap<String, IgnoredAny>,
    },
    SupportedProblems {
        problems: ProblemList,
    },
    TestCaseStatus {
        cases: Vec<CaseStatus>,
    },
    GradingEnd,
    CompileError {
        log: String,
    },
    InternalError {
        message: String,
    },
    SubmissionTerminated,
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub struct CaseStatus {
    status: u32,
    time: Option<f64>,
    /// In KiB.
    memory: Option<f64>,
    feedback: Option<String>,
}

/// The cases of one submission so far.
#[derive(Debug, Default)]
pub struct Grading {
    pub cases: usize,
    seconds: f64,
    memory_bytes: u64,
    /// The first test that failed: its verdict, its number, and the judge's feedback.
    pub failure: Option<(&'static str, Option<usize>, Option<String>)>,
}

impl Grading {
    pub fn add(&mut self, CaseStatus { status, time, memory, feedback }: CaseStatus) {
        self.cases += 1;
        self.seconds = self.seconds.max(time.unwrap_or(0.0));
        self.memory_bytes = self.memory_bytes.max((memory.unwrap_or(0.0) * 1024.0) as u64);
        if let Some(&(_, name)) = FLAGS.iter().find(|(flag, _)| status & flag != 0) {
            let feedback = feedback.filter(|text| !text.is_empty());
            self.failure.get_or_insert((
                name,
                Some(self.cases),
                feedback.map(|text| quoted(&strip_ansi_escapes::strip_str(text))),
            ));
        }
    }

    /// `is_whole` says that the judge has run all that it meant to.
    pub fn result(self, judge: &str, is_whole: bool) -> SubmissionResult {
        let (said, failed_test, detail) = self.failure.unwrap_or(("AC", None, None));
        match Verdict::named_by_judge(said) {
            _ if self.cases == 0 => SubmissionResult::Lost(format!("the judge {judge} ran no test")),
            None => SubmissionResult::Lost(format!("the judge {judge} had an internal error")),
            Some(verdict) => SubmissionResult::Judged(JudgeVerdict {
                verdict,
                said: said.to_owned(),
                seconds: Some(self.seconds),
                memory_bytes: Some(self.memory_bytes),
                tests: (is_whole && failed_test.is_none()).then_some(self.cases),
                failed_test,
                detail,
                ..JudgeVerdict::default()
            }),
        }
    }
}

pub fn read(stream: &mut impl Read) -> io::Result<Envelope> {
    let too_long = || io::Error::other("it sent a packet over the limit of 8 MiB");
    let mut header = [0; 4];
    let mut packed = Vec::new();
    let mut text = Vec::new();
    stream.read_exact(&mut header)?;
    let len = Some(u32::from_be_bytes(header).into()).filter(|&len| len <= LONGEST).ok_or_else(too_long)?;
    if (stream.take(len).read_to_end(&mut packed)? as u64) < len {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let unpacked = ZlibDecoder::new(&packed[..]).take(LONGEST + 1).read_to_end(&mut text);
    if unpacked.map_err(|_| io::Error::other("it sent a packet that is not zlib"))? as u64 > LONGEST {
        return Err(too_long());
    }
    // The parser's own message could quote a key.
    serde_json::from_slice(&text).map_err(|_| io::Error::other("it sent a packet that is not DMOJ's"))
}

pub fn write(mut stream: impl Write, packet: &Value) -> io::Result<()> {
    let mut packed = Vec::new();
    ZlibEncoder::new(packet.to_string().as_bytes(), Compression::fast()).read_to_end(&mut packed)?;
    stream.write_all(&[&(packed.len() as u32).to_be_bytes()[..], &packed].concat())
}

pub fn cause(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "its connection closed".to_owned(),
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "it fell silent".to_owned(),
        _ => error.to_string(),
    }
}
