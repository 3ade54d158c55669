//! Shading in flat bands, as in a comic.

use crate::Result;
use crate::error::{check_non_negative, ensure};

/// Shading in flat bands, with printed dots in the shade. Gloss shows as one crisp spot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Toon {
    /// The number of tones from shade to full light, from 2 to [`Toon::MAX_BANDS`].
    pub bands: u32,
    /// The distance from dot to dot in the shade, in pixels. With 0 there are none.
    pub halftone: f32,
}

impl Default for Toon {
    fn default() -> Self {
        Self { bands: 3, halftone: 6.0 }
    }
}

impl Toon {
    /// The most tones.
    pub const MAX_BANDS: u32 = 16;

    /// Checks every value, as drawing does.
    pub fn validate(&self) -> Result<()> {
        let (bands, most) = (self.bands, Self::MAX_BANDS);
        ensure!((2..=most).contains(&bands), "toon shading has {bands} bands, not 2 to {most}");
        check_non_negative("the spacing of a toon halftone", self.halftone)
    }
}
