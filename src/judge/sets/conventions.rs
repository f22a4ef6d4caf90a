//! How judges name a test's input and its answer. Only names are looked at here.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const ANSWER_EXTENSIONS: [&str; 4] = ["ans", "out", "sol", "ok"];
const ARCHIVE_EXTENSIONS: [&str; 7] = ["zip", "tar", "tgz", "7z", "rar", "xz", "bz2"];
/// A file with one of these is no test, even if it starts with a number.
const DOCUMENT_EXTENSIONS: [&str; 11] = ["md", "tex", "rst", "desc", "hint", "log", "yaml", "yml", "json", "py", "err"];
/// A folder or the start of a name for inputs, and the same for their answers.
const COUNTERPARTS: [(&str, &str); 2] = [("in", "out"), ("input", "output")];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// `X.in` and `X.ans`
    Kattis,
    /// `01` and `01.a`
    Polygon,
    /// `input01.txt` and `output01.txt`, or `input.001` and `output.001`
    HackerRank,
    /// `X.in.1` and `X.out.1`
    Coci,
    /// `in/X.txt` and `out/X.txt`
    AtCoder,
}

/// A path without its `.gz` or `.zst`.
#[derive(Debug, Clone)]
pub struct TestName(PathBuf);

fn is_one_of(word: Option<&OsStr>, choices: &[&str]) -> bool {
    word.is_some_and(|word| choices.iter().any(|choice| word.eq_ignore_ascii_case(choice)))
}

fn starts_with_digit(word: &OsStr) -> bool {
    word.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// `word` in lower case, with a capital, and in capitals.
pub fn letter_cases(word: &str) -> [String; 3] {
    let lower = word.to_ascii_lowercase();
    let upper = word.to_ascii_uppercase();
    let second = word.ceil_char_boundary(1);
    let capitalised = upper[..second].to_owned() + &lower[second..];
    [lower, capitalised, upper]
}

/// `out` for `in`, and `Output` for `Input`.
fn counterpart(word: &OsStr) -> Option<String> {
    let (input, output) = COUNTERPARTS.into_iter().find(|(input, _)| word.eq_ignore_ascii_case(input))?;
    let case = letter_cases(input).iter().position(|spelling| word == &spelling[..]).unwrap_or(0);
    letter_cases(output).into_iter().nth(case)
}

impl TestName {
    pub fn new(path: &Path) -> Self {
        Self(if is_one_of(path.extension(), &["gz", "zst", "zstd"]) { path.with_extension("") } else { path.into() })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    fn folder_name(&self) -> Option<&OsStr> {
        self.0.parent()?.file_name()
    }

    pub fn is_in_inputs_folder(&self) -> bool {
        self.folder_name().and_then(counterpart).is_some()
    }

    /// What follows `word` in a name such as `input01.txt` or `input.001`, and the word as it is spelt.
    fn after(&self, word: &str) -> Option<(&str, &str)> {
        let (start, rest) = self.0.file_name()?.to_str()?.split_at_checked(word.len())?;
        let is_number = rest.bytes().all(|byte| byte.is_ascii_digit() || b"._-".contains(&byte));
        (start.eq_ignore_ascii_case(word) && (is_number || self.is_text())).then_some((rest, start))
    }

    fn is_text(&self) -> bool {
        is_one_of(self.0.extension(), &["txt"])
    }

    /// The `in` of `X.in.1` or `X.in.txt`.
    fn infix(&self) -> Option<&OsStr> {
        self.0.extension().filter(|tag| starts_with_digit(tag) || self.is_text())?;
        Path::new(self.0.file_stem()?).extension()
    }

    /// The convention by which this is an input.
    pub fn convention(&self) -> Option<Convention> {
        let name = self.0.file_name()?.as_encoded_bytes();
        let is_plain = self.0.extension().is_none() || self.is_text();
        let fits = [
            (is_one_of(self.0.extension(), &["in"]), Convention::Kattis),
            (is_one_of(self.infix(), &["in"]), Convention::Coci),
            (self.after("input").is_some(), Convention::HackerRank),
            (is_plain && self.is_in_inputs_folder(), Convention::AtCoder),
            (name.iter().all(u8::is_ascii_digit), Convention::Polygon),
        ];
        fits.into_iter().find_map(|(fits, convention)| fits.then_some(convention))
    }

    /// Whether some convention gives this name to an answer.
    pub fn is_answer(&self) -> bool {
        let extension = self.0.extension();
        let in_answers_folder = is_one_of(self.folder_name(), &COUNTERPARTS.map(|(_, output)| output));
        is_one_of(extension, &ANSWER_EXTENSIONS)
            || is_one_of(extension, &["a"]) && self.0.file_stem().is_some_and(starts_with_digit)
            || is_one_of(self.infix(), &["out"])
            || self.after("output").is_some()
            || in_answers_folder && (extension.is_none() || self.is_text())
    }

    /// Whether it is what an editor or a patch leaves beside a test or an answer, as `1.in~` and `1.ans.bak` are.
    pub fn is_backup(&self) -> bool {
        let name = self.0.to_string_lossy();
        let original = match is_one_of(self.0.extension(), &["bak", "orig", "old", "swp"]) {
            true => Some(self.0.with_extension("")),
            false => name.strip_suffix('~').map(PathBuf::from),
        };
        original.map(Self).is_some_and(|original| original.convention().is_some() || original.is_answer())
    }

    /// Whether a file that fits no convention may still be a test. `None` if that cannot be told from its name.
    pub fn resembles_test(&self) -> Option<bool> {
        let name = self.0.file_name()?.to_string_lossy().to_ascii_lowercase();
        let extension = self.0.extension();
        let is_marked = |part: &str| ["in", "inp", "input", "test"].contains(&part.trim_end_matches(['~', ' ']));
        let is_numbered = (extension.is_none_or(starts_with_digit) || is_one_of(extension, &["txt", "dat", "data"]))
            && name.contains(|character: char| character.is_ascii_digit());
        if name.split('.').skip(1).any(is_marked) || is_one_of(extension, &ARCHIVE_EXTENSIONS) || is_numbered {
            return Some(true);
        }
        is_one_of(extension, &DOCUMENT_EXTENSIONS).then_some(false)
    }

    /// With `suffix` in place of an `.in` or `.txt`, or else added.
    pub fn with_suffix(&self, suffix: &str) -> PathBuf {
        let is_bare = !is_one_of(self.0.extension(), &["in", "txt"]);
        let mut path = if is_bare { self.0.clone() } else { self.0.with_extension("") }.into_os_string();
        path.push(suffix);
        path.into()
    }

    /// The paths where the test's answer may be. The first is where `convention` puts it.
    pub fn answers(&self, convention: Option<Convention>) -> Vec<PathBuf> {
        let own = convention.and_then(|convention| match convention {
            Convention::Kattis => None,
            Convention::Polygon => Some(self.with_suffix(".a")),
            Convention::HackerRank => {
                let (rest, word) = self.after("input")?;
                Some(self.0.with_file_name(counterpart(word.as_ref())? + rest))
            }
            Convention::Coci => {
                let answer = self.0.with_extension("").with_extension(counterpart(self.infix()?)?);
                Some(answer.with_added_extension(self.0.extension()?))
            }
            Convention::AtCoder => Some(self.0.clone()),
        });
        let usual = ANSWER_EXTENSIONS.map(|extension| self.with_suffix(&format!(".{extension}")));
        let beside = Vec::from_iter(own.into_iter().chain(usual));
        let Some(folder) = self.folder_name().and_then(counterpart) else { return beside };

        let folder = self.0.parent().unwrap_or(&self.0).with_file_name(folder);
        let moved = beside.iter().filter_map(|answer| Some(folder.join(answer.file_name()?))).collect();
        let beside = beside.into_iter().filter(|answer| *answer != self.0).collect();
        let places: [Vec<PathBuf>; 2] =
            if convention == Some(Convention::Kattis) { [beside, moved] } else { [moved, beside] };
        places.concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_has_its_own_name_for_an_answer() {
        for (input, answer) in [
            ("a/b.1.IN.gz", "a/b.1.ans"),
            ("in/x.in", "in/x.ans"),
            ("tests/01", "tests/01.a"),
            ("input01.txt", "output01.txt"),
            ("Input/INPUT7.TXT.zst", "Output/OUTPUT7.TXT"),
            ("input.001", "output.001"),
            ("in/sample_1.txt", "out/sample_1.txt"),
            ("in/01", "out/01"),
            ("kviz.dummy.in.1a", "kviz.dummy.out.1a"),
            ("x.in.txt", "x.out.txt"),
        ] {
            let name = TestName::new(input.as_ref());
            assert!(name.convention().is_some() && !name.is_answer(), "{input}");
            assert_eq!(name.answers(name.convention())[0], Path::new(answer));
            assert!(TestName::new(answer.as_ref()).is_answer(), "{answer}");
        }
    }

    #[test]
    fn other_files_are_told_from_tests_by_their_names() {
        for (name, resembles) in [
            ("1.in.bak", Some(true)),
            ("1.in~", Some(true)),
            ("test4.txt", Some(true)),
            ("case.003", Some(true)),
            ("more.tar.gz", Some(true)),
            ("input_validator.cpp", None),
            ("in/gen2.py", Some(false)),
            ("libz.a", None),
            ("notes.txt", None),
            ("max.tst", None),
            ("Makefile", None),
        ] {
            let parsed = TestName::new(name.as_ref());
            assert_eq!(
                (parsed.convention(), parsed.is_answer(), parsed.resembles_test()),
                (None, false, resembles),
                "{name}"
            );
        }
    }
}
