//! A ready-made host: instance, device, submission and readback.
//!
//! The demo, the tests and the benchmarks share it. An engine has its own, and needs none of this.

mod command_counts;
mod device;
mod device_choice;
mod instance;
mod loader;
mod queue;
mod screen;

pub use command_counts::CommandCounts;
pub use device::{Host, HostDesc};
pub use device_choice::DeviceInfo;
pub use queue::Semaphores;
pub use screen::{Screen, ScreenDesc};
