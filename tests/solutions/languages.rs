//! Each language is built and run as judges do it.

use crate::sandbox::Sandbox;

#[test]
fn the_jvm_works_under_a_memory_limit() {
    let sandbox = Sandbox::new();
    let source = "public class Main {
        static byte[] garbage;
        public static void main(String[] arguments) {
            var kept = new java.util.ArrayList<byte[]>();
            for (int i = 0; i < 10000; i++) { garbage = new byte[100000]; if (arguments.length > 0) kept.add(garbage); }
            var in = new java.util.Scanner(System.in);
            for (int cases = in.nextInt(); cases > 0; cases--) System.out.println((in.nextInt() & in.nextInt() & 1) == 1 ? \"Vanka\" : \"Tuzik\");
        }
    }";
    sandbox.write("Main.java", source);
    sandbox.shell("javac Main.java").expect(0, &[]);
    let command = "stress puppygm --budget 2 --time-limit 30 --shrink-budget 1ms --memory-limit 256MiB -- java Main";
    sandbox.run(command).expect(0, &["AC"]);
    sandbox.run(&format!("{command} hoard")).expect(1, &["MLE"]);
}

#[test]
fn sources_are_built_in_each_language() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/1.in", "49\n");
    sandbox.write("tests/1.ans", "7\n");
    let c =
        "#include <math.h>\n#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%.0f\", sqrt(n)); }";
    let java = "public class Root { public static void main(String[] a) {
        System.out.println((int) Math.sqrt(new java.util.Scanner(System.in).nextInt())); } }";
    for (name, source) in [("a.c", c), ("a b.cc", c), ("a.java", java), ("a.py", "print(round(int(input()) ** .5))")] {
        let command = format!("run any tests --time-limit 30 -- '{name}'");
        sandbox.write(name, source);
        sandbox.run(&command).expect(0, &["AC"]);
        sandbox.write(name, format!("{source} }}"));
        sandbox.run(&command).expect(1, &[if name == "a.py" { "RE" } else { "does not compile" }]);
    }
    assert_eq!(sandbox.list(""), ["a b.cc", "a.c", "a.java", "a.py", "tests"]);
}

#[test]
fn right_programs_get_the_stack_and_the_memory_that_judges_give() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/1.in", "");
    sandbox.write("tests/1.ans", "1000000\n");
    let deep = "#include <cstdio>
        int depth(int n) { volatile char frame[64] = {1}; return n ? depth(n - 1) + frame[0] : 0; }
        int main() { printf(\"%d\", depth(1000000)); }";
    let forks = "#include <cstdio>\n#include <unistd.h>\n#include <vector>
        int main() { std::vector<char> kept(200 << 20, 1); if (fork() == 0) pause(); usleep(300000); printf(\"%d\", 1000000 * kept[9]); }";
    let java = |body: &str| {
        format!(
            "public class Main {{ static int depth(int n) {{ return n == 0 ? 0 : depth(n - 1) + 1; }}
            public static void main(String[] a) {{ {body} }} }}"
        )
    };
    let large =
        java("var kept = new int[50 << 20]; java.util.Arrays.fill(kept, 1000000); System.out.println(kept[9]);");
    for (name, source) in [("a.cpp", deep), ("a.cpp", forks), ("Main.java", &large)] {
        sandbox.write(name, source);
        sandbox.run(&format!("run any tests --time-limit 30 -- {name}")).expect(0, &["AC"]);
    }
    for (depth, code, phrase) in
        [(500_000, 0, "AC"), (-1, 1, "exit code 1: Exception in thread \"main\" java.lang.StackOverflowError")]
    {
        sandbox.write("Main.java", java(&format!("System.out.println(2 * depth({depth}));")));
        sandbox
            .shell("javac Main.java && stonemill run any tests --time-limit 30 -- java Main")
            .expect(code, &[phrase]);
    }
}
