//! Lines, wipes, pointers and brushes.

use std::f32::consts::PI;

use ashfx::canvas::{Bitmap, Canvas};
use ashfx::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, MAX_WIPES, Scratch, Touch};

use crate::canvas::{frame, settle};
use crate::common::{assert_near, with_host};
use crate::{I, WearMap, card, desc, round, stroke};

fn xy(x: f32, y: f32) -> Vec3 {
    vec3(x, y, 0.0)
}

fn touch(pointer: u64, x: f32, y: f32) -> Touch {
    Touch { pointer, ..xy(x, y).into() }
}

#[test]
fn two_far_points_make_one_unbroken_stroke() {
    with_host(|host| {
        for angle in [0.0, 0.3, PI / 4.0, PI / 2.0] {
            let mut scratch = card(host, &desc(256, 1))?;
            let end = Vec2::from_angle(angle).extend(0.0) * 108.0 / 256.0;
            stroke(&mut scratch, I, &[-end, end], &round(10.0 / 256.0))?;
            let wear_map = WearMap::of(host, &mut scratch)?;
            assert!(
                (-108..=108).map(|i| end * i as f32 / 108.0).all(|p| wear_map.at(p.x, p.y) == 255)
            );
            assert_near(scratch.progress(), (216.0 * 20.0 + PI * 100.0) / 65536.0, 0.005);
        }
        Ok(())
    });
}

#[test]
fn the_brush_is_round_in_the_world_under_any_transform() {
    let turn = Quat::from_rotation_x(1.0) * Quat::from_rotation_z(0.4);
    with_host(|host| {
        for (scale, at) in [
            (vec3(4.0, 1.0, 1.0), Vec3::ZERO),
            (vec3(-1.0, 2.0, 0.0), Vec3::ONE),
            (Vec3::splat(0.001), Vec3::ZERO),
            (Vec3::splat(1000.0), Vec3::ZERO),
            (Vec3::ONE, Vec3::splat(10_000.0)),
        ] {
            let (mut scratch, radius) = (card(host, &desc(256, 1))?, 0.2 * scale.y);
            stroke(
                &mut scratch,
                Mat4::from_scale_rotation_translation(scale, turn, at),
                &[at],
                &round(radius),
            )?;
            settle(host, &mut scratch)?;
            assert_near(
                scratch.progress(),
                PI * radius * radius / (scale.x * scale.y).abs(),
                0.005,
            );
        }
        Ok(())
    });
}

#[test]
fn exactly_n_wipes_clear_a_spot() {
    with_host(|host| {
        for wipes in 1..=MAX_WIPES {
            let mut scratch = card(host, &desc(8, wipes))?;
            (1..wipes).try_for_each(|_| stroke(&mut scratch, I, &[Vec3::ZERO], &round(2.0)))?;
            let level = f32::from(WearMap::of(host, &mut scratch)?.greatest());
            assert!(
                (level - 255.0 * (wipes - 1) as f32 / wipes as f32).abs() <= 0.501,
                "{wipes} wipes"
            );
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(2.0))?;
            settle(host, &mut scratch)?;
            assert_eq!(scratch.progress(), 1.0, "{wipes} wipes");
        }
        Ok(())
    });
}

#[test]
fn a_stroke_that_crosses_itself_or_rests_is_one_wipe() {
    with_host(|host| {
        let mut scratch = card(host, &desc(64, 3))?;
        let figure = [xy(-0.3, -0.3), xy(0.3, 0.3), xy(-0.3, 0.3), xy(0.3, -0.3)];
        for point in figure.into_iter().cycle().take(9).chain([Vec3::ZERO; 100]) {
            scratch.rub(I, point, &round(0.1))?;
            frame(host, &mut scratch)?;
        }
        scratch.release(0);
        assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), 85);
        stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.1))?;
        assert_eq!(WearMap::of(host, &mut scratch)?.at(0.0, 0.0), 170);
        Ok(())
    });
}

#[test]
fn separate_strokes_and_separate_pointers_are_not_joined() {
    with_host(|host| {
        let mut scratch = card(host, &desc(64, 1))?;
        for y in [-0.4, -0.1, 0.1, 0.4] {
            scratch.rub(I, touch(7, -0.4, y), &round(0.05))?;
            scratch.rub(I, touch(8, 0.4, y), &round(0.05))?;
        }
        scratch.release(7);
        scratch.rub(I, touch(7, 0.4, 0.0), &round(0.05))?;
        scratch.leave(8);
        scratch.rub(I, touch(8, -0.4, 0.0), &round(0.05))?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        for y in (-8..=8).map(|i| i as f32 * 0.05) {
            assert_eq!([-0.4, -0.3, 0.0, 0.3, 0.4].map(|x| wear_map.at(x, y)), [255, 0, 0, 0, 255]);
        }
        Ok(())
    });
}

#[test]
fn one_pointers_release_does_not_end_anothers_stroke() {
    with_host(|host| {
        let (mut scratch, brush) = (card(host, &desc(64, 3))?, round(0.03));
        scratch.rub(I, touch(1, 0.0, 0.1), &brush)?;
        scratch.rub(I, touch(2, -0.4, -0.4), &brush)?;
        scratch.rub(I, touch(2, 0.4, 0.4), &brush)?;
        scratch.release(2);
        scratch.rub(I, touch(1, 0.0, 0.2), &brush)?;
        scratch.rub(I, touch(1, 0.0, 0.1), &brush)?;
        assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), 85);
        scratch.rub(I, touch(2, 0.3, 0.3), &brush)?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!([wear_map.at(0.3, 0.3), wear_map.at(0.0, 0.1)], [170, 85]);
        Ok(())
    });
}

#[test]
fn a_release_that_finds_the_queue_full_still_ends_only_its_own_stroke() {
    with_host(|host| {
        let mut scratch = Scratch::new(host.gpu(), &shapes::quad(128), &desc(64, 3))?;
        let rub_the_top = |scratch: &mut Scratch, step: u32| {
            scratch.rub(I, touch(1, (step % 2) as f32 - 0.5, 0.5), &round(0.6))
        };
        scratch.rub(I, touch(2, 0.0, -0.4), &round(0.05))?;
        assert!((0..1000).any(|step| rub_the_top(&mut scratch, step).is_err()));
        scratch.release(2);
        while scratch.backlog() > 0.0 {
            settle(host, &mut scratch)?;
        }
        (0..2).try_for_each(|step| rub_the_top(&mut scratch, step))?;
        scratch.rub(I, touch(2, 0.0, -0.4), &round(0.05))?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!([wear_map.at(0.0, 0.3), wear_map.at(0.0, -0.4)], [85, 170]);
        Ok(())
    });
}

#[test]
fn a_line_moves_with_its_object() {
    with_host(|host| {
        let mut scratch = card(host, &desc(64, 1))?;
        for x in [0.3, -0.3] {
            scratch.rub(Mat4::from_translation(Vec3::X * x), Vec3::ZERO, &round(0.05))?;
        }
        assert_eq!(WearMap::of(host, &mut scratch)?.at(0.0, 0.0), 255);
        assert_near(scratch.progress(), 0.06 + PI * 0.0025, 0.01);
        Ok(())
    });
}

#[test]
fn a_large_wear_map_takes_small_strokes_as_a_small_wear_map_does() {
    with_host(|host| {
        let mut corners = Vec::new();
        for side in [128, 4096] {
            // Texels are counted from the bottom right corner, and some strokes leave the wear map.
            let at = |x: f32, y: f32| xy(0.5 - x / side as f32, y / side as f32 - 0.5);
            let (mut scratch, brush) = (card(host, &desc(side, 3))?, round(9.0 / side as f32));
            for points in [[at(-5.0, 20.0), at(100.0, 70.0)], [at(50.0, 0.0), at(40.0, 99.0)]] {
                stroke(&mut scratch, I, &points, &brush)?;
            }
            let WearMap(wear_map) = WearMap::of(host, &mut scratch)?;
            let rows = wear_map.rchunks(side as usize).take(128);
            corners
                .push(rows.flat_map(|row| row.iter().rev().take(128).copied()).collect::<Vec<_>>());
        }
        assert_eq!(corners[1].iter().max(), Some(&170));
        assert!(corners[0].iter().zip(&corners[1]).all(|(a, b)| a.abs_diff(*b) <= 1));
        Ok(())
    });
}

#[test]
fn pressure_scales_the_radius_and_softness_fades_the_rim() {
    with_host(|host| {
        let mut scratch = card(host, &desc(256, 1))?;
        scratch.rub(I, Touch { pressure: 0.0, ..touch(0, -0.4, 0.0) }, &round(0.2))?;
        scratch.rub(I, Touch { pressure: 0.5, ..touch(0, 0.4, 0.0) }, &round(0.2))?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!([0.04, 0.06].map(|y| wear_map.at(0.0, y)), [255, 0]);
        assert_near(scratch.progress(), 0.08 + PI * 0.005, 0.01);

        scratch.reset();
        stroke(&mut scratch, I, &[Vec3::ZERO], &Brush { softness: 0.5, ..round(0.4) })?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!([0.19, 0.41].map(|x| wear_map.at(x, 0.0)), [255, 0]);
        assert!(wear_map.at(0.3, 0.0).abs_diff(128) <= 5);
        Ok(())
    });
}

#[test]
fn an_image_brush_prints_its_shape_along_the_line() {
    // Only the top left quarter is set.
    let values: Vec<u8> =
        (0..64 * 64).map(|i| if i % 64 < 32 && i / 64 < 32 { 255 } else { 0 }).collect();
    let brush = Brush { image: Some(Bitmap::new([64, 64], values).unwrap()), ..round(0.2) };
    with_host(|host| {
        let mut scratch = card(host, &desc(250, 2))?;
        stroke(&mut scratch, I, &[Vec3::ZERO], &brush)?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!(
            [wear_map.at(-0.19, 0.19), wear_map.at(0.1, 0.1), wear_map.at(-0.1, -0.1)],
            [128, 0, 0]
        );
        assert_near(scratch.progress(), 0.02, 0.02);

        scratch.reset();
        stroke(&mut scratch, I, &[xy(-0.2, 0.0), xy(-0.13, 0.0), xy(0.41, 0.0)], &brush)?;
        assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), 128);
        assert_near(scratch.progress(), 0.5 * 0.8 * 0.2, 0.02);
        Ok(())
    });
}

#[test]
fn a_restoring_brush_puts_back_one_wipe_a_stroke() {
    with_host(|host| {
        let mut scratch = card(host, &desc(32, 7))?;
        (0..7).try_for_each(|_| stroke(&mut scratch, I, &[Vec3::ZERO], &round(2.0)))?;
        for left in (0..7).rev() {
            let brush = Brush { restores: true, ..round(0.2) };
            stroke(&mut scratch, I, &[xy(-0.1, 0.0), xy(0.1, 0.0), xy(-0.1, 0.0)], &brush)?;
            let wear_map = WearMap::of(host, &mut scratch)?;
            assert_eq!(
                [wear_map.at(0.0, 0.0), wear_map.at(0.4, 0.4)],
                [(left as f32 * 255.0 / 7.0).round() as u8, 255]
            );
        }
        Ok(())
    });
}

#[test]
fn a_widget_is_scratched_in_pixels() {
    with_host(|host| {
        let mut scratch = Scratch::rectangle(host.gpu(), Vec2::new(400.0, 100.0), &desc(256, 1))?;
        stroke(&mut scratch, I, &[xy(100.0, 25.0)], &round(20.0))?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!(wear_map.0[64 * 256 + 64], 255);
        assert_near(scratch.progress(), PI * 400.0 / 40_000.0, 0.005);
        Ok(())
    });
}
