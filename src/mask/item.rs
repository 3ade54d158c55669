//! What the planner needs to know about something that the host draws.

use glam::{Mat4, Vec3};

use crate::Result;
use crate::cut::Cut;
use crate::error::ensure;
use crate::mesh::{Bounds, Geometry, Pose};

/// One thing that the host can draw.
#[derive(Debug, Clone, Copy)]
pub struct Item<'a> {
    /// Places `bounds` in the world.
    pub world_from_object: Mat4,
    /// A box that holds everything the item draws, after its vertex shader has moved it.
    pub bounds: Bounds,
    /// The index of the panel whose content it is.
    pub panel: Option<usize>,
    /// What is cut from it.
    pub cut: Option<&'a Cut>,
    /// Whether the triangles that it draws in the `Count` roles are closed, as those of a
    /// [`Solid`](crate::mesh::Solid) that is not empty are. Only then is it capped.
    pub closed: bool,
    /// Its mesh, if it is drawn at rest. A cut's edge line runs around its cap only with this or `pose`.
    pub geometry: Option<&'a Geometry>,
    /// In place of `geometry`: its mesh in the pose that it is drawn in.
    pub pose: Option<&'a Pose>,
    /// The point of its own space that the pattern of its cap is fixed to. By default it is the middle
    /// of `bounds`, so the pattern slides if those follow an animation. A cap with one shares no draw.
    pub anchor: Option<Vec3>,
    /// Makes it stand for one part of an assembly, of which only the cap is drawn, in this linear
    /// color. Its `Count` roles draw that part's shells. The assembly itself is not `closed`.
    pub part_cap: Option<Vec3>,
    /// Whether it blends. It is then drawn in a blended phase, in the order given, and its fragment
    /// shader calls `ashfx_mask()`.
    pub blended: bool,
    /// Which of its triangles are drawn from the front only, so that [`pick`](super::pick) passes
    /// through their backs. With `None`, all have two sides.
    pub culling: Option<&'a dyn Culling>,
    /// What its shaders can do.
    pub shaders: MaskSupport,
    /// Items with the same key are alike: one instanced draw can draw them all, and one shader
    /// with the same values can shade all their caps. Opaque draws of one role are sorted by it, so
    /// its high bits should name the pipeline. `None` is unlike any other item.
    pub batch: Option<u64>,
}

/// Tells which triangles of an item are single-sided.
pub trait Culling: std::fmt::Debug + Sync {
    /// Whether the back of the triangle with this index is left undrawn.
    fn culls_back(&self, triangle: u32) -> bool;
}

/// How much an item's shaders know of masks. The more they do, the fewer draws it takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MaskSupport {
    /// Nothing. They are masked with stencil and depth.
    #[default]
    Unmodified,
    /// There is a pipeline for [`Role::Masked`](super::Role::Masked). This is always assumed for
    /// blended items, and for the content of a [`PanelMask::Shader`](crate::panel::PanelMask) panel.
    Masking,
    /// There are also pipelines for the clipped roles, which are used if the host enabled
    /// [`Features::clip_distance`](crate::gpu::Features).
    Clipping,
    /// The vertex stage of [`Role::Clipped`](super::Role::Clipped) also takes each instance's plane from
    /// [`Plan::clip_planes`](super::Plan::clip_planes). Items of one batch then share a draw even if their cuts differ.
    InstanceClipping,
}

impl Item<'_> {
    /// An opaque item with unmodified shaders, in no panel and with no cut.
    pub fn new(world_from_object: Mat4, bounds: Bounds) -> Self {
        Self {
            world_from_object,
            bounds,
            panel: None,
            cut: None,
            closed: false,
            geometry: None,
            pose: None,
            anchor: None,
            part_cap: None,
            blended: false,
            culling: None,
            shaders: MaskSupport::Unmodified,
            batch: None,
        }
    }

    #[inline]
    pub(crate) fn validate(&self, index: usize, panels: usize) -> Result<()> {
        let Bounds { min, max } = self.bounds;
        ensure!(self.world_from_object.is_finite(), "the transform of item {index} is not finite");
        ensure!(min.is_finite() && max.is_finite(), "the bounds of item {index} are not finite");
        if let Some(panel) = self.panel {
            ensure!(
                panel < panels,
                "item {index} is in panel {panel}, but there are {panels} panels"
            );
        }
        Ok(())
    }
}
