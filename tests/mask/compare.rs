//! Compares a picture with the ray tracer's, sample by sample.
//!
//! A sample is right if it has the color that is traced at its own location, or that some
//! [`Rounding`] puts there. Only the inner edge of a border blends, and by a known amount.

use std::collections::BTreeSet;

use ashfx::glam::camera::rh::view::look_at_mat4;
use ashfx::glam::{DVec2, DVec3, Vec3, dvec2, vec3};
use ashfx::host::Host;
use ashfx::panel::Panel;

use crate::common::with_host;
use crate::rounding::Rounding;
use crate::scene::{Label, Picture, Scene, linear, srgb};
use crate::tracer::{Seen, Tracer};

/// How many roundings are tried before a sample counts as wrong.
const TRIALS: u64 = 3000;

const DIAGONALS: [DVec2; 4] = [DVec2::ONE, DVec2::NEG_ONE, dvec2(1.0, -1.0), dvec2(-1.0, 1.0)];

/// The traced samples of one scene, for one device.
pub struct Reference<'a> {
    tracer: Tracer<'a>,
    /// The standard sample locations, from the center of a pixel.
    locations: Vec<DVec2>,
    snap: f64,
    /// SwiftShader takes the depth of each sample as if it were mirrored left to right in its pixel.
    mirrors_depth: bool,
    exact: Vec<Seen>,
}

#[derive(Debug)]
#[allow(dead_code, reason = "it is printed")]
pub struct Fault {
    at: DVec2,
    drawn: [u8; 3],
    possible: Vec<Seen>,
    /// The coverage of each border that may lie there.
    borders: Vec<Coverage>,
}

/// How much of a pixel a border may cover.
#[derive(Debug, Default)]
struct Coverage {
    least: f32,
    most: f32,
    /// The edges that may add to it. Each is a blend of its own, and is rounded to eight bits.
    blends: usize,
}

impl<'a> Reference<'a> {
    pub fn new(tracer: Tracer<'a>, host: &Host, samples: u32) -> Self {
        let eighths: &[(f64, f64)] = match samples {
            1 => &[(0.0, 0.0)],
            4 => &[(-1.0, -3.0), (3.0, -1.0), (-3.0, 1.0), (1.0, 3.0)],
            _ => unimplemented!("{samples} samples"),
        };
        // Cutters and panels are moved by two cells of the subpixel grid on purpose. The tip of a
        // border reaches farthest: by 3.2 cells, and by 0.7 more once it is rounded.
        let cell = 1.0 / f64::from(host.gpu().limits().sub_pixel_precision_bits).exp2();
        let mut reference = Self {
            locations: eighths.iter().map(|&at| DVec2::from(at) / 8.0).collect(),
            snap: 5.0 * cell,
            mirrors_depth: host.info().name.contains("SwiftShader"),
            exact: Vec::new(),
            tracer,
        };
        let [width, height] = reference.tracer.scene.size;
        let trace = |index| {
            let (center, offset) = reference.place(index);
            reference.tracer.trace(center + offset, Rounding::NONE)
        };
        reference.exact = (0..(width * height * samples) as usize).map(trace).collect();
        reference
    }

    /// The center of a sample's pixel, and the sample's offset from that.
    fn place(&self, sample: usize) -> (DVec2, DVec2) {
        let (pixel, width) = (sample / self.locations.len(), self.tracer.scene.size[0] as usize);
        let center = dvec2((pixel % width) as f64, (pixel / width) as f64) + 0.5;
        (center, self.locations[sample % self.locations.len()])
    }

    /// The wrong samples of a picture.
    pub fn faults(&self, picture: &Picture) -> impl Iterator<Item = Fault> {
        assert_eq!(picture.samples.len(), self.exact.len());
        picture.samples.iter().zip(&self.exact).enumerate().filter_map(
            |(index, (&drawn, &traced))| {
                let (center, offset) = self.place(index);
                let rounded = |seed| {
                    let rounding = Rounding {
                        seed,
                        snap: self.snap,
                        depth_pixel: (self.mirrors_depth && offset != DVec2::ZERO)
                            .then_some(center + offset * dvec2(-1.0, 1.0)),
                        center: (offset != DVec2::ZERO).then_some(center),
                    };
                    self.tracer.trace(center + offset, rounding)
                };
                let at = center + offset;
                let mut possible = vec![traced];
                let mut explains = |seen: Seen| {
                    let is_new = !possible.contains(&seen);
                    possible.extend(is_new.then_some(seen));
                    is_new && self.explains(&possible, at, drawn)
                };
                let is_right = self.explains(&[traced], at, drawn)
                    || (0..TRIALS).map(rounded).any(&mut explains);
                let panels = possible.iter().filter_map(|seen| seen.behind);
                let borders = panels.map(|panel| self.border_coverage(panel, at));
                (!is_right).then(|| Fault {
                    at,
                    drawn,
                    borders: borders.collect(),
                    possible: possible.clone(),
                })
            },
        )
    }

    fn explains(&self, possible: &[Seen], at: DVec2, drawn: [u8; 3]) -> bool {
        let is_bare = |seen: &Seen| {
            seen.behind.is_none_or(|panel| self.border_coverage(panel, at).most == 0.0)
        };
        if possible.iter().any(|seen| seen.label.srgb() == drawn && is_bare(seen)) {
            return true;
        }
        // A border reaches a little past its panel's outline, so that no fill peeps out around it.
        // There it blends with what lies outside, which may be another border, and may be incomplete.
        let panels = BTreeSet::from_iter(possible.iter().filter_map(|seen| seen.behind));
        let mut colors = Vec::from_iter(possible.iter().map(|seen| seen.label.color()));
        for panel in panels {
            let Coverage { least, most, blends } = self.border_coverage(panel, at);
            let is_inside = possible.iter().all(|seen| seen.behind == Some(panel));
            let (least, border) =
                (if is_inside { least } else { 0.0 }, Label::Border(panel).color());
            let is_blend = |&under: &Vec3| {
                // In sRGB, dark channels tell the most.
                let (span, drawn_color) = (border - under, linear(drawn));
                let weighted = span / (drawn_color + 0.02);
                let blend =
                    ((drawn_color - under).dot(weighted) / span.dot(weighted)).clamp(least, most);
                srgb(under + span * blend)
                    .iter()
                    .zip(drawn)
                    .all(|(a, b)| usize::from(a.abs_diff(b)) <= 1 + blends.max(1))
            };
            if most > 0.0 && colors.iter().any(is_blend) {
                return true;
            }
            let blends = |under: Vec3| {
                (0..=32).map(move |step| under.lerp(border, most * step as f32 / 32.0))
            };
            colors = colors.into_iter().flat_map(blends).collect();
        }
        false
    }

    /// Along each edge, coverage runs from 0 to 1 over the width
    /// of one pixel, as measured to any of its neighbors.
    fn border_coverage(&self, panel: usize, at: DVec2) -> Coverage {
        let width = f64::from(self.tracer.scene.panels[panel].border.width);
        if width == 0.0 {
            return Coverage::default();
        }
        // A device takes derivatives within blocks of 2 by 2 pixels.
        let (center, first) = (at.floor() + 0.5, (at / 2.0).floor() * 2.0 + 0.5);
        let place = |pixel| self.tracer.point_on_panel(panel, pixel);
        let [a, b, c, d] =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|to| place(first + to));
        let steps = [(b - a, c - a), (b - a, d - b), (d - c, c - a), (d - c, d - b)];
        // For each edge, the least and the most pixels by which the center may lie within its border.
        let mut within = vec![(f64::INFINITY, f64::NEG_INFINITY); self.tracer.corners(panel).len()];
        for shift in DIAGONALS.into_iter().chain([DVec2::ZERO]) {
            let offsets = self.tracer.offsets_from_edges(panel, place(center + shift * self.snap));
            for (offset, (low, high)) in offsets.zip(&mut within) {
                let (outward, distance) = offset.normalize_and_length();
                for (x, y) in steps {
                    let pixels = (width - distance) / outward.dot(x).hypot(outward.dot(y));
                    (*low, *high) = (low.min(pixels), high.max(pixels));
                }
            }
        }
        let coverage = |pixels: f64| (0.5 + pixels).clamp(0.0, 1.0);
        // At a grazing angle that measure is rough, but a border is not drawn beyond a pixel from itself.
        let is_near = |edge: usize| {
            let around = DIAGONALS.into_iter().map(|shift| at + shift * 0.7);
            let seen = around.filter(|&pixel| self.tracer.sees_plane_of(panel, pixel));
            let offset = |pixel| self.tracer.offsets_from_edges(panel, place(pixel)).nth(edge);
            seen.filter_map(offset).any(|offset| offset.length() < width)
        };
        let lows = within.iter().map(|it| coverage(it.0)).enumerate();
        let lows = lows.filter(|&(edge, low)| low >= 0.5 || low > 0.0 && is_near(edge));
        let least = lows.map(|(_, low)| low).fold(0.0, f64::max);
        let mut uncovered: f64 = within.iter().map(|it| 1.0 - coverage(it.1)).product();
        // A concave panel is drawn in convex parts, which overlap a little so that no crack opens.
        if 0.0 < uncovered && uncovered < 1.0 && self.is_on_diagonal(panel, at) {
            uncovered *= uncovered;
        }
        let blends = within.iter().filter(|it| coverage(it.1) > 0.0).count();
        Coverage { least: least as f32, most: least.max(1.0 - uncovered) as f32, blends }
    }

    fn is_on_diagonal(&self, panel: usize, at: DVec2) -> bool {
        let around = DIAGONALS.map(|step| self.tracer.point_on_panel(panel, at + step * self.snap));
        let corners = self.tracer.corners(panel);
        let parts = |a: DVec3, b: DVec3| {
            let sides = around.map(|point| (b - a).cross(point - a));
            sides.iter().any(|side| side.dot(sides[0]) <= 0.0)
        };
        corners.iter().enumerate().any(|(index, &a)| corners[..index].iter().any(|&b| parts(a, b)))
    }

    pub fn picture(&self) -> Picture {
        let label = |index| {
            let (center, offset) = self.place(index);
            self.tracer.label(center + offset).srgb()
        };
        Picture::resolve(self.tracer.scene.size, (0..self.exact.len()).map(label).collect())
    }
}

#[test]
fn a_border_behind_the_eye_is_not_expected_at_the_horizon() {
    // The eye is just above a panel's border, and looks across its fill. The horizon is slanted.
    let (eye, target) = (vec3(-0.97, 0.0, 0.0005), vec3(0.0, 0.3, 0.0));
    let scene = Scene {
        view_from_world: look_at_mat4(eye, target, Vec3::Z.rotate_x(0.3)),
        ..Scene::new(eye, target, Vec::new()).with_panels([Panel::default()])
    };
    let (tracer, sample) = (Tracer::new(&scene), dvec2(18.625, 72.875));
    assert_eq!(tracer.label(sample), Label::Fill(0));
    assert!(!tracer.sees_plane_of(0, sample - DVec2::Y));
    let reference = with_host(|host| Ok(Reference::new(tracer, host, 1)));
    assert_eq!(reference.border_coverage(0, sample).least, 0.0);
}
