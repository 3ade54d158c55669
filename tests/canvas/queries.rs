//! Ink and scratch answer the same questions alike.

use std::f32::consts::PI;

use ashfx::canvas::Zone;
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::ink::{Ink, InkDesc, InkStyle, Splat};
use ashfx::mesh::{Bounds, Pose, shapes};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};

use crate::canvas::settle;
use crate::common::{assert_near, with_host};

#[test]
fn a_disc_of_ink_and_one_of_scratch_give_the_same_answers_at_rest_and_in_a_pose() {
    let (quad, world_from_object) = (shapes::quad(3), Mat4::from_scale(Vec3::splat(2.0)));
    let (middle, style) = (Vec3::X * 0.2, InkStyle { noise: 0.0, ..Default::default() });
    with_host(|host| {
        let desc = InkDesc { resolution: 256, style, ..Default::default() };
        let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
        let desc = ScratchDesc { resolution: 256, ..Default::default() };
        let mut scratch = Scratch::new(host.gpu(), &quad, &desc)?;
        let splat = Splat { center: middle, inner: 0.3, outer: 0.5, ..Default::default() };
        ink.splat(world_from_object, &splat)?;
        scratch.rub(world_from_object, middle, &Brush { radius: 0.4, ..Default::default() })?;
        settle(host, &mut ink)?;
        settle(host, &mut scratch)?;

        let lifted = quad.positions().iter().map(|&p| p + Vec3::Z).collect();
        let lifted = Pose::deformed(&quad, lifted, None)?;
        for (pose, center) in [(None, middle), (Some(&lifted), middle + 2.0 * Vec3::Z)] {
            ink.set_pose(pose)?;
            scratch.set_pose(pose)?;
            let ball = |center, radius| Zone::Ball { world_from_object, center, radius };
            let right = Bounds { min: vec3(0.1, -1.0, -1.0), max: Vec3::ONE };
            for (zone, expected) in [
                (ball(center, 0.3), 1.0),
                (ball(center, 0.8), 0.25),
                (ball(center, f32::INFINITY), PI * 0.04),
                (ball(center + Vec3::Z, 0.5), 0.0),
                (ball(center, f32::NAN), 0.0),
                (Zone::Box(right), 0.5 * PI * 0.04 / 0.4),
                (Zone::Box(Bounds::EMPTY), 0.0),
            ] {
                assert_near(ink.coverage_in(zone)[0], expected, 0.03);
                assert_near(scratch.progress_in(zone), expected, 0.03);
            }
            for (offset, team, gone) in [
                (Vec3::X * 0.38, Some(0), Some(1.0)),
                (Vec3::X * 0.42, None, Some(0.0)),
                (Vec3::Z, None, None),
                (Vec3::NAN, None, None),
            ] {
                assert_eq!(ink.team_at(world_from_object, center + offset), team);
                assert_eq!(scratch.progress_at(world_from_object, center + offset), gone);
            }
        }
        Ok(())
    });
}
