//! A ready-made host: instance, device, submission and readback.
//!
//! The demo, the tests and the benchmarks share it. An engine has its own, and needs none of this.

mod choice;
mod commands;
mod device;
mod instance;
mod loader;
mod queue;
mod screen;

pub use choice::DeviceInfo;
pub use commands::CommandCounts;
pub use device::{Host, HostDesc};
pub use queue::Semaphores;
pub use screen::{Screen, ScreenDesc};
