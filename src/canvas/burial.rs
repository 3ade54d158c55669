//! Finds surface that nobody can see or paint, because it lies inside a solid or against one.
//!
//! A point is buried if a point just outside its surface lies inside another solid. Where the faces
//! of two solids lie flush, that point is in the open for both, and one just inside lies in the other.
//! Such a place counts once.
//!
//! A [room](super::SingleSided::rooms) is empty space, and what the mesh's solid takes for its cavities is the furniture.
//! A room buries only the faces of solids that are pressed against its walls.

use glam::{Mat4, Vec3};

use super::samples::{Cluster, Samples, centered_corners};
use super::{AreaScale, Instance, Members, set_bits};
use crate::mesh::{Bounds, Geometry, Solid};

/// How far those points lie from the surface within one mesh, as a fraction of the mesh's diagonal.
const OFFSET_IN_MESH: f32 = 1e-4;
/// The same between instances, as a fraction of the distance between samples.
const OFFSET_IN_LEVEL: f32 = 0.1;

/// A mesh's solid, of which some shells are rooms.
#[derive(Clone, Copy)]
struct Matter<'a> {
    solid: Solid<'a>,
    rooms: &'a [u32],
}

impl<'a> Matter<'a> {
    fn of(instance: &'a Instance) -> Self {
        Self { solid: instance.geometry.solid(), rooms: &instance.single_sided.rooms }
    }

    fn is_room(self, shell: u32) -> bool {
        self.rooms.binary_search(&shell).is_ok()
    }

    /// The shell of matter that a shell bounds: itself, or for a cavity the one around it. A room bounds none.
    fn body_of(self, shell: u32) -> Option<u32> {
        let outer = self.solid.shells()[shell as usize].cavity_of;
        Some(outer.filter(|&it| !self.is_room(it)).unwrap_or(shell)).filter(|&it| !self.is_room(it))
    }

    /// Whether a point is inside any body but `ignored`.
    fn contains(self, point: Vec3, ignored: Option<u32>) -> bool {
        let mut depth = 0;
        self.solid.shells_near(Bounds::of([point]), |shell| {
            let body = self.body_of(shell);
            if body.is_some() && body != ignored && self.solid.encloses(shell, point) {
                depth += if body == Some(shell) { 1 } else { -1 };
            }
        });
        depth > 0
    }

    /// Whether a face of a body is pressed against the wall of a room, given a point in front of it and one behind.
    fn is_against_wall(self, in_front: Vec3, behind: Vec3) -> bool {
        let is_in_room = |point: Vec3| {
            let mut is_inside = false;
            self.solid.shells_at(point, |shell| is_inside |= self.is_room(shell));
            is_inside
        };
        !self.rooms.is_empty() && !is_in_room(in_front) && is_in_room(behind)
    }
}

/// How much the area at a point of a triangle counts, given the other shells of its own mesh, of which some are
/// `rooms`: 0 if it is buried, a half if it lies flush with another face, and otherwise 1.
pub(crate) fn exposure(geometry: &Geometry, rooms: &[u32], triangle: u32, point: Vec3) -> f64 {
    let solid = geometry.solid();
    let (matter, shell) = (Matter { solid, rooms }, solid.shell_of(triangle));
    if solid.shells().len() <= usize::from(shell.is_some()) {
        return 1.0;
    }
    let [a, b, c] = centered_corners(geometry, triangle);
    let front = (b - a).cross(c - a).normalize_or_zero().as_vec3();
    // A room and its furniture face as they are wound.
    let outer = shell.map(|it| solid.shells()[it as usize].cavity_of.unwrap_or(it));
    let is_turned = solid.is_turned(triangle) && outer.is_some_and(|it| !matter.is_room(it));
    let distance = OFFSET_IN_MESH * geometry.bounds().size().length();
    let offset = front * if is_turned { -distance } else { distance };
    let (in_front, behind) = (point + offset, point - offset);
    let body = shell.and_then(|shell| matter.body_of(shell));
    if matter.contains(in_front, body) || body.is_some() && matter.is_against_wall(in_front, behind)
    {
        0.0
    } else if body.is_some() && matter.contains(behind, body) {
        0.5
    } else {
        1.0
    }
}

/// The [`exposure`] that all instances of a mesh share, whether or not its inside-out shells are rooms to them. It
/// is 0 only if the point is buried in both cases, and [`bury_by_sides`] does the rest.
pub(super) fn shared_exposure(geometry: &Geometry, triangle: u32, point: Vec3) -> f64 {
    let as_solids = exposure(geometry, &[], triangle, point);
    let as_rooms = match geometry.solid().inside_out_shells() {
        [] => as_solids,
        shells => exposure(geometry, shells, triangle, point),
    };
    [as_solids, as_rooms].into_iter().filter(|&it| it > 0.0).reduce(f64::min).unwrap_or(0.0)
}

/// Clears the bits of `exposed` for the samples whose burial depends on which triangles are single-sided: the
/// hull of an outline, and what lies in or against a shell that is inside out.
pub(super) fn bury_by_sides(instance: &Instance, samples: &Samples, exposed: &mut [u64]) {
    let (geometry, sides) = (&instance.geometry, &instance.single_sided);
    let may_have_rooms = !geometry.solid().inside_out_shells().is_empty();
    if !may_have_rooms && !sides.has_hull() {
        return;
    }
    let center = geometry.bounds().center();
    for ((tile, triangles), lanes) in samples.tiles.iter().zip(&samples.triangles).zip(exposed) {
        let is_buried = |&lane: &usize| {
            let (triangle, point) = (triangles[lane], center + tile.position(lane));
            sides.is_hull(triangle)
                || may_have_rooms && exposure(geometry, &sides.rooms, triangle, point) == 0.0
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
    let (own, matter) = (Matter::of(instance), Matter::of(other));
    let other_from_world = other.world_from_object.as_dmat4().inverse();
    if matter.solid.is_empty() || !other_from_world.is_finite() {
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
            let (in_front, behind) = (point + offset, point - offset);
            let shell = own.solid.shell_of(samples.triangles[tile][lane]);
            matter.contains(in_front, None)
                || shell.is_some_and(|shell| !own.is_room(shell))
                    && (yields && matter.contains(behind, None)
                        || matter.is_against_wall(in_front, behind))
        };
        let mut is_crossed = false;
        other.geometry.for_each_triangle_in(region, |_, _| is_crossed = true);
        if is_crossed {
            exposed[tile] &= !set_bits(lanes).filter(is_buried).map(|lane| 1 << lane).sum::<u64>();
        } else if matter.contains(region.center(), None) {
            exposed[tile] &= !lanes;
        }
    }
}
