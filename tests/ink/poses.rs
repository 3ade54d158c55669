//! Ink on poses, against ink on the mesh that plain skinning gives.

use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::ink::{Ink, InkDesc, InkStorage, Level, LevelDesc, MemberDesc, Splat, SplatShape};
use ashfx::mesh::{Geometry, Pose, Ray, shapes};
use fastrand::Rng;

use crate::canvas::{assert_refused, scatter, settle};
use crate::common::{assert_near, with_host};
use crate::creature::{Creature, point};
use crate::{blue, clean, red, saved};

const I: Mat4 = Mat4::IDENTITY;

fn moved(geometry: &Geometry, by: impl Fn(Vec3) -> Vec3) -> Pose {
    Pose::deformed(geometry, geometry.positions().iter().map(|&p| by(p)).collect(), None).unwrap()
}

/// The fraction of the area at rest whose points, as they stand in the world, pass a test.
fn fraction_at_rest(
    rest: &Geometry,
    standing: &Geometry,
    transform: Mat4,
    passes: impl Fn(Vec3, Vec3) -> bool,
) -> f32 {
    let (mut random, mut part, mut all) = (Rng::with_seed(0), 0.0, 0.0);
    for &triangle in rest.triangles() {
        let [a, b, c] = rest.corners(triangle);
        let area = (b - a).cross(c - a).length();
        let [a, b, c] = standing.corners(triangle).map(|p| transform.transform_point3(p));
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for _ in 0..40 {
            let point = a.lerp(b.lerp(c, random.f32()), random.f32().sqrt());
            part += area * f32::from(passes(point, normal));
            all += area;
        }
    }
    part / all
}

#[test]
fn splats_on_random_poses_paint_what_plain_skinning_puts_in_their_way() {
    let mut random = Rng::with_seed(1);
    let transform = Mat4::from_scale_rotation_translation(
        vec3(1.5, 2.0, 1.0),
        Quat::from_rotation_x(0.7),
        vec3(3.0, -2.0, 1.0),
    );
    with_host(|host| {
        let creature = Creature::new(&mut random);
        let mut ink = Ink::new(
            host.gpu(),
            &creature.geometry,
            &InkDesc { scale: vec3(1.5, 2.0, 1.0), ..clean(192) },
        )?;
        let mut rest = creature.desc.clone();
        rest.positions.iter_mut().for_each(|p| *p = transform.transform_point3(*p));
        let (rest, surface) = (Geometry::new(rest)?, ink.score().surface);
        for round in 0..12 {
            let stance = creature.stance(&mut random, 1.2);
            let standing = creature.standing(&stance);
            let (center, normal) = scatter(&standing, transform, 1, &mut random)[0];
            let (radius, direction) =
                (0.4 + 0.6 * random.f32(), (round % 2 == 1).then_some(-normal));
            ink.reset();
            ink.set_pose(Some(&stance.pose))?;
            ink.splat(
                transform,
                &Splat { direction, blocked: Some(false), ..red(center, radius) },
            )?;
            // The paint has landed, whatever the mesh does before the next frame.
            ink.set_pose(Some(&creature.stance(&mut random, 1.2).pose))?;
            settle(host, &mut ink)?;
            let is_hit = |point: Vec3, normal: Vec3| {
                point.distance(center) <= radius
                    && direction.is_none_or(|it| it.dot(normal) <= 0.02)
            };
            assert_near(
                ink.coverage()[0],
                fraction_at_rest(&rest, &standing, transform, is_hit),
                0.03,
            );
            assert_near(ink.score().surface as f32, surface as f32, 1e-4);

            ink.set_pose(Some(&stance.pose))?;
            assert_eq!(ink.team_at(transform, center), Some(0));
            if direction.is_none() {
                assert_eq!(ink.coverage_within(transform, center, 0.9 * radius)[0], 1.0);
            }
        }
        Ok(())
    });
}

#[test]
fn vertices_take_a_splat_exactly_where_plain_skinning_puts_them() {
    let mut random = Rng::with_seed(2);
    with_host(|host| {
        let creature = Creature::new(&mut random);
        let desc = InkDesc { storage: InkStorage::Vertex, ..clean(1) };
        let mut ink = Ink::new(host.gpu(), &creature.geometry, &desc)?;
        for _ in 0..6 {
            let (stance, center) = (creature.stance(&mut random, 1.5), 0.4 * point(&mut random));
            ink.reset();
            ink.set_pose(Some(&stance.pose))?;
            ink.splat(I, &red(center, 0.5))?;
            settle(host, &mut ink)?;
            for &vertex in creature.desc.triangles.as_flattened().iter().step_by(5) {
                let position = stance.positions[vertex as usize];
                let distance = position.distance(center);
                let team = ink.team_near(I, position, 1e-3);
                assert!((distance - 0.5).abs() < 1e-3 || team == (distance < 0.5).then_some(0));
            }
        }
        Ok(())
    });
}

#[test]
fn a_posed_member_takes_and_blocks_splats_as_its_skinned_mesh_would() {
    let (mut random, quad) = (Rng::with_seed(3), shapes::quad(1));
    let wall = Mat4::from_translation(Vec3::Z * -0.9) * Mat4::from_scale(Vec3::splat(4.0));
    with_host(|host| {
        let creature = Creature::new(&mut random);
        let desc = LevelDesc { density: 40.0, style: clean(1).style, ..Default::default() };
        let level_with = |gpu: &_, mesh| {
            let figure = MemberDesc { is_moving: true, ..MemberDesc::new(1, &mesh, I) };
            Level::fitted(gpu, &desc, &[MemberDesc::new(0, &quad, wall), figure])
        };
        let mut level = level_with(host.gpu(), creature.geometry.clone())?;
        for round in 0..4 {
            let stance = creature.stance(&mut random, 1.0);
            let standing = creature.standing(&stance);
            let mut plain = level_with(host.gpu(), standing.clone())?;
            level.reset();
            level.set_pose(1, Some(&stance.pose))?;
            let ray =
                Ray { origin: Vec3::Z * 5.0 + 0.1 * point(&mut random), direction: Vec3::NEG_Z };
            let (id, hit) = level.pick(ray).unwrap();
            assert!(id == 1 && hit.point.distance(plain.pick(ray).unwrap().1.point) < 1e-4);
            let from = hit.point + Vec3::X * 0.3;
            let shape = if round == 3 { SplatShape::Stroke { from } } else { SplatShape::Round };
            for level in [&mut level, &mut plain] {
                let (direction, shape) = (Some(ray.direction), shape.clone());
                level.splat(&Splat { direction, shape, ..red(hit.point, 2.4) })?;
                settle(host, level)?;
            }
            let on_wall = |level: &Level| level.member(0).unwrap().score().area[0] as f32;
            assert!(on_wall(&level) < 12.0);
            assert_near(on_wall(&level), on_wall(&plain), 0.005);
            assert_eq!(level.team_at_hit(1, &hit), Some(0));
            let points = scatter(&standing, I, 200, &mut random);
            let differs =
                |(point, _): &&_| level.team_at(*point, 0.1) != plain.team_at(*point, 0.1);
            assert!(points.iter().filter(differs).count() <= 8);
        }
        Ok(())
    });
}

#[test]
fn a_drip_follows_the_surface_that_it_runs_on() {
    let (quad, desc) = (shapes::quad(4), clean(128));
    with_host(|host| {
        let mut coverages = Vec::new();
        for swings in [false, true] {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.set_pose(Some(&moved(&quad, |p| p + Vec3::X * 3.0)))?;
            ink.splat(I, &Splat { drip: 0.5, ..red(vec3(3.0, 0.3, 0.0), 0.1) })?;
            for step in 0..4 {
                let turn = Quat::from_rotation_y(step as f32);
                ink.set_pose(swings.then(|| moved(&quad, |p| turn * p)).as_ref())?;
                ink.advance(1.0)?;
            }
            settle(host, &mut ink)?;
            ink.set_pose(None)?;
            assert_eq!(ink.team_at(I, Vec3::Y * -0.25), Some(0));
            coverages.push(ink.coverage()[0]);
        }
        assert_near(coverages[1], coverages[0], 0.01);
        Ok(())
    });
}

#[test]
fn a_pose_of_another_mesh_is_refused_and_the_old_one_stays() {
    let quad = shapes::quad(1);
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &quad, &clean(64))?;
        ink.set_pose(Some(&moved(&quad, |p| p + Vec3::Z)))?;
        ink.splat(I, &red(Vec3::Z, 0.2))?;
        let before = saved(host, &mut ink)?;
        assert_refused(ink.set_pose(Some(&moved(&shapes::quad(1), |p| p))), "of another mesh");
        ink.splat(I, &blue(Vec3::ZERO, 0.2))?;
        assert!(saved(host, &mut ink)? == before && ink.team_at(I, Vec3::Z) == Some(0));
        Ok(())
    });
}
