//! Meshes as loose triangles, to build and to damage, and slow but plain ways to measure them.

use std::f64::consts::PI;

use ashfx::mesh::{Geometry, GeometryDesc, shapes};
use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};

/// The corners of each triangle.
pub type Soup = Vec<[Vec3; 3]>;

/// A shape, moved. A mirrored one is inside out.
pub fn soup(shape: &Geometry, transform: Mat4) -> Soup {
    let place = |&triangle| shape.corners(triangle).map(|p| transform.transform_point3(p));
    shape.triangles().iter().map(place).collect()
}

/// A box between two corners. Its faces are +Z, +X, -Z, -X, +Y and -Y, of two triangles each.
pub fn block(min: [f32; 3], max: [f32; 3]) -> Soup {
    let corner = |p: Vec3| Vec3::select(p.cmpgt(Vec3::ZERO), max.into(), min.into());
    soup(&shapes::cube(), Mat4::IDENTITY).iter().map(|triangle| triangle.map(corner)).collect()
}

/// A cube around the origin.
pub fn cube(size: f32) -> Soup {
    block([-0.5 * size; 3], [0.5 * size; 3])
}

/// Two triangles that meet from the first corner to the third.
pub fn quad([a, b, c, d]: [[f32; 3]; 4]) -> Soup {
    vec![[a, b, c].map(Vec3::from), [a, c, d].map(Vec3::from)]
}

/// The same triangles, facing the other way.
pub fn reversed(triangles: &[[Vec3; 3]]) -> Soup {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// A mesh in which no vertex is shared.
pub fn desc(triangles: &[[Vec3; 3]]) -> GeometryDesc {
    let positions = triangles.as_flattened().to_vec();
    let triangles = (0..positions.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    GeometryDesc { positions, triangles, ..Default::default() }
}

/// As [`desc`].
pub fn mesh(triangles: &[[Vec3; 3]]) -> Geometry {
    Geometry::new(desc(triangles)).unwrap()
}

/// The triangles that a mesh's solid is counted with.
pub fn counted(geometry: &Geometry) -> Soup {
    geometry.solid().triangles().iter().map(|&triangle| geometry.corners(triangle)).collect()
}

/// A point in the cube from -0.5 to 0.5.
pub fn point(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5
}

/// Any turn.
pub fn rotation(random: &mut Rng) -> Quat {
    Quat::from_axis_angle(point(random).normalize(), 6.0 * random.f32())
}

/// The signed volume of a closed surface.
pub fn volume(triangles: &[[Vec3; 3]]) -> f64 {
    let from_first = |p: Vec3| p.as_dvec3() - triangles[0][0].as_dvec3();
    triangles.iter().map(|t| t.map(from_first)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// The generalized winding number: the solid angles of all the triangles, in whole spheres.
pub fn winding_number(triangles: &[[Vec3; 3]], point: Vec3) -> f64 {
    let half_angle = |triangle: &[Vec3; 3]| {
        let [a, b, c] = triangle.map(|p| (p - point).as_dvec3().normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.iter().map(half_angle).sum::<f64>() / (2.0 * PI)
}

/// The area at height `z` where front and back faces do not cancel, as a stencil count finds it.
/// Panics if a count does not come back to zero.
pub fn section_area(triangles: &[[Vec3; 3]], z: f32) -> f64 {
    const ROWS: u32 = 1009;
    let crossing = |triangle: &[Vec3; 3], upward: bool| {
        let mut edges = (0..3).map(|k| (triangle[k].as_dvec3(), triangle[(k + 1) % 3].as_dvec3()));
        let z = f64::from(z);
        let (a, b) = edges.find(|(a, b)| (a.z < z) == upward && (b.z < z) != upward)?;
        Some(a.lerp(b, (z - a.z) / (b.z - a.z)))
    };
    let segments: Vec<_> =
        triangles.iter().filter_map(|t| crossing(t, true).zip(crossing(t, false))).collect();
    let low = segments.iter().map(|(a, _)| a.y).fold(f64::INFINITY, f64::min);
    let step = segments.iter().map(|(a, _)| a.y - low).fold(0.0, f64::max) / f64::from(ROWS);
    let mut area = 0.0;
    for y in (0..ROWS).map(|row| low + (f64::from(row) + 0.4871) * step) {
        let mut steps: Vec<_> = (segments.iter().filter(|(a, b)| (a.y < y) != (b.y < y)))
            .map(|(a, b)| (a.lerp(*b, (y - a.y) / (b.y - a.y)).x, if a.y < y { 1 } else { -1 }))
            .collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut count, mut last) = (0, 0.0);
        for (x, change) in steps {
            area += if count == 0 { 0.0 } else { (x - last) * step };
            (count, last) = (count + change, x);
        }
        assert_eq!(count, 0, "the count leaks at y = {y}");
    }
    area
}

/// A small closed shape, turned and stretched, about one unit across.
pub fn random_shape(random: &mut Rng) -> Soup {
    let shape = match random.u32(..4) {
        0 => shapes::gem(),
        1 => return ring(random.u32(8..20), random.u32(6..10), rotation(random)),
        _ => shapes::uv_sphere(random.u32(8..24), random.u32(6..14)),
    };
    let scale = 1.0 + 0.6 * point(random);
    soup(&shape, Mat4::from_scale_rotation_translation(scale, rotation(random), Vec3::ZERO))
}

fn ring(segments: u32, sides: u32, rotation: Quat) -> Soup {
    let turn = |step: u32, of: u32| std::f32::consts::TAU * (step % of) as f32 / of as f32;
    let at = |i, j| {
        let on_tube = 0.35 * Vec3::X + Quat::from_rotation_z(turn(j, sides)) * (0.17 * Vec3::X);
        (rotation * Quat::from_rotation_y(turn(i, segments)) * on_tube).to_array()
    };
    let cells = (0..segments).flat_map(|i| (0..sides).map(move |j| (i, j)));
    cells
        .flat_map(|(i, j)| quad([at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]))
        .collect()
}

/// Spoils a closed shape in ways that leave what it encloses as it was.
pub fn damage(triangles: &mut Soup, random: &mut Rng) {
    for _ in 0..random.u32(..6) {
        // A T-junction.
        let [a, b, c] = triangles.swap_remove(random.usize(..triangles.len()));
        let on_edge = a.lerp(b, 0.3 + 0.4 * random.f32());
        triangles.extend([[a, on_edge, c], [on_edge, b, c]]);
    }
    for _ in 0..random.u32(..3) {
        triangles.swap_remove(random.usize(..triangles.len()));
    }
    for _ in 0..random.u32(..8) {
        random.choice(triangles.iter_mut()).unwrap().swap(1, 2);
    }
    if random.u32(..4) == 0 {
        triangles.extend(reversed(triangles));
    } else {
        for _ in 0..random.u32(..4) {
            let [a, b, c] = triangles[random.usize(..triangles.len())];
            triangles.push(if random.bool() { [a, b, c] } else { [a, c, b] });
        }
    }
    if random.bool() {
        *triangles = reversed(triangles);
    }
    if random.bool() {
        random.shuffle(triangles);
    }
}
