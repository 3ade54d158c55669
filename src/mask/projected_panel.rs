//! The panels as one view sees them.
//!
//! A panel's *opening* is the space that the eye sees through its polygon. That is a union of *cones*, one for
//! each convex piece of the polygon, whose sides are planes through the eye.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, DVec4, Vec4};

use super::Mode;
use super::rules::Rules;
use super::screen_polygon::{Rect, ScreenPolygon};
use crate::mesh::edges;
use crate::panel::{MAX_CORNERS, Panel, PanelPolygon};
use crate::{Camera, Result};

/// How far a panel is drawn past its outline, as a fraction of [`Rules::slack_pixels`]. Rounding a
/// corner to the subpixel grid moves an edge by up to 0.354 of that slack.
pub(super) const PANEL_MARGIN: f64 = 0.375;

#[derive(Debug)]
pub(super) struct ProjectedPanel {
    pub polygon: PanelPolygon,
    /// The panel's plane, positive in front. Content that lies exactly on it counts as behind.
    pub plane: DVec4,
    /// Whether content can be seen through it: the eye is in front, and it is in view.
    pub shows_front: bool,
    /// A range of [`ProjectedPanels::cones`].
    cones: Range<usize>,
    /// A range of [`ProjectedPanels::occluders`].
    occluders: Range<usize>,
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
    sides: Vec<DVec4>,
    /// For each convex piece of each panel, the lines of sight through it: a range of `sides`.
    cones: Vec<Range<usize>>,
    /// For each panel, the cones of other panels that hide some of it, each with the plane
    /// through the eye on whose positive side that other panel is the nearer.
    occluders: Vec<(usize, DVec4)>,
    has_several: bool,
}

impl ProjectedPanels {
    /// Works out how the view sees each panel, and appends their triangles to `vertices`.
    pub fn project(
        &mut self,
        camera: &Camera,
        rules: Rules,
        panels: &[Panel],
        vertices: &mut Vec<Vec4>,
    ) -> Result<()> {
        self.all.clear();
        self.sides.clear();
        self.cones.clear();
        self.occluders.clear();
        self.has_several = panels.len() > 1;
        panels.iter().try_for_each(|panel| self.add(camera, rules, panel, vertices))?;
        for index in 0..panels.len() {
            if rules.mode != Mode::Shadow && !self.all[index].rect.is_empty() {
                self.find_occluders(camera, index);
            }
        }
        Ok(())
    }

    /// How many pixels past its outline a panel is drawn, if it can hide content.
    ///
    /// Shaders discard the hidden content up to the exact outline, but the rasterizer rounds the
    /// panel's corners. Without a margin, a crack would open between the two. A front can hide only
    /// the content of other panels, and a back also its own.
    pub fn margin(&self, rules: Rules, shows_front: bool) -> f64 {
        let can_hide = (self.has_several || !shows_front) && rules.mode != Mode::Shadow;
        if can_hide { PANEL_MARGIN * rules.slack_pixels() } else { 0.0 }
    }

    fn add(
        &mut self,
        camera: &Camera,
        rules: Rules,
        panel: &Panel,
        vertices: &mut Vec<Vec4>,
    ) -> Result<()> {
        let polygon = PanelPolygon::new(panel)?;
        let center = polygon.center - camera.origin;
        let plane = polygon.normal.extend(-polygon.normal.dot(center)) - rules.slack(camera);
        let facing = plane.dot(camera.eye);

        let (first_cone, first_vertex) = (self.cones.len(), vertices.len());
        let (mut rect, margin) = (Rect::EMPTY, self.margin(rules, facing > 0.0));
        let is_grown = margin > 0.0 && (facing < 0.0 || panel.border.width > 0.0);
        for piece in polygon.pieces().filter(|_| facing != 0.0) {
            let first_side = self.sides.len();
            let sides =
                edges(&piece).map(|(a, b)| side_plane(camera, &polygon, a, b) * facing.signum());
            let sides: ArrayVec<_, MAX_CORNERS> = sides.collect();
            self.sides.extend(&sides);
            self.cones.push(first_side..self.sides.len());
            let whole = ScreenPolygon::on_plane(camera, plane);
            let on_screen =
                if is_grown { whole.grown_to(sides, margin) } else { whole.clipped(sides) };
            rect = rect.union(on_screen.rect());
            vertices.extend(on_screen.clamped_triangles());
        }
        let own_vertices = first_vertex as u32..vertices.len() as u32;

        let shows_front = facing > 0.0 && rules.mode != Mode::Shadow && !rect.is_empty();
        let mut far_vertices = 0..0;
        if shows_front {
            vertices.extend_from_within(first_vertex..);
            far_vertices = own_vertices.end..vertices.len() as u32;
            let far = camera.depth_order.far();
            vertices[own_vertices.end as usize..].iter_mut().for_each(|vertex| vertex.z = far);
        }
        let cones = first_cone..self.cones.len();
        self.all.push(ProjectedPanel {
            polygon,
            plane,
            shows_front,
            cones,
            occluders: 0..0,
            rect,
            vertices: own_vertices,
            far_vertices,
        });
        Ok(())
    }

    /// Lists the cones of other panels that hide a part of this one.
    fn find_occluders(&mut self, camera: &Camera, index: usize) {
        let (projected, first) = (&self.all[index], self.occluders.len());
        for (other_index, other) in self.all.iter().enumerate() {
            if projected.rect.within(other.rect).is_empty() {
                continue;
            }
            // In one plane a front lies over a back, and otherwise the later panel lies on top.
            let is_coplanar = projected.shares_plane_with(other);
            let nearer = match is_coplanar {
                true if (other.shows_front, other_index) > (projected.shows_front, index) => {
                    camera.pixel_size()
                }
                true => continue,
                false => nearer(camera, other.plane, projected.plane),
            };
            // A back writes depth, so the depth test hides it or what is behind it. That fails only
            // in front of the near plane, where all panels are drawn at the same depth.
            let has_depth = !(is_coplanar || (projected.shows_front && other.shows_front));
            let undecided = has_depth.then(|| -camera.depth_planes()[0]);
            for cone in other.cones.clone() {
                // Panels that only share an edge do not hide each other.
                let covered = ScreenPolygon::on_plane(camera, projected.plane)
                    .clipped_with_margin(self.cone(cone), -1e-3)
                    .clipped([nearer].into_iter().chain(undecided));
                if self.cones(projected).any(|own| !covered.clone().clipped(own).is_empty()) {
                    self.occluders.push((cone, nearer));
                }
            }
        }
        self.all[index].occluders = first..self.occluders.len();
    }

    fn cone(&self, index: usize) -> impl Iterator<Item = DVec4> + Clone {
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
    fn shares_plane_with(&self, other: &Self) -> bool {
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

/// The plane through the eye and a line on a panel. Seen from the front, the left is positive.
pub(super) fn side_plane(camera: &Camera, polygon: &PanelPolygon, from: DVec2, to: DVec2) -> DVec4 {
    let [from, to] = [from, to].map(|corner| polygon.point(corner) - camera.origin);
    // The two pieces that share a diagonal get exactly opposite planes, and leave no gap.
    let (middle, eye) = (from.midpoint(to), camera.eye);
    let normal: DVec3 = (eye.truncate() - middle * eye.w).cross(to - from);
    normal.extend(-normal.dot(middle))
}
