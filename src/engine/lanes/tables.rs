//! Tables that turn a mask into the places of its bits.

/// For each mask of 8 bits, the places of its bits. The other entries are below 8 too.
pub static BYTE_PLACES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let mask = entry / 8;
        let place = entry % 8;
        // A clear bit's place is overwritten by that of the next set one.
        table[mask][usize::count_ones(mask & ((1 << place) - 1)) as usize] = place as u8;
        entry += 1;
    }
    table
};

/// For each mask of four 64-bit lanes: the places of the halves of those outside it, and then of those in it.
pub const SPLITS: &[[u32; 8]; 16] = &{
    let mut table = [[0; 8]; 16];
    let mut entry = 0;
    while entry < 16 * 8 {
        let mask = entry / 8;
        let lane = entry / 2 % 4;
        let outside = 4 - usize::count_ones(mask) as usize;
        let place = if lane < outside { BYTE_PLACES[mask ^ 15][lane] } else { BYTE_PLACES[mask][lane - outside] };
        table[mask][entry % 8] = 2 * place as u32 + entry as u32 % 2;
        entry += 1;
    }
    table
};

/// How many masks `TextLanes::short_numbers` may get.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const SHORT_ENDS: usize = 1 << 12;

/// Byte shuffles for `TextLanes::short_numbers`: each 64-bit lane gets the bytes between its end and the
/// one before, 4 at most and the last first, and then zeros. Ends are never adjacent, so few rows are used.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[repr(align(32))]
pub struct ShortShuffles(pub [[u8; 32]; SHORT_ENDS]);

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub static SHORT_SHUFFLES: ShortShuffles = {
    let mut table = [[0x80; 32]; SHORT_ENDS];
    let mut entry = 0;
    while entry < SHORT_ENDS * 16 {
        let ends = entry / 16;
        let lane = entry / 4 % 4;
        let digit = entry % 4;
        let bit = 3 + BYTE_PLACES[ends >> 4][lane] as usize - digit;
        if ends >> bit & ((2 << digit) - 1) == 0 {
            table[ends][8 * lane + digit] = 4 + bit as u8;
        }
        entry += 1;
    }
    ShortShuffles(table)
};
