//! Scores, and whose ink is where. None of these waits: each answers as of the newest finished frame.

use std::sync::MutexGuard;

use glam::{Mat4, Vec3};

use super::Level;
use crate::canvas::{BrushVolume, PosedMesh, Score, Scores, TEAMS, TileResult, Zone};
use crate::gpu::lock;
use crate::mesh::{Bounds, Hit, Ray};

impl Level {
    /// The area of all members, and each team's part of it. Like every query, it never waits, and
    /// answers as of the newest finished frame.
    pub fn score(&self) -> Score {
        self.scores().total(&self.members)
    }

    /// For each team, the fraction of [`Level::score`]'s surface on which its ink shows.
    pub fn coverage(&self) -> [f32; TEAMS] {
        self.score().coverage()
    }

    /// Whose ink shows on the texel nearest to a world point. `None` if that is bare, or if there is
    /// none within `distance`.
    pub fn team_at(&self, point: Vec3, distance: f32) -> Option<u8> {
        let (scores, mut limit, mut team) = (self.scores(), 1.0, None);
        self.members.visit(Bounds::of([point]).grown(distance), |slot| {
            let ball = self.ball(slot, self.members[slot].world_from_object, point, distance);
            let pose = self.members[slot].pose.as_ref();
            team = scores.nearest((slot, pose), &ball, Vec3::ZERO, &mut limit).or(team);
        });
        team?
    }

    /// The nearest point at which a ray meets a member, and that member's id. It passes through the back of
    /// a [single-sided](Level::set_single_sided) triangle.
    pub fn pick(&self, ray: Ray) -> Option<(u64, Hit)> {
        self.members.pick(ray).map(|(slot, hit)| (self.members[slot].id, hit))
    }

    /// Visits the id of each member whose box touches one of the world.
    #[cfg(feature = "scene")]
    pub(crate) fn members_in(&self, region: Bounds, mut visit: impl FnMut(u64)) {
        self.members.visit(region, |slot| visit(self.members[slot].id));
    }

    /// Whose ink shows where a ray has hit a member's mesh. `None` if that is bare.
    pub fn team_at_hit(&self, id: u64, hit: &Hit) -> Option<u8> {
        let slot = self.members.slot_of(id)?;
        let instance = &self.members[slot];
        let (mesh, transform) = (&instance.placement.as_ref()?.mesh, instance.world_from_object);
        instance.geometry.triangles().get(hit.triangle as usize)?;
        // Paint is kept at rest, so that is where it is looked for, whatever the pose.
        let rest = PosedMesh::AtRest(&instance.geometry);
        let point = transform.transform_point3(rest.point(hit.triangle, hit.barycentrics));
        // The far side of a thin wall can be nearer than the next texel on this one.
        let [a, b, c] = rest.corners(hit.triangle);
        let front = (b - a).normalize_or_zero().cross(c - a);
        let outward =
            if instance.geometry.solid().is_turned(hit.triangle) { -front } else { front };
        let ball = self.ball(slot, transform, point, 4.0 * mesh.spacing(transform));
        self.scores().nearest((slot, None), &ball, outward, &mut 1.0)?
    }

    /// As [`Level::team_at`], for one instance under a transform of its own.
    pub(in crate::ink) fn team_near(
        &self,
        slot: usize,
        transform: Mat4,
        point: Vec3,
        distance: f32,
    ) -> Option<u8> {
        let ball = self.ball(slot, transform, point, distance);
        self.scores().nearest(
            (slot, self.members[slot].pose.as_ref()),
            &ball,
            Vec3::ZERO,
            &mut 1.0,
        )?
    }

    /// The scores, with the results of every finished frame.
    pub(super) fn scores(&self) -> MutexGuard<'_, Scores> {
        let mut scores = lock(&self.scores);
        lock(&self.engine.painter.readbacks).collect(&self.engine.gpu, |painted, bytes| {
            let results: &[TileResult] =
                bytemuck::cast_slice(&bytes[..painted.tiles.len() * size_of::<TileResult>()]);
            for (recipient, jobs) in &painted.recipients {
                let instance = self.members.get(recipient.slot);
                if instance.is_some_and(|instance| instance.added == recipient.added) {
                    scores.set(
                        recipient.slot,
                        &painted.tiles[jobs.clone()],
                        &results[jobs.clone()],
                    );
                }
            }
        });
        scores
    }

    /// The score of one instance within a zone.
    pub(in crate::ink) fn score_in(&self, slot: usize, zone: Zone) -> Score {
        self.scores().within(&self.members, slot, zone)
    }

    /// A ball of the world, as an instance with this transform sees it.
    fn ball(&self, slot: usize, transform: Mat4, center: Vec3, radius: f32) -> BrushVolume {
        BrushVolume::ball(transform, self.members[slot].geometry.bounds().center(), center, radius)
    }
}
