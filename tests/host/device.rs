//! Which Vulkan calls ashfx makes, as seen through a device whose entry points are watched.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, Handle};
use ashfx::canvas::Canvas;
use ashfx::gpu::{Features, Gpu, GpuDesc, Owned};
use ashfx::host::Host;
use ashfx::light::Lights;
use ashfx::{Error, Result};
use glam::vec3;

use crate::common::with_host;
use crate::scene::{EXTENT, LANDMARKS, Scene, orbit};
use crate::test_pass::{TestPass, TestPassDesc};
use crate::timeline::{Submit, Timeline};

/// The watched device lacks these, so a call to one ends the test.
const FORBIDDEN: [&str; 6] = [
    "vkQueue",
    "vkGetDeviceQueue",
    "vkWaitFor",
    "vkDeviceWaitIdle",
    "vkAllocateMemory",
    "vkMapMemory",
];

thread_local! {
    static REAL: RefCell<Option<ash::DeviceFnV1_0>> = const { RefCell::new(None) };
    /// The cache that each pipeline was made through.
    static CACHES: RefCell<Vec<vk::PipelineCache>> = const { RefCell::new(Vec::new()) };
    static IS_LOST: Cell<bool> = const { Cell::new(false) };
}

macro_rules! watched_pipelines {
    ($create:ident, $info:ident) => {{
        unsafe extern "system" fn watched(
            device: vk::Device,
            cache: vk::PipelineCache,
            count: u32,
            infos: *const vk::$info<'_>,
            callbacks: *const vk::AllocationCallbacks<'_>,
            made: *mut vk::Pipeline,
        ) -> vk::Result {
            if IS_LOST.get() {
                return vk::Result::ERROR_DEVICE_LOST;
            }
            CACHES.with_borrow_mut(|caches| caches.push(cache));
            let create = REAL.with_borrow(|real| real.as_ref().unwrap().$create);
            // SAFETY: the call is passed on as it came.
            unsafe { create(device, cache, count, infos, callbacks, made) }
        }
        watched as *const c_void
    }};
}

/// Runs `test` on a second `Gpu` for the host's device, which is watched and has a pipeline cache.
fn with_watched(test: impl FnOnce(&Gpu, &mut Timeline) -> Result<()>) {
    with_host(|host| {
        let real = host.gpu().device();
        REAL.set(Some(real.fp_v1_0().clone()));
        let load = |name: &CStr| match name.to_str().unwrap() {
            "vkCreateGraphicsPipelines" => {
                watched_pipelines!(create_graphics_pipelines, GraphicsPipelineCreateInfo)
            }
            "vkCreateComputePipelines" => {
                watched_pipelines!(create_compute_pipelines, ComputePipelineCreateInfo)
            }
            name if FORBIDDEN.iter().any(|start| name.starts_with(start)) => std::ptr::null(),
            // SAFETY: the device is the instance's.
            _ => unsafe { host.instance().get_device_proc_addr(real.handle(), name.as_ptr()) }
                .map_or(std::ptr::null(), |function| function as *const c_void),
        };
        // SAFETY: the description is true, and the timeline waits before the `Gpu` is destroyed.
        unsafe {
            let cache = Owned::new(
                host.gpu(),
                "cache",
                real.create_pipeline_cache(&Default::default(), None),
            )?;
            let device = ash::Device::load_with(load, real.handle());
            let gpu = Gpu::new(&GpuDesc {
                device: &device,
                pipeline_cache: cache.raw(),
                ..describe(host)
            })?;
            test(&gpu, &mut Timeline::new(host, &gpu, 2, Submit::Early))?;
            assert!(
                CACHES.take().iter().all(|&used| used == cache.raw()) && !cache.raw().is_null()
            );
            gpu.destroy()
        }
    });
}

fn describe(host: &Host) -> GpuDesc<'_> {
    GpuDesc {
        instance: host.instance(),
        physical_device: host.info().physical_device,
        device: host.gpu().device(),
        queue_family: host.info().queue_family,
        api_version: vk::API_VERSION_1_1,
        enabled: host.gpu().enabled(),
        debug_utils: true,
        allocator: host.allocator(),
        pipeline_cache: vk::PipelineCache::null(),
    }
}

#[test]
fn ashfx_needs_no_queue_never_waits_and_uses_the_hosts_cache() {
    with_watched(|gpu, timeline| {
        let (mut scene, view) = (Scene::new(gpu)?, orbit(0.0, EXTENT));
        let saving = scene.inks[0].save()?;
        assert_eq!(
            (saving.bytes()?, scene.inks[0].coverage()[0], scene.scratch.progress()),
            (None, 0.0, 0.0)
        );
        let picture =
            timeline.picture(&TestPass::new(gpu, &TestPassDesc::default())?, &mut scene, &view)?;
        picture.assert_shows("watched", &view, &LANDMARKS);
        assert!(
            saving.bytes()?.is_some()
                && scene.inks[0].coverage()[0] > 0.25
                && scene.scratch.progress() > 0.2
        );
        assert!(CACHES.with_borrow(Vec::len) > 10);
        Ok(())
    });
}

#[test]
fn once_warmed_no_frame_compiles_a_pipeline() {
    with_watched(|gpu, timeline| {
        let (mut scene, test_pass) =
            (Scene::new(gpu)?, TestPass::new(gpu, &TestPassDesc::default())?);
        test_pass.surfaces().warm(&Lights::default(), &scene.panels, &scene.objects())?;
        let warmed = CACHES.with_borrow(Vec::len);
        for step in 0..24 {
            let turn = step as f32 * std::f32::consts::TAU / 24.0;
            let undo = (scene.inks[0].checkpoint()?, scene.scratch.checkpoint()?);
            scene.splat(vec3(0.3 * turn.sin(), 0.0, 0.0), 0.1)?;
            scene.inks[0].advance(0.1)?;
            scene.scratch.reset();
            scene.rub(vec3(0.0, 0.3 * turn.cos(), 0.0))?;
            scene.scratch.release(0);
            scene.inks[0].roll_back(&undo.0)?;
            scene.scratch.roll_back(&undo.1)?;
            // The panel passes through its content, and the plane through its ball.
            scene.panels[0].world_from_panel.w_axis.z = 2.0 * (3.0 * turn).sin();
            scene.cuts[0].cutter =
                ashfx::cut::Cutter::plane(vec3(0.0, 0.0, 2.0 * turn.cos()), -glam::Vec3::Z);
            timeline.draw(&test_pass, &mut scene, &orbit(turn, EXTENT), &[])?;
            assert_eq!(CACHES.with_borrow(Vec::len), warmed, "in frame {step}");
        }
        Ok(())
    });
}

#[test]
fn a_lost_device_is_an_error_that_says_so() {
    with_watched(|gpu, timeline| {
        let test_pass = TestPass::new(gpu, &TestPassDesc::default())?;
        IS_LOST.set(true);
        assert_eq!(Scene::new(gpu).err(), Some(Error::DeviceLost));
        IS_LOST.set(false);
        let mut scene = Scene::new(gpu)?;
        IS_LOST.set(true);
        assert_eq!(
            timeline.draw(&test_pass, &mut scene, &orbit(0.0, EXTENT), &[]),
            Err(Error::DeviceLost)
        );
        Ok(())
    });
}

#[test]
fn every_kind_of_object_has_a_debug_name() {
    thread_local! {
        static NAMES: RefCell<Vec<(vk::ObjectType, String)>> = const { RefCell::new(Vec::new()) };
    }
    unsafe extern "system" fn set_name(
        _: vk::Device,
        info: &vk::DebugUtilsObjectNameInfoEXT<'_>,
    ) -> vk::Result {
        // SAFETY: the name is a C string, as Vulkan demands.
        let name = unsafe { info.object_name_as_c_str() }.unwrap().to_str().unwrap();
        NAMES.with_borrow_mut(|names| names.push((info.object_type, name.into())));
        vk::Result::SUCCESS
    }
    unsafe extern "system" fn load(_: vk::Device, name: *const c_char) -> *const c_void {
        // SAFETY: as above.
        let is_naming = unsafe { CStr::from_ptr(name) } == c"vkSetDebugUtilsObjectNameEXT";
        if is_naming { set_name as *const c_void } else { std::ptr::null() }
    }
    with_host(|host| {
        // SAFETY: the description is true, and the timeline waits before the `Gpu` is destroyed.
        unsafe {
            let real = host.instance().handle();
            let functions = |name: &CStr| match host
                .entry()
                .get_instance_proc_addr(real, name.as_ptr())
            {
                _ if name == c"vkGetDeviceProcAddr" => load as *const c_void,
                function => function.map_or(std::ptr::null(), |function| function as *const c_void),
            };
            let instance = &ash::Instance::load_with(functions, real);
            let gpu = Gpu::new(&GpuDesc { instance, ..describe(host) })?;
            Timeline::new(host, &gpu, 2, Submit::Early).picture(
                &TestPass::new(&gpu, &TestPassDesc::default())?,
                &mut Scene::new(&gpu)?,
                &orbit(0.0, EXTENT),
            )?;
            gpu.destroy()
        }
    });
    let names = NAMES.take();
    assert!(
        names.iter().all(|(_, name)| name.strip_prefix("ashfx ").is_some_and(|n| !n.is_empty()))
    );
    use vk::ObjectType as T;
    for kind in [
        T::BUFFER,
        T::IMAGE,
        T::IMAGE_VIEW,
        T::SAMPLER,
        T::PIPELINE,
        T::PIPELINE_LAYOUT,
        T::DESCRIPTOR_POOL,
    ] {
        assert!(names.iter().any(|(named, _)| *named == kind), "no {kind:?} was named");
    }
}

#[test]
fn a_device_below_the_minimum_is_refused_in_words() {
    with_host(|host| {
        // SAFETY: the handles are valid, and no `Gpu` is made.
        let refusal = |desc| unsafe { Gpu::new(&desc) }.unwrap_err().to_string();
        assert!(
            refusal(GpuDesc { api_version: vk::API_VERSION_1_0, ..describe(host) })
                .contains("Vulkan 1.1")
        );
        assert!(
            refusal(GpuDesc { queue_family: 99, ..describe(host) }).contains("queue family 99")
        );
        Ok(())
    });
}

#[test]
fn a_host_can_ask_which_features_to_enable() {
    let supported =
        vk::PhysicalDeviceFeatures::default().shader_clip_distance(true).geometry_shader(true);
    let own = vk::PhysicalDeviceFeatures::default().wide_lines(true);
    let all = Features::from(supported).add_to(own);
    assert_eq!(
        [all.shader_clip_distance, all.wide_lines, all.geometry_shader, all.independent_blend],
        [1, 1, 0, 0]
    );
}

#[test]
fn paint_keeps_one_view_and_is_ready_to_sample_between_frames() {
    with_host(|host| {
        let mut scene = Scene::new(host.gpu())?;
        let views = |scene: &Scene| {
            [scene.inks[0].descriptor().unwrap(), scene.scratch.descriptor()]
                .map(|d| (d.image_view, d.image_layout))
        };
        let (first, sampled) = (views(&scene), ashfx::gpu::Access::SAMPLED);
        for step in 0..3 {
            scene.splat(vec3(0.1 * step as f32, 0.0, 0.0), 0.3)?;
            scene.rub(glam::Vec3::ZERO)?;
            scene.scratch.release(0);
            // SAFETY: the host is recording `cmd`, and submits it.
            host.submit(|frame, cmd| unsafe { scene.prepare(frame, cmd) })?;
            let images = [(scene.inks[0].image().unwrap(), 4), (scene.scratch.image(), 1)];
            assert_eq!(views(&scene), first);
            assert_eq!(first, images.map(|(image, _)| (image.view(), sampled.layout)));
            for (image, bytes) in images {
                // SAFETY: validation checks the layout and stages that the documents promise.
                let texels =
                    unsafe { host.read_image(image, vk::ImageAspectFlags::COLOR, sampled, bytes) }?;
                assert!(texels.contains(&255) && texels.contains(&0));
            }
        }
        Ok(())
    });
}
