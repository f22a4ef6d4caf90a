//! Reading a list at many places, with one bounds check for all of them.

/// Fills `out` with what `read` makes of the `N` entries of `list` from each place on, after `offset` is added to the
/// place. Returns false, and reads nothing, if any entry is outside the list.
#[inline(always)]
pub fn gather<T, const N: usize>(
    list: &[T],
    places: &[i64],
    offset: i64,
    out: &mut [i64],
    read: impl Fn(&[T; N]) -> i64,
) -> bool {
    let last = list.len() as i64 - N as i64;
    let mut outside = last;
    for place in places {
        let place = place.wrapping_add(offset);
        outside |= place | last.wrapping_sub(place);
    }
    if outside < 0 {
        return places.is_empty();
    }
    for (out, place) in out.iter_mut().zip(places) {
        // SAFETY: the place is from 0 to `last`, so the list has `N` entries from there on.
        *out = read(unsafe { &*list.as_ptr().add(place.wrapping_add(offset) as usize).cast() });
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_outside_the_list_is_refused() {
        let sums = |list: &[i64], place: i64| {
            let mut out = [0; 2];
            gather(list, &[1, place], -1, &mut out, |[a, b]| a + b).then_some(out)
        };
        assert_eq!(sums(&[1, 2, 4], 2), Some([3, 6]));
        for place in [0, 3, -1, i64::MIN, i64::MIN + 1, i64::MAX] {
            assert_eq!(sums(&[1, 2, 4], place), None);
        }
        assert_eq!(sums(&[1], 1), None);
    }
}
