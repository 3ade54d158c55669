//! Where splats land, and the score.

use std::f32::consts::PI;

use ashfx::canvas::Bitmap;
use ashfx::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, Splat, SplatShape, TEAMS};
use ashfx::mesh::{Geometry, shapes};

use crate::canvas::{merged, scatter, scatter_exposed, settle};
use crate::common::{assert_near, with_host};
use crate::{blue, clean, quads, red};

const I: Mat4 = Mat4::IDENTITY;

#[test]
fn a_splat_covers_a_disc_under_any_transform() {
    let turn = Quat::from_euler(ashfx::glam::EulerRot::XYZ, 0.3, 1.1, -0.7);
    with_host(|host| {
        for (quad, desc) in quads(clean(512)) {
            for (scale, rotation, at, radius) in [
                (Vec3::ONE, Quat::IDENTITY, Vec3::ZERO, 0.1),
                (vec3(4.0, 1.0, 1.0), Quat::IDENTITY, Vec3::ZERO, 0.1),
                (vec3(-1.0, 2.0, 0.0), turn, Vec3::ONE, 0.2),
                (Vec3::splat(0.001), turn, Vec3::ZERO, 0.0002),
                (Vec3::splat(1000.0), turn, Vec3::ZERO, 200.0),
                (Vec3::ONE, turn, Vec3::splat(10_000.0), 0.2),
            ] {
                let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
                ink.splat(
                    Mat4::from_scale_rotation_translation(scale, rotation, at),
                    &red(at, radius),
                )?;
                settle(host, &mut ink)?;
                assert_near(
                    ink.coverage()[0],
                    PI * radius * radius / (scale.x * scale.y).abs(),
                    0.01,
                );
                assert_eq!(ink.coverage()[1..], [0.0; 3]);
            }
        }
        Ok(())
    });
}

#[test]
fn faces_that_share_uvs_keep_their_own_ink() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::cube(), &clean(512))?;
        ink.splat(I, &red(Vec3::Z * 0.5, 0.3))?;
        settle(host, &mut ink)?;
        assert_near(ink.coverage()[0], PI * 0.09 / 6.0, 0.01);
        for face in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
            assert_eq!(ink.team_at(I, face * 0.5), (face == Vec3::Z).then_some(0));
        }
        Ok(())
    });
}

#[test]
fn a_directed_splat_leaves_the_far_side_of_a_slab_clean() {
    with_host(|host| {
        for mirror in [1.0, -1.0] {
            let slab = Mat4::from_scale(vec3(1.0, 1.0, 0.05 * mirror));
            let mut ink = Ink::new(host.gpu(), &shapes::cube(), &clean(512))?;
            let splat = red(Vec3::Z * 0.025, 0.12);
            ink.splat(slab, &Splat { direction: Some(vec3(0.3, 0.0, -1.0)), ..splat.clone() })?;
            settle(host, &mut ink)?;
            // The slab's true area is 2.2, of which its edges have a tenth as much as on a cube.
            assert_near(ink.coverage()[0], PI * 0.12 * 0.12 / 2.2, 0.01);
            assert_eq!([0.025, -0.025].map(|z| ink.team_at(slab, Vec3::Z * z)), [Some(0), None]);
            ink.splat(slab, &splat)?;
            settle(host, &mut ink)?;
            assert_eq!(ink.team_at(slab, Vec3::Z * -0.025), Some(0));
        }
        Ok(())
    });
}

#[test]
fn coverage_counts_area_and_not_texels() {
    let [left, right] = [-2.0, 2.0].map(|x| Vec3::X * x);
    let pair = merged(&[left, right].map(|at| (shapes::quad(1), Mat4::from_translation(at))));
    let place =
        |(vertex, &uv): (usize, &Vec2)| if vertex < 4 { uv * 0.6 + 0.05 } else { uv * 0.2 + 0.75 };
    let lightmap = pair.uvs().unwrap().iter().enumerate().map(place).collect();
    with_host(|host| {
        for storage in [InkStorage::Lightmap(lightmap), InkStorage::Atlas, InkStorage::Vertex] {
            for at in [left, right] {
                let mut ink = Ink::new(
                    host.gpu(),
                    &pair,
                    &InkDesc { storage: storage.clone(), ..clean(128) },
                )?;
                ink.splat(I, &red(at, 1.5))?;
                settle(host, &mut ink)?;
                assert_near(ink.coverage()[0], 0.5, 1e-4);
            }
        }
        Ok(())
    });
}

#[test]
fn faint_outskirts_take_nothing_from_solid_ink() {
    with_host(|host| {
        for (quad, desc) in quads(clean(256)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.splat(I, &red(Vec3::X * -0.2, 0.19))?;
            settle(host, &mut ink)?;
            let before = ink.coverage()[0];
            ink.splat(I, &Splat { inner: 0.0, outer: 0.38, ..blue(Vec3::X * 0.2, 0.19) })?;
            settle(host, &mut ink)?;
            assert_eq!(ink.coverage()[0], before);
            assert_near(ink.coverage()[1], PI * 0.19 * 0.19, 0.01);
        }
        Ok(())
    });
}

#[test]
fn a_stroke_is_a_line_with_round_ends_and_an_eraser_takes_a_disc() {
    with_host(|host| {
        for (quad, desc) in quads(clean(512)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            let shape = SplatShape::Stroke { from: vec3(-0.3, -0.2, 0.0) };
            ink.splat(I, &Splat { shape, team: 3, ..red(vec3(0.18, 0.16, 0.0), 0.1) })?;
            settle(host, &mut ink)?;
            let line = 0.6 * 0.2 + PI * 0.01;
            assert_near(ink.coverage()[3], line, 0.01);
            ink.splat(I, &Splat { erase: true, ..red(vec3(-0.06, -0.02, 0.0), 0.08) })?;
            settle(host, &mut ink)?;
            assert_near(ink.coverage()[3], line - PI * 0.08 * 0.08, 0.01);
        }
        Ok(())
    });
}

#[test]
fn an_image_splat_has_the_images_shape_the_right_way_up() {
    // Only the top left quarter is set, corner and all.
    let values: Vec<u8> =
        (0..15 * 2 * 64).map(|i| if i % 30 < 15 && i / 30 < 32 { 255 } else { 0 }).collect();
    let bitmap = Bitmap::new([30, 64], values).unwrap();
    let other = Bitmap::new([1, 1], [255]).unwrap();
    with_host(|host| {
        for (quad, desc) in quads(clean(512)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            let image = |bitmap: &Bitmap| SplatShape::Image {
                bitmap: bitmap.clone(),
                normal: Vec3::Z,
                up: Vec3::Y,
            };
            ink.splat(
                I,
                &Splat { outer: 0.1, shape: image(&other), ..blue(vec3(0.3, -0.3, 0.0), 0.1) },
            )?;
            ink.splat(I, &Splat { outer: 0.4, shape: image(&bitmap), ..red(Vec3::ZERO, 0.1) })?;
            settle(host, &mut ink)?;
            assert_near(ink.coverage()[0], 0.16, 0.01);
            assert_near(ink.coverage()[1], 0.04, 0.02);
            assert_eq!(ink.team_at(I, vec3(-0.39, 0.39, 0.0)), Some(0));
            assert_eq!(ink.team_at(I, vec3(0.2, 0.2, 0.0)), None);
            assert_eq!(ink.team_at(I, vec3(-0.2, -0.2, 0.0)), None);
        }
        Ok(())
    });
}

#[test]
fn a_radius_query_gives_each_teams_share_of_the_surface_within_it() {
    with_host(|host| {
        for (quad, desc) in quads(clean(256)) {
            let wall = Mat4::from_scale(vec3(3.0, 2.0, 1.0));
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.splat(wall, &red(Vec3::X, 0.4))?;
            ink.splat(wall, &blue(Vec3::X, 0.2))?;
            settle(host, &mut ink)?;
            assert_eq!(ink.coverage_within(wall, Vec3::X, 0.15), [0.0, 1.0, 0.0, 0.0]);
            let [red, blue, ..] = ink.coverage_within(wall, Vec3::X, 0.5);
            assert_near(red, 0.48, 0.02);
            assert_near(blue, 0.16, 0.02);
            assert_eq!(ink.coverage_within(wall, Vec3::Z * 5.0, 1.0), [0.0; TEAMS]);
            let above = vec3(1.0, 0.0, 5.0);
            assert_eq!(
                [5.1, 4.9].map(|distance| ink.team_near(wall, above, distance)),
                [Some(1), None]
            );
            assert_eq!(ink.team_at(wall, above), None);
            assert_eq!(ink.team_at(wall, Vec3::NAN), None);
        }
        Ok(())
    });
}

#[test]
fn instances_keep_their_own_ink_and_share_the_rest() {
    with_host(|host| {
        for (quad, desc) in quads(clean(128)) {
            let mut first = Ink::new(host.gpu(), &quad, &desc)?;
            let before = host.gpu().allocated_bytes();
            let mut second = Ink::new(host.gpu(), &quad, &desc)?;
            assert!(host.gpu().allocated_bytes() - before <= 128 * 128 * 15);
            first.splat(I, &red(Vec3::ZERO, 2.0))?;
            settle(host, &mut first)?;
            settle(host, &mut second)?;
            assert_eq!([first.coverage()[0], second.coverage()[0]], [1.0, 0.0]);
        }
        Ok(())
    });
}

#[test]
fn five_hundred_objects_are_painted_in_one_frame() {
    with_host(|host| {
        let cube = shapes::cube();
        let mut inks = (0..500)
            .map(|_| Ink::new(host.gpu(), &cube, &clean(64)))
            .collect::<Result<Vec<_>, _>>()?;
        for (team, ink) in (0..TEAMS as u8).cycle().zip(&mut inks) {
            ink.splat(I, &Splat { team, ..red(Vec3::ZERO, 2.0) })?;
        }
        let mut effects: Vec<_> = inks.iter_mut().map(|ink| ink as _).collect();
        // SAFETY: the host is recording `cmd`, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut effects) })?;
        host.wait()?;
        assert!(inks.iter().enumerate().all(|(i, ink)| ink.coverage()[i % TEAMS] == 1.0));
        Ok(())
    });
}

#[test]
fn a_change_of_style_is_scored_afresh() {
    with_host(|host| {
        for (quad, desc) in quads(clean(256)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.splat(I, &Splat { inner: 0.0, outer: 0.4, ..red(Vec3::ZERO, 0.0) })?;
            ink.set_style(&InkStyle { threshold: 0.25, ..desc.style })?;
            settle(host, &mut ink)?;
            assert_near(ink.coverage()[0], PI * 0.09, 0.01);
        }
        Ok(())
    });
}

/// Paints seeded splats, and compares the score with points that are painted by the rule on the CPU.
pub fn check_random_splats(geometry: &Geometry, transform: Mat4, desc: &InkDesc, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let size = geometry.bounds().transformed(transform).size().length();
    let splat = |(team, (center, normal)): (u8, (Vec3, Vec3))| {
        let direction = (team == 2).then_some(-normal + 0.1);
        Splat {
            team,
            direction,
            blocked: Some(false),
            ..red(
                center,
                size * (0.06 + 0.06 * fastrand::Rng::with_seed(seed + u64::from(team)).f32()),
            )
        }
    };
    let splats: Vec<_> = (0..TEAMS as u8)
        .cycle()
        .zip(scatter(geometry, transform, 24, &mut random))
        .map(splat)
        .collect();
    let points = scatter_exposed(geometry, transform, 400_000, &mut random);
    let mut expected = [0.0; TEAMS];
    for &(point, normal) in &points {
        let covers = |splat: &&Splat| {
            point.distance(splat.center) <= splat.inner.midpoint(splat.outer)
                && splat.direction.is_none_or(|direction| direction.normalize().dot(normal) <= 0.02)
        };
        if let Some(last) = splats.iter().rfind(covers) {
            expected[usize::from(last.team)] += 1.0 / points.len() as f64;
        }
    }
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), geometry, desc)?;
        splats.iter().try_for_each(|splat| ink.splat(transform, splat))?;
        settle(host, &mut ink)?;
        ink.coverage()
            .into_iter()
            .zip(expected)
            .for_each(|(actual, expected)| assert_near(actual, expected as f32, 0.02));
        Ok(())
    });
}

#[test]
fn random_splats_score_as_points_sampled_by_area_do() {
    let stretched = Mat4::from_rotation_y(0.5) * Mat4::from_scale(vec3(3.0, 1.0, 0.5));
    let vertex = InkDesc { storage: InkStorage::Vertex, ..clean(0) };
    check_random_splats(&shapes::knot(), Mat4::IDENTITY, &clean(512), 1);
    check_random_splats(&shapes::gem(), stretched, &clean(512), 2);
    check_random_splats(
        &shapes::torus(),
        stretched,
        &InkDesc { scale: vec3(3.0, 1.0, 0.5), ..clean(512) },
        3,
    );
    check_random_splats(&shapes::uv_sphere(400, 200), stretched, &vertex, 4);
}

#[test]
fn rough_terrain_and_a_heap_of_small_parts_are_painted_all_over() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut terrain = shapes::quad(48).to_desc();
    terrain.positions.iter_mut().for_each(|position| position.z = 0.05 * random.f32());
    let at = |i: u32| Mat4::from_translation(vec3((i % 20) as f32, (i / 20) as f32, 0.0) * 2.0);
    let cubes: Vec<_> = (0..400).map(|i| (shapes::cube(), at(i))).collect();
    with_host(|host| {
        for mesh in [Geometry::new(terrain)?, merged(&cubes)] {
            let mut ink = Ink::new(host.gpu(), &mesh, &clean(256))?;
            ink.splat(I, &red(Vec3::ZERO, 200.0))?;
            settle(host, &mut ink)?;
            assert_eq!(ink.coverage()[0], 1.0);
        }
        Ok(())
    });
}
