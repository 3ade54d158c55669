//! A thin explicit layer over a Vulkan device that the host owns.
//!
//! It removes repetition and owns lifetimes; Vulkan's own names stay visible. Nothing here submits
//! or waits. Dropping a value frees it once the host reports that its last frame has finished.

mod barrier;
mod buffer;
mod descriptor;
mod device;
mod features;
mod format;
mod frame;
mod frame_storage;
mod image;
mod image_sets;
#[cfg(test)]
pub(crate) mod layout;
mod memory;
mod owned;
mod pass;
mod pipeline;
mod quirks;
mod raw;
mod sampler;
mod schedule;
mod spirv_module;
mod statistics;
mod target;
mod texture;
mod timer;
mod upload;

pub use barrier::Access;
pub use buffer::{Buffer, Slice};
pub use descriptor::{Descriptor, SetLayout};
pub use device::{Gpu, GpuDesc};
pub use features::Features;
#[cfg(feature = "capi")]
pub(crate) use format::{check_format, check_sampled_layout};
pub use frame::{Frame, Prepare};
pub use gpu_allocator::MemoryLocation;
pub use image::{Image, ImageDesc};
pub use memory::{Allocation, Allocator};
pub use owned::{Destroy, Owned};
pub use pass::{
    ActivePass, Attachment, Framebuffer, NextUse, Offscreen, RenderPass, RenderPassDesc,
};
pub use pipeline::{Blend, GraphicsDesc, Pipeline, PipelineLayout, Shader};
pub use quirks::Quirks;
pub use raw::RawGpuDesc;
pub use sampler::Filters;
pub use schedule::Schedule;
pub(crate) use schedule::{FRAME_BUDGET, Program, Sequence};
pub(crate) use spirv_module::Module;
pub use statistics::ShaderStatistics;
pub use target::{DepthOrder, Encoding, Pass, Target};
pub use texture::{Texture, TextureDesc};
pub use timer::{Timer, Timing};
pub use upload::Ticket;

/// The SPIR-V of a stage in `glsl/`, such as `"surface.frag"`, or `"surface.vert.CLIP"` for a variant.
macro_rules! spirv {
    ($name:expr) => {
        include_bytes!(concat!(env!("ASHFX_SPIRV"), "/glsl/", $name, ".spv")).as_slice()
    };
}
pub(crate) use spirv;

/// Locks a mutex whose contents stay consistent even if a holder panicked.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Empties a vector and reuses its allocation for another element type of the same size and alignment.
/// This keeps a list of borrowed values from frame to frame, although their lifetime changes.
pub(crate) fn recycle<T, U>(mut old: Vec<T>) -> Vec<U> {
    const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() == align_of::<U>()) };
    old.clear();
    old.into_iter().map(|_| unreachable!()).collect()
}
