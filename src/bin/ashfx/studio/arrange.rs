//! Duplicating and deleting the objects and panels of a scene.

use ashfx::mesh::Bounds;
use ashfx::scene::Scene;
use ashfx::scene::schema::{Cut, Object, Xyz};
use glam::Vec3;

/// A copy stands this many widths to the right of its original.
const COPY_OFFSET: f32 = 1.1;

/// Adds a copy of an object that fills `bounds` beside it, with no paint. Returns its index.
pub fn duplicate_object(scene: &mut Scene, index: usize, bounds: Bounds) -> usize {
    add_copy(scene, index, beside(bounds));
    scene.object.len() - 1
}

pub fn delete_object(scene: &mut Scene, index: usize) {
    // Paint follows an object's name, and a default name would follow its place in the list.
    for (later, object) in scene.object.iter_mut().enumerate().skip(index + 1) {
        object.name = Some(object.label(later));
    }
    scene.object.remove(index);
}

/// Adds a copy of a panel and its content beside it.
pub fn duplicate_panel(scene: &mut Scene, index: usize) {
    let mut copy = scene.panel[index].clone();
    let corners = Bounds::of(copy.corners.iter().map(|&corner| corner.into()));
    let offset = beside(corners.transformed(copy.world_from_panel()));
    shift(&mut copy.position, offset);
    if let Some(name) = copy.name.take() {
        let is_taken = |name: &str| scene.panel.iter().any(|it| it.name.as_deref() == Some(name));
        copy.name = Some(name_for_copy(&name, is_taken));
        for object in 0..scene.object.len() {
            if scene.object[object].panel.as_ref() == Some(&name) {
                add_copy(scene, object, offset).panel.clone_from(&copy.name);
            }
        }
    }
    scene.panel.push(copy);
}

/// Its content stays, in the world.
pub fn delete_panel(scene: &mut Scene, index: usize) {
    // A default seed would follow the place in the list.
    for (later, panel) in (0..).zip(&mut scene.panel).skip(index + 1) {
        panel.seed.get_or_insert(later);
    }
    let name = scene.panel.remove(index).name;
    scene.object.iter_mut().filter(|it| it.panel == name).for_each(|object| object.panel = None);
}

fn beside(bounds: Bounds) -> Vec3 {
    Vec3::X * COPY_OFFSET * bounds.size().x.max(0.2 * bounds.size().max_element())
}

fn add_copy(scene: &mut Scene, index: usize, offset: Vec3) -> &mut Object {
    let mut copy = scene.object[index].clone();
    let is_taken = |name: &str| (0..).zip(&scene.object).any(|(at, it)| it.label(at) == name);
    (copy.name, copy.main) = (Some(name_for_copy(&copy.label(index), is_taken)), false);
    shift(&mut copy.position, offset);
    copy.cut.iter_mut().for_each(|cut| shift_cut(cut, offset));
    copy.forget_saved_paint();
    copy.ink.iter_mut().for_each(|ink| ink.splats.clear());
    if let Some(cover) = &mut copy.scratch {
        cover.strokes.clear();
        let cameras = cover.projector.iter_mut();
        cameras.flat_map(|it| [&mut it.eye, &mut it.target]).for_each(|point| shift(point, offset));
    }
    scene.object.push_mut(copy)
}

fn shift_cut(cut: &mut Cut, offset: Vec3) {
    cut.at += cut.axis.map_or(0.0, |axis| offset[axis as usize]);
    let points = cut.planes.iter_mut().map(|plane| &mut plane.point);
    let points = points.chain(cut.r#box.iter_mut().map(|cutter| &mut cutter.center));
    let points = points.chain(cut.sphere.iter_mut().map(|cutter| &mut cutter.center));
    points.for_each(|point| shift(point, offset));
}

fn shift(point: &mut Xyz, offset: Vec3) {
    *point = (Vec3::from(*point) + offset).into();
}

/// The first of `name 2`, `name 3` and so on that is free.
fn name_for_copy(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok());
    let stem = numbered.map_or(name, |(stem, _)| stem);
    (2..).map(|number| format!("{stem} {number}")).find(|name| !is_taken(name)).unwrap_or_default()
}
