//! A panel's look, as `ashfx/panel.glsl` reads it.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4, dvec2, vec4};

use super::jitter::random;
use super::{Panel, PanelPolygon, Pattern};
use crate::Camera;

/// The length of one swell of the brush, in border widths.
const SWELL_LENGTH: f64 = 26.0;

/// `AshfxPanel`, in std140 layout.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PanelParams {
    pub plane_from_pixel: [Vec4; 3],
    pub fill_color: Vec3,
    pub pattern: u32,
    pub pattern_color: Vec3,
    pub pattern_seed: u32,
    pub pattern_values: Vec4,
    pub border_color: Vec3,
    pub border_width: f32,
    pub size: Vec2,
    pub brush: f32,
    pub padding: f32,
}

impl PanelParams {
    /// The front of a panel, whose `plane` in relative space does not pass through the eye.
    pub fn front(panel: &Panel, polygon: &PanelPolygon, camera: &Camera, plane: DVec4) -> Self {
        let axis = |axis: DVec3| axis.extend(axis.dot(camera.origin - polygon.center));
        let rows = [axis(polygon.right), axis(polygon.up), DVec4::W];
        let on_screen = camera.screen_plane(plane);
        // One column of the matrix: a screen axis, with the change in depth that keeps it on the plane.
        let column = |offset: DVec4| {
            let offset =
                camera.relative_from_screen * offset.with_z(offset.dot(on_screen) / -on_screen.z);
            DVec3::from(rows.map(|row| row.dot(offset))).extend(0.0).as_vec4()
        };
        let size = polygon.size.as_vec2();
        let plain = Self {
            plane_from_pixel: [DVec4::X, DVec4::Y, DVec4::W].map(column),
            fill_color: panel.fill.color,
            border_color: panel.border.color,
            border_width: panel.border.width,
            size,
            brush: panel.border.brush,
            ..Self::zeroed()
        };
        match panel.fill.pattern {
            None => plain,
            Some(Pattern::Halftone(dots)) => {
                let along = Vec2::from_angle(dots.angle);
                let slope = along * (dots.tone[1] - dots.tone[0]) / along.abs().dot(size);
                let middle = dots.tone[0].midpoint(dots.tone[1]);
                let pattern_values = vec4(slope.x, slope.y, middle, dots.spacing);
                Self { pattern: 1, pattern_color: dots.color, pattern_values, ..plain }
            }
            Some(Pattern::SpeedLines(lines)) => {
                let focus = (lines.focus - 0.5) * size * Vec2::new(1.0, -1.0);
                let drawing = (panel.time * f64::from(lines.rate)).floor() as i64;
                Self {
                    pattern: 2,
                    pattern_color: lines.color,
                    pattern_seed: (random([panel.seed.into(), drawing as u64]) * 4e9) as u32,
                    pattern_values: vec4(focus.x, focus.y, lines.clear, lines.count as f32),
                    ..plain
                }
            }
        }
    }

    /// The back of a panel, which is one plain color.
    pub fn back(panel: &Panel, polygon: &PanelPolygon, camera: &Camera, plane: DVec4) -> Self {
        Self { fill_color: panel.back, pattern: 0, ..Self::front(panel, polygon, camera, plane) }
    }
}

impl PanelPolygon {
    /// For each edge, the two values that `ashfx_border_coverage_` takes: its ends, and the phases
    /// of the brush there, in turns. Phases make whole turns around the outline, so the width never jumps.
    pub fn border_lines(&self, panel: &Panel) -> impl Iterator<Item = [Vec4; 2]> {
        let perimeter: f64 = self.lengths.iter().sum();
        let swells = (perimeter / (SWELL_LENGTH * f64::from(panel.border.width))).clamp(3.0, 24.0);
        let turns = dvec2(swells.round(), (2.3 * swells).round()) / perimeter;
        let mut phase = DVec2::from([0, 1].map(|wave| random([panel.seed.into(), wave])));
        self.edges().zip(&self.lengths).map(move |((a, b), length)| {
            let start = phase;
            phase += turns * *length;
            [(a, b), (start, phase)].map(|(from, to)| from.extend(to.x).extend(to.y).as_vec4())
        })
    }

    /// Whether the border covers a point of the polygon, as `ashfx_border_coverage_` decides.
    pub fn on_border(&self, panel: &Panel, at: DVec2) -> bool {
        self.border_lines(panel).any(|[ends, phases]| {
            let halves = |value: Vec4| (Vec2::new(value.x, value.y), Vec2::new(value.z, value.w));
            let ((a, b), (start, end), at) = (halves(ends), halves(phases), at.as_vec2());
            let along = ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            let swell = (start.lerp(end, along) * TAU).map(f32::sin).dot(Vec2::new(0.7, 0.3));
            at.distance(a.lerp(b, along)) < panel.border.width * (1.0 + panel.border.brush * swell)
        })
    }
}
