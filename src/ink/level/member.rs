//! One member of a level, as a material sees it.

use glam::Vec2;

use super::Level;
use crate::canvas::{Placement, SampledMesh, Score, Storage, TILE};
use crate::gpu::Buffer;
use crate::ink::InkParams;
use crate::mesh::Geometry;

/// A member of a [`Level`] that takes ink. Members whose [`vertex_buffer`](Member::vertex_buffer) is
/// the same differ only in their [`params`](Member::params), so one instanced draw serves them all.
#[derive(Debug, Clone, Copy)]
pub struct Member<'a> {
    level: &'a Level,
    slot: usize,
    placement: &'a Placement,
}

impl<'a> Member<'a> {
    pub(in crate::ink) fn new(level: &'a Level, slot: usize) -> Option<Self> {
        Some(Self { level, slot, placement: level.members[slot].placement.as_ref()? })
    }

    /// The level that it is a member of.
    pub fn level(self) -> &'a Level {
        self.level
    }

    /// The mesh to draw: [`Atlas::geometry`](crate::mesh::Atlas::geometry), with vertices split along seams.
    pub fn geometry(self) -> &'a Geometry {
        &self.mesh().geometry
    }

    /// The given mesh's vertex that each vertex of [`Member::geometry`] copies. It is `None` for a
    /// [piece](Level::add_piece), whose vertices are not split further.
    pub fn remap(self) -> Option<&'a [u32]> {
        if let Storage::Atlas(atlas) = &self.mesh().storage { Some(atlas.remap()) } else { None }
    }

    /// The UV that `ashfx_ink_level` takes, for each vertex of [`Member::geometry`].
    pub fn uvs(self) -> &'a [Vec2] {
        self.mesh().storage.uvs().unwrap_or_default()
    }

    /// [`Member::uvs`] on the device, tightly packed as `R32G32_SFLOAT`.
    pub fn vertex_buffer(self) -> &'a Buffer {
        self.mesh().uv_buffer.as_ref().unwrap_or(&self.level.engine.painter.buffer)
    }

    /// What `ashfx/ink.glsl` needs to know. It changes only with the level's style.
    pub fn params(self) -> InkParams {
        let Placement { mesh, corner, layer, side } = self.placement;
        let per_texel = ((*side).max(1) as f32).recip();
        InkParams {
            noise_from_mesh: self.level.noise_from_mesh(self.slot),
            origin: mesh.geometry.bounds().center(),
            uv_offset: (corner * TILE).as_vec2() * per_texel,
            uv_scale: mesh.side as f32 * per_texel,
            layer: *layer as f32,
            last_level: mesh.levels.saturating_sub(1) as f32,
            ..self.level.checked_style.params
        }
    }

    /// Its part of [`Level::score`].
    pub fn score(self) -> Score {
        self.level.scores().of(&self.level.members, self.slot)
    }

    /// Whether a frame has prepared the level since it was added, so that it can be drawn.
    pub fn is_ready(self) -> bool {
        self.level.engine.has_prepared(self.level.members[self.slot].added)
    }

    pub(in crate::ink) fn mesh(self) -> &'a SampledMesh {
        &self.placement.mesh
    }
}
