//! The size from which memory is asked for in huge pages.

pub const HUGE_PAGE: usize = 2 << 20;
