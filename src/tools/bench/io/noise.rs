//! Data that no file system or drive can compress or deduplicate.

use crate::engine::SplitMix64;

#[derive(Debug)]
pub struct Noise(SplitMix64);

impl Noise {
    pub fn new() -> Self {
        Self(SplitMix64::unpredictable())
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        words.iter_mut().for_each(|word| *word = self.0.draw().to_ne_bytes());
        rest.fill_with(|| self.0.draw() as u8);
    }

    /// Changes a block that was filled, so that it differs from all its earlier contents. This is several times faster
    /// than filling it again.
    pub fn scramble(&mut self, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        let key = self.0.draw();
        words.iter_mut().for_each(|word| *word = (u64::from_ne_bytes(*word) ^ key).to_ne_bytes());
        self.fill(rest);
    }
}
