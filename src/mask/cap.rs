//! What a cut leaves of one item, and the draws of its cap.
//!
//! A line of sight enters kept space at most once. The cap shows there if that point is inside the
//! solid, which is so if front and back faces beyond it do not cancel. So one draw that counts those
//! faces serves every plane of the cutter.
//!
//! Where the entry is nearer than the near plane, the cap is drawn on that plane instead. Only the
//! faces beyond it are counted there, so the cap covers just the inside that would otherwise show.

use arrayvec::ArrayVec;
use glam::{DMat4, DVec3, DVec4, Vec3, Vec4};

use super::params::MaskParams;
use super::planner::Planner;
use super::polygon::{Polygon, Rect};
use super::steps::{Action, ItemDraw};
use super::volume::{ItemBox, Side, VolumeList};
use super::{Phase, Role, Subject};
use crate::Result;
use crate::cut::{Cap, Cut, CutParams, MAX_PLANES, Planes, Region, Shape, Sphere};

/// A cutter, as it meets one item.
pub(super) struct Crossing {
    /// Where the item lies against what is kept.
    pub side: Side,
    /// The whole cutter, from which caps are made: items that share it then agree on every depth.
    whole: Region,
    /// As much of it as bounds what is kept of this item.
    near: Region,
}

impl Crossing {
    /// Whether clip distances can make the cut.
    pub fn is_convex(&self) -> bool {
        self.near.keeps_inside && matches!(self.near.shape, Shape::Planes(_))
    }
}

/// The item whose cap is planned.
pub(super) struct Solid<'a> {
    pub index: u32,
    pub batch: Option<u64>,
    pub bounds: &'a ItemBox,
    pub cap: &'a Cap,
    /// In place of the cap's own.
    pub color: Vec3,
    pub phase: Phase,
    pub count_role: Role,
    /// The item's parameters, with what its panel lets through.
    pub params: MaskParams,
}

impl<'p> Planner<'p> {
    pub fn crossing(&self, cut: &Cut, bounds: &ItemBox, capped: bool) -> Result<Crossing> {
        let mut whole = Region::new(cut, self.camera.origin)?;
        let keeps_inside = whole.keeps_inside;
        let (side, near) = match &mut whole.shape {
            Shape::Sphere(sphere) => (sphere_side(*sphere, bounds), whole.clone()),
            Shape::Planes(planes) => {
                // The shape grows by more than any rounding, so a face on a plane is all inside it.
                planes.iter_mut().for_each(|plane| *plane += self.slack);
                // A solid that only touches what is kept would leave a cap with nothing behind it.
                let touch = if capped && keeps_inside { 2.0 * self.slack } else { DVec4::ZERO };
                let misses = bounds.misses(planes.iter().map(|plane| plane - touch));
                let mut across = planes.clone();
                across.retain(|plane| bounds.side(*plane) == Side::Across);
                let side = match across.len() {
                    _ if misses => Side::Outside,
                    0 => Side::Inside,
                    _ => Side::Across,
                };
                // The outside of one plane is convex too.
                let flip = across.len() == 1 && !keeps_inside;
                across.iter_mut().filter(|_| flip).for_each(|plane| *plane = -*plane);
                (side, Region { shape: Shape::Planes(across), keeps_inside: keeps_inside || flip })
            }
        };
        let side = match side {
            Side::Across => Side::Across,
            _ if (side == Side::Inside) == keeps_inside => Side::Inside,
            _ => Side::Outside,
        };
        Ok(Crossing { side, whole, near })
    }

    /// The test of the item's own surface.
    pub fn cut_params(&self, Crossing { near, .. }: &Crossing) -> CutParams {
        match &near.shape {
            Shape::Planes(planes) => CutParams::planes(self.camera, planes, !near.keeps_inside),
            Shape::Sphere(sphere) => {
                CutParams::planes(self.camera, &[], false).and_sphere(*sphere, near.keeps_inside)
            }
        }
    }

    /// Adds the job that counts and then draws the cap, within the pixels where the cap can be.
    pub fn add_cap(&mut self, crossing: &Crossing, solid: &Solid<'_>) {
        let (camera, keeps_inside) = (self.camera, crossing.whole.keeps_inside);
        // A pattern is fixed to its item. Caps of a batch that have none can be one draw.
        let is_plain =
            solid.batch.is_some() && solid.cap.hatch.is_none() && solid.cap.texture.is_none();
        let anchor = if is_plain { -camera.origin } else { solid.bounds.center };
        let look = |cut: CutParams, normal| CutParams {
            cap_color: solid.color,
            ..cut.with_cap(solid.cap, normal, anchor)
        };
        let near = camera.depth_planes()[0];
        let mut faces = ArrayVec::<_, { 2 * MAX_PLANES }>::new();
        match &crossing.whole.shape {
            Shape::Planes(planes) => {
                for plane in self.entries(planes, keeps_inside) {
                    let others = planes.iter().copied().filter(|&other| other != plane);
                    let face = Polygon::on_plane(camera, plane).clipped(others.clone());
                    let normal =
                        plane.truncate().normalize() * if keeps_inside { -1.0 } else { 1.0 };
                    let params = solid.params.on_plane(camera, plane);
                    let params = MaskParams { cut: look(params.cut, normal), ..params };
                    let mut add = |part: Polygon<'p>| {
                        let rect = part.clone().clipped(solid.bounds.faces()).rect();
                        faces.extend((!rect.is_empty()).then_some((Role::Cap, part, rect, params)));
                    };
                    if solid.bounds.side(near) == Side::Across {
                        let too_near = face.clone().clipped([-near]).on_near_plane();
                        add(too_near.clipped(others.filter(|_| keeps_inside)));
                    }
                    add(face.clipped([near]));
                }
            }
            Shape::Sphere(sphere) => {
                let axes = DVec3::AXES.map(|axis| axis * sphere.radius);
                let ball = ItemBox { center: sphere.center, axes };
                let is_too_near = ball.side(near) == Side::Outside;
                let rect = if is_too_near { self.everywhere } else { ball.rect(camera) };
                let rect = rect.within(solid.bounds.rect(camera));
                let facing = (sphere.center - anchor).normalize_or(DVec3::Z);
                // Any point on the line of sight will do to start from, and one nearby is precise.
                let forward = near.truncate().normalize();
                let distance = forward.dot(sphere.center).abs() + sphere.radius;
                let start =
                    if camera.is_perspective() { distance } else { forward.dot(sphere.center) };
                let params = solid.params.on_plane(camera, forward.extend(-start));
                let occluders = match solid.phase {
                    Phase::World => self.behind_frames(solid.bounds),
                    _ => params.occluders,
                };
                let params = MaskParams { cut: look(params.cut, facing), occluders, ..params };
                let face = (Role::CurvedCap, Polygon::viewport(camera), rect, params);
                faces.extend((!rect.is_empty()).then_some(face));
            }
        }
        if faces.is_empty() {
            return;
        }

        let all = faces.iter().map(|(_, _, rect, _)| *rect).fold(Rect::EMPTY, Rect::union);
        let all = all.grown(self.rules.scissor_margin).within(self.everywhere);
        let count =
            MaskParams { cut: self.beyond_entry(&crossing.near), ..self.counting(solid.bounds) };
        let count = ItemDraw::new(solid.count_role, solid.batch, self.steps.add_params(count));
        self.rounds.push(Action::Items(count, self.steps.add_instances([solid.index])), all);
        let subject = Subject::Cap(solid.index as usize);
        for (role, face, rect, params) in faces {
            let (params, vertices) =
                (self.steps.add_params(params), self.steps.add_vertices(face.triangles()));
            self.rounds.push(Action::Flat { role, subject, params, vertices }, rect);
        }
        self.end_job(solid.phase, all, Some(*solid.bounds));
    }

    /// The volumes behind the open frames, as far as they meet a box.
    ///
    /// After a depth prepass, only a test for equal depth keeps the world out of the opened frames.
    /// A curved cap cannot take that test, so it masks itself with these.
    fn behind_frames(&mut self, bounds: &ItemBox) -> [u32; 2] {
        let mut volumes = VolumeList::new(self.camera, &mut self.steps.list, Some(bounds));
        for card in self.cards.all.iter().filter(|card| card.open) {
            self.cards.cones(card).for_each(|cone| volumes.add(cone.chain([-card.plane])));
        }
        volumes.range()
    }

    /// Whether any line of sight passes into kept space, and so can look into the wound.
    pub fn faces_wound(&self, Crossing { near, .. }: &Crossing) -> bool {
        match &near.shape {
            Shape::Planes(planes) => !self.entries(planes, near.keeps_inside).is_empty(),
            Shape::Sphere(_) => true,
        }
    }

    /// The planes through which lines of sight pass into kept space.
    fn entries(&self, planes: &Planes, keeps_inside: bool) -> Planes {
        let enters = |plane: &DVec4| (plane.dot(self.camera.eye) < 0.0) == keeps_inside;
        planes.iter().copied().filter(enters).collect()
    }

    /// The test that keeps what lies beyond the entry, on lines of sight that have one.
    fn beyond_entry(&self, region: &Region) -> CutParams {
        let (camera, keeps_inside) = (self.camera, region.keeps_inside);
        match &region.shape {
            Shape::Planes(planes) => {
                CutParams::planes(camera, &self.entries(planes, keeps_inside), !keeps_inside)
            }
            Shape::Sphere(sphere) => {
                // The plane of the sphere's outline parts its near side from its far side. From
                // within the sphere there is no outline, and only a far side.
                let Sphere { center, radius } = *sphere;
                let to_eye = camera.eye.truncate() - center * camera.eye.w;
                let before = to_eye.extend(-to_eye.dot(center) - radius * radius * camera.eye.w);
                let test = match (to_eye.length() <= radius * camera.eye.w, keeps_inside) {
                    (true, _) => CutParams::planes(camera, &[], false),
                    (false, true) => CutParams::planes(camera, &[before / to_eye.length()], true),
                    (false, false) => {
                        CutParams::planes(camera, &[-before / to_eye.length()], false)
                    }
                };
                test.and_sphere(*sphere, false)
            }
        }
    }

    /// Parameters whose far plane lies beyond the item, since every face of it has to be counted.
    fn counting(&self, bounds: &ItemBox) -> MaskParams {
        let camera = self.camera;
        let [near, far] = camera.depth_planes();
        if bounds.side(far) == Side::Inside {
            return self.blank;
        }
        // Depth is squeezed towards the near plane; x, y and w stay as they are.
        let depth = |corner: DVec4| near.dot(corner) / (near + far).dot(corner);
        let corners = bounds.corners().map(|corner| corner.extend(1.0));
        let ahead = corners.into_iter().filter(|corner| near.dot(*corner) > 0.0);
        let stretch = ahead.map(depth).fold(1.0, f64::max) * 1.01;
        let at_near = f64::from(1.0 - camera.depth_order.far());
        let squeeze = DMat4::from_translation(DVec3::Z * at_near * (1.0 - 1.0 / stretch))
            * DMat4::from_scale(DVec3::new(1.0, 1.0, 1.0 / stretch));
        let unsqueeze =
            camera.screen_from_ndc * squeeze.inverse() * camera.screen_from_ndc.inverse();
        MaskParams {
            clip_from_relative: (squeeze * camera.clip_from_relative).as_mat4(),
            depth_row: if camera.is_perspective() { Vec4::W } else { unsqueeze.row(2).as_vec4() },
            ..self.blank
        }
    }
}

fn sphere_side(Sphere { center, radius }: Sphere, bounds: &ItemBox) -> Side {
    let away = (bounds.center - center).normalize_or(DVec3::X);
    let beyond = |plane: DVec4| plane.dot(center.extend(1.0)) < -radius * plane.truncate().length();
    let gap = bounds.center.distance(center) - bounds.reach(away);
    if radius == 0.0 || gap > radius || bounds.faces().any(beyond) {
        Side::Outside
    } else if bounds.corners().iter().all(|corner| corner.distance(center) <= radius) {
        Side::Inside
    } else {
        Side::Across
    }
}
