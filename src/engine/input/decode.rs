//! Recognising and undoing compression and encodings.

use std::io::{self, BufReader, Cursor, Read};

use super::Reader;
use crate::engine::position::Extent;
use crate::{Cause, Error, Fault};

/// Enough for every signature. tar's is the furthest in.
const SNIFFED: usize = 262;
/// Compressed twice happens by accident. Much deeper is a file that contains itself.
const DEEPEST_NESTING: usize = 4;
const COMPRESSED_BUFFER: usize = 128 << 10;

/// How much wrapping to take off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decoding {
    /// Undo gzip and zstd, and refuse other archives by name.
    pub decompress: bool,
    /// Undo UTF-16, and drop a byte-order mark and a last Ctrl-Z.
    pub transcode: bool,
}

impl Decoding {
    /// Everything that the input rules allow.
    pub const ALL: Self = Self { decompress: true, transcode: true };
}

/// Compressed data that cannot be decompressed: the input's fault, unlike a failed read.
#[derive(Debug, thiserror::Error)]
#[error("the {format} stream is damaged or cut short ({detail})")]
pub struct Damage {
    format: &'static str,
    detail: String,
}

impl Damage {
    /// The damage that `error` reports, if it reports any.
    pub fn within(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

enum Wrapping {
    /// Text that starts after so many bytes.
    Plain(usize),
    Utf16,
    Gzip,
    Zstd,
    Unsupported(&'static str, &'static str),
}

fn recognise(head: &[u8], decoding: Decoding) -> Wrapping {
    let archive = |name: &'static str| Wrapping::Unsupported(name, "unpack it first");
    let packed = match head {
        _ if !decoding.decompress => None,
        [0x1f, 0x8b, ..] => Some(Wrapping::Gzip),
        // The second is a skippable frame, which pzstd puts first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Wrapping::Zstd),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(archive("a zip archive")),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(archive("a bzip2 file")),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(archive("an xz file")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some(archive("a 7z archive")),
        [b'R', b'a', b'r', b'!', ..] => Some(archive("a RAR archive")),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some(archive("an LZ4 file")),
        [0x1f, 0x9d, ..] => Some(archive("a compress (.Z) file")),
        _ => (head.get(257..SNIFFED) == Some(b"ustar")).then(|| archive("a tar archive")),
    };
    packed.unwrap_or(match head {
        _ if !decoding.transcode => Wrapping::Plain(0),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Wrapping::Unsupported("UTF-32", "save it as UTF-8"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Wrapping::Utf16,
        [0xef, 0xbb, 0xbf, ..] => Wrapping::Plain(3),
        _ => Wrapping::Plain(0),
    })
}

/// Where the text starts, if `bytes` need no decoding.
pub(super) fn plain_text_start(bytes: &[u8], decoding: Decoding) -> Option<usize> {
    if let Wrapping::Plain(start) = recognise(bytes, decoding) { Some(start) } else { None }
}

/// Wraps `reader` in the decoders that its first bytes call for.
pub(super) fn decode(mut reader: Reader<'_>, decoding: Decoding) -> Result<Reader<'_>, Error> {
    let unsupported = |format: &'static str, remedy: &'static str| {
        Error::from(Fault {
            position: Extent::default().end(),
            case: None,
            cause: Cause::Unsupported { format, remedy },
        })
    };
    for _ in 0..=DEEPEST_NESTING {
        let mut head = Vec::with_capacity(SNIFFED);
        let rest: Reader<'_> = match reader.by_ref().take(SNIFFED as u64).read_to_end(&mut head) {
            Ok(SNIFFED) => reader,
            // Reading again would make a terminal wait for a second end of input.
            Ok(_) => Box::new(io::empty()),
            // What came before the failure still counts.
            Err(error) => Box::new(Failing(Some(error))),
        };
        let wrapping = recognise(&head, decoding);
        let mut head = Cursor::new(head);
        reader = match wrapping {
            Wrapping::Plain(start) => {
                head.set_position(start as u64);
                return Ok(Box::new(head.chain(rest)));
            }
            Wrapping::Utf16 => {
                let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
                return Ok(Box::new(builder.strip_bom(true).build(head.chain(rest))));
            }
            Wrapping::Unsupported(format, remedy) => return Err(unsupported(format, remedy)),
            Wrapping::Gzip => {
                let source = BufReader::with_capacity(COMPRESSED_BUFFER, Underlying(head.chain(rest)));
                Box::new(Decompressing("gzip", flate2::bufread::MultiGzDecoder::new(source)))
            }
            Wrapping::Zstd => {
                let mut decoder = zstd::Decoder::new(Underlying(head.chain(rest))).map_err(Error::Read)?;
                // Accepts what `zstd --long` writes.
                decoder.window_log_max(if usize::BITS > 32 { 31 } else { 30 }).map_err(Error::Read)?;
                Box::new(Decompressing("zstd", decoder))
            }
        };
    }
    Err(unsupported("compressed many times over", "unpack it first"))
}

/// Replays a failure in its turn.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Marks a failure of the reader below a decoder, so that it isn't taken for damage.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct FromBelow(io::Error);

struct Underlying<R>(R);

impl<R: Read> Read for Underlying<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| io::Error::new(error.kind(), FromBelow(error)))
    }
}

struct Decompressing<R>(&'static str, R);

impl<R: Read> Read for Decompressing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.downcast::<FromBelow>() {
            Ok(FromBelow(error)) => error,
            Err(error) => io::Error::other(Damage { format: self.0, detail: error.to_string() }),
        })
    }
}
