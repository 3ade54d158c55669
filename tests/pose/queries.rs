use ashfx::mesh::{Atlas, Bounds, Geometry, GeometryDesc, Pose, Ray, shapes};
use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};

use crate::creature::*;

/// Each creature in several poses, both from its joints and from positions.
fn for_random_poses(mut check: impl FnMut(&mut Rng, &dyn Fn() -> Pose, &Geometry)) {
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let creature = Creature::new(random);
        for vigor in [0.0, 0.5, 3.0] {
            let stance = creature.stance(random, vigor);
            let standing = creature.standing(&stance);
            // A pose that has answered no query yet bounds its clusters from the joints alone.
            let other = Atlas::new(&creature.geometry, 64, Vec3::ONE).unwrap();
            let fresh =
                || stance.pose.on(other.geometry()).unwrap().on(&creature.geometry).unwrap();
            check(random, &fresh, &standing);
            check(random, &|| stance.pose.clone(), &standing);
            let given = Pose::deformed(&creature.geometry, stance.positions.into(), None).unwrap();
            check(random, &|| given.clone(), &standing);
        }
    }
}

#[test]
fn vertices_and_normals_are_those_of_plain_skinning() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..10 {
        let Stance { pose, positions, normals } = Creature::new(random).stance(random, 1.0);
        assert!(pose.position(7).distance(positions[7]) < 1e-5);
        assert_close(pose.positions(), &positions, 1e-5);
        assert_close(pose.normals(), &normals, 1e-4);
    }
}

#[test]
fn a_mirror_that_the_host_names_keeps_fronts_and_the_inside() -> ashfx::Result<()> {
    // It has no normals, so making them copies its vertices.
    let desc = GeometryDesc { normals: None, ..shapes::uv_sphere(4, 3).to_desc() };
    let mirrored = desc.positions.iter().map(|&at| at * Vec3::new(-1.0, 1.0, 1.0)).collect();
    let count = desc.positions.len();
    let plain = Pose::deformed(&Geometry::new(desc)?, mirrored, None)?;
    let named = plain.with_mirrored(vec![true; count].into())?;
    let ray = Ray { origin: Vec3::new(0.02, 0.03, 2.0), direction: Vec3::NEG_Z };
    for (pose, is_right) in [(&plain, false), (&named, true)] {
        assert_eq!(pose.pick(Mat4::IDENTITY, ray).map(|hit| hit.front), Some(is_right));
        assert_eq!(pose.contains(Vec3::splat(0.01)), is_right);
    }
    for &vertex in named.geometry().triangles().as_flattened() {
        assert!(named.position(vertex).dot(named.normals()[vertex as usize]) > 0.0);
    }
    assert_ne!(plain, named);
    assert!(plain.with_mirrored([true].into()).is_err());
    Ok(())
}

#[test]
fn rays_hit_what_they_hit_on_the_plainly_skinned_mesh() {
    let mut hits = 0;
    for_random_poses(|random, pose, standing| {
        let turn = Quat::from_scaled_axis(point(random));
        let place = Mat4::from_scale_rotation_translation(Vec3::new(-2.0, 1.0, 0.7), turn, Vec3::X);
        for _ in 0..25 {
            let origin = place.transform_point3(3.0 * point(random));
            let ray =
                Ray { origin, direction: place.transform_point3(0.6 * point(random)) - origin };
            let (ours, expected) = (pose().pick(place, ray), standing.pick(place, ray));
            assert_eq!(
                ours.map(|it| (it.triangle, it.front)),
                expected.map(|it| (it.triangle, it.front))
            );
            if let Some((ours, expected)) = ours.zip(expected) {
                assert!(ours.point.distance(expected.point) < 1e-3);
                assert!((ours.distance - expected.distance).abs() < 1e-3);
                assert!(ours.normal.distance(expected.normal) < 1e-2);
                hits += 1;
            }
            let (mut ours, mut expected) = (Vec::new(), Vec::new());
            pose().for_each_hit(place, ray, |hit| ours.push(hit.triangle));
            standing.for_each_hit(place, ray, |hit| expected.push(hit.triangle));
            ours.sort_unstable();
            expected.sort_unstable();
            assert_eq!(ours, expected);
        }
    });
    assert!(hits > 600, "only {hits} rays hit");
}

#[test]
fn a_ball_or_a_box_finds_every_triangle_that_it_meets_once() {
    for_random_poses(|random, pose, standing| {
        let boxes: Vec<_> =
            standing.triangles().iter().map(|&it| Bounds::of(standing.corners(it))).collect();
        for _ in 0..6 {
            let center = standing.positions()[random.usize(..standing.positions().len())];
            let radius = 0.6 * random.f32().powi(3);
            let mut visits = vec![[0, 0]; boxes.len()];
            pose().for_each_triangle_near(center, radius, |triangle, corners| {
                visits[triangle as usize][0] += 1;
                assert_close(
                    &corners,
                    &standing.corners(standing.triangles()[triangle as usize]),
                    1e-5,
                );
            });
            let cube = Bounds::of([center]).grown(radius);
            pose().for_each_triangle_in(cube, |triangle, _| visits[triangle as usize][1] += 1);
            for (bounds, visits) in boxes.iter().zip(visits) {
                let gap = center.clamp(bounds.min, bounds.max) - center;
                for (distance, visits) in [gap.length(), gap.abs().max_element()].iter().zip(visits)
                {
                    let is_marginal = (distance - radius).abs() < 1e-5 && visits <= 1;
                    assert!(is_marginal || visits == u32::from(*distance < radius));
                }
            }
        }
    });
}

#[test]
fn bounds_are_the_least_box_and_loose_bounds_hold_it() {
    for_random_poses(|_, pose, standing| {
        let (loose, least, expected) = (pose().loose_bounds(), pose().bounds(), standing.bounds());
        assert_close(&[least.min, least.max], &[expected.min, expected.max], 1e-5);
        assert_eq!(loose.union(least), loose);
        assert!(loose.size().length() < 3.0 * least.size().length());
    });
}

#[test]
fn copies_along_creases_and_seams_and_added_vertices_stay_on_the_surface() {
    let random = &mut Rng::with_seed(2);
    // A long beam of eight vertices, which normals split and an atlas divides.
    let corner =
        |k: u32| Vec3::new([-200.0, 200.0][k as usize & 1], (k >> 1 & 1) as f32, (k >> 2) as f32);
    let cube = shapes::cube();
    let number = |vertex: u32| cube.positions()[vertex as usize].cmpgt(Vec3::ZERO).bitmask();
    let triangles = cube.triangles().iter().map(|it| it.map(number)).collect();
    let positions = (0..8).map(|k| corner(k) / 200.0).collect();
    let creature =
        Creature::of(GeometryDesc { positions, triangles, ..Default::default() }, random);
    let stance = creature.stance(random, 1.0);
    let divided = Atlas::subdivide(&creature.geometry, Vec3::ONE).unwrap().unwrap();
    let atlas = Atlas::new(&divided.geometry, 256, Vec3::ONE).unwrap();
    assert_eq!(atlas.geometry().base(), &creature.geometry);

    let given = Pose::deformed(&creature.geometry, stance.positions.clone().into(), None).unwrap();
    for pose in [stance.pose, given] {
        for (triangle, vertices) in (0..).zip(&creature.desc.triangles) {
            assert_close(
                &pose.corners(triangle),
                &vertices.map(|it| stance.positions[it as usize]),
                1e-5,
            );
        }
        let on_surface = |&vertex: &u32| divided.origins[vertex as usize].blend(pose.positions());
        let expected: Vec<_> = atlas.remap().iter().map(on_surface).collect();
        assert_close(pose.on(atlas.geometry()).unwrap().positions(), &expected, 1e-5);
    }
}

#[test]
fn positions_without_normals_get_those_of_their_faces() {
    let turn = Quat::from_rotation_z(1.0);
    for (shape, tolerance) in [(shapes::cube(), 1e-5), (shapes::uv_sphere(32, 16), 0.1)] {
        let turned = |all: &[Vec3]| all.iter().map(|&it| turn * it).collect::<Vec<_>>();
        let pose = Pose::deformed(&shape, turned(shape.positions()).into(), None).unwrap();
        for &vertex in shape.triangles().as_flattened() {
            let expected = turn * shape.normals()[vertex as usize];
            assert!(pose.normals()[vertex as usize].distance(expected) < tolerance);
        }
    }
}

#[test]
fn a_point_is_inside_a_pose_as_it_is_inside_the_skinned_mesh_with_its_hole_closed() {
    let random = &mut Rng::with_seed(4);
    let mut desc = shapes::uv_sphere(24, 12).to_desc();
    desc.triangles.drain(270..274);
    let creature = Creature::of(desc, random);
    let stance = creature.stance(random, 0.4);
    let (standing, mut inside) = (creature.standing(&stance), 0);
    for point in (0..2000).map(|_| 0.6 * point(random)) {
        assert_eq!(stance.pose.contains(point), standing.solid().contains(point), "{point}");
        inside += usize::from(stance.pose.contains(point));
    }
    assert!(inside > 300);
}
