//! Dividing the text of a test, in the exact layout, into files of whole cases.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use crate::engine::CaseWriter;
use crate::host::Failure;

/// A part is buffered until its `T` is known: in memory up to this size, and then on disk.
const IN_MEMORY: usize = 16 << 20;
/// More files than this in one folder are surely a mistake.
const MOST_PARTS: u64 = 999_999;

/// What one part may hold.
#[derive(Debug, Clone)]
pub struct PartLimits {
    pub cases: u64,
    /// As in [`TestLimits`](crate::engine::TestLimits).
    pub sums: Vec<(String, u64)>,
    /// A case that is longer by itself gets a part of its own.
    pub bytes: u64,
}

impl PartLimits {
    pub const NONE: Self = Self { cases: u64::MAX, sums: Vec::new(), bytes: u64::MAX };
}

/// Some whole cases, or the start of one.
#[derive(Debug, Clone, Copy, Default)]
struct Measure {
    cases: u64,
    bytes: u64,
}

impl Measure {
    fn fits(self, limits: &PartLimits) -> bool {
        let first_line = u64::from(self.cases.max(1).ilog10()) + 2;
        self.cases <= limits.cases && self.bytes + first_line <= limits.bytes
    }
}

pub struct Parts<'a> {
    folder: &'a Path,
    limits: PartLimits,
    lines_per_case: Option<u64>,
    /// `None` until the first line has ended.
    total: Option<u64>,
    /// The value of the line so far, if it is `T` or `N`.
    number: u64,
    cases_done: u64,
    /// The part that is being filled, and the case that follows it.
    part: Measure,
    case: Measure,
    /// The sums of the part that have a limit.
    sums: Vec<u64>,
    lines_of_case: u64,
    /// The text of `part` and `case` that came with earlier writes.
    waiting: SpooledTempFile,
    pub written: u64,
    /// The parts that are a single case of more than the size.
    pub oversized: u64,
    /// Why a write failed, if the system is not to blame.
    pub refusal: Option<Failure>,
}

impl<'a> Parts<'a> {
    pub fn new(folder: &'a Path, limits: PartLimits, lines_per_case: Option<u64>) -> Self {
        Self {
            folder,
            sums: vec![0; limits.sums.len()],
            limits,
            lines_per_case,
            total: None,
            number: 0,
            cases_done: 0,
            part: Measure::default(),
            case: Measure::default(),
            lines_of_case: 0,
            waiting: tempfile::spooled_tempfile_in(IN_MEMORY, folder),
            written: 0,
            oversized: 0,
            refusal: None,
        }
    }

    /// The file name of a part. All names have the same number of digits, so that they sort in order.
    pub fn name(&self, part: u64) -> String {
        let width = self.total.unwrap_or(0).clamp(100, MOST_PARTS).ilog10() as usize + 1;
        format!("{part:0width$}.in")
    }

    /// Writes the last part.
    pub fn finish(&mut self) -> io::Result<()> {
        if self.part.cases > 0 { self.end_part(&mut &[][..]) } else { Ok(()) }
    }

    fn refuse(&mut self, failure: Failure) -> io::Result<()> {
        self.refusal = Some(failure);
        Err(io::ErrorKind::Other.into())
    }

    /// Takes a line, or the piece of one that a write has.
    #[inline]
    fn extend_line(&mut self, text: &[u8]) {
        self.case.bytes += text.len() as u64;
        if self.total.is_none() || self.lines_of_case == 0 && !self.sums.is_empty() && self.lines_per_case.is_some() {
            let digits = text.iter().filter(|byte| byte.is_ascii_digit());
            self.number = digits.fold(self.number, |number, digit| number * 10 + u64::from(digit - b'0'));
        }
    }

    /// `unsaved` is the text that follows what is waiting. `added` is what the case adds to each sum.
    #[inline]
    fn place_case(&mut self, unsaved: &mut &[u8], added: &[u64]) -> io::Result<()> {
        let case = Measure { cases: 1, ..std::mem::take(&mut self.case) };
        (self.cases_done, self.lines_of_case) = (self.cases_done + 1, 0);
        let Measure { cases, bytes } = self.part;
        let joined = Measure { cases: cases + 1, bytes: bytes + case.bytes };
        self.sums.iter_mut().zip(added).for_each(|(sum, &added)| *sum = sum.saturating_add(added));
        if joined.fits(&self.limits) && self.sums.iter().zip(&self.limits.sums).all(|(sum, (_, most))| sum <= most) {
            self.part = joined;
            return Ok(());
        }
        if let Some(((name, most), own)) = self.limits.sums.iter().zip(added).find(|((_, most), own)| *own > most) {
            let number = self.cases_done;
            let remedy = "split by --size or --cases, with --limits none";
            let cause =
                format!("case {number} has {name} = {own}, and the contest allows {most} in a whole test: {remedy}");
            return self.refuse(Failure::at_fault(cause));
        }
        self.sums.iter_mut().zip(added).for_each(|(sum, &added)| *sum = added);
        self.oversized += u64::from(!case.fits(&self.limits));
        if cases > 0 {
            self.end_part(unsaved)?;
        }
        self.part = case;
        Ok(())
    }

    fn end_part(&mut self, unsaved: &mut &[u8]) -> io::Result<()> {
        if self.written == MOST_PARTS {
            return self.refuse(unable!("that makes over {MOST_PARTS} tests: ask for larger ones"));
        }
        self.written += 1;
        let mut file = BufWriter::with_capacity(64 << 10, File::create_new(self.folder.join(self.name(self.written)))?);
        writeln!(file, "{}", self.part.cases)?;
        let mut waiting = std::mem::replace(&mut self.waiting, tempfile::spooled_tempfile_in(IN_MEMORY, self.folder));
        waiting.rewind()?;
        let saved = io::copy(&mut (&mut waiting).take(self.part.bytes), &mut file)?;
        let (own, rest) = unsaved.split_at((self.part.bytes - saved) as usize);
        *unsaved = rest;
        file.write_all(own)?;
        io::copy(&mut waiting, &mut self.waiting)?;
        crate::host::files::close(file.into_inner()?)
    }
}

impl Write for Parts<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let mut unsaved = text;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text) {
            self.extend_line(&text[start..=end]);
            start = end + 1;
            self.lines_of_case += 1;
            if self.total.is_none() {
                (self.total, self.case, self.lines_of_case) =
                    (Some(std::mem::take(&mut self.number)), Measure::default(), 0);
                unsaved = &text[start..];
            } else if Some(self.lines_of_case) == self.lines_per_case {
                let piles = std::mem::take(&mut self.number);
                self.place_case(&mut unsaved, &[piles])?;
            }
        }
        self.extend_line(&text[start..]);
        self.waiting.write_all(if self.total.is_some() { unsaved } else { &[] }).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl CaseWriter for Parts<'_> {
    fn end_case(&mut self, added: &[u64]) -> io::Result<()> {
        self.place_case(&mut &[][..], added)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::SplitMix64;

    #[test]
    fn each_part_is_as_full_as_its_limits_allow_wherever_the_writes_end() {
        let random = &mut SplitMix64(1);
        for _ in 0..200 {
            let sizes = Vec::from_iter((0..random.up_to(40)).map(|_| random.up_to(12)));
            let text = |sizes: &[u64]| {
                let cases = sizes.iter().map(|&n| format!("{n}\n{}\n", vec!["7"; n as usize].join(" ")));
                format!("{}\n{}", sizes.len(), String::from_iter(cases))
            };
            let choices = [
                PartLimits { cases: 3, sums: vec![("N".to_owned(), 20)], ..PartLimits::NONE },
                PartLimits { bytes: 15, ..PartLimits::NONE },
                PartLimits { bytes: 170, ..PartLimits::NONE },
            ];
            let limits = random.pick(&choices.each_ref());
            let folder = tempfile::tempdir().unwrap();
            let mut parts = Parts::new(folder.path(), limits.clone(), Some(2));
            text(&sizes)
                .as_bytes()
                .chunks(random.pick(&[1, 2, 13, 999]))
                .for_each(|piece| parts.write_all(piece).unwrap());
            parts.finish().unwrap();

            let fits = |sizes: &[u64]| {
                sizes.len() as u64 <= limits.cases
                    && limits.sums.iter().all(|(_, most)| sizes.iter().sum::<u64>() <= *most)
                    && text(sizes).len() as u64 <= limits.bytes
            };
            let mut rest = &sizes[..];
            for part in 1..=parts.written {
                let own = rest.split_off(..(1..=rest.len()).rfind(|&len| fits(&rest[..len])).unwrap_or(1)).unwrap();
                assert_eq!(std::fs::read_to_string(folder.path().join(parts.name(part))).unwrap(), text(own));
            }
            assert!(rest.is_empty());
        }
    }
}
