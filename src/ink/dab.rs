//! A splat or a fade, as seen from one mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

use super::samples::{Grid, Lanes, Tile, unpack_normal};
use super::{Splat, SplatShape};
use crate::canvas::{Bitmap, Reach, Stretch};

const ERASE: u32 = 1 << 30;
const FADE: u32 = 1 << 31;
/// As in `ink/paint.comp`.
const FACING: f32 = 0.02;
/// The steepness of a splat whose radii are equal.
const HARD: f32 = 1e6;

/// `Dab` of `ink/paint.comp`, in std430.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dab {
    /// The rows of [`Reach::brush_from_mesh`].
    pub brush_from_mesh: [[f32; 4]; 3],
    /// Normals that point along this unit vector face away. Zero for no direction.
    pub direction: Vec3,
    /// [`Reach::length`].
    pub axis: f32,
    /// From [`Stamps::add`](crate::canvas::Stamps::add), or zero.
    pub stamp: [u32; 2],
    /// The gain in amount per outer radius inward.
    pub steepness: f32,
    /// sRGB bytes, the team, and flags. For a fade, the steps to take.
    pub paint: u32,
}

impl Dab {
    /// For a checked splat, on a mesh whose positions are taken from `center`.
    pub fn new(world_from_object: Mat4, center: Vec3, splat: &Splat) -> (Self, Reach) {
        let (at, radius) = (splat.center, splat.outer);
        let reach = match splat.shape {
            SplatShape::Round => Reach::capsule(world_from_object, center, [at, at], radius),
            SplatShape::Stroke { from } => {
                Reach::capsule(world_from_object, center, [from, at], radius)
            }
            SplatShape::Image { normal, up, .. } => {
                Reach::cube(world_from_object, center, at, radius, [normal, up])
            }
        };
        let direction = splat.direction.map_or(Vec3::ZERO, |direction| {
            let in_object =
                Stretch::cofactors(world_from_object).transpose_mul_vec3(direction.as_dvec3());
            in_object.normalize_or_zero().as_vec3()
        });
        let [r, g, b] = splat.color.to_array().map(srgb_byte);
        let rows = Mat4::from(reach.brush_from_mesh);
        let dab = Self {
            brush_from_mesh: [0, 1, 2].map(|row| rows.row(row).to_array()),
            direction,
            axis: reach.length,
            stamp: [0; 2],
            steepness: (radius / (radius - splat.inner)).min(HARD),
            paint: if splat.erase { ERASE } else { u32::from_le_bytes([r, g, b, splat.team]) },
        };
        (dab, reach)
    }

    pub fn fade(steps: u8) -> Self {
        Self { paint: FADE | u32::from(steps), ..Self::zeroed() }
    }

    pub fn erases(&self) -> bool {
        self.paint & ERASE != 0
    }

    /// The amount at each sample of a tile. The plain case is loops that the compiler vectorizes.
    #[inline(always)]
    pub fn amounts(&self, bitmap: Option<&Bitmap>, grid: &Grid, tile: &Tile) -> Lanes<u8> {
        // Straight from the tile's 16-bit coordinates to brush space.
        let rows = self.brush_from_mesh.map(|[x, y, z, w]| {
            let row = Vec3::new(x, y, z);
            (row * grid.step).extend(row.dot(grid.low) + w).to_array()
        });
        let point = |i: usize| {
            let (x, y, z) = (f32::from(tile.x[i]), f32::from(tile.y[i]), f32::from(tile.z[i]));
            let along = |row: [f32; 4]| row[0] * x + row[1] * y + row[2] * z + row[3];
            (along(rows[0]), along(rows[1]), along(rows[2]))
        };
        let falloff = |away: f32| within((1.0 - away) * self.steepness, 1.0);

        let mut amounts = [0; _];
        if let Some(bitmap) = bitmap {
            for (i, amount) in amounts.iter_mut().enumerate() {
                let (x, y, z) = point(i);
                if x.abs().max(y.abs()) <= 1.0 {
                    let shape = bitmap.sample(Vec2::new(x, -y) * 0.5 + 0.5, false);
                    *amount = byte(falloff(z.abs()) * shape);
                }
            }
        } else {
            for (i, amount) in amounts.iter_mut().enumerate() {
                let (x, y, z) = point(i);
                let past = x - within(x, self.axis);
                *amount = byte(falloff((past * past + y * y + z * z).sqrt()));
            }
        }
        if self.direction != Vec3::ZERO {
            for (amount, &normal) in amounts.iter_mut().zip(&tile.normal) {
                *amount *= u8::from(unpack_normal(normal).dot(self.direction) <= FACING);
            }
        }
        amounts
    }
}

/// Clamps from 0 to `high`, and takes NaN to 0, in two instructions.
#[inline]
fn within(value: f32, high: f32) -> f32 {
    let value = if value > 0.0 { value } else { 0.0 };
    if value < high { value } else { high }
}

/// Rounds a share to a byte. Adding 2^23 leaves the integer in the low bits, with no conversion.
#[inline]
fn byte(share: f32) -> u8 {
    (share * 255.0 + 8_388_608.0).to_bits() as u8
}

fn srgb_byte(linear: f32) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    byte(within(encoded, 1.0))
}
