//! What every part of the planner reads, and none changes.

use glam::{DMat4, DVec4};

use super::params::MaskParams;
use super::projected_panel::ProjectedPanels;
use super::rules::Rules;
use super::screen_polygon::Rect;
use super::{Item, MaskSupport};
use crate::panel::{Panel, PanelMask};
use crate::view::Camera;

pub(super) struct Context<'a> {
    pub camera: &'a Camera,
    pub rules: Rules,
    pub panels: &'a [Panel],
    pub projected_panels: &'a ProjectedPanels,
    /// Parameters that mask nothing.
    pub blank: MaskParams,
    /// Every pixel of the view.
    pub everywhere: Rect,
    /// [`Rules::slack`] for this camera.
    pub slack: DVec4,
}

impl Context<'_> {
    /// Whether the item has a fragment shader that calls `ashfx_mask()`.
    pub fn masks_itself(&self, item: &Item<'_>) -> bool {
        item.shaders >= MaskSupport::Masking
            || item.blended
            || self.panel_mask(item) == Some(PanelMask::Shader)
    }

    pub fn panel_mask(&self, item: &Item<'_>) -> Option<PanelMask> {
        item.panel.map(|panel| self.panels[panel].mask)
    }

    pub fn relative_from_object(&self, item: &Item<'_>) -> DMat4 {
        DMat4::from_translation(-self.camera.origin) * item.world_from_object.as_dmat4()
    }
}
