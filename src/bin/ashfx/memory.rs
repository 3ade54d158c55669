//! Ends the command with a message and status 1 when the heap runs out, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::Mutex;

/// What the message names.
static SUBJECT: Mutex<String> = Mutex::new(String::new());

#[global_allocator]
static HEAP: Heap = Heap;

/// Names the files that memory is being spent on from now on.
pub fn spend_on(files: String) {
    if let Ok(mut subject) = SUBJECT.lock() {
        *subject = files;
    }
}

/// glibc sets aside 64 MiB of address space for each thread's own heap. Under `ulimit -v`, the
/// threads of a software driver would use up the cap with those.
pub fn share_one_heap_if_capped() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `cap` is valid to write, and no other thread runs yet.
    unsafe {
        let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        libc::getrlimit(libc::RLIMIT_AS, &mut cap);
        if cap.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// The system's allocator, which never returns null.
struct Heap;

// SAFETY: every call goes to `System` unchanged, and none unwinds.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and `block` came from `System`.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

/// Allocates nothing.
#[cold]
fn give_up() -> ! {
    let subject = SUBJECT.try_lock();
    let files = subject.as_deref().map_or("", String::as_str);
    let colon = if files.is_empty() { "" } else { ": " };
    _ = writeln!(
        std::io::stderr(),
        "error: {files}{colon}out of memory; allow more, or use smaller meshes, images or pictures"
    );
    std::process::exit(1)
}
