//! Memory on systems that cannot move a mapping, and are not asked what is free.

use std::io;

use memmap2::MmapMut;

/// Makes `map` at least `bytes` long, by copying. It doubles, so all copying together is linear.
pub fn grow_map(map: &mut Option<MmapMut>, bytes: usize) -> io::Result<()> {
    let old = map.as_deref().unwrap_or_default();
    let mut larger = MmapMut::map_anon(bytes.max(2 * old.len()))?;
    larger[..old.len()].copy_from_slice(old);
    *map = Some(larger);
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn free_address_space() -> Option<u64> {
    None
}

#[cfg(all(feature = "judge", not(target_os = "linux")))]
pub fn share_heap_if_limited() {}

#[cfg(all(feature = "judge", not(target_os = "linux")))]
pub fn prefer_huge_pages<T>(_: &Vec<T>) {}

#[cfg(not(target_os = "linux"))]
pub fn free_memory() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_in_small_steps_keeps_the_contents_and_copies_little() {
        let mut map = None::<MmapMut>;
        let mut copied = 0;
        let step = 4096;
        for steps in 1..=1000 {
            let held = map.as_ref().map_or(0, |map| map.len());
            if steps * step > held {
                grow_map(&mut map, steps * step).unwrap();
                copied += held;
            }
            map.as_mut().unwrap()[steps * step - 1] = steps as u8;
        }
        assert!(copied < 2 * 1000 * step, "{copied} bytes were copied");
        let map = map.unwrap();
        assert!((1..=1000).all(|steps| map[steps * step - 2..steps * step] == [0, steps as u8]));
    }
}
