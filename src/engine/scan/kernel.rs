//! Choosing a kernel at run time.

use super::lanes::Lanes;
use super::portable::Portable;

/// A set of scanning routines that this processor can run. All give the same results.
///
/// ```
/// use stonemill::Kernel;
/// assert_eq!(Kernel::available()[0], Kernel::best());
/// assert_eq!(Kernel::named("portable").unwrap().name(), "portable");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kernel(Choice);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(super::neon::Neon),
    Portable,
}

/// Work that is written once for all kernels. `run` must be `#[inline(always)]`.
pub(super) trait Task {
    type Output;
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

impl Kernel {
    /// Every kernel that runs here, the fastest first.
    pub fn available() -> Vec<Self> {
        let choices = [
            #[cfg(target_arch = "x86_64")]
            super::avx2::Avx2::detect().map(Choice::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            super::neon::Neon::detect().map(Choice::Neon),
            Some(Choice::Portable),
        ];
        choices.into_iter().flatten().map(Self).collect()
    }

    /// The fastest kernel that runs here.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The kernel of that name, if it runs here.
    pub fn named(name: &str) -> Option<Self> {
        Self::available().into_iter().find(|kernel| kernel.name() == name)
    }

    /// `avx2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Choice::Neon(_) => "neon",
            Choice::Portable => "portable",
        }
    }

    /// Lets the compiler use this kernel's instructions in `work`, as far as it is inlined. So write
    /// its hot loops with `for`: an iterator's `for_each` may be left out of line, and then goes without.
    /// `work` gets the kernel as a constant, which makes the choice in the methods below free.
    #[inline(always)]
    pub(crate) fn enable<R>(self, work: impl FnOnce(Self) -> R) -> R {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.enable(
                #[inline(always)]
                || work(Self(Choice::Avx2(avx2))),
            ),
            _ => work(Self(Choice::Portable)),
        }
    }

    /// Packs at the start those of `values` that are above `limit`, and counts them. All must be below 2^31.
    #[inline(always)]
    pub(crate) fn select_above(self, values: [u32; 8], limit: u32) -> ([u32; 8], usize) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.select_above(values, limit),
            _ => select(values, |value| value > limit),
        }
    }

    /// Those of `values` that are among the `len` from `first` on, and the others, each packed at the start.
    /// Also counts the former. The range may wrap round.
    #[inline(always)]
    pub(crate) fn split(self, values: [u64; 4], first: u64, len: u64) -> ([[u64; 4]; 2], usize) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.split(values, first, len),
            _ => {
                let (inside, count) = select(values, |value| value.wrapping_sub(first) < len);
                ([inside, select(values, |value| value.wrapping_sub(first) >= len).0], count)
            }
        }
    }

    /// Each of `values` as a byte. One that does not fit gives anything.
    #[inline(always)]
    pub(crate) fn to_bytes(self, values: [u64; 32]) -> [u8; 32] {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.to_bytes(values),
            _ => values.map(|value| value as u8),
        }
    }

    /// For each byte, the one bit that its lowest three bits name.
    #[inline(always)]
    pub(crate) fn one_bit_each(self, bytes: [u8; 32]) -> [u8; 32] {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.one_bit_each(bytes),
            _ => bytes.map(|byte| 1 << (byte % 8)),
        }
    }

    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.enable(
                #[inline(always)]
                || task.run(avx2),
            ),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Choice::Neon(neon) => task.run(neon),
            Choice::Portable => task.run(Portable),
        }
    }
}

/// With no branch on which values are `wanted`. The lanes after them hold anything.
#[inline(always)]
fn select<T: Copy, const N: usize>(values: [T; N], wanted: impl Fn(T) -> bool) -> ([T; N], usize) {
    let (mut packed, mut count) = (values, 0);
    for value in values {
        packed[count % N] = value;
        count += usize::from(wanted(value));
    }
    (packed, count)
}

impl Default for Kernel {
    fn default() -> Self {
        Self::best()
    }
}
