//! Changes that bring in what random values almost never are: a special word or number, a near miss of one, the result
//! of other values, or a part of another test.

use super::{Outlined, Splice, set_value};
use crate::engine::SplitMix64;
use crate::script::{Item, ItemKind, List, Rounds};
use crate::tools::stress::dictionary::Dictionary;

/// `word` with one slip of the pen. A new letter is one of its own, or of `letters`.
fn near_miss(word: &[u8], letters: &[u8], random: &mut SplitMix64) -> Vec<u8> {
    let mut word = word.to_vec();
    let place = random.below(word.len());
    let end = place + 1 + random.below(word.len() - place);
    let among = if random.up_to(2) == 1 { &word } else { letters };
    let letter = among[random.below(among.len())];
    match random.up_to(10) {
        1 | 2 if word.len() > 1 => drop(word.remove(place)),
        3 | 4 => word[place] = letter,
        5 | 6 if place > 0 => word.swap(place - 1, place),
        7 => word = word[random.pick(&[0, place])..end].to_vec(),
        8 => drop(word.splice(place..place, word[place..end].to_vec())),
        9 => word[place..end].reverse(),
        _ => word.insert(place + random.below(2), letter),
    }
    word
}

impl Outlined {
    /// Puts an entry of the dictionary, or something like it, in an item.
    pub fn with_entry(&self, dictionary: &Dictionary, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let item = (0..3).filter_map(|_| self.any_item(random)).min_by_key(|item| item.kind != ItemKind::Word)?;
        if let Some(bounds) = item.bounds() {
            let number = (0..4).find_map(|_| dictionary.number(random).filter(|own| bounds.contains(own)))?;
            return Some(self.spliced([set_value(item, number)]));
        }
        let own = Some(item.text(&self.text)).filter(|own| !own.is_empty() && item.kind == ItemKind::Word)?;
        let letters = Vec::from_iter(self.peers(item).flat_map(|peer| peer.text(&self.text)).take(256).copied());
        let piece = |random: &mut SplitMix64| {
            let peer = random.pick(&Vec::from_iter(self.peers(item).take(64))).text(&self.text);
            let other = if peer.is_empty() { own } else { peer };
            let entry = dictionary.text(&letters, random).filter(|_| random.up_to(4) > 1).unwrap_or(other);
            (0..random.pick(&[0, 0, 1, 1, 2, 3])).fold(entry.to_vec(), |word, _| near_miss(&word, &letters, random))
        };
        let place = random.below(own.len() + 1);
        let new = match random.up_to(6) {
            1 | 2 => piece(random),
            3 => Vec::from_iter((0..1 + random.up_to(3)).flat_map(|_| piece(random))),
            4 => near_miss(own, &letters, random),
            5 => [&own[..place], &piece(random), &own[place..]].concat(),
            _ => {
                let new = piece(random);
                [&own[..place], &new, &own[own.len().min(place + new.len())..]].concat()
            }
        };
        Some(self.spliced(self.with_word(item, new, random)))
    }

    /// The count of a word's letters changes with it. If other lists have that count too, the word keeps its length.
    fn with_word(&self, item: &Item, mut new: Vec<u8>, random: &mut SplitMix64) -> Vec<Splice> {
        let is_it = |list: &List| matches!(&list.rounds, Rounds::Letters(span) if *span == item.span);
        let place = self.outline.dimensions.iter().position(|own| own.lists.iter().any(is_it));
        let recount = match place {
            Some(place) if self.outline.dimensions[place].lists.len() == 1 => self.recount(place, new.len()),
            // With no dimension, its script fixes its length.
            _ => {
                let mut own = item.text(&self.text).to_vec();
                new.truncate(own.len());
                let start = random.below(own.len() - new.len() + 1);
                own[start..start + new.len()].copy_from_slice(&new);
                new = own;
                None
            }
        };
        [(item.span.clone(), new)].into_iter().chain(recount).collect()
    }

    /// Makes a value the sum, the difference or the product of others, or nearly so. Ties between those are rare.
    pub fn with_result(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let item = self.any_item(random)?;
        let items = &self.outline.items;
        let [a, b] = [(); 2].map(|()| items[random.below(items.len())].value());
        let (a, b) = a.zip(b)?;
        let site = items[random.below(items.len())].site;
        let total = self
            .values()
            .filter(|(own, _)| own.site == site && own.span != item.span)
            .fold(0i64, |sum, (_, own)| sum.saturating_add(own));
        let results = [
            a,
            a.saturating_add(b),
            a.saturating_sub(b),
            a.saturating_mul(b),
            a.saturating_mul(2),
            a.saturating_add(b) / 2,
            total,
        ];
        let value = random.pick(&results).saturating_add(random.pick(&[0, 0, -1, 1]));
        item.bounds()?.contains(&value).then(|| self.spliced([set_value(item, value)]))
    }

    /// Multiplies or moves many values at once, which keeps how they lie to each other.
    pub fn magnified(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let site = Some(self.any_item(random)?.site).filter(|_| random.up_to(2) == 1);
        let is_chosen = |item: &Item| item.indexes.or(item.counts).is_none() && site.is_none_or(|own| own == item.site);
        let chosen = || self.values().filter(|(item, _)| is_chosen(item));
        let room = chosen().filter_map(|(item, value)| item.bounds()?.end().checked_sub(value)).min()?;
        let most = chosen()
            .filter_map(|(item, value)| item.bounds()?.end().checked_div(value.checked_abs()?))
            .min()
            .unwrap_or(1);
        let any = |most: i64, random: &mut SplitMix64| {
            let drawn = 1 + random.below(most.max(0) as usize) as i64;
            random.pick(&[most, most, drawn, 2.min(most), 10.min(most)])
        };
        let (factor, shift) = if random.up_to(2) == 1 { (any(most, random), 0) } else { (1, any(room, random)) };
        Some(self.with_values(
            |item, old| if is_chosen(item) { old.saturating_mul(factor).saturating_add(shift) } else { old },
        ))
    }

    /// Takes some rounds of a list, or some items, from the same place of another test.
    pub fn crossed(&self, other: &Self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let site = |test: &Self, list: &List| {
            (list.len() > 0)
                .then(|| test.outline.items.iter().find(|item| item.span.end > list.round(0).start))?
                .map(|item| item.site)
        };
        let lists = Vec::from_iter(
            self.outline.dimensions.iter().flat_map(|dimension| &dimension.lists).filter(|list| list.len() > 0),
        );
        let Some(own) = lists.get(random.below(lists.len() + 1)) else {
            let pairs = self
                .outline
                .items
                .iter()
                .zip(&other.outline.items)
                .filter(|(own, new)| own.site == new.site && !self.outline.is_count(own));
            return Some(
                self.spliced(
                    pairs
                        .filter(|_| random.up_to(2) == 1)
                        .map(|(own, new)| (own.span.clone(), new.text(&other.text).to_vec())),
                ),
            );
        };
        let is_alike = |list: &&List| {
            site(other, list) == site(self, own)
                && std::mem::discriminant(&list.rounds) == std::mem::discriminant(&own.rounds)
        };
        let donors = Vec::from_iter(
            other.outline.dimensions.iter().flat_map(|dimension| &dimension.lists).take(64).filter(is_alike),
        );
        let donor = donors.get(random.below(donors.len()))?;
        let len = 1 + random.below(own.len().min(donor.len()));
        let [to, from] = [own.len(), donor.len()].map(|all| random.below(all - len + 1));
        Some(
            self.spliced(
                (0..len).map(|round| (own.round(to + round), other.bytes(&donor.round(from + round)).to_vec())),
            ),
        )
    }
}
