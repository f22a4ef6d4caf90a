//! Fast paths for matching a regular expression. They only accept: anything else is left to [`reads`](super::reads).

use super::code::{Shortcut, WordLoop};
use super::interpreter::Interpreter;
use crate::script::language::{ReadKind, Regex};

impl Interpreter<'_> {
    /// Takes a word of a length that was seen before. Returns its length, or `None` at any doubt.
    #[inline(never)]
    pub(super) fn read_word(&mut self, id: u32, text: &[u8]) -> Option<usize> {
        let site = self.site(id);
        let ReadKind::Regex(Some(regex)) = &site.kind else { return None };
        let len = regex.find_word(text)?;
        let [least, most] = self.extremes[id as usize].known(None)?;
        (least..=most).contains(&(len as i64)).then_some(())?;
        if let Some(to) = site.to {
            self.registers.set_string(to as usize, text, len);
        }
        Some(len)
    }

    /// Takes the rounds of a loop of words, apart from the last. Returns the place after the rounds that it took.
    #[inline(never)]
    pub(super) fn take_words(&mut self, shortcut: &Shortcut, words: WordLoop, text: &[u8], at: usize) -> usize {
        let (ReadKind::Regex(Some(regex)), Some(lengths)) =
            (&self.site(words.site).kind, self.extremes[words.site as usize].known(None))
        else {
            return at;
        };
        let list = WordList { regex, lengths, blank: words.blank, most: self.rounds_to_skim(shortcut) };
        let (rounds, len) = if let Some((name, shift)) = words.kept {
            // No subscript may overflow on the way.
            let index = self.small(shortcut.counter).checked_add(shift).filter(|&index| index < i64::MAX / 2);
            let array = &mut self.arrays[name as usize];
            if !index.is_some_and(|index| array.takes_strings(index, lengths[1] as usize)) {
                return at;
            }
            self.meter.stored -= array.weight;
            let taken = list.take(
                &text[at..],
                #[inline(always)]
                |text, len| array.append_string(text, len),
            );
            self.meter.stored += array.weight;
            taken
        } else {
            list.take(&text[at..], |_, _| {})
        };
        self.count_rounds(shortcut, rounds);
        at + len
    }
}

/// Up to `most` matches, each with a length between `lengths` and with `blank` after it.
struct WordList<'a> {
    regex: &'a Regex,
    lengths: [i64; 2],
    blank: Option<u8>,
    most: usize,
}

impl WordList<'_> {
    /// Calls `each` with the text from each word on, and the word's length. Returns how many words and bytes it took.
    #[inline(always)]
    fn take(&self, text: &[u8], mut each: impl FnMut(&[u8], usize)) -> (usize, usize) {
        let fits = |len: usize| (self.lengths[0]..=self.lengths[1]).contains(&(len as i64));
        let mut count = 0;
        let mut at = 0;
        if let Some((run, blank)) = self.regex.only_run().zip(self.blank) {
            // The ends of many words are found at once, so that no word waits for the one before it.
            let mut from = 0;
            'blocks: while let Some((block, [_, ..])) = text[from..].split_first_chunk::<64>() {
                let mut ends = run.non_matching_mask(block);
                while ends != 0 {
                    let end = from + ends.trailing_zeros() as usize;
                    if count == self.most || text[end] != blank || !fits(end - at) {
                        break 'blocks;
                    }
                    each(&text[at..], end - at);
                    (count, at, ends) = (count + 1, end + 1, ends & (ends - 1));
                }
                from += block.len();
                if (from - at) as i64 > self.lengths[1] {
                    break;
                }
            }
        }
        while count < self.most
            && let Some(len) = self.regex.find_word(&text[at..]).filter(|&len| fits(len))
            // Some text is left, so that a loop which runs to the end of the file has another round.
            && let [next, _, ..] = text[at + len..]
            && self.blank.is_none_or(|blank| blank == next)
        {
            each(&text[at..], len);
            (count, at) = (count + 1, at + len + usize::from(self.blank.is_some()));
        }
        (count, at)
    }
}
