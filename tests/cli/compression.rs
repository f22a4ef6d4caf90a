//! The compressed files that are written, as other programs see them.

use std::io::Read;

use crate::sandbox::Sandbox;

/// The bytes of a generated test, which must not depend on the threads, and its text.
fn generate(sandbox: &Sandbox, name: &str) -> (Vec<u8>, String) {
    let [alone, together] = [1, 5].map(|threads| {
        sandbox.run(&format!("gen ankgame --size 3M -o {name} --answers a.ans --threads {threads}")).ok();
        std::fs::read(sandbox.path(name)).unwrap()
    });
    assert!(alone == together);
    assert!(sandbox.run(&format!("solve ankgame {name} --threads 3")).ok() == sandbox.read("a.ans"));
    (alone, sandbox.run("gen ankgame --size 3M").ok())
}

#[test]
fn gzip_is_written_as_bgzf() {
    let (bytes, text) = generate(&Sandbox::new(), "a.in.gz");
    let mut rest = &bytes[..];
    let mut found = String::new();
    while !rest.is_empty() {
        assert_eq!(&rest[12..16], b"BC\x02\0");
        let mut member = rest.split_off(..usize::from(u16::from_le_bytes([rest[16], rest[17]])) + 1).unwrap();
        flate2::bufread::GzDecoder::new(&mut member).read_to_string(&mut found).unwrap();
        assert!(member.is_empty());
    }
    // The end that the SAM specification gives.
    let end = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
    assert!(found == text && bytes.ends_with(end));
}

#[test]
fn zstd_is_written_in_frames() {
    let (bytes, text) = generate(&Sandbox::new(), "a.in.zst");
    assert!(zstd::decode_all(&bytes[..]).unwrap() == text.as_bytes());
    assert_eq!(zstd::zstd_safe::get_frame_content_size(&bytes).unwrap(), Some(1 << 20));
}

#[test]
fn no_answers_are_still_a_compressed_file() {
    let sandbox = Sandbox::new();
    sandbox.pipe("solve ankgame -o a.gz", "0").ok();
    sandbox.pipe("solve ankgame -o a.zst", "0").ok();
    let [gzip, zstd] = ["a.gz", "a.zst"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
    assert_eq!(flate2::bufread::GzDecoder::new(&gzip[..]).read(&mut [0]).unwrap(), 0);
    assert!(!zstd.is_empty() && zstd::decode_all(&zstd[..]).unwrap().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_too_large_for_memory_is_not_damage() {
    // A frame with the window of `zstd --long=31`: 400 blocks of 128 KiB of spaces, and then the test.
    let header = b"\x28\xb5\x2f\xfd\x00\xa8";
    let spaces = b"\x02\x00\x10 ".repeat(400);
    let sandbox = Sandbox::new();
    sandbox.write("a.zst", [&header[..], &spaces, b"\x29\x00\x001 1 2"].concat());
    assert_eq!(sandbox.run("solve puppygm a.zst").ok(), "Tuzik\n");
    sandbox.write("a.in", "1 1 2");
    for command in ["solve puppygm a.zst", "validate puppygm a.zst", "check puppygm a.in a.zst"] {
        let ran = sandbox.shell(&format!("ulimit -v 1000000; stonemill {command}"));
        ran.expect(2, &["a.zst: cannot read: not enough memory"]);
    }
}
