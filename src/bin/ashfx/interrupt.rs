//! Puts off Ctrl-C, `kill` and a closed terminal while there is something to finish or clean up.
//!
//! It makes no difference how many of them come. Ctrl-\ and `kill -9` still end the command at once.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

struct Signals {
    /// Whether a signal ends the command at once.
    is_fatal: Arc<AtomicBool>,
    /// The signal that was put off, or 0.
    caught: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (is_fatal, caught) = (Arc::new(AtomicBool::new(true)), Arc::default());
    // A signal that cannot be caught keeps its usual effect.
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        _ = flag::register_conditional_default(signal, Arc::clone(&is_fatal))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&caught), signal as usize));
    }
    // Once this is caught, a write past `ulimit -f` is an ordinary error.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    Signals { is_fatal, caught }
});

/// The signal of a closed terminal, unless the command was told to ignore it, as by `nohup`.
#[cfg(unix)]
fn hangup() -> Option<c_int> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}

/// While one lives, a request to end is only noted. It takes effect when the last is dropped.
pub struct Deferral {
    is_outermost: bool,
}

impl Deferral {
    pub fn begin() -> Self {
        Self { is_outermost: SIGNALS.is_fatal.swap(false, SeqCst) }
    }
}

/// Whether a request to end has been put off.
pub fn is_waiting() -> bool {
    SIGNALS.caught.load(SeqCst) != 0
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if self.is_outermost {
            SIGNALS.is_fatal.store(true, SeqCst);
            // Dying of the signal tells a shell to stop its script too.
            if let signal @ 1.. = SIGNALS.caught.load(SeqCst) {
                _ = signal_hook::low_level::emulate_default_handler(signal as c_int);
            }
        }
    }
}
