//! The languages that can be built and run, with the options that judges use.

use std::path::Path;

/// A command is words with spaces between them. These words are replaced:
///
/// | Word | Replaced by |
/// |---|---|
/// | `{sources}`, `{main}` | All source files; the one that the program starts in |
/// | `{folder}`, `{binary}` | The folder for what is built; a file in that folder |
/// | `{java-sources}` | The sources, with the main one renamed after its public class |
/// | `{java-class}` | The compiled class that has `main` |
/// | `{python}` | The interpreter that the toolchain and the source ask for |
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language {
    /// Judges take a program that mixes languages to be in the one that has the lowest rank.
    rank: u8,
    name: &'static str,
    /// Its name in the Kattis format and in the Contest API.
    pub code: &'static str,
    extensions: &'static [&'static str],
    /// The compiler's command, and the flag that makes the compiler print its version.
    pub compile: Option<(&'static str, &'static str)>,
    pub run: &'static str,
    /// DMOJ's names for it, the best first.
    pub dmoj_executors: &'static str,
    /// How slow a program is to start, as a rank. `stress` prefers a reference that starts quickly.
    pub startup_cost: u8,
}

static LANGUAGES: [Language; 5] = [
    Language {
        rank: 0,
        name: "C++",
        code: "cpp",
        extensions: &["cc", "cpp", "cxx", "c++", "C"],
        compile: Some((
            "g++ -std=gnu++20 -O2 -DONLINE_JUDGE -w -fmax-errors=1 -o {binary} {sources} -lm -pthread",
            "--version",
        )),
        run: "{binary}",
        dmoj_executors: "CPP20 CPP17 CPP23 CPP14 CPP11 CLPP20 CLPP17 CLANGX",
        startup_cost: 0,
    },
    Language {
        rank: 1,
        name: "C",
        code: "c",
        extensions: &["c"],
        compile: Some((
            "gcc -std=gnu17 -O2 -DONLINE_JUDGE -w -fmax-errors=1 -o {binary} {sources} -lm -pthread",
            "--version",
        )),
        run: "{binary}",
        dmoj_executors: "C11 C C23 CLANG",
        startup_cost: 0,
    },
    Language {
        rank: 2,
        name: "Python",
        code: "python3",
        extensions: &["py", "py3"],
        compile: None,
        run: "{python} -B {main}",
        dmoj_executors: "PYPY3 PY3",
        startup_cost: 1,
    },
    Language {
        rank: 3,
        name: "Java",
        code: "java",
        extensions: &["java"],
        compile: Some(("javac -encoding UTF-8 -nowarn -Xmaxerrs 1 -d {folder} {java-sources}", "-version")),
        run: "java -Dfile.encoding=UTF-8 -DONLINE_JUDGE=true -XX:+UseSerialGC -Xss64m -cp {folder} {java-class}",
        dmoj_executors: "JAVA JAVA17 JAVA15 JAVA11 JAVA8",
        startup_cost: 2,
    },
    Language {
        rank: 4,
        name: "Rust",
        code: "rust",
        extensions: &["rs"],
        compile: Some((
            "rustc -C opt-level=3 --edition 2021 --cfg ONLINE_JUDGE --crate-name program --cap-lints allow \
             --error-format short -o {binary} {main}",
            "--version",
        )),
        run: "{binary}",
        dmoj_executors: "RUST",
        startup_cost: 0,
    },
];

impl Language {
    pub fn of(file: &Path) -> Option<&'static Self> {
        let extension = file.extension()?.to_str()?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// `C, C++, Java, Python or Rust`, for a message.
    pub fn all_names() -> String {
        let mut names = LANGUAGES.each_ref().map(|language| language.name);
        names.sort_unstable();
        let [others @ .., last] = names;
        format!("{} or {last}", others.join(", "))
    }
}
