//! Meshes made by turning and extruding outlines.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};

use crate::Result;
use crate::mesh::{Bounds, Geometry, GeometryDesc, edges};

#[derive(Default)]
pub(super) struct Builder {
    /// Where the next shapes go.
    pub placement: Affine3A,
    mesh: GeometryDesc,
}

impl Builder {
    fn vertices(&mut self, positions: impl IntoIterator<Item = Vec3>) -> u32 {
        let first = self.mesh.positions.len() as u32;
        let placed = positions.into_iter().map(|p| self.placement.transform_point3(p));
        self.mesh.positions.extend(placed);
        first
    }

    /// Joins two rings of `count` vertices, leaving out the triangles that a point collapses.
    fn band(&mut self, upper: u32, lower: u32, count: u32) {
        for (i, j) in (0..count).map(|i| (i, (i + 1) % count)) {
            for triangle in [[upper + i, lower + i, lower + j], [upper + i, lower + j, upper + j]] {
                let [a, b, c] = triangle.map(|vertex| self.mesh.positions[vertex as usize]);
                if a != b && b != c && c != a {
                    self.mesh.triangles.push(triangle);
                }
            }
        }
    }

    /// Turns a profile of radii and heights about Y. It runs down the outside.
    pub fn lathe(mut self, profile: &[(f32, f32)], sides: u32) -> Self {
        let turns = || (0..sides).map(|i| (TAU * i as f32 / sides as f32).sin_cos());
        for (i, &(radius, y)) in profile.iter().enumerate() {
            let ring =
                self.vertices(turns().map(|(sin, cos)| Vec3::new(radius * sin, y, radius * cos)));
            if i > 0 {
                self.band(ring - sides, ring, sides);
            }
        }
        self
    }

    /// A flat face toward +Z, from a counter-clockwise outline and its holes.
    pub fn face(mut self, rings: &[Vec<Vec2>], z: f32) -> Self {
        let first = self.vertices(rings.iter().flatten().map(|p| p.extend(z)));
        let starts =
            (1..rings.len()).map(|i| rings[..i].iter().map(|ring| ring.len() as u32).sum());
        let mut indices = Vec::new();
        let points = rings.iter().flatten().map(|p| p.as_dvec2().to_array());
        earcut::Earcut::new().earcut(points, &starts.collect::<Vec<u32>>(), &mut indices);
        self.mesh.triangles.extend(indices.as_chunks().0.iter().map(|t| t.map(|i| first + i)));
        self
    }

    /// Extrudes an outline with holes, all counter-clockwise, along Z.
    pub fn prism(mut self, rings: &[Vec<Vec2>], back: f32, front: f32) -> Self {
        let start = self.mesh.triangles.len();
        self = self.face(rings, back);
        self.mesh.triangles[start..].iter_mut().for_each(|triangle| triangle.reverse());
        for (i, ring) in rings.iter().enumerate() {
            let ends = if i == 0 { [front, back] } else { [back, front] };
            let [upper, lower] = ends.map(|z| self.vertices(ring.iter().map(|p| p.extend(z))));
            self.band(upper, lower, ring.len() as u32);
        }
        self.face(rings, front)
    }

    /// Two flat-shaded pyramids on a counter-clockwise outline, with their tips on Z.
    pub fn spindle(mut self, outline: &[Vec2], height: f32) -> Self {
        for (a, b) in edges(outline) {
            let (a, b) = (a.extend(0.0), b.extend(0.0));
            for corners in [[a, b, Vec3::Z * height], [b, a, Vec3::Z * -height]] {
                let first = self.vertices(corners);
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
                self.mesh.normals.get_or_insert_default().extend([normal; 3]);
                self.mesh.triangles.push([first, first + 1, first + 2]);
            }
        }
        self
    }

    /// Centers the mesh, scales its longest side to 1, and projects UVs on it along Z.
    pub fn finish(mut self) -> Result<Geometry> {
        let bounds = Bounds::of(self.mesh.positions.iter().copied());
        let uv =
            |p: &Vec3| Vec2::new(p.x - bounds.min.x, bounds.max.y - p.y) / bounds.size().truncate();
        self.mesh.uvs = Some(self.mesh.positions.iter().map(uv).collect());
        for position in &mut self.mesh.positions {
            *position = (*position - bounds.center()) / bounds.size().max_element();
        }
        Geometry::new(self.mesh)
    }
}
