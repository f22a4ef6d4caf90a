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
    let command =
        "stress puppygm --budget 3tests --time-limit 30 --shrink-budget 1test --memory-limit 256MiB -- java Main";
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
        sandbox.run(&command).expect(1, &["does not compile"]);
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

/// With one test, whose input is 4 and whose answer is 8.
fn with_test() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tests/1.in", "4\n");
    sandbox.write("tests/1.ans", "8\n");
    sandbox
}

#[test]
fn javas_main_class_is_found_among_the_compiled_classes() {
    let sandbox = with_test();
    let main = |number: u32| format!("public static void main(String[] x) {{ System.out.println({number}); }}");
    for source in [
        format!("class Pair {{ }}\n public class Main {{\nclass Edge {{ }}\n{} }}", main(8)),
        format!("/*\nclass Slow {{ {} }}\n*/ package p.q; class Solver {{ {} }}", main(7), main(8)),
        format!("class Test {{ {} }} public class Sum {{ {} }}", main(7), main(8)),
    ] {
        sandbox.write("a.java", source);
        sandbox.run("run any tests --time-limit 30 -- a.java").expect(0, &["AC"]);
    }
}

#[test]
fn a_lone_source_is_built_as_on_an_online_judge() {
    let sandbox = with_test();
    let c = "#include <stdio.h>\n#ifndef ONLINE_JUDGE\n#include \"my/trace.h\"\n#endif\nint main() { puts(\"8\"); }";
    let java = "class A { public static void main(String[] x) {
        System.out.println(System.getProperty(\"ONLINE_JUDGE\") == null ? 7 : 8); } }";
    for (name, source) in [("a.c", c), ("a.cpp", c), ("A.java", java)] {
        sandbox.write(name, source);
        sandbox.run(&format!("run any tests --time-limit 30 -- {name}")).expect(0, &["AC"]);
    }
}

#[test]
fn imports_temporary_files_and_sanitizers_work_when_confined() {
    let sandbox = with_test();
    sandbox.write("helper.py", "EIGHT = 8\n");
    sandbox.write(
        "a.py",
        "import helper, tempfile\nwith tempfile.NamedTemporaryFile('w+') as f:\n    print(helper.EIGHT, file=f, flush=True)\n    print(open(f.name).read())",
    );
    sandbox.write(
        "a.c",
        "#include <stdio.h>\nint main() { FILE *f = tmpfile(); fputc('8', f); rewind(f); putchar(fgetc(f)); fclose(f); }",
    );
    sandbox.write(
        "A.java",
        "import java.nio.file.*; class A { public static void main(String[] x) throws Exception {
            System.out.println(Files.readString(Files.writeString(Files.createTempFile(\"a\", \"b\"), \"8\"))); } }",
    );
    sandbox.shell("gcc -fsanitize=address,undefined a.c -o sanitized && javac A.java").expect(0, &[]);
    for program in ["a.py", "python3 a.py", "pypy3 a.py", "a.c", "./sanitized", "java A"] {
        let command = format!("stonemill run any tests --time-limit 30 -- {program}");
        sandbox.shell(&command).expect(0, &["AC"]);
        sandbox.shell_without_rights(&format!("./{command}")).expect(0, &["AC"]);
    }
    assert!(!sandbox.path("__pycache__").exists());
}

#[test]
fn time_and_memory_cannot_be_hidden_from_the_judge() {
    let sandbox = with_test();
    let start = "#define _GNU_SOURCE\n#include <signal.h>\n#include <stdio.h>\n#include <sys/mman.h>
        #include <sys/wait.h>\n#include <time.h>\n#include <unistd.h>\nchar block[1 << 20] = {1};\nint main() {";
    // The time of a child that nobody waits for is missing from its parent's.
    let children = "signal(SIGCHLD, SIG_IGN);
        for (int i = 0; i < 8; i++) { if (!fork()) { while (clock() < CLOCKS_PER_SEC / 4); _exit(0); } wait(0); }";
    let in_files = "for (int i = 0; i < 300; i++) write(memfd_create(\"m\", 0), block, sizeof block); sleep(1);";
    for (body, options, verdict) in
        [(children, "--clock cpu --time-limit 1", "TLE"), (in_files, "--memory-limit 64MiB --time-limit 30", "MLE")]
    {
        sandbox.write("a.c", format!("{start} {body} puts(\"8\"); }}"));
        sandbox.run(&format!("run any tests {options} -- a.c")).expect(1, &[verdict]);
    }
    sandbox.write("hog.py", "import time\nheld = [b'x' * (1 << 20) for _ in range(2300)]\ntime.sleep(30)\n");
    sandbox.run("run any tests --checker hog.py -- echo 8").expect(2, &["FAIL", "memory"]);
}

#[test]
fn sanitizers_find_what_a_plain_build_gets_away_with() {
    let sandbox = with_test();
    let source = |body: &str| format!("#include <cstdio>\nint main(int n, char **) {{ {body} puts(\"8\"); }}");
    sandbox.write("right.cpp", source(""));
    sandbox.run("run any tests --sanitize --time-limit 10 -- right.cpp").expect(0, &["AC"]);
    for (body, finding) in [
        ("volatile int most = 2147483647; most = most + n;", "signed integer overflow"),
        ("volatile int *old = new int[8]; delete[] old; n = old[5];", "heap-use-after-free"),
    ] {
        sandbox.write("a.cpp", source(body));
        sandbox.run("run any tests --time-limit 10 -- a.cpp").expect(0, &["AC"]);
        sandbox.run("run any tests --sanitize --time-limit 10 -- a.cpp").expect(1, &["RE", finding]);
    }
}

#[test]
#[ignore = "it needs five more compilers: make test-languages"]
fn the_further_languages_are_built_and_run_confined() {
    let sandbox = with_test();
    for (name, source) in [
        ("a.go", "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(2 * n) }\n"),
        (
            "a.cs",
            "using System; class A { static void Main() { Console.WriteLine(2 * int.Parse(Console.ReadLine())); } }",
        ),
        ("a.hs", "main :: IO ()\nmain = readLn >>= \\n -> print (2 * n :: Int)\n"),
        ("a.js", "console.log(2 * require('fs').readFileSync(0, 'utf8'))"),
        ("a.kt", "fun main() { println(2 * readLine()!!.toInt()) }"),
    ] {
        let command = format!("run any tests --time-limit 30 -- {name}");
        sandbox.write(name, source);
        sandbox.run(&command).expect(0, &["AC"]);
        sandbox.write(name, format!("{source} }}"));
        sandbox.run(&command).expect(1, &["does not compile"]);
    }
    assert_eq!(sandbox.list(""), ["a.cs", "a.go", "a.hs", "a.js", "a.kt", "tests"]);
}
