//! Buffers of numbers that go back to a common store when their last reader is done.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crate::engine::scan::Numbers;
use crate::host::lock;

#[derive(Clone, Default)]
pub struct SpareNumbers(Arc<Mutex<Vec<Numbers>>>);

impl SpareNumbers {
    pub fn take(&self) -> PooledNumbers {
        PooledNumbers { numbers: lock(&self.0).pop().unwrap_or_default(), home: self.clone() }
    }
}

pub struct PooledNumbers {
    numbers: Numbers,
    home: SpareNumbers,
}

impl PooledNumbers {
    /// Ensures that `shared` has no other reader, by swapping in a spare buffer if necessary, so that it can be
    /// refilled.
    pub fn make_free(shared: &mut Arc<Self>) -> &mut Numbers {
        if Arc::get_mut(shared).is_none() {
            *shared = Arc::new(shared.home.take());
        }
        &mut Arc::get_mut(shared).expect("it is free").numbers
    }
}

impl Deref for PooledNumbers {
    type Target = Numbers;

    #[inline]
    fn deref(&self) -> &Numbers {
        &self.numbers
    }
}

impl Drop for PooledNumbers {
    fn drop(&mut self) {
        lock(&self.home.0).push(std::mem::take(&mut self.numbers));
    }
}
