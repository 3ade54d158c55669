//! Turns splats and fades into operations on the tiles that they touch.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use prefetch_index::prefetch_index;

use super::Level;
use crate::canvas::{Instance, Placement, Reached, Source, check_transform, set_bits};
use crate::gpu::lock;
use crate::ink::Splat;
use crate::ink::batch::{Recipient, TilePart};
use crate::ink::paint_op::{self, BORDER_TEXELS, PaintOp};
use crate::mesh::Bounds;
use crate::{Error, Result};

/// The most tiles that the splats waiting for frames may touch, each counted once per splat.
/// A splat over the whole of a 1024 by 1024 atlas touches about 16,384. A tile at the edge of a shadow
/// counts as 5, and one in a pose as 49.
pub const MAX_WAITING_TILES: usize = 1 << 24;
/// The most points along a blocked stroke from which lines of sight are tested.
const MAX_SOURCES: f32 = 64.0;
/// A splat on more clusters than this is queued in parts, so that no batch outgrows a storage buffer.
const MAX_CLUSTERS: usize = 1 << 15;

impl Level {
    /// Throws a splat at every member that it touches. If it is [blocked](Splat::blocked), every
    /// member stops it, also one that takes no ink.
    ///
    /// # Errors
    /// If a value is out of range or not finite, or more than [`MAX_WAITING_TILES`] wait for a frame.
    pub fn splat(&mut self, splat: &Splat) -> Result<()> {
        self.throw(splat, None)
    }

    /// Throws a splat at one member, as if there were no others.
    ///
    /// # Errors
    /// As for [`Level::splat`], or if the level has no such member.
    pub fn splat_member(&mut self, id: u64, splat: &Splat) -> Result<()> {
        self.throw(splat, Some(self.slot_of(id)?))
    }

    /// Throws a splat at the only instance, which is moving, under a transform of its own. If it lands, the instance
    /// is scored under that transform from now on.
    pub(in crate::ink) fn splat_under(
        &mut self,
        slot: usize,
        transform: Mat4,
        splat: &Splat,
    ) -> Result<()> {
        check_transform(transform)?;
        self.members.set_transform(slot, transform);
        self.throw(splat, Some(slot))?;
        if self.scored_under == Some(transform) {
            return Ok(());
        }
        let Some(placement) = &self.members[slot].placement else { return Ok(()) };
        let ((_, volume), samples) =
            (PaintOp::splat(&placement.mesh, transform, splat), &placement.mesh.samples);
        let lands = |Reached { cluster, lanes, posed, .. }: &Reached| {
            let position = |lane| match *posed {
                Some(index) => {
                    self.posed.positions[index as usize].each_ref().map(|axis| axis[lane]).into()
                }
                None => samples.tiles[cluster.tile].position(lane),
            };
            set_bits(*lanes).any(|lane| volume.contains(position(lane)))
        };
        if self.reached.iter().any(lands) {
            lock(&self.scores).follow(slot, transform);
            self.scored_under = Some(transform);
        }
        Ok(())
    }

    /// A box that holds every member that a splat can paint or be blocked by, apart from its drip.
    pub(crate) fn reach_of(&self, splat: &Splat) -> Bounds {
        Bounds::of([splat.start(), splat.center])
            .grown(splat.extent() + BORDER_TEXELS / self.density)
    }

    pub(super) fn check_room(&self) -> Result<()> {
        let what = "the number of tiles under the splats that wait for a frame";
        Error::check_limit(what, self.engine.waiting_work(), MAX_WAITING_TILES as u64)
    }

    pub(super) fn noise_from_mesh(&self, slot: usize) -> [Vec4; 3] {
        let per_grain = Affine3A::from_scale(Vec3::splat(self.checked_style.field.grain.recip()));
        paint_op::rows(per_grain * self.noise_spaces[slot])
    }

    /// Queues a splat for one member or for all, and leaves what it has reached in `self.reached`.
    pub(super) fn throw(&mut self, splat: &Splat, only: Option<usize>) -> Result<()> {
        splat.check()?;
        self.check_room()?;
        self.reached.clear();
        self.facing_away.clear();
        self.ops.clear();
        self.posed.positions.clear();
        // The farthest that a touched texel can lie from the splat's line.
        let mut extent = splat.extent();
        let region = self.reach_of(splat);
        let mut reach_into = |slot: usize| {
            let instance @ Instance { placement: Some(placement), world_from_object, pose, .. } =
                &self.members[slot]
            else {
                return;
            };
            let mesh = &*placement.mesh;
            let (op, volume) = PaintOp::splat(mesh, *world_from_object, splat);
            extent = extent.max(splat.extent() + volume.margin * splat.outer);
            let (first, reached) = (self.reached.len(), &mut self.reached);
            let travel = splat.direction_in(*world_from_object);
            // With no direction every sample takes paint, which leaves the choice to `facing_lanes`.
            let direction = if instance.single_sided.changes_facing { Vec3::ZERO } else { travel };
            match pose {
                Some(pose) => self.posed.reach((slot, mesh, pose), (&volume, direction), reached),
                None => mesh.samples.visit(&volume, |&cluster| {
                    prefetch_index(&mesh.corners, cluster.tile);
                    let lanes = mesh.samples.facing(&cluster, direction);
                    let list = if lanes == 0 { &mut self.facing_away } else { &mut *reached };
                    list.push(Reached { slot, cluster, lanes, edge: None, posed: None });
                }),
            }
            if direction != travel {
                let own = reached[first..].iter_mut();
                own.for_each(|it| it.lanes = instance.facing_lanes(&it.cluster, travel));
            }
            if reached.len() > first {
                self.ops.push((slot, op));
            }
        };
        match only {
            Some(slot) => reach_into(slot),
            None => self.members.visit(region, reach_into),
        }
        if self.reached.is_empty() {
            return Ok(());
        }
        if splat.is_blocked() {
            self.block(splat, extent, only);
        }
        if !splat.erase {
            self.reached.append(&mut self.facing_away);
            self.shadow_edges.find(&self.members, &mut self.reached);
        }
        self.reached.retain(|reached| reached.lanes != 0);
        self.queue(splat);
        if splat.drip > 0.0 && !splat.erase {
            self.start_drip(splat, only);
        }
        Ok(())
    }

    /// A stroke spreads from all along its line, so each cluster gets the source that is nearest to it.
    fn block(&mut self, splat: &Splat, extent: f32, only: Option<usize>) {
        let (start, line) = (splat.start(), splat.center - splat.start());
        let segments = (line.length() / splat.outer).ceil().min(MAX_SOURCES);
        let members = &self.members;
        let source_of = |Reached { slot, cluster, .. }: &Reached| {
            let Instance { geometry, world_from_object, .. } = &members[*slot];
            let point = world_from_object
                .transform_point3(geometry.bounds().center() + cluster.bounds.center());
            ((point - start).dot(line) / line.length_squared() * segments)
                .round()
                .clamp(0.0, segments) as u32
        };
        let direction = splat.direction.map_or(Vec3::ZERO, Vec3::normalize_or_zero);
        let source = Source { center: splat.center, direction, radius: splat.outer, extent, only };
        if segments == 0.0 {
            return self.blocking.block((members, &self.posed), &source, &mut self.reached);
        }
        self.reached.sort_unstable_by_key(|reached| {
            (source_of(reached), reached.slot, reached.cluster.tile)
        });
        for reached in self.reached.chunk_by_mut(|a, b| source_of(a) == source_of(b)) {
            let center = start + line * (source_of(&reached[0]) as f32 / segments);
            let width = |Reached { slot, cluster, .. }: &Reached| {
                cluster.bounds.transformed(members[*slot].world_from_object).size().length()
            };
            let extent =
                extent + line.length() / segments + reached.iter().map(width).fold(0.0, f32::max);
            self.blocking.block(
                (members, &self.posed),
                &Source { center, extent, ..source },
                reached,
            );
        }
    }

    fn queue(&mut self, splat: &Splat) {
        let field = self.checked_style.field;
        self.ops.sort_unstable_by_key(|&(slot, _)| slot);
        let of_instances = self.reached.chunk_by(|a, b| a.slot == b.slot);
        for reached in of_instances.flat_map(|reached| reached.chunks(MAX_CLUSTERS)) {
            let slot = reached[0].slot;
            let Instance { placement: Some(placement), added, .. } = &self.members[slot] else {
                continue;
            };
            let (_, mut op) = self.ops[self.ops.partition_point(|it| it.0 < slot)];
            op.noise_from_mesh = self.noise_from_mesh(slot);
            self.engine.paint(
                |batch| batch.accepts(field),
                |batch, tiles| {
                    batch.field = field;
                    op.stamp = splat.bitmap().map_or([0; 2], |bitmap| batch.stamps.add(bitmap));
                    for target in reached.iter().map(|it| placement.tile(it.cluster.tile)) {
                        prefetch_index(&self.job_of_tile, target);
                        prefetch_index(&tiles.max_amounts, target);
                        tiles.generations.prefetch(target);
                    }
                    let part = |&Reached { cluster, lanes, edge, posed, .. }: &Reached| {
                        let (tile, target) = (cluster.tile, placement.tile(cluster.tile));
                        if splat.erase && tiles.max_amounts[target] == 0 {
                            return None;
                        }
                        tiles.generations.mark(target);
                        tiles.max_amounts[target] = u8::MAX;
                        let visibility =
                            edge.map(|at| &self.shadow_edges.visibilities[at as usize]);
                        let positions = posed.map(|at| &self.posed.positions[at as usize]);
                        Some(TilePart { tile, target, lanes, visibility, positions })
                    };
                    let recipient = Recipient { slot, added: *added };
                    batch.push(
                        op,
                        (recipient, placement),
                        &mut self.job_of_tile,
                        reached.iter().filter_map(part),
                    );
                },
            );
        }
    }

    /// Lowers the amount of all the ink by `steps` 255ths.
    pub(super) fn fade(&mut self, steps: u8) {
        let painted = self.tile_owners.iter().zip(&self.engine.tiles.max_amounts);
        self.selected.clear();
        self.selected
            .extend(painted.filter_map(|(owner, &max_amount)| owner.filter(|_| max_amount > 0)));
        self.fade_selected(|_| steps);
    }

    /// Takes all the ink from one instance.
    pub(super) fn clear(&mut self, slot: usize) {
        let tiles = self.members[slot].placement.iter().flat_map(Placement::tiles);
        let painted = tiles.filter(|&(_, target)| self.engine.tiles.max_amounts[target] > 0);
        self.selected.clear();
        self.selected.extend(painted.map(|(tile, _)| (slot as u32, tile as u32)));
        self.fade_selected(|_| u8::MAX);
    }

    /// Fades the tiles in `self.selected`, each by the steps for its instance.
    pub(super) fn fade_selected(&mut self, steps: impl Fn(&Instance) -> u8) {
        let field = self.checked_style.field;
        self.selected.sort_unstable();
        for selected in self.selected.chunk_by(|a, b| a.0 == b.0) {
            let slot = selected[0].0 as usize;
            let instance = &self.members[slot];
            let Some(placement) = &instance.placement else { continue };
            let steps = steps(instance);
            let op =
                PaintOp { noise_from_mesh: self.noise_from_mesh(slot), ..PaintOp::fade(steps) };
            self.engine.paint(
                |batch| batch.accepts(field),
                |batch, tiles| {
                    batch.field = field;
                    let part = |&(_, tile): &(u32, u32)| {
                        let (tile, target) = (tile as usize, placement.tile(tile as usize));
                        tiles.generations.mark(target);
                        tiles.max_amounts[target] = tiles.max_amounts[target].saturating_sub(steps);
                        let lanes = placement.mesh.samples.tiles[tile].used;
                        TilePart { tile, target, lanes, ..TilePart::default() }
                    };
                    let recipient = Recipient { slot, added: instance.added };
                    batch.push(
                        op,
                        (recipient, placement),
                        &mut self.job_of_tile,
                        selected.iter().map(part),
                    );
                },
            );
        }
    }
}
