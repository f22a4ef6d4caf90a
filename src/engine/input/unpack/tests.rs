//! However a text is compressed and however it arrives, it comes out the same.

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;

use flate2::write::{DeflateEncoder, GzEncoder};

use super::segments::Segments;
use crate::engine::input::decode::{Decoding, decode};
use crate::engine::input::lookahead::Lookahead;
use crate::engine::math::SplitMix64;
use crate::host::Pool;
use crate::host::pipe::{is_pause, pause};

fn numbers(seed: u64, len: usize, largest: u64) -> Vec<u8> {
    let mut random = SplitMix64(seed);
    std::iter::repeat_with(|| format!("{} ", random.up_to(largest))).flat_map(String::into_bytes).take(len).collect()
}

fn gzip_at(level: u32, text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    gzip_at(2, text)
}

fn zstd(text: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn pool(threads: usize) -> Pool {
    Pool::new(NonZeroUsize::new(threads))
}

/// The text, and the error that ended it.
fn unpack(bytes: impl Read + Send, threads: usize) -> (Vec<u8>, Option<String>) {
    let mut reader = decode(Box::new(bytes), Decoding::ALL, &pool(threads)).unwrap().0;
    let mut text = Vec::new();
    let mut buffer = vec![0; 100_000];
    loop {
        // As a chunk is filled, so that the reads end at the same places however they began.
        match reader.read(&mut buffer[text.len() % 100_000..]) {
            Ok(0) => return (text, None),
            Ok(len) => text.extend_from_slice(&buffer[text.len() % 100_000..][..len]),
            Err(error) if is_pause(&error) => {}
            Err(error) => return (text, Some(error.to_string())),
        }
    }
}

#[track_caller]
fn assert_unpacks(bytes: &[u8], text: &[u8]) {
    for threads in [1, 2, 5] {
        let (found, error) = unpack(bytes, threads);
        assert!(error.is_none() && found == text, "{error:?} after {} bytes on {threads} threads", found.len());
    }
}

/// A pipe that gives up to this many bytes at a time, and pauses at random.
struct Halting<'a>(&'a [u8], u64, SplitMix64);

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.2.up_to(3) == 1 { Err(pause()) } else { (&mut self.0).take(self.2.up_to(self.1)).read(buffer) }
    }
}

fn in_members(random: &mut SplitMix64, mut text: &[u8], pack: fn(&[u8]) -> Vec<u8>, lens: &[usize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while !text.is_empty() {
        bytes.extend(pack(text.split_off(..random.pick(lens).min(text.len())).unwrap()));
    }
    bytes
}

#[test]
fn members_of_any_size() {
    let random = &mut SplitMix64(1);
    let text = numbers(1, 2_000_000, 1 << 40);
    for pack in [gzip, zstd] {
        assert_unpacks(&in_members(random, &text, pack, &[0, 1, 300, 65_280, 400_000]), &text);
        // The second has too much text to be decoded whole.
        let large = [&text[..1000], &b"1 ".repeat(21 << 20), &text[..500_000]];
        assert_unpacks(&large.map(pack).concat(), &large.concat());
    }
}

#[test]
fn a_pause_anywhere_loses_nothing() {
    let random = &mut SplitMix64(2);
    let text = numbers(2, 30_000, 1000);
    let utf16: Vec<u8> = [0xff, 0xfe].into_iter().chain(text.iter().flat_map(|&byte| [byte, 0])).collect();
    let mut named = flate2::GzBuilder::new().filename("a.in").comment("a test").write(Vec::new(), Default::default());
    named.write_all(&text).unwrap();
    let wrapped = [
        in_members(random, &text, gzip, &[0, 50, 4000]),
        in_members(random, &text, zstd, &[0, 50, 4000]),
        named.finish().unwrap(),
        [gzip(&text), vec![0; 512]].concat(),
        gzip(&zstd(&utf16)),
        utf16,
        ["\u{feff}".as_bytes(), &text].concat(),
    ];
    for (bytes, most) in wrapped.iter().flat_map(|bytes| [1, 7, 3000].map(|most| (bytes, most))) {
        let (found, error) = unpack(Halting(bytes, most, SplitMix64(random.draw())), 3);
        assert!(error.is_none() && found == text, "{error:?} after {} bytes", found.len());
    }
}

#[test]
fn zeros_may_follow_the_last_gzip_member_and_nothing_may_follow_them() {
    let random = &mut SplitMix64(7);
    let text = numbers(7, 600_000, 1 << 20);
    let packed = [gzip(&text), in_members(random, &text, gzip, &[65_280]), [gzip(&text), gzip(b"")].concat()];
    for (bytes, zeros) in packed.iter().flat_map(|bytes| [1, 3, 4, 20, 10_240, 5_000_000].map(|zeros| (bytes, zeros))) {
        let padded = [bytes.clone(), vec![0; zeros]].concat();
        assert_unpacks(&padded, &text);
        for more in [gzip(b" 7"), b"7".to_vec()] {
            let (found, error) = unpack(Halting(&[&padded[..], &more].concat(), 90_000, SplitMix64(random.draw())), 2);
            assert!(found == text && error.is_some_and(|error| error.contains("follows the zeros")), "{zeros}");
        }
    }
}

#[test]
fn what_only_looks_like_the_end_of_a_member_is_not() {
    // Stored blocks, so that a trailer and a header are within the member as they are.
    let text = [&b"1 2 3 4 5 6 7 8 9 10 11"[..], &gzip(b"12"), &gzip(b"13"), b"14"].concat();
    assert_unpacks(&[gzip(b"0 "), gzip_at(0, &text), gzip(b"15")].concat(), &[b"0 ", &text[..], b"15"].concat());

    // A BGZF header whose length takes in the next member too, which has the same trailer.
    let member = gzip(b"1 2 3 ");
    let len = (2 * member.len() + 8 - 1) as u8;
    let header = [0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 255, 6, 0, b'B', b'C', 2, 0, len, 0];
    assert_unpacks(&[&header, &member[10..], &member].concat(), b"1 2 3 1 2 3 ");
}

fn assert_damage_is_the_same_on_any_threads(bytes: &[u8], text: &[u8]) {
    let [alone, together] = [1, 5].map(|threads| unpack(bytes, threads));
    assert!(alone.1.as_ref().is_some_and(|error| error.contains("damaged")) || alone == (text.to_vec(), None));
    assert!(alone == together, "{:?}", [alone, together].map(|(text, error)| (text.len(), error)));
}

#[test]
fn damage_is_found_at_the_same_place_on_any_number_of_threads() {
    let random = &mut SplitMix64(3);
    let text = numbers(3, 1_500_000, 1 << 30);
    for pack in [gzip, zstd] {
        let bytes = in_members(random, &text, pack, &[20_000, 400_000]);
        assert!(unpack(&bytes[..bytes.len() - 1], 2).1.is_some() && unpack(bytes.chain(&b"x"[..]), 2).1.is_some());
        for _ in 0..20 {
            let mut bytes = bytes.clone();
            let at = 3 + random.up_to(bytes.len() as u64 - 40) as usize;
            bytes[at..][..random.pick(&[1, 30])].iter_mut().for_each(|byte| *byte ^= random.up_to(255) as u8);
            assert_damage_is_the_same_on_any_threads(&bytes, &text);
        }
    }
}

/// The text that comes from segments, and then that of the blocks which are handed back.
fn by_segments(blocks: &[u8], threads: usize) -> [Vec<u8>; 2] {
    let mut source = Lookahead::new(Box::new(blocks));
    let mut segments = Segments::new(&pool(threads));
    let mut text = Vec::new();
    let mut rest = Vec::new();
    let mut buffer = vec![0; 100_000];
    while let len @ 1.. = segments.read(&mut source, &mut buffer) {
        text.extend_from_slice(&buffer[..len]);
    }
    let repeated = segments.hand_back(&mut source);
    flate2::bufread::DeflateDecoder::new(source).read_to_end(&mut rest).unwrap();
    [text, rest.split_off(repeated)]
}

#[test]
fn a_long_member_is_decoded_in_segments() {
    let text = [numbers(4, 12 << 20, u64::MAX), numbers(5, 8 << 20, 1 << 20)].concat();
    let member = gzip(&text);
    for threads in [1, 5] {
        let parts = by_segments(&member[10..], threads);
        assert!(parts[0].len() > text.len() * 3 / 4 && parts.concat() == text, "{} bytes in segments", parts[0].len());
    }
    assert_unpacks(&[&member[..], &gzip(b"7")].concat(), &[&text[..], b"7"].concat());
    let mut damaged = member;
    damaged[5_000_000..][..100_000].fill(0xff);
    assert_damage_is_the_same_on_any_threads(&damaged, &text);
}

#[test]
fn what_only_looks_like_the_start_of_a_block_is_not() {
    // Stored blocks of compressed blocks: every search finds one that is not the stream's own.
    let mut encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(&numbers(6, 6 << 20, u64::MAX)).unwrap();
    let text = encoder.finish().unwrap();
    assert!(super::blocks::find_block(&text[1 << 20..]).is_some());
    for threads in [1, 5] {
        assert!(by_segments(&gzip_at(0, &text)[10..], threads) == [Vec::new(), text.clone()]);
    }
}
