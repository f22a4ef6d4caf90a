//! The examples of the README and the guide, and the help.

use crate::sandbox::Sandbox;

/// Whether `printed` is the lines `shown`, in order and with nothing else. Within a line `...` stands
/// for any text, and as a line of its own for any lines.
fn is_as_shown(printed: &str, shown: &str) -> bool {
    let pattern = |line: &str| match line {
        "..." => "(.*\n)*".to_owned(),
        _ => line.split("...").map(regex::escape).collect::<Vec<_>>().join(".*") + "\n",
    };
    regex::Regex::new(&format!("^{}$", shown.lines().map(pattern).collect::<String>())).unwrap().is_match(printed)
}

#[test]
fn an_example_must_match_whole_and_in_order() {
    let printed = "a 1 b\n2\n2\nc\n";
    for shown in ["a 1 b\n2\n2\nc", "a ... b\n...\nc", "...\n2\n..."] {
        assert!(is_as_shown(printed, shown), "{shown}");
    }
    for shown in ["", "2", "a 1 b\n2\nc", "c\n...\na 1 b", "b ... a\n...", "a ... c", "a . b\n..."] {
        assert!(!is_as_shown(printed, shown), "{shown}");
    }
}

/// Runs each `$` line of each `console` block, and checks the lines after it.
#[cfg(target_os = "linux")]
fn run_examples(page: &str) {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/data"), sandbox.path("data")).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() >= 8);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        // The same commands, on a thousandth of the data, with the binary that is already built.
        let command = command
            .replace("--size 4G", "--size 4M")
            .replace("--size 1G", "--size 1M")
            .replace("bench io", "bench io --size 1M");
        let command = command.replace("cargo run --release --", "stonemill");
        let fails =
            shown.starts_with("WA") || shown.contains("\nmismatch: ") || shown.starts_with("stonemill: <stdin>:");
        let printed = sandbox.shell(&format!("exec 2>&1; {command}")).expect(fails.into(), &[]).stdout;
        assert!(is_as_shown(&printed, shown), "$ {command}\n{printed}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_readmes_examples_work() {
    run_examples(include_str!("../../README.md"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_guides_examples_work() {
    run_examples(include_str!("../../docs/your-own-problem.md"));
}

#[test]
fn every_command_has_examples_a_manual_page_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.run("man -o pages").ok();
    let completions = ["bash", "zsh", "fish"].map(|shell| sandbox.run(&format!("completions {shell}")).ok());
    for command in
        "solve,explain,gen,validate,check,run,cut,split,stress,package,loadtest,bench,bench io,completions,man"
            .split(',')
    {
        sandbox.run(&format!("{command} --help")).expect(0, &["Examples:", &format!("  stonemill {command} ")]);
        assert!(sandbox.read(&format!("pages/stonemill-{}.1", command.replace(' ', "-"))).contains(".TH"));
        assert!(completions.iter().all(|script| command.split(' ').all(|word| script.contains(word))));
    }
}

#[test]
fn the_help_goes_by_job_and_only_its_long_form_has_the_tuning() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").expect(0, &["Test a judge:\n  package", "\n  bench io "]).stdout;
    assert!(!help.contains('\x1b'));
    for flag in ["--kernel", "--io ", "--threads"] {
        assert!(!sandbox.run("solve -h").ok().contains(flag) && sandbox.run("solve --help").ok().contains(flag));
    }
}
