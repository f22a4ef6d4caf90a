//! Dividing the time budget among the rows. They differ a thousandfold in speed, so no one size suits them all.

/// The longest that a run may take, if all together are to take `budget`. `whole` has the seconds that each
/// would need for the whole file. What the quick ones leave goes to the slow ones.
pub fn longest_run(mut whole: Vec<f64>, mut budget: f64) -> f64 {
    whole.sort_by(|a, b| b.total_cmp(a));
    while let Some(quickest) = whole.pop() {
        let share = budget / (whole.len() + 1) as f64;
        if quickest > share {
            return share;
        }
        budget -= quickest;
    }
    f64::INFINITY
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_slow_rows_are_cut_and_only_if_they_must_be() {
        let longest = |budget: f64| super::longest_run(vec![40.0, 1.0, 9.0, 2.0], budget);
        assert_eq!([2.0, 13.0, 32.0, 52.0].map(longest), [0.5, 5.0, 20.0, f64::INFINITY]);
    }
}
