//! Finding the decimals and the letters that the validators allow.

use crate::host::Outcome;
use crate::tools::infer::field::{CLASSES, Kind, members};
use crate::tools::infer::trials::{Edit, Trials};

/// Validators that accept so many decimals have no bound on them.
const BOUNDLESS_DECIMALS: usize = 20;
/// The most letters of the validators' own text that are tried in a word.
const MOST_LETTERS: usize = 12;

impl Trials<'_, '_> {
    /// Puts an edit of one word to the validators.
    fn allows_word(&mut self, field: usize, new: &dyn Fn(&[u8]) -> Vec<u8>) -> Outcome<bool> {
        let rules =
            Vec::from_iter(self.format.claims.iter().filter(|claim| claim.is_confirmed).map(|claim| claim.rule));
        let edit: Edit<'_> = &|table, row, _| Some(vec![(field, row, new(table.text(field, row)?))]);
        let test = self.edited(field, edit, &|table| rules.iter().all(|rule| rule.holds(table)));
        Ok(self.put(test)? == Some(true))
    }

    /// Finds a float's decimals, or a word's alphabet.
    pub fn probe_spelling(&mut self, field: usize, letters: &[u8]) -> Outcome {
        let own = self.format.fields[field].clone();
        if own.kind == Kind::Float && !own.has_exponent {
            let with_decimals = |count: usize| {
                move |word: &[u8]| {
                    let mut parts = word.split(|&byte| byte == b'.');
                    let whole = parts.next().unwrap_or_default().iter().chain(&b"."[..count.min(1)]);
                    whole.chain(parts.flatten().chain(std::iter::repeat(&b'0')).take(count)).copied().collect()
                }
            };
            if own.decimals[0] > 0 {
                self.allows_word(field, &with_decimals(0))?;
            }
            let is_boundless = self.allows_word(field, &with_decimals(BOUNDLESS_DECIMALS))?;
            self.format.fields[field].decimals[1] = own.decimals[1];
            for count in (own.decimals[1] + 1..BOUNDLESS_DECIMALS).filter(|_| !is_boundless) {
                if !self.allows_word(field, &with_decimals(count))? {
                    break;
                }
            }
        }
        // Validators that accept even a tilde don't check the letters, so the tests' own stand.
        let junk = (own.kind == Kind::Word).then(|| {
            self.edited(
                field,
                &|table, row, _| {
                    let word = table.text(field, row)?;
                    Some(vec![(field, row, [&word[..word.len() - 1], b"~"].concat())])
                },
                &|_| true,
            )
        });
        let is_checked = junk.flatten().map_or(Ok(false), |test| self.is_legal(&test).map(|is_legal| !is_legal))?;
        self.format.fields[field].has_known_letters = is_checked;
        for is_first in [false, true].into_iter().filter(|&is_first| is_checked && (own.is_split || !is_first)) {
            let known = |trials: &Self| match (&trials.format.fields[field], is_first) {
                (own, true) => own.firsts,
                (own, false) => {
                    if own.is_split {
                        own.rest
                    } else {
                        own.letters()
                    }
                }
            };
            let allows = |trials: &mut Self, letter: u8| {
                trials.allows_word(field, &|word| {
                    let mut word = word.to_vec();
                    let place = if is_first { 0 } else { word.len() - 1 };
                    word[place] = letter;
                    word
                })
            };
            for class in CLASSES {
                let unseen = Vec::from_iter(class.clone().filter(|&letter| !known(self)[usize::from(letter)]));
                // An alphabet is most often a whole class, or its start.
                let mut len = unseen.len();
                let is_used = len < class.len();
                let mut allowed = 0;
                while allowed < len {
                    let place = if len == unseen.len() && (allowed > 0 || !is_used) {
                        len - 1
                    } else if allowed == 0 {
                        0
                    } else {
                        (allowed + len) / 2
                    };
                    match allows(self, unseen[place])? {
                        true => allowed = place + 1,
                        false => len = if is_used { place } else { 0 },
                    }
                }
                let own = &mut self.format.fields[field];
                let set = if is_first { &mut own.firsts } else { &mut own.rest };
                unseen[..allowed].iter().for_each(|&letter| set[usize::from(letter)] = true);
            }
            let seen = known(self);
            let is_narrow = members(&seen).count() < 10;
            let unseen = letters
                .iter()
                .filter(|&&letter| !seen[usize::from(letter)] && (is_narrow || !letter.is_ascii_alphanumeric()));
            unseen.take(MOST_LETTERS).try_for_each(|&letter| allows(self, letter).map(drop))?;
        }
        Ok(())
    }
}
