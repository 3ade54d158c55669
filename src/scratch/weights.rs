//! The true area of a cover that lies behind each texel of its wear map.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Mat4, UVec2};

use super::ScratchDesc;
use super::mapped_mesh::MappedMesh;
use super::polygon::Polygon;
use super::tiles::TILE;
use crate::canvas::{AreaScale, Bitmap, MeshZone, Zone, exposure, is_opaque};
use crate::mesh::atlas::Raster;
use crate::mesh::{Bounds, Pose};

/// The texels in a tile.
pub(super) const TEXELS: usize = (TILE * TILE) as usize;

/// The area behind each texel, in the order of [`MappedMesh::index`]. They are whole numbers, so that sums
/// never drift.
#[derive(Debug)]
pub(super) struct Weights {
    pub texels: Vec<u32>,
    pub total: u64,
}

/// Works out the [`Weights`] of one instance, which depend on its proportions and its opacity.
#[derive(Debug)]
pub(super) struct Weigher {
    pub mesh: Arc<MappedMesh>,
    opacity: Option<Bitmap>,
    area_scale: AreaScale,
    raster: Raster,
}

impl MappedMesh {
    /// A texel's index in tile-by-tile order, which keeps the texels of one mark close together in memory.
    pub fn index(&self, texel: UVec2) -> usize {
        let (tile, within) = (texel / TILE, texel % TILE);
        let tile = tile.y * self.side.div_ceil(TILE) + tile.x;
        tile as usize * TEXELS + (within.y * TILE + within.x) as usize
    }
}

impl Weigher {
    pub fn new(mesh: Arc<MappedMesh>, desc: &ScratchDesc) -> Self {
        let (raster, opacity) = (Raster::new(mesh.side), desc.opacity.clone());
        let mut weigher = Self { mesh, opacity, area_scale: AreaScale::EVEN, raster };
        weigher.follow(Mat4::from_scale(desc.scale));
        weigher
    }

    /// Follows the object's newest transform, and says whether the weights have changed.
    pub fn follow(&mut self, world_from_object: Mat4) -> bool {
        !self.mesh.is_flat && self.area_scale.follow(world_from_object)
    }

    pub fn weights(&mut self) -> Arc<Weights> {
        let mesh = self.mesh.clone();
        mesh.memo.share_ok((self.opacity.clone(), self.area_scale), || {
            let bounds = mesh.geometry.bounds();
            let unit = bounds.size().as_dvec3().length_squared();
            let mut areas = vec![0.0f32; mesh.side.next_multiple_of(TILE).pow(2) as usize];
            let everything = Zone::Box(bounds.grown(bounds.size().length()));
            self.scan(everything, None, |texel, area| areas[texel] += (area / unit) as f32);
            let largest = areas.iter().fold(1e-30, |largest, area| area.max(largest));
            let whole = |area: f32| (area / largest * (1 << 24) as f32 + 0.5) as u32;
            let texels: Vec<u32> = areas.into_iter().map(whole).collect();
            let total = texels.iter().map(|&weight| u64::from(weight)).sum();
            Arc::new(Weights { texels, total })
        })
    }

    /// Visits each part of the cover that lies in a zone and in one texel, with that texel's index and its
    /// true area at rest. Buried surface has an area of 0.
    pub fn scan(&mut self, zone: Zone, pose: Option<&Pose>, mut visit: impl FnMut(usize, f64)) {
        let mesh = self.mesh.clone();
        match zone.in_mesh(mesh.geometry.bounds().center()) {
            MeshZone::Ball(ball) => mesh.visit(pose, &ball, |triangle, corners| {
                let in_ball = mesh.triangle_at(triangle, corners).in_brush(&ball);
                let clip = (in_ball, DVec3::NEG_ONE, DVec3::ONE);
                self.scan_triangle(triangle, clip, |texel, weights, area| {
                    if (in_ball * weights).length_squared() <= 1.0 {
                        visit(texel, area);
                    }
                });
            }),
            zone @ MeshZone::Box(Bounds { min, max }) => zone.visit(&mesh.tree, |item| {
                let triangle = mesh.reached[item];
                let clip = (mesh.triangle(triangle).to_mesh, min.as_dvec3(), max.as_dvec3());
                self.scan_triangle(triangle, clip, |texel, _, area| visit(texel, area));
            }),
        }
    }

    /// Visits the texels of the part of a triangle that lies from `min` to `max`, in the space of its
    /// `corners`. Each comes with its barycentric weights, and the area behind it.
    fn scan_triangle(
        &mut self,
        triangle: u32,
        (corners, min, max): (DMat3, DVec3, DVec3),
        mut visit: impl FnMut(usize, DVec3, f64),
    ) {
        let Self { mesh, opacity, area_scale, raster } = self;
        let (mapped, geometry) = (mesh.triangle(triangle), &mesh.geometry);
        if mesh.single_sided.is_hull(triangle) {
            return;
        }
        let center = geometry.bounds().center();
        let part = Polygon::in_wear_map(&mapped, mesh.side).within(corners, min, max);
        let Some(texels) = part.projected(&mapped) else { return };
        let start = texels.corners()[0];
        let in_wear_map =
            0.5 * texels.edges().map(|(a, b)| (a - start).perp_dot(b - start)).sum::<f64>().abs();
        let factor = f64::from(area_scale.of(mapped.cross().normalize().as_vec3()));
        // A projector spreads a texel over an area that grows with the cube of w.
        let area =
            in_wear_map * factor * mapped.cross().length() / mapped.to_texels.determinant().abs();
        let depths = part.corners().iter().map(|&weights| mapped.to_texels.row(2).dot(weights));
        let (near, far) =
            depths.fold((f64::INFINITY, 0.0), |(near, far), w| (w.min(near), w.max(far)));
        let weights_from_texel = mapped.to_texels.inverse();
        raster.cover(texels.corners(), |texel, fraction| {
            let weights = weights_from_texel * (texel.as_dvec2() + DVec2::splat(0.5)).extend(1.0);
            // The texel's center can lie just outside the triangle.
            let inside = weights.max(DVec3::splat(1e-9 * weights.abs().element_sum()));
            let inside = inside / inside.element_sum();
            if opacity.as_ref().is_none_or(|opacity| is_opaque(geometry, triangle, inside, opacity))
            {
                let w = weights.element_sum().max(far.recip()).recip().max(near);
                let exposed = exposure(
                    geometry,
                    &mesh.single_sided.rooms,
                    triangle,
                    center + (mapped.to_mesh * inside).as_vec3(),
                );
                visit(mesh.index(texel), inside, area * fraction * w * w * w * exposed);
            }
        });
    }
}
