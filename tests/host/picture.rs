//! Pictures as they would be displayed, and what it takes for two to be the same.

use ash::vk;
use ashfx::View;
use glam::{Vec3, vec2};
use image::RgbaImage;

#[derive(Clone, PartialEq)]
pub struct Picture(pub RgbaImage);

impl Picture {
    pub fn from_bytes(extent: vk::Extent2D, srgb: &[u8]) -> Self {
        Self(RgbaImage::from_raw(extent.width, extent.height, srgb.into()).unwrap())
    }

    /// From linear 16-bit floats, none of which is negative.
    pub fn from_halves(extent: vk::Extent2D, bytes: &[u8]) -> Self {
        let float =
            |&half| f32::from_bits(u32::from(u16::from_le_bytes(half)) << 13) * 112f32.exp2();
        let srgb: Vec<_> = bytes.as_chunks().0.iter().map(|half| encode(float(half))).collect();
        Self::from_bytes(extent, &srgb)
    }

    /// Asserts that the pixel in which `view` shows each point has its linear color.
    #[track_caller]
    pub fn assert_shows(&self, case: &str, view: &View, landmarks: &[(&str, Vec3, Vec3)]) {
        let vk::Viewport { x, y, width, height, .. } = view.viewport;
        for &(what, point, color) in landmarks {
            let ndc = view.clip_from_world().project_point3(point).truncate();
            let at = (vec2(x, y) + vec2(width, height) * (0.5 + 0.5 * ndc)).as_uvec2();
            let (actual, expected) = (self.0.get_pixel(at.x, at.y).0, color.to_array().map(encode));
            let is_near = (0..3).all(|channel| actual[channel].abs_diff(expected[channel]) <= 2);
            assert!(is_near, "{case}: {what} at {at} is {actual:?}, not {expected:?}");
        }
    }

    /// Asserts that the two differ only by rounding, and by edges that move less than a pixel.
    #[track_caller]
    pub fn assert_same(&self, case: &str, reference: &Self) {
        let strays: Vec<_> = self.strays(reference).collect();
        assert!(strays.is_empty(), "{case}: {} pixels differ, first {:?}", strays.len(), strays[0]);
    }

    /// The pixels whose color is no mixture of those around the same place in `other`.
    fn strays(&self, other: &Self) -> impl Iterator<Item = (u32, u32, [u8; 4], [u8; 4])> {
        const ROUNDING: u8 = 3;
        assert_eq!(self.0.dimensions(), other.0.dimensions());
        self.0.enumerate_pixels().filter_map(move |(x, y, pixel)| {
            let around = (0..9).filter_map(|i| {
                other.0.get_pixel_checked((x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1))
            });
            let fits = |channel: usize| {
                let values = around.clone().map(|pixel| pixel[channel]);
                let (least, most) = (values.clone().min().unwrap(), values.max().unwrap());
                pixel[channel].abs_diff(pixel[channel].clamp(least, most)) <= ROUNDING
            };
            (!(0..3).all(fits)).then(|| (x, y, pixel.0, other.0.get_pixel(x, y).0))
        })
    }
}

fn encode(linear: f32) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}
