//! What a cut leaves of one item, and the draws of its cap.
//!
//! A line of sight passes from removed to kept space at most once, at its *entry*. The cap shows there
//! if that point is inside the solid, which is so if the front and back faces beyond it do not cancel.
//! So one draw that counts those faces in stencil serves every plane of the cutter.
//!
//! Where the entry is nearer than the near plane, the cap is drawn on that plane instead. Only the
//! faces beyond it are counted there, so the cap covers just the inside that would otherwise show.

use arrayvec::ArrayVec;
use glam::{DMat3, DMat4, DVec3, DVec4, Vec3, Vec4};

use super::params::{MaskParams, Tiles};
use super::planner::Planner;
use super::screen_polygon::{Rect, ScreenPolygon};
use super::steps::{Action, ItemDraw};
use super::volume::{ItemBox, Side, VolumeList};
use super::{Item, Mode, Phase, Role, Subject};
use crate::Result;
use crate::cut::{
    Cap, Contour, Cut, CutParams, CutVolume, MAX_PLANES, Planes, Shape, Space, Sphere,
};
use crate::mesh::Pose;

/// A cutter, as it meets one item.
pub(super) struct ItemCutter {
    /// Where the item lies against what is kept.
    pub side: Side,
    /// The whole cutter. Caps are made from it, so that items with the same cutter get the same depths.
    whole: CutVolume,
    /// The part of it that matters for this item: of several planes, only those that cross its box.
    near: CutVolume,
}

impl ItemCutter {
    /// Whether clip distances can make the cut.
    pub fn is_convex(&self) -> bool {
        self.near.keeps_inside && matches!(self.near.shape, Shape::Planes(_))
    }
}

/// The item whose cap is planned.
pub(super) struct CappedItem<'a> {
    pub index: u32,
    pub item: &'a Item<'a>,
    pub bounds: &'a ItemBox,
    pub cut: &'a Cut,
    pub cap: &'a Cap,
    /// The color to use, which for a part of an assembly is not the cap's own.
    pub color: Vec3,
    pub phase: Phase,
    pub count_role: Role,
    /// The item's parameters, with what its panel lets through.
    pub params: MaskParams,
}

impl<'p> Planner<'p> {
    pub fn item_cutter(
        &self,
        cut: &Cut,
        item: &Item<'_>,
        bounds: &ItemBox,
        capped: bool,
    ) -> Result<ItemCutter> {
        let mut whole = CutVolume::new(cut, item.world_from_object, self.camera.origin)?;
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
                (
                    side,
                    CutVolume { shape: Shape::Planes(across), keeps_inside: keeps_inside || flip },
                )
            }
        };
        let side = match side {
            Side::Across => Side::Across,
            _ if (side == Side::Inside) == keeps_inside => Side::Inside,
            _ => Side::Outside,
        };
        Ok(ItemCutter { side, whole, near })
    }

    /// The test of the item's own surface.
    pub fn cut_params(&self, ItemCutter { near, .. }: &ItemCutter) -> CutParams {
        match &near.shape {
            Shape::Planes(planes) => CutParams::planes(self.camera, planes, !near.keeps_inside),
            Shape::Sphere(sphere) => {
                CutParams::planes(self.camera, &[], false).and_sphere(*sphere, near.keeps_inside)
            }
        }
    }

    /// Adds the job that counts and then draws the cap, within the pixels where the cap can be.
    pub fn add_cap(&mut self, cutter: &ItemCutter, capped: &CappedItem<'_>) {
        let (camera, keeps_inside) = (self.camera, cutter.whole.keeps_inside);
        let CappedItem { item, cut: &Cut { space, .. }, cap, .. } = *capped;
        // A pattern is fixed to its item. Caps of a batch that have none are fixed to the world
        // instead, and can then be one draw.
        let has_pattern = cap.hatch.is_some() || cap.texture.is_some() || capped.cut.edge.is_some();
        let (relative_from_object, anchor) = match item.batch {
            Some(_) if !has_pattern && space == Space::World && item.anchor.is_none() => {
                (DMat4::from_translation(-camera.origin), Vec3::ZERO)
            }
            _ => (self.relative_from_object(item), item.anchor.unwrap_or(item.bounds.center())),
        };
        let anchor = relative_from_object.transform_point3(anchor.as_dvec3());
        let axes = match space {
            Space::World => DMat3::IDENTITY,
            Space::Object => DMat3::from_mat4(relative_from_object),
        };
        let look = |cut: CutParams, normal| CutParams {
            cap_color: capped.color,
            ..cut.with_object(relative_from_object).with_cap(cap, normal, anchor, axes)
        };
        let near = camera.depth_planes()[0];
        let mut faces = ArrayVec::<_, { 2 * MAX_PLANES }>::new();
        match &cutter.whole.shape {
            Shape::Planes(planes) => {
                for plane in self.entries(planes, keeps_inside) {
                    let others = planes.iter().copied().filter(|&other| other != plane);
                    let face = ScreenPolygon::on_plane(camera, plane).clipped(others.clone());
                    let normal =
                        plane.truncate().normalize() * if keeps_inside { -1.0 } else { 1.0 };
                    let params = capped.params.on_plane(camera, plane);
                    let params = MaskParams { cut: look(params.cut, normal), ..params };
                    let mut add = |part: ScreenPolygon<'p>| {
                        let rect = part.clone().clipped(capped.bounds.faces()).rect();
                        faces.extend((!rect.is_empty()).then_some((Role::Cap, part, rect, params)));
                    };
                    if capped.bounds.side(near) == Side::Across {
                        let too_near = face.clone().clipped([-near]).on_near_plane();
                        add(too_near.clipped(others.filter(|_| keeps_inside)));
                    }
                    add(face.clipped([near]));
                }
            }
            Shape::Sphere(sphere) => {
                let radii = DVec3::AXES.map(|axis| axis * sphere.radius);
                let ball = ItemBox { center: sphere.center, axes: radii };
                let is_too_near = ball.side(near) == Side::Outside;
                let rect = if is_too_near { self.everywhere } else { ball.rect(camera) };
                let rect = rect.within(capped.bounds.rect(camera));
                let facing =
                    (sphere.center - anchor).normalize_or(axes.z_axis.normalize_or(DVec3::Z));
                // Any point on the line of sight will do to start from, and one nearby is precise.
                let forward = near.truncate().normalize();
                let distance = forward.dot(sphere.center).abs() + sphere.radius;
                let start =
                    if camera.is_perspective() { distance } else { forward.dot(sphere.center) };
                let params = capped.params.on_plane(camera, forward.extend(-start));
                let occluders = match capped.phase {
                    Phase::World => self.volumes_behind_panels(capped.bounds),
                    _ => params.occluders,
                };
                let params = MaskParams { cut: look(params.cut, facing), occluders, ..params };
                let face = (Role::CurvedCap, ScreenPolygon::viewport(camera), rect, params);
                faces.extend((!rect.is_empty()).then_some(face));
            }
        }
        if faces.is_empty() {
            return;
        }

        let all = faces.iter().map(|(_, _, rect, _)| *rect).fold(Rect::EMPTY, Rect::union);
        let all = all.grown(self.rules.scissor_margin).within(self.everywhere);
        let count =
            MaskParams { cut: self.beyond_entry(&cutter.near), ..self.counting(capped.bounds) };
        let count = ItemDraw::new(capped.count_role, item.batch, self.steps.add_params(count));
        self.stencil_groups
            .push(Action::Items(count, self.steps.add_instances([capped.index])), all);
        let subject = Subject::Cap(capped.index as usize);
        let tiles = self.edge_tiles(cutter, capped, all);
        for (role, face, rect, params) in faces {
            let params = params.with_tiles(tiles);
            let (params, vertices) =
                (self.steps.add_params(params), self.steps.add_vertices(face.triangles()));
            self.stencil_groups.push(Action::Flat { role, subject, params, vertices }, rect);
        }
        self.end_job(capped.phase, all, Some(*capped.bounds));
    }

    /// The volumes behind the panels that face the eye, as far as they meet a box.
    ///
    /// After a depth prepass, only a test for equal depth keeps the world out of the panels.
    /// A curved cap cannot take that test, so it masks itself with these.
    fn volumes_behind_panels(&mut self, bounds: &ItemBox) -> [u32; 2] {
        let mut volumes = VolumeList::new(self.camera, &mut self.steps.list, Some(bounds));
        for projected in self.projected_panels.all.iter().filter(|projected| projected.shows_front)
        {
            self.projected_panels
                .cones(projected)
                .for_each(|cone| volumes.add(cone.chain([-projected.plane])));
        }
        volumes.range()
    }

    /// Whether any line of sight passes into kept space, and so can see the inside of the item.
    pub fn can_see_into_cut(&self, ItemCutter { near, .. }: &ItemCutter) -> bool {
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
    fn beyond_entry(&self, volume: &CutVolume) -> CutParams {
        let (camera, keeps_inside) = (self.camera, volume.keeps_inside);
        match &volume.shape {
            Shape::Planes(planes) => {
                CutParams::planes(camera, &self.entries(planes, keeps_inside), !keeps_inside)
            }
            Shape::Sphere(sphere) => {
                let test = match (self.near_side(*sphere), keeps_inside) {
                    (None, _) => CutParams::planes(camera, &[], false),
                    (Some(near), true) => CutParams::planes(camera, &[near], true),
                    (Some(near), false) => CutParams::planes(camera, &[-near], false),
                };
                test.and_sphere(*sphere, false)
            }
        }
    }

    /// The plane of a sphere's outline, which has the sphere's near side in front of it. From within
    /// the sphere there is no outline, and only a far side.
    fn near_side(&self, Sphere { center, radius }: Sphere) -> Option<DVec4> {
        let eye = self.camera.eye;
        let to_eye = eye.truncate() - center * eye.w;
        let plane = to_eye.extend(-to_eye.dot(center) - radius * radius * eye.w);
        (to_eye.length() > radius * eye.w).then(|| plane / to_eye.length())
    }

    /// Lists the edge line around an item's caps, which lie within `rect`. There may be none.
    fn edge_tiles(&mut self, cutter: &ItemCutter, capped: &CappedItem<'_>, rect: Rect) -> Tiles {
        let CappedItem { item, cut, .. } = *capped;
        let edge = cut.edge.filter(|edge| edge.width > 0.0 && self.rules.mode != Mode::Shadow);
        let (Some(edge), Some(geometry)) = (edge, item.pose.map(Pose::geometry).or(item.geometry))
        else {
            return Tiles::default();
        };
        let pose = item.pose.map_or(0, |pose| std::ptr::from_ref(pose).addr());
        let addresses = [std::ptr::from_ref(cut).addr(), std::ptr::from_ref(geometry).addr(), pose];
        let key = (addresses, item.world_from_object);
        if let Some((_, tiles)) = self.last_edge.filter(|(last, _)| *last == key) {
            return tiles;
        }

        let relative_from_object = self.relative_from_object(item);
        let contour = Contour { solid: geometry.solid(), pose: item.pose, relative_from_object };
        let mut segments = std::mem::take(&mut self.edge_lines.segments);
        segments.clear();
        let CutVolume { shape, keeps_inside } = &cutter.whole;
        // The rim of a bite hides a part of its cap, and so is a border on every face of the cutter.
        // Of what is kept within a cutter, the faces with no cap lie behind those with one.
        match shape {
            Shape::Planes(planes) => {
                let faces = if *keeps_inside { self.entries(planes, true) } else { planes.clone() };
                for &plane in &faces {
                    let others = planes.iter().filter(|&&other| other != plane);
                    let others = others.map(|other| (*other, !faces.contains(other)));
                    contour.on_face(plane, others, &mut segments);
                }
            }
            Shape::Sphere(sphere) => {
                let near = self.near_side(*sphere).unwrap_or(DVec4::NEG_W);
                contour.on_sphere(
                    *sphere,
                    if *keeps_inside { near } else { DVec4::W },
                    &mut segments,
                );
            }
        }
        if item.part_cap.is_none() {
            contour.remove_buried(&mut segments);
        }
        let near = self.camera.depth_planes()[0];
        segments.retain_mut(|it| it.clipped([near]).inspect(|kept| *it = *kept).is_some());
        self.edge_lines.segments = segments;
        let has_band = self.masks_itself(item);
        let tiles = self.edge_lines.add(self.camera, edge, has_band, rect, &mut self.steps.list);
        self.last_edge.insert((key, tiles)).1
    }

    fn relative_from_object(&self, item: &Item<'_>) -> DMat4 {
        DMat4::from_translation(-self.camera.origin) * item.world_from_object.as_dmat4()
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
