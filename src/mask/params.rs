//! One draw's parameters, as `ashfx/mask_set.glsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::cut::CutParams;
use crate::panel::PanelParams;
use crate::view::Camera;

/// A pile of panels makes a longer list than a storage buffer can be. So a draw binds two pages of
/// this many entries, which are the 128 MiB that every device allows. Its own entries take at most a
/// fifth of a page.
pub(super) const LIST_PAGE: u32 = 1 << 22;

/// The grid of screen tiles that holds one cap's edge line, and its first entry in the list. See `edge_lines`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tiles {
    pub first: u32,
    pub origin: Vec2,
    pub size: f32,
    pub counts: UVec2,
}

/// `AshfxMask`, in std140 layout.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaskParams {
    pub clip_from_relative: Mat4,
    pub relative_from_screen: Mat4,
    pub origin: Vec3,
    pub samples: u32,
    pub eye: Vec4,
    pub depth_row: Vec4,
    pub drawn_depth_row: Vec4,
    pub depth_range: Vec2,
    pub openings: [u32; 2],
    pub occluders: [u32; 2],
    pub first_line: u32,
    /// The page of the list that the three fields above count from. Shaders do not read it.
    pub list_page: u32,
    pub cut: CutParams,
    pub panel: PanelParams,
}

impl MaskParams {
    /// Parameters that mask nothing.
    pub fn new(camera: &Camera, samples: u32) -> Self {
        let viewport = camera.view.viewport;
        Self {
            clip_from_relative: camera.clip_from_relative.as_mat4(),
            relative_from_screen: camera.relative_from_screen.as_mat4(),
            origin: camera.origin.as_vec3(),
            samples,
            eye: camera.eye.as_vec4(),
            depth_row: if camera.is_perspective() { Vec4::W } else { Vec4::Z },
            depth_range: Vec2::new(viewport.min_depth, viewport.max_depth - viewport.min_depth),
            ..Self::zeroed()
        }
    }

    /// The same, with places in the list counted from the page where the first of them is.
    pub fn paged(mut self) -> Self {
        let starts = [self.openings, self.occluders].into_iter().filter(|[start, end]| start < end);
        let tiles = (self.cut.tile_size > 0.0).then_some(self.first_line);
        let first = starts.map(|[start, _]| start).chain(tiles).min().unwrap_or(self.first_line);
        self.list_page = first / LIST_PAGE;
        for place in
            self.openings.iter_mut().chain(&mut self.occluders).chain([&mut self.first_line])
        {
            *place = place.saturating_sub(self.list_page * LIST_PAGE);
        }
        self
    }

    /// For a cap with an edge line in these tiles.
    pub fn with_tiles(self, tiles: Tiles) -> Self {
        let Tiles { first, origin: tile_origin, size: tile_size, counts: tile_counts } = tiles;
        let cut = CutParams { tile_origin, tile_size, tile_counts, ..self.cut };
        Self { first_line: first, cut, ..self }
    }

    /// For flat geometry: fragments lie on `plane`, whatever their depth.
    pub fn on_plane(self, camera: &Camera, plane: DVec4) -> Self {
        let row = depth_row(camera, plane);
        Self { depth_row: row, drawn_depth_row: row, ..self }
    }

    /// For a cap that is drawn on the near plane. Panels mask it there, since only that point is
    /// sure to lie in its item.
    pub fn drawn_on_near_plane(self, camera: &Camera) -> Self {
        Self { drawn_depth_row: depth_row(camera, camera.depth_planes()[0]), ..self }
    }
}

/// The linear function of a pixel that gives the depth of a plane there.
fn depth_row(camera: &Camera, plane: DVec4) -> Vec4 {
    let plane = camera.screen_plane(plane);
    (plane.with_z(0.0) / -plane.z).as_vec4()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        let (spirv, block) = (spirv!("mask/mask.frag"), Block::Binding(0, 0));
        assert_layout!(
            spirv,
            block,
            [0],
            MaskParams {
                clip_from_relative,
                relative_from_screen,
                origin,
                samples,
                eye,
                depth_row,
                drawn_depth_row,
                depth_range,
                openings,
                occluders,
                first_line,
                cut,
                panel,
            }
        );
        assert_layout!(
            spirv,
            block,
            [0, 11],
            CutParams {
                planes,
                screen_planes,
                sphere,
                plane_count,
                sphere_side,
                complement,
                edge_width,
                edge_color,
                edge_glow,
                cap_color,
                hatch_weight,
                hatch_color,
                tile_size,
                cap_normal,
                cap_u,
                cap_v,
                hatch_axis,
                object_rows,
                tile_origin,
                tile_counts,
            }
        );
        assert_layout!(
            spirv,
            block,
            [0, 12],
            PanelParams {
                plane_from_pixel,
                fill_color,
                pattern,
                pattern_color,
                pattern_seed,
                pattern_values,
                border_color,
                border_width,
                size,
                brush,
            }
        );
    }
}
