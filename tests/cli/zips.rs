//! Test sets in zips.

use std::io::{Cursor, Write};

use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::sandbox::Sandbox;
use crate::sets::{TUZIK, VANKA, column};

fn zip_with(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], options: SimpleFileOptions) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name.as_ref(), options).unwrap();
        writer.write_all(bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    zip_with(files, SimpleFileOptions::default())
}

/// With one file, whose text stands in it as it is.
pub fn stored_zip(name: &str, text: &str) -> Vec<u8> {
    zip_with(&[(name, text)], stored())
}

fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
}

/// Overwrites a field in the first header that has `signature`.
fn patch(zip: &mut [u8], signature: &[u8], offset: usize, bytes: &[u8]) {
    let start = zip.windows(signature.len()).position(|window| window == signature).unwrap();
    zip[start + offset..][..bytes.len()].copy_from_slice(bytes);
}

#[test]
fn every_kind_of_entry_gives_the_files_answers() {
    let sandbox = Sandbox::new();
    sandbox.run("gen ankgame --size 3M -o big.in --answers big.ans").ok();
    let files = [("big.in", sandbox.read("big.in"))];
    // With no match of 258 bytes, Deflate is also Deflate64.
    let mut deflate64 = zip(&files);
    patch(&mut deflate64, b"PK\x03\x04", 8, &[9]);
    patch(&mut deflate64, b"PK\x01\x02", 10, &[9]);
    let zip64 = zip_with(&files, SimpleFileOptions::default().large_file(true));
    for mut bytes in [zip(&files), zip_with(&files, stored()), zip64, deflate64] {
        sandbox.write("any-name", &bytes);
        assert!(sandbox.run("solve ankgame any-name").ok() == sandbox.read("big.ans"));
        patch(&mut bytes, b"PK\x01\x02", 16, b"crc!");
        sandbox.write("any-name", &bytes);
        sandbox.run("solve ankgame any-name -o o").expect(1, &["any-name/big.in:", "zip stream is damaged"]);
        assert!(!sandbox.path("o/big.ans").exists());
    }
}

#[test]
fn names_never_lead_outside_and_bad_entries_stop_no_others() {
    let sandbox = Sandbox::new();
    let outside = sandbox.path("absolute.in").display().to_string();
    let names =
        ["../up.in", "a/../../up2.in", "..\\up3.in", &outside, "w\\1.in", "./2.in", "__MACOSX/._2.in", "._2.in"];
    sandbox.write("t.zip", zip(&names.map(|name| (name, TUZIK))));
    let ran = sandbox.run("solve puppygm t.zip -o deep/o").expect(1, &["../up.in", "outside the zip"]);
    assert_eq!(ran.stderr.matches("outside the zip").count(), 4, "{}", ran.stderr);
    assert_eq!(sandbox.shell("find . -type f | sort").ok(), "./deep/o/2.ans\n./deep/o/w/1.ans\n./t.zip\n");

    for (offset, field, cause) in [(8, 1, "it is encrypted"), (10, 12, "not by Deflate")] {
        let mut bytes = zip(&[("1.in", TUZIK), ("2.in", VANKA)]);
        patch(&mut bytes, b"PK\x01\x02", offset, &[field]);
        sandbox.write("t.zip", bytes);
        assert_eq!(sandbox.run("solve puppygm t.zip").expect(1, &["t.zip/1.in: ", cause]).stdout, "Vanka\n");
    }
}

#[test]
fn links_are_followed_within_the_zip_and_no_further() {
    let sandbox = Sandbox::new();
    sandbox.write("outside.in", TUZIK);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("a/1.in", stored()).unwrap();
    writer.write_all(VANKA.as_bytes()).unwrap();
    for (link, target) in [("b", "a"), ("c/2.in", "../b/1.in"), ("loop.in", "loop.in"), ("out.in", "../outside.in")] {
        writer.add_symlink(link, target, stored()).unwrap();
    }
    sandbox.write("t.zip", writer.finish().unwrap().into_inner());
    let ran = sandbox
        .run("solve puppygm t.zip")
        .expect(1, &["loop.in: it is a symbolic link", "out.in: it is a symbolic link"]);
    assert_eq!(ran.stdout, "Vanka\n".repeat(3));
}

#[test]
fn two_entries_of_one_name_are_both_seen() {
    let sandbox = Sandbox::new();
    let mut bytes = zip_with(&[("1.in", "x"), ("2.in", TUZIK)], stored());
    (0..2).for_each(|_| patch(&mut bytes, b"2.in", 0, b"1"));
    sandbox.write("t.zip", bytes);
    assert_eq!(column(&sandbox.run("validate puppygm t.zip --json").json(), "verdict"), ["invalid", "valid"]);
    sandbox.run("solve puppygm t.zip -o o").expect(2, &["would both write"]);
}

#[test]
fn a_zip_that_is_cut_short_or_has_too_many_entries_is_refused() {
    let sandbox = Sandbox::new();
    let bytes = zip(&[("1.in", TUZIK)]);
    sandbox.pipe("solve puppygm", &bytes).expect(1, &["this is a zip archive", "unpack it first, or name it"]);
    for len in 4..bytes.len() - 2 {
        sandbox.write("t.zip", &bytes[..len]);
        sandbox.run("validate puppygm t.zip").expect(1, &["t.zip: the zip is damaged or cut short"]);
    }
    sandbox
        .write("t.zip", zip_with(&Vec::from_iter((0..=200_000).map(|number| (format!("{number}.in"), ""))), stored()));
    sandbox.run("validate puppygm t.zip").expect(1, &["200001 entries, and the limit is 200000"]);
}
