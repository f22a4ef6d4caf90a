//! A package's probes, built and run. `tests/live.py` has a real judge give their verdicts.

use crate::sandbox::{PROBLEMS, Sandbox};

#[test]
fn a_probe_is_right_and_acts_only_on_the_first_tests_and_on_new_ones() {
    for problem in PROBLEMS {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("package {problem} --format oj --output-limit 4MiB --test-size 1M -o p")).ok();
        sandbox.run(&format!("gen {problem} --seed 99 -o p/test/new.in --answers p/test/new.out")).ok();
        sandbox.shell("g++ -O2 -Wall -Werror -o probe p/probes/output-under.cpp").ok();
        let mut padded = Vec::new();
        for name in sandbox.list("p/test").iter().filter_map(|name| name.strip_suffix(".in")) {
            let printed = sandbox.shell(&format!("sed 's/$/\\r/' p/test/{name}.in | ./probe")).ok();
            let padding = printed.strip_prefix(&sandbox.read(&format!("p/test/{name}.out"))).unwrap();
            assert!(padding.is_empty() || padding.trim().is_empty() && printed.len().abs_diff(3 << 20) < 4096);
            padded.extend((!padding.is_empty()).then(|| name.to_owned()));
        }
        assert_eq!(padded, ["000-sample", "001-corners", "new"]);
    }
}
