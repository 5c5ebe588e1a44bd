//! The most memory that a call holds at once.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Bytes held by this thread, and the most that it has held.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

#[global_allocator]
static COUNTING: Counting = Counting;

struct Counting;

fn count(change: isize) {
    let (held, peak) = BYTES.get();
    BYTES.set((held + change, peak.max(held + change)));
}

// SAFETY: every call goes to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `call` in a pool of one thread, so that none of its work goes uncounted.
pub fn peak<T: Send>(call: impl FnOnce() -> T + Send) -> (T, usize) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let counted = || {
        BYTES.set((0, 0));
        (call(), BYTES.get().1 as usize)
    };
    // A rayon worker that waited on the pool itself would take up more work on the same stack.
    std::thread::scope(|scope| scope.spawn(|| pool.install(counted)).join().unwrap())
}
