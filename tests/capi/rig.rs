//! A device that is lent to the C interface by its raw handles.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use ashfx::capi::*;
use ashfx::gpu::{DepthOrder, Encoding, Pass};
use ashfx::host::{Host, HostDesc, Screen, ScreenDesc};

use super::attempt;
use crate::common::with_host_from;

// These are the calls of `attempt`, for where a refusal fails the test.

#[track_caller]
pub fn ok(status: AshfxStatus) {
    attempt::ok(status).unwrap();
}

#[track_caller]
pub fn out<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> AshfxStatus) -> T {
    attempt::out(call).unwrap()
}

#[track_caller]
pub fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> AshfxStatus) -> Box<T> {
    attempt::made(call).unwrap()
}

/// What a function writes to a struct that is followed by its size.
#[track_caller]
pub fn filled<T>(call: impl FnOnce(*mut T, usize) -> AshfxStatus) -> T {
    out(|value| call(value.unwrap().as_mut_ptr(), size_of::<T>()))
}

pub fn shape(shape: AshfxShape) -> Box<AshfxGeometry> {
    made(|out| unsafe { ashfx_geometry_create_shape(MaybeUninit::new(shape), out) })
}

pub fn gpu_desc(host: &Host) -> AshfxGpuDesc {
    AshfxGpuDesc {
        get_instance_proc_addr: Some(host.entry().static_fn().get_instance_proc_addr),
        instance: host.instance().handle(),
        physical_device: host.info().physical_device,
        device: host.gpu().device().handle(),
        queue_family: host.info().queue_family,
        debug_utils: vk::TRUE,
        ..filled(|desc, size| unsafe { ashfx_gpu_desc_init(desc, size) })
    }
}

pub struct Rig<'a> {
    pub host: &'a mut Host,
    pub gpu: &'a AshfxGpu,
    frames: u64,
}

/// Runs `test`, and then destroys the gpu, which fails if a handle is left.
pub fn with_rig(test: impl FnOnce(&mut Rig<'_>)) {
    with_rig_from(HostDesc::default(), test);
}

/// As [`with_rig`], on a device made from `desc`.
pub fn with_rig_from(desc: HostDesc<'_>, test: impl FnOnce(&mut Rig<'_>)) {
    with_host_from(desc, |host| unsafe {
        let gpu = out(|out| ashfx_gpu_create(&gpu_desc(host), out));
        test(&mut Rig { host, gpu: &*gpu, frames: 0 });
        ok(ashfx_gpu_destroy(gpu));
        Ok(())
    });
}

impl Rig<'_> {
    /// A picture with one sample, and its pass as C describes it.
    pub fn screen(&self, size: [u32; 2]) -> (Screen, AshfxTarget) {
        let desc = ScreenDesc { size, samples: 1, depth: DepthOrder::Normal };
        let screen = Screen::new(self.host.gpu(), &desc).unwrap();
        let Pass::RenderPass { render_pass, .. } = screen.target().pass else { panic!() };
        let stencil_bits = screen.target().stencil_bits.into();
        let encode_srgb = (screen.target().encoding == Encoding::Srgb).into();
        (screen, AshfxTarget { render_pass, stencil_bits, encode_srgb, ..Default::default() })
    }

    /// Prepares the canvases, records `draw`, and waits for the frame.
    pub fn frame<T>(
        &mut self,
        canvases: &mut [&mut AshfxCanvas],
        draw: impl FnOnce(&mut AshfxFrame, vk::CommandBuffer) -> T,
    ) -> T {
        let canvases: Vec<_> = canvases.iter_mut().map(|canvas| ptr::from_mut(*canvas)).collect();
        let (gpu, number) = (Some(self.gpu), self.frames);
        let submitted = self.host.submit(|_, cmd| unsafe {
            let mut frame = made(|out| ashfx_frame_begin(gpu, number, ASHFX_NO_FRAME, out));
            ok(ashfx_frame_prepare(Some(&mut frame), cmd, canvases.as_ptr(), canvases.len()));
            let drawn = draw(&mut frame, cmd);
            ok(ashfx_frame_end(Some(frame)));
            Ok(drawn)
        });
        self.host.wait().unwrap();
        ok(unsafe { ashfx_gpu_finish(gpu, number) });
        self.frames += 1;
        submitted.unwrap()
    }
}
