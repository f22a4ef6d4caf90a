//! Decompression as a stage of its own, on all threads where there are many members.
//!
//! The reader splits the compressed bytes into *packets* of whole members, which idle threads decode
//! ahead. A member that is too large, or whose end is not in sight, is streamed. So is everything
//! from a packet that fails, which gives damage the same message and place on any number of threads.

mod blocks;
mod formats;
mod gzip;
mod segments;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Read};
use std::ops::Range;

pub use self::formats::Compression;
use self::formats::{Member, MemberStream};
use super::lookahead::Lookahead;
use crate::host::Pool;
use crate::host::threads::{OrderedTasks, Reserved};

/// Members are gathered until a packet has this much text, or this many bytes.
const PACKET: usize = 256 << 10;
/// The most text of a member that is decoded whole.
const LONGEST_TEXT: usize = 40 << 20;
/// The least that is read in search of a member's end.
const STEP: usize = 64 << 10;

struct Packet {
    compression: Compression,
    members: Vec<Member>,
    /// `len` compressed bytes, and then room for `most_text`.
    buffer: Reserved,
    len: usize,
    most_text: usize,
    /// The place in the buffer of the text that is not yet read, if all went well.
    text: Option<Range<usize>>,
}

impl Packet {
    fn decode(&mut self) {
        let (bytes, room) = self.buffer.split_at_mut(self.len);
        let len = self.compression.decode_whole(bytes, &self.members, &mut room[..self.most_text]);
        self.text = len.map(|len| self.len..self.len + len);
    }
}

enum UnpackState<'a> {
    /// The source is between two members.
    Splitting(Lookahead<'a>),
    Streaming(MemberStream<'a>),
    /// Zeros after gzip's last member, as tapes and block devices leave them.
    Padding(Lookahead<'a>),
    Ended,
}

/// The text of all the members of a source.
pub struct Unpacker<'a> {
    state: UnpackState<'a>,
    splitter: Splitter,
    /// The packet that is being read.
    current: Option<Packet>,
}

struct Splitter {
    compression: Compression,
    packets: OrderedTasks<Packet>,
    /// The next member could not be split off. It is looked for again when the packets have run out.
    is_stuck: bool,
    has_given_up: bool,
}

impl<'a> Unpacker<'a> {
    pub fn new(compression: Compression, source: Lookahead<'a>, pool: &Pool) -> Self {
        let packets = OrderedTasks::new(pool, Packet::decode);
        let splitter = Splitter { compression, packets, is_stuck: false, has_given_up: false };
        Self { state: UnpackState::Splitting(source), splitter, current: None }
    }
}

impl Read for Unpacker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            if let Some(Packet { buffer: held, text: Some(unread), .. }) = &mut self.current
                && let len @ 1.. = (&held[unread.clone()]).read(buffer)?
            {
                unread.start += len;
                return Ok(len);
            }
            match &mut self.state {
                UnpackState::Splitting(source) => {
                    self.current = self.splitter.next_packet(source, self.current.take().map(|packet| packet.buffer));
                    if self.current.is_some() {
                        continue;
                    }
                    if source.fill_buf()?.is_empty() {
                        break;
                    }
                }
                UnpackState::Streaming(member) => {
                    if let len @ 1.. = member.read(buffer)? {
                        return Ok(len);
                    }
                }
                UnpackState::Padding(source) => skip_padding(source)?,
                UnpackState::Ended => break,
            }
            self.state = match std::mem::replace(&mut self.state, UnpackState::Ended) {
                UnpackState::Splitting(source) if self.splitter.compression.is_padding(source.unread()) => {
                    UnpackState::Padding(source)
                }
                UnpackState::Splitting(source) => {
                    UnpackState::Streaming(self.splitter.compression.stream(source, self.splitter.packets.pool())?)
                }
                UnpackState::Streaming(member) => UnpackState::Splitting(member.into_source()),
                UnpackState::Padding(_) | UnpackState::Ended => UnpackState::Ended,
            };
        }
        Ok(0)
    }
}

/// Reads to the end. Whatever followed the zeros would be lost to `gzip -d`, so it is damage.
fn skip_padding(source: &mut Lookahead<'_>) -> io::Result<()> {
    while let bytes @ [_, ..] = source.fill_buf()? {
        if bytes.iter().any(|&byte| byte != 0) {
            return Err(io::Error::other("more data follows the zeros after its end"));
        }
        let len = bytes.len();
        source.consume(len);
    }
    Ok(())
}

impl Splitter {
    /// The next packet, decoded. `None` if what `source` holds next must be streamed.
    fn next_packet(&mut self, source: &mut Lookahead<'_>, mut spare: Option<Reserved>) -> Option<Packet> {
        self.is_stuck &= !self.packets.is_empty();
        while !self.has_given_up && !self.is_stuck && !self.packets.is_full() {
            let Some(packet) = self.split_off(source, spare.take()) else { break };
            self.packets.push(packet);
        }
        drop(spare);
        let packet = self.packets.pop()?;
        if packet.text.is_some() {
            return Some(packet);
        }
        let mut bytes = Vec::new();
        for packet in std::iter::once(packet).chain(self.packets.cancel()) {
            bytes.extend_from_slice(&packet.buffer[..packet.len]);
        }
        source.put_back(bytes);
        self.has_given_up = true;
        None
    }

    fn split_off(&mut self, source: &mut Lookahead<'_>, spare: Option<Reserved>) -> Option<Packet> {
        let mut members = Vec::new();
        let mut len = 0;
        let mut text = 0;
        while len.max(text) < PACKET && !self.is_stuck {
            match self.find_member(source, len).filter(|member| member.text <= LONGEST_TEXT) {
                Some(member) => {
                    (len, text) = (len + member.len, text + member.text);
                    members.push(member);
                }
                None => self.is_stuck = true,
            }
        }
        let needed = (len > 0).then_some(len + text)?;
        // Reserve a little extra, so that the buffer can be reused for the next packets.
        let fresh = || self.packets.pool().reserve(needed + PACKET / 2);
        let mut buffer = spare.filter(|spare| (needed..2 * needed + PACKET).contains(&spare.len())).or_else(fresh)?;
        buffer[..len].copy_from_slice(&source.unread()[..len]);
        source.consume(len);
        Some(Packet { compression: self.compression, members, buffer, len, most_text: text, text: None })
    }

    /// The member that starts `at` bytes into `source`.
    fn find_member(&self, source: &mut Lookahead<'_>, at: usize) -> Option<Member> {
        let mut may_have_more = true;
        loop {
            let seen = &source.unread()[at..];
            let member = self.compression.first_member(seen, source.has_ended());
            let (seen, reach) = (seen.len(), self.compression.reach(seen, LONGEST_TEXT, self.packets.pool().threads()));
            if member.is_some() || !may_have_more || seen >= reach {
                return member;
            }
            // Read ahead in growing steps, because each search starts again from the beginning of the member.
            may_have_more = source.extend_to(at + reach.min(seen + STEP.max(seen / 4)));
        }
    }
}
