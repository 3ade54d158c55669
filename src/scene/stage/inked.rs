//! An object's ink, with the splats that its scene gives it.

use glam::Vec3;

use super::clock::Clock;
use super::uploads::Uploads;
use super::{baked, within};
use crate::Result;
use crate::canvas::Canvas;
use crate::ink::{Ink, InkDesc, InkStorage, Splat};
use crate::mesh::Geometry;
use crate::scene::Scene;
use crate::scene::files::invalid;
use crate::scene::schema::{self, Storage};

#[derive(Debug)]
pub(super) struct Inked {
    pub ink: Ink,
    pub clock: Clock,
    pub splats: Vec<Splat>,
}

impl Inked {
    pub fn new(
        keys: &schema::Ink,
        geometry: &Geometry,
        scale: Vec3,
        scene: &Scene,
        uploads: &mut Uploads,
    ) -> Result<Self> {
        let storage = match keys.storage {
            Storage::Atlas => InkStorage::Atlas,
            Storage::Vertex => InkStorage::Vertex,
            Storage::Uv => InkStorage::Lightmap(
                geometry.uvs().ok_or_else(|| invalid("the mesh has no UVs"))?.into(),
            ),
        };
        let noise_texture = uploads.assets.bitmap(keys.noise_texture.as_deref())?;
        let desc = InkDesc {
            storage,
            resolution: keys.resolution,
            scale,
            style: keys.style(),
            noise_texture,
            ..InkDesc::default()
        };
        let mut ink = Ink::new(&uploads.gpu, geometry, &desc)?;
        let (saved, marks) = (keys.saved.as_deref(), || baked::ink_marks(keys, &scene.spray));
        let clock = Clock::start(&mut ink, saved, keys.baked.as_deref(), marks, scene.time)?;
        let splat = |(index, keys): (usize, &schema::Splat)| {
            let splat =
                uploads.assets.bitmap(keys.image.as_deref()).map(|bitmap| keys.make(bitmap));
            let splat = splat.and_then(|splat| splat.check().map(|()| splat));
            splat.map_err(within(format_args!("splat {}", index + 1)))
        };
        let splats = keys.splats.iter().enumerate().map(splat).collect::<Result<_>>()?;
        Ok(Self { ink, clock, splats })
    }

    pub fn pass(&mut self, time: f64) -> Result<()> {
        self.ink.advance(self.clock.pass(time))
    }
}
