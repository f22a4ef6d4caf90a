//! Memory for work that is done ahead of need, within one allowance for a whole pool.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::MmapMut;

use crate::host::memory::anonymous_pages;

/// A buffer in its own pages, which go back to the system when it is dropped. The heap would keep them.
pub struct Reserved {
    allowance: Arc<AtomicUsize>,
    pages: MmapMut,
}

impl Reserved {
    /// Takes `bytes` out of `allowance`, if there are enough.
    pub(super) fn out_of(allowance: &Arc<AtomicUsize>, bytes: usize) -> Option<Self> {
        let pages = anonymous_pages(bytes).ok()?;
        allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)).ok()?;
        Some(Self { allowance: Arc::clone(allowance), pages })
    }
}

impl Deref for Reserved {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.pages
    }
}

impl DerefMut for Reserved {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.pages
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        self.allowance.fetch_add(self.pages.len(), Ordering::Relaxed);
    }
}
