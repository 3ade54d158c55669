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

fn show_fronts(level: &mut Level, id: u64, mesh: &Geometry) -> ashfx::Result<()> {
    level.set_single_sided(id, std::slice::from_ref(&(0..mesh.triangles().len() as u32)))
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

        show_fronts(&mut level, 0, &room)?;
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

/// A cube of this size, which faces inward if that is negative.
fn cube_at(size: f32, center: Vec3) -> (Geometry, Mat4) {
    let cube = if size < 0.0 { reversed(&shapes::cube()) } else { shapes::cube() };
    (cube, Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(size.abs())))
}

#[test]
fn furniture_scores_alike_in_the_mesh_of_its_room_and_in_its_own() {
    let (room, next_door) = (cube_at(-4.0, Vec3::ZERO), cube_at(-4.0, vec3(4.0, 0.0, 1.0)));
    let at_height = |y: f32| cube_at(1.0, vec3(-1.0, y, 0.0));
    let (standing, stacked) = (at_height(-1.5), at_height(-0.5));
    // The shells, and the area of all that shows.
    for (shells, area) in [
        (vec![room.clone(), at_height(0.0)], 96.0 + 6.0),
        (vec![room.clone(), standing.clone()], 95.0 + 5.0),
        // The part that pokes through the floor shows from outside.
        (vec![room.clone(), at_height(-1.75)], 95.0 + 6.0),
        (vec![room.clone(), standing.clone(), stacked], 95.0 + 9.0),
        (vec![room, standing, next_door], 95.0 + 5.0 + 96.0),
    ] {
        let apart = Vec::from_iter(shells.chunks(1).map(merged));
        let last_apart =
            [&shells[..shells.len() - 1], &shells[shells.len() - 1..]].map(merged).to_vec();
        for meshes in [vec![merged(&shells)], apart, last_apart] {
            with_host(|host| {
                let member = |(id, mesh)| MemberDesc::new(id, mesh, Mat4::IDENTITY);
                let members = Vec::from_iter((0..).zip(&meshes).map(member));
                let mut level = Level::fitted(host.gpu(), &coarse(), &members)?;
                (0..).zip(&meshes).try_for_each(|(id, mesh)| show_fronts(&mut level, id, mesh))?;
                assert_near(level.score().surface as f32, area, 0.002);
                Ok(())
            });
        }
    }
}

#[test]
fn the_hull_of_an_outline_does_not_score_whole_or_sliced() {
    let hull = (reversed(&shapes::cube()), Mat4::from_scale(Vec3::splat(1.05)));
    let model = merged(&[(shapes::cube(), Mat4::IDENTITY), hull]);
    with_host(|host| {
        let mut level = Level::new(host.gpu(), &LevelDesc { resolution: 512, ..coarse() })?;
        level.add(&MemberDesc::new(0, &model, Mat4::IDENTITY))?;
        assert_near(level.score().surface as f32, 6.0 * (1.0 + 1.05 * 1.05), 0.01);
        show_fronts(&mut level, 0, &model)?;
        assert_near(level.score().surface as f32, 6.0, 0.01);

        let pieces = level.member(0).unwrap().geometry().slice(Vec3::ZERO, Vec3::X)?;
        level.add_piece(0, 0, &pieces[0])?;
        // Half of the cube, and its cap.
        assert_near(level.score().surface as f32, 3.0 + 1.0, 0.01);
        Ok(())
    });
}
