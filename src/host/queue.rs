//! Frames in flight on the host's one queue, and readback.

use ash::vk;

use super::Host;
use crate::error::ensure;
use crate::gpu::{Access, Buffer, Frame, Gpu, Image, MemoryLocation, Owned};
use crate::{Error, Result};

/// What a frame that presents waits for and signals.
#[derive(Debug, Clone, Copy)]
pub struct Semaphores {
    /// Signaled when the swapchain image is acquired.
    pub wait: vk::Semaphore,
    /// The stages that have to wait for it.
    pub wait_stages: vk::PipelineStageFlags,
    /// Signaled when the frame is done.
    pub signal: vk::Semaphore,
}

pub(super) struct Queue {
    gpu: Gpu,
    raw: vk::Queue,
    slots: Vec<Slot>,
    next_frame: u64,
}

struct Slot {
    pool: Owned<vk::CommandPool>,
    cmd: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    in_flight: Option<u64>,
}

fn failed(result: vk::Result) -> Error {
    Error::vulkan("a frame", result)
}

impl Queue {
    pub fn new(gpu: &Gpu, family: u32, frames_in_flight: usize) -> Result<Self> {
        ensure!(frames_in_flight > 0, "at least one frame must be allowed in flight");
        let device = gpu.device();
        // SAFETY: the device has one queue of this family, and the descriptions are complete.
        unsafe {
            let slot = |_| {
                let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
                let pool = Owned::new(gpu, "commands", device.create_command_pool(&info, None))?;
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw());
                let cmd = device.allocate_command_buffers(&info.command_buffer_count(1));
                let fence = device.create_fence(&Default::default(), None);
                let fence = Owned::new(gpu, "frame fence", fence)?;
                Ok(Slot { pool, cmd: cmd.map_err(failed)?[0], fence, in_flight: None })
            };
            let slots = (0..frames_in_flight).map(slot).collect::<Result<_>>()?;
            Ok(Self {
                gpu: gpu.clone(),
                raw: device.get_device_queue(family, 0),
                slots,
                next_frame: 0,
            })
        }
    }

    /// Waits for the frames in flight that are older than `end`, and reports them finished.
    fn wait_before(&mut self, end: u64) -> Result<()> {
        let (device, mut newest) = (self.gpu.device(), None);
        for slot in self.slots.iter_mut().filter(|slot| slot.in_flight.is_some_and(|n| n < end)) {
            // SAFETY: the fence was submitted, and nothing else uses it.
            unsafe {
                device.wait_for_fences(&[slot.fence.raw()], true, u64::MAX).map_err(failed)?;
                device.reset_fences(&[slot.fence.raw()]).map_err(failed)?;
            }
            newest = newest.max(slot.in_flight.take());
        }
        newest.inspect(|&number| self.gpu.finish(number));
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: `&mut self` guards the queue. A lost device has nothing left to wait for.
        _ = unsafe { self.gpu.device().device_wait_idle() };
    }
}

impl Host {
    /// The queue, for presenting.
    pub fn queue(&self) -> vk::Queue {
        self.queue.raw
    }

    /// Lets `record` fill the next frame's command buffer, and submits it even if `record` fails.
    /// It waits only if too many frames are in flight.
    pub fn submit<T>(
        &mut self,
        record: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: there are no semaphores.
        unsafe { self.submit_between(None, record) }
    }

    /// As [`Host::submit`], between two semaphores.
    ///
    /// # Safety
    /// `wait` has a signal pending that nothing else waits for, and `signal` is unsignaled.
    pub unsafe fn submit_between<T>(
        &mut self,
        semaphores: Option<Semaphores>,
        record: impl FnOnce(&mut Frame, vk::CommandBuffer) -> Result<T>,
    ) -> Result<T> {
        let queue = &mut self.queue;
        let (number, count) = (queue.next_frame, queue.slots.len() as u64);
        queue.wait_before((number + 1).saturating_sub(count))?;
        let (device, slot) = (queue.gpu.device(), &mut queue.slots[(number % count) as usize]);
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let mut info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&slot.cmd));
        if let Some(Semaphores { wait, wait_stages, signal }) = &semaphores {
            info = info
                .wait_semaphores(std::slice::from_ref(wait))
                .wait_dst_stage_mask(std::slice::from_ref(wait_stages))
                .signal_semaphores(std::slice::from_ref(signal));
        }
        // SAFETY: the slot's last frame has finished; the semaphores are the caller's promise.
        unsafe {
            device.reset_command_pool(slot.pool.raw(), Default::default()).map_err(failed)?;
            device.begin_command_buffer(slot.cmd, &once).map_err(failed)?;
            queue.next_frame += 1;
            let frame = queue.gpu.begin_frame(number, None);
            let recorded = frame.and_then(|mut frame| record(&mut frame, slot.cmd));
            device.end_command_buffer(slot.cmd).map_err(failed)?;
            device.queue_submit(queue.raw, &[info], slot.fence.raw()).map_err(failed)?;
            slot.in_flight = Some(number);
            recorded
        }
    }

    /// Waits until every submitted frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.queue.wait_before(u64::MAX)
    }

    /// Waits for the first level of one aspect of an image, and returns its tightly packed texels.
    ///
    /// # Safety
    /// The image has one sample, one layer and the `TRANSFER_SRC` usage, and was last used as
    /// `access` says; it is left so. That aspect of its format has `texel_bytes` bytes a texel.
    pub unsafe fn read_image(
        &mut self,
        image: &Image,
        aspect: vk::ImageAspectFlags,
        access: Access,
        texel_bytes: u64,
    ) -> Result<Vec<u8>> {
        let extent = image.desc().extent;
        let size = u64::from(extent.width) * u64::from(extent.height) * texel_bytes;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(self.gpu(), "readback", size, usage, MemoryLocation::GpuToCpu)?;
        let region = [vk::BufferImageCopy::default()
            .image_subresource(image.level(0).aspect_mask(aspect))
            .image_extent(extent.into())];
        // SAFETY: the caller's promise; the buffer is read after its frame has finished.
        unsafe {
            self.submit(|frame, cmd| {
                let (gpu, read) = (frame.gpu(), Access::TRANSFER_READ);
                image.barrier(cmd, access, read);
                gpu.device().cmd_copy_image_to_buffer(
                    cmd,
                    image.raw(),
                    read.layout,
                    buffer.raw(),
                    &region,
                );
                image.barrier(cmd, read, access);
                gpu.barrier(cmd, Access::TRANSFER_WRITE, Access::HOST_READ);
                Ok(())
            })?;
            self.wait()?;
            Ok(buffer.read()?.to_vec())
        }
    }
}
