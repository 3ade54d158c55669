//! A host's frame loop, with any number of frames in flight.

use std::collections::VecDeque;

use ash::vk;
use ashfx::gpu::{Frame, Gpu, Owned};
use ashfx::host::Host;
use ashfx::{Result, View};

use crate::picture::Picture;
use crate::scene::Scene;
use crate::test_pass::{Capture, TestPass};

/// When a recorded frame goes to the device.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Submit {
    /// At once, so that the validation layer sees frames overlap.
    Early,
    /// Only when it is waited for, as if the device were slow. Whatever the CPU has overwritten or
    /// freed too soon is then gone for certain.
    Late,
}

pub struct Timeline {
    gpu: Gpu,
    device: ash::Device,
    queue: vk::Queue,
    family: u32,
    pace: (usize, Submit),
    in_flight: VecDeque<(u64, vk::CommandBuffer, Owned<vk::Fence>)>,
    next: u64,
}

impl Timeline {
    /// Runs the frames of `gpu` on the host's queue. The host itself submits none.
    pub fn new(host: &Host, gpu: &Gpu, frames_in_flight: usize, submit: Submit) -> Self {
        Self {
            gpu: gpu.clone(),
            device: host.gpu().device().clone(),
            queue: host.queue(),
            family: host.info().queue_family,
            pace: (frames_in_flight, submit),
            in_flight: VecDeque::new(),
            next: 0,
        }
    }

    pub fn of(host: &Host) -> Self {
        Self::new(host, host.gpu(), 2, Submit::Early)
    }

    /// Records a frame, which is submitted even if `record` fails.
    pub fn frame<T>(
        &mut self,
        record: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<T>,
    ) -> Result<T> {
        let finished = self.wait_until(self.pace.0 - 1);
        let mut frame = self.gpu.begin_frame(self.next, finished)?;
        let cmd = begin(&self.gpu, self.family, None)?;
        let result = record(&mut frame, cmd);
        // SAFETY: `cmd` is recording, outside a pass.
        let fence = unsafe {
            self.device.end_command_buffer(cmd).unwrap();
            Owned::new(&self.gpu, "fence", self.device.create_fence(&Default::default(), None))?
        };
        if self.pace.1 == Submit::Early {
            self.submit(cmd, fence.raw());
        }
        self.in_flight.push_back((self.next, cmd, fence));
        self.next += 1;
        result
    }

    /// Records a frame that draws one view of the scene, and copies attachments to `captures`.
    pub fn draw(
        &mut self,
        test_pass: &TestPass,
        scene: &mut Scene,
        view: &View,
        captures: &[Capture],
    ) -> Result<()> {
        // SAFETY: `cmd` is recording, and is submitted.
        self.frame(|frame, cmd| unsafe {
            scene.prepare(frame, cmd)?;
            test_pass.record(cmd, vk::SubpassContents::INLINE, || {
                scene.draw(test_pass.surfaces(), frame, cmd, view)
            })?;
            captures
                .iter()
                .enumerate()
                .for_each(|(index, capture)| test_pass.copy(cmd, index, capture));
            Ok(())
        })
    }

    /// Draws one view of the scene, and waits for its picture.
    pub fn picture(
        &mut self,
        test_pass: &TestPass,
        scene: &mut Scene,
        view: &View,
    ) -> Result<Picture> {
        let capture = [test_pass.capture()?];
        self.draw(test_pass, scene, view, &capture)?;
        self.wait();
        // SAFETY: the frame has finished.
        unsafe { capture[0].picture() }
    }

    /// Waits for every frame.
    pub fn wait(&mut self) {
        self.wait_until(0).inspect(|&number| self.gpu.finish(number));
    }

    /// Waits until no more than `count` frames are in flight, and returns the newest that finished.
    fn wait_until(&mut self, count: usize) -> Option<u64> {
        let mut newest = None;
        while self.in_flight.len() > count {
            let (number, cmd, fence) = self.in_flight.pop_front()?;
            if self.pace.1 == Submit::Late {
                self.submit(cmd, fence.raw());
            }
            // SAFETY: the fence has been submitted.
            unsafe { self.device.wait_for_fences(&[fence.raw()], true, u64::MAX) }.unwrap();
            newest = Some(number);
        }
        newest
    }

    fn submit(&self, cmd: vk::CommandBuffer, fence: vk::Fence) {
        let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&cmd));
        // SAFETY: `cmd` is recorded, and only this thread uses the queue.
        unsafe { self.device.queue_submit(self.queue, &[info], fence) }.unwrap();
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        self.wait();
    }
}

/// Begins a command buffer that lasts until the newest frame has finished: a secondary one if it
/// inherits a pass.
pub fn begin(
    gpu: &Gpu,
    family: u32,
    inherits: Option<&vk::CommandBufferInheritanceInfo<'_>>,
) -> Result<vk::CommandBuffer> {
    let (device, mut begin) = (gpu.device(), vk::CommandBufferBeginInfo::default());
    let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
    // SAFETY: the descriptions are complete.
    unsafe {
        let pool = Owned::new(gpu, "commands", device.create_command_pool(&pool, None))?;
        let mut info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool.raw())
            .command_buffer_count(1);
        if let Some(pass) = inherits {
            info = info.level(vk::CommandBufferLevel::SECONDARY);
            begin = begin
                .flags(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE)
                .inheritance_info(pass);
        }
        let cmd = device.allocate_command_buffers(&info).unwrap()[0];
        device.begin_command_buffer(cmd, &begin).unwrap();
        Ok(cmd)
    }
}
