//! The mesh of an object, and how it deforms and comes apart over time.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assets::Assets;
use super::pieces::Pieces;
use super::within;
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, Piece, Pose};
use crate::scene::{Animation, Model, Scene, schema};

/// An object's model, with its animation and the pieces that slicing has made of it.
#[derive(Debug, Clone)]
pub(super) struct PosedModel {
    pub model: Arc<Model>,
    animation: Option<Animation>,
    /// `None` until a plane has sliced it.
    pub pieces: Option<Arc<Pieces>>,
    /// The pose that was last asked for.
    latest: Option<(PoseKey, Pose)>,
}

/// All that a pose depends on.
#[derive(Debug, Clone, PartialEq)]
struct PoseKey {
    /// `None` unless an animation plays.
    time: Option<f64>,
    /// See [`Pieces::pushes`].
    pushes: Vec<Vec3>,
}

impl PosedModel {
    /// It starts whole. This also checks the keys that place the object.
    pub fn new(keys: &schema::Object, assets: &mut Assets) -> Result<Self> {
        let model = assets.model(keys)?;
        let bounds = model.geometry.bounds();
        ensure!(keys.fit.is_none_or(|fit| fit > 0.0), "`fit` is not above zero");
        ensure!(
            keys.fit.is_none() || bounds.size() != Vec3::ZERO,
            "`fit`: the mesh is a single point"
        );
        ensure!(!keys.scale.0.contains(&0.0), "`scale` is zero");
        ensure!(keys.world_from_object(bounds, 0.0).is_finite(), "its transform is not finite");
        let animation =
            keys.animation.index_in(&model)?.map(|index| model.animations[index].clone());
        Ok(Self { model, animation, pieces: None, latest: None })
    }

    /// Whether the posed model that an object has with the keys `old` can go on under `new`. Its paint is kept
    /// or lost with it, since paint that has been carried over to pieces has an atlas of its own.
    pub fn survives_edit(&self, [old, new]: [&schema::Object; 2], scene: &Scene) -> bool {
        let has_baked_planes = self.plane_count() >= baked_planes(new, scene);
        let Some(pieces) = &self.pieces else { return has_baked_planes };
        let (Some(before), Some(after)) = (&old.slice, &new.slice) else { return false };
        let [mesh, new_mesh] = [old, new].map(|keys| {
            (&keys.mesh, keys.model_options(), keys.detail, &keys.text, &keys.animation)
        });
        let [place, new_place] = [old, new].map(|keys| {
            let motion = (keys.spin, keys.rock, keys.sway, keys.period);
            (keys.fit, keys.anchor, keys.scale, keys.rotation, keys.position, motion)
        });
        let [paint, new_paint] = [old, new].map(|keys| {
            let ink = keys.ink.as_ref().map(|ink| {
                let files = (&ink.noise_texture, &ink.saved, &ink.baked);
                (ink.is_in_level(), ink.storage, ink.resolution, &ink.splats, files)
            });
            (
                ink,
                &keys.scratch,
                &keys.texture,
                keys.crop_texture,
                keys.color.is_some(),
                keys.alpha_cutoff,
            )
        });
        // How far the pieces had moved decided where the later planes met them.
        let is_simultaneous = pieces.planes.iter().all(|plane| plane.0 == pieces.planes[0].0);
        (mesh, place, paint) == (new_mesh, new_place, new_paint)
            && has_baked_planes
            && after.in_order().starts_with(&pieces.planes)
            && (is_simultaneous || (before.apart, before.drift) == (after.apart, after.drift))
    }

    /// The mesh at rest, on which paint lies.
    pub fn geometry(&self) -> &Geometry {
        self.pieces.as_ref().map_or(&self.model.geometry, |pieces| &pieces.geometry)
    }

    /// Whether it has a pose.
    pub fn deforms(&self) -> bool {
        self.animation.is_some() || self.pieces.is_some()
    }

    /// How many planes have sliced it.
    pub fn plane_count(&self) -> usize {
        self.pieces.as_ref().map_or(0, |pieces| pieces.planes.len())
    }

    /// The pose of [`PosedModel::geometry`] at a time. Until something moves, it is the very same pose.
    pub fn pose(&mut self, keys: &schema::Object, time: f64) -> Result<Option<&Pose>> {
        if !self.deforms() {
            return Ok(None);
        }
        let key = PoseKey {
            time: self.animation.as_ref().map(|_| time),
            pushes: self.pushes(keys, time),
        };
        if self.latest.as_ref().is_none_or(|(latest, _)| *latest != key) {
            let pose = match (self.pose_of_model(time)?, &self.pieces) {
                (whole, Some(pieces)) => {
                    Some(pieces.pose(whole.as_ref(), &key.pushes).map_err(within("slice"))?)
                }
                (whole, None) => whole,
            };
            self.latest = pose.map(|pose| (key, pose));
        }
        Ok(self.latest.as_ref().map(|(_, pose)| pose))
    }

    /// Each piece in its pose at a time, with its place in the world.
    pub fn posed_pieces(&self, keys: &schema::Object, time: f64) -> Result<Vec<(Geometry, Mat4)>> {
        let (pose, pushes) = (self.pose_of_model(time)?, self.pushes(keys, time));
        let world_from_object = keys.world_from_object(self.model.geometry.bounds(), time);
        let placed = |(geometry, offset): (&Geometry, Vec3)| {
            let posed = pose.as_ref().map(|pose| pose.on(geometry)?.to_geometry()).transpose()?;
            Ok((
                posed.unwrap_or(geometry.clone()),
                world_from_object * Mat4::from_translation(offset),
            ))
        };
        self.pieces.iter().flat_map(|pieces| pieces.each(&pushes)).map(placed).collect()
    }

    /// The model after the next planes that share one time, among its object's first `count` planes. It also
    /// returns its new mesh as a piece of `drawn`: the present one, as paint has split it.
    pub fn sliced(
        &self,
        keys: &schema::Object,
        count: usize,
        drawn: &Geometry,
    ) -> Result<(Self, Piece)> {
        let slice = keys.slice.clone().unwrap_or_default();
        let planes = slice.in_order();
        let left = &planes[self.plane_count()..count.min(planes.len())];
        let time = left[0].0;
        let next = &left[..left.partition_point(|plane| plane.0 == time)];
        let world_from_object = keys.world_from_object(self.model.geometry.bounds(), time);
        let pose = self.pose_of_model(time)?;
        let before = self.pieces.clone().unwrap_or_else(|| Pieces::whole(&self.model).into());
        let sliced = before.sliced(&slice, next, (world_from_object, pose.as_ref()), drawn);
        let (pieces, whole) = sliced.map_err(within("slice"))?;
        Ok((Self { pieces: Some(pieces.into()), latest: None, ..self.clone() }, whole))
    }

    fn pose_of_model(&self, time: f64) -> Result<Option<Pose>> {
        let pose = self.animation.as_ref().map(|it| it.pose(&self.model.geometry, time));
        pose.transpose().map_err(within("`animation`"))
    }

    fn pushes(&self, keys: &schema::Object, time: f64) -> Vec<Vec3> {
        let both = self.pieces.as_ref().zip(keys.slice.as_ref());
        both.map_or(Vec::new(), |(pieces, slice)| pieces.pushes(slice, time))
    }
}

/// How many planes had sliced the mesh that an object's saved paint lies on.
pub(super) fn baked_planes(keys: &schema::Object, scene: &Scene) -> usize {
    let is_saved = keys.ink.iter().any(|ink| ink.saved.is_some())
        || keys.scratch.iter().any(|cover| cover.saved.is_some())
        || keys.level_ink().is_some() && scene.ink.saved.is_some();
    let slice = keys.slice.as_ref().filter(|_| is_saved);
    slice.map_or(0, |slice| slice.planes.len().min(slice.baked as usize))
}
