//! An object's ink, with the splats that its scene gives it.

use glam::Vec3;

use super::paint_clock::PaintClock;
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

/// A splat keeps its shape down to a radius of this many texels.
pub(super) const LEAST_TEXELS: f32 = 3.0;
/// From this radius up, its area is true to about a hundredth.
pub(super) const FINE_TEXELS: f32 = 16.0;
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
        let radius = least_radius(&splats, &scene.spray);
        let resolution = keys.resolution.unwrap_or_else(|| {
            // Charts seldom fill more than this much of an atlas's side.
            const FILL: f32 = 0.75;
            let side = area(geometry, scale).sqrt() as f32 / FILL;
            // Half of the most is spent on a true area for the object's own splats, and the rest only on
            // keeping a splat's shape.
            let fine = (side * FINE_TEXELS / least_radius(&splats, &[])) as u32;
            let wanted = fine.min(MOST_RESOLUTION / 2).max((side * LEAST_TEXELS / radius) as u32);
            wanted.clamp(InkDesc::default().resolution, MOST_RESOLUTION)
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
        let texels = radius / ink.spacing();
        let is_coarse = is_too_coarse(texels, keys.resolution.is_none());
        let warning = (is_coarse && keys.storage != Storage::Vertex).then(|| {
            let needed = (resolution as f32 * LEAST_TEXELS / texels).ceil();
            format!("a splat of radius {radius} is small beside a texel, and may not show; it needs a `resolution` of {needed}")
        });
        Ok(Self { ink, clock, splats, warning })
    }

    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.ink.advance(self.clock.advance_to(time))
    }
}

/// Whether a splat with a radius of this many texels calls for a warning: it can miss them all, or a
/// default could not follow it.
pub(super) fn is_too_coarse(texels: f32, is_default: bool) -> bool {
    texels < if is_default { 0.8 * LEAST_TEXELS } else { 1.0 }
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

/// The outer radius of the smallest splat or spray, or infinity if there is none.
pub(super) fn least_radius(splats: &[Splat], sprays: &[schema::Spray]) -> f32 {
    let radii =
        splats.iter().map(|splat| splat.outer).chain(sprays.iter().map(|spray| spray.outer));
    radii.fold(f32::INFINITY, f32::min)
}
