//! A few points that stand for a mesh of any size.

use glam::{Mat4, Vec3};

use crate::mesh::Geometry;
use crate::scene::schema::Object;

/// How many points are spread over the surface.
const SURFACE_POINTS: usize = 1024;
/// One vertex is kept of each cell in a grid with this many cells along a side.
const GRID: usize = 16;
/// The steps of the R2 sequence, which covers a square evenly: 1/g and 1/g² of the plastic number g.
const R2: [f32; 2] = [0.754_877_7, 0.569_840_3];

/// An object's keys, with its mesh and points on that. The points are in the mesh's own space.
pub(super) struct PlacedMesh<'a> {
    pub keys: Object,
    pub geometry: &'a Geometry,
    /// Spread evenly by area.
    surface: Vec<Vec3>,
    /// The outermost vertex of each cell, since even points miss thin tips and corners.
    extremes: Vec<Vec3>,
}

impl<'a> PlacedMesh<'a> {
    /// `None` if the mesh has no area.
    pub fn new(keys: &Object, geometry: &'a Geometry) -> Option<Self> {
        let surface = spread_by_area(geometry);
        let extremes = outermost_vertices(geometry);
        (!surface.is_empty()).then(|| Self { keys: keys.clone(), geometry, surface, extremes })
    }

    pub fn world_from_object(&self, time: f64) -> Mat4 {
        self.keys.world_from_object(self.geometry.bounds(), time)
    }

    /// The evenly spread points in the world, at rest.
    pub fn surface(&self) -> Vec<Vec3> {
        let world_from_object = self.world_from_object(0.0);
        self.surface.iter().map(|&point| world_from_object.transform_point3(point)).collect()
    }

    /// All the points in the world, at a time.
    pub fn points(&self, time: f64) -> impl Iterator<Item = Vec3> {
        let world_from_object = self.world_from_object(time);
        let points = self.surface.iter().chain(&self.extremes);
        points.map(move |&point| world_from_object.transform_point3(point))
    }
}

fn spread_by_area(geometry: &Geometry) -> Vec<Vec3> {
    let triangles = || geometry.triangles().iter().map(|&triangle| geometry.corners(triangle));
    let area = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).length();
    let area_per_point = triangles().map(area).sum::<f64>() / SURFACE_POINTS as f64;
    let (mut points, mut passed) = (Vec::new(), 0.0);
    for corners @ [a, b, c] in triangles().filter(|_| area_per_point > 0.0) {
        passed += area(corners);
        while (points.len() as f64 + 0.5) * area_per_point < passed {
            let [u, v] = R2.map(|step| (step * (points.len() + 1) as f32).fract());
            // The square's upper half is folded onto the triangle.
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            points.push(a + (b - a) * u + (c - a) * v);
        }
    }
    points
}

fn outermost_vertices(geometry: &Geometry) -> Vec<Vec3> {
    let bounds = geometry.bounds();
    let mut cells = vec![None::<Vec3>; GRID.pow(3)];
    for &position in geometry.positions() {
        let cell = ((position - bounds.min) / bounds.size() * GRID as f32).to_array();
        let index = cell.iter().fold(0, |index, &it| index * GRID + (it as usize).min(GRID - 1));
        let reach = |point: Vec3| point.distance_squared(bounds.center());
        if cells[index].is_none_or(|kept| reach(kept) < reach(position)) {
            cells[index] = Some(position);
        }
    }
    cells.into_iter().flatten().collect()
}
