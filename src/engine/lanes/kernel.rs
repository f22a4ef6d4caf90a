//! Choosing a kernel at run time.

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2;
#[cfg(any(target_arch = "x86_64", test))]
use super::avx512::{self, Avx512};
use super::numbers::NumberLanes;
use super::portable::Portable;

/// The code for one instruction set that this processor can run. All kernels give the same results.
///
/// ```
/// use stonemill::Kernel;
/// assert_eq!(Kernel::available()[0], Kernel::best());
/// assert_eq!(Kernel::named("portable").unwrap().name(), "portable");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kernel(pub(crate) Choice);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512<avx512::Native, Avx2>),
    #[cfg(test)]
    Avx512Model(Avx512<avx512::Model, Portable>),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(super::neon::Neon),
    Portable(Portable),
}

/// Compiles `$work` for each kernel's [`TextLanes`](super::TextLanes), and runs it with those of `$kernel`. All that it
/// calls in hot loops must be `#[inline(always)]`.
macro_rules! with_text_lanes {
    ($kernel:expr, |$lanes:ident| $work:expr) => {{
        use $crate::engine::lanes::kernel::Choice;
        match $kernel.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2($lanes) => $crate::engine::lanes::NumberLanes::enable(
                $lanes,
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512($lanes) => $lanes.instructions.enable(
                #[inline(always)]
                || $work,
            ),
            #[cfg(test)]
            Choice::Avx512Model($lanes) => $work,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Choice::Neon($lanes) => $work,
            Choice::Portable($lanes) => $work,
        }
    }};
}

/// The same for [`NumberLanes`]. The AVX-512 kernel counts as the AVX2 kernel does.
macro_rules! with_number_lanes {
    ($kernel:expr, |$lanes:ident| $work:expr) => {{
        use $crate::engine::lanes::kernel::Choice;
        match $kernel.for_numbers() {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2($lanes) => $crate::engine::lanes::NumberLanes::enable(
                $lanes,
                #[inline(always)]
                || $work,
            ),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Choice::Neon($lanes) => $work,
            Choice::Portable($lanes) => $work,
            #[cfg(any(target_arch = "x86_64", test))]
            _ => unreachable!("AVX-512 counts with its narrower kernel"),
        }
    }};
}

pub(crate) use {with_number_lanes, with_text_lanes};

impl Kernel {
    pub(crate) const PORTABLE: Self = Self(Choice::Portable(Portable));

    /// Every kernel that runs here, the default first.
    pub fn available() -> Vec<Self> {
        let choices = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Choice::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Choice::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            super::neon::Neon::detect().map(Choice::Neon),
            Some(Self::PORTABLE.0),
        ];
        choices.into_iter().flatten().map(Self).collect()
    }

    /// Those that run here, and the AVX-512 kernel on a scalar model of its instructions.
    #[cfg(test)]
    pub(crate) fn with_model() -> Vec<Self> {
        let model = Choice::Avx512Model(Avx512 { instructions: avx512::Model, narrow: Portable });
        [Self::available(), vec![Self(model)]].concat()
    }

    /// The default kernel: the fastest that runs here.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The kernel of that name, if it runs here.
    pub fn named(name: &str) -> Option<Self> {
        Self::available().into_iter().find(|kernel| kernel.name() == name)
    }

    /// `avx2`, `avx512`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => "avx512",
            #[cfg(test)]
            Choice::Avx512Model(_) => "model",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Choice::Neon(_) => "neon",
            Choice::Portable(_) => "portable",
        }
    }

    /// Lets the compiler use this kernel's vector instructions in `work`.
    ///
    /// That holds only for code that is inlined, so mark the closure `#[inline(always)]` and write hot loops with
    /// `for`: an iterator's `for_each` may be left out of line.
    #[inline(always)]
    pub fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        match self.for_numbers() {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(avx2) => avx2.enable(work),
            _ => Portable.enable(work),
        }
    }

    #[inline(always)]
    pub(crate) fn for_numbers(self) -> Choice {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(wide) => Choice::Avx2(wide.narrow),
            #[cfg(test)]
            Choice::Avx512Model(wide) => Choice::Portable(wide.narrow),
            choice => choice,
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self::best()
    }
}
