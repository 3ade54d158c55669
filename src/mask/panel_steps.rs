//! The steps that draw the panels themselves: their stencil passes, fills, backs and borders.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, DVec4};

use super::params::MaskParams;
use super::planner::Planner;
use super::projected_panel::{ProjectedPanel, nearer};
use super::role::StencilPass;
use super::screen_polygon::{Rect, ScreenPolygon};
use super::steps::Action;
use super::volume::VolumeList;
use super::{Mode, Phase, Role, Subject};
use crate::Result;
use crate::mesh::edges;
use crate::panel::{MAX_CORNERS, Panel, PanelParams, PanelPolygon};

/// How far a panel reaches past its outline, as a fraction of [`Planner::slack_pixels`]. Rounding a
/// corner to the rasterizer's grid moves an edge by up to 0.354 of that.
const PANEL_MARGIN: f64 = 0.375;
/// A border holds its fill, however both are rounded.
const BORDER_MARGIN: f64 = 3.0 * PANEL_MARGIN;

impl Planner<'_> {
    /// Works out how the view sees each panel, and adds the draws of the panels themselves.
    pub fn add_panels(&mut self) -> Result<()> {
        for panel in self.panels {
            self.project_panel(panel)?;
        }
        if self.rules.mode == Mode::WorldFirst {
            self.add_pass(Phase::Open, StencilPass::MarkVisible, |projected| {
                projected.shows_front.then_some(&projected.vertices)
            });
            self.add_pass(Phase::Open, StencilPass::ResetDepth, |projected| {
                Some(&projected.far_vertices)
            });
        }
        let is_shadow = self.rules.mode == Mode::Shadow;
        self.add_pass(Phase::Seal, StencilPass::WriteDepth, |projected| {
            (projected.shows_front || is_shadow).then_some(&projected.vertices)
        });
        for (index, panel) in self.panels.iter().enumerate() {
            if self.rules.mode != Mode::Shadow && !self.projected_panels.all[index].rect.is_empty()
            {
                self.find_occluders(index);
                self.add_fill_and_border(index, panel);
            }
        }
        Ok(())
    }

    /// Adds one draw of the vertices that `pick` gives for each panel.
    fn add_pass(
        &mut self,
        phase: Phase,
        pass: StencilPass,
        pick: impl Fn(&ProjectedPanel) -> Option<&Range<u32>>,
    ) {
        let first = self.steps.vertices.len() as u32;
        for range in self.projected_panels.all.iter().filter_map(pick) {
            self.steps.vertices.extend_from_within(range.start as usize..range.end as usize);
        }
        let vertices = first..self.steps.vertices.len() as u32;
        if !vertices.is_empty() {
            self.steps.push(phase, Action::Stencil(pass, vertices), self.everywhere);
        }
    }

    /// How many pixels too large a panel is drawn. Shaders discard what it hides up to its exact outline,
    /// but the rasterizer rounds its corners, and would leave a crack between the two. A front hides
    /// the content of other panels in that way, and a back also its own.
    fn panel_margin(&self, shows_front: bool) -> f64 {
        let can_hide = (self.panels.len() > 1 || !shows_front) && self.rules.mode != Mode::Shadow;
        if can_hide { PANEL_MARGIN * self.slack_pixels } else { 0.0 }
    }

    fn project_panel(&mut self, panel: &Panel) -> Result<()> {
        let (camera, polygon) = (self.camera, PanelPolygon::new(panel)?);
        let center = polygon.center - camera.origin;
        let plane = polygon.normal.extend(-polygon.normal.dot(center)) - self.slack;
        let facing = plane.dot(camera.eye);

        let (first_cone, first_vertex) =
            (self.projected_panels.cones.len(), self.steps.vertices.len());
        let (mut rect, margin) = (Rect::EMPTY, self.panel_margin(facing > 0.0));
        let is_grown = margin > 0.0 && (facing < 0.0 || panel.border.width > 0.0);
        for piece in polygon.pieces().filter(|_| facing != 0.0) {
            let first_side = self.projected_panels.sides.len();
            let sides =
                edges(&piece).map(|(a, b)| self.side_plane(&polygon, a, b) * facing.signum());
            let sides: ArrayVec<_, MAX_CORNERS> = sides.collect();
            self.projected_panels.sides.extend(&sides);
            self.projected_panels.cones.push(first_side..self.projected_panels.sides.len());
            let whole = ScreenPolygon::on_plane(camera, plane);
            let on_screen =
                if is_grown { whole.grown_to(sides, margin) } else { whole.clipped(sides) };
            rect = rect.union(on_screen.rect());
            self.steps.vertices.extend(on_screen.clamped_triangles());
        }
        let vertices = first_vertex as u32..self.steps.vertices.len() as u32;

        let shows_front = facing > 0.0 && self.rules.mode != Mode::Shadow && !rect.is_empty();
        let mut far_vertices = 0..0;
        if shows_front {
            // The same corners cover the same samples, so `ResetDepth` clears all that `MarkVisible` sets.
            self.steps.vertices.extend_from_within(first_vertex..);
            far_vertices = vertices.end..self.steps.vertices.len() as u32;
            let far = camera.depth_order.far();
            self.steps.vertices[vertices.end as usize..]
                .iter_mut()
                .for_each(|vertex| vertex.z = far);
        }
        let cones = first_cone..self.projected_panels.cones.len();
        self.projected_panels.all.push(ProjectedPanel {
            polygon,
            plane,
            shows_front,
            cones,
            occluders: 0..0,
            rect,
            vertices,
            far_vertices,
        });
        Ok(())
    }

    /// The plane through the eye and a line on a panel. Seen from the front, the left is positive.
    fn side_plane(&self, polygon: &PanelPolygon, from: DVec2, to: DVec2) -> DVec4 {
        let [from, to] = [from, to].map(|corner| polygon.point(corner) - self.camera.origin);
        // The two pieces that share a diagonal get exactly opposite planes, and leave no gap.
        let (middle, eye) = (from.midpoint(to), self.camera.eye);
        let normal: DVec3 = (eye.truncate() - middle * eye.w).cross(to - from);
        normal.extend(-normal.dot(middle))
    }

    /// Lists the cones of other panels that hide a part of this one.
    fn find_occluders(&mut self, index: usize) {
        let (camera, projected_panels) = (self.camera, &mut *self.projected_panels);
        let (projected, first) = (&projected_panels.all[index], projected_panels.occluders.len());
        for (other_index, other) in projected_panels.all.iter().enumerate() {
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
            // A back has depth of its own, which settles all but what is nearer than the near plane.
            let has_depth = !(is_coplanar || (projected.shows_front && other.shows_front));
            let undecided = has_depth.then(|| -camera.depth_planes()[0]);
            for cone in other.cones.clone() {
                // Panels that only share an edge do not hide each other.
                let covered = ScreenPolygon::on_plane(camera, projected.plane)
                    .clipped_with_margin(projected_panels.cone(cone), -1e-3)
                    .clipped([nearer].into_iter().chain(undecided));
                if projected_panels
                    .cones(projected)
                    .any(|own| !covered.clone().clipped(own).is_empty())
                {
                    projected_panels.occluders.push((cone, nearer));
                }
            }
        }
        projected_panels.all[index].occluders = first..projected_panels.occluders.len();
    }

    /// Adds the fill and border of a panel that faces the eye, or the back of any other.
    fn add_fill_and_border(&mut self, index: usize, panel: &Panel) {
        let (camera, projected, margin) =
            (self.camera, &self.projected_panels.all[index], self.panel_margin(true));
        let mut occluders = VolumeList::new(camera, &mut self.steps.list, None);
        self.projected_panels.occluders(projected).for_each(|volume| occluders.add(volume));
        let (_, occluders) = occluders.finish();

        // With no border to cover the margin, only the fill gets one, and its shader trims that.
        let mut vertices =
            if projected.shows_front { &projected.far_vertices } else { &projected.vertices }
                .clone();
        let mut openings = VolumeList::new(camera, &mut self.steps.list, None);
        if margin > 0.0 && projected.shows_front && panel.border.width == 0.0 {
            let (first, far) = (self.steps.vertices.len() as u32, camera.depth_order.far());
            for cone in self.projected_panels.cones(projected) {
                openings.add(cone.clone());
                let piece = ScreenPolygon::on_plane(camera, projected.plane).grown_to(cone, margin);
                self.steps.vertices.extend(piece.clamped_triangles().map(|it| it.with_z(far)));
            }
            vertices = first..self.steps.vertices.len() as u32;
        }
        let openings = openings.range();

        let first_stroke = self.steps.list.len() as u32;
        self.steps.list.extend(projected.polygon.strokes(panel).flatten());
        let look = if projected.shows_front { PanelParams::front } else { PanelParams::back };
        let params = self.steps.add_params(MaskParams {
            openings,
            occluders,
            first_stroke,
            panel: look(panel, &projected.polygon, camera, projected.plane),
            ..self.blank.on_plane(camera, projected.plane)
        });
        if !projected.shows_front {
            let back =
                Action::Flat { role: Role::Fill, subject: Subject::Back(index), params, vertices };
            return self.steps.push(Phase::World, back, self.everywhere);
        }
        let draw = |role, vertices| Action::Flat {
            role,
            subject: Subject::Front(index),
            params,
            vertices,
        };
        self.steps.push(Phase::Fill, draw(Role::Fill, vertices), self.everywhere);
        if panel.border.width == 0.0 {
            return;
        }

        // One band along each edge, so that the middle of the panel is not shaded again.
        let reach = f64::from(panel.border.width * (1.0 + panel.border.brush));
        let first_vertex = self.steps.vertices.len() as u32;
        for cone in self.projected_panels.cones(projected) {
            let margin = BORDER_MARGIN * self.slack_pixels;
            let piece = ScreenPolygon::on_plane(camera, projected.plane).grown_to(cone, margin);
            for ((a, b), number) in projected.polygon.edges().zip(1_u8..) {
                let along = (b - a).normalize_or(DVec2::X) * reach;
                let (a, b, across) = (a - along, b + along, along.perp());
                let band = [a - across, b - across, b + across, a + across];
                let sides =
                    edges(&band).map(|(from, to)| self.side_plane(&projected.polygon, from, to));
                let on_screen = piece.clone().clipped_with_margin(sides, 1.0);
                // Scaling a vertex does not move it, and tells `ashfx_border` its edge.
                let numbered =
                    on_screen.clamped_triangles().map(|vertex| vertex * f32::from(number));
                self.steps.vertices.extend(numbered);
            }
        }
        let vertices = first_vertex..self.steps.vertices.len() as u32;
        self.steps.push(Phase::Border, draw(Role::Border, vertices), self.everywhere);
    }
}
