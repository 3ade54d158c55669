//! Colors as files hold them.

use glam::Vec3;

/// Decodes an sRGB color whose channels run from 0 to 1.
pub(super) fn linear_from_srgb(color: Vec3) -> Vec3 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    color.saturate().map(decode)
}
