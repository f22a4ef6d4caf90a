//! The released flags and exit codes. Changing a line needs an upgrade step in `CHANGELOG.md`.

use crate::sandbox::Sandbox;

/// Between them, these use every flag in each of its spellings, every value that a flag can take,
/// and every exit code. Each is a code, and a line for the shell.
const ANY_SYSTEM: &[(i32, &str)] = &[
    (0, "stonemill --help && stonemill -h && stonemill --version && stonemill -V && stonemill help solve"),
    (2, "stonemill"),
    (0, "stonemill solve puppygm in -o a --threads 2 --io auto --kernel auto --stats -q && cmp a ans"),
    (0, "stonemill solve PUPPYGM - --output b --io mmap --kernel portable --quiet <in && cmp b ans"),
    (0, "stonemill solve puppygm in --io read | cmp - ans"),
    (0, "stonemill solve puppygm in --kernel avx2 2>&1 | grep -E 'Tuzik|cannot run the avx2'"),
    (0, "stonemill solve puppygm in --kernel neon 2>&1 | grep -E 'Tuzik|cannot run the neon'"),
    (1, "stonemill solve puppygm bad"),
    (2, "stonemill solve puppygm missing"),
    (0, "stonemill explain ankgame 1 1 2 && stonemill explain seqnim 1"),
    (1, "stonemill explain ankgame 0"),
    (2, "stonemill explain puppygm 1"),
    (0, "stonemill gen ankgame --profile dups --seed 1 --cases 2 --max-n 3 --max-value 4 -o c --answers d -q"),
    (0, "stonemill gen seqnim --size 1k --output e --threads 2 --quiet && stonemill gen puppygm --list"),
    (2, "stonemill gen ankgame --cases 0"),
    (0, "stonemill validate puppygm in --limits contest --threads 2 --io read --kernel portable"),
    (1, "stonemill validate puppygm bad --limits none"),
    (2, "stonemill validate puppygm missing"),
    (0, "stonemill validate puppygm --protocol testlib --testset t --group 1 --testOverviewLogFileName f <in"),
    (3, "stonemill validate puppygm --protocol testlib <bad"),
    (42, "stonemill validate puppygm --protocol kattis <in"),
    (43, "stonemill validate puppygm --protocol kattis <bad"),
    (2, "stonemill validate puppygm --protocol kattis --threads 0 <in"),
    (0, "stonemill check puppygm in ans ans --threads 2 --io read --kernel portable"),
    (1, "stonemill check puppygm in bad"),
    (2, "stonemill check puppygm bad ans"),
    (0, "stonemill check puppygm --protocol testlib --testset t --group 1 in ans ans g -appes"),
    (1, "stonemill check puppygm --protocol testlib in bad ans"),
    (2, "stonemill check puppygm --protocol testlib in missing ans"),
    (3, "stonemill check puppygm --protocol testlib in ans bad"),
    (42, "stonemill check puppygm --protocol kattis in ans . case_sensitive <ans"),
    (43, "stonemill check puppygm --protocol kattis in ans . <bad"),
    (2, "stonemill check puppygm --protocol kattis in bad . <ans"),
    (0, "for to in kattis bapc domjudge dmoj oj; do stonemill package puppygm --format $to -o $to || exit; done"),
    (0, "stonemill package puppygm --format oj --output h --seed 1 --load 1k"),
    (2, "stonemill package puppygm --format oj -o in"),
    (0, "stonemill bench puppygm --size 1k --profile edges --dir . --runs 1 --threads 1 --cold --json --svg i"),
    (0, "stonemill bench puppygm in --runs 1 --markdown"),
    (1, "stonemill bench puppygm bad"),
    (2, "stonemill bench puppygm missing"),
    (0, "for shell in bash elvish fish powershell zsh; do stonemill completions $shell || exit; done"),
    (0, "stonemill man && stonemill man -o j && stonemill man --output k"),
    // Since 35ed671.
    (0, "stonemill split puppygm in -o set --cases 1 --answers -q --threads 1 --io read --kernel portable"),
    (0, "stonemill split puppygm in --output m --size 1k --quiet && stonemill explain puppygm in --case 1"),
    (0, "stonemill cut puppygm in --case 1- -o n -q && stonemill cut puppygm --case 1-1 --output n --quiet <in"),
    (2, "stonemill cut puppygm in --case 2"),
    (0, "stonemill solve puppygm set -o outputs --glob '*.in' --shard 1/1 --suffix .out --strict"),
    (0, "stonemill validate puppygm set --group 1 --glob '*.in' --shard 1/1 --suffix .ans --strict --json --junit o"),
    (0, "stonemill check any set outputs --tolerance 1e-6 --shard 1/1 --strict --json --junit o"),
    (1, "stonemill check puppygm in bad --list 1 --save p"),
    (0, "echo 'INT(1, 9, n) NEWLINE' > s.ctd && stonemill gen s.ctd --set n=3 | stonemill validate s.ctd"),
    (
        0,
        "stonemill package puppygm --format flat -o q --test-size 1k --time-limit 2 --memory-limit 1G --output-limit 9M",
    ),
    (0, "stonemill bench puppygm in --runs 1 --rows mmap,read,pipe,scan,portable,solve,write --no-check"),
    (0, "stonemill bench io in --method mmap,read,pipe --block 4KiB --threads 1 --runs 1 --markdown --svg r"),
    (0, "stonemill bench io --size 8KiB --method direct,uring,uring-direct --block 4KiB --depth 1 --runs 1 --cold"),
    (0, "stonemill bench io --size 8KiB --method write,write-sync,write-direct --block 4KiB --dir . --budget 9 --json"),
    (0, "stonemill loadtest puppygm --only 'time-u*' --submit 'sh -c \"echo AC\"' --rate 99 --submissions 2 --idle 1"),
    (1, "stonemill loadtest puppygm --only 'time-u*' --submit 'sh -c \"echo WA\"' --concurrency 1 --json --svg s"),
    (2, "stonemill loadtest puppygm --clics x --problem-id a --language cpp=b --timeout 1 --max-time 1"),
    (
        2,
        "stonemill loadtest puppygm --dmoj 0 --judge-config missing --judges 1 --time-limit 1 --memory-limit 1G --output-limit 9M",
    ),
];

/// These run other programs.
const LINUX: &[(i32, &str)] = &[
    (0, "stonemill stress puppygm --time-limit 30 --memory-limit 1G --seed 1 --budget 1ms --jobs 2 -- ./right"),
    (1, "stonemill stress puppygm --shrink-budget 1ms --save l --json -- false"),
    (2, "stonemill stress puppygm -- ./missing"),
    (0, "stonemill bench puppygm in --runs 1 --vs ./right --time-limit 30"),
    (1, "stonemill bench puppygm in --runs 1 --vs false"),
    // Since 35ed671.
    (
        0,
        "stonemill run any set -o t --time-limit 30 --clock cpu --memory-limit 1G --output-limit 1M --jobs 1 -q -- ./right",
    ),
    (1, "stonemill run puppygm set --output u --clock wall --tolerance 0.1 --strict --json --junit o --quiet -- false"),
    (2, "stonemill run any set --checker \"sh -c 'exit 3'\" -- true"),
    (0, "stonemill stress s.ctd --reference cat --checker true --clock cpu --time-limit 30 --budget 1ms -- tail"),
    (1, "stonemill stress any --reference cat --generator echo --tolerance 0.1 --shrink-budget 1ms -- true"),
    (0, "stonemill bench io in --method read --runs 1 --vs cat --time-limit 30"),
];

#[test]
fn every_flag_and_exit_code_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "1\n1 2\n");
    sandbox.write("ans", "Tuzik\n");
    sandbox.write("bad", "x\n");
    sandbox.write("right", "#!/bin/sh\nexec stonemill solve puppygm\n");
    sandbox.shell("chmod +x right").ok();
    for &(code, line) in ANY_SYSTEM.iter().chain(LINUX.iter().filter(|_| cfg!(target_os = "linux"))) {
        let ran = sandbox.shell(line);
        // A flag that has gone is exit 2 as well.
        assert!(ran.code == Some(code) && !ran.stderr.contains("unexpected argument"), "{line}: {ran:?}");
    }
}
