//! Memory over time. This is a program of its own, since it counts every heap allocation.

#[path = "../common/mod.rs"]
pub mod common;
#[path = "../host/scene.rs"]
pub mod scene;

pub mod meter;
mod sizes;

use std::collections::VecDeque;
use std::f32::consts::TAU;

use ash::vk;
use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::cut::{Cutter, Edge};
use ashfx::gpu::DepthOrder;
use ashfx::host::{Host, HostDesc, Screen, ScreenDesc};
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::panel::Jitter;
use ashfx::surface::{Mesh, Outline, Surfaces};
use glam::{Quat, Vec3, Vec4, vec3};

use common::with_host_from;
use meter::Reading;
use scene::{Scene, orbit};

const EXTENT: vk::Extent2D = vk::Extent2D { width: 32, height: 24 };
/// Everything that moves comes round in this many frames, a multiple of those in flight.
const PERIOD: u32 = 24;

struct Player {
    surfaces: Surfaces,
    screen: Screen,
}

impl Player {
    fn new(host: &Host) -> Result<Self> {
        let desc = ScreenDesc {
            size: [EXTENT.width, EXTENT.height],
            samples: 1,
            depth: DepthOrder::Normal,
        };
        let screen = Screen::new(host.gpu(), &desc)?;
        host.gpu().set_timing(true);
        // SAFETY: the target is the screen's.
        Ok(Self {
            // SAFETY: the target is the screen's.
            surfaces: unsafe { Surfaces::new(host.gpu(), screen.target(), Mode::WorldFirst) }?,
            screen,
        })
    }

    /// A frame of play: all that can move does, paint lands and fades, and scores are read.
    fn play(&self, host: &mut Host, scene: &mut Scene, number: u32) -> Result<()> {
        let turn = (number % PERIOD) as f32 * TAU / PERIOD as f32;
        let point = 0.4 * vec3(turn.cos(), turn.sin(), 0.0);
        scene.splat(point, 0.1)?;
        scene.inks.iter_mut().try_for_each(|ink| ink.advance(0.02))?;
        scene.rub(point)?;
        if number % 8 == 7 {
            scene.scratch.release(0);
        }
        (scene.panels[0].jitter, scene.panels[0].time) = (Some(Jitter::default()), turn.into());
        if let Cutter::Planes { planes, .. } = &mut scene.cuts[0].cutter {
            planes[0].point.z = turn.sin();
        }
        // SAFETY: the host is recording `cmd`, and submits it.
        host.submit(|frame, cmd| unsafe {
            scene.prepare(frame, cmd)?;
            let _pass = self.screen.begin(cmd, Vec4::W);
            let _timer = frame.time(cmd, "scene");
            scene.draw(&self.surfaces, frame, cmd, &orbit(turn, EXTENT))
        })?;
        host.gpu().take_timings(drop);
        std::hint::black_box((
            scene.inks.each_ref().map(|ink| ink.coverage()),
            scene.scratch.progress(),
        ));
        Ok(())
    }
}

fn metered() -> HostDesc<'static> {
    HostDesc { frames_in_flight: 3, wrap_allocator: Some(&meter::wrap), ..Default::default() }
}

#[test]
fn a_steady_frame_allocates_nothing_on_the_heap_or_the_device() {
    with_host_from(metered(), |host| {
        let (player, mut scene) = (Player::new(host)?, Scene::new(host.gpu())?);
        // The triangles of a blended torus are sorted in every frame.
        let (mesh, material, _) = &mut scene.things[8];
        (*mesh, material.opacity) = (Mesh::new(host.gpu(), &shapes::torus())?, 0.5);
        // The lines around caps are found in every frame, also where two faces of a cutter meet.
        let (center, size) = (vec3(2.5, 1.5, 1.25), Vec3::ONE);
        scene.cuts[1].cutter = Cutter::Box { center, size, rotation: Quat::IDENTITY };
        scene.cuts[1].edge = Some(Edge::default());
        let (mesh, material, _) = &mut scene.things[3];
        *mesh = Mesh::with_edges(host.gpu(), &shapes::cube())?;
        material.outline = Some(Outline::default());
        (0..2 * PERIOD).try_for_each(|number| player.play(host, &mut scene, number))?;
        let warm = Reading::now(host);
        assert!(warm.heap_allocations > 0 && warm.device_allocations > 0);
        for number in 0..2 * PERIOD {
            player.play(host, &mut scene, number)?;
            assert_eq!(Reading::now(host), warm, "in frame {number}");
        }
        Ok(())
    });
}

#[cfg(feature = "scene")]
#[test]
fn a_stage_plays_its_scene_without_allocating() {
    use ashfx::scene::{Scene, Stage};

    with_host_from(metered(), |host| {
        let scene = Scene::parse(include_str!("../command/extremes.toml"))?;
        let mut stage = Stage::new(host.gpu(), scene)?;
        let mut play = |host: &mut Host, number: u32| {
            stage.advance(f64::from(number) / f64::from(PERIOD))?;
            std::hint::black_box((stage.view(EXTENT)?, stage.objects().count()));
            // SAFETY: the host is recording `cmd`, and submits it.
            host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [&mut stage]) })
        };
        (0..10 * PERIOD).try_for_each(|number| play(host, number))?;
        let warm = Reading::now(host);
        (10 * PERIOD..14 * PERIOD).try_for_each(|number| play(host, number))?;
        assert_eq!(Reading::now(host), warm);
        Ok(())
    });
}

/// Plays `frames` frames, among which scenes are made, painted, saved and dropped without end.
fn soak(host: &mut Host, frames: u32) -> Result<()> {
    let (player, mut scenes) = (Player::new(host)?, VecDeque::new());
    let mut settled = None;
    for number in 0..frames {
        if number % 6 == 0 {
            scenes.push_back(Scene::bare(host.gpu(), 32 + number % PERIOD)?);
            scenes.drain(..scenes.len().saturating_sub(2));
        }
        let turn = number as usize % scenes.len();
        let scene = &mut scenes[turn];
        let kept = (scene.inks[0].checkpoint()?, scene.scratch.save()?);
        player.play(host, scene, number)?;
        scene.inks[0].roll_back(&kept.0)?;
        if number % PERIOD == 0 && number >= 4 * PERIOD {
            let Reading { heap_bytes, device_bytes, .. } = Reading::now(host);
            let held = (heap_bytes, device_bytes);
            assert_eq!(held, *settled.get_or_insert(held), "in frame {number}");
        }
    }
    Ok(())
}

#[test]
fn memory_stays_flat_while_things_are_made_painted_and_dropped() {
    with_host_from(metered(), |host| soak(host, 20 * PERIOD));
}

#[test]
#[ignore = "takes minutes"]
fn memory_stays_flat_at_length() -> Result<()> {
    let mut host = Host::new(&metered())?;
    soak(&mut host, 100_000)?;
    host.close()
}
