//! Ends the command with a message and status 1 when memory runs out, where it would crash.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::{Mutex, Once};

/// What the message names.
static FILES: Mutex<String> = Mutex::new(String::new());

#[global_allocator]
static HEAP: Heap = Heap;

/// Names the files that memory is being spent on from now on.
pub fn spend_on(files: String) {
    if let Ok(mut named) = FILES.lock() {
        *named = files;
    }
}

/// Prepares for a cap on the address space, as `ulimit -v` sets. Call it before any thread starts.
pub fn adapt_to_cap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `cap` is valid to write, no other thread runs yet, and the handler allocates nothing.
    unsafe {
        let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        libc::getrlimit(libc::RLIMIT_AS, &mut cap);
        if cap.rlim_cur != libc::RLIM_INFINITY {
            // glibc sets aside 64 MiB for each thread's own heap. The threads of a software driver
            // would use up the cap with those.
            libc::mallopt(libc::M_ARENA_MAX, 1);
            for signal in [libc::SIGSEGV, libc::SIGABRT] {
                libc::signal(signal, on_crash as *const () as libc::sighandler_t);
            }
        }
    }
}

/// A driver that is refused memory crashes, and how much it will want cannot be known ahead:
/// SwiftShader takes a stack for each task that waits, from none to hundreds of MiB in one frame. So
/// a crash with the cap nearly used up is reported as what it is. Any other crash takes its course.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
extern "C" fn on_crash(signal: libc::c_int) {
    /// More than a driver asks for at once.
    const NEARLY_NOTHING: usize = 128 << 20;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: these are bare system calls, which a signal handler may make.
    unsafe {
        let room = libc::mmap(std::ptr::null_mut(), NEARLY_NOTHING, libc::PROT_NONE, flags, -1, 0);
        if room == libc::MAP_FAILED {
            report();
            libc::_exit(1);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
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

#[cold]
fn give_up() -> ! {
    report();
    std::process::exit(1)
}

/// Prints the message, once for all threads. It allocates nothing.
fn report() {
    static REPORTED: Once = Once::new();
    REPORTED.call_once(|| {
        let files = FILES.try_lock();
        let files = files.as_deref().map_or("", String::as_str);
        let colon = if files.is_empty() { "" } else { ": " };
        _ = writeln!(
            std::io::stderr(),
            "error: {files}{colon}out of memory; allow more, or use smaller meshes, images or pictures"
        );
    });
}
