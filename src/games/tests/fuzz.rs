//! What the targets in `fuzz` do with an input. Only a fuzzing build can reach this from outside.

use super::oracle::{self, Arrival};
use crate::engine::lanes::widen;
use crate::engine::scan::{Bits, Numbers, scan_narrowest, scan_parities, scan_values, with_width};
use crate::engine::{Cause, Engine, Error, Input, Kernel, Tuning};
use crate::games::game::validate::validate;

/// The whole engine against the naive solver. The first two bytes choose the problem and the setup.
pub fn engine(data: &[u8]) {
    let [choice, chunk, text @ ..] = data else { return };
    let choice = usize::from(*choice);
    let kernels = Kernel::available();
    let games: Vec<_> = crate::games::games().collect();
    let game = &games[choice / 32 % games.len()];
    let odd = oracle::Setup {
        kernel: kernels[choice % kernels.len()],
        threads: [1, 2, 1, 5][choice / 2 % 2 + usize::from(*chunk) % 2 * 2],
        tuning: Tuning { chunk: 1 + usize::from(*chunk), giant: [3, 1 << 19][choice / 4 % 2] },
        arrival: [Arrival::Bytes, Arrival::ALL[usize::from(*chunk) % Arrival::ALL.len()]][choice / 8 % 2],
    };
    let usual = oracle::Setup { tuning: Tuning::default(), arrival: Arrival::Bytes, ..odd };

    // The naive reader knows no compression and no UTF-16. Those only have to end alike on any threads.
    let [alone, result] = [1, odd.threads].map(|threads| {
        let mut answers = Vec::new();
        (game.solve(&mut Engine::new().with_threads(threads), Input::bytes(text), &mut answers).err(), answers)
    });
    assert_eq!(format!("{alone:?}"), format!("{result:?}"));
    let wrapped = matches!(
        text,
        [0x1f, 0x8b, ..] | [0x28, 0xb5, ..] | [_, 0x2a, 0x4d, 0x18, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]
    );
    let is_plain = !wrapped
        && !matches!(result.0, Some(Error::Malformed(fault)) if matches!(fault.cause, Cause::Unsupported { .. }));
    if is_plain {
        oracle::check(game.name, text, [odd, usual]);
    }

    let limits = Some(&game.limits).filter(|_| choice / 16 % 2 == 1);
    let [first, second] = [odd, usual].map(|setup| {
        let input = if is_plain { setup.input(text) } else { Input::bytes(text) };
        validate(&mut setup.engine(), game.limits.layout, limits, input, is_plain).map_err(|error| error.to_string())
    });
    assert_eq!(first, second);
}

/// Every kernel against the naive reader. The first two bytes put the rest at any place in a strip, after any kind of number.
pub fn kernels(data: &[u8]) {
    let [low, high, rest @ ..] = data else { return };
    let place = usize::from(u16::from_le_bytes([*low, *high]));
    let lead = place % 8300;
    let word = [" 12", " 1234567890", " +007", " 123456789012345678"][place / 8300 % 4];
    // The spaces keep the naive reader from dropping a byte-order mark or a last Ctrl-Z.
    let before = word.repeat(lead / word.len()) + &" ".repeat(1 + lead % word.len());
    let text = [before.as_bytes(), rest, if rest.ends_with(b"\x1a") { b" " } else { b"" }].concat();
    let words = oracle::words(&text);
    let expected: Vec<u64> = words.iter().map_while(|word| word.value.ok().filter(|&value| value > 0)).collect();
    let stops = expected.len() + 1 < words.len();
    let mut numbers = Numbers::default();
    let mut odd = Bits::default();
    #[cfg(test)]
    let kernels = Kernel::with_model();
    #[cfg(not(test))]
    let kernels = Kernel::available();
    for kernel in kernels {
        scan_values(kernel, &text, 0, &mut numbers);
        assert!(numbers.iter().copied().eq(words.iter().map_while(|word| word.value.ok())));
        let stop = scan_values(kernel, &text, 1, &mut numbers);
        assert_eq!((&numbers[..], stop.is_some()), (&expected[..], stops));
        assert_eq!(scan_narrowest(kernel, &text, 1, &mut numbers), stop);
        assert_eq!(with_width!(numbers, |N| widen(numbers.values::<N>())), expected);
        assert_eq!(scan_parities(kernel, &text, &mut odd), stop);
        assert!((0..odd.count()).map(|index| odd.get(index)).eq(expected.iter().map(|value| value % 2 == 1)));
    }
}
