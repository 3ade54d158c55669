//! One-channel images on the CPU.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use crate::error::ensure;
use crate::{Error, Result};

/// An immutable 8-bit image with one channel: the shape of a splat or a brush, a noise texture, or a
/// cover's opacity. Clones share their data.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    size: UVec2,
    values: Arc<[u8]>,
}

impl Bitmap {
    /// The most texels along a side.
    pub const MAX_SIDE: u32 = 4096;

    /// Takes `values` row by row from the top.
    ///
    /// # Errors
    /// If the image is empty, a side is past [`Bitmap::MAX_SIDE`], or the length does not match.
    pub fn new([width, height]: [u32; 2], values: impl Into<Arc<[u8]>>) -> Result<Self> {
        let values = values.into();
        Error::check_limit("a bitmap's side", width.max(height).into(), Self::MAX_SIDE.into())?;
        ensure!(
            !values.is_empty() && values.len() == (width * height) as usize,
            "a bitmap of {width} by {height} cannot be made from {} values",
            values.len()
        );
        Ok(Self { size: UVec2::new(width, height), values })
    }

    /// Width and height in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// The texels, row by row from the top.
    pub fn values(&self) -> &[u8] {
        &self.values
    }
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bitmap").field(&self.size()).finish()
    }
}
