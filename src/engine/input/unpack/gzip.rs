//! One gzip member of any length: its header, its blocks and its checksum.

use std::io::{self, BufRead, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder};

use super::segments::Segments;
use crate::engine::input::lookahead::Lookahead;
use crate::host::Pool;

pub struct GzipMember<'a> {
    /// The streaming decoder. It owns the source throughout, but decodes only the blocks that no segment has covered.
    inflater: DeflateDecoder<Lookahead<'a>>,
    segments: Segments,
    part: GzipPart,
    crc: flate2::Crc,
}

#[derive(Debug, Clone, Copy)]
enum GzipPart {
    Header,
    Segments,
    OtherBlocks,
    Trailer,
    End,
}

impl<'a> GzipMember<'a> {
    pub fn new(source: Lookahead<'a>, pool: &Pool) -> Self {
        let inflater = DeflateDecoder::new(source);
        let segments = Segments::new(pool);
        Self { inflater, segments, part: GzipPart::Header, crc: flate2::Crc::new() }
    }

    pub fn into_source(self) -> Lookahead<'a> {
        self.inflater.into_inner()
    }

    /// Text of the current part, or none if that is over.
    fn read_part(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let source = self.inflater.get_mut();
        self.part = match self.part {
            GzipPart::Header => skip_header(source).map(|()| GzipPart::Segments)?,
            GzipPart::Segments => match self.segments.read(source, buffer) {
                0 => {
                    let repeated = self.segments.hand_back(source);
                    io::copy(&mut (&mut self.inflater).take(repeated as u64), &mut io::sink())?;
                    GzipPart::OtherBlocks
                }
                len => return Ok(len),
            },
            GzipPart::OtherBlocks => match self.inflater.read(buffer)? {
                0 => GzipPart::Trailer,
                len => return Ok(len),
            },
            GzipPart::Trailer => {
                let trailer = [self.crc.sum(), self.crc.amount()].map(u32::to_le_bytes).concat();
                if !source.require(trailer.len())?.starts_with(&trailer) {
                    return Err(io::Error::other("the text does not match its checksum"));
                }
                source.consume(trailer.len());
                GzipPart::End
            }
            GzipPart::End => GzipPart::End,
        };
        Ok(0)
    }
}

impl Read for GzipMember<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !matches!(self.part, GzipPart::End) {
            if let len @ 1.. = self.read_part(buffer)? {
                self.crc.update(&buffer[..len]);
                return Ok(len);
            }
        }
        Ok(0)
    }
}

/// Consumes a header only once it is whole, so that a pause within it loses nothing.
fn skip_header(source: &mut Lookahead<'_>) -> io::Result<()> {
    loop {
        let mut parser = GzDecoder::new(source.unread());
        let seen = source.unread().len();
        match parser.read(&mut []) {
            Ok(_) => {
                let len = seen - parser.into_inner().len();
                source.consume(len);
                return Ok(());
            }
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => source.require(seen + 1)?,
            Err(error) => return Err(error),
        };
    }
}
