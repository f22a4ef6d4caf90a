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

/// Each is a right solution of "print twice the number", in a style that a frame could break.
const RIGHT: [(&str, &str); 3] = [
    (
        "a.cpp",
        "\u{feff}#include <iostream>\r\n#define int long long\r\nint y1, link, stat[9];\r\nchar unused[20 << 20];\r\n\
         signed main() { std::ios::sync_with_stdio(0); std::cin >> y1; std::cout << 2 * y1 + unused[y1] << '\\n'; }",
    ),
    (
        "a.c",
        "#include <stdio.h>\nint n;\nvoid write(int x) { printf(\"%d\\n\", x); }\nint main() { scanf(\"%d\", &n); write(2 * n); }",
    ),
    (
        "a.py",
        "from __future__ import annotations\nimport sys\ntime = os = 'é\\'\"'\nif __name__ == '__main__':\n    print(2 * int(open(0).read()))\n    sys.exit()",
    ),
];

#[cfg(target_os = "linux")]
#[test]
fn the_probes_around_any_solution_get_their_verdicts_from_run() {
    for (name, source) in RIGHT {
        let sandbox = Sandbox::new();
        sandbox.write("p/problem.yaml", "limits: {memory: 192, output: 1}\n");
        sandbox.write("p/.timelimit", "1");
        sandbox.write(&format!("p/submissions/accepted/{name}"), source);
        for (test, number) in [("1", 4), ("2", 50)] {
            sandbox.write(&format!("p/data/secret/{test}.in"), format!("{number}\n"));
            sandbox.write(&format!("p/data/secret/{test}.ans"), format!("{}\n", 2 * number));
        }
        let judge = r#"stonemill run p --json -- "$1" 2>&1 | grep -oE '"verdict":"[A-Z]+"' | head -1 | cut -d'"' -f4 | grep . || echo CE"#;
        sandbox.write("judge", judge);
        // Waiting for the probe that sleeps would only take time.
        let report = sandbox
            .run("loadtest p --only '[a-rt-z]*.*' --only 'stderr.*' --submit 'sh judge' --json")
            .expect(0, &[])
            .json();
        assert_eq!(report["submissions"].as_array().unwrap().len(), if name == "a.py" { 12 } else { 13 });

        sandbox.run("loadtest p --only 'exit-code.*' --submit 'sh -c \"cp $0 .; echo RE\"'").ok();
        let probe = name.replace("a.", "exit-code.");
        let ran = sandbox.run(&format!("run p --json -- {probe}"));
        let tests = ran.json()["tests"].as_array().unwrap().clone();
        assert_eq!(Vec::from_iter(tests.iter().map(|test| test["verdict"].as_str().unwrap())), ["RE", "AC"]);
    }
}
