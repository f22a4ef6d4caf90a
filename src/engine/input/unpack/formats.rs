//! gzip and zstd: finding their members, and decoding those whole or as a stream.
//!
//! A *member* is a gzip member or a zstd frame. Each can be decoded without the others.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use memchr::memmem;
use zstd::zstd_safe;

use super::gzip::GzipMember;
use crate::engine::input::lookahead::Lookahead;
use crate::host::Pool;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// The flag of a gzip header that has a checksum of its own.
const HEADER_CRC: u8 = 2;
/// A header, an empty block and a trailer.
const SHORTEST_GZIP: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

/// A candidate member. Only decoding it proves that it is one.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub len: usize,
    /// The most text that it can hold.
    pub text: usize,
}

impl Compression {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    /// Whether `head`, which follows a member, starts padding. `zstd -d` allows none.
    pub fn is_padding(self, head: &[u8]) -> bool {
        self == Self::Gzip && head.starts_with(&[0])
    }

    /// How far to look for the end of the member that `head` starts, if it may have `most_text`.
    pub fn reach(self, head: &[u8], most_text: usize, threads: usize) -> usize {
        match (self, zstd_safe::get_frame_content_size(head)) {
            (Self::Zstd, Ok(Some(text))) if text > most_text as u64 => 0,
            // pzstd's frames grow with its level, and only many threads have the memory for the largest.
            (Self::Zstd, _) => threads.min(4) * (4 << 20),
            (Self::Gzip, _) => 4 << 20,
        }
    }

    /// The member that `bytes` start with, if its end is in sight.
    pub fn first_member(self, bytes: &[u8], nothing_follows: bool) -> Option<Member> {
        match self {
            Self::Gzip => {
                let len =
                    gzip_len(bytes).or(nothing_follows.then_some(bytes.len())).filter(|&len| len >= SHORTEST_GZIP)?;
                Some(Member { len, text: u32::from_le_bytes(*bytes.get(..len)?.last_chunk()?) as usize })
            }
            Self::Zstd => {
                let len = zstd_safe::find_frame_compressed_size(bytes).ok()?;
                Some(Member { len, text: zstd_safe::decompress_bound(&bytes[..len]).ok()?.try_into().ok()? })
            }
        }
    }

    /// Decodes `members`, which make up `bytes`, into `room` for the most that they can hold. Returns
    /// the length of their text, or `None` on any doubt.
    pub fn decode_whole(self, mut bytes: &[u8], members: &[Member], mut room: &mut [u8]) -> Option<usize> {
        if self == Self::Zstd {
            return zstd::bulk::decompress_to_buffer(bytes, room).ok();
        }
        let mut inflater = libdeflater::Decompressor::new();
        let len = room.len();
        members.iter().try_for_each(|member| {
            inflate(&mut inflater, bytes.split_off(..member.len)?, room.split_off_mut(..member.text)?)
        })?;
        Some(len)
    }

    /// Starts on the member that `source` is at.
    pub fn stream<'a>(self, source: Lookahead<'a>, pool: &Pool) -> io::Result<MemberStream<'a>> {
        Ok(match self {
            Self::Gzip => MemberStream::Gzip(Box::new(GzipMember::new(source, pool))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(source)?.single_frame();
                // Accepts what `zstd --long` writes.
                decoder.window_log_max(if usize::BITS > 32 { 31 } else { 30 })?;
                MemberStream::Zstd(decoder)
            }
        })
    }
}

/// BGZF states a member's length. Any other is taken to end where the next header seems to start,
/// which random bytes do about once in 100 GB.
fn gzip_len(bytes: &[u8]) -> Option<usize> {
    if let [_, _, _, 4, _, _, _, _, _, _, 6, 0, b'B', b'C', 2, 0, low, high, ..] = *bytes {
        return Some(usize::from(u16::from_le_bytes([low, high])) + 1);
    }
    // Flags, a time, the compressor's effort and the system.
    let is_header = |at: usize| matches!(bytes[at + GZIP_MAGIC.len()..], [..32, _, _, _, _, 0 | 2 | 4, ..20 | 255, ..]);
    memmem::find_iter(bytes, GZIP_MAGIC).find(|&at| at >= SHORTEST_GZIP && is_header(at))
}

/// Succeeds only if `member` is exactly one gzip member, whose text fills `text`.
fn inflate(inflater: &mut libdeflater::Decompressor, mut member: &[u8], text: &mut [u8]) -> Option<()> {
    // libdeflate is much faster than the streaming decoder, but it skips the header's checksum and doesn't report where
    // it stopped. It does check the text's length, which is a member's last field. If those four bytes occur only once,
    // it must have stopped there.
    let size = member.last_chunk::<4>()?;
    if member[3] & HEADER_CRC == 0 && memmem::find(member, size) == Some(member.len() - size.len()) {
        return (inflater.gzip_decompress(member, text) == Ok(text.len())).then_some(());
    }
    let mut decoder = GzDecoder::new(&mut member);
    decoder.read_exact(text).ok()?;
    (decoder.read(&mut [0]).ok()? == 0 && decoder.into_inner().is_empty()).then_some(())
}

/// One member, decoded in bounded memory. Every message about damaged data comes from this decoder.
pub enum MemberStream<'a> {
    Gzip(Box<GzipMember<'a>>),
    Zstd(zstd::Decoder<'static, Lookahead<'a>>),
}

impl<'a> MemberStream<'a> {
    pub fn into_source(self) -> Lookahead<'a> {
        match self {
            Self::Gzip(decoder) => decoder.into_source(),
            Self::Zstd(decoder) => decoder.finish(),
        }
    }
}

impl Read for MemberStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zstd(decoder) => decoder.read(buffer),
        }
    }
}
