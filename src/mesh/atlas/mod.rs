//! Unique texture coordinates for any mesh.
//!
//! The surface is cut into charts that each project onto a plane without overlap, and the charts
//! are packed at one density. The result is the same on every platform: the code uses only
//! correctly rounded arithmetic, and breaks every tie by index.

mod charts;
mod heights;
mod overlap;
mod pack;
mod piece;
mod raster;
mod subdivide;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::topology::Sets;
use super::{Geometry, GeometryDesc, Origin};
use crate::error::ensure;
use crate::{Error, Result};
use charts::Charts;
pub(crate) use piece::{Original, PieceAtlas, UNMAPPED};
pub(crate) use raster::Raster;
pub use subdivide::Subdivision;

/// The most texels along a side of an atlas or a wear map. A device may allow fewer.
pub const MAX_RESOLUTION: u32 = 8192;
/// The default resolution of inks and covers.
pub(crate) const USUAL_RESOLUTION: u32 = 1024;

/// A place in a square image for every point of a mesh, with gutters between the charts.
#[derive(Debug)]
pub struct Atlas {
    seamed: Arc<SeamedMesh>,
    uvs: Vec<Vec2>,
}

/// A mesh in which no vertex lies in two charts.
#[derive(Debug)]
struct SeamedMesh {
    geometry: Geometry,
    remap: Vec<u32>,
    charts: Arc<Charts>,
}

impl Atlas {
    /// Lays a mesh out in `resolution` by `resolution` texels, of even size once the mesh is scaled
    /// by `scale`. While an atlas is in use, the same arguments return it again at no cost.
    ///
    /// # Errors
    /// If the resolution is zero, past [`MAX_RESOLUTION`] or too small for the mesh's charts, or the
    /// scale is zero or not finite.
    pub fn new(geometry: &Geometry, resolution: u32, scale: Vec3) -> Result<Arc<Self>> {
        check_resolution(resolution)?;
        let scale = proportions(scale)?;
        geometry.memo().share((resolution, scale), || {
            let seamed = geometry.memo().share((), || SeamedMesh::new(geometry).map(Arc::new))?;
            let uvs = pack::uvs(&seamed.geometry, &seamed.charts, resolution, scale)?;
            Ok(Arc::new(Self { seamed, uvs }))
        })
    }

    /// As [`Atlas::new`], and also returns the resolution. One of [`USUAL_RESOLUTION`] or more is raised
    /// if the charts do not fit, so that the defaults serve any mesh.
    pub(crate) fn grown(
        geometry: &Geometry,
        resolution: u32,
        scale: Vec3,
    ) -> Result<(u32, Arc<Self>)> {
        check_resolution(resolution)?;
        // Holding the charts keeps them in the mesh's cache for both tries.
        let _charts = charts(geometry);
        let at = |resolution| Ok((resolution, Self::new(geometry, resolution, scale)?));
        at(resolution).or_else(|error| match Self::least_resolution(geometry) {
            least @ ..=MAX_RESOLUTION if (USUAL_RESOLUTION..least).contains(&resolution) => {
                at(least)
            }
            _ => Err(error),
        })
    }

    /// A small resolution that has room for all of a mesh's charts, at any scale. So has any greater
    /// one. It is past [`MAX_RESOLUTION`] only for millions of charts.
    pub fn least_resolution(geometry: &Geometry) -> u32 {
        pack::least_resolution(charts(geometry).axes.len())
    }

    /// The mesh with its longest triangles divided, if at `scale` some are so long that they would
    /// leave most of an atlas empty, as those of a road or a cable are. An atlas adds no triangle
    /// itself, so paint on this mesh is many times finer than on the original.
    ///
    /// # Errors
    /// If the scale is zero or not finite.
    pub fn subdivide(geometry: &Geometry, scale: Vec3) -> Result<Option<Subdivision>> {
        Ok(subdivide::subdivide(geometry, proportions(scale)?))
    }

    /// The mesh to draw. It has the original's triangles and vertices in their order, followed by
    /// copies of the vertices on seams. It does not depend on resolution or scale, and an atlas of it
    /// splits it no further.
    pub fn geometry(&self) -> &Geometry {
        &self.seamed.geometry
    }

    /// For each vertex of [`Atlas::geometry`], the original vertex that it copies.
    pub fn remap(&self) -> &[u32] {
        &self.seamed.remap
    }

    /// For each vertex of [`Atlas::geometry`], its place in the image, from 0 to 1.
    pub fn uvs(&self) -> &[Vec2] {
        &self.uvs
    }

    /// Texels per unit of the scaled mesh, on average, in an image of this resolution.
    pub(crate) fn density(&self, resolution: u32, scale: Vec3) -> f64 {
        (texel_area(self.geometry(), &self.uvs, resolution) / area(self.geometry(), scale)).sqrt()
    }

    /// For each triangle, the number of its chart.
    pub fn charts(&self) -> &[u32] {
        &self.seamed.charts.of_triangle
    }
}

impl SeamedMesh {
    fn new(original: &Geometry) -> Result<Self> {
        let charts = charts(original);
        let count = original.positions().len();
        let mut remap: Vec<u32> = (0..count as u32).collect();
        let mut first_chart = vec![None; count];
        let mut copies = FxHashMap::default();
        let mut triangles = original.triangles().to_vec();
        for (triangle, &chart) in triangles.iter_mut().zip(&charts.of_triangle) {
            for vertex in triangle {
                if *first_chart[*vertex as usize].get_or_insert(chart) != chart {
                    *vertex = *copies.entry((*vertex, chart)).or_insert_with(|| {
                        remap.push(*vertex);
                        remap.len() as u32 - 1
                    });
                }
            }
        }
        if copies.is_empty() {
            return Ok(Self { geometry: original.clone(), remap, charts });
        }
        let desc = GeometryDesc {
            positions: gather(original.positions(), &remap),
            triangles,
            normals: Some(gather(original.normals(), &remap)),
            uvs: original.uvs().map(|uvs| gather(uvs, &remap)),
            colors: original.colors().map(|colors| gather(colors, &remap)),
        };
        let added = remap[count..].iter().map(|&vertex| Origin::at_vertex(vertex));
        let geometry = original.refined(desc, added, original.chart_scale())?;
        let charts = geometry.memo().share_ok((), || charts);
        Ok(Self { geometry, remap, charts })
    }
}

fn charts(geometry: &Geometry) -> Arc<Charts> {
    geometry.memo().share_ok((), || Arc::new(Charts::new(geometry)))
}

/// The area of a mesh, once it is scaled.
pub(crate) fn area(geometry: &Geometry, scale: Vec3) -> f64 {
    let of_triangle = |&triangle: &[u32; 3]| {
        let [a, b, c] = geometry.corners(triangle).map(|p| p.as_dvec3() * scale.as_dvec3());
        0.5 * (b - a).cross(c - a).length()
    };
    geometry.triangles().iter().map(of_triangle).sum()
}

/// How many texels the triangles cover in an image.
pub(crate) fn texel_area(geometry: &Geometry, uvs: &[Vec2], side: u32) -> f64 {
    let of_triangle = |vertices: &[u32; 3]| {
        let [a, b, c] = vertices.map(|vertex| uvs[vertex as usize].as_dvec2() * f64::from(side));
        0.5 * (b - a).perp_dot(c - a).abs()
    };
    geometry.triangles().iter().map(of_triangle).sum()
}

fn gather<T: Copy>(values: &[T], remap: &[u32]) -> Vec<T> {
    remap.iter().map(|&vertex| values[vertex as usize]).collect()
}

pub(crate) fn check_resolution(resolution: u32) -> Result<()> {
    ensure!(resolution > 0, "the resolution is zero");
    Error::check_limit("the resolution", resolution.into(), MAX_RESOLUTION.into())
}

/// A scale without its signs and its overall size: the greatest factor becomes 1.
pub(crate) fn proportions(scale: Vec3) -> Result<Vec3> {
    ensure!(scale.is_finite(), "the scale is not finite");
    ensure!(scale != Vec3::ZERO, "the scale is zero");
    Ok(scale.abs() / scale.abs().max_element())
}

/// For each triangle, a number shared by the triangles that join it both in space and in `uvs`.
pub(crate) fn islands(geometry: &Geometry, uvs: &[Vec2]) -> Vec<u32> {
    let mut sets = Sets::new(geometry.triangles().len());
    let mut first_user = FxHashMap::default();
    for (triangle, vertices) in (0..).zip(geometry.triangles()) {
        for vertex in vertices.map(|vertex| vertex as usize) {
            let key = (geometry.welded()[vertex], uvs[vertex].to_array().map(f32::to_bits));
            sets.join(triangle, *first_user.entry(key).or_insert(triangle));
        }
    }
    sets.into_roots()
}
