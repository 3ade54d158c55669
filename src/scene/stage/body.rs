//! The mesh of an object, and how it deforms over time.

use std::sync::Arc;

use glam::Vec3;

use super::assets::Assets;
use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, Pose};
use crate::scene::{Animation, Model, schema};

#[derive(Debug, Clone)]
pub(super) struct Body {
    pub model: Arc<Model>,
    animation: Option<Animation>,
    /// The pose that was last asked for, and its time.
    latest: Option<(f64, Pose)>,
}

impl Body {
    /// It also checks the keys that place the object.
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
        Ok(Self { model, animation, latest: None })
    }

    /// The mesh at rest, on which paint lies.
    pub fn geometry(&self) -> &Geometry {
        &self.model.geometry
    }

    /// Whether it has a pose.
    pub fn deforms(&self) -> bool {
        self.animation.is_some()
    }

    /// The pose of [`Body::geometry`] at a time. The same time gives the very same pose again.
    pub fn pose(&mut self, time: f64) -> Result<Option<&Pose>> {
        let Some(animation) = &self.animation else { return Ok(None) };
        if self.latest.as_ref().is_none_or(|(latest, _)| *latest != time) {
            self.latest = Some((time, animation.pose(self.geometry(), time)?));
        }
        Ok(self.latest.as_ref().map(|(_, pose)| pose))
    }
}
