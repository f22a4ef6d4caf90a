//! What testlib's validators write about a valid test: the limits reached, its cases, and one case.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use crate::engine::{CaseRange, CaseWriter, Cutter, Engine, Input, Limit, Summary};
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

    fn write(
        self,
        summary: &Summary,
        cutter: Option<&dyn Cutter>,
        text: &mut (impl Read + Seek + Send),
        to: &mut (impl Write + Send),
    ) -> io::Result<()> {
        text.rewind()?;
        let (wanted, is_markup) = match self {
            Self::Overview => return write_overview(summary, to),
            Self::Markup => to.write_all(MARKUP_HEADER).map(|()| (CaseRange::ALL, true))?,
            Self::Case(case) => (CaseRange::only(case), false),
        };
        let lines_per_case = summary.lines_per_case;
        let mut writer = CaseMarker { to, is_markup, lines_per_case, lines: 0, case: 0, is_case_due: false };
        match cutter {
            Some(cutter) => cutter
                .cut(&mut Engine::new(), Input::reader(text), wanted, &mut writer)
                .map(drop)
                .map_err(io::Error::other),
            None => BufReader::new(text).bytes().try_for_each(|byte| write_escaped(&[byte?], writer.to)),
        }
    }
}

fn write_overview(summary: &Summary, to: &mut impl Write) -> io::Result<()> {
    let bounded = || summary.variables.iter().filter(|variable| variable.limits[0].is_some());
    for variable in bounded() {
        let is_hit = |end: usize, word| {
            if variable.limits[end].as_ref().is_some_and(|limit| limit.is_reached) { word } else { "" }
        };
        writeln!(to, "\"{}\":{}{}", variable.name, is_hit(0, " min-value-hit"), is_hit(1, " max-value-hit"))?;
    }
    for variable in bounded() {
        let is_constant = |limit: &&Limit| limit.shown.parse::<f64>().is_ok_and(f64::is_finite);
        match variable
            .limits
            .each_ref()
            .map(|limit| limit.as_ref().filter(is_constant).map_or("?", |limit| &limit.shown))
        {
            ["?", "?"] => {}
            [least, most] => writeln!(to, "constant-bounds \"{}\": {least} {most}", variable.name)?,
        }
    }
    bounded().try_for_each(|variable| writeln!(to, "variable \"{}\"", variable.name))
}

fn write_escaped(text: &[u8], to: &mut impl Write) -> io::Result<()> {
    text.split_inclusive(|byte| b"!\\".contains(byte)).try_for_each(|part| match part {
        [plain @ .., special @ (b'!' | b'\\')] => to.write_all(plain).and_then(|()| to.write_all(&[b'\\', *special])),
        plain => to.write_all(plain),
    })
}

/// Takes what a cutter writes: a line with the count, and then the cases. For a markup it marks where each case starts,
/// and otherwise it drops that first line.
struct CaseMarker<'a, W> {
    to: &'a mut W,
    is_markup: bool,
    /// Set if the cutter does not say where its cases end.
    lines_per_case: Option<u64>,
    lines: u64,
    case: u64,
    is_case_due: bool,
}

impl<W: Write> Write for CaseMarker<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.is_markup && std::mem::take(&mut self.is_case_due) {
                self.case += 1;
                write!(self.to, "!c{};", self.case)?;
            }
            match (self.is_markup, self.lines) {
                (true, _) => write_escaped(part, self.to)?,
                (false, 0) => {}
                (false, _) => self.to.write_all(part)?,
            }
            if part.ends_with(b"\n") {
                self.is_case_due =
                    self.lines == 0 || self.lines_per_case.is_some_and(|each| self.lines.is_multiple_of(each));
                self.lines += 1;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

impl<W: Write + Send> CaseWriter for CaseMarker<'_, W> {
    fn end_case(&mut self, _: &[u64]) -> io::Result<()> {
        self.is_case_due = true;
        Ok(())
    }
}

/// Writes `reports` in their order. `text` is the test, if any of them needs that, and `cutter` finds its cases.
pub fn write_reports(
    reports: &[(TestlibReport, ReportTarget)],
    summary: &Summary,
    cutter: Option<&dyn Cutter>,
    text: &mut (impl Read + Seek + Send),
) -> Outcome {
    let mut sinks = Vec::new();
    // For a case that the test doesn't have, testlib writes nothing and still accepts.
    let exists = |report: TestlibReport| !matches!(report, TestlibReport::Case(case) if case > cutter.and(summary.cases).unwrap_or(0));
    for (report, target) in reports.iter().filter(|(report, _)| exists(*report)) {
        let mut sink = target.open()?;
        let mut buffered = BufWriter::new(&mut sink);
        let written = report.write(summary, cutter, text, &mut buffered).and_then(|()| buffered.flush());
        drop(buffered);
        written.map_err(writing(&sink.name))?;
        sinks.push(sink);
    }
    Sink::commit_all(sinks)
}

/// Keeps a copy of all that is read, for the reports that quote the test. A pipe cannot be read again.
pub fn recording(reader: impl Read, copy: &Mutex<SpooledTempFile>) -> impl Read {
    let failed = |error: io::Error| io::Error::other(format!("its copy in the temporary folder failed: {error}"));
    Inspected(reader, move |bytes: &[u8]| lock(copy).write_all(bytes).map_err(failed))
}
