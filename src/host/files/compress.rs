//! Writing gzip and zstd on all threads, as members that can be read back on all threads.
//!
//! The bytes depend on the text alone, and not on the threads or on how it was written.

use std::io::{self, Write};

use libdeflater::{CompressionLvl, Compressor};

use crate::host::threads::{OrderedTasks, Pool};

/// The most text for which a BGZF member is sure to fit its 64 KiB.
const BGZF_TEXT: usize = 0xff00;
/// A gzip header with one extra field, `BC`. The member's length, less one, follows it.
const BGZF_HEADER: [u8; 16] = [0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 0xff, 6, 0, b'B', b'C', 2, 0];
/// An empty member with exactly this block ends a BGZF file.
const EMPTY_BLOCK: [u8; 2] = [3, 0];
/// Higher levels gain little on random digits, and take many times as long.
const LEVEL: i32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    /// As BGZF, which is gzip whose members state their length.
    Gzip,
    Zstd,
}

impl Codec {
    /// The text that a thread takes at a time. For zstd it is a frame, twice the level's window.
    fn portion(self) -> usize {
        match self {
            Self::Gzip => 4 * BGZF_TEXT,
            Self::Zstd => 1 << 20,
        }
    }
}

struct Portion {
    codec: Codec,
    text: Vec<u8>,
    packed: io::Result<Vec<u8>>,
}

impl Portion {
    fn pack(&mut self) {
        self.packed = match self.codec {
            Codec::Gzip => bgzf_members(&self.text),
            Codec::Zstd => zstd::bulk::Compressor::new(LEVEL).and_then(|mut compressor| {
                compressor.include_checksum(true)?;
                compressor.compress(&self.text)
            }),
        };
    }
}

fn bgzf_members(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = Compressor::new(CompressionLvl::new(LEVEL).expect("the level exists"));
    let mut members = Vec::new();
    let mut room = vec![0; compressor.deflate_compress_bound(BGZF_TEXT)];
    for text in text.chunks(BGZF_TEXT) {
        let len = compressor.deflate_compress(text, &mut room).map_err(io::Error::other)?;
        members.extend(bgzf_member(&room[..len], text));
    }
    Ok(members)
}

fn bgzf_member(deflated: &[u8], text: &[u8]) -> Vec<u8> {
    let trailer = [libdeflater::crc32(text), text.len() as u32].map(u32::to_le_bytes);
    let len = BGZF_HEADER.len() + size_of::<u16>() + deflated.len() + size_of_val(&trailer);
    let last = u16::try_from(len - 1).expect("the text is short enough");
    [&BGZF_HEADER[..], &last.to_le_bytes(), deflated, trailer.as_flattened()].concat()
}

/// Compresses into a writer. Nothing is complete until [`Packer::finish`].
pub struct Packer<W> {
    codec: Codec,
    writer: W,
    text: Vec<u8>,
    portions: OrderedTasks<Portion>,
}

impl<W: Write> Packer<W> {
    pub fn new(codec: Codec, writer: W, pool: &Pool) -> Self {
        Self { codec, writer, text: Vec::new(), portions: OrderedTasks::new(pool, Portion::pack) }
    }

    fn pass_on_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        self.portions.push(Portion { codec: self.codec, text, packed: Ok(Vec::new()) });
    }

    fn write_oldest(&mut self) -> io::Result<()> {
        let Some(Portion { mut text, packed, .. }) = self.portions.pop() else { return Ok(()) };
        text.clear();
        self.text = text;
        self.writer.write_all(&packed?)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.pass_on_text();
        while !self.portions.is_empty() {
            self.write_oldest()?;
        }
        if self.codec == Codec::Gzip {
            self.writer.write_all(&bgzf_member(&EMPTY_BLOCK, &[]))?;
        }
        Ok(self.writer)
    }
}

impl<W: Write> Write for Packer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.text.len() == self.codec.portion() {
            self.pass_on_text();
            if self.portions.is_full() {
                self.write_oldest()?;
            }
        }
        let room = self.codec.portion() - self.text.len();
        self.text.reserve_exact(room);
        self.text.write(&bytes[..bytes.len().min(room)])
    }

    /// Does not end the current member, because the output would then depend on when `flush` is called.
    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
