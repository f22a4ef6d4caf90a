//! What is kept of a program's standard error.

const KEPT: usize = 2000;
/// How the runtimes of Java, Python, C, C++, Rust, Go and their kin announce a crash.
const SIGNS: [&str; 8] = [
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
