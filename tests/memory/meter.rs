//! Counts what the calling thread allocates, on the heap and on the device.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use ashfx::Result;
use ashfx::gpu::{Allocation, Allocator};
use ashfx::gpu_allocator::vulkan::AllocationCreateDesc;
use ashfx::host::Host;

thread_local! {
    static HEAP_ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static HEAP_BYTES: Cell<isize> = const { Cell::new(0) };
    static PEAK_HEAP_BYTES: Cell<isize> = const { Cell::new(0) };
    static DEVICE_ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

/// The allocations so far, and the bytes that are held now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    /// Blocks taken from the heap, or grown.
    pub heap_allocations: u64,
    /// Taken by this thread, less those that it freed.
    pub heap_bytes: isize,
    /// Made through [`wrap`].
    pub device_allocations: u64,
    /// Held by ashfx.
    pub device_bytes: u64,
}

impl Reading {
    /// Reads every meter.
    pub fn now(host: &Host) -> Self {
        Self {
            heap_allocations: HEAP_ALLOCATIONS.get(),
            heap_bytes: HEAP_BYTES.get(),
            device_allocations: DEVICE_ALLOCATIONS.get(),
            device_bytes: host.gpu().allocated_bytes(),
        }
    }
}

/// Does some work, and also gives the most heap bytes that it held at once.
pub fn peak_heap<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = HEAP_BYTES.get();
    PEAK_HEAP_BYTES.set(before);
    (work(), PEAK_HEAP_BYTES.get().abs_diff(before) as u64)
}

struct Counting<A>(A);

#[global_allocator]
static HEAP: Counting<System> = Counting(System);

// SAFETY: every call goes to the system's allocator. Growing a block counts as an allocation.
unsafe impl GlobalAlloc for Counting<System> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_ALLOCATIONS.set(HEAP_ALLOCATIONS.get() + 1);
        HEAP_BYTES.set(HEAP_BYTES.get() + layout.size() as isize);
        PEAK_HEAP_BYTES.set(PEAK_HEAP_BYTES.get().max(HEAP_BYTES.get()));
        // SAFETY: the caller's promise.
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.set(HEAP_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(block, layout) }
    }
}

/// The device allocator's own tables grow now and then, to a bounded size. They are the host's.
fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let before = HEAP_BYTES.get();
    let result = work();
    HEAP_BYTES.set(before);
    result
}

/// Counts the allocations of a device allocator.
pub fn wrap(allocator: Arc<dyn Allocator>) -> Arc<dyn Allocator> {
    Arc::new(Counting(allocator))
}

// SAFETY: every call goes to the host's allocator.
unsafe impl Allocator for Counting<Arc<dyn Allocator>> {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        DEVICE_ALLOCATIONS.set(DEVICE_ALLOCATIONS.get() + 1);
        unmetered(|| self.0.allocate(desc))
    }

    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()> {
        self.0.flush(allocation, bytes)
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        self.0.invalidate(allocation)
    }

    fn free(&self, allocation: Allocation) {
        unmetered(|| self.0.free(allocation));
    }
}
