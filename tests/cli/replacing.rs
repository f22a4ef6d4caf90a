//! A file that is replaced stays its owner's, and is replaced whole or not at all.

use std::os::unix::fs::MetadataExt;

use crate::sandbox::{NOBODY, Sandbox};

/// Each writes the file `out/f`, whose text then starts like this.
const WRITERS: [(&str, &str); 5] = [
    ("solve puppygm a.in -o out/f", "Tuzik\n"),
    ("gen puppygm --cases 9 -o out/f --answers b.ans", "9\n"),
    ("check puppygm --protocol testlib a.in a.ans a.ans out/f", "1 right answer"),
    ("validate puppygm --protocol testlib --testOverviewLogFileName out/f < a.in", "\"T\": min-value-hit\n"),
    ("package puppygm --format domjudge -o out/f", "PK"),
];

fn with_old_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1\n1 2\n");
    sandbox.write("a.ans", "Tuzik\n");
    sandbox.write("out/f", "this is the old text");
    sandbox
}

/// Asserts the new text, and that nothing else is left. Gives the owner, the group and the mode.
#[track_caller]
fn written(sandbox: &Sandbox, start: &str) -> (u32, u32, u32) {
    let text = String::from_utf8_lossy(&std::fs::read(sandbox.path("out/f")).unwrap()).into_owned();
    assert!(text.starts_with(start) && !text.contains("old text"), "{text:.100}");
    assert_eq!(sandbox.list("out"), ["f"]);
    let metadata = sandbox.path("out/f").metadata().unwrap();
    (metadata.uid(), metadata.gid(), metadata.mode() & 0o7777)
}

#[test]
fn the_owner_the_mode_and_extended_attributes_are_kept() {
    for (command, start) in WRITERS {
        let sandbox = with_old_file();
        let path = sandbox.path("out/f");
        if sandbox.is_root() {
            std::os::unix::fs::chown(&path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let attribute = xattr::set(&path, "user.origin", b"jury").ok().map(|()| b"jury".to_vec());
        let old = path.metadata().unwrap();
        sandbox.shell(&format!("chmod 600 out/f; ln out/f link; stonemill {command}")).expect(0, &[]);
        assert_eq!(written(&sandbox, start), (old.uid(), old.gid(), 0o600), "{command}");
        assert_eq!(xattr::get(&path, "user.origin").unwrap_or_default(), attribute);
        assert_eq!(sandbox.read("link"), "this is the old text");
    }
}

#[test]
fn a_file_that_could_only_be_written_in_place_is_refused() {
    // In a folder with the sticky bit, only its owner may replace a file.
    for mode in ["555", "1777"] {
        let sandbox = with_old_file();
        if mode == "1777" && !sandbox.is_root() {
            continue;
        }
        sandbox.shell(&format!("chmod 666 out/f; chmod {mode} out")).ok();
        for (command, _) in WRITERS {
            let ran = sandbox.shell_without_rights(&format!("./stonemill {command}"));
            assert!(ran.code >= Some(2) && ran.stderr.contains("out/f: cannot write"), "{mode}: {command}: {ran:?}");
            assert_eq!((&sandbox.read("out/f")[..], sandbox.list("out").len()), ("this is the old text", 1));
        }
        sandbox.shell("chmod 755 out").ok();
    }
}

#[test]
fn a_protected_file_is_refused() {
    let sandbox = with_old_file();
    sandbox.shell("chmod 444 out/f; chmod 777 out").ok();
    let ran = sandbox.shell_without_rights("./stonemill solve puppygm a.in -o out/f");
    ran.expect(2, &["out/f: cannot write: Permission denied"]);
    assert_eq!(sandbox.read("out/f"), "this is the old text");
}

#[test]
fn files_that_belong_together_appear_together() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir -p pages/stonemill-solve.1; stonemill man -o pages").expect(2, &["cannot write"]);
    assert_eq!(sandbox.list("pages"), ["stonemill-solve.1"]);
    if cfg!(target_os = "linux") {
        sandbox
            .shell("mkdir -p saved/failure.out; stonemill stress puppygm --save saved -- true")
            .expect(2, &["cannot write"]);
        assert_eq!(sandbox.list("saved"), ["failure.out"]);
    }
}
