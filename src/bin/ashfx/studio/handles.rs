//! The knobs by which a panel's corners and a cutter are dragged.

use ashfx::cut::Cutter;
use ashfx::scene::schema::{Cut, Plane, Space, Xyz};
use ashfx::scene::{Scene, Stage};
use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use glam::{Mat4, Vec3};

use super::camera::ScreenView;

/// How near a pointer has to be to take a knob, in points.
const REACH: f32 = 14.0;
/// The length of a plane's normal as it is drawn, in points.
const NORMAL: f32 = 64.0;
/// At most this many cutters have knobs. The selected object's is always among them.
const MAX_CUTTERS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Corner { panel: usize, corner: usize },
    Cutter { object: usize, grip: Grip },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    /// Slides one plane along its normal.
    Slide(usize),
    /// Turns one plane about its knob.
    Tilt(usize),
    /// Moves a box or a sphere.
    Move,
    Radius,
    /// Moves one side of a box, along this axis.
    Side(usize),
}

#[derive(Clone, Copy)]
pub struct Handle {
    pub part: Part,
    /// Where the knob is.
    at: Vec3,
    /// What it is tied to: a cutter's middle, or a panel's next corner.
    anchor: Vec3,
    /// The unit direction that it slides in, if it has one.
    axis: Vec3,
}

/// The handles of a stage, and the outlines of its cutters.
#[derive(Default)]
pub struct Handles {
    knobs: Vec<Handle>,
    /// Each belongs to the cutter of an object.
    outlines: Vec<(usize, [Vec3; 2])>,
}

impl Handles {
    pub fn clear(&mut self) {
        self.knobs.clear();
        self.outlines.clear();
    }

    /// Puts the handles where the stage's panels and cutters are now.
    pub fn place(&mut self, stage: &Stage, selected: usize, view: &ScreenView) {
        self.clear();
        for ((panel, _), value) in stage.scene().shown_panels().zip(stage.panels()) {
            let place = |corner: usize| {
                value.world_from_panel.transform_point3(value.corners[corner % value.corners.len()])
            };
            self.knobs.extend((0..value.corners.len()).map(|corner| Handle {
                part: Part::Corner { panel, corner },
                at: place(corner),
                anchor: place(corner + 1),
                axis: Vec3::ZERO,
            }));
        }
        let mut placed = arrayvec::ArrayVec::<&Cut, MAX_CUTTERS>::new();
        for object in std::iter::once(selected).chain(0..stage.stage_objects().len()) {
            let Some(stage_object) =
                stage.stage_objects().get(object).filter(|stage_object| stage_object.is_shown())
            else {
                continue;
            };
            if let (Some(keys), Some(cut)) = (&stage.scene().object[object].cut, stage_object.object().cut)
                // Knobs are dragged in the world, which a moving cutter would not keep up with.
                && keys.space == Space::World
                && !placed.iter().any(|other| is_same_cutter(keys, other))
                && placed.try_push(keys).is_ok()
            {
                // Unlike its bounds in the world, this stays the same as the object turns.
                let (size, placed) =
                    (stage_object.model().geometry.bounds().size(), stage_object.object());
                let side = |axis| size[axis] * placed.world_from_object.col(axis).length();
                let half = 0.55 * side(0).max(side(1)).max(side(2));
                self.add_cutter(object, &cut.cutter, stage_object.bounds().center(), half, view);
            }
        }
    }

    /// `middle` and `half` are the middle and half the size of the object that is cut.
    fn add_cutter(
        &mut self,
        object: usize,
        cutter: &Cutter,
        middle: Vec3,
        half: f32,
        view: &ScreenView,
    ) {
        let mut knob = |grip, anchor: Vec3, axis: Vec3, reach: f32| {
            let part = Part::Cutter { object, grip };
            self.knobs.push(Handle { part, at: anchor + axis * reach, anchor, axis });
        };
        let mut ring = |center: Vec3, (u, v): (Vec3, Vec3), sides: u8| {
            let point = |side: u8| {
                let (sin, cos) =
                    (std::f32::consts::TAU * (f32::from(side) + 0.5) / f32::from(sides)).sin_cos();
                center + u * cos + v * sin
            };
            self.outlines.extend((0..sides).map(|side| (object, [point(side), point(side + 1)])));
        };
        let square =
            |u: Vec3, v: Vec3| (u * std::f32::consts::SQRT_2, v * std::f32::consts::SQRT_2);
        match *cutter {
            Cutter::Planes { ref planes, .. } => {
                for (index, plane) in planes.iter().enumerate() {
                    let normal = plane.normal.normalize_or(Vec3::Z);
                    let u = normal.cross(Vec3::Y).normalize_or(Vec3::X);
                    let center = middle - (middle - plane.point).project_onto_normalized(normal);
                    ring(center, square(u * half, normal.cross(u) * half), 4);
                    knob(Grip::Slide(index), center, normal, 0.0);
                    // It stands on the side that is removed, where nothing hides it.
                    knob(Grip::Tilt(index), center, -normal, NORMAL * view.unit_at(center));
                }
            }
            Cutter::Sphere { center, radius } => {
                let [right, up] =
                    [Vec2::RIGHT, Vec2::UP].map(|way| view.across(center, way).normalize_or_zero());
                ring(center, (right * radius, up * radius), 48);
                knob(Grip::Move, center, Vec3::ZERO, 0.0);
                knob(Grip::Radius, center, right, radius);
            }
            Cutter::Box { center, size, rotation } => {
                // A box can be far larger than the object, so its knobs keep to its nearest corner.
                let toward = (rotation.inverse() * (middle - center)).signum();
                let inset = (size / 2.0).min(Vec3::splat(half * 0.4));
                let near = center + rotation * (toward * (size / 2.0 - inset));
                knob(Grip::Move, near, Vec3::ZERO, 0.0);
                let arm = |axis: usize| rotation * Vec3::AXES[axis % 3] * size[axis % 3] / 2.0;
                for axis in 0..3 {
                    knob(
                        Grip::Side(axis),
                        near,
                        rotation * (Vec3::AXES[axis] * toward),
                        inset[axis],
                    );
                    ring(center + arm(axis), square(arm(axis + 1), arm(axis + 2)), 4);
                    ring(center - arm(axis), square(arm(axis + 1), arm(axis + 2)), 4);
                }
            }
            _ => {}
        }
    }

    /// The knob that a pointer would take. Of two in one place, it is the first.
    pub fn at(&self, pointer: Pos2, view: &ScreenView) -> Option<Handle> {
        let distance = |knob: &Handle| Some((view.project(knob.at)?.distance(pointer), *knob));
        let near = self.knobs.iter().filter_map(distance).filter(|&(distance, _)| distance < REACH);
        near.min_by_key(|&(distance, _)| (distance / 2.0) as u32).map(|(_, knob)| knob)
    }

    /// Draws the knobs, and the outline of what the `lit` one belongs to.
    pub fn paint(&self, painter: &Painter, view: &ScreenView, lit: Option<Part>, accent: Color32) {
        let shade = Color32::from_black_alpha(150);
        let line = |ends: [Vec3; 2]| {
            if let [Some(from), Some(to)] = ends.map(|end| view.project(end)) {
                painter.line_segment([from, to], Stroke::new(2.5, shade.gamma_multiply(0.5)));
                painter.line_segment([from, to], Stroke::new(1.2, Color32::WHITE));
            }
        };
        for &(owner, ends) in &self.outlines {
            if matches!(lit, Some(Part::Cutter { object, .. }) if object == owner) {
                line(ends);
            }
        }
        for knob in &self.knobs {
            match (knob.part, lit) {
                (Part::Cutter { .. }, _) => line([knob.anchor, knob.at]),
                (Part::Corner { panel, .. }, Some(Part::Corner { panel: lit, .. }))
                    if panel == lit =>
                {
                    line([knob.anchor, knob.at]);
                }
                _ => {}
            }
        }
        for knob in self.knobs.iter().rev() {
            let Some(at) = view.project(knob.at) else { continue };
            let is_main =
                matches!(knob.part, Part::Cutter { grip: Grip::Slide(_) | Grip::Move, .. });
            let is_lit = lit == Some(knob.part);
            let radius = if is_main { 8.0 } else { 4.5 } + if is_lit { 2.0 } else { 0.0 };
            painter.add(Shape::circle_filled(at, radius + 1.5, shade));
            painter.add(Shape::circle_filled(at, radius, Color32::WHITE));
            if is_main || is_lit {
                painter.add(Shape::circle_filled(at, radius - 2.5, accent));
            }
        }
    }
}

impl Handle {
    pub fn hint(&self) -> &'static str {
        match self.part {
            Part::Corner { .. } => "Drag to move this corner",
            Part::Cutter { grip: Grip::Slide(_), .. } => "Drag to slide the cutting plane",
            Part::Cutter { grip: Grip::Tilt(_), .. } => "Drag to tilt the cutting plane",
            Part::Cutter { grip: Grip::Move, .. } => "Drag to move the cutter",
            Part::Cutter { .. } => "Drag to size the cutter",
        }
    }

    /// Changes `scene` by a pointer's move, and moves with it. `None` means that nothing changed.
    pub fn drag(
        &mut self,
        scene: &mut Scene,
        view: &ScreenView,
        [from, to]: [Pos2; 2],
    ) -> Option<()> {
        let (object, grip) = match self.part {
            Part::Cutter { object, grip } => (object, grip),
            Part::Corner { panel, corner } => {
                let panel = scene.panel.get_mut(panel)?;
                let shift = on_panel(&panel.corners, panel.world_from_panel(), view, [from, to])?;
                add(panel.corners.get_mut(corner)?, shift);
                return Some(());
            }
        };
        let shift = match grip {
            Grip::Move | Grip::Tilt(_) => view.across(self.at, to - from),
            _ => self.axis * view.along(self.at, self.axis, to - from),
        };
        let former = scene.object.get(object)?.cut.clone().filter(|_| shift.is_finite())?;
        self.at += shift;
        // Objects that share a cutter stay cut as one.
        let cuts = scene.object.iter_mut().filter_map(|object| object.cut.as_mut());
        cuts.filter(|cut| is_same_cutter(cut, &former))
            .try_for_each(|cut| self.shift(cut, grip, shift))
    }

    fn shift(&self, cut: &mut Cut, grip: Grip, shift: Vec3) -> Option<()> {
        let grow = |size: &mut f32, by: f32| *size = (*size + by).max(*size / 2.0);
        match grip {
            Grip::Slide(_) if cut.axis.is_some() => cut.at += shift.dot(self.axis),
            Grip::Slide(index) => add(&mut cut.planes.get_mut(index)?.point, shift),
            Grip::Tilt(index) => {
                if let Some(axis) = cut.axis.take() {
                    let normal = Vec3::AXES[axis as usize];
                    let point = (normal * std::mem::take(&mut cut.at)).into();
                    cut.planes = vec![Plane { point, normal: normal.into() }];
                }
                // The plane turns about its point nearest to the knob.
                let plane = cut.planes.get_mut(index)?;
                let off = (self.anchor - Vec3::from(plane.point)).reject_from(plane.normal.into());
                add(&mut plane.point, off);
                plane.normal = (self.anchor - self.at).try_normalize()?.into();
            }
            Grip::Move => {
                let centers = cut.sphere.iter_mut().map(|sphere| &mut sphere.center);
                add(
                    centers.chain(cut.r#box.iter_mut().map(|shape| &mut shape.center)).next()?,
                    shift,
                );
            }
            Grip::Radius => grow(&mut cut.sphere.as_mut()?.radius, shift.dot(self.axis)),
            Grip::Side(axis) => {
                let shape = cut.r#box.as_mut()?;
                let former = shape.size[axis];
                grow(&mut shape.size[axis], shift.dot(self.axis));
                add(&mut shape.center, self.axis * (shape.size[axis] - former) / 2.0);
            }
        }
        Some(())
    }
}

fn add(point: &mut Xyz, shift: Vec3) {
    *point = (Vec3::from(*point) + shift).into();
}

fn is_same_cutter(a: &Cut, b: &Cut) -> bool {
    let shape = |cut: &Cut| (cut.axis, cut.at, cut.r#box, cut.sphere, cut.sway, cut.space);
    shape(a) == shape(b) && a.planes == b.planes
}

/// A pointer's move within a panel's plane, in the space of its corners.
fn on_panel(
    corners: &[Xyz],
    world_from_panel: Mat4,
    view: &ScreenView,
    ends: [Pos2; 2],
) -> Option<Vec3> {
    let corner = |index: usize| Vec3::from(corners[index]).as_dvec3();
    let fan = (2..corners.len())
        .map(|index| (corner(index - 1) - corner(0)).cross(corner(index) - corner(0)));
    let normal = fan.sum::<glam::DVec3>().try_normalize()?;
    let panel_from_world = world_from_panel.as_dmat4().inverse();
    let [from, to] = ends.map(|end| {
        let ray = view.ray(end)?;
        let origin = panel_from_world.transform_point3(ray.origin.as_dvec3());
        let direction = panel_from_world.transform_vector3(ray.direction.as_dvec3());
        let distance = (corner(0) - origin).dot(normal) / direction.dot(normal);
        (distance > 0.0).then(|| origin + direction * distance)
    });
    Some((to? - from?).reject_from_normalized(normal).as_vec3()).filter(|shift| shift.is_finite())
}
