//! One case, in words.

use std::collections::BTreeMap;

use super::{count, winner, winning_move};
use crate::engine::counted;
use crate::engine::math::modular::{self, MODULUS, mul};
use crate::games::game::list_piles;
use crate::games::player::Player;

/// With more orders than this in all, they are only counted.
const MOST_LISTED: usize = 30;
const MOST_ROWS: usize = 16;

pub fn explain(piles: &[u64]) -> String {
    let ones = piles.iter().filter(|&&pile| pile == 1).count();
    let mut lines = vec![format!("piles: {} (N = {}, with {})", list_piles(piles), piles.len(), counted(ones, "one"))];
    lines.push(format!("in this order: {}", outcome(piles)));
    lines.push(if ones == piles.len() {
        "every pile is 1: there is one order, and the first player wins it when N is odd".to_owned()
    } else {
        "the first player wins an order when it starts with an even number of ones".to_owned()
    });

    let orders = few_orders(piles);
    let rows = if ones == piles.len() { ones..=ones } else { 0..=ones };
    for (lead, orders_with_lead) in rows.zip(orders_by_lead(piles, ones)).take(MOST_ROWS) {
        let wins = super::winner_by_lead(lead as u64, lead == piles.len()) == Player::First;
        let lead_text = counted(lead, "leading one");
        let orders_text = counted(orders_with_lead, "order");
        lines.push(format!("  {lead_text}: {orders_text}, {}", if wins { "won" } else { "lost" }));
        let listed = orders.iter().filter(|order| order.iter().take_while(|&&pile| pile == 1).count() == lead);
        lines.extend(listed.map(|order| format!("      {}", list_piles(order))));
    }
    if ones < piles.len() && ones >= MOST_ROWS {
        lines.push(format!("  ... and so on, up to {ones} leading ones"));
    }
    let reduced = if piles.len() > 12 { format!(" (counts are modulo {MODULUS})") } else { String::new() };
    lines.extend(count(piles).map(|answer| format!("answer: {answer}{reduced}")));
    lines.join("\n")
}

/// Who wins this order, and how.
pub fn outcome(piles: &[u64]) -> String {
    match (winner(piles), winning_move(piles)) {
        (Player::First, Some(stones)) => {
            format!("the first player wins, by taking {} from the first pile", counted(stones, "stone"))
        }
        _ => "the second player wins, and the first has no winning move".to_owned(),
    }
}

/// c! for each size that occurs c times, multiplied, for the sizes that are `included`.
pub(super) fn rearrangements(piles: &[u64], included: impl Fn(u64) -> bool) -> u32 {
    let mut seen: BTreeMap<u64, u32> = BTreeMap::new();
    let piles = piles.iter().filter(|&&pile| included(pile));
    piles.fold(1, |product, &pile| mul(product, *seen.entry(pile).and_modify(|count| *count += 1).or_insert(1)))
}

/// How many orders start with exactly 0, 1, 2 … ones. If all piles are 1, the single order.
pub(super) fn orders_by_lead(piles: &[u64], ones: usize) -> impl Iterator<Item = u32> {
    let all = piles.len() as u32;
    let ones = ones as u32;
    let orders = mul((1..=all).fold(1, mul), modular::inverse(rearrangements(piles, |_| true)));
    (0..=ones).scan(orders, move |at_least, lead| {
        // Of the orders with at least `lead` leading ones, this many have one more.
        let more = if ones == all { 0 } else { mul(mul(*at_least, ones - lead), modular::inverse(all - lead)) };
        Some((std::mem::replace(at_least, more) + MODULUS - more) % MODULUS)
    })
}

/// Every distinct order, or none if they are many or long.
fn few_orders(piles: &[u64]) -> Vec<Vec<u64>> {
    let mut order = piles.to_vec();
    order.sort_unstable();
    let mut orders = Vec::new();
    while orders.len() < MOST_LISTED && piles.len() <= 12 {
        orders.push(order.clone());
        let Some(rise) = order.windows(2).rposition(|pair| pair[0] < pair[1]) else { return orders };
        let next = order.iter().rposition(|&pile| pile > order[rise]).unwrap_or(rise);
        order.swap(rise, next);
        order[rise + 1..].reverse();
    }
    Vec::new()
}
