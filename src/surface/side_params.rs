//! What one part has besides a base color, as the shaders take it: switches, values and maps.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{Map, Pbr, Side};
use crate::gpu::Texture;
use crate::mesh::Geometry;

/// The bits of `SIDE_FLAGS` in `glsl/surface/common.glsl`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct SideFlags(pub u16);

impl SideFlags {
    /// The first four bits are those of the maps, in the order of [`Pbr::maps`]. After these ten comes
    /// one bit for each map, which says that it reads the second UVs.
    const NAMES: [&str; 10] = [
        "metal map",
        "normal map",
        "occlusion map",
        "emissive map",
        "metal",
        "emissive",
        "blend",
        "UV transforms",
        "hatch",
        "tangents",
    ];
    const BLEND_AND_UV_TRANSFORMS: u16 = 0b1100_0000;

    /// The switches that `side` needs. Without `is_lit`, those that only act on light stay off.
    #[inline]
    pub fn of(side: &Side, geometry: &Geometry, is_lit: bool) -> Self {
        if side.pbr.is_none() && side.hatch.is_none() {
            return Self(0);
        }
        let pbr = side.pbr();
        let has_uvs = geometry.uvs().is_some();
        let has_uvs_for =
            |map: &Map| if map.uses_second_uvs { geometry.second_uvs().is_some() } else { has_uvs };
        let [metal_map, normal_map, occlusion_map, emissive_map] =
            pbr.maps().map(|map| map.is_some_and(has_uvs_for));
        let (is_metal, is_emissive) = (is_lit && pbr.metallic > 0.0, pbr.emissive != Vec3::ZERO);
        let switches = [
            metal_map && (is_metal || is_lit && pbr.roughness.is_some()),
            normal_map && is_lit,
            occlusion_map && is_lit,
            emissive_map && is_emissive,
            is_metal,
            is_emissive,
            pbr.blend.is_some(),
            uv_transforms(pbr) != [Affine2::IDENTITY; 5],
            has_uvs && side.hatch.is_some(),
            normal_map && is_lit && geometry.tangents().is_some(),
        ];
        let on_second_uvs = pbr.maps().map(|map| map.is_some_and(|map| map.uses_second_uvs));
        let all = switches.iter().chain(&on_second_uvs);
        Self(all.rev().fold(0, |bits, &is_on| bits << 1 | u16::from(is_on)))
    }

    /// Only the switches that decide where there is a surface.
    pub fn of_alpha(self) -> Self {
        Self(self.0 & Self::BLEND_AND_UV_TRANSFORMS)
    }

    /// The maps of `side` that these switches read.
    pub fn maps(self, side: &Side) -> [Option<&Texture>; 4] {
        let maps = side.pbr().maps();
        std::array::from_fn(|bit| maps[bit].filter(|_| self.has(bit)).map(|map| &map.texture))
    }

    /// A word for each switch that is on.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..Self::NAMES.len()).filter(move |&bit| self.has(bit)).map(|bit| Self::NAMES[bit])
    }

    fn has(self, bit: usize) -> bool {
        self.0 >> bit & 1 == 1
    }
}

/// The UV transforms of the four maps, and then of the base color's texture.
fn uv_transforms(pbr: &Pbr) -> [Affine2; 5] {
    let of_map = |map: Option<&Map>| map.map_or(Affine2::IDENTITY, |map| map.uv_transform);
    let [metal, normal, occlusion, emissive] = pbr.maps().map(of_map);
    [metal, normal, occlusion, emissive, pbr.base_uv_transform]
}

/// `SideParams` of `glsl/surface/common.glsl`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SideParams {
    uv_transforms: [[Vec4; 2]; 5],
    emissive: Vec3,
    metallic: f32,
    blend: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    roughness_map_weight: f32,
    hatch_color: Vec3,
    hatch_weight: f32,
    hatch_axis: Vec2,
    padding: [f32; 2],
}

impl SideParams {
    pub fn new(side: &Side) -> Self {
        let (pbr, hatch) = (side.pbr(), side.hatch.as_deref().copied().unwrap_or_default());
        let rows = |Affine2 { matrix2, translation }| {
            [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(0.0))
        };
        Self {
            uv_transforms: uv_transforms(pbr).map(rows),
            emissive: pbr.emissive,
            metallic: pbr.metallic,
            blend: pbr.blend.unwrap_or(1.0),
            normal_scale: pbr.normal_scale,
            occlusion_strength: pbr.occlusion_strength,
            roughness_map_weight: pbr.roughness.map_or(0.0, |_| 1.0),
            hatch_color: hatch.color,
            hatch_weight: hatch.weight,
            // V points down.
            hatch_axis: Vec2::from_angle(hatch.angle).perp() * Vec2::new(1.0, -1.0) / hatch.spacing,
            padding: [0.0; 2],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        assert_layout!(
            spirv!("surface/object.frag"),
            Block::Binding(1, 2),
            [2],
            SideParams {
                uv_transforms,
                emissive,
                metallic,
                blend,
                normal_scale,
                occlusion_strength,
                roughness_map_weight,
                hatch_color,
                hatch_weight,
                hatch_axis,
            }
        );
    }
}
