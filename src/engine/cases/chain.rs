//! Walking from each `N` to the next.

/// The places of consecutive cases' headers, if the first is one.
#[derive(Debug, Default)]
pub struct Chain {
    /// The first `len` are in use.
    pub headers: Vec<u32>,
    pub len: usize,
    /// The place after the last whole case.
    pub end: usize,
}

/// Whether a case may have this many `piles`, and then ends within `numbers` if its `N` is at `at`.
#[inline(always)]
fn is_whole(numbers: &[u64], group: usize, at: usize, piles: u64) -> bool {
    // A division would take longer than the rest of a step, so the usual group is spared it.
    (1..(numbers.len() - at) as u64).contains(&piles) && (group == 1 || piles.is_multiple_of(group as u64))
}

impl Chain {
    /// Empties it, to walk over `numbers` from `start`.
    #[inline(always)]
    pub fn begin(&mut self, numbers: &[u64], start: usize) {
        if self.headers.len() < numbers.len() {
            self.headers = vec![0; numbers.len().next_power_of_two()];
        }
        (self.len, self.end) = (0, start);
    }

    /// Goes on until it has `most` cases, or one is not whole, or `stop` says so.
    #[inline(always)]
    pub fn walk(&mut self, numbers: &[u64], group: usize, most: usize, mut stop: impl FnMut(usize) -> bool) {
        let headers = &mut self.headers[..];
        let (mut len, mut at) = (self.len, self.end);
        while let Some(&piles) = numbers.get(at)
            && is_whole(numbers, group, at, piles)
            && len < most
            && !stop(at)
        {
            headers[len] = at as u32;
            (len, at) = (len + 1, at + 1 + piles as usize);
        }
        (self.len, self.end) = (len, at);
    }

    /// The same by eight cases at a time, while they have one length. The next header's place is then known in advance,
    /// so the loads can overlap.
    #[inline(always)]
    pub fn walk_equal(&mut self, numbers: &[u64], group: usize, most: usize, mut stop: impl FnMut(usize) -> bool) {
        let (mut len, mut at) = (self.len, self.end);
        let Some(&usual) = numbers.get(at).filter(|&&piles| is_whole(numbers, group, at, piles)) else { return };
        let step = std::hint::black_box(usual as usize) + 1;
        let offsets: [u32; 8] = std::array::from_fn(|case| (case * step) as u32);
        let eights = self.headers[len..most.min(numbers.len())].as_chunks_mut::<8>().0;
        for (eight, cases) in eights.iter_mut().zip(numbers[at..].chunks_exact(8 * step)) {
            let differences = (0..8).fold(0, |any, case| any | cases[case * step] ^ usual);
            if differences != 0 || stop(at) {
                break;
            }
            *eight = offsets.map(|offset| at as u32 + offset);
            (len, at) = (len + 8, at + 8 * step);
        }
        (self.len, self.end) = (len, at);
    }
}
