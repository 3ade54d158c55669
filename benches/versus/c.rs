//! The CPU time of one steady frame through the C interface, against the same frame from Rust.
//!
//! A frame throws splats at a level, prepares it, lists the engine's objects anew, and records them.
//! A tenth of the objects are cut or are crystals. Both contenders keep the memory of their lists from
//! frame to frame, as an engine does.

// Every call keeps the contract of `include/ashfx.h`.
#![allow(clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn)]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::slice;
use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use ashfx::View;
use ashfx::capi::*;
use ashfx::crystal::Crystal;
use ashfx::cut::Cut;
use ashfx::glam::{Mat4, Vec3, Vec4};
use ashfx::gpu::{Frame, Gpu, Pass, RawGpuDesc};
use ashfx::host::{Host, Screen};
use ashfx::ink::{Level, LevelDesc, MemberDesc, Splat};
use ashfx::light::Lights;
use ashfx::mask::{Item, Masks, Mode, Subject};
use ashfx::mesh::{Bounds, shapes};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::forward::{self, Buffers, Forward, Placed};
use crate::harness::{Bench, Lap, Outcome, agree};

const MESHES: usize = 100;
const SPLATS: usize = 16;

/// 2,000 objects with the built-in material.
pub fn material(bench: &mut Bench) -> Result<Outcome> {
    unsafe { run(bench, 2_000, false) }
}

/// 10,000 objects with the built-in material, which leaves little else in the frame.
pub fn crowd(bench: &mut Bench) -> Result<Outcome> {
    unsafe { run(bench, 10_000, false) }
}

/// 10,000 items with the baseline's own shaders and draws, and no cuts or crystals.
pub fn own_shaders(bench: &mut Bench) -> Result<Outcome> {
    unsafe { run(bench, 10_000, true) }
}

/// What both contenders draw.
struct Engine<'a> {
    screen: &'a Screen,
    view: View,
    placed: Vec<Placed>,
    places: Vec<Mat4>,
    splats: [Vec3; SPLATS],
    bounds: Bounds,
}

/// With its own material: binds the engine's own pipeline, and draws the item with an index.
type Own<'a> = (&'a dyn Fn() -> ashfx::Result<()>, &'a dyn Fn(usize));

const FLOOR: Mat4 = Mat4::from_diagonal(Vec4::new(8.0, 8.0, 1.0, 1.0));

fn mesh_of(index: usize, objects: usize) -> usize {
    index * MESHES / objects
}

fn is_crystal(index: usize) -> bool {
    index.is_multiple_of(20)
}

fn is_cut(index: usize) -> bool {
    index % 20 == 10
}

/// An empty list in the memory of another, whose elements borrowed for another time.
fn reused<T, U>(list: Vec<T>) -> Vec<U> {
    list.into_iter().filter_map(|_| None).collect()
}

struct FromRust {
    items: Vec<Item<'static>>,
    objects: Vec<Object<'static>>,
    gpu: Gpu,
    level: Level,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    surfaces: Surfaces,
    masks: Masks,
    cut: Cut,
}

impl FromRust {
    unsafe fn new(gpu: Gpu, engine: &Engine<'_>) -> ashfx::Result<Self> {
        let (target, cube, quad) = (engine.screen.target(), shapes::cube(), shapes::quad(1));
        let material = |(index, placed): (usize, &Placed)| {
            let gem = Shading::Crystal(Crystal::default());
            Material::new(
                if is_crystal(index) { gem } else { Shading::Lit },
                placed.material.front.color,
            )
        };
        Ok(Self {
            level: Level::fitted(&gpu, &LevelDesc::default(), &[MemberDesc::new(0, &quad, FLOOR)])?,
            meshes: (0..MESHES).map(|_| Mesh::new(&gpu, &cube)).collect::<Result<_, _>>()?,
            materials: engine.placed.iter().enumerate().map(material).collect(),
            surfaces: Surfaces::new(&gpu, target, Mode::default())?,
            masks: Masks::new(&gpu, target, Mode::default())?,
            cut: Cut::default(),
            items: Vec::new(),
            objects: Vec::new(),
            gpu,
        })
    }

    unsafe fn frame(
        &mut self,
        engine: &Engine<'_>,
        own: Option<Own<'_>>,
        number: u64,
        cmd: vk::CommandBuffer,
    ) -> ashfx::Result<()> {
        for &center in &engine.splats {
            self.level.splat(&Splat { center, ..Splat::default() })?;
        }
        let mut frame = self.gpu.begin_frame(number, number.checked_sub(1))?;
        frame.prepare(cmd, &mut [&mut self.level])?;
        let (_pass, count) = (engine.screen.begin(cmd, Vec4::W), engine.places.len());
        if let Some((begin, draw)) = own {
            self.items.clear();
            self.items.extend(engine.places.iter().map(|&place| Item::new(place, engine.bounds)));
            begin()?;
            return self.masks.draw(&frame, cmd, &engine.view, &[], &self.items, |asked| {
                if let Subject::Item(index) = asked.subject {
                    draw(index);
                }
                Ok(())
            });
        }
        let object = |(index, &place)| Object {
            cut: is_cut(index).then_some(&self.cut),
            ..Object::new(&self.meshes[mesh_of(index, count)], &self.materials[index], place)
        };
        let mut objects = reused(std::mem::take(&mut self.objects));
        objects.extend(engine.places.iter().enumerate().map(object));
        self.surfaces.draw(&frame, cmd, &engine.view, &Lights::default(), &[], &objects)?;
        self.objects = reused(objects);
        Ok(())
    }
}

#[track_caller]
fn ok(status: AshfxStatus) {
    assert!(status == AshfxStatus::Ok, "{:?}", unsafe { CStr::from_ptr(ashfx_error_message()) });
}

#[track_caller]
unsafe fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> AshfxStatus) -> Box<T> {
    let mut handle = MaybeUninit::uninit();
    ok(call(Some(&mut handle)));
    Box::from_raw(handle.assume_init())
}

// The handles are boxes, as C gets them.
#[allow(clippy::vec_box)]
struct FromC {
    items: Vec<AshfxItem>,
    objects: Vec<AshfxObject>,
    level: Box<AshfxCanvas>,
    meshes: Vec<Box<AshfxMesh>>,
    materials: Vec<Box<AshfxMaterial>>,
    surfaces: Box<AshfxSurfaces>,
    masks: Box<AshfxMasks>,
    cut: AshfxCut,
    view: AshfxView,
    gpu: AshfxGpu,
}

impl FromC {
    unsafe fn new(gpu: AshfxGpu, engine: &Engine<'_>) -> Self {
        let shape = |shape| made(|out| ashfx_geometry_create_shape(MaybeUninit::new(shape), out));
        let (cube, quad) = (shape(AshfxShape::Cube), shape(AshfxShape::Quad));
        let Pass::RenderPass { render_pass, .. } = engine.screen.target().pass else {
            unreachable!()
        };
        let stencil_bits = engine.screen.target().stencil_bits.into();
        let target = AshfxTarget { render_pass, stencil_bits, ..Default::default() };
        let floor =
            AshfxMember { geometry: &*quad, world_from_object: FLOOR.into(), ..Default::default() };
        let fitted = AshfxLevelDesc { is_fitted: vk::TRUE, ..Default::default() };
        let gem = AshfxCrystal::default();
        let material = |(index, placed): (usize, &Placed)| {
            let front = AshfxSide { color: placed.material.front.color, ..Default::default() };
            let shading = MaybeUninit::new(if is_crystal(index) {
                AshfxShading::Crystal
            } else {
                AshfxShading::Lit
            });
            let desc =
                AshfxMaterialDesc { front: &front, shading, crystal: &gem, ..Default::default() };
            made(|out| ashfx_material_create(&desc, out))
        };
        let on = Some(&gpu);
        Self {
            level: made(|out| ashfx_level_create(on, &fitted, &floor, 1, out)),
            meshes: (0..MESHES).map(|_| made(|out| ashfx_mesh_create(on, &*cube, out))).collect(),
            materials: engine.placed.iter().enumerate().map(material).collect(),
            surfaces: made(|out| ashfx_surfaces_create(on, &target, out)),
            masks: made(|out| ashfx_masks_create(on, &target, 0, out)),
            cut: AshfxCut::default(),
            view: engine.view.into(),
            items: Vec::new(),
            objects: Vec::new(),
            gpu,
        }
    }

    unsafe fn frame(
        &mut self,
        engine: &Engine<'_>,
        own: Option<Own<'_>>,
        number: u64,
        cmd: vk::CommandBuffer,
    ) {
        let defaults = AshfxSplat::default();
        let splats = engine.splats.map(|center| AshfxSplat { center, ..defaults });
        ok(ashfx_level_splat(Some(&mut self.level), splats.as_ptr(), splats.len()));
        let finished = number.checked_sub(1).unwrap_or(ASHFX_NO_FRAME);
        let mut frame = made(|out| ashfx_frame_begin(Some(&self.gpu), number, finished, out));
        ok(ashfx_frame_prepare(Some(&mut frame), cmd, &(&raw mut *self.level), 1));
        let pass = engine.screen.begin(cmd, Vec4::W);
        match own {
            Some(own) => self.walk_plan(engine, &frame, own),
            None => self.draw_objects(engine, &frame, cmd),
        }
        drop(pass);
        ok(ashfx_frame_end(Some(frame)));
    }

    unsafe fn draw_objects(
        &mut self,
        engine: &Engine<'_>,
        frame: &AshfxFrame,
        cmd: vk::CommandBuffer,
    ) {
        let object_count = engine.places.len();
        let defaults = AshfxObject::default();
        let object = |(index, &place): (usize, &Mat4)| AshfxObject {
            world_from_object: place.into(),
            cut: if is_cut(index) { 0 } else { ASHFX_NONE },
            mesh: &*self.meshes[mesh_of(index, object_count)],
            material: &*self.materials[index],
            ..defaults
        };
        self.objects.clear();
        self.objects.extend(engine.places.iter().enumerate().map(object));
        let scene = AshfxScene {
            objects: self.objects.as_ptr(),
            object_count,
            cuts: &self.cut,
            cut_count: 1,
            ..Default::default()
        };
        let (surfaces, view) = (Some(&*self.surfaces), &self.view);
        ok(ashfx_surfaces_draw(surfaces, Some(frame), cmd, view, &scene, ASHFX_ALL_PHASES));
    }

    unsafe fn walk_plan(
        &mut self,
        engine: &Engine<'_>,
        frame: &AshfxFrame,
        (begin, draw): Own<'_>,
    ) {
        let defaults = AshfxItem { bounds: engine.bounds.into(), ..Default::default() };
        let item = |&place: &Mat4| AshfxItem { world_from_object: place.into(), ..defaults };
        let items = &mut self.items;
        items.clear();
        items.extend(engine.places.iter().map(item));
        let scene =
            AshfxScene { items: items.as_ptr(), item_count: items.len(), ..Default::default() };
        let (mut plan, view) = (MaybeUninit::uninit(), &self.view);
        let (masks, size) = (Some(&*self.masks), size_of::<AshfxPlan>());
        ok(ashfx_masks_plan(masks, Some(frame), view, &scene, plan.as_mut_ptr(), size));
        let plan: AshfxPlan = plan.assume_init();
        let instances = slice::from_raw_parts(plan.instances, plan.instance_count);
        begin().expect("the engine binds its pipeline");
        for AshfxStep { instances: run, .. } in slice::from_raw_parts(plan.steps, plan.step_count) {
            let items = &instances[run.first as usize..][..run.count as usize];
            items.iter().for_each(|&index| draw(index as usize));
        }
    }
}

/// A further `Gpu` on the host's device, so that each contender numbers its own frames.
unsafe fn another_gpu(host: &Host) -> ashfx::Result<Gpu> {
    Gpu::from_raw(&RawGpuDesc {
        get_instance_proc_addr: host.entry().static_fn().get_instance_proc_addr,
        instance: host.instance().handle(),
        physical_device: host.info().physical_device,
        device: host.gpu().device().handle(),
        queue_family: host.info().queue_family,
        api_version: vk::API_VERSION_1_1,
        enabled: host.gpu().enabled(),
        debug_utils: false,
        allocator: None,
        pipeline_cache: vk::PipelineCache::null(),
    })
}

unsafe fn run(bench: &mut Bench, count: usize, own_shaders: bool) -> Result<Outcome> {
    let (gpu, screen, cube) = (bench.host.gpu().clone(), bench.screen()?, shapes::cube());
    let view = forward::view(&screen, Vec3::Z * 10.0, Vec3::ZERO);
    let mut somewhere = |_| Vec3::from([(); 3].map(|()| bench.between(-2.5, 2.5)));
    let centers: Vec<_> = (0..count).map(&mut somewhere).collect();
    let splats = std::array::from_fn(|index| somewhere(index).with_z(0.0));
    let placed: Vec<_> =
        centers.into_iter().map(|center| Placed::new(bench, center, 0.06)).collect();

    let forward = Forward::new(&gpu, screen.target())?;
    let (pipeline, buffers) = (forward.pipeline(forward::Pass::LIT)?, Buffers::new(&gpu, &cube)?);
    let (bare, indices): (Vec<_>, _) =
        (placed.iter().map(Placed::bare).collect(), 3 * cube.triangles().len() as u32);
    let any_mesh = Mesh::new(&gpu, &cube)?;
    let places = placed.iter().map(|placed| placed.object(&any_mesh).world_from_object).collect();
    let engine = Engine { screen: &screen, view, placed, places, splats, bounds: cube.bounds() };

    let gpus = [another_gpu(&bench.host)?, another_gpu(&bench.host)?];
    let mut c = FromC::new(gpus[0].clone().into(), &engine);
    let mut rust = FromRust::new(gpus[1].clone(), &engine)?;
    let mut numbers = [0, 0];
    let mut lap = |host: &mut Host, index: usize| -> Result<Duration> {
        let time = host.submit(|frame: &mut Frame, cmd| {
            frame.prepare(cmd, &mut [])?;
            let begin = || {
                pipeline.bind(cmd);
                buffers.bind(&gpu, cmd);
                forward.set_scene(frame, cmd, &view, [Vec4::ZERO; 3])
            };
            let draw = |index: usize| forward.draw_bound(cmd, indices, &bare[index]);
            let own = own_shaders.then_some::<Own<'_>>((&begin, &draw));
            let start = Instant::now();
            match index {
                0 => c.frame(&engine, own, numbers[0], cmd),
                _ => rust.frame(&engine, own, numbers[1], cmd)?,
            }
            Ok(start.elapsed())
        })?;
        numbers[index] += 1;
        host.wait()?;
        Ok(time)
    };
    let [ours, baseline] = bench.medians_of_pairs(&mut lap)?.map(|ms| Lap { ms, ..Lap::default() });
    let mut picture = |index| -> Result<_> {
        lap(&mut bench.host, index)?;
        Ok(screen.read(&mut bench.host)?)
    };
    let agreement = agree(&picture(0)?, &picture(1)?, 4, 0, 0.0)?;
    drop((c, rust));
    gpus.iter().try_for_each(|gpu| gpu.destroy())?;
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
