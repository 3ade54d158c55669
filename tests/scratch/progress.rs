//! Progress, completion, the reveal and mist.

use std::f32::consts::{PI, TAU};

use ashfx::canvas::{Bitmap, Canvas};
use ashfx::glam::{Mat4, Vec2, Vec3, vec3};
use ashfx::mesh::{Bounds, Geometry, GeometryDesc, shapes};
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};

use crate::canvas::{frame, merged, reversed, settle};
use crate::common::{assert_near, with_host};
use crate::{I, WearMap, card, desc, round, stroke};

#[test]
fn a_disc_gives_nothing_for_its_corners_and_completes_once() {
    let rim = (0..64).map(|i| Vec2::from_angle(i as f32 / 64.0 * TAU).extend(0.0) * 0.5);
    let triangles = (1..63).map(|i| [0, i, i + 1]).collect();
    let disc =
        Geometry::new(GeometryDesc { positions: rim.collect(), triangles, ..Default::default() })
            .unwrap();
    let is_inside =
        |i: u32| Vec2::new((i % 200) as f32, (i / 200) as f32).distance(Vec2::splat(99.5)) < 100.0;
    let opacity = Bitmap::new(
        [200; 2],
        (0..200 * 200).map(|i| 90 * u8::from(is_inside(i))).collect::<Vec<_>>(),
    )
    .ok();
    with_host(|host| {
        for (geometry, opacity) in [(disc, None), (shapes::quad(1), opacity)] {
            let desc = ScratchDesc { opacity, completion: 1.0, ..desc(256, 1) };
            let mut scratch = Scratch::new(host.gpu(), &geometry, &desc)?;
            for corner in [
                vec3(0.5, 0.5, 0.0),
                vec3(-0.5, 0.5, 0.0),
                vec3(0.5, -0.5, 0.0),
                vec3(-0.5, -0.5, 0.0),
            ] {
                stroke(&mut scratch, I, &[corner], &round(0.19))?;
            }
            settle(host, &mut scratch)?;
            assert_eq!(scratch.progress(), 0.0);
            let mut events = Vec::new();
            for radius in [0.25, 0.49, 0.51, 0.6] {
                stroke(&mut scratch, I, &[Vec3::ZERO], &round(radius))?;
                settle(host, &mut scratch)?;
                assert_near(scratch.progress(), (4.0 * radius * radius).min(1.0), 0.005);
                events.push((scratch.progress() == 1.0, scratch.take_completion()));
            }
            assert_eq!(events, [(false, false), (false, false), (true, true), (true, false)]);
        }
        Ok(())
    });
}

#[test]
fn a_region_has_its_own_progress() {
    with_host(|host| {
        let mut scratch = card(host, &desc(256, 1))?;
        stroke(&mut scratch, I, &[vec3(0.25, 0.25, 0.0)], &round(0.2))?;
        settle(host, &mut scratch)?;
        let square = |x, y, half| Bounds::of([vec3(x, y, 0.0)]).grown(half);
        assert_eq!(scratch.progress_within(square(0.25, 0.25, 0.1)), 1.0);
        assert_eq!(scratch.progress_within(square(0.25, -0.25, 0.25)), 0.0);
        assert_near(scratch.progress_within(square(0.5, 0.5, 0.5)), PI * 0.04 / 0.25, 0.005);
        for nothing in [square(9.0, 0.0, 1.0), square(f32::NAN, 0.0, 1.0), Bounds::EMPTY] {
            assert_eq!(scratch.progress_within(nothing), 0.0);
        }
        Ok(())
    });
}

#[test]
fn a_complete_cover_fades_away_and_a_reset_arms_it_again() {
    with_host(|host| {
        let mut scratch =
            card(host, &ScratchDesc { completion: 0.5, reveal: Some(2.0), ..desc(32, 1) })?;
        for _ in 0..2 {
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.3))?;
            settle(host, &mut scratch)?;
            scratch.advance(5.0)?;
            assert_eq!(WearMap::of(host, &mut scratch)?.at(0.45, 0.45), 0);
            assert!(!scratch.take_completion());

            stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.45))?;
            settle(host, &mut scratch)?;
            assert!(scratch.is_complete() && scratch.take_completion());
            scratch.advance(0.4)?;
            assert_eq!(WearMap::of(host, &mut scratch)?.at(0.45, 0.45), 51);
            (0..16).try_for_each(|_| scratch.advance(0.1))?;
            frame(host, &mut scratch)?;
            host.wait()?;
            assert_eq!((scratch.progress(), scratch.take_completion()), (1.0, false));

            // A result from before the reset is still in flight, and must not start another reveal.
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.3))?;
            frame(host, &mut scratch)?;
            scratch.reset();
            host.wait()?;
            scratch.advance(1.0)?;
            assert_eq!((WearMap::of(host, &mut scratch)?.greatest(), scratch.progress()), (0, 0.0));
        }
        Ok(())
    });
}

#[test]
fn mist_grows_back_to_exactly_whole_at_any_frame_rate() {
    with_host(|host| {
        for frames in [3, 200] {
            let mut scratch = card(host, &ScratchDesc { regrowth: 0.2, ..desc(32, 3) })?;
            (0..3).try_for_each(|_| stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.3)))?;
            for expected in [204, 153, 102, 51, 0] {
                for _ in 0..frames {
                    scratch.advance(1.0 / frames as f32)?;
                    frame(host, &mut scratch)?;
                }
                assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), expected);
            }
            assert_eq!(scratch.progress(), 0.0);
            // The other attachment has grown back too, so this is a first wipe.
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.3))?;
            assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), 85);
        }
        Ok(())
    });
}

#[test]
fn a_jet_that_is_held_still_takes_off_one_coat_after_another_at_any_frame_rate() {
    with_host(|host| {
        for frames in [1, 16] {
            let coats = vec![Vec3::X, Vec3::Y, Vec3::Z];
            let mut scratch = card(host, &ScratchDesc { coats, ..desc(32, 2) })?;
            scratch.rub(I, Vec3::ZERO, &Brush { rate: 2.0, ..round(2.0) })?;
            // The touch is one wipe, and each second two more.
            for expected in [[1.0, 0.5, 0.0], [1.0, 1.0, 0.5], [1.0; 3]] {
                (0..frames).try_for_each(|_| scratch.advance(1.0 / frames as f32))?;
                settle(host, &mut scratch)?;
                for (coat, expected) in expected.into_iter().enumerate() {
                    assert_near(scratch.coat_progress(coat), expected, 0.02);
                }
            }
            assert_eq!(scratch.progress(), 1.0);
        }
        Ok(())
    });
}

#[test]
fn a_single_sided_cover_counts_what_stands_in_a_room_and_not_the_hull_of_an_outline() {
    let around = |size| (reversed(&shapes::cube()), Mat4::from_scale(Vec3::splat(size)));
    let on_floor = Mat4::from_translation(0.5 * Vec3::Y) * around(2.0).1;
    // Each mesh, the middle of a face in it, and its area.
    for (mesh, point, area) in [
        (merged(&[(shapes::quad(1), I), around(2.0)]), Vec3::ZERO, 25.0),
        (merged(&[(shapes::cube(), I), around(1.05)]), 0.5 * Vec3::Z, 6.0),
        (
            merged(&[(shapes::cube(), I), (reversed(&shapes::cube()), on_floor)]),
            0.5 * Vec3::Z,
            28.0,
        ),
    ] {
        with_host(|host| {
            let mapping = ScratchMapping::Atlas;
            let desc = ScratchDesc { mapping, single_sided: true, ..desc(256, 1) };
            let mut scratch = Scratch::new(host.gpu(), &mesh, &desc)?;
            stroke(&mut scratch, I, &[point], &round(0.4))?;
            settle(host, &mut scratch)?;
            assert_near(scratch.progress(), PI * 0.16 / area, 0.03);
            Ok(())
        });
    }
}
