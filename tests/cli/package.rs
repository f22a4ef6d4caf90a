//! `package`. `tests/judges.sh` loads the packages into the judges' own tools.

use crate::sandbox::Sandbox;

#[test]
fn each_format_has_its_files() {
    let sandbox = Sandbox::new();
    for (format, file, phrase) in [
        ("kattis", "data/secret/subtask2/testdata.yaml", "accept_score: 30"),
        ("bapc", "statement/problem.en.tex", "Pavel Sheftelevich"),
        ("dmoj", "init.yml", "points: 44"),
        ("oj", "test/000-sample.out", "Vanka"),
    ] {
        sandbox.run(&format!("package puppygm --format {format} -o {format}")).ok();
        assert!(sandbox.read(&format!("{format}/{file}")).contains(phrase), "{format}");
        assert!(sandbox.read(&format!("{format}/input_validators/validate.cpp")).contains("MAX_PILE = 10000;"));
        sandbox.run(&format!("validate puppygm {format}")).expect(0, &["stonemill: valid: "]);
    }
    for settings in ["kattis/problem.yaml", "bapc/data/sample/test_group.yaml", "bapc/data/secret/test_group.yaml"] {
        assert!(sandbox.read(settings).contains("case_sensitive"), "{settings}");
    }
    assert_eq!(
        sandbox.list("kattis/submissions"),
        ["accepted", "partially_accepted", "run_time_error", "time_limit_exceeded", "wrong_answer"]
    );
}

#[test]
fn the_same_seed_gives_the_same_zip() {
    let sandbox = Sandbox::new();
    let zips = [1, 1, 2].map(|seed| {
        sandbox.run(&format!("package seqnim --format domjudge --seed {seed} -o a.zip")).ok();
        std::fs::read(sandbox.path("a.zip")).unwrap()
    });
    assert!(zips[0] == zips[1] && zips[0] != zips[2]);
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(&zips[0])).unwrap();
    assert_eq!(archive.by_name("problem.yaml").unwrap().last_modified(), Some(zip::DateTime::default()));
    assert_eq!(
        std::io::read_to_string(archive.by_name("domjudge-problem.ini").unwrap()).unwrap(),
        "name=Sequential Nim\ntimelimit=1\n"
    );
}

#[test]
fn load_changes_the_statement_the_validator_and_the_limits() {
    let sandbox = Sandbox::new();
    sandbox.run("package puppygm --format oj --load 40M -o p").ok();
    let loads = sandbox.list("p/test").into_iter().filter(|name| name.contains("load") && name.ends_with(".in"));
    let bytes: usize = loads.map(|name| sandbox.read(&format!("p/test/{name}")).len()).sum();
    assert!(bytes.abs_diff(40_000_000) < 800_000);
    assert!(sandbox.read("p/statement.md").contains("1 ≤ T ≤ 2100000"));
    assert!(sandbox.read("p/input_validators/validate.cpp").contains("MAX_CASES = 2100000;"));
    assert!(sandbox.read("p/limits.yml").contains("output_mib: 24"));
    assert_eq!(sandbox.list("p/submissions/accepted"), ["fast.cpp"]);
    sandbox.run("package puppygm --format kattis --load 1T -o q").expect(2, &["--load must be"]);
}

#[test]
fn a_package_appears_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("out/full/keep", "");
    sandbox.run("package puppygm --format oj -o out/full").expect(2, &["not empty: it holds keep"]);
    sandbox.shell("ulimit -f 100; stonemill package ankgame --format oj -o out/p").expect(2, &["cannot write"]);
    sandbox
        .shell("ulimit -f 100; stonemill package ankgame --format domjudge -o out/p.zip")
        .expect(2, &["cannot write"]);
    let mut child = sandbox.spawn("package puppygm --format oj --load 20G -o out/p");
    sandbox.wait_for_draft(&child, "out");
    sandbox.signal(&child, "INT");
    child.wait().unwrap();
    assert_eq!((sandbox.list("out"), sandbox.list("out/full")), (vec!["full".to_owned()], vec!["keep".to_owned()]));
}

#[test]
fn an_empty_folder_is_filled_and_not_replaced() {
    let sandbox = Sandbox::new();
    let script = "
        set -e; mkdir -m 710 d; cd d; before=$(ls -din . | cut -d ' ' -f 1-2)
        (ulimit -f 1; ! stonemill package puppygm --format kattis -o . 2>/dev/null); test -z \"$(ls -A)\"
        stonemill package puppygm --format kattis -o . >/dev/null
        test \"$before\" = \"$(ls -din . | cut -d ' ' -f 1-2)\"; ls -A";
    let listed = sandbox.shell(script).ok();
    assert!(listed.contains("problem.yaml") && !listed.contains(".stonemill"), "{listed}");
    sandbox
        .shell("mkdir Two; cd Two; stonemill package puppygm --format bapc -o .")
        .expect(0, &["which \"Two\" is not"]);
}

#[test]
fn a_kattis_zip_holds_the_packages_folder() {
    let sandbox = Sandbox::new();
    for (format, name, root) in
        [("kattis", "nuts.kpp", "nuts/"), ("bapc", "nuts2.ZIP", "nuts2/"), ("kattis", "...zip", "puppygm/")]
    {
        sandbox.run(&format!("package puppygm --format {format} -o {name}")).expect(0, &[]);
        let mut archive = zip::ZipArchive::new(std::fs::File::open(sandbox.path(name)).unwrap()).unwrap();
        assert!(archive.file_names().all(|name| name.unwrap().starts_with(root)), "{name}");
        assert!(archive.by_name(&format!("{root}problem.yaml")).is_ok());
    }
}

#[test]
fn a_flat_zip_has_its_tests_numbered_from_one_at_its_root() {
    let sandbox = Sandbox::new();
    sandbox.run("package puppygm --format flat --test-size 40M -o p.zip").expect(0, &["with 15 tests"]);
    let mut archive = zip::ZipArchive::new(std::fs::File::open(sandbox.path("p.zip")).unwrap()).unwrap();
    assert!((1..=15).all(|number| ["in", "out"].iter().all(|end| archive.by_name(&format!("{number}.{end}")).is_ok())));
    assert!(archive.by_name("15.in").unwrap().size().abs_diff(40_000_000) < 800_000);
    sandbox.run("run any p.zip --time-limit 60 -- stonemill solve puppygm").expect(0, &["15 tests, 15 AC"]);
}

#[test]
fn the_limits_that_are_given_reach_every_file() {
    let sandbox = Sandbox::new();
    let limits = "--time-limit 2.5 --memory-limit 512MiB --output-limit 16MiB";
    sandbox.run(&format!("package puppygm --format kattis --load 30k --test-size 10k {limits} -o p")).ok();
    for (file, phrase) in [
        (".timelimit", "2.5\n"),
        ("problem.yaml", "memory: 512\n  output: 16"),
        ("problem_statement/problem.en.tex", "2.5 seconds, 512 MiB of memory and 16 MiB"),
        ("probes/time-over.cpp", "AMOUNT = 3.75;"),
        ("probes/memory-under.cpp", "AMOUNT = 384;"),
        ("probes/output-over.cpp", "AMOUNT = 20;"),
    ] {
        assert!(sandbox.read(&format!("p/{file}")).contains(phrase), "{file}");
    }
    assert_eq!(sandbox.list("p/data/secret/subtask3").iter().filter(|name| name.contains("load")).count(), 6);
    for (options, phrase) in [
        ("--test-size 2G", "--test-size must be from 1 kB to 1.0 GB"),
        ("--test-size 5M --output-limit 1MiB", "--output-limit is 1 MiB"),
        ("--memory-limit 256", "from 16MiB"),
        ("--time-limit 1ms", "from 100ms"),
    ] {
        sandbox.run(&format!("package puppygm --format oj {options} -o q")).expect(2, &[phrase]);
    }
}
