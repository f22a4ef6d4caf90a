use super::*;
use crate::engine::error::{Error, Field};
use crate::engine::input::Input;
use crate::engine::math::SplitMix64;

const LAYOUTS: [Layout; 4] = [Layout::Counted, Layout::CountedInGroups(2), Layout::Fixed(1), Layout::Fixed(3)];

/// Cases of small piles, which look like headers, and their numbers after `T`.
fn random_cases(random: &mut SplitMix64, layout: Layout, count: u64) -> (Vec<Vec<u64>>, Vec<u64>) {
    let mut cases = Vec::new();
    let mut numbers = Vec::new();
    for _ in 0..count {
        let len = match layout {
            Layout::Counted => random.up_to(6),
            Layout::CountedInGroups(group) => random.up_to(3) * group as u64,
            Layout::Fixed(piles) => piles as u64,
        };
        let piles: Vec<u64> = (0..len).map(|_| random.up_to(4)).collect();
        numbers.extend((!matches!(layout, Layout::Fixed(_))).then_some(len).iter().chain(&piles));
        cases.push(piles);
    }
    (cases, numbers)
}

fn collect(cases: &mut Vec<Vec<u64>>, part: &CasePart, piles: &[u64]) {
    // A tail may be a header alone, and the head after it then has nothing before it either.
    if part.before == 0 && cases.last().is_none_or(|case| !case.is_empty()) {
        cases.push(Vec::new());
    }
    let case = cases.last_mut().unwrap();
    assert_eq!(case.len() as u64, part.before);
    case.extend(piles);
}

#[test]
fn chunks_of_any_size_give_back_the_cases_and_agree_with_single_steps() {
    let mut random = SplitMix64(1);
    for (layout, size) in LAYOUTS.into_iter().flat_map(|layout| [1, 2, 5, 33, 1500].map(|size| (layout, size))) {
        let (cases, mut numbers) = random_cases(&mut random, layout, 2000);
        let used = numbers.len();
        numbers.extend([2, 1, 1]);
        let mut by_chunk = CaseCursor::new(layout);
        let mut divided = ChunkCases::new(layout);
        by_chunk.take(2000).unwrap();
        let mut by_step = by_chunk;
        let mut found = Vec::new();
        let mut taken = 0;
        for chunk in numbers.chunks(size) {
            divided.prepare(chunk);
            by_chunk.take_chunk(chunk.len(), chunk, &mut divided).unwrap();
            divided.parts(chunk).for_each(|part| collect(&mut found, &part, &chunk[part.places.clone()]));
            let ended = found[by_step.done() as usize..by_chunk.done() as usize].iter().map(|case| case.len() as u64);
            assert_eq!(divided.largest(chunk), ended.max().unwrap_or(0));
            chunk[..divided.end].iter().for_each(|&number| by_step.take(number).unwrap());
            assert_eq!((by_chunk.done(), by_chunk.expects()), (by_step.done(), by_step.expects()));
            taken += divided.end;
        }
        assert_eq!((found, taken, by_chunk.expects()), (cases, used, None), "{layout:?} in chunks of {size}");
    }
}

/// Large chunks of mixed lengths are walked in strands. Piles of every kind mislead those, and so do a long case and a 0.
#[test]
fn large_chunks_of_mixed_lengths_have_the_headers_that_single_steps_find() {
    let mut random = SplitMix64(3);
    for (longest, largest) in
        [1, 2, 3, 12].into_iter().flat_map(|longest| [1, 4, 40, 1 << 40].map(|pile| (longest, pile)))
    {
        let mut numbers = Vec::new();
        let mut headers = Vec::new();
        while numbers.len() < 150_000 {
            let len = if random.up_to(3000) == 1 { 500 } else { random.up_to(longest) };
            headers.push(numbers.len());
            numbers.push(len);
            numbers.extend((0..len).map(|_| random.up_to(largest)));
        }
        let zero = headers.split_off(headers.len() - 700)[0];
        numbers[zero] = 0;
        let mut cursor = CaseCursor::new(Layout::Counted);
        let mut divided = ChunkCases::new(Layout::Counted);
        cursor.take(1 << 20).unwrap();
        let mut found = Vec::new();
        let size = 12_000 + random.up_to(9000) as usize;
        let stopped = numbers.chunks(size).zip((0..).step_by(size)).any(|(chunk, start)| {
            divided.prepare(chunk);
            let taken = cursor.take_chunk(chunk.len(), chunk, &mut divided);
            found.extend(divided.header_places().map(|place| start + place));
            taken.is_err()
        });
        assert!(stopped && found == headers, "up to {longest} piles of up to {largest}");
    }
}

/// Such cases are walked many at a time. Piles that equal `N` make the guess start on a pile.
#[test]
fn cases_of_one_length_end_where_the_count_says() {
    for (piles, size) in [1, 3].into_iter().flat_map(|piles| [37, 1001, 1024, 3001].map(|size| (piles, size))) {
        for promised in (990..1010).chain([3000]) {
            let mut numbers = vec![piles; 3000 * (1 + piles as usize)];
            numbers[2500 * (1 + piles as usize)] = 2 * piles + 1;
            let mut cursor = CaseCursor::new(Layout::Counted);
            let mut divided = ChunkCases::new(Layout::Counted);
            cursor.take(promised).unwrap();
            let mut by_step = cursor;
            for chunk in numbers.chunks(size) {
                divided.prepare(chunk);
                cursor.take_chunk(chunk.len(), chunk, &mut divided).unwrap();
                let mut headers = Vec::new();
                for (place, &number) in chunk[..divided.end].iter().enumerate() {
                    headers.extend((by_step.expects() == Some(Field::PileCount)).then_some(place));
                    by_step.take(number).unwrap();
                }
                assert_eq!(Vec::from_iter(divided.header_places()), headers);
            }
            assert_eq!(cursor.done(), promised.min(2999));
        }
    }
}

#[test]
fn a_bad_header_stops_the_cursor_before_it() {
    let mut cursor = CaseCursor::new(LAYOUTS[1]);
    let mut divided = ChunkCases::new(LAYOUTS[1]);
    cursor.take(5).unwrap();
    assert!(cursor.take_chunk(7, &[2u64, 9, 9, 3, 9, 9, 9], &mut divided).is_err());
    assert_eq!((divided.end, cursor.case(), cursor.expects()), (3, Some(2), Some(Field::PileCount)));
}

#[test]
fn a_range_of_cases_is_read_up_to_a_fault() {
    let mut random = SplitMix64(2);
    for layout in LAYOUTS {
        let (cases, numbers) = random_cases(&mut random, layout, 200_000);
        let text = format!("200001 {}x", numbers.iter().map(|number| format!("{number} ")).collect::<String>());
        for (first, last) in [(1, 1), (2, 150_000), (140_000, 140_000), (200_000, 200_000), (199_999, 200_001)] {
            let mut found = Vec::new();
            let read = read_cases(Input::reader(text.as_bytes()), layout, first..=last, |_, part, piles| {
                collect(&mut found, part, piles)
            });
            assert!(found == cases[first as usize - 1..last.min(200_000) as usize], "{layout:?}, {first} to {last}");
            assert_eq!(matches!(read, Err(Error::Malformed(_))), last > 200_000);
        }
    }
}
