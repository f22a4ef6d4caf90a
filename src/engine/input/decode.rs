//! Recognising and undoing compression and encodings.

use std::io::{self, BufRead, Read};

use super::lookahead::Lookahead;
use super::reader::Reader;
use super::unpack::{Compression, Unpacker};
use crate::engine::error::{Cause, Error, Fault};
use crate::engine::position::Extent;
use crate::host::Pool;
use crate::host::pipe::is_pause;

/// The number of bytes that covers every format's signature. That of tar is the furthest from the start.
pub const SNIFFED: usize = 265;
/// The number of bytes that covers every signature except tar's. None of those contains whitespace.
const SIGNATURE: usize = 7;
/// Files do get compressed twice by accident. Much deeper nesting suggests a file that decompresses to itself.
const DEEPEST_NESTING: usize = 4;

/// Which compressions and encodings to undo.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decoding {
    /// Undo gzip and zstd, and refuse other archives by name.
    pub decompress: bool,
    pub transcode: Transcoding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transcoding {
    None,
    /// Drop UTF-8's byte-order mark.
    Utf8Mark,
    /// Also undo UTF-16, and drop a last Ctrl-Z.
    All,
}

impl Decoding {
    /// Everything that the input rules allow.
    pub const ALL: Self = Self { decompress: true, transcode: Transcoding::All };
    /// The same, but for compression.
    pub const TEXT: Self = Self { decompress: false, ..Self::ALL };
    /// Only compression.
    pub const UNPACKED: Self = Self { decompress: true, ..Self::NONE };
    /// The bytes as they are.
    pub const NONE: Self = Self { decompress: false, transcode: Transcoding::None };

    pub(super) fn drops_ctrl_z(self) -> bool {
        self.transcode == Transcoding::All
    }
}

/// Compressed data that cannot be decompressed: the input's fault, unlike a failed read.
#[derive(Debug, thiserror::Error)]
#[error("the {format} stream is damaged or cut short ({detail})")]
pub struct Damage {
    format: &'static str,
    detail: String,
}

enum Wrapping {
    /// Text that starts after this many bytes.
    Plain(usize),
    Utf16,
    Compressed(Compression),
    Unsupported(&'static str, &'static str),
}

/// Whether a file that starts with `head` is a zip, with entries or none. The last two marks come before
/// the first entry of a zip that was meant to be split into parts.
pub fn is_zip(head: &[u8]) -> bool {
    [&b"PK\x03\x04"[..], b"PK\x05\x06", b"PK\x07\x08", b"PK00PK\x03"].iter().any(|mark| head.starts_with(mark))
}

fn recognise(head: &[u8], decoding: Decoding) -> Wrapping {
    let archive = |name: &'static str| Wrapping::Unsupported(name, "unpack it first");
    let packed = match head {
        _ if !decoding.decompress => None,
        [0x1f, 0x8b, ..] => Some(Wrapping::Compressed(Compression::Gzip)),
        // The second magic number is that of a skippable frame, which pzstd writes first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Some(Wrapping::Compressed(Compression::Zstd))
        }
        _ if is_zip(head) => Some(Wrapping::Unsupported("a zip archive", "unpack it first, or name it as a test set")),
        // A signature that starts with letters is matched far enough that an ordinary word cannot be mistaken for it.
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, ..] => {
            Some(archive("a bzip2 file"))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(archive("an xz file")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some(archive("a 7z archive")),
        [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Some(archive("a RAR archive")),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some(archive("an LZ4 file")),
        [0x1f, 0x9d, ..] => Some(archive("a compress (.Z) file")),
        _ => {
            let magic = head.get(257..).unwrap_or_default();
            (magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0")).then(|| archive("a tar archive"))
        }
    };
    packed.unwrap_or(match head {
        [0xef, 0xbb, 0xbf, ..] if decoding.transcode != Transcoding::None => Wrapping::Plain(3),
        _ if decoding.transcode != Transcoding::All => Wrapping::Plain(0),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Wrapping::Unsupported("UTF-32", "save it as UTF-8"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Wrapping::Utf16,
        _ => Wrapping::Plain(0),
    })
}

/// Where the text starts, if `bytes` need no decoding.
pub fn plain_text_start(bytes: &[u8], decoding: Decoding) -> Option<usize> {
    if let Wrapping::Plain(start) = recognise(bytes, decoding) { Some(start) } else { None }
}

/// Wraps `reader` in the decoders that its first bytes call for. Also returns whether it is compressed.
pub(super) fn decode<'a>(mut reader: Reader<'a>, decoding: Decoding, pool: &Pool) -> Result<(Reader<'a>, bool), Error> {
    let unsupported = |format: &'static str, remedy: &'static str| {
        let cause = Cause::Unsupported { format, remedy };
        Error::from(Fault::new(Extent::default().end(), None, cause))
    };
    for depth in 0..=DEEPEST_NESTING {
        let mut source = Lookahead::new(reader);
        // Don't wait for an idle pipe once its first bytes have identified the format.
        let is_clear = |head: &[u8]| head.len() >= SIGNATURE || head.iter().any(u8::is_ascii_whitespace);
        while !source.extend_to(SNIFFED) && !source.has_ended() && !is_clear(source.unread()) {}
        reader = match recognise(source.unread(), decoding) {
            Wrapping::Plain(start) => {
                source.consume(start);
                return Ok((Box::new(source), depth > 0));
            }
            Wrapping::Utf16 => {
                let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
                return Ok((Box::new(text), depth > 0));
            }
            Wrapping::Unsupported(format, remedy) => return Err(unsupported(format, remedy)),
            Wrapping::Compressed(compression) => {
                let source = Lookahead::new(Box::new(Underlying(source)));
                Box::new(Decompressing(compression.name(), Unpacker::new(compression, source, pool)))
            }
        };
    }
    Err(unsupported("compressed many times over", "unpack it first"))
}

/// Marks a failure of the reader below a decoder, so that it isn't taken for damage.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct FromBelow(io::Error);

pub(super) struct Underlying<R>(pub R);

impl<R: Read> Read for Underlying<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mark =
            |error: io::Error| if is_pause(&error) { error } else { io::Error::new(error.kind(), FromBelow(error)) };
        self.0.read(buffer).map_err(mark)
    }
}

/// Reports a decoder's own errors as damage to data in the named format.
pub(super) struct Decompressing<R>(pub &'static str, pub R);

impl<R: Read> Read for Decompressing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.downcast::<FromBelow>() {
            Ok(FromBelow(error)) => error,
            Err(error) if is_pause(&error) => error,
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => io::Error::new(
                error.kind(),
                format!("not enough memory for the {} stream's window (with --long, that is up to 2 GiB)", self.0),
            ),
            Err(error) => io::Error::other(Damage { format: self.0, detail: error.to_string() }),
        })
    }
}
