//! Work on another thread, so that the window stays alive.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub struct Task<T> {
    /// What the window says while it waits.
    pub label: String,
    pub started: Instant,
    thread: JoinHandle<T>,
    /// Nothing is sent: the sender is dropped when the work ends, however it ends.
    ended: Receiver<()>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(label: String, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, ended) = mpsc::channel();
        let thread = thread::spawn(move || {
            let _sender = sender;
            work()
        });
        Self { label, started: Instant::now(), thread, ended }
    }

    /// Waits for the work to end, for at most this long.
    pub fn ends_within(&self, patience: Duration) -> bool {
        self.ended.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected)
    }

    /// Waits for the result.
    pub fn finish(self) -> T {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
