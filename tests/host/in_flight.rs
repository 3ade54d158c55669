//! Frames in flight and threads change no byte of any frame.

use std::collections::VecDeque;

use ash::vk;
use ashfx::canvas::Canvas;
use ashfx::gpu::{Frame, Gpu, Pass};
use ashfx::host::Host;
use ashfx::ink::Ink;
use ashfx::mask::Masks;
use ashfx::scratch::Scratch;
use ashfx::surface::{Material, Mesh, Surfaces};
use ashfx::{Result, View};
use glam::{Mat4, Vec3, vec3};

use crate::common::with_host;
use crate::picture::Picture;
use crate::scene::{EXTENT, Scene, orbit};
use crate::test_pass::{TestPass, TestPassDesc};
use crate::timeline::{self, Submit, Timeline};

const FRAMES: u32 = 10;
const WIDE: vk::Extent2D = vk::Extent2D { width: 2 * EXTENT.width, height: EXTENT.height };

#[test]
fn effects_that_come_grow_and_go_every_frame_are_drawn_alike_at_any_pace() {
    let reference = with_host(|host| churn(host, 1, Submit::Early, false));
    assert!(reference.0.windows(2).all(|pair| pair[0] != pair[1]));
    for (frames_in_flight, submit) in [
        (1, Submit::Early),
        (2, Submit::Early),
        (3, Submit::Early),
        (2, Submit::Late),
        (3, Submit::Late),
    ] {
        let (pictures, saved) = with_host(|host| churn(host, frames_in_flight, submit, true));
        let case = format!("{frames_in_flight} in flight, submitted {submit:?}");
        let differs = pictures.iter().zip(&reference.0).position(|(a, b)| a != b);
        assert_eq!(differs, None, "{case}");
        assert!(saved == reference.1, "{case}");
    }
}

/// Each frame makes a scene, paints all three that are alive, draws the oldest and the newest side
/// by side, and drops the oldest. Returns each frame's picture, and the paint that was saved in it.
fn churn(
    host: &Host,
    frames_in_flight: usize,
    submit: Submit,
    threaded: bool,
) -> Result<(Vec<Picture>, Vec<Vec<u8>>)> {
    let (gpu, family) = (host.gpu(), host.info().queue_family);
    let test_pass = TestPass::new(gpu, &TestPassDesc { extent: WIDE, ..Default::default() })?;
    let mut timeline = Timeline::new(host, gpu, frames_in_flight, submit);
    let (mut scenes, mut captures, mut savings) = (VecDeque::new(), Vec::new(), Vec::new());
    let mut random = fastrand::Rng::with_seed(3);
    gpu.set_timing(true);
    for number in 0..FRAMES {
        scenes.push_back(Scene::bare(gpu, 32 + 16 * number)?);
        scenes.iter_mut().try_for_each(|scene| grow(scene, number, &mut random))?;
        savings.extend([scenes[0].inks[0].save()?, scenes[0].scratch.save()?]);
        let capture = test_pass.capture()?;
        // SAFETY: `cmd` is recording, and is submitted. Each thread has a command pool of its own.
        timeline.frame(|frame, cmd| unsafe {
            scenes.iter_mut().try_for_each(|scene| scene.prepare(frame, cmd))?;
            let (frame, test_pass) = (&*frame, &test_pass);
            let views = [(0, &scenes[0]), (1, &scenes[scenes.len() - 1])].map(|(side, scene)| {
                move || {
                    record_view(frame, family, test_pass, scene, &half(side, 0.05 * number as f32))
                }
            });
            let [left, right] = match threaded {
                true => std::thread::scope(|scope| {
                    views.map(|view| scope.spawn(view)).map(|thread| thread.join().unwrap())
                }),
                false => views.map(|view| view()),
            };
            let (views, contents) =
                ([left?, right?], vk::SubpassContents::SECONDARY_COMMAND_BUFFERS);
            test_pass.record(cmd, contents, || gpu.device().cmd_execute_commands(cmd, &views));
            test_pass.copy(cmd, 0, &capture);
            Ok(())
        })?;
        captures.push(capture);
        scenes.drain(..scenes.len().saturating_sub(2));
    }
    timeline.wait();
    // SAFETY: every frame has finished.
    let pictures = captures.iter().map(|capture| unsafe { capture.picture() });
    let saved = savings.iter().map(|saving| Ok(saving.bytes()?.expect("its frame has finished")));
    Ok((pictures.collect::<Result<_>>()?, saved.collect::<Result<_>>()?))
}

/// Gives a scene more to do than in any frame before, so that the frame's buffers have to grow.
fn grow(scene: &mut Scene, number: u32, random: &mut fastrand::Rng) -> Result<()> {
    let mut point = || vec3(random.f32() - 0.5, random.f32() - 0.5, 0.0);
    for _ in 0..1 << number {
        scene.splat(point(), 0.2 / 1.4f32.powi(number as i32))?;
    }
    scene.rub(point())?;
    let undo = (scene.inks[0].checkpoint()?, scene.scratch.checkpoint()?);
    scene.splat(Vec3::ZERO, 0.1)?;
    scene.inks[0].roll_back(&undo.0)?;
    scene.scratch.roll_back(&undo.1)?;
    scene.rub(point())?;
    scene.rub(point())?;
    for _ in 0..2 * number {
        let world_from_panel =
            Mat4::from_translation(6.0 * point()) * Mat4::from_scale(Vec3::splat(0.1));
        scene.panels.push(ashfx::panel::Panel { world_from_panel, ..Default::default() });
    }
    Ok(())
}

fn half(side: u32, angle: f32) -> View {
    let mut view = orbit(angle, EXTENT);
    view.scissor.offset.x = (side * EXTENT.width) as i32;
    view.viewport.x = view.scissor.offset.x as f32;
    view
}

fn record_view(
    frame: &Frame,
    family: u32,
    test_pass: &TestPass,
    scene: &Scene,
    view: &View,
) -> Result<vk::CommandBuffer> {
    let Pass::RenderPass { render_pass, .. } = test_pass.target.pass else { unreachable!() };
    let inherits = vk::CommandBufferInheritanceInfo::default().render_pass(render_pass);
    let cmd = timeline::begin(frame.gpu(), family, Some(&inherits))?;
    // SAFETY: `cmd` continues the test pass, in the prepared frame.
    unsafe {
        let timer = frame.time(cmd, "view");
        scene.draw(test_pass.surfaces(), frame, cmd, view)?;
        drop(timer);
        frame.gpu().device().end_command_buffer(cmd).unwrap();
    }
    Ok(cmd)
}

#[test]
fn effects_can_be_made_on_other_threads_while_frames_are_drawn() {
    fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<(Gpu, Frame, Masks, Surfaces, Mesh, Material, Ink, Scratch, ashfx::Error)>();

    with_host(|host| {
        let (gpu, view) = (host.gpu(), orbit(0.0, EXTENT));
        let (mut timeline, mut scene) = (Timeline::of(host), Scene::new(gpu)?);
        let test_pass = TestPass::new(gpu, &TestPassDesc::default())?;
        let reference = timeline.picture(&test_pass, &mut scene, &view)?;
        std::thread::scope(|scope| {
            let loaders = [(); 3].map(|()| scope.spawn(|| Scene::new(gpu)));
            for loader in loaders {
                timeline.draw(&test_pass, &mut scene, &view, &[])?;
                assert!(
                    timeline.picture(&test_pass, &mut loader.join().unwrap()?, &view)? == reference
                );
            }
            Ok(())
        })
    });
}
