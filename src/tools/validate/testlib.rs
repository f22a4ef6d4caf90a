//! What testlib's validators write about a valid test: the limits reached, its cases, and one case.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use crate::engine::Summary;
use crate::host::{Inspected, Outcome, Pool, Sink, lock, writing};

const MARKUP_HEADER: &[u8] = b"MU\xf3\x01";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestlibReport {
    /// `--testOverviewLogFileName`
    Overview,
    /// `--testMarkupFileName`: the test, with `!cK;` before case `K`.
    Markup,
    /// `--testCase`, counted from 1.
    Case(u64),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReportTarget {
    Stdout,
    Stderr,
    File(PathBuf),
}

impl ReportTarget {
    /// `None` for an empty name.
    pub fn named(name: &Path) -> Option<Self> {
        let is_stdout = || Sink::identity(Some(name)).is_some_and(|file| Some(file) == Sink::identity(None));
        match name.to_str() {
            Some("") => None,
            Some("stderr") => Some(Self::Stderr),
            Some("stdout" | "-") => Some(Self::Stdout),
            _ => Some(if is_stdout() { Self::Stdout } else { Self::File(name.to_owned()) }),
        }
    }

    fn open(&self) -> Outcome<Sink> {
        match self {
            Self::Stdout => Sink::open(None, &Pool::alone()),
            Self::Stderr => Sink::stderr(),
            Self::File(path) => Sink::open(Some(path), &Pool::alone()),
        }
    }
}

impl TestlibReport {
    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "the overview",
            Self::Markup => "the markup",
            Self::Case(_) => "the case",
        }
    }

    pub fn needs_text(self) -> bool {
        self != Self::Overview
    }

    fn write(self, summary: &Summary, text: &mut (impl Read + Seek), to: &mut impl Write) -> io::Result<()> {
        text.rewind()?;
        let text = &mut BufReader::new(text);
        let (cases, lines) = marked_cases(summary);
        match self {
            Self::Overview => {
                for variable in &summary.variables {
                    let [Some(min), max] = &variable.limits else { continue };
                    let min = if min.is_reached { " min-value-hit" } else { "" };
                    let max = if max.as_ref().is_some_and(|max| max.is_reached) { " max-value-hit" } else { "" };
                    writeln!(to, "\"{}\":{min}{max}", variable.name)?;
                }
                Ok(())
            }
            Self::Markup if lines == 0 => {
                to.write_all(MARKUP_HEADER)?;
                text.bytes().try_for_each(|byte| match byte? {
                    special @ (b'!' | b'\\') => to.write_all(&[b'\\', special]),
                    byte => to.write_all(&[byte]),
                })
            }
            // A test of numbers has nothing to escape.
            Self::Markup => {
                to.write_all(MARKUP_HEADER)?;
                copy_lines(text, 1, to)?;
                (1..=cases).try_for_each(|case| write!(to, "!c{case};").and_then(|()| copy_lines(text, lines, to)))
            }
            Self::Case(case) => {
                copy_lines(text, 1 + (case - 1) * lines, &mut io::sink())?;
                copy_lines(text, lines, to)
            }
        }
    }
}

/// The number of cases, and the lines of each. Both are 0 if the cases may differ in their number of lines.
fn marked_cases(summary: &Summary) -> (u64, u64) {
    summary.cases.zip(summary.lines_per_case).unwrap_or_default()
}

/// Writes `reports` in their order. `text` is the test, if any of them needs that.
pub fn write_reports(
    reports: &[(TestlibReport, ReportTarget)],
    summary: &Summary,
    text: &mut (impl Read + Seek),
) -> Outcome {
    let mut sinks = Vec::new();
    // For a case that the test doesn't have, testlib writes nothing and still accepts.
    let exists = |report: TestlibReport| !matches!(report, TestlibReport::Case(case) if case > marked_cases(summary).0);
    for (report, target) in reports.iter().filter(|(report, _)| exists(*report)) {
        let mut sink = target.open()?;
        let mut buffered = BufWriter::new(&mut sink);
        let written = report.write(summary, text, &mut buffered).and_then(|()| buffered.flush());
        drop(buffered);
        written.map_err(writing(&sink.name))?;
        sinks.push(sink);
    }
    Sink::commit_all(sinks)
}

/// A line can be gigabytes long, so none is held whole.
fn copy_lines(from: &mut impl BufRead, mut count: u64, to: &mut impl Write) -> io::Result<()> {
    while count > 0
        && let text @ [_, ..] = from.fill_buf()?
    {
        let end = memchr::memchr(b'\n', text);
        let len = end.map_or(text.len(), |end| end + 1);
        to.write_all(&text[..len])?;
        from.consume(len);
        count -= u64::from(end.is_some());
    }
    Ok(())
}

/// Keeps a copy of all that is read, for the reports that quote the test. A pipe cannot be read again.
pub fn recording(reader: impl Read, copy: &Mutex<SpooledTempFile>) -> impl Read {
    let failed = |error: io::Error| io::Error::other(format!("its copy in the temporary folder failed: {error}"));
    Inspected(reader, move |bytes: &[u8]| lock(copy).write_all(bytes).map_err(failed))
}
