use ashfx::mesh::{Geometry, GeometryDesc, shapes};
use glam::{Mat4, Vec3};

use crate::soup;

/// Copies of a shape as one mesh with no shared vertices. A mirrored copy is inside out.
fn soup(shape: &Geometry, copies: &[Mat4]) -> GeometryDesc {
    soup::desc(&copies.iter().flat_map(|&copy| soup::soup(shape, copy)).collect::<Vec<_>>())
}

fn solids() -> Vec<(&'static str, Geometry)> {
    vec![
        ("cube", shapes::cube()),
        ("sphere", shapes::sphere()),
        ("torus", shapes::torus()),
        ("knot", shapes::knot()),
        ("gem", shapes::gem()),
    ]
}

#[test]
fn solids_are_closed_outward_centered_and_one_unit_across() {
    for (name, shape) in solids() {
        assert!(shape.is_closed() && shape.is_outward(), "{name}");
        assert!(shape.bounds().center().length() < 1e-6, "{name}");
        assert!((shape.bounds().size().max_element() - 1.0).abs() < 1e-6, "{name}");
        for &triangle in shape.triangles() {
            let [a, b, c] = shape.corners(triangle);
            let face = (b - a).cross(c - a).normalize();
            assert!(
                triangle.iter().all(|&v| shape.normals()[v as usize].dot(face) > 0.9),
                "{name}"
            );
        }
    }
    assert!(!shapes::quad(3).is_closed());
    assert_eq!(shapes::quad(3).triangles().len(), 18);
    assert_eq!(shapes::uv_sphere(50, 51).triangles().len(), 5000);
}

#[test]
fn the_sphere_is_round_and_the_gem_is_convex() {
    let (sphere, gem) = (shapes::sphere(), shapes::gem());
    for [a, b, c] in sphere.triangles().iter().map(|&t| sphere.corners(t)) {
        assert!((b - a).cross(c - a).normalize().dot(a) > 0.5 * 0.998);
    }
    for [a, b, c] in gem.triangles().iter().map(|&t| gem.corners(t)) {
        let normal = (b - a).cross(c - a).normalize();
        assert!(gem.positions().iter().all(|&p| normal.dot(p - a) < 1e-5));
    }
}

#[test]
fn rounding_noise_does_not_open_a_mesh_at_any_scale() {
    let mut random = fastrand::Rng::with_seed(1);
    for scale in [1e-3, 1.0, 1e3] {
        let mut desc = soup(&shapes::knot(), &[Mat4::from_scale(Vec3::splat(scale))]);
        for p in &mut desc.positions {
            *p += (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 1e-6 * scale;
        }
        assert!(Geometry::new(desc.clone()).unwrap().is_closed());
        desc.positions[0].x += 1e-4 * scale;
        assert!(!Geometry::new(desc).unwrap().is_closed());
    }
}

#[test]
fn only_solids_and_their_cavities_face_outward() {
    let cube = |scale: f32, at: [f32; 3]| {
        Mat4::from_translation(at.into()) * Mat4::from_scale(Vec3::splat(scale))
    };
    let whole = cube(1.0, [0.0; 3]);
    for (copies, outward) in [
        (vec![cube(-1.0, [0.0; 3])], false),
        (vec![whole, cube(1.0, [0.5, 0.0, 0.0])], true),
        (vec![whole, cube(1.0, [1.0, 1.0, 0.0])], true),
        (vec![whole, cube(-0.5, [0.0; 3])], true),
        (vec![whole, cube(-0.5, [0.4, 0.0, 0.0])], false),
        (vec![whole, cube(-0.5, [0.75, 0.75, 0.25])], false),
    ] {
        let mesh = Geometry::new(soup(&shapes::cube(), &copies)).unwrap();
        assert!(mesh.is_closed());
        assert_eq!(mesh.is_outward(), outward, "{copies:?}");
    }
}

#[test]
fn made_normals_are_smooth_but_keep_creases() {
    let sphere = Geometry::new(soup(&shapes::sphere(), &[Mat4::IDENTITY])).unwrap();
    for (p, n) in sphere.positions().iter().zip(sphere.normals()) {
        assert!(p.normalize().dot(*n) > 0.9995);
    }
    let cube = shapes::cube();
    let positions = cube.positions().to_vec();
    let first = |v: u32| positions.iter().position(|&p| p == positions[v as usize]).unwrap() as u32;
    let triangles = cube.triangles().iter().map(|t| t.map(first)).collect();
    let made = Geometry::new(GeometryDesc { positions, triangles, ..Default::default() }).unwrap();
    for (&ours, &given) in
        made.triangles().as_flattened().iter().zip(cube.triangles().as_flattened())
    {
        assert_eq!(made.positions()[ours as usize], cube.positions()[given as usize]);
        assert_eq!(made.normals()[ours as usize], cube.normals()[given as usize]);
    }
}

#[test]
fn a_bad_mesh_is_refused_by_its_cause() {
    let refusal = |spoil: fn(&mut GeometryDesc)| {
        let mut desc = soup(&shapes::quad(1), &[Mat4::IDENTITY]);
        spoil(&mut desc);
        Geometry::new(desc).unwrap_err().to_string()
    };
    assert!(refusal(|d| d.triangles.clear()).contains("no triangles"));
    assert!(refusal(|d| d.triangles[1][2] = 6).contains("uses vertex 6"));
    assert!(refusal(|d| d.positions[2].y = f32::NAN).contains("vertex 2 is not finite"));
    assert!(refusal(|d| d.positions[2].y = 1e30).contains("past the limit"));
    assert!(refusal(|d| d.normals = Some(vec![Vec3::Z])).contains("1 normals for 6 vertices"));
}
