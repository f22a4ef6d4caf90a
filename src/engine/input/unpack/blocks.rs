//! Deflate blocks: finding where one starts, and making a run of them a stream of its own.
//!
//! A block starts at any bit, and may copy from the *window*: the 32 KiB of text before it. Only
//! even bits are used here, because empty blocks of 10 bits can lead up to those.

use flate2::{Decompress, FlushDecompress};

pub const WINDOW: usize = 32 << 10;
/// Three empty blocks with the fixed code, up to the last one's final zeros.
const EMPTY_BLOCKS: [u8; 3] = [0x02, 0x08, 0x20];
/// A header and enough codes for [`TRIAL_TEXT`] bytes.
const TRIAL_BYTES: usize = 1024;
const TRIAL_TEXT: usize = 256;

/// The first even bit of `bytes` at which a block of text seems to start. Only decoding up to it
/// proves that.
pub fn find_block(bytes: &[u8]) -> Option<usize> {
    let mut inflater = Decompress::new(false);
    for start in (0..bytes.len().checked_sub(TRIAL_BYTES + 8)?).step_by(7) {
        let bits_at = |at: usize| u128::from_le_bytes(*bytes[at..].first_chunk().expect("the end is far"));
        // The bits 0, 0, 1 say that it is not the last block, and has codes of its own.
        let word = bits_at(start) as u64;
        let mut candidates = !word & !(word >> 1) & word >> 2 & 0x55_5555_5555_5555;
        while candidates != 0 {
            let bit = 8 * start + candidates.trailing_zeros() as usize;
            if has_complete_precode(bits_at(bit / 8) >> (bit % 8)) && gives_text(&mut inflater, bytes, bit) {
                return Some(bit);
            }
            candidates &= candidates - 1;
        }
    }
    None
}

/// A header lists its code lengths in a *precode*, whose own lengths must leave no codeword unused.
fn has_complete_precode(header: u128) -> bool {
    let count = 4 + (header >> 13 & 15) as u32;
    let lengths = (header >> 17) as u64 & ((1 << (3 * count)) - 1);
    (0..19).map(|symbol| 128u32 >> (lengths >> (3 * symbol) & 7) & 127).sum::<u32>() == 128
}

fn gives_text(inflater: &mut Decompress, bytes: &[u8], bit: usize) -> bool {
    let mut stream = Vec::new();
    let mut text = [0; TRIAL_TEXT];
    append_from(&mut stream, &bytes[bit / 8..][..TRIAL_BYTES], bit % 8);
    inflater.reset(false);
    inflater.set_dictionary(&[b' '; WINDOW]).is_ok()
        && inflater.decompress(&stream, &mut text, FlushDecompress::None).is_ok()
        && inflater.total_out() == TRIAL_TEXT as u64
        && text.is_ascii()
}

/// A stream whose text is `window`, and then that of `blocks` from bit `first` on.
pub fn resume(window: &[u8], blocks: &[u8], first: usize) -> Vec<u8> {
    // Leave room for the final block that `conclude` appends.
    let mut stream = Vec::with_capacity(window.len() + blocks.len() + 64);
    stream.push(0);
    stream.extend(stored(window));
    append_from(&mut stream, blocks, first);
    stream
}

/// Truncates `stream` to the given number of bits of its last byte, and ends it with a stored block of `text`.
pub fn conclude(stream: &mut Vec<u8>, bits: usize, text: &[u8]) {
    let last = stream.pop().expect("it has a last byte");
    // The bits 1, 0, 0 say that it is the last block, and is stored.
    let header = u16::from(last) & ((1 << bits) - 1) | 1 << bits;
    stream.extend_from_slice(&header.to_le_bytes()[..(bits + 3).div_ceil(8)]);
    stream.extend(stored(text));
}

/// A stored block, but for its first three bits.
pub fn stored(text: &[u8]) -> Vec<u8> {
    let len = text.len() as u16;
    [&len.to_le_bytes(), &(!len).to_le_bytes(), text].concat()
}

/// Appends `blocks` from bit `first` on. Every bit keeps its place in its byte, as stored blocks need.
fn append_from(stream: &mut Vec<u8>, blocks: &[u8], first: usize) {
    stream.extend_from_slice(&EMPTY_BLOCKS[..first / 2]);
    if let Some((byte, rest)) = blocks.split_first() {
        stream.push(byte >> first << first);
        stream.extend_from_slice(rest);
    }
}
