//! The system's allocator, with exit code 2 in place of an abort.
//!
//! Large arrays are refused by the budget, with a better message. But under `ulimit -v` any small
//! allocation can fail, and stable Rust has no other way to hear of that.

use std::alloc::{GlobalAlloc, Layout, System};

/// The allocator for a program that runs the commands.
#[derive(Debug)]
pub struct Allocator;

#[inline]
fn or_give_up(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        crate::host::cleanup::give_up(format_args!("not enough memory: {bytes} more bytes were needed"));
    }
    memory
}

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        or_give_up(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        or_give_up(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        or_give_up(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(memory, layout) }
    }
}
