//! Batching, fades, checkpoints and saving.

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStyle, Splat, SplatShape};
use ashfx::mesh::shapes;

use crate::canvas::{Viewer, WHITE, frame, head_on, settle};
use crate::common::{assert_near, with_host};
use crate::{blue, clean, quads, red, saved};

const I: Mat4 = Mat4::IDENTITY;

fn small() -> InkDesc {
    InkDesc {
        resolution: 64,
        style: InkStyle { fade: 1.0, ..Default::default() },
        ..Default::default()
    }
}

/// A splat of any kind on a unit quad, or now and then a fade or a change of style.
fn anything(ink: &mut Ink, random: &mut fastrand::Rng) -> Result<()> {
    let mut point = || vec3(random.f32() - 0.5, random.f32() - 0.5, 0.0);
    let (center, from, color) = (point(), point(), point() + 0.5);
    let splat = Splat { color, team: random.u8(0..4), ..red(center, 0.02 + 0.1 * random.f32()) };
    match random.u8(0..40) {
        0 => ink.advance(0.1 * random.f32()),
        1 => ink.set_style(&InkStyle { noise: random.f32(), ..*ink.style() }),
        2..6 => ink.splat(I, &Splat { erase: true, ..splat }),
        6..9 => ink.splat(I, &Splat { shape: SplatShape::Stroke { from }, ..splat }),
        _ => ink.splat(I, &splat),
    }
}

#[test]
fn batching_never_changes_the_bytes() {
    with_host(|host| {
        for (quad, desc) in quads(small()) {
            let mut results = Vec::new();
            for per_frame in [1000, 1, 37] {
                let (mut ink, mut random) =
                    (Ink::new(host.gpu(), &quad, &desc)?, fastrand::Rng::with_seed(9));
                for count in 1..=1000 {
                    anything(&mut ink, &mut random)?;
                    if count % per_frame == 0 {
                        frame(host, &mut ink)?;
                        // The score is kept by differences from here on, which must not drift.
                        ink.coverage();
                    }
                }
                results.push((saved(host, &mut ink)?, ink.coverage()));
            }
            assert!(results[0].1.iter().all(|&fraction| fraction > 0.02));
            assert!(results[0] == results[1] && results[0] == results[2]);
        }
        Ok(())
    });
}

#[test]
fn a_burst_of_splats_is_never_dropped() {
    with_host(|host| {
        // More splats than one dispatch takes, each on a spot of its own.
        let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &clean(64))?;
        for i in 0..70_000 {
            let center = vec3((i % 280) as f32 / 279.0 - 0.5, (i / 280) as f32 / 249.0 - 0.5, 0.0);
            ink.splat(I, &red(center, 0.004))?;
        }
        settle(host, &mut ink)?;
        assert_eq!(ink.coverage()[0], 1.0);
        Ok(())
    });
}

#[test]
fn the_last_of_a_burst_of_splats_on_one_spot_wins() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &clean(16))?;
        (0..30_000).try_for_each(|_| ink.splat(I, &red(Vec3::ZERO, 2.0)))?;
        ink.splat(I, &blue(Vec3::ZERO, 2.0))?;
        settle(host, &mut ink)?;
        assert_eq!(ink.coverage(), [0.0, 1.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn small_fades_add_up_to_exactly_nothing() {
    with_host(|host| {
        for (quad, desc) in quads(small()) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            let bare = saved(host, &mut ink)?;
            ink.splat(I, &blue(Vec3::ZERO, 0.4))?;
            for count in 1..=300 {
                ink.advance(1.0 / 300.0)?;
                frame(host, &mut ink)?;
                assert!(count != 60 || ink.coverage()[1] > 0.05);
            }
            assert!(saved(host, &mut ink)? == bare);
            assert_eq!(ink.coverage(), [0.0; 4]);
            let picture =
                Viewer::of_ink(host, &ink, 16, 1)?.draw(host, &mut ink, head_on(1.0, 1.0))?;
            assert_eq!(picture.fraction(|pixel| pixel == WHITE), 1.0);
        }
        Ok(())
    });
}

#[test]
fn a_reset_leaves_a_bare_surface() {
    with_host(|host| {
        for (quad, desc) in quads(clean(32)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            let bare = saved(host, &mut ink)?;
            ink.splat(I, &blue(Vec3::ZERO, 2.0))?;
            // By default, time takes nothing.
            ink.advance(100.0)?;
            settle(host, &mut ink)?;
            assert_eq!(ink.coverage()[1], 1.0);
            ink.reset();
            assert!(saved(host, &mut ink)? == bare && ink.coverage() == [0.0; 4]);
        }
        Ok(())
    });
}

#[test]
fn a_checkpoint_brings_back_bytes_score_and_picture() {
    with_host(|host| {
        for (quad, desc) in quads(small()) {
            let (mut ink, mut random) =
                (Ink::new(host.gpu(), &quad, &desc)?, fastrand::Rng::with_seed(2));
            // So small a picture shows the last mip level.
            let viewer = Viewer::of_ink(host, &ink, 12, 1)?;
            let mut marks = Vec::new();
            for _ in 0..3 {
                ink.splat(
                    I,
                    &Splat {
                        team: random.u8(0..4),
                        ..red(vec3(random.f32(), random.f32(), 0.5) - 0.5, 0.4)
                    },
                )?;
                let checkpoint = ink.checkpoint()?;
                let pixels = viewer.draw(host, &mut ink, head_on(1.0, 1.0))?.pixels;
                marks.push((checkpoint, (pixels, saved(host, &mut ink)?, ink.coverage())));
            }
            for index in [0, 2, 1, 0] {
                ink.splat(I, &blue(Vec3::ZERO, 0.3))?;
                ink.roll_back(&marks[index].0)?;
                let pixels = viewer.draw(host, &mut ink, head_on(1.0, 1.0))?.pixels;
                assert!((pixels, saved(host, &mut ink)?, ink.coverage()) == marks[index].1);
            }
        }
        Ok(())
    });
}

#[test]
fn checkpoints_keep_their_place_among_the_splats_of_one_frame() {
    with_host(|host| {
        for (quad, desc) in quads(clean(64)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            drop(ink.checkpoint()?);
            ink.splat(I, &red(Vec3::X * -0.3, 0.1))?;
            let checkpoint = ink.checkpoint()?;
            ink.splat(I, &blue(Vec3::ZERO, 2.0))?;
            ink.roll_back(&checkpoint)?;
            drop(checkpoint);
            ink.splat(I, &blue(Vec3::X * 0.3, 0.1))?;
            drop(ink.checkpoint()?);
            settle(host, &mut ink)?;
            assert_eq!(
                [-0.3, 0.0, 0.3].map(|x| ink.team_at(I, Vec3::X * x)),
                [Some(0), None, Some(1)]
            );
        }
        Ok(())
    });
}

#[test]
fn saved_ink_loads_into_another_instance_and_carries_on_alike() {
    with_host(|host| {
        for (seed, (quad, desc)) in (0..6).zip(quads(small()).into_iter().cycle()) {
            let (mut first, mut random) =
                (Ink::new(host.gpu(), &quad, &desc)?, fastrand::Rng::with_seed(seed));
            (0..50).try_for_each(|_| anything(&mut first, &mut random))?;
            let bytes = saved(host, &mut first)?;
            let mut second =
                Ink::new(host.gpu(), &quad, &InkDesc { style: *first.style(), ..desc })?;
            second.splat(I, &blue(Vec3::ZERO, 2.0))?;
            second.load(&bytes)?;
            assert!(saved(host, &mut second)? == bytes);
            assert_eq!(first.coverage(), second.coverage());
            [&mut first, &mut second]
                .into_iter()
                .try_for_each(|ink| ink.splat(I, &blue(Vec3::ZERO, 0.3)))?;
            assert!(saved(host, &mut first)? == saved(host, &mut second)?);
        }
        Ok(())
    });
}

#[test]
fn results_come_when_their_frame_has_finished_and_not_before() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &small())?;
        ink.splat(I, &red(Vec3::ZERO, 2.0))?;
        let saving = ink.save()?;
        assert!(!ink.is_ready() && saving.bytes()?.is_none());
        frame(host, &mut ink)?;
        assert!(ink.is_ready() && saving.bytes()?.is_none() && ink.coverage()[0] == 0.0);
        host.wait()?;
        assert!(saving.bytes()?.is_some() && ink.coverage()[0] == 1.0);
        Ok(())
    });
}

#[test]
fn loaded_ink_is_scored_at_the_usual_scale_before_any_splat() {
    let scale = vec3(4.0, 2.0, 0.5);
    with_host(|host| {
        let make =
            |host: &Host| Ink::new(host.gpu(), &shapes::cube(), &InkDesc { scale, ..clean(128) });
        let (mut first, mut second) = (make(host)?, make(host)?);
        let splat = Splat { direction: Some(Vec3::NEG_ONE), ..red(Vec3::Z * 0.25, 0.9) };
        first.splat(Mat4::from_scale(scale), &splat)?;
        second.load(&saved(host, &mut first)?)?;
        settle(host, &mut second)?;
        assert_near(second.coverage()[0], std::f32::consts::PI * 0.81 / 22.0, 0.01);
        Ok(())
    });
}

#[test]
fn any_order_of_checkpoints_and_roll_backs_keeps_mip_levels_and_score_true() {
    with_host(|host| {
        let quad = shapes::quad(1);
        let (mut ink, mut fresh) =
            (Ink::new(host.gpu(), &quad, &small())?, Ink::new(host.gpu(), &quad, &small())?);
        let viewers = [Viewer::of_ink(host, &ink, 12, 1)?, Viewer::of_ink(host, &fresh, 12, 1)?];
        let (mut random, mut checkpoints) = (fastrand::Rng::with_seed(4), vec![ink.checkpoint()?]);
        for _ in 0..40 {
            for _ in 0..4 {
                match random.u8(0..6) {
                    0 => checkpoints.push(ink.checkpoint()?),
                    1 => ink.roll_back(&checkpoints[random.usize(..checkpoints.len())])?,
                    _ => anything(&mut ink, &mut random)?,
                }
            }
            // Loading works everything out afresh.
            fresh.set_style(ink.style())?;
            fresh.load(&saved(host, &mut ink)?)?;
            let ours = viewers[0].draw(host, &mut ink, head_on(1.0, 1.0))?.pixels;
            assert!(ours == viewers[1].draw(host, &mut fresh, head_on(1.0, 1.0))?.pixels);
            assert_eq!(ink.coverage(), fresh.coverage());
        }
        Ok(())
    });
}
