use std::array::from_fn;

use super::portable::Portable;
use super::*;
use crate::engine::math::SplitMix64;

/// The examples that the kernels' files open with.
#[test]
fn the_worked_examples() {
    fn check<L: TextLanes>(lanes: L) {
        let short = lanes.short_numbers(
            b"   9 42 1305 7 9999 1 22 333 4444 5",
            [&[0, 3, 8, 10, 15, 0, 0, 0], &[1, 4, 8, 13, 15, 1, 1, 1]],
        );
        assert_eq!(short, [[9, 42, 1305, 7, 9999, 9, 9, 9], [1, 22, 333, 4444, 5, 1, 1, 1]]);
        let texts =
            [b"12345678", b"77 12345", b"777 1234", b"77 77  1", b"77 12345", b"99999999", b" 1234567", b"77777 12"];
        let medium = lanes.medium_numbers(Tails { texts, skipped: &[0, 5, 6, 7, 4, 16, 4, 7] });
        assert_eq!(medium, [12_345_678, 12_345, 1234, 1, 77_012_345, 0, 1_234_567, 12]);
        assert_eq!(lanes.digits_at(b"9 1\n0 5 12 3 45 ", &[0, 2, 4, 6, 9, 11, 14, 0]), [9, 1, 0, 5, 2, 3, 5, 9]);
        let [long, shorter] = [b"77777 1234567890", b"77777   12345678"];
        let tails = Tails { texts: [long, shorter, shorter, long], skipped: &[3, 4, 3, 0] };
        assert_eq!(lanes.long_numbers(tails), [1_234_567_890, 12_345_678, 12_345_678, 7_777_701_234_567_890]);
        let block = bytemuck::cast([*b"12 3 45 "; 8]);
        assert_eq!(lanes.with_bit::<DIGIT_BIT>(&block) as u8, 0b0110_1011);
        assert_eq!(lanes.extract([lanes.with_bit::<0>(&block) << 1; 4], [0b1001_0100; 4]), [0b110; 4]);
        if let Some(converter) = lanes.block_converter() {
            let mut out = [0; 40];
            let text = format!(" {:64}", "98 12345");
            assert_eq!(converter.convert::<16, u64>(text.as_bytes(), &[0b1_0000_0100], &mut out), 2);
            assert_eq!(out[..2], [98, 12_345]);
        }
    }
    for kernel in Kernel::with_model() {
        with_text_lanes!(kernel, |lanes| check(lanes));
    }
}

#[test]
fn every_kernel_allows_just_the_bytes_of_each_spelling() {
    fn is_allowed<L: TextLanes>(lanes: L, spelling: Spelling, before: u8, byte: u8) -> bool {
        let (mut block, mut earlier) = ([b'1'; 64], [b'1'; 64]);
        (block[usize::from(byte % 64)], earlier[usize::from(byte % 64)]) = (byte, before);
        let mut findings = lanes.no_findings();
        let digits = lanes.inspect(spelling, &mut findings, &block, &earlier);
        let is_allowed = lanes.is_well_spelled(findings);
        assert!(!is_allowed || (digits == u64::MAX) == byte.is_ascii_digit());
        is_allowed
    }
    for kernel in Kernel::with_model() {
        for (byte, before) in (0..=u8::MAX).flat_map(|byte| b" \n\r07+".map(|before| (byte, before))) {
            let allowed = |spelling| with_text_lanes!(kernel, |lanes| is_allowed(lanes, spelling, before, byte));
            let is_blank = b" \t\n\x0b\x0c\r".contains(&byte);
            let is_sign = byte == b'+' && before <= b' ';
            let context = format!("{kernel:?} on {byte} after {before}");
            assert_eq!(
                allowed(Spelling::Loose),
                byte.is_ascii_digit() || is_blank && before != b'+' || is_sign,
                "{context}"
            );
            if before != b'+' {
                let is_digit = byte.is_ascii_digit() && (byte != b'0' || before.is_ascii_digit());
                assert_eq!(allowed(Spelling::Exact), is_digit || b" \n".contains(&byte), "{context}");
                assert!(byte == b'\t' || allowed(Spelling::Plain) == (is_digit || is_blank), "{context}");
            }
        }
    }
}

#[test]
fn every_kernel_extracts_bits_as_a_loop_does() {
    let mut random = SplitMix64(8);
    for _ in 0..2000 {
        let [marks, bits] = [(); 2].map(|()| random.draw());
        let ends = [bits & !(bits << 1), 0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa & bits, 1 << (bits % 64)];
        let picked = |ends: u64| {
            let places = (0..64).rev().filter(|place| ends >> place & 1 == 1);
            places.fold(0, |picked, place| picked << 1 | marks >> place & 1)
        };
        for kernel in Kernel::available() {
            assert_eq!(with_text_lanes!(kernel, |lanes| lanes.extract([marks; 4], ends)), ends.map(picked));
        }
    }
}

#[test]
fn every_kernel_treats_numbers_as_the_portable_one_does() {
    const MODULUS: u32 = 1_000_000_007;
    fn results<L: NumberLanes>(lanes: L, mut random: SplitMix64) -> String {
        let most = random.pick(&[3, 2 * u64::from(MODULUS)]);
        let rows: [[u32; 8]; 8] = from_fn(|_| from_fn(|_| random.up_to(most) as u32 - 1));
        let bytes: [[u8; 32]; 8] = bytemuck::cast(rows);
        let base = random.draw() << 32;
        let numbers: [u64; 32] = from_fn(|at| base + u64::from(rows.as_flattened()[at]));
        let four = from_fn(|lane| random.pick(&[0, 1, u64::MAX, 1 << 63, numbers[lane]]));
        let narrow = numbers.map(|number| number as u32);
        let mask = random.draw() as u8;
        let results = (
            lanes.above(rows[0], rows[1]),
            lanes.inside(four, random.pick(&[1, base, u64::MAX]), random.pick(&[1, 2, most])),
            (lanes.equal_to(&numbers, four[0]), lanes.equal_to(&numbers, numbers[usize::from(mask % 32)])),
            lanes.equal_to(&narrow, narrow[usize::from(mask % 32)]),
            lanes.permute(rows[0], lanes.places(mask)),
            lanes.split(four, mask),
            (
                (lanes.byte_planes::<1, _>(&bytes[0].map(u64::from)), lanes.byte_planes::<8, _>(&numbers)),
                (lanes.byte_planes::<1, _>(&bytes[0].map(u32::from)), lanes.byte_planes::<4, _>(&narrow)),
            ),
            lanes.look_up(bytemuck::cast(bytes[0]), bytes[1].map(|place| place % 128)),
            lanes.keep_if_equal(bytes[0], bytes[1], bytes[2]),
            lanes.sum_bytes(bytes[0]),
            lanes.montgomery(rows[0], rows[1], MODULUS, 2_226_617_417),
            lanes.transpose(rows),
        );
        format!("{results:?}")
    }
    for random in (0..300).map(SplitMix64) {
        let kernel = Kernel::best();
        assert_eq!(with_number_lanes!(kernel, |lanes| results(lanes, random)), results(Portable, random));
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn x86_gets_its_widest_kernel() {
    let widest = ["avx512", "avx2", "portable"].into_iter().find_map(Kernel::named);
    assert_eq!(Some(Kernel::best()), widest);
    assert_eq!(Kernel::named("avx512").is_some(), is_x86_feature_detected!("avx512vbmi2"));
}

#[cfg(target_arch = "aarch64")]
#[test]
fn arm_gets_the_neon_kernel() {
    assert_eq!(Kernel::best().name(), "neon");
}
