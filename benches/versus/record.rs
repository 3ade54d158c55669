//! The CPU time to record 10,000 objects at each level, against a bare loop of push constants and draws.

use std::time::Instant;

use anyhow::Result;
use ashfx::glam::{Vec3, Vec4};
use ashfx::gpu::Frame;
use ashfx::light::Lights;
use ashfx::mask::{Masks, Mode, Subject};
use ashfx::mesh::shapes;
use ashfx::surface::{Mesh, Object, Surfaces};

use crate::forward::{self, Buffers, Forward, Pass, Placed};
use crate::harness::{Bench, Outcome, Painter};

/// Through the built-in material.
pub fn material(bench: &mut Bench) -> Result<Outcome> {
    run(bench, false)
}

/// Through `Masks`, with the baseline's own shaders and draws.
pub fn own_shaders(bench: &mut Bench) -> Result<Outcome> {
    run(bench, true)
}

fn run(bench: &mut Bench, own_shaders: bool) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let (view, lights) = (forward::view(&screen, Vec3::Z * 10.0, Vec3::ZERO), Lights::default());
    let place = |_| {
        let center = [(); 3].map(|()| bench.between(-2.5, 2.5));
        Placed::new(bench, center.into(), 0.03)
    };
    let cubes: Vec<_> = (0..10_000).map(place).collect();

    let mesh = Mesh::new(&gpu, &shapes::cube())?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
    let objects: Vec<_> = cubes.iter().map(|placed| placed.object(&mesh)).collect();
    let (forward, cube) =
        (Forward::new(&gpu, screen.target())?, Buffers::new(&gpu, &shapes::cube())?);
    let pipeline = forward.pipeline(Pass::LIT)?;

    // SAFETY: the target is the screen's.
    let masks = unsafe { Masks::new(&gpu, screen.target(), Mode::default()) }?;
    let items: Vec<_> = objects.iter().map(Object::item).collect();

    let bare: Vec<_> = cubes.iter().map(Placed::bare).collect();

    let painters: [Painter<'_>; 3] = [
        // SAFETY: each painter is called inside the screen's pass.
        &|frame, cmd| unsafe {
            if !own_shaders {
                return surfaces.draw(frame, cmd, &view, &lights, &[], &objects);
            }
            forward.set_scene(frame, cmd, &view, [Vec4::ZERO; 3])?;
            pipeline.bind(cmd);
            let indices = cube.bind(&gpu, cmd);
            masks.draw(frame, cmd, &view, &[], &items, |draw| {
                if let Subject::Item(index) = draw.subject {
                    forward.draw_bound(cmd, indices, &bare[index]);
                }
                Ok(())
            })
        },
        // SAFETY: as above.
        &|frame, cmd| unsafe {
            forward.set_scene(frame, cmd, &view, [Vec4::ZERO; 3])?;
            pipeline.bind(cmd);
            let indices = cube.bind(&gpu, cmd);
            bare.iter().for_each(|object| forward.draw_bound(cmd, indices, object));
            Ok(())
        },
        &|_, _| Ok(()),
    ];
    let whole_frames = bench.race_pictures(&screen, painters, 0.0005)?;
    let [ours, baseline] = bench.medians(|host, index| {
        // SAFETY: the host is recording `cmd`, and submits it.
        let time = host.submit(|frame: &mut Frame, cmd| unsafe {
            frame.prepare(cmd, &mut [])?;
            let (_pass, start) = (screen.begin(cmd, Vec4::W), Instant::now());
            painters[index](frame, cmd).map(|()| start.elapsed())
        })?;
        host.wait()?;
        Ok(time)
    })?;
    let mut outcome = Outcome { floor: None, ..whole_frames };
    (outcome.ours.ms, outcome.baseline.ms) = (ours, baseline);
    Ok(outcome)
}
