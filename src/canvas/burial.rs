//! Finds surface that nobody can see or paint, because it lies inside a solid or against one.
//!
//! A point is buried if a point just outside its surface lies inside another solid. Where the faces
//! of two solids lie flush, that point is in the open for both, and one just inside lies in the other.
//! Such a place counts once.

use glam::{Mat4, Vec3};

use super::samples::{Cluster, Samples, centered_corners};
use super::{AreaScale, Instance, Members, SingleSided, set_bits};
use crate::mesh::{Bounds, Geometry};

/// How far those points lie from the surface within one mesh, as a fraction of the mesh's diagonal.
const OFFSET_IN_MESH: f32 = 1e-4;
/// The same between instances, as a fraction of the distance between samples.
const OFFSET_IN_LEVEL: f32 = 0.1;

/// How much the area at a point of a triangle counts, given the other shells of its own mesh: 0 if
/// it is buried, a half if it lies flush with another face, and otherwise 1. If the mesh `is_room`, the open
/// surfaces within it are in view.
pub(crate) fn exposure(geometry: &Geometry, is_room: bool, triangle: u32, point: Vec3) -> f64 {
    let solid = geometry.solid();
    let own = solid.shell_of(triangle);
    if solid.shells().len() <= usize::from(own.is_some()) || is_room && own.is_none() {
        return 1.0;
    }
    let [a, b, c] = centered_corners(geometry, triangle);
    let front = (b - a).cross(c - a).normalize_or_zero().as_vec3();
    let outward = if solid.is_turned(triangle) { -front } else { front };
    let offset = outward * OFFSET_IN_MESH * geometry.bounds().size().length();
    let Some(shell) = own else { return f64::from(!solid.contains(point + offset)) };
    let shell = solid.shells()[shell as usize].cavity_of.unwrap_or(shell);
    if solid.contains_without(shell, point + offset) {
        0.0
    } else if solid.contains_without(shell, point - offset) {
        0.5
    } else {
        1.0
    }
}

/// Clears the bits of `exposed` for the samples whose burial depends on which triangles are single-sided: the
/// hull of an outline, if that is single-sided, and the open surfaces within a solid that is inside out, unless
/// that is a room. The samples' weights cannot leave these out, because all instances of a mesh share them.
pub(super) fn bury_by_sides(instance: &Instance, samples: &Samples, exposed: &mut [u64]) {
    let (geometry, solid) = (&instance.geometry, instance.geometry.solid());
    let SingleSided { is_room, has_hull, .. } = instance.single_sided;
    let buries_open = solid.is_inside_out() && !is_room;
    if !buries_open && !has_hull {
        return;
    }
    let center = geometry.bounds().center();
    for ((tile, triangles), lanes) in samples.tiles.iter().zip(&samples.triangles).zip(exposed) {
        let is_buried = |&lane: &usize| {
            let (triangle, point) = (triangles[lane], center + tile.position(lane));
            let is_open = || solid.shell_of(triangle).is_none();
            has_hull && solid.hull().binary_search(&triangle).is_ok()
                || buries_open && is_open() && exposure(geometry, false, triangle, point) == 0.0
        };
        *lanes &= !set_bits(*lanes).filter(is_buried).map(|lane| 1 << lane).sum::<u64>();
    }
}

/// How far from an instance another one can lie, and still bury a part of it.
pub(super) fn reach_of(instance: &Instance) -> f32 {
    let mesh = instance.placement.as_ref().map(|placement| &placement.mesh);
    mesh.map_or(0.0, |mesh| OFFSET_IN_LEVEL * mesh.spacing(instance.world_from_object))
}

/// Clears the bits of `exposed` for the samples of an instance that any other instance buries.
pub(super) fn bury_under_others(
    members: &Members,
    slot: usize,
    samples: &Samples,
    exposed: &mut [u64],
) {
    let instance = &members[slot];
    if !instance.is_moving {
        members.visit(instance.bounds().grown(reach_of(instance)), |other| {
            if other != slot && !members[other].is_moving {
                bury(instance, samples, &members[other], exposed);
            }
        });
    }
}

/// [`bury_under_others`] for one other instance.
fn bury(instance: &Instance, samples: &Samples, other: &Instance, exposed: &mut [u64]) {
    let solid = other.geometry.solid();
    let other_from_world = other.world_from_object.as_dmat4().inverse();
    if solid.is_empty() || other.single_sided.is_room || !other_from_world.is_finite() {
        return;
    }
    let center = Mat4::from_translation(instance.geometry.bounds().center());
    let world_from_mesh = instance.world_from_object.as_dmat4() * center.as_dmat4();
    let other_from_mesh = (other_from_world * world_from_mesh).as_mat4();
    let world_normal = AreaScale::cofactors(instance.world_from_object);
    let other_from_world = other_from_world.as_mat4();
    let reach = reach_of(instance);
    let longest_offset = Bounds::of([Vec3::ZERO]).grown(reach).transformed(other_from_world).size();
    // Of two solids that lie flush, the one with the lesser id keeps the place.
    let yields = other.id < instance.id;

    for &Cluster { tile, lanes, bounds, .. } in &samples.clusters {
        let Bounds { min, max } = bounds.transformed(other_from_mesh);
        let region = Bounds { min: min - longest_offset, max: max + longest_offset };
        if !region.touches(other.geometry.bounds()) {
            continue;
        }
        let is_buried = |&lane: &usize| {
            let point = other_from_mesh.transform_point3(samples.tiles[tile].position(lane));
            let normal = world_normal * instance.shown_normal(samples, tile, lane).as_dvec3();
            let offset = normal.normalize_or_zero().as_vec3() * reach;
            let offset = other_from_world.transform_vector3(offset);
            let is_solid = instance.geometry.solid().shell_of(samples.triangles[tile][lane]);
            solid.contains(point + offset)
                || yields && is_solid.is_some() && solid.contains(point - offset)
        };
        let mut is_crossed = false;
        other.geometry.for_each_triangle_in(region, |_, _| is_crossed = true);
        if is_crossed {
            exposed[tile] &= !set_bits(lanes).filter(is_buried).map(|lane| 1 << lane).sum::<u64>();
        } else if solid.contains(region.center()) {
            exposed[tile] &= !lanes;
        }
    }
}
