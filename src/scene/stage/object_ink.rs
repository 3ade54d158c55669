//! An object's ink, with the splats that its scene gives it.

use glam::Vec3;

use super::paint_clock::PaintClock;
use super::splat_sizes::SplatSizes;
use super::uploads::Uploads;
use super::{baked, within};
use crate::Result;
use crate::canvas::{Bitmap, Canvas};
use crate::ink::{Ink, InkDesc, InkStorage, Splat};
use crate::mesh::Geometry;
use crate::mesh::atlas::area;
use crate::scene::Scene;
use crate::scene::files::invalid;
use crate::scene::schema::{self, Storage};

/// Small splats raise the default resolution, up to this. Every device can paint it.
const MOST_RESOLUTION: u32 = 4096;

#[derive(Debug)]
pub(super) struct ObjectInk {
    pub ink: Ink,
    pub clock: PaintClock,
    pub splats: Vec<Splat>,
    pub warning: Option<String>,
}

impl ObjectInk {
    pub fn new(
        keys: &schema::Ink,
        geometry: &Geometry,
        (scale, opacity): (Vec3, Option<Bitmap>),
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
        let splats = make_splats(&keys.splats, uploads)?;
        let sizes = SplatSizes::new(&splats, &scene.spray);
        let resolution = keys.resolution.unwrap_or_else(|| {
            // Charts seldom fill more than this much of an atlas's side.
            const FILL: f32 = 0.75;
            let side = area(geometry, scale).sqrt() as f32 / FILL;
            ((side * sizes.density()) as u32).clamp(InkDesc::default().resolution, MOST_RESOLUTION)
        });
        let desc = InkDesc {
            storage,
            resolution,
            opacity,
            scale,
            style: keys.style(),
            noise_texture,
            ..InkDesc::default()
        };
        let ink = Ink::new(&uploads.gpu, geometry, &desc)?;
        let (saved, marks) = (keys.saved.as_deref(), || baked::ink_marks(keys, &scene.spray));
        let clock = PaintClock::start(saved, keys.baked.as_deref(), marks, scene.time);
        let (density, key) = (ink.spacing().recip(), ("resolution", resolution as f32));
        let warning = sizes.warning(density, keys.resolution.is_none(), key);
        let warning = warning.filter(|_| keys.storage != Storage::Vertex);
        Ok(Self { ink, clock, splats, warning })
    }

    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.ink.advance(self.clock.advance_to(time))
    }
}

/// Reads the images of some splats, and checks them.
pub(super) fn make_splats(splats: &[schema::Splat], uploads: &mut Uploads) -> Result<Vec<Splat>> {
    let make = |(index, keys): (usize, &schema::Splat)| {
        let splat = uploads.assets.bitmap(keys.image.as_deref()).map(|bitmap| keys.make(bitmap));
        let splat = splat.and_then(|splat| splat.check().map(|()| splat));
        splat.map_err(within(format_args!("splat {}", index + 1)))
    };
    splats.iter().enumerate().map(make).collect()
}
