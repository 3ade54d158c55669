//! A ray tracer that states the rules of panels and cuts, and shares no code with the library.

use ashfx::cut::{Cut, Cutter, Remove};
use ashfx::glam::{DMat4, DVec2, DVec3, Vec2, dvec2};
use ashfx::panel::Panel;

use crate::scene::{Label, Picture, Scene, Thing};

pub struct Tracer<'a> {
    scene: &'a Scene,
    world_from_clip: DMat4,
    frames: Vec<Vec<DVec3>>,
    triangles: Vec<Vec<[DVec3; 3]>>,
}

/// A line of sight. Only cards are seen outside `drawn`, the stretch between the near and far planes.
struct Sight {
    eye: DVec3,
    direction: DVec3,
    drawn: std::ops::Range<f64>,
    /// Moves the things with even indices, and those with odd ones the other way.
    nudge: DVec3,
    /// The eye and direction along which the distance to a triangle is measured.
    measured: [DVec3; 2],
}

struct Crossing {
    distance: f64,
    from_front: bool,
    on_border: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let corners =
            |panel: &Panel| panel.world_corners().unwrap().map(|c| c.as_dvec3()).collect();
        let clip_from_world = scene.clip_from_view.as_dmat4() * scene.view_from_world.as_dmat4();
        Self {
            scene,
            world_from_clip: clip_from_world.inverse(),
            frames: scene.panels.iter().map(corners).collect(),
            triangles: scene.things.iter().map(world_triangles).collect(),
        }
    }

    pub fn label(&self, pixel: DVec2) -> Label {
        self.label_along(self.sight(pixel))
    }

    fn label_along(&self, sight: Sight) -> Label {
        let crossings: Vec<_> =
            (0..self.frames.len()).map(|panel| self.crossing(panel, &sight)).collect();
        // Of cards in one plane, the later lies on top.
        let cards = crossings
            .iter()
            .enumerate()
            .filter_map(|(panel, crossing)| Some((panel, crossing.as_ref()?)));
        let card = cards.reduce(
            |best, next| if next.1.distance < best.1.distance + 1e-5 { next } else { best },
        );

        // Each candidate is ranked by where it seems to be, then by where it is.
        let mut best = ((f64::INFINITY, f64::INFINITY), Label::Background);
        if let Some((panel, crossing)) = card {
            best.0.0 = crossing.distance;
            best.1 = match (crossing.from_front, crossing.on_border) {
                (false, _) => Label::Card(panel),
                (true, true) => Label::Border(panel),
                (true, false) => Label::Fill(panel),
            };
        }
        for (index, thing) in self.scene.things.iter().enumerate() {
            for (distance, label) in self.surfaces(index, &sight) {
                let seems = thing.panel.map_or(Some(distance), |panel| {
                    let through =
                        card.filter(|(nearest, crossing)| *nearest == panel && crossing.from_front);
                    let in_front = self.height(panel, sight.eye + sight.direction * distance) > 0.0;
                    if in_front && (self.scene.panels[panel].pop_out || through.is_some()) {
                        return Some(distance);
                    }
                    through
                        .filter(|(_, crossing)| !crossing.on_border)
                        .map(|(_, crossing)| crossing.distance)
                });
                if let Some(seems) = seems.filter(|&seems| (seems, distance) < best.0) {
                    best = ((seems, distance), label);
                }
            }
        }
        best.1
    }

    /// The pixels where a picture differs from the rules, away from edges. At one sample, a pixel
    /// on an edge must also be one of the things that meet there: there is no crack between them.
    pub fn faults(
        &self,
        picture: &Picture,
        samples: u32,
        Precision { snap, depth_blur }: Precision,
        labels: &Labels,
    ) -> Vec<(Vec2, Label)> {
        let [width, height] = self.scene.size.map(|side| side as usize);
        let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let fault = |(x, y): (usize, usize)| {
            let center = Vec2::new(x as f32, y as f32) + 0.5;
            let around = |i: usize| labels.0[(2 * y + i / 5) * (2 * width + 3) + 2 * x + i % 5];
            let (expected, drawn) = (around(12), picture.at(center));
            let explains = |label: Label| {
                let is_border = |label| matches!(label, Label::Border(_));
                let blends = samples > 1 || is_border(label) || is_border(expected);
                // On a silhouette, front and back faces are at the same depth.
                let is_twin =
                    |label| matches!(label, Label::Front(i) if Label::Back(i).srgb() == drawn);
                label.srgb() == drawn
                    || (label != expected && (blends || is_twin(label) || is_twin(expected)))
            };
            // A sliver can slip between the points that were traced ahead.
            let finely =
                (0..1089).map(|i| (dvec2(f64::from(i % 33), f64::from(i / 33)) - 16.0) / 16.0);
            let finely = finely.map(|offset| self.label(center.as_dvec2() + offset));
            let nudged = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).flat_map(|axis| {
                [-0.4, 0.0, 0.4].map(|offset| {
                    let nudge = axis * snap * self.pixel_size(center.as_dvec2());
                    self.label_along(Sight { nudge, ..self.sight(center.as_dvec2() + offset) })
                })
            });
            let blurred = (0..1296).map(|i| {
                let step = |i: i32| dvec2(f64::from(i % 3), f64::from(i / 3)) - 1.0;
                let location = dvec2(-0.125, -0.375)
                    .rotate([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][i as usize / 81 % 4]);
                let sample = center.as_dvec2()
                    + location * f64::from(samples > 1)
                    + step(i % 9) * snap * f64::from(1 + i / 324) / 8.0;
                let measured = self.sight(sample + step(i / 9 % 9) * depth_blur).measured;
                self.label_along(Sight { measured, ..self.sight(sample) })
            });
            // A border's smooth edge blends even where something else hides the border itself.
            let on_border_edge = |panel| {
                let near = (0..9).map(|i| {
                    center.as_dvec2() + dvec2(f64::from(i % 3), f64::from(i / 3)) * 0.6 - 0.6
                });
                let on_border = |at| {
                    self.crossing(panel, &self.sight(at)).is_some_and(|crossing| crossing.on_border)
                };
                near.fold(0, |seen, at| seen | 1 << u8::from(on_border(at))) == 0b11
            };
            let is_right =
                (0..25).map(around).chain(finely).chain(nudged).chain(blurred).any(explains)
                    || (0..self.frames.len()).any(on_border_edge);
            (!is_right).then_some((center, expected))
        };
        pixels.filter_map(fault).collect()
    }

    /// The label at every half pixel, from half a pixel outside the picture.
    pub fn labels(&self) -> Labels {
        let [width, height] = self.scene.size.map(|side| 2 * side + 3);
        let at = |i: u32| dvec2(f64::from(i % width), f64::from(i / width)) / 2.0 - 0.5;
        Labels((0..width * height).map(|i| self.label(at(i))).collect())
    }

    pub fn picture(&self) -> Picture {
        let [width, height] = self.scene.size;
        let center = |i: u32| dvec2(f64::from(i % width), f64::from(i / width)) + 0.5;
        Picture {
            width,
            pixels: (0..width * height).map(|i| self.label(center(i)).srgb()).collect(),
        }
    }

    fn sight(&self, pixel: DVec2) -> Sight {
        let ndc = pixel / DVec2::from(self.scene.size.map(f64::from)) * 2.0 - 1.0;
        let at_depth = |depth| self.world_from_clip.project_point3(ndc.extend(depth));
        let camera = self.scene.view_from_world.as_dmat4().inverse();
        let (position, forward) = (camera.w_axis.truncate(), -camera.z_axis.truncate());
        let is_perspective = self.scene.clip_from_view.w_axis.w == 0.0;
        // An orthographic eye is far behind the camera.
        let eye = if is_perspective {
            position
        } else {
            at_depth(0.5) - forward * 1e3 * at_depth(0.5).distance(position)
        };
        let direction = (at_depth(0.5) - eye).normalize();
        let [a, b] = [1e-12, 1.0].map(|depth| at_depth(depth).distance(eye));
        Sight {
            eye,
            direction,
            drawn: a.min(b)..a.max(b),
            nudge: DVec3::ZERO,
            measured: [eye, direction],
        }
    }

    /// The width of a pixel a little beyond the world's origin.
    fn pixel_size(&self, pixel: DVec2) -> f64 {
        let [a, b] = [pixel, pixel + DVec2::X].map(|pixel| self.sight(pixel));
        let distance = a.eye.length() + 1.0;
        (a.eye + a.direction * distance).distance(b.eye + b.direction * distance)
    }

    fn normal(&self, panel: usize) -> DVec3 {
        let corners = &self.frames[panel];
        edges(corners)
            .map(|(a, b)| (a - corners[0]).cross(b - corners[0]))
            .sum::<DVec3>()
            .normalize()
    }

    fn height(&self, panel: usize, point: DVec3) -> f64 {
        (point - self.frames[panel][0]).dot(self.normal(panel))
    }

    fn crossing(&self, panel: usize, sight: &Sight) -> Option<Crossing> {
        let (normal, height) = (self.normal(panel), self.height(panel, sight.eye));
        let distance = -height / sight.direction.dot(normal);
        let point = sight.eye + sight.direction * distance;
        let spokes = || edges(&self.frames[panel]).map(|(a, b)| (a - point, b - point));
        let turns: f64 = spokes().map(|(a, b)| a.cross(b).dot(normal).atan2(a.dot(b))).sum();
        let to_edge = |(a, b): (DVec3, DVec3)| {
            a.lerp(b, (a.dot(a - b) / a.distance_squared(b)).clamp(0.0, 1.0)).length()
        };
        let width = f64::from(self.scene.panels[panel].border.width);
        (distance > 0.0 && distance < sight.drawn.end && turns > 3.0).then(|| Crossing {
            distance,
            from_front: height > 0.0,
            on_border: spokes().map(to_edge).any(|distance| distance < width),
        })
    }

    /// Every surface of a thing along the line of sight that its cut leaves, and its caps.
    fn surfaces(&self, index: usize, sight: &Sight) -> Vec<(f64, Label)> {
        let thing = &self.scene.things[index];
        let hits: Vec<_> = self.triangles[index]
            .iter()
            .filter_map(|triangle| hit(triangle, sight, index))
            .collect();
        let point = |distance: f64| sight.eye + sight.direction * distance;
        let kept = |distance| {
            thing.cut.as_ref().is_none_or(|cut| removes(&cut.cutter, point(distance)) == cut.invert)
        };
        let face = |hit: &Hit| {
            (hit.measured, if hit.front { Label::Front(index) } else { Label::Back(index) })
        };
        let mut surfaces: Vec<_> = hits.iter().filter(|hit| kept(hit.distance)).map(face).collect();
        if let Some(Cut { cutter, cap: Some(_), .. }) = &thing.cut
            && thing.geometry.is_closed()
        {
            let [eye, direction] = sight.measured;
            let measured = boundaries(cutter, &Sight { eye, direction, drawn: 0.0..0.0, ..*sight });
            for (distance, measured) in boundaries(cutter, sight).into_iter().zip(measured) {
                // A cap that is nearer than the near plane is drawn on it.
                let shown = distance.max(sight.drawn.start);
                let beyond = hits.iter().filter(|hit| hit.distance > shown);
                let in_solid = beyond.map(|hit| if hit.front { 1 } else { -1 }).sum::<i32>() != 0;
                let enters = !kept(distance * (1.0 - 1e-10)) && kept(distance * (1.0 + 1e-10));
                if in_solid && enters && shown > distance {
                    surfaces.extend(kept(shown).then_some((shown, Label::Cap(index))));
                } else if in_solid && enters {
                    // A curved cap's depth is that of the pixel's center.
                    let is_curved = matches!(cutter, Cutter::Sphere { .. });
                    surfaces.push((if is_curved { distance } else { measured }, Label::Cap(index)));
                }
            }
        }
        surfaces.retain(|(distance, _)| sight.drawn.contains(distance));
        surfaces
    }
}

/// How far a device can misplace a surface, in pixels. That moves the line where two nearly
/// parallel surfaces meet a long way.
pub struct Precision {
    /// The rounding of vertices.
    pub snap: f64,
    /// How far from a sample its depth may be taken.
    pub depth_blur: f64,
}

pub struct Labels(Vec<Label>);

fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..corners.len()).map(|i| (corners[i], corners[(i + 1) % corners.len()]))
}

/// A mirroring transform leaves the front of each triangle where it was.
fn world_triangles(thing: &Thing) -> Vec<[DVec3; 3]> {
    let (geometry, transform) = (&thing.geometry, thing.transform.as_dmat4());
    let place = |index: u32| {
        let moved = geometry.positions()[index as usize]
            + geometry.normals()[index as usize] * thing.inflate;
        transform.transform_point3(moved.as_dvec3())
    };
    let wind =
        |&[a, b, c]: &[u32; 3]| if transform.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
    geometry.triangles().iter().map(|triangle| wind(triangle).map(place)).collect()
}

struct Hit {
    distance: f64,
    /// The distance that the depth buffer gets.
    measured: f64,
    front: bool,
}

fn hit(triangle: &[DVec3; 3], sight: &Sight, thing: usize) -> Option<Hit> {
    let nudge = if thing.is_multiple_of(2) { sight.nudge } else { -sight.nudge };
    let [a, b, c] = triangle.map(|corner| corner + nudge - sight.eye);
    let side = |from: DVec3, to: DVec3| from.cross(to).dot(sight.direction) < 0.0;
    let front = side(a, b);
    (side(b, c) == front && side(c, a) == front).then(|| {
        let normal = (b - a).cross(c - a);
        let [eye, direction] = sight.measured;
        let measured = (a + sight.eye - eye).dot(normal) / direction.dot(normal);
        Hit { distance: a.dot(normal) / sight.direction.dot(normal), measured, front }
    })
}

fn removes(cutter: &Cutter, point: DVec3) -> bool {
    match cutter {
        Cutter::Planes { planes, remove } => {
            let mut below = planes
                .iter()
                .map(|plane| (point - plane.point.as_dvec3()).dot(plane.normal.as_dvec3()) < 0.0);
            if *remove == Remove::Any { below.any(|below| below) } else { below.all(|below| below) }
        }
        Cutter::Box { center, size, rotation } => {
            let local = rotation.as_dquat().normalize().inverse() * (point - center.as_dvec3());
            local.abs().cmplt(size.as_dvec3() / 2.0).all()
        }
        Cutter::Sphere { center, radius } => point.distance(center.as_dvec3()) < f64::from(*radius),
        other => unreachable!("the tracer lacks {other:?}"),
    }
}

/// Every distance at which the line of sight may pass the cutter's surface.
fn boundaries(cutter: &Cutter, sight: &Sight) -> Vec<f64> {
    let to_plane =
        |point: DVec3, normal: DVec3| (point - sight.eye).dot(normal) / sight.direction.dot(normal);
    match cutter {
        Cutter::Planes { planes, .. } => {
            planes.iter().map(|p| to_plane(p.point.as_dvec3(), p.normal.as_dvec3())).collect()
        }
        Cutter::Box { center, size, rotation } => {
            let halves = DVec3::AXES
                .map(|axis| rotation.as_dquat().normalize() * (axis * size.as_dvec3() / 2.0));
            halves
                .iter()
                .flat_map(|&half| [half, -half])
                .map(|half| to_plane(center.as_dvec3() + half, half))
                .collect()
        }
        Cutter::Sphere { center, radius } => {
            let nearest = (center.as_dvec3() - sight.eye).dot(sight.direction);
            let miss = (sight.eye + sight.direction * nearest).distance(center.as_dvec3());
            let half_chord = (f64::from(*radius).powi(2) - miss * miss).sqrt();
            vec![nearest - half_chord, nearest + half_chord]
        }
        other => unreachable!("the tracer lacks {other:?}"),
    }
}
