//! Work that must not happen.

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3};
use ashfx::host::{CommandCounts, Host, HostDesc};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::mesh::shapes;

use crate::canvas::{merged, settle};
use crate::common::{with_host, with_host_from};
use crate::meter::Reading;
use crate::{Effect, KINDS, Kind, quad};

/// Runs a frame, and gives the bytes that it uploaded and whether it recorded any work.
fn measure(host: &mut Host, effect: &mut dyn Effect) -> Result<(u64, bool)> {
    assert!(host.gpu().set_timing(true));
    let bytes = host.submit(|frame, cmd| {
        // SAFETY: the host is recording `cmd`, and submits it.
        unsafe { frame.prepare(cmd, &mut [effect]) }.map(|()| frame.uploaded_bytes())
    })?;
    host.wait()?;
    let mut has_work = false;
    host.gpu().take_timings(|_| has_work = true);
    Ok((bytes, has_work))
}

#[test]
fn a_frame_in_which_nothing_changed_records_nothing() {
    let far_away = merged(&[(quad(), Mat4::from_translation(Vec3::Z * 5.0))]);
    with_host(|host| {
        for kind in KINDS {
            let mut effect = kind.make(host.gpu(), &quad(), 64)?;
            effect.mark(2)?;
            assert!(measure(host, &mut *effect)?.1);
            assert_eq!(measure(host, &mut *effect)?, (0, false));
            effect.advance(1.0)?;
            assert!(measure(host, &mut *effect)?.1);
            // Nothing is left to fade.
            effect.advance(0.5)?;
            assert_eq!(measure(host, &mut *effect)?, (0, false));

            let mut missed = kind.make(host.gpu(), &far_away, 64)?;
            settle(host, &mut *missed)?;
            (0..3).try_for_each(|number| missed.mark(number))?;
            assert_eq!(measure(host, &mut *missed)?, (0, false));
        }
        Ok(())
    });
}

#[test]
fn uploads_follow_the_area_painted_and_not_the_mesh() {
    with_host(|host| {
        for kind in [Kind::AtlasInk, Kind::VertexInk] {
            let mut bytes = Vec::new();
            for side in [2, 7] {
                let sheet = merged(&[(
                    shapes::quad(64 * side),
                    Mat4::from_scale(Vec3::splat(side as f32)),
                )]);
                let mut effect = kind.make(host.gpu(), &sheet, 64 * side)?;
                settle(host, &mut *effect)?;
                (0..12).try_for_each(|number| effect.mark(number))?;
                bytes.push(measure(host, &mut *effect)?.0);
            }
            assert!(bytes[0] > 0 && 2 * bytes[1] <= 3 * bytes[0], "{kind:?} uploads {bytes:?}");
        }
        Ok(())
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    with_host_from(HostDesc { frames_in_flight: 3, ..Default::default() }, |host| {
        for kind in KINDS {
            let mut effect = kind.make(host.gpu(), &quad(), 64)?;
            let mut run = |host: &mut Host| -> Result<_> {
                for number in 0..36 {
                    let checkpoint = effect.checkpoint()?;
                    effect.mark(number + 1)?;
                    effect.roll_back(&checkpoint)?;
                    effect.mark(number)?;
                    effect.mark(number + 1)?;
                    effect.advance(0.01)?;
                    crate::canvas::frame(host, &mut *effect)?;
                    effect.score();
                }
                Ok(Reading::now(host))
            };
            assert_eq!(run(host)?, run(host)?, "{kind:?}");
        }
        Ok(())
    });
}

#[test]
fn any_number_of_canvases_share_a_few_barriers() {
    with_host_from(HostDesc { count_commands: true, ..Default::default() }, |host| {
        for (kind, most) in KINDS.into_iter().zip([3, 3, 6]) {
            let mesh = quad();
            let mut effects =
                (0..50).map(|_| kind.make(host.gpu(), &mesh, 32)).collect::<Result<Vec<_>>>()?;
            // The first frame also uploads and clears, and later strokes meet the ones that have ended.
            for number in 0..3 {
                effects.iter_mut().try_for_each(|effect| effect.mark(2 + 12 * number))?;
                let mut all: Vec<_> = effects.iter_mut().map(|effect| &mut **effect as _).collect();
                CommandCounts::take();
                // SAFETY: the host is recording `cmd`, and submits it.
                host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut all) })?;
                // Each draw has a pass of its own, which the count takes for a barrier. These have no
                // subpass dependencies, and so are none.
                let CommandCounts { barriers, draws, .. } = CommandCounts::take();
                let barriers = barriers - draws;
                assert!(barriers <= most + u64::from(number == 0), "{kind:?}: {barriers}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_frame_records_a_bounded_part_of_a_burst_and_later_frames_the_rest() {
    with_host(|host| {
        let mut ink = Ink::new(
            host.gpu(),
            &shapes::quad(1),
            &InkDesc { resolution: 256, ..Default::default() },
        )?;
        let splat = |team| Splat { inner: 2.0, outer: 2.0, team, ..Default::default() };
        while ink.backlog() < 1.05 {
            ink.splat(Mat4::IDENTITY, &splat(0))?;
        }
        ink.splat(Mat4::IDENTITY, &splat(1))?;
        settle(host, &mut ink)?;
        assert!(ink.backlog() > 0.0 && ink.backlog() < 0.5 && ink.coverage()[0] == 1.0);
        settle(host, &mut ink)?;
        assert!(ink.backlog() == 0.0 && ink.coverage()[1] == 1.0);
        Ok(())
    });
}
