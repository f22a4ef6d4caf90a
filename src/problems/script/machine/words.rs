//! The quick ways to take the matches of a regular expression. They only ever say yes.

use super::Interpreter;
use super::code::{Shortcut, WordLoop};
use crate::problems::script::language::ReadKind;

impl Interpreter<'_> {
    /// Takes a word of a length that was seen before. Gives its length, or `None` at any doubt.
    #[inline(never)]
    pub(super) fn read_word(&mut self, id: u32, text: &[u8]) -> Option<usize> {
        let site = self.site(id);
        let ReadKind::Regex(Some(regex)) = &site.kind else { return None };
        let (len, [least, most]) = (regex.find_word(text)?, self.extremes[id as usize].known(None)?);
        (least..=most).contains(&(len as i64)).then_some(())?;
        if let Some(to) = site.to {
            self.registers.set_string(to as usize, text, len);
        }
        Some(len)
    }

    /// The same for all rounds of a loop of words but the last. Gives the place after those that it took.
    #[inline(never)]
    pub(super) fn take_words(&mut self, shortcut: &Shortcut, words: WordLoop, text: &[u8], mut at: usize) -> usize {
        let (ReadKind::Regex(Some(regex)), Some([least, most])) =
            (&self.site(words.site).kind, self.extremes[words.site as usize].known(None))
        else {
            return at;
        };
        let (left, mut rounds) = (self.rounds_to_skim(shortcut), 0);
        if let Some((run, blank)) = regex.only_run().zip(words.blank) {
            // Finding the ends of many words at once, none has to wait for the one before it.
            let mut from = at;
            'blocks: while let Some((blocks, [_, ..])) = text[from..].split_first_chunk() {
                let mut ends = run.strangers(blocks);
                while ends != 0 {
                    let end = from + ends.trailing_zeros() as usize;
                    if rounds == left || text[end] != blank || !(least..=most).contains(&((end - at) as i64)) {
                        break 'blocks;
                    }
                    (rounds, at, ends) = (rounds + 1, end + 1, ends & (ends - 1));
                }
                from += blocks.len();
                if (from - at) as i64 > most {
                    break;
                }
            }
        }
        while rounds < left
            && let Some(len) = regex.find_word(&text[at..]).filter(|&len| (least..=most).contains(&(len as i64)))
            // Some text is left, so that a loop which runs to the end of the file has another round.
            && let [next, _, ..] = text[at + len..]
            && words.blank.is_none_or(|blank| blank == next)
        {
            (rounds, at) = (rounds + 1, at + len + usize::from(words.blank.is_some()));
        }
        self.count_rounds(shortcut, rounds);
        at
    }
}
