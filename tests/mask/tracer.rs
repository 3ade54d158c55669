//! A ray tracer that states the rules of panels and cuts, and shares no code with the library.
//!
//! With [`Rounding::NONE`] it gives the exact picture. With any other, it moves each part of the scene by
//! as much as a rasterizer may, and settles each tie one way or the other.
//!
//! A *depth* here is a distance along the camera's forward axis.

use std::ops::Range;

use ashfx::cut::{Cut, Cutter, Remove};
use ashfx::glam::{DMat4, DVec2, DVec3, DVec4};
use ashfx::panel::Panel;

use crate::rounding::{Part, Rounding};
use crate::scene::{Label, Scene, Thing};

pub struct Tracer<'a> {
    pub scene: &'a Scene,
    world_from_clip: DMat4,
    camera: DMat4,
    /// The depths between the near and far planes.
    drawn: Range<f64>,
    /// The width of a pixel at depth 0, and its growth with depth.
    pixel_size: [f64; 2],
    polygons: Vec<Polygon>,
    triangles: Vec<Vec<Triangle>>,
}

/// What a line of sight ends on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Seen {
    /// It is never a border, since borders blend over it.
    pub label: Label,
    /// The panel that it is seen through, and whose border would cover it.
    pub behind: Option<usize>,
}

/// A line of sight. `direction` is one unit of depth long, so depths on any two can be compared.
#[derive(Clone, Copy)]
struct Ray {
    eye: DVec3,
    direction: DVec3,
}

impl Ray {
    fn at(self, depth: f64) -> DVec3 {
        self.eye + self.direction * depth
    }

    /// How far the point at `depth` lies on the positive side of a plane.
    fn height(self, plane: DVec4, depth: f64) -> f64 {
        plane.dot(self.at(depth).extend(1.0))
    }

    /// The depth at which it meets a plane.
    fn depth_of(self, plane: DVec4) -> f64 {
        -self.height(plane, 0.0) / plane.truncate().dot(self.direction)
    }
}

struct Polygon {
    corners: Vec<DVec3>,
    plane: DVec4,
    /// The first panel that lies in the same plane. All such panels are rounded alike.
    first_coplanar: usize,
}

struct Triangle {
    corners: [DVec3; 3],
    plane: DVec4,
    /// The corners of a rectangle of pixels that holds it.
    rect: [DVec2; 2],
}

/// A point where a line of sight meets a surface.
#[derive(Clone, Copy)]
struct Hit {
    label: Label,
    /// The depth at which shaders test it against the cut and the panels.
    depth: f64,
    /// The depth that the depth buffer gets.
    stored: f64,
}

/// One sample, as a device with this rounding sees it.
struct Sample<'a> {
    tracer: &'a Tracer<'a>,
    pixel: DVec2,
    ray: Ray,
    rounding: Rounding,
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let clip_from_world = scene.clip_from_view.as_dmat4() * scene.view_from_world.as_dmat4();
        let mut tracer = Self {
            scene,
            world_from_clip: clip_from_world.inverse(),
            camera: scene.view_from_world.as_dmat4().inverse(),
            drawn: 0.0..0.0,
            pixel_size: [0.0; 2],
            polygons: Vec::new(),
            triangles: Vec::new(),
        };
        let [a, b] = [DVec2::ZERO, DVec2::X].map(|pixel| tracer.ray(pixel));
        tracer.pixel_size = [a.eye.distance(b.eye), a.direction.distance(b.direction)];
        let forward = -tracer.camera.z_axis.truncate().normalize();
        let depth = |point: DVec3| (point - a.eye).dot(forward);
        let ends = [1e-12, 1.0].map(|z| depth(tracer.world_from_clip.project_point3(DVec3::Z * z)));
        tracer.drawn = ends[0].min(ends[1])..ends[0].max(ends[1]);

        scene.panels.iter().for_each(|panel| tracer.add_polygon(panel));
        let size = DVec2::from(scene.size.map(f64::from));
        let triangle = |corners: [DVec3; 3]| {
            let [a, b, c] = corners
                .map(|at| (clip_from_world.project_point3(at).truncate() + 1.0) / 2.0 * size);
            let rect = match corners.iter().all(|&corner| depth(corner) > 0.0) {
                true => [a.min(b).min(c) - 1.0, a.max(b).max(c) + 1.0],
                false => [DVec2::NEG_INFINITY, DVec2::INFINITY],
            };
            Triangle { corners, plane: plane_of(&corners), rect }
        };
        tracer.triangles = scene
            .things
            .iter()
            .map(|thing| world_triangles(thing).map(triangle).collect())
            .collect();
        tracer
    }

    fn add_polygon(&mut self, panel: &Panel) {
        let corners: Vec<_> = panel.world_corners().unwrap().map(|at| at.as_dvec3()).collect();
        let holds = |other: &Polygon| {
            corners.iter().all(|corner| other.plane.dot(corner.extend(1.0)).abs() < 1e-5)
        };
        let first_coplanar = self.polygons.iter().position(holds).unwrap_or(self.polygons.len());
        self.polygons.push(Polygon { plane: plane_of(&corners), corners, first_coplanar });
    }

    /// What a device with no rounding shows at a point of the picture.
    pub fn label(&self, pixel: DVec2) -> Label {
        let Seen { label, behind } = self.trace(pixel, Rounding::NONE);
        let is_on_border = |&panel: &usize| {
            let width = f64::from(self.scene.panels[panel].border.width);
            let point = self.point_on_panel(panel, pixel);
            self.offsets_from_edges(panel, point).any(|offset| offset.length() < width)
        };
        behind.filter(is_on_border).map_or(label, Label::Border)
    }

    pub fn trace(&self, pixel: DVec2, rounding: Rounding) -> Seen {
        Sample { tracer: self, pixel, ray: self.ray(pixel), rounding }.seen()
    }

    pub fn corners(&self, panel: usize) -> &[DVec3] {
        &self.polygons[panel].corners
    }

    /// Where a point of the picture lies on a panel's plane.
    pub fn point_on_panel(&self, panel: usize, pixel: DVec2) -> DVec3 {
        let ray = self.ray(pixel);
        ray.at(ray.depth_of(self.polygons[panel].plane))
    }

    /// Whether a panel's plane lies ahead at a point of the picture. Past its horizon,
    /// [`Tracer::point_on_panel`] gives points behind the eye.
    pub fn sees_plane_of(&self, panel: usize, pixel: DVec2) -> bool {
        self.ray(pixel).depth_of(self.polygons[panel].plane) > 0.0
    }

    /// From the nearest point of each edge of a panel to `point`.
    pub fn offsets_from_edges(&self, panel: usize, point: DVec3) -> impl Iterator<Item = DVec3> {
        edges(&self.polygons[panel].corners).map(move |(a, b)| {
            point - a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
        })
    }

    fn ray(&self, pixel: DVec2) -> Ray {
        let ndc = pixel / DVec2::from(self.scene.size.map(f64::from)) * 2.0 - 1.0;
        let point = self.world_from_clip.project_point3(ndc.extend(0.5));
        let position = self.camera.w_axis.truncate();
        let forward = -self.camera.z_axis.truncate().normalize();
        let depth = (point - position).dot(forward);
        match self.scene.clip_from_view.w_axis.w == 0.0 {
            true => Ray { eye: position, direction: (point - position) / depth },
            // An orthographic eye is far behind the camera.
            false => Ray { eye: point - forward * (depth + 1e3), direction: forward },
        }
    }
}

impl Sample<'_> {
    fn seen(&self) -> Seen {
        // The rasterizer draws a panel's polygon, but shaders mask its content by its opening, so the two
        // are rounded separately. Only fronts have openings: a back hides content by the depth test.
        let nearest = self.nearest_panel(Part::Polygon, |_| true);
        let is_front = |hit: &Hit| matches!(hit.label, Label::Fill(_));
        let opening = self.nearest_panel(Part::Opening, is_front);
        let bordered = nearest.filter(|(_, hit)| is_front(hit));

        // The surface with the least rank shows, and the later one wins a tie. A rank is the depth at which a
        // surface seems to be, and then its own: content seen through a panel seems to lie on the panel.
        let mut rank = (nearest.map_or(f64::INFINITY, |(_, hit)| hit.stored), f64::INFINITY);
        let label = nearest.map_or(Label::Background, |(_, hit)| hit.label);
        let mut seen = Seen { label, behind: bordered.map(|(panel, _)| panel) };
        for (index, thing) in self.tracer.scene.things.iter().enumerate() {
            // Content that is masked by stencil follows the polygon, and other content the opening.
            let opening = if self.rounding.flip(3 + index as u32 % 5) { bordered } else { opening };
            let through = opening.filter(|(panel, _)| Some(*panel) == thing.panel);
            for Hit { label, stored, .. } in self.unmasked(index, through.is_some(), bordered) {
                // Fills are drawn on the far plane, so they hide no content that the masks let through.
                let seems = through.map_or(stored, |(_, panel)| stored.min(panel.stored));
                let fill = thing.panel.and(bordered).map_or(f64::INFINITY, |(_, fill)| fill.stored);
                // A panel that is nearer than the near plane gets that plane's depth, and so ties with
                // whatever else has it. Only the depth test settles that, unless a front masks content.
                let is_masked = |panel: &Hit| thing.panel.is_some() && is_front(panel);
                let may_tie = stored <= self.tracer.drawn.start && self.rounding.flip(1);
                let tie = nearest.filter(|(_, panel)| may_tie && !is_masked(panel));
                let seems =
                    seems.min(fill).min(tie.map_or(f64::INFINITY, |(_, panel)| panel.stored));
                if (seems, stored) <= rank {
                    rank = (seems, stored);
                    let is_over = tie.is_some() && thing.panel.is_none() && self.rounding.flip(2);
                    let behind = bordered.filter(|(_, panel)| panel.stored <= stored && !is_over);
                    seen = Seen { label, behind: behind.map(|(panel, _)| panel) };
                }
            }
        }
        seen
    }

    /// The surfaces of a thing that the panels let through. `nearest` is a panel that faces the eye.
    fn unmasked(
        &self,
        index: usize,
        is_in_opening: bool,
        nearest: Option<(usize, Hit)>,
    ) -> Vec<Hit> {
        let Tracer { scene, polygons, .. } = self.tracer;
        let thing = &scene.things[index];
        let other = nearest.filter(|(panel, _)| thing.panel.is_some_and(|own| own != *panel));
        let is_behind_other = |hit: &Hit| other.is_some_and(|(_, panel)| panel.depth < hit.depth);
        let shows = |hit: &Hit| {
            thing.panel.filter(|_| !is_in_opening).is_none_or(|panel| {
                let Polygon { plane, first_coplanar, .. } = polygons[panel];
                let height = self.ray_for(Part::Opening(first_coplanar)).height(plane, hit.depth);
                scene.panels[panel].pop_out && height > 0.0
            })
        };
        let mut hits = self.surfaces(index);
        hits.retain(|hit| shows(hit) && !is_behind_other(hit));
        // The built-in material culls the back faces that a solid's own front faces hide.
        let fronts = hits.iter().filter(|hit| hit.label == Label::Front(index));
        let front = fronts.map(|hit| hit.depth).fold(f64::INFINITY, f64::min);
        let culls = self.rounding.flip(0) && thing.geometry.is_outward();
        hits.retain(|hit| !(culls && hit.label == Label::Back(index) && hit.depth > front));
        hits
    }

    /// The ray to trace one part with. Moving the ray stands for moving the part the other way.
    fn ray_for(&self, part: Part) -> Ray {
        let (shift, [size, growth]) = (self.rounding.shift(part), self.tracer.pixel_size);
        Ray { eye: self.ray.eye + shift * size, direction: self.ray.direction + shift * growth }
    }

    /// The depth that the depth buffer gets for a flat part.
    fn stored(&self, part: Part, plane: DVec4) -> f64 {
        let ray = self.rounding.depth_pixel.map_or(self.ray, |pixel| self.tracer.ray(pixel));
        let depth = Sample { ray, rounding: self.rounding.of_depth(), ..*self }
            .ray_for(part)
            .depth_of(plane);
        // Beyond the plane's horizon, depth has passed infinity.
        if depth > 0.0 { depth } else { self.tracer.drawn.end }
    }

    /// Of panels in one plane, the later lies on top.
    fn nearest_panel(
        &self,
        part: fn(usize) -> Part,
        counts: fn(&Hit) -> bool,
    ) -> Option<(usize, Hit)> {
        let hits =
            (0..self.tracer.polygons.len()).filter_map(|at| Some((at, self.panel(at, part)?)));
        hits.filter(|(_, hit)| counts(hit))
            .reduce(|best, next| if next.1.depth < best.1.depth + 1e-5 { next } else { best })
    }

    /// A panel shows even where it is nearer than the near plane.
    fn panel(&self, index: usize, part: fn(usize) -> Part) -> Option<Hit> {
        let Polygon { ref corners, plane, first_coplanar } = self.tracer.polygons[index];
        let ray = self.ray_for(part(first_coplanar));
        let depth = ray.depth_of(plane);
        let point = ray.at(depth);
        // The polygon holds the point if a ray from it along the plane crosses an odd number of edges.
        let along = plane.truncate().any_orthonormal_vector();
        let across = plane.truncate().cross(along);
        let crosses = |&(a, b): &(DVec3, DVec3)| {
            let [from, to] = [a, b].map(|corner| (corner - point).dot(across));
            (from < 0.0) != (to < 0.0) && (a.lerp(b, from / (from - to)) - point).dot(along) > 0.0
        };
        let is_inside = edges(corners).filter(crosses).count() % 2 == 1;
        let is_front = ray.height(plane, 0.0) > 0.0;
        // Seen edge on, a panel's depth at the sample can be far from that of the point that covers it.
        let unmoved = Sample { rounding: self.rounding.of_depth(), ..*self };
        let depth = unmoved.ray_for(part(first_coplanar)).depth_of(plane);
        (depth > 0.0 && depth < self.tracer.drawn.end && is_inside).then(|| Hit {
            label: if is_front { Label::Fill(index) } else { Label::PanelBack(index) },
            depth,
            stored: self.stored(Part::Polygon(first_coplanar), plane),
        })
    }

    /// Every surface of a thing that its cut leaves, and its cap.
    fn surfaces(&self, index: usize) -> Vec<Hit> {
        let thing = &self.tracer.scene.things[index];
        let (mut hits, mut cap) = (self.faces(index), None);
        if let Some(cut) = &thing.cut {
            let cutter = self.cutter(index, cut);
            let has_cap = cut.cap.is_some() && thing.geometry.is_closed();
            cap = has_cap.then(|| self.cap(&cutter, &hits)).flatten();
            // Only rounding can show the back faces of a capped solid, and they need not be drawn.
            let culls = has_cap && thing.geometry.is_outward() && self.rounding.flip(0);
            hits.retain(|hit| {
                cutter.keeps(hit.depth) && !(culls && hit.label == Label::Back(index))
            });
        }
        hits.retain(|hit| hit.depth < self.tracer.drawn.end);
        hits.extend(cap);
        hits
    }

    /// Every triangle of a thing that the ray meets beyond the near plane, before any cut.
    fn faces(&self, thing: usize) -> Vec<Hit> {
        let ray = self.ray_for(Part::Mesh(thing));
        let hit = |(index, triangle): (usize, &Triangle)| {
            let Triangle { corners, plane, rect } = *triangle;
            if self.pixel.cmplt(rect[0]).any() || self.pixel.cmpgt(rect[1]).any() {
                return None;
            }
            let [a, b, c] = corners.map(|corner| corner - ray.eye);
            let side = |from: DVec3, to: DVec3| from.cross(to).dot(ray.direction) < 0.0;
            let is_front = side(a, b);
            let part = Part::Triangle(thing, index);
            // The rasterizer clips at the near plane, so a fragment stage's error in depth plays no part.
            let is_clipped = || self.ray_for(part).depth_of(plane) < self.tracer.drawn.start;
            (side(b, c) == is_front && side(c, a) == is_front && !is_clipped()).then(|| {
                let fragment = Sample { rounding: self.rounding.of_fragment(), ..*self };
                let depth = fragment.ray_for(part).depth_of(plane);
                let label = if is_front { Label::Front(thing) } else { Label::Back(thing) };
                Hit { label, depth, stored: self.stored(part, plane) }
            })
        };
        self.tracer.triangles[thing].iter().enumerate().filter_map(hit).collect()
    }

    /// A cap shows where the line of sight enters what is kept, if that is inside the solid. One that
    /// is nearer than the near plane is drawn on it, and is masked there.
    fn cap(&self, cutter: &CutterSpan, faces: &[Hit]) -> Option<Hit> {
        let entry = cutter.ends?[usize::from(!cutter.keeps_inside)];
        let near = self.tracer.drawn.start;
        let beyond = faces.iter().filter(|hit| hit.depth > entry.depth);
        let winding = beyond.map(|hit| if matches!(hit.label, Label::Front(_)) { 1 } else { -1 });
        if !(0.0..f64::INFINITY).contains(&entry.depth) || winding.sum::<i32>() == 0 {
            return None;
        }
        let depth = if cutter.is_curved { entry.stored } else { entry.depth };
        let is_drawn = depth < self.tracer.drawn.end && (entry.depth >= near || cutter.keeps(near));
        // A curved cap meets the far plane by its pixel's one depth, but panels mask it sample by
        // sample, by a depth that is extrapolated from that one.
        let depth = if self.rounding.flip(8) { entry.depth } else { depth };
        is_drawn.then_some(Hit { depth: depth.max(near), stored: entry.stored.max(near), ..entry })
    }

    /// Where the ray enters and leaves a thing's cutter.
    fn cutter(&self, thing: usize, cut: &Cut) -> CutterSpan {
        let label = Label::Cap(thing);
        let plane = |point: DVec3, normal: DVec3| normal.extend(-normal.dot(point));
        let (ends, keeps_inside) = match &cut.cutter {
            Cutter::Planes { planes, remove } => {
                let sign = if *remove == Remove::Any { 1.0 } else { -1.0 };
                let planes =
                    planes.iter().map(|it| plane(it.point.as_dvec3(), it.normal.as_dvec3() * sign));
                (self.within_planes(thing, planes), *remove == Remove::Any)
            }
            Cutter::Box { center, size, rotation } => {
                let halves = DVec3::AXES
                    .map(|axis| rotation.as_dquat().normalize() * (axis * size.as_dvec3() / 2.0));
                let halves = halves.into_iter().flat_map(|half| [half, -half]);
                let faces = halves.map(|half| plane(center.as_dvec3() + half, -half));
                (self.within_planes(thing, faces), false)
            }
            Cutter::Sphere { center, radius } => {
                let chord = |Ray { eye, direction }: Ray| {
                    let (center, scale) = (center.as_dvec3() - eye, direction.length_squared());
                    let middle = center.dot(direction) / scale;
                    let room =
                        f64::from(*radius).powi(2) - center.distance_squared(direction * middle);
                    let half = (room.max(0.0) / scale).sqrt();
                    (room > 0.0, [middle - half, middle + half])
                };
                let (is_met, depths) = chord(self.ray_for(Part::Cutter(thing, 0)));
                let elsewhere = self.rounding.curved_cap_pixel(thing);
                let stored = elsewhere.map_or(depths, |pixel| chord(self.tracer.ray(pixel)).1);
                let end = |end: usize| Hit { label, depth: depths[end], stored: stored[end] };
                (is_met.then(|| [end(0), end(1)]), false)
            }
            other => unimplemented!("{other:?}"),
        };
        let is_curved = matches!(cut.cutter, Cutter::Sphere { .. });
        CutterSpan { ends, keeps_inside: keeps_inside != cut.invert, is_curved }
    }

    /// The ends of the part of the ray that is on the positive side of every plane.
    fn within_planes(&self, thing: usize, planes: impl Iterator<Item = DVec4>) -> Option<[Hit; 2]> {
        let end = |depth| Hit { label: Label::Cap(thing), depth, stored: depth };
        let [mut first, mut last] = [f64::NEG_INFINITY, f64::INFINITY].map(end);
        for (index, plane) in planes.enumerate() {
            let part = Part::Cutter(thing, index);
            let ray = self.ray_for(part);
            let (depth, rate) = (ray.depth_of(plane), plane.truncate().dot(ray.direction));
            let hit = || Hit { stored: self.stored(part, plane), ..end(depth) };
            if rate > 0.0 && depth > first.depth {
                first = hit();
            } else if rate < 0.0 && depth < last.depth {
                last = hit();
            } else if rate == 0.0 && ray.height(plane, 0.0) < 0.0 {
                return None;
            }
        }
        (first.depth < last.depth).then_some([first, last])
    }
}

/// The part of a ray that lies within a cutter.
struct CutterSpan {
    ends: Option<[Hit; 2]>,
    keeps_inside: bool,
    is_curved: bool,
}

impl CutterSpan {
    fn keeps(&self, depth: f64) -> bool {
        self.ends.is_some_and(|[a, b]| (a.depth..=b.depth).contains(&depth)) == self.keeps_inside
    }
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..corners.len()).map(|i| (corners[i], corners[(i + 1) % corners.len()]))
}

/// The plane of a polygon. It is positive on the side from which the corners run counter-clockwise.
fn plane_of(corners: &[DVec3]) -> DVec4 {
    let areas = edges(corners).map(|(a, b)| (a - corners[0]).cross(b - corners[0]));
    let normal = areas.sum::<DVec3>().normalize();
    normal.extend(-normal.dot(corners[0]))
}

/// A mirroring transform leaves the front of each triangle where it was.
fn world_triangles(thing: &Thing) -> impl Iterator<Item = [DVec3; 3]> {
    let (geometry, transform) = (&thing.geometry, thing.transform.as_dmat4());
    let place = move |index: u32| {
        let moved = geometry.positions()[index as usize]
            + geometry.normals()[index as usize] * thing.inflate;
        transform.transform_point3(moved.as_dvec3())
    };
    let is_mirrored = transform.determinant() < 0.0;
    let wind = move |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    geometry.triangles().iter().map(move |triangle| wind(triangle).map(place))
}
