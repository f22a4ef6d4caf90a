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
    pub(crate) const PORTABLE: Self = Self(Choice::Portable);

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

    /// Lets the compiler use this kernel's vector instructions in `work`.
    ///
    /// That holds only for code that is inlined, so mark the closure `#[inline(always)]` and write hot loops with
    /// `for`: an iterator's `for_each` may be left out of line. `work` gets the kernel as a constant, so testing it
    /// costs nothing.
    #[inline(always)]
    pub fn enable<R>(self, work: impl FnOnce(Self) -> R) -> R {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.enable(
                #[inline(always)]
                || work(Self(Choice::Avx2(avx2))),
            ),
            _ => work(Self(Choice::Portable)),
        }
    }

    /// True only if the processor has AVX2.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn is_avx2(self) -> bool {
        matches!(self.0, Choice::Avx2(_))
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

impl Default for Kernel {
    fn default() -> Self {
        Self::best()
    }
}
