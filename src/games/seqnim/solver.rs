//! Only the first pile above 1 matters, so a case of any size needs no memory.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Seqnim, name};
use crate::engine::{Answers, Batch, Factorials, Giant, GiantMaker, Layout, Problem, Workspace};
use crate::games::ankgame::winner_by_lead;
use crate::games::player::Player;
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

/// The two answers, padded to a word, and their lengths.
const LINES: [([u8; 8], usize); 2] = [line(Player::First), line(Player::Second)];
/// Piles that are looked at together, with no branch on them.
const WINDOW: usize = 8;

const fn line(player: Player) -> ([u8; 8], usize) {
    let mut line = [b'\n'; 8];
    let name = name(player).as_bytes();
    line.split_at_mut(name.len()).0.copy_from_slice(name);
    (line, name.len() + 1)
}

fn leading_ones(piles: &[u64]) -> u64 {
    let ones = 64 * piles.as_chunks::<64>().0.iter().take_while(|&block| *block == [1; 64]).count();
    (ones + piles[ones..].iter().take_while(|&&pile| pile == 1).count()) as u64
}

impl Problem for Seqnim {
    const LAYOUT: Layout = Layout::Counted;
    const GIANT_BYTES_A_PILE: u64 = 0;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        self.solve_pieces(&[piles], work);
    }

    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, ()>) {
        let mut lead = 0;
        let only_ones = pieces.iter().all(|piece| {
            let ones = leading_ones(piece);
            lead += ones;
            ones == piece.len() as u64
        });
        work.answers.word(name(winner_by_lead(lead, only_ones)));
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, ()>) {
        let room = work.answers.room(8 * batch.headers.len());
        let mut written = 0;
        work.kernel.enable(
            #[inline(always)]
            || {
                for &header in batch.headers {
                    let [len, window @ ..] = batch.start::<{ 1 + WINDOW }>(header);
                    let ones = (0..WINDOW).fold(0u32, |ones, place| ones | u32::from(window[place] == 1) << place);
                    let mut lead = u64::from(ones.trailing_ones()).min(*len);
                    if lead == WINDOW as u64 {
                        lead = leading_ones(batch.piles(header));
                    }
                    let (line, len) = LINES[usize::from(winner_by_lead(lead, lead == *len) == Player::Second)];
                    room[written..][..8].copy_from_slice(&line);
                    written += len;
                }
            },
        );
        work.answers.advance(written);
    }

    fn giants(&self) -> Option<GiantMaker> {
        Some(Box::new(|setup| Box::new(Lead { piles: setup.piles, ones: AtomicU64::new(setup.piles) })))
    }
}

struct Lead {
    piles: u64,
    /// The index of the first pile above 1 so far, which is the number of leading ones.
    ones: AtomicU64,
}

impl Giant for Lead {
    fn take(&self, _: usize, first: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        let ones = leading_ones(piles);
        if ones < piles.len() as u64 {
            self.ones.fetch_min(first + ones, Ordering::Relaxed);
        }
        Ok(())
    }

    fn answer(&self, _: &Factorials, _: &Pool, answers: &mut Answers) {
        let ones = self.ones.load(Ordering::Relaxed);
        answers.word(name(winner_by_lead(ones, ones == self.piles)));
    }
}
