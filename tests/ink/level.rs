//! Levels: many instances under one splat, one score and one history.

use std::f32::consts::PI;

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::host::{CommandCounts, Host, HostDesc};
use ashfx::ink::{InkStyle, Level, LevelDesc, MemberDesc, Scored, Splat};
use ashfx::mesh::{Geometry, Ray, shapes};

use crate::canvas::{BLUE, RED, Viewer, WHITE, assert_refused, finish, frame, head_on, settle};
use crate::common::{assert_near, with_host, with_host_from};
use crate::{blue, red};

fn clean(density: f32) -> LevelDesc {
    let style = InkStyle { noise: 0.0, ..Default::default() };
    LevelDesc { density, resolution: 512, style, ..Default::default() }
}

fn placed(scale: [f32; 3], position: [f32; 3]) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale.into(), Quat::IDENTITY, position.into())
}

/// A level of still members with one mesh, numbered from 0.
fn level_of(host: &Host, desc: &LevelDesc, mesh: &Geometry, places: &[Mat4]) -> Result<Level> {
    let members: Vec<_> =
        (0..).zip(places).map(|(id, &at)| MemberDesc::new(id, mesh, at)).collect();
    Level::fitted(host.gpu(), desc, &members)
}

fn saved(host: &mut Host, level: &mut Level) -> Result<Vec<u8>> {
    finish(host, level.save()?, level)
}

/// Two floor tiles of different sizes, whose tops meet at the origin.
fn tiles() -> [Mat4; 2] {
    [placed([4.0, 0.5, 4.0], [-2.0, -0.25, 0.0]), placed([2.0, 0.5, 2.0], [1.0, -0.25, 0.0])]
}

fn down(splat: Splat) -> Splat {
    Splat { direction: Some(Vec3::NEG_Y), ..splat }
}

#[test]
fn one_splat_reaches_every_member_and_scores_in_world_area() {
    with_host(|host| {
        let mut level = level_of(host, &clean(40.0), &shapes::cube(), &tiles())?;
        level.splat(&down(red(Vec3::ZERO, 0.6)))?;
        settle(host, &mut level)?;
        let score = level.score();
        assert_near(score.area[0] as f32, PI * 0.36, 0.02);
        // The two faces that are pressed together do not count.
        assert_near(score.surface as f32, 40.0 + 12.0 - 2.0, 0.005);
        for id in 0..2 {
            assert_near(level.member(id).unwrap().score().area[0] as f32, PI * 0.18, 0.02);
        }
        Ok(())
    });
}

#[test]
fn ragged_ink_has_no_seam_at_a_joint() {
    let places =
        [placed([2.0, 2.0, 1.0], [-1.0, 0.0, 0.0]), placed([1.3, 3.0, 1.0], [0.65, 0.0, 0.0])];
    with_host(|host| {
        let desc = LevelDesc { density: 60.0, ..Default::default() };
        let mut level = level_of(host, &desc, &shapes::quad(1), &places)?;
        // The joint lies where the noise decides all along it.
        let shape = ashfx::ink::SplatShape::Stroke { from: vec3(-0.2, -2.0, 0.0) };
        level.splat(&Splat { shape, inner: 0.0, outer: 0.7, ..red(vec3(-0.2, 2.0, 0.0), 0.0) })?;
        let mut columns = Vec::new();
        for (id, x) in [(0, -0.003), (1, 0.003)] {
            let viewer = Viewer::of_member(host, level.member(id).unwrap(), 400)?;
            let picture = viewer.draw(host, &mut level, head_on(1.0, 2.0) * places[id as usize])?;
            let point = |i: u32| {
                places[id as usize].inverse().transform_point3(vec3(
                    x,
                    i as f32 / 200.0 - 0.95,
                    0.0,
                ))
            };
            columns.push((0..380).map(|i| picture.at(point(i))[1] < 188).collect::<Vec<_>>());
        }
        let inked = columns[0].iter().filter(|&&is_inked| is_inked).count();
        let differing = columns[0].iter().zip(&columns[1]).filter(|(a, b)| a != b).count();
        assert!(
            (60..320).contains(&inked) && differing < 38,
            "{differing} differ, {inked} are inked"
        );
        Ok(())
    });
}

#[test]
fn a_member_that_takes_no_ink_blocks_and_buries() {
    let cube = shapes::cube();
    with_host(|host| {
        let desc = LevelDesc { scored: Scored::Floors, ..clean(40.0) };
        let mut level = Level::new(host.gpu(), &desc)?;
        level.add(&MemberDesc::new(7, &cube, tiles()[0]))?;
        assert_near(level.score().surface as f32, 16.0, 0.002);
        let wall = placed([0.25, 2.0, 4.0], [-2.0, 0.5, 0.0]);
        level.add(&MemberDesc { takes_ink: false, ..MemberDesc::new(8, &cube, wall) })?;
        assert!(level.member(8).is_none());
        assert_near(level.score().surface as f32, 15.0, 0.01);

        let splat = down(red(vec3(-1.7, 0.0, 0.0), 1.0));
        level.splat(&splat)?;
        settle(host, &mut level)?;
        let teams = |level: &Level| [-1.0, -1.87, -2.15].map(|x| level.team_at(Vec3::X * x, 0.1));
        assert_eq!(teams(&level), [Some(0), Some(0), None]);

        level.remove(8)?;
        assert_near(level.score().surface as f32, 16.0, 0.002);
        level.add(&MemberDesc {
            is_moving: true,
            takes_ink: false,
            ..MemberDesc::new(8, &cube, wall)
        })?;
        assert_near(level.score().surface as f32, 16.0, 0.002);
        level.splat(&splat)?;
        settle(host, &mut level)?;
        assert_eq!(teams(&level)[2], None);
        level.set_transform(8, Mat4::from_translation(Vec3::Y * 9.0) * wall)?;
        level.splat(&splat)?;
        settle(host, &mut level)?;
        assert_eq!(teams(&level)[2], Some(0));
        Ok(())
    });
}

#[test]
fn a_sunken_crate_and_flush_floors_count_as_their_union() {
    let floor = placed([4.0, 1.0, 4.0], [0.0, -0.5, 0.0]);
    let turned = Mat4::from_rotation_y(0.5) * placed([1.0; 3], [0.0, 0.25, 0.0]);
    let flush = Mat4::from_translation(Vec3::X * 2.0) * floor;
    with_host(|host| {
        for (other, surface) in [(turned, 48.0 + 3.0), (flush, 68.0)] {
            let mut level = level_of(host, &clean(30.0), &shapes::cube(), &[floor, other])?;
            level.splat(&red(Vec3::ZERO, 20.0))?;
            settle(host, &mut level)?;
            assert_near(level.score().surface as f32, surface, 0.01);
            assert_eq!(level.score().coverage()[0], 1.0);
        }
        Ok(())
    });
}

#[test]
fn a_host_can_name_the_triangles_that_count() {
    let cube = shapes::cube();
    with_host(|host| {
        let mut level = Level::new(host.gpu(), &clean(40.0))?;
        let named = |triangles: &[u32]| MemberDesc {
            scored: Some(Scored::Triangles(triangles.into())),
            ..MemberDesc::new(0, &cube, Mat4::from_scale(Vec3::splat(2.0)))
        };
        assert_refused(level.add(&named(&[12])), "triangle 12 is scored, but the mesh has 12");
        level.add(&named(&[0, 1, 5]))?;
        assert_near(level.score().surface as f32, 6.0, 0.02);
        Ok(())
    });
}

#[test]
fn a_hit_tells_the_sides_of_a_thin_wall_apart_and_a_distance_bounds_a_query() {
    let (cube, wall) = (shapes::cube(), placed([2.0, 2.0, 0.002], [0.0; 3]));
    with_host(|host| {
        let mut level = level_of(host, &clean(20.0), &cube, &[wall])?;
        level.splat(&Splat { direction: Some(Vec3::NEG_Z), ..blue(Vec3::Z * 0.001, 0.8) })?;
        settle(host, &mut level)?;
        for i in 0..20 {
            let team = |side: f32| {
                let ray = Ray {
                    origin: vec3(0.013 * i as f32, 0.1, side),
                    direction: Vec3::NEG_Z * side,
                };
                level.team_at_hit(0, &cube.pick(wall, ray).unwrap())
            };
            assert_eq!([team(1.0), team(-1.0)], [Some(1), None]);
        }
        level.splat(&blue(Vec3::ZERO, 9.0))?;
        settle(host, &mut level)?;
        assert_eq!(
            [1.0, 51.0].map(|distance| level.team_at(Vec3::Z * 50.0, distance)),
            [None, Some(1)]
        );
        Ok(())
    });
}

#[test]
fn a_full_level_says_so_and_a_new_member_starts_bare_in_freed_room() {
    let quad = shapes::quad(1);
    let member = |id| MemberDesc::new(id, &quad, Mat4::from_translation(Vec3::Z * id as f32));
    with_host(|host| {
        let endless = LevelDesc { layers: u32::MAX, ..clean(40.0) };
        assert_refused(Level::new(host.gpu(), &endless), "layer count is 4294967295");
        let mut level =
            Level::new(host.gpu(), &LevelDesc { resolution: 64, layers: 2, ..clean(40.0) })?;
        level.add(&member(0))?;
        level.add(&member(1))?;
        assert_refused(level.add(&member(2)), "the level is full: member 2 needs");
        assert_refused(level.add(&member(1)), "already has a member 1");
        assert_refused(level.remove(5), "no member 5");
        level.splat(&red(Vec3::ZERO, 9.0))?;
        frame(host, &mut level)?;
        // The results for the old member are still on their way, and more paint waits for it.
        level.splat(&red(Vec3::ZERO, 9.0))?;
        level.remove(1)?;
        level.add(&member(2))?;
        assert!(!level.member(2).unwrap().is_ready());
        level.splat_member(2, &blue(Vec3::Z * 2.0, 0.2))?;
        for (id, middle, corner) in [(0, RED, RED), (2, BLUE, WHITE)] {
            let viewer = Viewer::of_member(host, level.member(id).unwrap(), 64)?;
            let picture = viewer.draw(host, &mut level, head_on(1.0, 1.0))?;
            assert_eq!([Vec3::ZERO, Vec3::splat(0.45)].map(|at| picture.at(at)), [middle, corner]);
        }
        assert_near(level.score().area[0] as f32, 1.0, 1e-4);
        assert_near(level.score().area[1] as f32, PI * 0.04, 0.03);
        Ok(())
    });
}

#[test]
fn a_roll_back_leaves_later_members_bare() {
    let (cube, [first, second]) = (shapes::cube(), tiles());
    with_host(|host| {
        let mut level = Level::new(host.gpu(), &clean(20.0))?;
        level.add(&MemberDesc::new(0, &cube, first))?;
        level.add(&MemberDesc::new(1, &cube, second))?;
        level.splat(&red(Vec3::ZERO, 9.0))?;
        let checkpoint = level.checkpoint()?;
        level.remove(1)?;
        level.add(&MemberDesc::new(1, &cube, second))?;
        level.splat(&blue(Vec3::ZERO, 9.0))?;
        level.roll_back(&checkpoint)?;
        settle(host, &mut level)?;
        let coverage = |id| level.member(id).unwrap().score().coverage();
        assert_eq!([coverage(0), coverage(1)], [[1.0, 0.0, 0.0, 0.0], [0.0; 4]]);
        Ok(())
    });
}

#[test]
fn a_late_player_catches_up_from_a_save_and_the_changes_since() {
    let (cube, desc) = (shapes::cube(), LevelDesc { density: 30.0, ..Default::default() });
    with_host(|host| {
        let mut server = level_of(host, &desc, &cube, &tiles())?;
        server.splat(&red(Vec3::ZERO, 1.5))?;
        let (start, checkpoint) = (saved(host, &mut server)?, server.checkpoint()?);
        server.splat(&down(blue(Vec3::ZERO, 0.2)))?;
        server.splat(&Splat { erase: true, ..red(Vec3::NEG_X, 0.2) })?;
        let changes = finish(host, server.save_since(&checkpoint)?, &mut server)?;
        assert!(3 * changes.len() < start.len(), "{} of {}", changes.len(), start.len());

        // Another capacity and another order put the members elsewhere in the image.
        let mut client = Level::new(host.gpu(), &LevelDesc { resolution: 600, ..desc.clone() })?;
        client.add(&MemberDesc::new(1, &cube, tiles()[1]))?;
        assert_refused(client.load(&start), "has ink for member 0, which this level lacks");
        client.add(&MemberDesc::new(0, &cube, tiles()[0]))?;
        client.load(&start)?;
        client.load(&changes)?;
        assert!(saved(host, &mut client)? == saved(host, &mut server)?);
        assert_eq!(client.score(), server.score());

        let style = InkStyle { grain: Some(0.4), ..desc.style };
        let mut finer =
            level_of(host, &LevelDesc { density: 50.0, style, ..desc.clone() }, &cube, &tiles())?;
        assert_refused(finer.load(&changes), "another mesh, scale or density of member 0");
        finer.load(&saved(host, &mut server)?)?;
        settle(host, &mut finer)?;
        assert_near(finer.score().area[0] as f32, server.score().area[0] as f32, 0.02);
        Ok(())
    });
}

#[test]
fn like_members_are_painted_by_one_dispatch_however_they_come_and_go() {
    let cube = shapes::cube();
    let place = |id: u64| vec3((id % 14) as f32, 0.0, (id / 14) as f32) * 2.0;
    with_host_from(HostDesc { count_commands: true, ..Default::default() }, |host| {
        let mut level = Level::new(host.gpu(), &LevelDesc { resolution: 1024, ..clean(8.0) })?;
        for id in 0..196 {
            let scale = Mat4::from_scale(Vec3::splat(0.9 + id as f32 / 2000.0));
            level.add(&MemberDesc::new(id, &cube, Mat4::from_translation(place(id)) * scale))?;
            level.splat(&red(place(id), 1.0))?;
        }
        settle(host, &mut level)?;
        assert_eq!(level.score().coverage()[0], 1.0);
        // These have a place in the tree by now, which they leave.
        level.remove(5)?;
        level.set_transform(6, Mat4::from_translation(place(5)))?;
        (0..196).try_for_each(|id| level.splat(&blue(place(id), 1.0)))?;
        settle(host, &mut level)?;
        assert_eq!(level.score().coverage()[1], 1.0);

        (0..196).try_for_each(|id| level.splat(&red(place(id), 1.0)))?;
        CommandCounts::take();
        frame(host, &mut level)?;
        let counts = CommandCounts::take();
        assert_eq!((counts.dispatches, counts.barriers), (1, 2));
        Ok(())
    });
}

#[test]
fn a_drip_runs_down_across_a_joint_the_same_at_any_frame_rate() {
    let walls =
        [placed([2.0, 1.0, 0.2], [0.0, 0.5, -0.1]), placed([3.0, 2.0, 0.2], [0.0, -1.0, -0.1])];
    let splat = Splat { drip: 1.0, ..red(Vec3::Y * 0.5, 0.2) };
    with_host(|host| {
        for direction in [None, Some(vec3(0.2, -0.3, -1.0))] {
            let mut results = Vec::new();
            for frames in [1, 8, 64] {
                let mut level = level_of(host, &clean(50.0), &shapes::cube(), &walls)?;
                level.splat(&Splat { direction, ..splat.clone() })?;
                let teams = |level: &Level| {
                    [0.1, -0.1, -0.65, -0.85].map(|y| level.team_at(Vec3::Y * y, 0.05))
                };
                for expected in [[Some(0), Some(0), None, None], [Some(0), Some(0), Some(0), None]]
                {
                    let seconds = if expected[2].is_none() { 1.0 } else { 4.0 };
                    (0..frames).try_for_each(|_| level.advance(seconds / frames as f32))?;
                    results.push(saved(host, &mut level)?);
                    assert_eq!(teams(&level), expected);
                }
                assert_eq!(level.team_at(vec3(0.15, -0.3, 0.0), 0.05), None);
            }
            assert!(results[..2] == results[2..4] && results[..2] == results[4..]);
        }
        Ok(())
    });
}

#[test]
fn a_members_ink_is_saved_reset_and_loaded_alone() {
    with_host(|host| {
        let mut level = level_of(host, &clean(20.0), &shapes::cube(), &tiles())?;
        level.splat(&red(Vec3::ZERO, 0.8))?;
        let whole = saved(host, &mut level)?;
        let bytes = finish(host, level.save_member(1)?, &mut level)?;
        level.reset_member(1);
        settle(host, &mut level)?;
        assert_eq!([-0.3, 0.3].map(|x| level.team_at(Vec3::X * x, 0.1)), [Some(0), None]);
        level.load_member(1, &bytes)?;
        assert!(saved(host, &mut level)? == whole);
        Ok(())
    });
}
