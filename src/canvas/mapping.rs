//! Where on a mesh each saved value lies, in a form that needs no algorithm of ours to be read.

use glam::{Mat4, Vec2};

use crate::mesh::Geometry;

#[derive(Debug, Clone)]
pub(crate) struct Mapping {
    pub geometry: Geometry,
    /// Texels along a side of the image, or 0 for vertices.
    pub side: u32,
    pub places: Places,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Places {
    /// There is one value for each vertex.
    Vertices,
    /// Each vertex has a place in the image, from 0 to 1.
    Uvs(Vec<Vec2>),
    /// This takes a position to its homogeneous place in the image.
    Projector(Mat4),
}

impl Mapping {
    /// How many values it has places for.
    pub fn count(&self) -> usize {
        match self.places {
            Places::Vertices => self.geometry.positions().len(),
            _ => self.side.pow(2) as usize,
        }
    }

    /// A checksum that is the same for two mappings that give every value the same place.
    pub fn checksum(&self) -> u32 {
        let places = match &self.places {
            Places::Vertices => crc32fast::hash(bytemuck::cast_slice(self.geometry.triangles())),
            Places::Uvs(uvs) => corner_checksum(&self.geometry, uvs),
            Places::Projector(matrix) => crc32fast::hash(bytemuck::bytes_of(matrix)),
        };
        let words = [self.count() as u32, mesh_checksum(&self.geometry), places];
        crc32fast::hash(words.map(u32::to_le_bytes).as_flattened())
    }
}

/// A checksum that is the same for two meshes that have the same triangles in the same order.
pub(super) fn mesh_checksum(geometry: &Geometry) -> u32 {
    corner_checksum(geometry, geometry.positions())
}

/// The CRC-32 of an attribute at each corner of each triangle. Splitting vertices keeps it.
pub(super) fn corner_checksum<T: bytemuck::NoUninit>(geometry: &Geometry, attribute: &[T]) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    let mut values = Vec::new();
    for corners in geometry.triangles().as_flattened().chunks(4096) {
        values.clear();
        values.extend(corners.iter().map(|&vertex| attribute[vertex as usize]));
        checksum.update(bytemuck::cast_slice(&values));
    }
    checksum.finalize()
}
