//! Cut-outs: surfaces with holes wherever an image over their own UVs is zero.

use glam::{DVec3, UVec2, Vec2};

use super::Bitmap;
use super::samples::blend;
use crate::mesh::Geometry;

/// Whether an image of opacity over a mesh's own UVs is above zero at a point of a triangle.
pub(crate) fn is_opaque(
    geometry: &Geometry,
    triangle: u32,
    weights: DVec3,
    opacity: &Bitmap,
) -> bool {
    let Some(uvs) = geometry.uvs() else { return true };
    let corners = geometry.triangles()[triangle as usize].map(|vertex| uvs[vertex as usize]);
    let uv: Vec2 = blend(corners.map(|uv| uv.as_dvec2().extend(0.0)), weights).truncate().as_vec2();
    // The image repeats, but its far edge is still its own.
    let uv = uv.map(|at| if (-1e-6..=1.000_001).contains(&at) { at } else { at - at.floor() });
    let size = UVec2::from(opacity.size());
    let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
    opacity.values()[(texel.y * size.x + texel.x) as usize] > 0
}
