//! One file in a zip, unpacked as it is read.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use zip::read::ZipFileEntry;
use zip::{CompressionMethod, HasZipMetadata};

use super::decode::{Decompressing, Underlying};
use super::lookahead::Lookahead;
use super::reader::{Reader, counting};
use super::unpack::{Compression, Unpacker};
use crate::host::Pool;
use crate::host::read::Stamp;

/// Deflate, with no name and no time.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];

/// The zip is opened anew for each entry, so any number of entries can be read at once.
#[derive(Debug)]
pub struct ZipEntry {
    pub zip: Arc<Path>,
    /// The state of the zip when it was listed.
    pub stamp: Stamp,
    pub listed: ZipFileEntry<'static>,
}

impl ZipEntry {
    /// Why it cannot be unpacked, if it cannot.
    pub fn obstacle(&self) -> Option<&'static str> {
        let known = [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::DEFLATE64];
        let obstacles = [
            (self.listed.encrypted(), "it is encrypted"),
            (!known.contains(&self.listed.compression()), "it is compressed, and not by Deflate or Deflate64"),
        ];
        obstacles.into_iter().find_map(|(found, obstacle)| found.then_some(obstacle))
    }

    /// Its bytes. If they don't match its checksum, they end in [`Damage`](super::decode::Damage).
    pub fn unpack(&self, mut file: Arc<File>, progress: Arc<AtomicU64>, pool: &Pool) -> io::Result<Reader<'static>> {
        let listed = &self.listed;
        let start = listed.get_metadata().data_start(&mut file)?;
        file.seek(SeekFrom::Start(start))?;
        let packed = Underlying(counting(file.take(listed.compressed_size()), progress));
        let checked = |bytes: Reader<'static>| Checked { bytes, crc: flate2::Crc::new(), expected: listed.crc32() };
        let bytes: Reader<'static> = match listed.compression() {
            // Wrapping the entry as a gzip member lets the fast gzip decoders unpack it and verify its checksum.
            CompressionMethod::DEFLATE if listed.compressed_size() > 0 => {
                let trailer = [listed.crc32(), listed.size() as u32].map(u32::to_le_bytes).concat();
                let member = GZIP_HEADER.chain(packed).chain(Cursor::new(trailer));
                Box::new(Unpacker::new(Compression::Gzip, Lookahead::new(Box::new(member)), pool))
            }
            // Windows uses Deflate64 for files of over 2 GiB.
            CompressionMethod::DEFLATE64 => {
                Box::new(checked(Box::new(deflate64::Deflate64Decoder::with_buffer(BufReader::new(packed)))))
            }
            _ => Box::new(checked(Box::new(packed))),
        };
        Ok(Box::new(Decompressing("zip", bytes)))
    }
}

struct Checked {
    bytes: Reader<'static>,
    crc: flate2::Crc,
    expected: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        self.crc.update(&buffer[..len]);
        if len == 0 && !buffer.is_empty() && self.crc.sum() != self.expected {
            return Err(io::Error::other("the text does not match its checksum"));
        }
        Ok(len)
    }
}
