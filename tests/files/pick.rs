use ashfx::mesh::{Geometry, GeometryDesc, Ray, shapes};
use glam::{Mat4, Quat, Vec2, Vec3};

#[test]
fn a_hit_is_right_under_stretched_mirrored_and_distant_transforms() {
    let quad = shapes::quad(4);
    let turn = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.3);
    for (size, at) in [(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 1e4)] {
        for stretch in [Vec3::new(4.0, 1.0, 0.5), Vec3::new(-2.0, 1.0, 1.0)] {
            let transform =
                Mat4::from_scale_rotation_translation(stretch * size, turn, Vec3::splat(at));
            let point = transform.transform_point3(Vec3::new(0.2, 0.1, 0.0));
            let tolerance = 1e-5 * size + 3e-7 * at;
            for side in [1.0, -1.0] {
                let origin = point + turn * Vec3::new(0.0, 3.0, 4.0 * side) * size;
                let hit = quad.pick(transform, Ray { origin, direction: point - origin }).unwrap();
                assert!(hit.point.distance(point) < tolerance);
                assert!((hit.distance - 5.0 * size).abs() < tolerance);
                assert!(hit.normal.distance(turn * Vec3::Z) < 1e-5);
                assert!(hit.uv.unwrap().distance(Vec2::new(0.7, 0.4)) < tolerance / size);
                assert_eq!(hit.front, side > 0.0);
                assert_eq!(quad.pick(transform, Ray { origin, direction: origin - point }), None);
            }
        }
    }
}

#[test]
fn a_ray_through_edges_and_vertices_enters_and_leaves_once() {
    for (shape, size) in
        [(shapes::cube(), 1.0), (shapes::uv_sphere(16, 8), 1e-5), (shapes::gem(), 1e5)]
    {
        let positions = shape.positions().iter().map(|&p| p * size).collect();
        let triangles = shape.triangles().to_vec();
        let mesh =
            Geometry::new(GeometryDesc { positions, triangles, ..Default::default() }).unwrap();
        for [a, b, _] in mesh.triangles().iter().map(|&t| mesh.corners(t)) {
            for through in [a, a.midpoint(b)] {
                let mut hits = [0, 0];
                let ray = Ray { origin: through * 4.0, direction: -through };
                mesh.for_each_hit(Mat4::IDENTITY, ray, |hit| hits[usize::from(hit.front)] += 1);
                assert_eq!(hits, [1, 1], "{ray:?}");
                let nearest = mesh.pick(Mat4::IDENTITY, ray).unwrap();
                assert!(nearest.front && nearest.point.distance(through) < 1e-5 * size);
            }
        }
    }
}

#[test]
fn every_triangle_of_a_soup_is_found_at_any_size_and_spread() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    // Evenly spread, crowding towards the origin, and all in one place.
    for (shrink, spread) in [(1.0, 1.0), (0.99, 1.0), (1.0, 0.0)] {
        for size in [1e-6, 1.0, 1e3, 1e6, 1e11] {
            let corners = |index| {
                let (at, size) = (point() * spread, size * f32::powi(shrink, index));
                Vec3::AXES.map(|axis| (at + 0.1 * (axis + 0.3 * spread * point())) * size)
            };
            let positions: Vec<_> = (0..600).flat_map(corners).collect();
            let triangles = (0..600).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            let desc = GeometryDesc { positions, triangles, ..Default::default() };
            let soup = Geometry::new(desc).unwrap();
            for (index, &triangle) in (0..).zip(soup.triangles()) {
                let middle = soup.corners(triangle).iter().sum::<Vec3>() / 3.0;
                let (ray, mut is_found) =
                    (Ray { origin: middle + size, direction: -Vec3::ONE }, false);
                soup.for_each_hit(Mat4::IDENTITY, ray, |hit| is_found |= hit.triangle == index);
                assert!(is_found, "triangle {index}, at {:?}", (size, shrink, spread));
            }
        }
    }
}

#[test]
fn a_degenerate_ray_or_transform_meets_nothing() {
    let cube = shapes::cube();
    let ray = Ray { origin: Vec3::Z, direction: -Vec3::Z };
    assert!(cube.pick(Mat4::IDENTITY, ray).is_some());
    assert_eq!(cube.pick(Mat4::ZERO, ray), None);
    assert_eq!(cube.pick(Mat4::NAN, ray), None);
    assert_eq!(cube.pick(Mat4::IDENTITY, Ray { direction: Vec3::ZERO, ..ray }), None);
    assert_eq!(cube.pick(Mat4::IDENTITY, Ray { origin: Vec3::NAN, ..ray }), None);
}
