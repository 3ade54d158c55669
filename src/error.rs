//! The crate's one error type.

use std::path::PathBuf;

use ash::vk;

/// The result of any fallible ashfx call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A failed call leaves what existed before it intact.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value that the caller gave is unusable. The text names the value and the cause.
    #[error("{0}")]
    Invalid(String),
    /// A count or size is past a limit of ashfx or of the device.
    #[error("{what} is {value}, past the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// What was asked for.
        value: u64,
        /// The most that is accepted.
        limit: u64,
    },
    /// The driver, device or target lacks something. The text says what is needed.
    #[error("{0}")]
    Unsupported(String),
    /// CPU or device memory ran out while making the named thing.
    #[error("out of memory for {0}")]
    OutOfMemory(String),
    /// The device was lost, and everything made from it must be made again.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed on {what}: {result:?}")]
    Vulkan {
        /// What was being made or done.
        what: String,
        /// What the driver answered.
        result: vk::Result,
    },
    /// Saved ink or scratch state is damaged, or belongs to another surface.
    #[error("saved state {0}")]
    Saved(String),
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it, with the line or key where there is one.
        cause: String,
    },
}

impl Error {
    /// The error for a Vulkan call that answered `result` while working on `what`.
    pub fn vulkan(what: &str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory(what.into())
            }
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            _ => Self::Vulkan { what: what.into(), result },
        }
    }

    /// Fails with [`Error::Limit`] if `value` is greater than `limit`.
    pub fn check_limit(what: &'static str, value: u64, limit: u64) -> Result<()> {
        if value > limit { Err(Self::Limit { what, value, limit }) } else { Ok(()) }
    }
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Fails unless `value` lies from 0 to 1.
#[inline]
pub(crate) fn check_fraction(name: &str, value: f32) -> Result<()> {
    ensure!(value.is_finite(), "{name} is not finite");
    ensure!((0.0..=1.0).contains(&value), "{name} is {value}, outside 0 to 1");
    Ok(())
}

/// Fails unless `value` is finite and not negative.
pub(crate) fn check_non_negative(name: &str, value: f32) -> Result<()> {
    ensure!(value.is_finite(), "{name} is not finite");
    ensure!(value >= 0.0, "{name} is negative");
    Ok(())
}
