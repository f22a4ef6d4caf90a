//! Other systems are left to place new threads by themselves.

use std::thread::JoinHandle;

pub enum Affinity {}

pub fn move_to_another_core<T>(_: &JoinHandle<T>) -> Option<Affinity> {
    None
}

impl Affinity {
    pub fn restore(self) {
        match self {}
    }
}
