//! Keeps paint from passing through walls.
//!
//! Paint spreads in straight lines from one point, the source. Each triangle near it casts a shadow:
//! the space behind four planes. Lists of samples are halved again and again, and each half keeps
//! only the shadows that touch its box, so most samples are never tested one by one.

use glam::{Affine3A, DMat4, DVec3, Mat4, Vec3, Vec3A, Vec4};

use super::samples::{Patch, Positions, Tile};
use super::{Instance, Members, PosedTiles, set_bits};
use crate::mesh::{Bounds, Ray};

/// How far the source is lifted back from a splat's center, in outer radii. From there it sees all
/// that the splat covers of a ball twice its size, so a curved surface does not shade itself.
const LIFT: f32 = 0.35;
/// A surface that the lift meets within this many radii is the one that the splat has hit.
const SAME_SURFACE: f32 = 0.02;
/// How far behind a triangle its shadow starts, in radii, beyond the rounding of the samples.
const BIAS: f32 = 2e-4;
/// How far a shadow spreads sideways, in radians, so that none leaks through a joint.
const OVERLAP: f32 = 1e-5;

/// The samples of one instance that a brush reaches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reached {
    pub slot: usize,
    pub patch: Patch,
    /// In a pose, the index of their places in [`PosedTiles::positions`].
    pub posed: Option<u32>,
}

/// Where a splat spreads from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    /// Where it lands.
    pub center: Vec3,
    /// The unit vector along which it travels, or zero.
    pub direction: Vec3,
    /// Its outer radius.
    pub radius: f32,
    /// How far from the center it changes anything.
    pub extent: f32,
    /// The slot of the one instance that can stop it, or `None` for all.
    pub only: Option<usize>,
}

/// Four planes side by side. A point is in shadow if it lies on the positive side of them all.
#[derive(Debug, Clone, Copy)]
struct Shadow {
    normals: [Vec4; 3],
    offsets: Vec4,
}

/// A triangle's shadow, in a space whose origin is the source and whose unit is the radius.
#[derive(Debug, Clone, Copy)]
struct Caster {
    shadow: Shadow,
    slot: usize,
    /// Whether paint would enter a solid through the triangle, and that solid may stand on another surface.
    is_footed: bool,
}

/// Working memory.
#[derive(Debug, Default)]
pub(crate) struct Blocking {
    casters: Vec<Caster>,
    /// A stack of lists, each of the shadows that touch a box, in the space of its mesh.
    shadows: Vec<Shadow>,
}

impl Blocking {
    /// Clears the lanes of `reached` that have no clear line to the source.
    pub fn block(
        &mut self,
        (members, posed): (&Members, &PosedTiles),
        source: &Source,
        reached: &mut [Reached],
    ) {
        let Source { center, direction, radius, extent, .. } = *source;
        let lifted = center.as_dvec3() - (direction * source.lift(members)).as_dvec3();
        let scale = DMat4::from_scale(DVec3::splat(f64::from(radius).recip()));
        let local_from_world = scale * DMat4::from_translation(-lifted);
        let region = Bounds::of([center]).grown(extent);
        self.casters.clear();
        source.visit(members, region, |slot| {
            let (first, needs_exits) =
                (self.casters.len(), !is_apart(members, slot, lifted, reached));
            if !self.cast(members, slot, (region, local_from_world), needs_exits) {
                self.casters.truncate(first);
                self.cast(members, slot, (region, local_from_world), true);
            }
        });
        if self.casters.is_empty() {
            return;
        }

        for reached in reached.chunk_by_mut(|a, b| a.slot == b.slot) {
            let (slot, instance) = (reached[0].slot, &members[reached[0].slot]);
            let Some(placement) = &instance.placement else { continue };
            let tiles = &placement.layout.samples.tiles;
            let local_from_mesh = from_mesh(local_from_world, instance);
            let step = |reached: &Reached| tiles[reached.patch.tile].step;
            let rounding = reached.iter().map(step).fold(Vec3::ZERO, Vec3::max)
                + f32::EPSILON * instance.geometry.bounds().size();
            // A pose is rounded where it lies, and can be far larger than the mesh at rest.
            let rounding = instance.pose.as_ref().map_or(rounding, |pose| {
                let Bounds { min, max } = pose.loose_bounds();
                4.0 * f32::EPSILON * min.abs().max(max.abs())
            });
            // Neighbors that lie in one plane do so only as well as their places are rounded.
            let placing = 2.0 * f32::EPSILON * center.length() / radius;
            let bias = BIAS + placing + (local_from_mesh.matrix3.abs() * rounding).length();
            // Paint runs a texel under a solid that stands on the surface, so that filtering leaves no
            // bare strip at its foot. The solid's far side still stops it.
            let texel = placement.layout.spacing(instance.world_from_object) / radius;
            self.shadows.clear();
            self.shadows.extend(self.casters.iter().map(|caster| {
                let slack = if caster.is_footed && caster.slot != slot { texel } else { 0.0 };
                caster.shadow.in_mesh(local_from_mesh, bias + slack)
            }));
            self.shade(0, (tiles, posed), reached);
        }
    }

    /// Adds the shadows of an instance's triangles within a box of the world. Without `needs_exits` it
    /// leaves out those through which paint would leave the solid, and returns false if that is unsafe.
    fn cast(
        &mut self,
        members: &Members,
        slot: usize,
        (region, local_from_world): (Bounds, DMat4),
        needs_exits: bool,
    ) -> bool {
        let mut is_complete = true;
        let instance = &members[slot];
        let (solid, center) = (instance.geometry.solid(), instance.geometry.bounds().center());
        let local_from_mesh = from_mesh(local_from_world, instance);
        let is_mirrored = local_from_mesh.matrix3.determinant() < 0.0;
        instance.triangles_in(region, |triangle, corners| {
            let [a, b, c] = corners.map(|corner| local_from_mesh.transform_point3(corner - center));
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
            let distance = normal.dot(a);
            // A triangle whose plane holds the source is seen edge-on. The source may even lie on it.
            if distance.abs() <= BIAS {
                is_complete = needs_exits;
                return;
            }
            let faces_source = (distance < 0.0) ^ is_mirrored ^ solid.is_turned(triangle);
            let is_solid = solid.shell_of(triangle).is_some();
            if needs_exits || faces_source || !is_solid {
                let side = |from: Vec3, to| from.cross(to).normalize_or_zero().extend(0.0);
                let planes =
                    Mat4::from_cols(side(a, b), side(b, c), side(c, a), normal.extend(-distance));
                let [x, y, z, w] =
                    (planes * distance.signum()).transpose().to_cols_array_2d().map(Vec4::from);
                let shadow =
                    Shadow { normals: [x, y, z], offsets: w + Vec3::splat(OVERLAP).extend(0.0) };
                let is_footed = needs_exits && faces_source && is_solid;
                self.casters.push(Caster { shadow, slot, is_footed });
            }
        });
        is_complete
    }

    /// Applies the shadows from `first` on.
    fn shade(&mut self, first: usize, tiles: (&[Tile], &PosedTiles), reached: &mut [Reached]) {
        let bounds = reached.iter().fold(Bounds::EMPTY, |all, one| all.union(one.patch.bounds));
        let (center, half_size, end) = (bounds.center(), 0.5 * bounds.size(), self.shadows.len());
        for index in first..end {
            let shadow = self.shadows[index];
            let (middle, spread) = (shadow.depths(center), shadow.spread(half_size));
            if middle.cmpgt(spread).all() {
                reached.iter_mut().for_each(|one| one.patch.lanes = 0);
                return self.shadows.truncate(end);
            } else if middle.cmpge(-spread).all() {
                self.shadows.push(shadow);
            }
        }
        match reached {
            _ if self.shadows.len() == end => {}
            [Reached { patch, posed, .. }] => {
                let positions = match *posed {
                    Some(index) => &tiles.1.positions[index as usize],
                    None => &tiles.0[patch.tile].positions(),
                };
                for shadow in &self.shadows[end..] {
                    let crossing = shadow.depths(center).cmple(shadow.spread(half_size)).bitmask();
                    patch.lanes &= !shadow.hidden(positions, patch.lanes, crossing);
                }
            }
            _ => {
                let (low, high) = reached.split_at_mut(reached.len() / 2);
                self.shade(end, tiles, low);
                self.shade(end, tiles, high);
            }
        }
        self.shadows.truncate(end);
    }
}

/// Whether an instance is a closed solid that neither holds the source nor touches another instance that
/// is reached. Paint then has to enter it before it can leave it, so half of its shadows are enough.
fn is_apart(members: &Members, slot: usize, source: DVec3, reached: &[Reached]) -> bool {
    /// For fewer triangles, finding out costs more than it saves.
    const FEW: usize = 32;
    let instance @ Instance { geometry, world_from_object, pose, .. } = &members[slot];
    if geometry.triangles().len() <= FEW || pose.is_some() || !geometry.is_closed() {
        return false;
    }
    let bounds = instance.bounds();
    let touches = |reached: &[Reached]| {
        let other = &members[reached[0].slot];
        let texel = other.placement.as_ref().map(|it| it.layout.spacing(other.world_from_object));
        let is_near =
            other.pose.is_some() || other.bounds().grown(texel.unwrap_or(0.0)).touches(bounds);
        reached[0].slot != slot && is_near
    };
    let source = world_from_object.as_dmat4().inverse().transform_point3(source).as_vec3();
    source.is_finite()
        && !reached.chunk_by(|a, b| a.slot == b.slot).any(touches)
        && geometry.is_outward()
        && !geometry.solid().contains(source)
}

impl Shadow {
    /// The same shadow for points of a mesh, starting `bias` behind its triangle.
    fn in_mesh(self, local_from_mesh: Affine3A, bias: f32) -> Self {
        let along =
            |v: Vec3A| self.normals[0] * v.x + self.normals[1] * v.y + self.normals[2] * v.z;
        Self {
            normals: [0, 1, 2].map(|axis| along(local_from_mesh.matrix3.col(axis))),
            offsets: self.offsets + along(local_from_mesh.translation) - Vec4::W * bias,
        }
    }

    /// How far a point lies on the positive side of each plane.
    #[inline]
    fn depths(&self, point: Vec3) -> Vec4 {
        let [x, y, z] = self.normals;
        x * point.x + y * point.y + z * point.z + self.offsets
    }

    /// Those of `lanes` that lie on the positive side of each plane that has its bit in `planes`.
    #[inline]
    fn hidden(&self, positions: &Positions, mut lanes: u64, planes: u32) -> u64 {
        let [xs, ys, zs] = positions.each_ref().map(|axis| axis.as_chunks::<4>().0);
        for plane in set_bits(planes.into()) {
            if lanes == 0 {
                break;
            }
            let [x, y, z] = self.normals.map(|normals| Vec4::splat(normals[plane]));
            let (least, mut behind) = (Vec4::splat(-self.offsets[plane]), 0);
            for group in 0..xs.len() {
                let depths = x * Vec4::from(xs[group])
                    + y * Vec4::from(ys[group])
                    + z * Vec4::from(zs[group]);
                behind |= u64::from(depths.cmpge(least).bitmask()) << (4 * group);
            }
            lanes &= behind;
        }
        lanes
    }

    /// How much those depths can differ between the center of a box and the rest of it.
    #[inline]
    fn spread(&self, half_size: Vec3) -> Vec4 {
        let [x, y, z] = self.normals;
        x.abs() * half_size.x + y.abs() * half_size.y + z.abs() * half_size.z
    }
}

/// The same transform for points that are taken from the center of an instance's mesh.
fn from_mesh(from_world: DMat4, instance: &Instance) -> Affine3A {
    let center = DMat4::from_translation(instance.geometry.bounds().center().as_dvec3());
    Affine3A::from_mat4((from_world * instance.world_from_object.as_dmat4() * center).as_mat4())
}

impl Source {
    /// Visits the instances within a box that can stop it.
    fn visit(&self, members: &Members, region: Bounds, mut visit: impl FnMut(usize)) {
        match self.only {
            Some(slot) => visit(slot),
            None => members.visit(region, visit),
        }
    }

    /// How far back from the center paint spreads from. That stops halfway to a surface which is in the
    /// way, but it does leave a solid in which the center lies.
    fn lift(&self, members: &Members) -> f32 {
        let mut lift = LIFT * self.radius;
        let ray = Ray { origin: self.center, direction: -self.direction };
        self.visit(members, Bounds::of([self.center, ray.at(2.0 * lift)]), |slot| {
            let instance = &members[slot];
            let solid = instance.geometry.solid();
            instance.standing().for_each_hit(instance.world_from_object, ray, |hit| {
                let is_outward = hit.front == solid.is_turned(hit.triangle);
                let leaves_solid = is_outward && solid.shell_of(hit.triangle).is_some();
                if hit.distance > SAME_SURFACE * self.radius && !leaves_solid {
                    lift = lift.min(0.5 * hit.distance);
                }
            });
        });
        lift
    }
}
