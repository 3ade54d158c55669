//! A ready-made host: instance, device, submission and readback.
//!
//! The demo, the tests and the benchmarks share it. An engine has its own, and needs none of this.

mod device;
mod instance;
mod queue;
mod screen;

pub use device::{DeviceInfo, Host, HostDesc};
pub use queue::Semaphores;
pub use screen::{Screen, ScreenDesc};
