//! What scores of a mesh whose triangles show only their front.

use std::f32::consts::{FRAC_PI_2, PI};

use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::ink::{InkStyle, Level, LevelDesc, MemberDesc, Scored, Splat};
use ashfx::mesh::{Geometry, shapes};

use crate::canvas::{merged, reversed, settle};
use crate::common::{assert_near, with_host};
use crate::red;

fn coarse() -> LevelDesc {
    let style = InkStyle { noise: 0.0, ..Default::default() };
    LevelDesc { density: 20.0, style, ..Default::default() }
}

fn show_fronts(level: &mut Level, mesh: &Geometry) -> ashfx::Result<()> {
    level.set_single_sided(0, std::slice::from_ref(&(0..mesh.triangles().len() as u32)))
}

#[test]
fn the_floors_of_a_room_are_its_bottom_and_a_shelf_but_not_what_a_crate_stands_on() {
    let walls = (reversed(&shapes::cube()), Mat4::from_scale(Vec3::splat(4.0)));
    let room = merged(&[walls, (shapes::quad(1), Mat4::from_rotation_x(-FRAC_PI_2))]);
    let (cube, corner) = (shapes::cube(), Mat4::from_translation(vec3(1.0, -1.5, 1.0)));
    with_host(|host| {
        let members = [(0, &room, Mat4::IDENTITY), (1, &cube, corner)].map(|(id, mesh, at)| {
            MemberDesc { scored: Some(Scored::Floors), ..MemberDesc::new(id, mesh, at) }
        });
        let mut level = Level::fitted(host.gpu(), &coarse(), &members)?;
        // As a solid that is wound inside out, it has its top for a floor, and buries the rest.
        assert_near(level.score().surface as f32, 16.0, 0.01);

        show_fronts(&mut level, &room)?;
        let direction = Some(Vec3::NEG_Y);
        level.splat(&Splat { direction, ..red(vec3(-1.0, -2.0, -1.0), 0.8) })?;
        settle(host, &mut level)?;
        let score = level.member(0).unwrap().score();
        assert_near(score.surface as f32, 16.0 + 1.0 - 1.0, 0.01);
        assert_near(score.area[0] as f32, PI * 0.64, 0.05);
        assert_near(level.score().surface as f32, 17.0, 0.01);
        Ok(())
    });
}

#[test]
fn the_hull_of_an_outline_does_not_score() {
    let hull = (reversed(&shapes::cube()), Mat4::from_scale(Vec3::splat(1.05)));
    let model = merged(&[(shapes::cube(), Mat4::IDENTITY), hull]);
    with_host(|host| {
        let members = [MemberDesc::new(0, &model, Mat4::IDENTITY)];
        let mut level = Level::fitted(host.gpu(), &coarse(), &members)?;
        assert_near(level.score().surface as f32, 6.0 * (1.0 + 1.05 * 1.05), 0.01);
        show_fronts(&mut level, &model)?;
        assert_near(level.score().surface as f32, 6.0, 0.01);
        Ok(())
    });
}
