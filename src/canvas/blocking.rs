//! Keeps paint from passing through walls.
//!
//! Paint spreads in straight lines from one point, the source. Each triangle near it casts a shadow:
//! the space behind four planes. Lists of tiles are split again and again, and each part keeps only
//! the shadows that touch its box, so most samples are never tested one by one. Where shadows far outnumber
//! tiles, as on a dense mesh, the samples are sorted by direction, and each small shadow looks up its own.

use glam::{Affine3A, DMat4, DVec3, Vec3, Vec3A};

use super::direction_grid::{DirectionBox, DirectionGrid};
use super::samples::{Cluster, Positions, Tile};
use super::shadow_volume::{ShadowVolume, weights_toward};
use super::{Instance, Members, PosedTiles, set_bits};
use crate::mesh::{Bounds, Ray};

/// How far the source is lifted back from a splat's center, in outer radii. From there it sees all
/// that the splat covers of a ball twice its size, so a curved surface does not block itself.
const LIFT: f32 = 0.35;
/// While the source is lifted, a surface within this many radii of the center counts as the one that was hit.
const SAME_SURFACE: f32 = 0.02;
/// How far behind a triangle its shadow starts, in radii, beyond the rounding of the samples.
const BIAS: f32 = 2e-4;
/// Sorting samples by direction pays only for more shadows than this, and than [`FEW_SHADOWS_PER_TILE`].
const FEW_SHADOWS: usize = 512;
const FEW_SHADOWS_PER_TILE: usize = 4;
/// The most tiles that are sorted at once, which keeps the grid in the cache.
const MAX_SORTED_TILES: usize = 1024;
/// A shadow that lies in the direction of more samples than this, for each sorted tile, is quicker to test
/// against boxes.
const CANDIDATES_PER_TILE: usize = 4;

/// The samples of one instance that a brush reaches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reached {
    pub slot: usize,
    pub cluster: Cluster,
    /// Those of the cluster's lanes that it paints.
    pub lanes: u64,
    /// Near the edge of a shadow, an index into [`ShadowEdges::visibilities`](super::ShadowEdges).
    pub edge: Option<u32>,
    /// In a pose, the index of their places in [`PosedTiles::positions`].
    pub posed: Option<u32>,
}

impl Reached {
    /// The lanes that face away or lie in a shadow.
    pub(super) fn hidden(&self) -> u64 {
        self.cluster.lanes & !self.lanes
    }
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

/// A triangle's shadow, in a space whose origin is the source and whose unit is the radius.
#[derive(Debug, Clone, Copy)]
struct Caster {
    shadow: ShadowVolume,
    directions: DirectionBox,
    slot: usize,
    /// Whether the triangle is the near side of a solid that may stand on another surface. Its shadow then
    /// starts a texel late on that surface.
    has_slack: bool,
    /// For an instance with an opacity, an index into [`Blocking::cut_outs`].
    cut_out: Option<u32>,
}

/// The triangle of a [`Caster`] that may have holes.
#[derive(Debug, Clone, Copy)]
struct CutOut {
    triangle: u32,
    corners: [Vec3A; 3],
}

/// Working memory.
#[derive(Debug, Default)]
pub(crate) struct Blocking {
    casters: Vec<Caster>,
    cut_outs: Vec<CutOut>,
    /// The shadow of each caster, in the space of the mesh that is being shaded.
    shadows: Vec<ShadowVolume>,
    /// A stack of lists, each of the casters whose shadows touch a box.
    touching: Vec<u32>,
    grid: DirectionGrid,
}

/// The mesh that is being shaded.
struct Receiver<'a> {
    members: &'a Members,
    tiles: &'a [Tile],
    posed: &'a PosedTiles,
    local_from_mesh: Affine3A,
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
        self.cut_outs.clear();
        source.visit(members, region, |slot| {
            let (first, needs_exits) =
                (self.casters.len(), !is_apart(members, slot, lifted, reached));
            if !self.cast(members, slot, (source, local_from_world), needs_exits) {
                self.casters.truncate(first);
                self.cast(members, slot, (source, local_from_world), true);
            }
        });
        if self.casters.is_empty() {
            return;
        }

        for reached in reached.chunk_by_mut(|a, b| a.slot == b.slot) {
            let (slot, instance) = (reached[0].slot, &members[reached[0].slot]);
            let Some(placement) = &instance.placement else { continue };
            let tiles = &placement.mesh.samples.tiles;
            let local_from_mesh = from_mesh(local_from_world, instance);
            let step = |reached: &Reached| tiles[reached.cluster.tile].step;
            let rounding = reached.iter().map(step).fold(Vec3::ZERO, Vec3::max)
                + f32::EPSILON * instance.geometry.bounds().size();
            // The rounding of posed vertices depends on their posed coordinates, which can be far larger than at rest.
            let rounding = instance.pose.as_ref().map_or(rounding, |pose| {
                let Bounds { min, max } = pose.loose_bounds();
                4.0 * f32::EPSILON * min.abs().max(max.abs())
            });
            // Instances that are meant to be coplanar are so only to within the rounding of their transforms.
            let placing = 2.0 * f32::EPSILON * center.length() / radius;
            let bias = BIAS + placing + (local_from_mesh.matrix3.abs() * rounding).length();
            // Paint runs a texel under a solid that stands on the surface, so that filtering leaves no
            // bare strip at its foot. The solid's far side still stops it.
            let texel = placement.mesh.spacing(instance.world_from_object) / radius;
            self.shadows.clear();
            self.shadows.extend(self.casters.iter().map(|caster| {
                let slack = if caster.has_slack && caster.slot != slot { texel } else { 0.0 };
                caster.shadow.in_mesh(local_from_mesh, bias + slack)
            }));
            self.touching.clear();
            self.touching.extend(0..self.casters.len() as u32);
            self.shade((0, true), &Receiver { members, tiles, posed, local_from_mesh }, reached);
        }
    }

    /// Adds the shadows of an instance's triangles within a source's extent. Without `needs_exits` it
    /// leaves out those through which paint would leave the solid, and returns false if that is unsafe.
    fn cast(
        &mut self,
        members: &Members,
        slot: usize,
        (source, local_from_world): (&Source, DMat4),
        needs_exits: bool,
    ) -> bool {
        let mut is_complete = true;
        let instance = &members[slot];
        let (solid, center) = (instance.geometry.solid(), instance.geometry.bounds().center());
        let local_from_mesh = from_mesh(local_from_world, instance);
        let is_own_solid = solid.is_own();
        let is_mirrored = local_from_mesh.matrix3.determinant() < 0.0;
        let middle = local_from_world.transform_point3(source.center.as_dvec3()).as_vec3a();
        let extent = 1.01 * source.extent / source.radius;
        let region = Bounds::of([source.center]).grown(source.extent);
        instance.triangles_in(region, |triangle, [a, b, c]| {
            let local = |corner: Vec3| local_from_mesh.transform_point3a((corner - center).into());
            let corners @ [a, b, c] = [local(a), local(b), local(c)];
            let nearest = middle.max(a.min(b).min(c)).min(a.max(b).max(c));
            if nearest.distance_squared(middle) > extent * extent {
                return;
            }
            let normal = (b - a).cross(c - a);
            let (distance, length2) = (normal.dot(a), normal.length_squared());
            if !length2.is_normal() {
                return;
            }
            // A triangle whose plane holds the source is seen edge-on. The source may even lie on it.
            if distance * distance <= BIAS * BIAS * length2 {
                is_complete = needs_exits;
                return;
            }
            let (is_turned, is_solid) = match is_own_solid {
                true => (false, true),
                false => (solid.is_turned(triangle), solid.shell_of(triangle).is_some()),
            };
            let is_mirrored = is_mirrored != instance.posed_mesh().mirrors(triangle);
            let shows_front = (distance < 0.0) != is_mirrored;
            if !shows_front && instance.single_sided.lets_paint_through(solid, triangle) {
                return;
            }
            let faces_source = shows_front != is_turned;
            if needs_exits || faces_source || !is_solid {
                let cut_out = instance.opacity.is_some().then(|| {
                    self.cut_outs.push(CutOut { triangle, corners });
                    self.cut_outs.len() as u32 - 1
                });
                self.casters.push(Caster {
                    cut_out,
                    shadow: ShadowVolume::new(corners, normal, distance),
                    directions: DirectionBox::new(corners),
                    slot,
                    has_slack: needs_exits && faces_source && is_solid,
                });
            }
        });
        is_complete
    }

    /// Applies the shadows that `self.touching` lists from `first` on. `may_sort` is false once the small
    /// ones have been taken off that list.
    fn shade(
        &mut self,
        (first, may_sort): (usize, bool),
        receiver: &Receiver,
        reached: &mut [Reached],
    ) {
        let bounds = reached.iter().fold(Bounds::EMPTY, |all, one| all.union(one.cluster.bounds));
        let (center, half_size, end) = (bounds.center(), 0.5 * bounds.size(), self.touching.len());
        self.touching.extend_from_within(first..);
        let (list, mut count, mut is_hidden) = (&mut self.touching[end..], 0, false);
        for at in 0..list.len() {
            let shadow = &self.shadows[list[at] as usize];
            let (middle, spread) = (shadow.depths(center), shadow.spread(half_size));
            if middle.cmpgt(spread).all() {
                is_hidden |= self.casters[list[at] as usize].cut_out.is_none();
            }
            list[count] = list[at];
            count += usize::from(middle.cmpge(-spread).all());
        }
        self.touching.truncate(end + count);
        if is_hidden {
            reached.iter_mut().for_each(|one| one.lanes = 0);
        } else {
            let sorts = may_sort
                && count > FEW_SHADOWS.max(FEW_SHADOWS_PER_TILE * reached.len())
                && reached.len() <= MAX_SORTED_TILES;
            if sorts {
                self.apply_small_shadows(end, receiver, reached);
            }
            match reached {
                _ if self.touching.len() == end => {}
                [one] => one.lanes = self.lit_lanes(&self.touching[end..], receiver, one),
                _ => {
                    let parts = reached.chunks_mut(reached.len().div_ceil(4));
                    parts.for_each(|part| self.shade((end, may_sort && !sorts), receiver, part));
                }
            }
        }
        self.touching.truncate(end);
    }

    /// Of the shadows that `self.touching` lists from `first` on, applies those that lie in the direction of few
    /// samples, and takes them off the list.
    fn apply_small_shadows(&mut self, first: usize, receiver: &Receiver, reached: &mut [Reached]) {
        for (index, one) in reached.iter().enumerate() {
            self.grid.add(index, (&receiver.positions(one), one.lanes), &receiver.local_from_mesh);
        }
        self.grid.sort();
        let (most_candidates, mut end) = (CANDIDATES_PER_TILE * reached.len(), first);
        for at in first..self.touching.len() {
            let index = self.touching[at] as usize;
            let (caster, shadow) = (&self.casters[index], self.shadows[index]);
            let rows = self.grid.within(caster.directions);
            let room =
                rows.clone().try_fold(most_candidates, |room, row| room.checked_sub(row.len()));
            if room.is_none() {
                self.touching[end] = index as u32;
                end += 1;
                continue;
            }
            rows.flatten().for_each(|sample| {
                if shadow.hides(sample.position) && self.stops(caster, receiver, sample.position) {
                    let (index, lane) = sample.place();
                    reached[index].lanes &= !(1 << lane);
                }
            });
        }
        self.touching.truncate(end);
    }

    /// The lanes of a cluster that lie in the shadow of none of these casters.
    fn lit_lanes(&self, casters: &[u32], receiver: &Receiver, reached: &Reached) -> u64 {
        let (bounds, mut lanes) = (reached.cluster.bounds, reached.lanes);
        let (positions, bounds) =
            (receiver.positions(reached), (bounds.center(), 0.5 * bounds.size()));
        let [xs, ys, zs] = &positions;
        for &index in casters {
            if lanes == 0 {
                break;
            }
            let caster = &self.casters[index as usize];
            let mut hidden = self.shadows[index as usize].hidden(&positions, lanes, bounds);
            if caster.cut_out.is_some() {
                let is_stopped = |&lane: &usize| {
                    self.stops(caster, receiver, Vec3::new(xs[lane], ys[lane], zs[lane]))
                };
                hidden = set_bits(hidden).filter(is_stopped).map(|lane| 1 << lane).sum();
            }
            lanes &= !hidden;
        }
        lanes
    }

    /// Whether a caster has no hole on the line from the source to a point of the receiver's mesh.
    #[inline]
    fn stops(&self, caster: &Caster, receiver: &Receiver, point: Vec3) -> bool {
        caster.cut_out.is_none_or(|index| {
            let CutOut { triangle, corners } = self.cut_outs[index as usize];
            let point = receiver.local_from_mesh.transform_point3a(point.into());
            receiver.members[caster.slot].is_opaque(triangle, weights_toward(corners, point))
        })
    }
}

impl Receiver<'_> {
    #[inline]
    fn positions(&self, reached: &Reached) -> Positions {
        match reached.posed {
            Some(index) => self.posed.positions[index as usize],
            None => self.tiles[reached.cluster.tile].positions(),
        }
    }
}

/// Whether an instance is a closed solid that neither holds the source nor touches another instance that
/// is reached. Paint then has to enter it before it can leave it, so half of its shadows are enough.
fn is_apart(members: &Members, slot: usize, source: DVec3, reached: &[Reached]) -> bool {
    /// For fewer triangles, finding out costs more than it saves.
    const FEW: usize = 32;
    let instance @ Instance { geometry, world_from_object, pose, opacity, .. } = &members[slot];
    let is_plain = pose.is_none() && opacity.is_none();
    if geometry.triangles().len() <= FEW || !is_plain || !geometry.is_closed() {
        return false;
    }
    let bounds = instance.bounds();
    let touches = |reached: &[Reached]| {
        let other = &members[reached[0].slot];
        let texel = other.placement.as_ref().map(|it| it.mesh.spacing(other.world_from_object));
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

/// The same transform for points that are relative to the center of an instance's mesh.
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
            instance.posed_mesh().for_each_hit(instance.world_from_object, ray, |hit| {
                let is_outward = hit.front == solid.is_turned(hit.triangle);
                let leaves_solid = is_outward && solid.shell_of(hit.triangle).is_some();
                let is_opaque = instance.is_opaque(hit.triangle, hit.barycentrics.as_dvec3());
                // The ray runs against the paint, which meets a back where the ray meets a front.
                let is_passed =
                    hit.front && instance.single_sided.lets_paint_through(solid, hit.triangle);
                if hit.distance > SAME_SURFACE * self.radius
                    && !leaves_solid
                    && is_opaque
                    && !is_passed
                {
                    lift = lift.min(0.5 * hit.distance);
                }
            });
        });
        lift
    }
}
