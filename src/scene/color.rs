//! Colors as files hold them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Decodes an sRGB color whose channels run from 0 to 1.
pub(super) fn linear_from_srgb(color: Vec3) -> Vec3 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    color.saturate().map(decode)
}

/// An sRGB color, written `"#rrggbb"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

impl Color {
    /// `"#ffffff"`.
    pub const WHITE: Self = Self([255; 3]);

    /// The color in linear RGB.
    pub fn linear(self) -> Vec3 {
        linear_from_srgb(Vec3::from(self.0.map(f32::from)) / 255.0)
    }

    /// The nearest to a linear color.
    pub fn from_linear(color: Vec3) -> Self {
        let encode =
            |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        Self(color.saturate().to_array().map(|c| (encode(c) * 255.0).round() as u8))
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
        let digits = digits.filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let value =
            value.ok_or_else(|| format!("\"{text:.40}\" is not a color like \"#ff8000\""))?;
        let [_, red, green, blue] = value.to_be_bytes();
        Ok(Self([red, green, blue]))
    }
}

impl From<Color> for String {
    fn from(Color([red, green, blue]): Color) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
