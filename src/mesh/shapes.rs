//! Primitive shapes, each centered on the origin with its longest side one unit long.
//!
//! All but the quad are closed and face outward. Counts are clamped to what a shape needs and to
//! [`MAX_DETAIL`].

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{Bounds, Geometry, GeometryDesc};

/// The most cells along one direction of a shape.
pub const MAX_DETAIL: u32 = 2048;

/// A square in XY that faces +Z, of `detail` by `detail` cells. UV (0, 0) is at its top left.
pub fn quad(detail: u32) -> Geometry {
    let mut shape = Builder::default();
    let detail = detail.clamp(1, MAX_DETAIL);
    shape.grid(detail, detail, |uv| (Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z));
    shape.finish()
}

/// A cube. Every face has UVs from 0 to 1.
pub fn cube() -> Geometry {
    let mut shape = Builder::default();
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    for (normal, up) in [(z, y), (x, y), (-z, y), (-x, y), (y, -z), (-y, z)] {
        let right = up.cross(normal);
        shape.grid(1, 1, |uv| (0.5 * normal + (uv.x - 0.5) * right + (0.5 - uv.y) * up, normal));
    }
    shape.finish()
}

/// A sphere that is round to within 0.2%.
pub fn sphere() -> Geometry {
    uv_sphere(80, 40)
}

/// A sphere with its poles on Y, of `2 * segments * (rings - 1)` triangles.
pub fn uv_sphere(segments: u32, rings: u32) -> Geometry {
    let mut shape = Builder::default();
    shape.grid(segments.clamp(3, MAX_DETAIL), rings.clamp(2, MAX_DETAIL), |uv| {
        let radius = (PI * uv.y.min(1.0 - uv.y)).sin();
        let normal = around_y(uv.x + 0.5) * radius + Vec3::Y * (PI * uv.y).cos();
        (0.5 * normal, normal)
    });
    shape.finish()
}

/// A ring around the Y axis, with a tube of radius 0.15.
pub fn torus() -> Geometry {
    let mut shape = Builder::default();
    shape.grid(72, 36, |uv| {
        let (outward, turn) = (around_y(uv.x), circle(uv.y));
        let normal = outward * turn.x - Vec3::Y * turn.y;
        (0.35 * outward + 0.15 * normal, normal)
    });
    shape.finish()
}

/// A trefoil knot that faces +Z.
pub fn knot() -> Geometry {
    let mut shape = Builder::default();
    shape.grid(192, 20, |uv| {
        // The curve winds twice around Z, and three times around the tube of a torus.
        let (twice, thrice) = (circle(2.0 * uv.x + 0.25), circle(3.0 * uv.x));
        let off_torus = (twice * thrice.x).extend(thrice.y);
        let center = 2.0 * twice.extend(0.0) + off_torus;
        let tangent = 2.0 * (2.0 + thrice.x) * twice.perp().extend(0.0)
            + 3.0 * (-twice * thrice.y).extend(thrice.x);
        let turn = circle(uv.y);
        let normal = off_torus * turn.x + tangent.normalize().cross(off_torus) * turn.y;
        (center + 0.62 * normal, normal)
    });
    shape.fitted().finish()
}

/// A flat-shaded brilliant cut, with its table facing +Y.
pub fn gem() -> Geometry {
    const TABLE: f32 = 0.28;
    const CROWN: f32 = 0.19;
    const GIRDLE: f32 = 0.03;
    const PAVILION: f32 = 0.5;
    // The corners between the main facets lie in those facets' planes, which keeps kites flat.
    let inset = (TAU / 16.0).cos();
    let (star, lower) = (0.39, 0.2);
    let at = |sixteenth: u32, radius: f32, y: f32| {
        around_y(sixteenth as f32 / 16.0) * radius + Vec3::Y * y
    };
    let table = |i| at(i, TABLE, CROWN);
    let star = |i| at(i, star, CROWN * (0.5 - star * inset) / (0.5 - TABLE));
    let top = |i| at(i, 0.5, 0.0);
    let bottom = |i| at(i, 0.5, -GIRDLE);
    let lower = |i| at(i, lower, -GIRDLE - PAVILION * (1.0 - lower * inset / 0.5));
    let culet = Vec3::Y * (-GIRDLE - PAVILION);

    let mut shape = Builder::default();
    shape.facet(&[0, 2, 4, 6, 8, 10, 12, 14].map(table));
    for i in (2..=16).step_by(2) {
        shape.facet(&[table(i), star(i - 1), top(i), star(i + 1)]);
        shape.facet(&[table(i), star(i + 1), table(i + 2)]);
        shape.facet(&[bottom(i), lower(i - 1), culet, lower(i + 1)]);
        for j in [i, i + 1] {
            shape.facet(&[star(i + 1), top(j), top(j + 1)]);
            shape.facet(&[top(j), bottom(j), bottom(j + 1), top(j + 1)]);
            shape.facet(&[bottom(j), lower(i + 1), bottom(j + 1)]);
        }
    }
    shape.fitted().finish()
}

/// The point a number of turns around the unit circle. Whole turns give the very same point, so
/// seams close exactly.
fn circle(turns: f32) -> Vec2 {
    Vec2::from_angle(TAU * turns.fract())
}

/// The unit vector a number of turns about +Y from +Z.
fn around_y(turns: f32) -> Vec3 {
    let turn = circle(turns);
    Vec3::new(turn.y, 0.0, turn.x)
}

#[derive(Default)]
struct Builder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Builder {
    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
    }

    /// Adds a triangle, unless two of its corners coincide, as at a pole.
    fn triangle(&mut self, vertices: [u32; 3]) {
        let [a, b, c] = vertices.map(|vertex| self.positions[vertex as usize]);
        if a != b && b != c && c != a {
            self.triangles.push(vertices);
        }
    }

    /// Adds a grid of quads from its position and normal at each UV. Seen from the front, U runs right
    /// and V down.
    fn grid(&mut self, columns: u32, rows: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for y in 0..=rows {
            for x in 0..=columns {
                let uv = Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32);
                let (position, normal) = surface(uv);
                self.vertex(position, normal, uv);
            }
        }
        for y in 0..rows {
            for x in 0..columns {
                let above = first + y * (columns + 1) + x;
                let below = above + columns + 1;
                self.triangle([above, below, below + 1]);
                self.triangle([above, below + 1, above + 1]);
            }
        }
    }

    /// Adds a flat polygon whose first corner sees all the others, with UVs at true scale.
    fn facet(&mut self, corners: &[Vec3]) {
        let first = self.positions.len() as u32;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let down = right.cross(normal);
        for &corner in corners {
            self.vertex(corner, normal, Vec2::new(corner.dot(right), corner.dot(down)) + 0.5);
        }
        for i in 2..corners.len() as u32 {
            self.triangle([first, first + i - 1, first + i]);
        }
    }

    /// Centers the shape and scales its longest side to 1.
    fn fitted(mut self) -> Self {
        let bounds = Bounds::of(self.positions.iter().copied());
        for position in &mut self.positions {
            *position = (*position - bounds.center()) / bounds.size().max_element();
        }
        self
    }

    fn finish(self) -> Geometry {
        Geometry::from_valid(GeometryDesc {
            positions: self.positions,
            triangles: self.triangles,
            normals: Some(self.normals),
            uvs: Some(self.uvs),
            colors: None,
        })
    }
}
