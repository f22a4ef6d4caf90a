//! A program's standard streams. Its output comes through a pipe, and is stored up to a limit.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::process::Stdio;

use crate::host::pipe::widen_pipe;
use crate::host::process::run::{Run, SupervisorError, Tail, at};
use crate::host::text::printable;

pub struct Streams {
    /// Each pipe is `None` once it has ended.
    pub stdout: Option<PipeReader>,
    pub stderr: Option<PipeReader>,
    pub dismissal: Option<File>,
    /// The file for the output, and its name.
    output: Option<(File, String)>,
    pub said: Tail,
    /// The bytes that count towards the limit.
    printed: u64,
    limit: u64,
    counts_stderr: bool,
}

/// Moves what a readable `pipe` holds, but at most `most` bytes. Returns how much it held.
fn transfer(pipe: &mut Option<PipeReader>, to: &mut impl Write, most: u64) -> io::Result<u64> {
    let Some(reader) = pipe else { return Ok(0) };
    let held = rustix::io::ioctl_fionread(&*reader)?;
    if held == 0 {
        *pipe = None;
    } else {
        io::copy(&mut reader.take(held.min(most)), to)?;
    }
    Ok(held)
}

impl Streams {
    /// Also returns the program's ends: its input, its output and its standard error.
    pub fn new(run: &Run) -> Result<(Self, [Stdio; 3]), SupervisorError> {
        let input = File::open(&run.input).map_err(at(SupervisorError::Reading))?;
        let output = run.output.as_ref().map(|path| match File::create(path) {
            Ok(file) => Ok((file, printable(path))),
            Err(error) => Err(SupervisorError::Writing(printable(path), error.to_string())),
        });
        let mut output = output.transpose()?;
        run.receipt.iter().try_for_each(|pipe| std::fs::write(pipe, ".")).map_err(at(SupervisorError::Supervising))?;
        let direct = output.take_if(|_| run.dismissal.is_some()).map(|(pipe, _)| Stdio::from(pipe));
        let (stdout, stdout_end) =
            output.as_ref().map(|_| io::pipe()).transpose().map_err(at(SupervisorError::Supervising))?.unzip();
        stdout.iter().for_each(widen_pipe);
        let (stderr, stderr_end) = io::pipe().map_err(at(SupervisorError::Supervising))?;
        let streams = Self {
            stdout,
            stderr: Some(stderr),
            dismissal: run.dismissal.as_ref().map(File::open).transpose().map_err(at(SupervisorError::Supervising))?,
            output,
            said: Tail::default(),
            printed: 0,
            limit: run.bounds.output,
            counts_stderr: run.bounds.counts_stderr,
        };
        let stdout_end = direct.or(stdout_end.map(Stdio::from)).unwrap_or(Stdio::null());
        Ok((streams, [input.into(), stdout_end, stderr_end.into()]))
    }

    /// Takes from standard output and standard error, if each is readable. One that is readable and empty has ended.
    pub fn take(&mut self, [stdout, stderr]: [bool; 2]) -> Result<(), SupervisorError> {
        if let Some((file, name)) = self.output.as_mut().filter(|_| stdout) {
            let held = transfer(&mut self.stdout, file, self.limit.saturating_sub(self.printed));
            self.printed += held.map_err(|error| SupervisorError::Writing(name.clone(), error.to_string()))?;
        }
        if stderr {
            let held =
                transfer(&mut self.stderr, &mut self.said, u64::MAX).map_err(at(SupervisorError::Supervising))?;
            self.printed += if self.counts_stderr { held } else { 0 };
        }
        Ok(())
    }

    pub fn is_over_limit(&self) -> bool {
        self.printed > self.limit
    }
}

const KEPT: usize = 2000;
/// How the runtimes of Java, Python, C, C++, Rust, Go and their kin announce a crash.
const SIGNS: [&str; 9] = [
    "Sanitizer: ",
    "Exception",
    "Error",
    "exception",
    "terminate called",
    "panic",
    "Assertion",
    "runtime error",
    "overflowed its stack",
];

/// Returns the last lines, and the one that names an exception if there is one.
pub fn tail_and_exception(text: &str) -> (String, Option<String>) {
    let is_ours =
        |line: &str| line.contains("Picked up JAVA_TOOL_OPTIONS") || line.contains("Picked up JDK_JAVA_OPTIONS");
    let lines = Vec::from_iter(text.lines().filter(|line| !is_ours(line)));
    let all = lines.join("\n");
    (all[all.ceil_char_boundary(all.len().saturating_sub(KEPT))..].to_owned(), exception(&lines))
}

/// The frames of a trace are indented, and the line that names the exception is not.
fn exception(lines: &[&str]) -> Option<String> {
    let names_one = |line: &&str| !line.starts_with([' ', '\t']) && SIGNS.iter().any(|sign| line.contains(sign));
    let place = lines.iter().rposition(names_one)?;
    // C++ and Rust give the message on the next line.
    let message = lines.get(place + 1).filter(|next| next.starts_with("  what():") || lines[place].ends_with(':'));
    Some(Vec::from_iter([lines[place]].into_iter().chain(message.map(|message| message.trim()))).join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_exception_is_found_wherever_its_runtime_puts_it() {
        let frames = "\tat Main.onError(Main.java:3)\n".repeat(1024);
        for (printed, expected) in [
            (
                format!("debug\nException in thread \"main\" java.lang.StackOverflowError\n{frames}"),
                "StackOverflowError",
            ),
            ("Traceback (most recent call last):\n  raise KeyError(3)\nKeyError: 3\n".to_owned(), "KeyError: 3"),
            (
                "terminate called after throwing an instance of 'std::out_of_range'\n  what():  at".to_owned(),
                "range' what():  at",
            ),
            ("thread 'main' panicked at a.rs:2:5:\nno way\nnote: run with".to_owned(), "a.rs:2:5: no way"),
        ] {
            let (end, exception) = super::tail_and_exception(&printed);
            assert!(end.len() <= super::KEPT && exception.as_ref().unwrap().ends_with(expected), "{exception:?}");
        }
        assert_eq!(super::tail_and_exception("just talk\n"), ("just talk".to_owned(), None));
    }
}
