//! The `[object.scratch]` table.

use std::path::PathBuf;

use glam::Mat4;

use super::Color;
use super::table::{choice, table};
use super::{Camera, Xyz};
use crate::Result;
use crate::scratch::{Lens, ScratchDesc, ScratchMapping};

table! {
    /// Makes an object a cover: where it is scratched, what lies behind shows through.
    pub struct Scratch {
        /// How the surface is mapped to the wear map.
        pub mapping: Mapping = Mapping::Projector,
        /// A square camera. By default it is orthographic along the object's -Z, and fits its bounds.
        pub projector: Option<Camera> = None,
        /// Texels along a side of the wear map.
        pub resolution: u32 = ScratchDesc::default().resolution,
        /// How many strokes clear a spot, from 1 to 64.
        pub wipes: u32 = 1,
        /// Dirt on the object in place of a hole in it, outermost first. Each coat takes `wipes` strokes.
        pub coats: Vec<Color> = Vec::new(),
        /// Whether marks show on the far side too.
        pub through: bool = false,
        /// The progress at which the cover counts as complete.
        pub completion: f32 = ScratchDesc::default().completion,
        /// What is left of a complete cover fades away over this time.
        pub reveal: Option<f32> = None,
        /// The fraction of a whole cover that grows back each second.
        pub regrowth: f32 = 0.0,
        /// The strokes that have a `time` repeat with this period, forever.
        pub repeat: Option<f64> = None,
        /// A file that holds the scratches as they are at the scene's `time`.
        pub saved: Option<PathBuf> = None,
        /// A checksum of each stroke that `saved` holds. Saving writes it.
        pub baked: Option<Vec<String>> = None,
        /// The strokes that rub the object. Their points are in the world, with the object at rest.
        pub strokes: Vec<Stroke> = Vec::new(),
    }
}

choice! {
    /// How a surface is mapped to a wear map.
    #[non_exhaustive]
    pub enum Mapping {
        /// As a projector sees it.
        Projector,
        /// By the mesh's own UVs.
        Uv,
        /// By an atlas that is made for the mesh.
        Atlas,
    }
}

table! {
    /// One wipe, from press to release.
    pub struct Stroke {
        /// Points on the surface, which are joined in order.
        pub points: Vec<Xyz>,
        /// The brush's radius.
        pub radius: f32,
        /// Casts the line this way onto the surface, so that the points need not lie on it.
        pub direction: Option<Xyz> = None,
        /// The fraction of the radius over which the brush fades out.
        pub softness: f32 = 0.0,
        /// Scales the radius at the first point and at the last, each from 0 to 1.
        pub pressure: [f32; 2] = [1.0; 2],
        /// A shape to print along the line, in place of a disc.
        pub image: Option<PathBuf> = None,
        /// Whether it puts the cover back.
        pub restore: bool = false,
        /// When it starts. By default it is over before the scene opens.
        pub time: Option<f64> = None,
        /// How long it takes from then.
        pub duration: f64 = 0.0,
    }
}

impl Scratch {
    /// The library's description of it, for an object at rest. The caller adds scale and opacity.
    ///
    /// # Errors
    /// If the projector's camera is degenerate.
    pub fn desc(&self, world_from_object: Mat4) -> Result<ScratchDesc> {
        let mapping = match (self.mapping, self.projector) {
            (Mapping::Uv, _) => ScratchMapping::Uv,
            (Mapping::Atlas, _) => ScratchMapping::Atlas,
            (Mapping::Projector, None) => ScratchMapping::Front,
            (Mapping::Projector, Some(camera)) => {
                let view_from_object =
                    camera.view_from_world()?.as_dmat4() * world_from_object.as_dmat4();
                let perspective = Lens::Perspective { fov: camera.fov.to_radians() };
                let lens =
                    camera.height.map_or(perspective, |height| Lens::Orthographic { height });
                ScratchMapping::Projector { view_from_object: view_from_object.as_mat4(), lens }
            }
        };
        let Self { resolution, wipes, through, completion, reveal, regrowth, .. } = *self;
        Ok(ScratchDesc {
            mapping,
            resolution,
            wipes,
            coats: self.coats.iter().map(|color| color.linear()).collect(),
            through,
            completion,
            reveal,
            regrowth,
            ..ScratchDesc::default()
        })
    }
}
