//! With no GPU, Mesa's Radeon driver compiles shaders, but it has no memory, and can make no image and
//! no fence. Nothing is drawn here, so on every device those are stand-ins.

use std::ops::Range;
use std::ptr::NonNull;

use ash::vk;
use ashfx::gpu::{Allocation, Allocator};
use gpu_allocator::vulkan::AllocationCreateDesc;

const STAND_IN: u64 = 1;

/// The same device, with stand-ins for images, their views, framebuffers and fences. It never waits.
pub fn wrap(device: ash::Device) -> ash::Device {
    let (mut v1_0, mut v1_1) = (device.fp_v1_0().clone(), device.fp_v1_1().clone());
    (v1_0.create_image, v1_0.destroy_image) = (create_image, destroy);
    (v1_0.create_image_view, v1_0.destroy_image_view) = (create_image_view, destroy);
    (v1_0.create_framebuffer, v1_0.destroy_framebuffer) = (create_framebuffer, destroy);
    (v1_0.create_fence, v1_0.destroy_fence) = (create_fence, destroy);
    (v1_1.get_image_memory_requirements2, v1_0.bind_image_memory) = (memory_needs, bind_memory);
    (v1_0.bind_buffer_memory, v1_0.device_wait_idle) = (bind_memory, wait_idle);
    let (v1_2, v1_3) = (device.fp_v1_2().clone(), device.fp_v1_3().clone());
    ash::Device::from_parts_1_3(device.handle(), v1_0, v1_1, v1_2, v1_3)
}

/// A generic function would not do, since the lifetime in each description has to stay open.
macro_rules! creators {
    ($($name:ident: $info:ident -> $handle:ident,)*) => {$(
        unsafe extern "system" fn $name(
            _: vk::Device,
            _: *const vk::$info<'_>,
            _: *const vk::AllocationCallbacks<'_>,
            handle: *mut vk::$handle,
        ) -> vk::Result {
            // SAFETY: Vulkan's callers pass room for the handle.
            unsafe { handle.write(vk::Handle::from_raw(STAND_IN)) };
            vk::Result::SUCCESS
        }
    )*};
}

creators! {
    create_image: ImageCreateInfo -> Image,
    create_image_view: ImageViewCreateInfo -> ImageView,
    create_framebuffer: FramebufferCreateInfo -> Framebuffer,
    create_fence: FenceCreateInfo -> Fence,
}

unsafe extern "system" fn destroy<Handle>(
    _: vk::Device,
    _: Handle,
    _: *const vk::AllocationCallbacks<'_>,
) {
}

unsafe extern "system" fn memory_needs(
    _: vk::Device,
    _: *const vk::ImageMemoryRequirementsInfo2<'_>,
    needs: *mut vk::MemoryRequirements2<'_>,
) {
    let any = vk::MemoryRequirements { size: 1, alignment: 1, memory_type_bits: u32::MAX };
    // SAFETY: Vulkan's callers pass a valid structure.
    unsafe { (*needs).memory_requirements = any };
}

unsafe extern "system" fn wait_idle(_: vk::Device) -> vk::Result {
    vk::Result::SUCCESS
}

unsafe extern "system" fn bind_memory<Handle>(
    _: vk::Device,
    _: Handle,
    _: vk::DeviceMemory,
    _: vk::DeviceSize,
) -> vk::Result {
    vk::Result::SUCCESS
}

/// Hands out the CPU's memory.
pub struct Heap;

// SAFETY: each allocation owns its bytes, and the wrapped device never sees it.
unsafe impl Allocator for Heap {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> ashfx::Result<Allocation> {
        let mut bytes = vec![0_u8; desc.requirements.size as usize];
        let (memory, mapped) = (vk::DeviceMemory::null(), NonNull::new(bytes.as_mut_ptr()));
        Ok(Allocation { memory, offset: 0, mapped, handle: Box::new(bytes) })
    }

    fn flush(&self, _: &Allocation, _: Range<u64>) -> ashfx::Result<()> {
        Ok(())
    }

    fn invalidate(&self, _: &Allocation) -> ashfx::Result<()> {
        Ok(())
    }

    fn free(&self, _: Allocation) {}
}
