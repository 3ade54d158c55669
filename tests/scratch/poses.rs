//! Strokes on poses, against the mesh that plain skinning gives.

use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::mesh::{Geometry, Pose, Rig, shapes};
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping, Touch};
use fastrand::Rng;

use crate::canvas::{assert_refused, scatter, settle};
use crate::common::{assert_near, with_host};
use crate::creature::Creature;

const I: Mat4 = Mat4::IDENTITY;

#[test]
fn a_brush_on_random_poses_clears_what_plain_skinning_puts_within_its_radius() {
    let mut random = Rng::with_seed(1);
    let mapping = ScratchMapping::Atlas;
    let desc = ScratchDesc { mapping, resolution: 192, through: true, ..Default::default() };
    with_host(|host| {
        let creature = Creature::new(&mut random);
        let mut scratch = Scratch::new(host.gpu(), &creature.geometry, &desc)?;
        for _ in 0..6 {
            let stance = creature.stance(&mut random, 1.2);
            let standing = creature.standing(&stance);
            let (center, radius) =
                (scatter(&standing, I, 1, &mut random)[0].0, 0.3 + 0.3 * random.f32());
            scratch.reset();
            scratch.set_pose(Some(&stance.pose))?;
            scratch.rub(I, center, &Brush { radius, ..Default::default() })?;
            settle(host, &mut scratch)?;
            let (mut part, mut all) = (0.0, 0.0);
            for &triangle in
                standing.triangles().iter().cycle().take(40 * standing.triangles().len())
            {
                let [a, b, c] = creature.geometry.corners(triangle);
                let (area, [a, b, c]) = ((b - a).cross(c - a).length(), standing.corners(triangle));
                let point = a.lerp(b.lerp(c, random.f32()), random.f32().sqrt());
                part += area * f32::from(point.distance(center) <= radius);
                all += area;
            }
            assert_near(scratch.progress(), part / all, 0.03);
        }
        Ok(())
    });
}

#[test]
fn a_line_follows_a_ball_that_a_joint_mirrors_as_one_that_its_transform_does() {
    let (desc, mirror) =
        (shapes::uv_sphere(24, 12).to_desc(), Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
    let count = desc.positions.len();
    let rig =
        Rig { joint_count: 1, joints: vec![0; count], weights: vec![1.0; count], ..Rig::default() };
    with_host(|host| {
        let ball = Geometry::rigged(desc.clone(), &rig)?;
        let desc =
            ScratchDesc { mapping: ScratchMapping::Atlas, resolution: 128, ..Default::default() };
        let mut progress = |joint: Mat4, transform: Mat4| {
            let mut scratch = Scratch::new(host.gpu(), &ball, &desc)?;
            scratch.set_pose(Some(&Pose::skinned(&ball, &[joint], &[])?))?;
            for point in [Vec3::X, Vec3::Z] {
                scratch.rub(transform, 0.5 * point, &Brush::default())?;
            }
            settle(host, &mut scratch).map(|()| scratch.progress())
        };
        assert_near(progress(mirror, I)?, progress(I, mirror)?, 0.001);
        Ok(())
    });
}

#[test]
fn a_line_moves_with_the_pose_and_counts_once_beside_another_pointer() {
    let quad = shapes::quad(3);
    let at = |offset: Vec3| {
        Pose::deformed(&quad, quad.positions().iter().map(|&p| 2.0 * p + offset).collect(), None)
    };
    let brush = Brush { radius: 0.1, ..Default::default() };
    with_host(|host| {
        let desc = ScratchDesc { resolution: 256, wipes: 2, ..Default::default() };
        let mut scratch = Scratch::new(host.gpu(), &quad, &desc)?;
        // It stays down, off the surface, so that the other's release has to redraw its line.
        scratch.rub(I, Touch { pointer: 1, ..Vec3::Z.into() }, &brush)?;
        for wipe in 1..=2 {
            for (offset, x) in [(Vec3::Y * 5.0, -0.5), (vec3(3.0, 0.0, 2.0), 0.5)] {
                scratch.set_pose(Some(&at(offset)?))?;
                scratch.rub(I, offset + Vec3::X * x, &brush)?;
            }
            scratch.set_pose(None)?;
            scratch.release(0);
            settle(host, &mut scratch)?;
            let capsule = (0.2 + std::f32::consts::PI * 0.01) / 4.0;
            assert_near(scratch.progress(), capsule * wipe as f32 / 2.0, 0.02);
        }
        let other = shapes::quad(3);
        let pose = Pose::deformed(&other, other.positions().into(), None)?;
        assert_refused(scratch.set_pose(Some(&pose)), "of another mesh");
        Ok(())
    });
}
