//! A panel as one view sees it.
//!
//! Its *opening* is the space that the eye sees through its polygon. That is a union of *cones*, one for
//! each convex piece of the polygon, whose sides are planes through the eye.

use std::ops::Range;

use glam::DVec4;

use super::screen_polygon::Rect;
use crate::Camera;
use crate::panel::PanelPolygon;

#[derive(Debug)]
pub(super) struct ProjectedPanel {
    pub polygon: PanelPolygon,
    /// The panel's plane, positive in front. Content that lies exactly on it counts as behind.
    pub plane: DVec4,
    /// Whether content can be seen through it: the eye is in front, and it is in view.
    pub shows_front: bool,
    /// A range of [`ProjectedPanels::cones`].
    pub cones: Range<usize>,
    /// A range of [`ProjectedPanels::occluders`].
    pub occluders: Range<usize>,
    pub rect: Rect,
    /// The polygon at its own depth, as a range of the vertices of the plan.
    pub vertices: Range<u32>,
    /// The same on the far plane, if it shows its front.
    pub far_vertices: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct ProjectedPanels {
    pub all: Vec<ProjectedPanel>,
    /// The side planes of every cone.
    pub sides: Vec<DVec4>,
    /// For each convex piece of each panel, the lines of sight through it: a range of `sides`.
    pub cones: Vec<Range<usize>>,
    /// For each panel, the cones of other panels that hide some of it, each with the plane
    /// through the eye on whose positive side that other panel is the nearer.
    pub occluders: Vec<(usize, DVec4)>,
}

impl ProjectedPanels {
    pub fn clear(&mut self) {
        self.all.clear();
        self.sides.clear();
        self.cones.clear();
        self.occluders.clear();
    }

    pub fn cone(&self, index: usize) -> impl Iterator<Item = DVec4> + Clone {
        self.sides[self.cones[index].clone()].iter().copied()
    }

    pub fn cones(
        &self,
        projected: &ProjectedPanel,
    ) -> impl Iterator<Item = impl Iterator<Item = DVec4> + Clone> {
        projected.cones.clone().map(|index| self.cone(index))
    }

    /// The volumes in which nearer panels hide what is seen through this one.
    pub fn occluders(
        &self,
        projected: &ProjectedPanel,
    ) -> impl Iterator<Item = impl Iterator<Item = DVec4>> {
        self.occluders[projected.occluders.clone()]
            .iter()
            .map(|&(cone, nearer)| self.cone(cone).chain([nearer]))
    }
}

impl ProjectedPanel {
    /// Whether both lie in one plane, facing the same way or back to back.
    pub fn shares_plane_with(&self, other: &Self) -> bool {
        let (this, other) = (&self.polygon, &other.polygon);
        let apart = other.center - this.center;
        let scale = this.size.length() + apart.length() + this.center.length() / 64.0;
        this.normal.cross(other.normal).length() < 1e-4
            && apart.dot(this.normal).abs() < 1e-5 * scale
    }

    /// Whether both lie in one plane and face the same way, as the panels of a comic page do.
    pub fn is_flush_with(&self, other: &Self) -> bool {
        self.polygon.normal.dot(other.polygon.normal) > 0.0 && self.shares_plane_with(other)
    }
}

/// The plane through the eye on whose positive side lines of sight meet `first` before `second`.
pub(super) fn nearer(camera: &Camera, first: DVec4, second: DVec4) -> DVec4 {
    second / second.dot(camera.eye) - first / first.dot(camera.eye)
}
