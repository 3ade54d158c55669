//! A mesh's vertices, and those that a slice adds after them.

use glam::{Vec2, Vec3, Vec4};

use crate::mesh::{Geometry, Origin};

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// Its *place*: the index of the first vertex at the same position. Triangles connect by places, so
    /// a seam in the UVs or normals does not separate them.
    pub place: u32,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
    pub origin: Origin,
}

pub(super) struct Vertices<'a> {
    pub geometry: &'a Geometry,
    /// For each vertex, as in [`Vertex::place`].
    places: Vec<u32>,
    /// For each place. All its vertices get exactly this position: a piece is smaller than the whole mesh,
    /// so its welding tolerance is finer, and it might not weld them otherwise.
    positions: Vec<Vec3>,
    added: Vec<Vertex>,
}

impl<'a> Vertices<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let (places, positions) = (geometry.welded().to_vec(), geometry.positions().to_vec());
        Self { geometry, places, positions, added: Vec::new() }
    }

    pub fn count(&self) -> u32 {
        self.places.len() as u32
    }

    #[inline]
    pub fn place(&self, vertex: u32) -> u32 {
        self.places[vertex as usize]
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> Vec3 {
        self.positions[self.place(vertex) as usize]
    }

    /// Moves a vertex, and all others at its place.
    pub fn set_position(&mut self, vertex: u32, position: Vec3) {
        self.positions[self.places[vertex as usize] as usize] = position;
    }

    #[inline]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.position(a), self.position(b), self.position(c)]
    }

    #[inline]
    pub fn get(&self, vertex: u32) -> Vertex {
        let index = vertex as usize;
        if let Some(added) = index.checked_sub(self.geometry.positions().len()) {
            return self.added[added];
        }
        Vertex {
            place: self.place(vertex),
            normal: self.geometry.normals()[index],
            uv: self.geometry.uvs().map_or(Vec2::ZERO, |uvs| uvs[index]),
            color: self.geometry.colors().map_or(Vec4::ONE, |colors| colors[index]),
            origin: Origin::at_vertex(vertex),
        }
    }

    /// Adds a vertex at a place that is there already.
    pub fn add(&mut self, vertex: Vertex) -> u32 {
        self.places.push(vertex.place);
        self.positions.push(Vec3::ZERO);
        self.added.push(vertex);
        self.count() - 1
    }

    /// Adds a vertex at a fraction of the way between two that lie in one triangle of the mesh.
    pub fn add_between(&mut self, ends: [u32; 2], fraction: f64, place: u32) -> u32 {
        let ([a, b], t) = (ends.map(|end| self.get(end)), fraction as f32);
        // This form of blending cannot overflow.
        let normal = a.normal * (1.0 - t) + b.normal * t;
        let vertex = self.add(Vertex {
            place,
            normal: normal.normalize_or(a.normal),
            uv: a.uv * (1.0 - t) + b.uv * t,
            color: a.color * (1.0 - t) + b.color * t,
            origin: a.origin.toward(b.origin, t),
        });
        let [from, to] = ends.map(|end| self.position(end).as_dvec3());
        self.positions[vertex as usize] = from.lerp(to, fraction).as_vec3();
        vertex
    }
}
