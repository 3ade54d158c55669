//! Batching, checkpoints and saving.

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::{Vec3, vec3};
use ashfx::scratch::{Brush, Scratch, ScratchDesc, Touch};

use crate::canvas::{Viewer, finish, frame, head_on};
use crate::common::{assert_near, with_host};
use crate::{I, WearMap, card, desc, round, stroke};

/// Any call that changes the wear map.
fn anything(scratch: &mut Scratch, random: &mut fastrand::Rng) -> Result<()> {
    let (pointer, point) =
        (random.u64(0..3), vec3(random.f32() - 0.5, random.f32() - 0.5, 0.0) * 1.2);
    let brush = Brush {
        softness: random.f32() * f32::from(random.bool()),
        restores: pointer == 2,
        ..round(0.01 + 0.1 * random.f32())
    };
    match random.u8(0..100) {
        0 => scratch.reset(),
        1..6 => scratch.advance(random.f32())?,
        6..40 => scratch.release(pointer),
        _ => scratch.rub(I, Touch { pointer, point, pressure: random.f32() }, &brush)?,
    }
    Ok(())
}

#[test]
fn batching_changes_nothing_and_progress_is_the_mean_of_the_wear_map() {
    with_host(|host| {
        for seed in 0..4 {
            let mut wear_maps = Vec::new();
            for per_frame in [150, 1, 7] {
                let mut scratch = card(host, &ScratchDesc { regrowth: 0.1, ..desc(75, 3) })?;
                let mut random = fastrand::Rng::with_seed(seed);
                for count in 1..=150 {
                    anything(&mut scratch, &mut random)?;
                    if count % per_frame == 0 {
                        frame(host, &mut scratch)?;
                    }
                }
                let WearMap(wear_map) = WearMap::of(host, &mut scratch)?;
                let mean = wear_map.iter().map(|&value| f32::from(value)).sum::<f32>()
                    / (255.0 * 75.0 * 75.0);
                assert!(mean > 0.0);
                assert_near(scratch.progress(), mean, 1e-5);
                wear_maps.push(wear_map);
            }
            assert!(wear_maps[0] == wear_maps[1] && wear_maps[0] == wear_maps[2]);
        }
        Ok(())
    });
}

#[test]
fn a_saved_wear_map_loads_to_the_same_bytes_and_progress_at_any_window_size() {
    with_host(|host| {
        let mut first = card(host, &desc(128, 2))?;
        stroke(&mut first, I, &[Vec3::ZERO], &round((0.74 / std::f32::consts::PI).sqrt()))?;
        let bytes = finish(host, first.save()?, &mut first)?;
        assert_near(first.progress(), 0.37, 0.005);

        let mut second = card(host, &desc(128, 2))?;
        second.rub(I, Vec3::X * 0.5, &round(0.3))?;
        second.load(&bytes)?;
        for side in [40, 333] {
            Viewer::of_scratch(host, &second, side)?.draw(host, &mut second, head_on(1.0, 1.0))?;
            assert_eq!(second.progress(), first.progress());
        }
        assert!(finish(host, second.save()?, &mut second)? == bytes);
        // The load ended the stroke, so this one neither joins it nor counts as part of it.
        second.rub(I, Vec3::ZERO, &round(0.05))?;
        let wear_map = WearMap::of(host, &mut second)?;
        assert_eq!([wear_map.at(0.0, 0.0), wear_map.at(0.2, 0.0)], [255, 128]);
        Ok(())
    });
}

#[test]
fn a_checkpoint_undoes_strokes_and_completion() {
    with_host(|host| {
        let mut scratch = card(host, &desc(64, 1))?;
        stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.2))?;
        let checkpoint = scratch.checkpoint()?;
        let (WearMap(before), progress) = (WearMap::of(host, &mut scratch)?, scratch.progress());
        for _ in 0..2 {
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(1.0))?;
            assert_eq!(WearMap::of(host, &mut scratch)?.at(0.45, 0.45), 255);
            assert!(scratch.take_completion());
            scratch.roll_back(&checkpoint)?;
            assert!(WearMap::of(host, &mut scratch)?.0 == before);
            assert_eq!((scratch.progress(), scratch.is_complete()), (progress, false));
        }
        Ok(())
    });
}
