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
