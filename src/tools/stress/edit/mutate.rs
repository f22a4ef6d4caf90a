//! Small random changes to a legal test. They reach what a validator allows and no script describes.

use std::ops::RangeInclusive;

use super::resize::Renumbering;
use super::{Outlined, set_value};
use crate::engine::SplitMix64;
use crate::script::{Item, ItemKind};
use crate::tools::stress::dictionary::Dictionary;

/// A test is not grown past this.
const LARGEST: usize = 4 << 20;

/// Draws a number within `bounds`. `way` chooses how far from zero it may be.
fn draw(random: &mut SplitMix64, way: u64, bounds: RangeInclusive<i64>) -> i64 {
    let (least, most) = bounds.into_inner();
    let reach = match way {
        1 => 3,
        2 => 10,
        3 => 1 << random.up_to(60),
        _ => i64::MAX,
    };
    let zero = 0.clamp(least, most);
    within(random, least.max(zero.saturating_sub(reach))..=most.min(zero.saturating_add(reach)))
}

/// A number that is drawn uniformly from `bounds`.
pub fn within(random: &mut SplitMix64, bounds: RangeInclusive<i64>) -> i64 {
    let (least, most) = bounds.into_inner();
    least.wrapping_add_unsigned(random.up_to(most.abs_diff(least).saturating_add(1)) - 1)
}

impl Outlined {
    /// Applies one random mutation. `None` if that mutation does not fit this test.
    pub fn mutated(&self, dictionary: &Dictionary, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let has_words = self.outline.items.iter().any(|item| item.kind == ItemKind::Word && item.span.len() > 1);
        match random.up_to(if has_words { 34 } else { 24 }) {
            19 | 20 => self.with_result(random),
            21 => self.magnified(random),
            23.. => self.with_entry(dictionary, random),
            1..=5 => self.resized(random),
            6 => self.arranged_anyhow(random),
            7..=9 => self.redrawn(random),
            10..=11 => self.swapped(random),
            _ => self.with_item_changed(random),
        }
    }

    /// Swaps two neighbouring elements of a list that differ.
    pub fn swapped(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let lists = Vec::from_iter(self.outline.dimensions.iter().flat_map(|dimension| &dimension.lists));
        let list = lists.get(random.below(lists.len()))?;
        let pairs = (1..list.len()).map(|place| [list.round(place - 1), list.round(place)]);
        let pairs = Vec::from_iter(pairs.filter(|[left, right]| self.bytes(left) != self.bytes(right)));
        let [left, right] = pairs.get(random.below(pairs.len()))?;
        Some(self.spliced([(left, right), (right, left)].map(|(to, from)| (to.clone(), self.bytes(from).to_vec()))))
    }

    pub(super) fn any_item(&self, random: &mut SplitMix64) -> Option<&Item> {
        self.outline.items.get(random.below(self.outline.items.len())).filter(|item| !self.outline.is_count(item))
    }

    pub(super) fn peers<'s>(&'s self, item: &Item) -> impl Iterator<Item = &'s Item> + use<'s> {
        let site = item.site;
        self.outline.items.iter().filter(move |other| other.site == site && !self.outline.is_count(other))
    }

    fn resized(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        // The outer dimensions come first, and are few beside the words.
        let first_few = self.outline.dimensions.len().min(random.pick(&[2, 4, usize::MAX]));
        let place = random.below(first_few);
        let len = self.outline.dimensions.get(place).filter(|dimension| !dimension.lists.is_empty())?.len;
        let start = if random.up_to(4) == 1 { 0 } else { random.below(len) };
        let most = random.pick(&[1, 1, 2, len, len]);
        let units = Some(start..len.min(start + 1 + random.below(2 * most))).filter(|_| len > 0)?;
        if random.up_to(5) <= 2 {
            return Some(self.spliced(self.removal(place, units, random.pick(&Renumbering::ALL))?));
        }
        let bits = random.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 4, 8, 16]);
        let copies = random.up_to(1 << bits) as usize;
        Some(self.repeated(place, units, copies.min(LARGEST / self.text.len().max(1))))
    }

    /// Draws new values for all items of one site.
    fn redrawn(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let model = self.any_item(random)?;
        let way = random.up_to(5);
        let peers = Vec::from_iter(self.peers(model));
        let letters = Vec::from_iter(peers.iter().flat_map(|peer| peer.text(&self.text)).take(1 << 10).copied());
        Some(self.spliced(peers.iter().map(|item| match item.bounds() {
            Some(bounds) => set_value(item, draw(random, way, bounds)),
            None if way <= 2 || item.kind == ItemKind::Decimals => {
                (item.span.clone(), random.pick(&peers).text(&self.text).to_vec())
            }
            None => (item.span.clone(), item.span.clone().map(|_| random.pick(&letters)).collect()),
        })))
    }

    fn with_item_changed(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let item = self.any_item(random)?;
        let other_item = self.any_item(random).filter(|other| other.value().is_some() == item.value().is_some());
        let own = random.pick(&Vec::from_iter(self.peers(item)));
        let peer = other_item.filter(|_| random.up_to(3) == 1).unwrap_or(own);
        let mut new = item.text(&self.text).to_vec();
        let place = random.below(new.len());
        match (item.kind, random.up_to(8)) {
            (_, 1) | (ItemKind::Word, 2 | 3) => new = peer.text(&self.text).to_vec(),
            (ItemKind::Integer { value, least, most }, way) => {
                let value = match way {
                    2 | 3 => value.saturating_add(random.pick(&[-2, -1, -1, 1, 1, 2])),
                    4 => random.pick(&[least, most, value / 2, value.saturating_mul(2), value.saturating_neg()]),
                    _ => draw(random, way - 4, least..=most),
                };
                new = set_value(item, value).1;
            }
            (_, 2..=5) => *new.get_mut(place)? = new.get(place)?.wrapping_add_signed(random.pick(&[-1, 1])),
            _ => {
                let letters = peer.text(&self.text);
                *new.get_mut(place)? = *letters.get(random.below(letters.len()))?;
            }
        }
        Some(self.spliced([(item.span.clone(), new)]))
    }
}
