//! The CPU time to record 10,000 objects on 100 meshes, a tenth of them with an effect, against a
//! bare loop of push constants and draws that has no effects.

use std::time::Instant;

use anyhow::Result;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cut, Cutter};
use ashfx::glam::{Vec3, Vec4};
use ashfx::gpu::Frame;
use ashfx::light::Lights;
use ashfx::mask::{Item, Masks, Mode, Subject};
use ashfx::mesh::shapes;
use ashfx::surface::{Mesh, Object, Shading, Surfaces};

use crate::forward::{self, Buffers, Forward, Pass, Placed};
use crate::harness::{Bench, Outcome, Painter};

const OBJECTS: usize = 10_000;
/// The objects come sorted by mesh, which suits the bare loop best.
const OBJECTS_PER_MESH: usize = 100;

/// Through the built-in material. Half of the effects are crystals, and half are capped cuts by a
/// plane through the middle of the scene.
pub fn material(bench: &mut Bench) -> Result<Outcome> {
    run(bench, false)
}

/// Through `Masks`, with the baseline's own shaders and draws, and no effects.
pub fn own_shaders(bench: &mut Bench) -> Result<Outcome> {
    run(bench, true)
}

fn run(bench: &mut Bench, own_shaders: bool) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let (view, lights) = (forward::view(&screen, Vec3::Z * 10.0, Vec3::ZERO), Lights::default());
    let place = |_| {
        let center = [(); 3].map(|()| bench.between(-2.5, 2.5));
        Placed::new(bench, center.into(), 0.06)
    };
    let placed: Vec<_> = (0..OBJECTS).map(place).collect();
    let (cube, kinds) = (shapes::cube(), 0..OBJECTS / OBJECTS_PER_MESH);

    let meshes = kinds.clone().map(|_| Mesh::new(&gpu, &cube)).collect::<Result<Vec<_>, _>>()?;
    // SAFETY: the target is the screen's.
    let (surfaces, masks) = unsafe {
        let target = screen.target();
        (Surfaces::new(&gpu, target, Mode::default())?, Masks::new(&gpu, target, Mode::default())?)
    };
    let object = |index: usize| placed[index].object(&meshes[index / OBJECTS_PER_MESH]);
    let plain: Vec<_> = (0..OBJECTS).map(object).collect();
    let items: Vec<Item<'_>> = plain.iter().map(Object::item).collect();

    let cut = Cut { cutter: Cutter::plane(Vec3::ZERO, Vec3::NEG_Z), ..Cut::default() };
    let mut stones: Vec<_> = placed.iter().step_by(20).map(|p| p.material.clone()).collect();
    stones.iter_mut().for_each(|stone| stone.shading = Shading::Crystal(Crystal::default()));
    let mut with_effects = plain.clone();
    for (twenty, stone) in with_effects.chunks_mut(20).zip(&stones) {
        (twenty[0].material, twenty[10].cut) = (stone, Some(&cut));
    }

    let forward = Forward::new(&gpu, screen.target())?;
    let buffers = kinds.map(|_| Buffers::new(&gpu, &cube)).collect::<Result<Vec<_>, _>>()?;
    let pipeline = forward.pipeline(Pass::LIT)?;
    let bare: Vec<_> = placed.iter().map(Placed::bare).collect();
    let indices = 3 * cube.triangles().len() as u32;

    // SAFETY: these are called inside the screen's pass.
    let begin = |frame: &Frame, cmd| unsafe {
        pipeline.bind(cmd);
        forward.set_scene(frame, cmd, &view, [Vec4::ZERO; 3])
    };
    // SAFETY: as above.
    let draw = |cmd, index: usize| unsafe {
        if index.is_multiple_of(OBJECTS_PER_MESH) {
            buffers[index / OBJECTS_PER_MESH].bind(&gpu, cmd);
        }
        forward.draw_bound(cmd, indices, &bare[index]);
    };
    // SAFETY: as above.
    let ours = |frame: &Frame, cmd, objects: &[Object<'_>]| unsafe {
        if !own_shaders {
            return surfaces.draw(frame, cmd, &view, &lights, &[], objects);
        }
        begin(frame, cmd)?;
        masks.draw(frame, cmd, &view, &[], &items, |asked| {
            if let Subject::Item(index) = asked.subject {
                draw(cmd, index);
            }
            Ok(())
        })
    };
    let baseline: Painter<'_> =
        &|frame, cmd| begin(frame, cmd).map(|()| (0..OBJECTS).for_each(|index| draw(cmd, index)));

    // The pictures can agree only without the effects.
    let painters: [Painter<'_>; 3] =
        [&|frame, cmd| ours(frame, cmd, &plain), baseline, &|_, _| Ok(())];
    let mut outcome = Outcome { floor: None, ..bench.race_pictures(&screen, painters, 0.0005)? };
    let timed: [Painter<'_>; 2] = [&|frame, cmd| ours(frame, cmd, &with_effects), baseline];
    [outcome.ours.ms, outcome.baseline.ms] = bench.medians_of_pairs(|host, index| {
        // SAFETY: the host is recording `cmd`, and submits it.
        let time = host.submit(|frame: &mut Frame, cmd| unsafe {
            frame.prepare(cmd, &mut [])?;
            let (_pass, start) = (screen.begin(cmd, Vec4::W), Instant::now());
            timed[index](frame, cmd).map(|()| start.elapsed())
        })?;
        host.wait()?;
        Ok(time)
    })?;
    (outcome.ours.cpu_ms, outcome.baseline.cpu_ms) = (None, None);
    Ok(outcome)
}
