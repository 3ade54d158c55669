//! What the parts of planning share. `panel_steps`, `content`, `cap` and `item_steps` each add their
//! methods to the [`Planner`], and `workspace` runs it.

use glam::{DVec4, Mat4};

use super::batches::Batches;
use super::edge::EdgeLines;
use super::params::{MaskParams, Tiles};
use super::projected_panel::ProjectedPanels;
use super::screen_polygon::Rect;
use super::stencil_groups::StencilGroups;
use super::steps::StepList;
use super::volume::ItemBox;
use super::{Mode, Phase};
use crate::panel::Panel;
use crate::view::Camera;

/// What the target and the device allow.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub mode: Mode,
    pub samples: u32,
    pub stencil_bits: u8,
    pub clip_distances: bool,
    /// How many pixels the edge of a scissor can be off.
    pub scissor_margin: i32,
    /// The rasterizer's `subPixelPrecisionBits`.
    pub subpixel_bits: u32,
}

/// An item that waits to be drawn with the others behind the same panel.
#[derive(Debug, Clone, Copy)]
pub(super) struct BehindPanel {
    pub panel: usize,
    pub batch: Option<u64>,
    pub item: u32,
    pub rect: Rect,
}

/// The addresses of an item's cut, mesh and pose, and its transform.
pub(super) type EdgeKey = ([usize; 3], Mat4);

pub(super) struct Planner<'a> {
    pub camera: &'a Camera,
    pub rules: Rules,
    pub panels: &'a [Panel],
    pub steps: &'a mut StepList,
    pub projected_panels: &'a mut ProjectedPanels,
    pub batches: &'a mut Batches,
    pub stencil_groups: &'a mut StencilGroups,
    pub behind_panels: &'a mut Vec<BehindPanel>,
    pub edge_lines: &'a mut EdgeLines,
    /// The latest edge line. All the parts of an assembly have the same.
    pub last_edge: Option<(EdgeKey, Tiles)>,
    /// Parameters that mask nothing.
    pub blank: MaskParams,
    pub everywhere: Rect,
    /// Two steps of the rasterizer's grid, which is how far it can misplace a surface.
    pub slack_pixels: f64,
    /// Added to a plane with a unit normal, this moves it back by `slack_pixels` at every distance.
    pub slack: DVec4,
}

impl Planner<'_> {
    /// Ends the description of a job that uses the stencil bits within `rect`.
    pub fn end_job(&mut self, phase: Phase, rect: Rect, bounds: Option<ItemBox>) {
        self.stencil_groups.end_job(phase, rect, bounds);
        if phase.is_blended() || self.stencil_groups.is_full() {
            self.finish_stencil_groups();
        }
    }

    pub fn finish_stencil_groups(&mut self) {
        self.stencil_groups.finish(self.steps, self.camera, self.rules.scissor_margin);
    }
}
