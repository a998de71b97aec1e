//! Counts the allocations and frees of one thread, so that a test can prove there are none.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged. Growing and zeroing go through these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How often this thread allocates or frees during `work`. It sees into the linked plugin, not into a loaded library.
pub fn allocator_calls(work: impl FnOnce()) -> usize {
    let before = CALLS.get();
    work();
    CALLS.get() - before
}

#[test]
fn the_guard_sees_into_the_plugin() {
    let studio = crate::studio::linked_alone();
    let mut plugin = studio.plugin(&[]);
    // The host's part of this is one growing buffer. The plugin's is several allocations for each parameter.
    let parameters = plugin.parameters().len();
    assert!(allocator_calls(|| drop(plugin.save())) > 2 * parameters);
}
