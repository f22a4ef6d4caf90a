//! The user's table of languages, and the cache of built programs.

#![cfg(target_os = "linux")]

use crate::kattis::{DOUBLES, WRAPS, package};
use crate::sandbox::Sandbox;

/// A language whose compiler copies the source, and notes that in `log/builds`.
fn with_language() -> Sandbox {
    let sandbox = package(&[("submissions/accepted/a.copy", DOUBLES)]);
    sandbox.write("log/builds", "");
    let compile = format!("sh -c 'echo >> {}; cp $0 $1' {{mainfile}} {{binary}}", sandbox.path("log/builds").display());
    set_table(&sandbox, &format!("copy:\n  name: Copy\n  files: '*.copy'\n  compile: {compile}\n  run: sh {{binary}}"));
    sandbox
}

fn set_table(sandbox: &Sandbox, table: &str) {
    sandbox.write(sandbox.home.path().join("stonemill/languages.yaml").to_str().unwrap(), table);
}

fn builds(sandbox: &Sandbox) -> usize {
    sandbox.read("log/builds").len()
}

#[test]
fn a_program_is_built_once_for_each_content() {
    let sandbox = with_language();
    for package in ["p", "p", "p.zip"] {
        sandbox.run(&format!("run {package} --writable log")).expect(0, &["1 of 1"]);
        assert_eq!(builds(&sandbox), 1);
    }
    sandbox.write("p/submissions/accepted/a.copy", WRAPS);
    sandbox.run("run p --writable log").expect(1, &["WA"]);
    assert_eq!(builds(&sandbox), 2);
}

#[test]
fn a_damaged_entry_is_built_again() {
    let sandbox = with_language();
    sandbox.run("run p --writable log").expect(0, &[]);
    sandbox.shell("find $XDG_CACHE_HOME/stonemill/entries -type f ! -name '.*' -exec truncate -s 3 {} +").ok();
    sandbox.run("run p --writable log").expect(0, &["1 of 1"]);
    assert_eq!(builds(&sandbox), 2);
}

#[test]
fn the_cache_keeps_to_its_bound_and_drops_the_oldest() {
    let sandbox = with_language();
    let run = |version: usize, size: &str| {
        sandbox.write("p/submissions/accepted/a.copy", format!("{DOUBLES} # {version} {}", "x".repeat(100_000)));
        sandbox.shell(&format!("STONEMILL_CACHE_SIZE={size} stonemill run p --writable log")).expect(0, &[]);
        builds(&sandbox)
    };
    // An entry holds the source and its copy, so two fit.
    assert_eq!([1, 2, 1, 3, 1, 2].map(|version| run(version, "500K")), [1, 2, 2, 3, 3, 4]);
    assert_eq!([1, 1].map(|version| run(version, "0")), [5, 6]);
    sandbox.shell("STONEMILL_CACHE_SIZE=lots stonemill run p").expect(2, &["STONEMILL_CACHE_SIZE"]);
}

#[test]
fn the_table_overrides_removes_and_is_checked() {
    let sandbox = package(&[("submissions/accepted/a.sh", DOUBLES)]);
    for (table, code, phrase) in [
        ("shell: {run: echo 2}", 1, "WA on secret"),
        ("shell:", 1, "a.sh: not run"),
        ("shell: {run: 'sh {main}'}", 2, "{main}"),
        ("shell: {runs: sh}", 2, "runs"),
        ("own: {name: Own}", 2, "languages.yaml: own"),
    ] {
        set_table(&sandbox, table);
        sandbox.run("run p").expect(code, &[phrase]);
    }
}
