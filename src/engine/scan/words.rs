//! Scanning any text for its words.
//!
//! Here a word is whatever stands before a space or a line feed, so two blanks in a row have an empty word between them.

use std::array::from_fn;

use super::bits::Bits;
use super::places::offsets;
use crate::engine::lanes::{Kernel, TextLanes, prefetch, with_text_lanes};

/// Where the words of one chunk end, in buffers that are reused.
#[derive(Debug, Default)]
pub struct Words {
    /// Where each word starts, and then where the next one would. The rest is room.
    starts: Vec<u32>,
    /// For each word, whether its blank is a line feed.
    pub ends_line: Bits,
}

impl Words {
    /// Where each word starts, and last the place after the final blank.
    #[inline(always)]
    pub fn starts(&self) -> &[u32] {
        &self.starts[..=self.ends_line.count()]
    }
}

/// Replaces `words` with those of `text`. What follows the last blank is left out.
pub fn scan_words(kernel: Kernel, text: &[u8], words: &mut Words) {
    const STRIDE: usize = 4 * 64;
    let (strides, rest) = text.as_chunks::<STRIDE>();
    let mut last = [0; STRIDE];
    last[..rest.len()].copy_from_slice(rest);
    let Words { starts, ends_line } = words;
    ends_line.reset(text.len());
    with_text_lanes!(kernel, |lanes| {
        let mut ends_line = ends_line.appender();
        for index in 0..=strides.len() {
            let blocks = strides.get(index).unwrap_or(&last).as_chunks::<64>().0;
            let mut len = 1 + ends_line.pushed();
            if starts.len() < len + 2 * STRIDE {
                starts.resize(2 * len + 2 * STRIDE, 0);
            }
            let mut breaks = [0; 4];
            let mut blanks = [0; 4];
            let mut adjacent = 0;
            for block in 0..4 {
                prefetch(blocks[block].as_ptr().wrapping_add(4096));
                breaks[block] = lanes.equal(&blocks[block], b'\n');
                blanks[block] = breaks[block] | lanes.equal(&blocks[block], b' ');
                adjacent |= blanks[block] & blanks[block] >> 1;
            }
            let next = |block: usize, offset: usize| (STRIDE * index + 64 * block + offset + 1) as u32;
            // The tables are for blanks that stand apart. They are not worth it for a few.
            if adjacent != 0 || blanks[0] | blanks[1] == 0 {
                for block in 0..4 {
                    while let offset @ ..64 = blanks[block].trailing_zeros() as usize {
                        starts[1 + ends_line.pushed()] = next(block, offset);
                        ends_line.push(breaks[block] >> offset & 1, 1);
                        blanks[block] &= blanks[block] - 1;
                    }
                }
                continue;
            }
            let breaks = lanes.extract(breaks, blanks);
            let starts = &mut starts[..];
            // Hiding that its lanes are equal keeps this in a vector.
            let first = std::hint::black_box([next(0, 0); 8]);
            for block in 0..4 {
                ends_line.push(breaks[block], blanks[block].count_ones());
                let room: &mut [u32; 72] = starts[len..].first_chunk_mut().expect("room was made");
                let first: [u32; 8] = from_fn(|lane| first[lane] + 64 * block as u32);
                let mut listed = 0;
                for quarter in 0..4 {
                    let (own, count) = offsets((blanks[block] >> (16 * quarter)) as u16);
                    let own: [u32; 8] = from_fn(|lane| first[lane] + 16 * quarter as u32 + u32::from(own[lane]));
                    room[listed..][..8].copy_from_slice(&own);
                    listed += count;
                }
                len += listed;
            }
        }
        ends_line.keep();
    });
}
