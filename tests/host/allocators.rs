//! The host's allocator: one that fails, and one whose memory is not coherent.

use std::collections::HashSet;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use ashfx::canvas::Canvas;
use ashfx::gpu::{Allocation, Allocator};
use ashfx::gpu_allocator::vulkan::AllocationCreateDesc;
use ashfx::host::{Host, HostDesc};
use ashfx::{Error, Result};
use glam::vec3;

use crate::common::{with_host, with_host_from};
use crate::picture::Picture;
use crate::scene::{EXTENT, LANDMARKS, Scene, orbit};
use crate::test_pass::{TestPass, TestPassDesc};
use crate::timeline::Timeline;

/// Everything that can be read back from the device about a scene.
#[derive(PartialEq)]
struct Outcome {
    picture: Picture,
    saved: Vec<Vec<u8>>,
    scores: [f32; 3],
}

type Step<'a> = &'a mut dyn FnMut() -> Result<()>;

/// Makes every kind of call that can allocate, each as a step that `run` repeats until it succeeds.
fn life(host: &Host, mut run: impl FnMut(Step<'_>) -> Result<()>) -> Result<Outcome> {
    let (gpu, view, mut timeline) = (host.gpu(), orbit(0.0, EXTENT), Timeline::of(host));
    let (mut test_pass, mut scene, mut savings) = (None, None, Vec::new());
    run(&mut || TestPass::new(gpu, &TestPassDesc::default()).map(|made| test_pass = Some(made)))?;
    run(&mut || Scene::new(gpu).map(|made| scene = Some(made)))?;
    let (test_pass, mut scene) = (test_pass.unwrap(), scene.unwrap());
    run(&mut || timeline.draw(&test_pass, &mut scene, &view, &[]))?;

    let (mut undo, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    run(&mut || scene.inks[0].checkpoint().map(|made| undo.push(made)))?;
    run(&mut || scene.scratch.checkpoint().map(|made| undo.push(made)))?;
    scene.splat(vec3(-0.3, -0.3, 0.0), 0.3)?;
    scene.rub(vec3(0.0, -0.3, 0.0))?;
    run(&mut || timeline.draw(&test_pass, &mut scene, &view, &[]))?;
    scene.inks[0].roll_back(&undo[0])?;
    scene.scratch.roll_back(&undo[1])?;
    // So many marks along the top that a frame's buffers grow while they are recorded.
    for _ in 0..3000 {
        let point = vec3(random.f32() - 0.5, 0.35 + 0.1 * random.f32(), 0.0);
        scene.splat(point, 0.02)?;
        scene.rub(point)?;
    }
    scene.inks[0].advance(0.1)?;
    for saves in 1..=2 {
        run(&mut || scene.inks[0].save().map(|made| savings.push(made)))?;
        run(&mut || scene.inks[1].save().map(|made| savings.push(made)))?;
        run(&mut || scene.scratch.save().map(|made| savings.push(made)))?;
        run(&mut || timeline.draw(&test_pass, &mut scene, &view, &[]))?;
        timeline.wait();
        if saves == 1 {
            run(&mut || scene.inks[0].load(&savings[0].bytes()?.unwrap()))?;
            run(&mut || scene.scratch.load(&savings[2].bytes()?.unwrap()))?;
        }
    }
    Ok(Outcome {
        picture: timeline.picture(&test_pass, &mut scene, &view)?,
        saved: savings.iter().map(|saving| Ok(saving.bytes()?.unwrap())).collect::<Result<_>>()?,
        scores: [
            scene.inks[0].coverage()[0],
            scene.inks[1].coverage()[0],
            scene.scratch.progress(),
        ],
    })
}

fn undisturbed() -> Outcome {
    let outcome = with_host(|host| life(host, |step| step()));
    outcome.picture.assert_shows(
        "undisturbed",
        &orbit(0.0, EXTENT),
        &[LANDMARKS[5], LANDMARKS[6], LANDMARKS[9], LANDMARKS[10]],
    );
    assert!(
        outcome.saved[..3] == outcome.saved[3..]
            && outcome.scores.iter().all(|&score| score > 0.25)
    );
    outcome
}

/// Runs `test` on a host whose allocator asks `refuses` first, and maps a copy if `is_incoherent`.
fn with_allocator<T>(
    refuses: impl Fn(&AllocationCreateDesc<'_>) -> bool + Clone + Send + Sync + 'static,
    is_incoherent: bool,
    test: impl FnOnce(&mut Host) -> Result<T>,
) -> T {
    let wrap = |inner| {
        Arc::new(Wrapper { inner, refuses: refuses.clone(), is_incoherent }) as Arc<dyn Allocator>
    };
    with_host_from(HostDesc { wrap_allocator: Some(&wrap), ..Default::default() }, test)
}

struct Wrapper<F> {
    inner: Arc<dyn Allocator>,
    refuses: F,
    is_incoherent: bool,
}

/// The true allocation, and what the CPU sees of it if that differs.
struct Wrapped(Allocation, Option<Vec<u128>>);

impl<F> Wrapper<F> {
    /// The device's bytes, the CPU's copy of them, and their count.
    fn both(allocation: &Allocation) -> Option<(*mut u8, *mut u8, usize)> {
        let Wrapped(inner, copy) = allocation.handle.downcast_ref().unwrap();
        Some((inner.mapped?.as_ptr(), allocation.mapped?.as_ptr(), 16 * copy.as_ref()?.len()))
    }
}

// SAFETY: the memory is the inner allocator's, and a copy is as large and lives as long.
unsafe impl<F: Fn(&AllocationCreateDesc<'_>) -> bool + Send + Sync> Allocator for Wrapper<F> {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        if (self.refuses)(desc) {
            return Err(Error::OutOfMemory(desc.name.into()));
        }
        let requirements = desc.requirements.size(desc.requirements.size.next_multiple_of(16));
        let inner = self.inner.allocate(&AllocationCreateDesc { requirements, ..*desc })?;
        let is_copied = self.is_incoherent && inner.mapped.is_some();
        let mut copy = is_copied.then(|| vec![u128::MAX / 3; requirements.size as usize / 16]);
        let mapped =
            copy.as_mut().map_or(inner.mapped, |copy| NonNull::new(copy.as_mut_ptr().cast()));
        Ok(Allocation {
            memory: inner.memory,
            offset: inner.offset,
            mapped,
            handle: Box::new(Wrapped(inner, copy)),
        })
    }

    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()> {
        if let Some((device, cpu, size)) = Self::both(allocation) {
            let (start, end) = (bytes.start as usize, bytes.end as usize);
            assert!(start <= end && end <= size);
            // SAFETY: the range lies within both.
            unsafe { device.add(start).copy_from(cpu.add(start), end - start) };
        }
        Ok(())
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        if let Some((device, cpu, size)) = Self::both(allocation) {
            // SAFETY: both have that size.
            unsafe { cpu.copy_from(device, size) };
        }
        Ok(())
    }

    fn free(&self, allocation: Allocation) {
        self.inner.free(allocation.handle.downcast::<Wrapped>().unwrap().0);
    }
}

/// Refuses each allocation of a step the first time that it is asked for.
#[derive(Default)]
struct Saboteur {
    is_armed: bool,
    /// The names and sizes that this attempt at the step has asked for.
    asked: Vec<(String, u64)>,
    /// Each of those, with how often its attempt had asked for the same before.
    refused: HashSet<((String, u64), usize)>,
}

#[test]
fn failing_each_allocation_in_turn_gives_errors_and_loses_no_paint() {
    let saboteur = Arc::new(Mutex::new(Saboteur::default()));
    let shared = saboteur.clone();
    let refuses = move |desc: &AllocationCreateDesc<'_>| {
        let Saboteur { is_armed, asked, refused } = &mut *shared.lock().unwrap();
        let request = (desc.name.to_owned(), desc.requirements.size);
        let before = asked.iter().filter(|&earlier| *earlier == request).count();
        asked.push(request.clone());
        *is_armed && refused.insert((request, before))
    };
    let mut failures = 0;
    let retry = |step: Step<'_>| {
        *saboteur.lock().unwrap() = Saboteur { is_armed: true, ..Default::default() };
        loop {
            let refused_before = saboteur.lock().unwrap().refused.len();
            let result = step();
            let Saboteur { is_armed, asked, refused } = &mut *saboteur.lock().unwrap();
            if refused.len() == refused_before {
                *is_armed = false;
                return result;
            }
            let was_asked = |name| asked.iter().any(|(asked, _)| asked == name);
            assert!(
                matches!(&result, Err(Error::OutOfMemory(name)) if was_asked(name)),
                "{result:?}"
            );
            asked.clear();
            failures += refused.len() - refused_before;
        }
    };
    let disturbed = with_allocator(refuses, false, |host| life(host, retry));
    assert!(disturbed == undisturbed());
    assert!(failures >= 50, "only {failures} allocations failed");
}

#[test]
fn with_no_memory_left_the_paint_stays_as_it_is() {
    let is_full = Arc::new(Mutex::new(false));
    let shared = is_full.clone();
    with_allocator(
        move |_| *shared.lock().unwrap(),
        false,
        |host| {
            let (gpu, view, mut timeline) = (host.gpu(), orbit(0.0, EXTENT), Timeline::of(host));
            let (test_pass, mut bare) =
                (TestPass::new(gpu, &TestPassDesc::default())?, Scene::bare(gpu, 128)?);
            let saved = (bare.inks[0].save()?, bare.scratch.save()?);
            timeline.draw(&test_pass, &mut bare, &view, &[])?;
            let mut scene = Scene::new(gpu)?;
            let before = timeline.picture(&test_pass, &mut scene, &view)?;

            *is_full.lock().unwrap() = true;
            let results = [
                scene.inks[0].load(&saved.0.bytes()?.unwrap()),
                scene.scratch.load(&saved.1.bytes()?.unwrap()),
                scene.inks[0].checkpoint().map(drop),
                scene.scratch.save().map(drop),
            ];
            assert!(
                results.iter().all(|result| matches!(result, Err(Error::OutOfMemory(_)))),
                "{results:?}"
            );
            *is_full.lock().unwrap() = false;
            assert!(timeline.picture(&test_pass, &mut scene, &view)? == before);
            Ok(())
        },
    );
}

#[test]
fn memory_that_is_not_coherent_is_flushed_and_invalidated() {
    assert!(with_allocator(|_| false, true, |host| life(host, |step| step())) == undisturbed());
}

#[test]
fn every_allocation_has_a_name() {
    let unnamed = |desc: &AllocationCreateDesc<'_>| desc.name.trim().is_empty();
    with_allocator(unnamed, false, |host| life(host, |step| step()));
}
