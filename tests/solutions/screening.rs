//! `stress` with its fork servers: coverage leads to a deep mistake, and no way of running a program changes a verdict.

use crate::sandbox::{Ran, Sandbox};

fn stress(sandbox: &Sandbox, reference: &str, solution: &str, tests: u32) -> Ran {
    let options = format!("--budget {tests}tests --shrink-budget 200tests --time-limit 2 --clock cpu --json --save f");
    sandbox.run(&format!("stress five.ctd --reference {reference} {options} -- {solution}"))
}

fn with_five_numbers() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("five.ctd", "REP(5, SPACE) INT(0, 30) END NEWLINE");
    sandbox.write("right.py", "print(sum(map(int, input().split())))");
    sandbox
}

#[test]
fn coverage_leads_to_five_things_at_once() {
    let sandbox = with_five_numbers();
    let program = |body: &str| {
        let read = "int a[5]; for (int i = 0; i < 5; i++) scanf(\"%d\", a + i);";
        format!(
            "#include <stdio.h>\nvolatile int depth;\nint main(void) {{ {read} {body} printf(\"%d\\n\", depth == 5); }}"
        )
    };
    sandbox.write("right.c", program(""));
    // One test in 29 million gets through.
    sandbox.write("wrong.c", program("while (depth < 5 && a[depth] * (depth + 7) % 31 == 1) depth++;"));
    stress(&sandbox, "right.c", "wrong.c", 100_000).expect(1, &["WA"]);
    assert_eq!(sandbox.read("f/failure.in"), "9 4 7 28 17\n");
}

#[test]
fn a_right_python_program_passes_however_it_reads_prints_and_ends() {
    let sandbox = with_five_numbers();
    sandbox.write("helper.py", "import sys\nWORDS = sys.stdin.read().split()");
    let programs = [
        "print(sum(map(int, open(0).read().split())))",
        "import os\nos.write(1, b'%d\\n' % sum(map(int, os.read(0, 99).split())))\nos._exit(0)",
        "import threading\nthreading.Thread(target=lambda: print(sum(map(int, input().split())))).start()",
        "import atexit\nwords = input().split()\natexit.register(lambda: print(sum(map(int, words))))",
        "import helper, sys\nprint(sum(map(int, helper.WORDS)))\nsys.stdout.close()",
        "import math\nmath.total = getattr(math, 'total', 0) + sum(map(int, input().split()))\nprint(math.total)",
    ];
    for program in programs {
        sandbox.write("mine.py", program);
        let report = stress(&sandbox, "right.py", "mine.py", 40).expect(0, &[]).json();
        assert_eq!(report["tests"], 40, "{program}");
    }
}

#[test]
fn a_failure_that_screening_meets_gets_the_judges_verdict() {
    let sandbox = with_five_numbers();
    for (mistake, verdict) in [("total += 1", "WA"), ("raise ValueError", "RE"), ("while True: pass", "TLE")] {
        let program = format!(
            "a = list(map(int, input().split()))\ntotal = sum(a)\nif a[1] - a[3] == 23:\n  {mistake}\nprint(total)"
        );
        sandbox.write("mine.py", program);
        let report = stress(&sandbox, "right.py", "mine.py", 5000).expect(1, &[]).json();
        assert_eq!(report["verdict"], verdict);
    }
}

#[test]
fn a_budget_of_tests_gives_the_same_search_each_time() {
    let sandbox = with_five_numbers();
    sandbox.write("mine.py", "a = list(map(int, input().split()))\nprint(sum(a) + (a[0] * a[1] == 23 * a[2] > 0))");
    let found = [(); 2].map(|()| stress(&sandbox, "right.py", "mine.py", 20_000).expect(1, &[]).json());
    assert!(found[0]["tests"] == found[1]["tests"] && found[0]["found_in"] == found[1]["found_in"], "{found:?}");
}
