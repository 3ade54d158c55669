//! The window's surface, and the images that are presented on it.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use ashfx::Error;
use ashfx::gpu::{
    Access, Attachment, Frame, Framebuffer, Gpu, NextUse, Owned, RenderPass, RenderPassDesc,
};
use ashfx::host::{Host, Semaphores};
use clap::ValueEnum;
use winit::window::Window;

use super::FRAMES_IN_FLIGHT;
use super::display::{display_handle, window_handle};
use crate::cli::PresentMode;

/// A window that nobody sees may never get an image back.
const ACQUIRE_NANOSECONDS: u64 = 200_000_000;
/// The formats that the widgets can be drawn in, best first, and whether each encodes sRGB itself.
const FORMATS: [(vk::Format, bool); 6] = [
    (vk::Format::B8G8R8A8_UNORM, false),
    (vk::Format::R8G8B8A8_UNORM, false),
    (vk::Format::A2B10G10R10_UNORM_PACK32, false),
    (vk::Format::A2R10G10B10_UNORM_PACK32, false),
    (vk::Format::B8G8R8A8_SRGB, true),
    (vk::Format::R8G8B8A8_SRGB, true),
];

pub struct Swapchain {
    gpu: Gpu,
    queue: vk::Queue,
    loader: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    slots: Vec<Slot>,
    /// A ring with one more than can be in flight, so that the next is always free.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The window's size and the present mode that `raw` is for. `None` once it is out of date.
    made_for: Option<(vk::Extent2D, PresentMode)>,
    format: vk::Format,
    /// Clears an image, and leaves it ready to present.
    pub pass: RenderPass,
    /// Whether the images encode what is written to them as sRGB.
    pub encodes: bool,
    pub present_modes: Vec<PresentMode>,
    surface: Surface,
}

struct Slot {
    framebuffer: Framebuffer,
    extent: vk::Extent2D,
    _view: Owned<vk::ImageView>,
    /// Only acquiring this image again shows that its last presentation is done with it.
    rendered: Owned<vk::Semaphore>,
}

struct Surface {
    loader: khr::surface::Instance,
    physical_device: vk::PhysicalDevice,
    raw: vk::SurfaceKHR,
    window: Arc<Window>,
}

fn failed(result: vk::Result) -> Error {
    Error::vulkan("the window", result)
}

fn raw_mode(mode: PresentMode) -> vk::PresentModeKHR {
    vk::PresentModeKHR::from_raw(mode as i32)
}

fn semaphore(gpu: &Gpu) -> ashfx::Result<Owned<vk::Semaphore>> {
    // SAFETY: the description is complete.
    unsafe { Owned::new(gpu, "window", gpu.device().create_semaphore(&Default::default(), None)) }
}

impl Swapchain {
    /// `host` was made with the window's extensions, and outlives the result.
    pub fn new(host: &Host, window: Arc<Window>) -> Result<Self> {
        let (gpu, info) = (host.gpu(), host.info());
        let (display, handle) = (display_handle(&window)?, window_handle(&window)?);
        // SAFETY: the surface keeps its window alive.
        let raw = unsafe {
            ash_window::create_surface(host.entry(), host.instance(), display, handle, None)
        };
        let surface = Surface {
            loader: khr::surface::Instance::new(host.entry(), host.instance()),
            physical_device: info.physical_device,
            raw: raw.map_err(failed)?,
            window,
        };
        let Surface { loader, physical_device, raw, .. } = &surface;
        // SAFETY: the handles are of one instance, and the lists need only that it can present.
        let (offered, modes) = unsafe {
            let can_present = loader.get_physical_device_surface_support(
                *physical_device,
                info.queue_family,
                *raw,
            );
            ensure!(
                can_present.map_err(failed)?,
                "{} cannot draw on this display: pick another of `ashfx devices` with --device",
                info.name
            );
            (
                loader.get_physical_device_surface_formats(*physical_device, *raw),
                loader.get_physical_device_surface_present_modes(*physical_device, *raw),
            )
        };
        let (offered, modes) = (offered.map_err(failed)?, modes.map_err(failed)?);
        let present_modes = PresentMode::value_variants().iter().copied();
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let (format, encodes) = FORMATS
            .into_iter()
            .find(|&(format, _)| offered.contains(&vk::SurfaceFormatKHR { format, color_space }))
            .with_context(|| format!("the display offers no usable format, only {offered:?}"))?;

        // The image changes layout only after the stage that waits for it to be acquired. A semaphore
        // orders the presentation.
        let stages = vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT;
        let next = NextUse { access: Some(Access { stages, ..Access::NONE }), stencil: false };
        let desc = RenderPassDesc {
            colors: &[Attachment {
                format,
                load: vk::AttachmentLoadOp::CLEAR,
                store: vk::AttachmentStoreOp::STORE,
                layout: vk::ImageLayout::PRESENT_SRC_KHR,
            }],
            depth: None,
            resolves: &[],
            samples: vk::SampleCountFlags::TYPE_1,
        };
        Ok(Self {
            gpu: gpu.clone(),
            queue: host.queue(),
            loader: khr::swapchain::Device::new(host.instance(), gpu.device()),
            raw: vk::SwapchainKHR::null(),
            slots: Vec::new(),
            acquired: (0..=FRAMES_IN_FLIGHT).map(|_| semaphore(gpu)).collect::<Result<_, _>>()?,
            made_for: None,
            format,
            // SAFETY: every format of a surface can be a color attachment.
            pass: unsafe { RenderPass::for_use(gpu, "window", &desc, next) }?,
            encodes,
            present_modes: present_modes.filter(|&mode| modes.contains(&raw_mode(mode))).collect(),
            surface,
        })
    }

    /// Lets `record` draw the next image, and presents it. Returns false if there was none to draw
    /// on, or if it no longer suits the window.
    pub fn present(
        &mut self,
        host: &mut Host,
        mode: PresentMode,
        record: impl FnOnce(
            &mut Frame,
            vk::CommandBuffer,
            &Framebuffer,
            vk::Extent2D,
        ) -> ashfx::Result<()>,
    ) -> Result<bool> {
        let size = self.surface.window.inner_size();
        let size = vk::Extent2D { width: size.width, height: size.height };
        if self.made_for != Some((size, mode)) && !self.remake(host, size, mode)? {
            return Ok(false);
        }
        let wait = self.acquired[0].raw();
        // SAFETY: the frame that last waited for this semaphore has finished.
        let acquired = unsafe {
            self.loader.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, wait, vk::Fence::null())
        };
        let Some(index) = self.check(acquired)? else { return Ok(false) };
        self.acquired.rotate_left(1);

        let slot = &self.slots[index as usize];
        let wait_stages = vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT;
        let semaphores = Semaphores { wait, wait_stages, signal: slot.rendered.raw() };
        let (rendered, swapchains, indices) = ([semaphores.signal], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&rendered)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image was just acquired, which signals `wait` and shows that `signal` is free.
        let presented = unsafe {
            host.submit_between(Some(semaphores), |frame, cmd| {
                record(frame, cmd, &slot.framebuffer, slot.extent)
            })?;
            self.surface.window.pre_present_notify();
            self.loader.queue_present(self.queue, &info)
        };
        self.check(presented.map(|is_suboptimal| ((), is_suboptimal)))?;
        Ok(self.made_for.is_some())
    }

    /// Notes whether an answer says that the swapchain has to be made again.
    fn check<T>(&mut self, answer: Result<(T, bool), vk::Result>) -> Result<Option<T>> {
        if matches!(answer, Ok((_, true)) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR)) {
            self.made_for = None;
        }
        match answer {
            Ok((value, _)) => Ok(Some(value)),
            Err(
                vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::TIMEOUT | vk::Result::NOT_READY,
            ) => Ok(None),
            Err(result) => Err(failed(result).into()),
        }
    }

    /// Returns false if the window has no area.
    fn remake(&mut self, host: &mut Host, size: vk::Extent2D, mode: PresentMode) -> Result<bool> {
        ensure!(
            self.present_modes.contains(&mode),
            "the display has no present mode {mode:?}, only {:?}",
            self.present_modes
        );
        // The old images, views and semaphores go at once, so nothing may still use them.
        host.wait()?;
        let Surface { loader, physical_device, raw: surface, .. } = &self.surface;
        // SAFETY: only this thread uses the queue, and the device can present on the surface.
        let able = unsafe {
            self.gpu.device().queue_wait_idle(self.queue).map_err(failed)?;
            loader.get_physical_device_surface_capabilities(*physical_device, *surface)
        };
        let able = able.map_err(failed)?;
        let (least, most) = (able.min_image_extent, able.max_image_extent);
        let extent = match able.current_extent.width {
            // The surface takes its size from the swapchain.
            u32::MAX => vk::Extent2D {
                width: size.width.max(least.width).min(most.width),
                height: size.height.max(least.height).min(most.height),
            },
            _ => able.current_extent,
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        let most_images = Some(able.max_image_count).filter(|&count| count > 0).unwrap_or(u32::MAX);
        // The lowest bit is OPAQUE if that is offered, and every pixel's alpha is 1 in any case.
        let alpha = 1 << able.supported_composite_alpha.as_raw().trailing_zeros();
        let upright = Some(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .filter(|&identity| able.supported_transforms.contains(identity));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count(able.min_image_count.max(3).min(most_images))
            .image_format(self.format)
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(extent)
            .image_array_layers(1)
            // The one usage that every surface has to support.
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(upright.unwrap_or(able.current_transform))
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(raw_mode(mode))
            .clipped(true)
            .old_swapchain(self.raw);
        self.slots.clear();
        // SAFETY: the description is within what the surface offers, and the old one is idle.
        let images = unsafe {
            let made = self.loader.create_swapchain(&info, None).map_err(failed)?;
            self.loader.destroy_swapchain(std::mem::replace(&mut self.raw, made), None);
            self.loader.get_swapchain_images(made).map_err(failed)?
        };
        self.slots =
            images.into_iter().map(|image| self.slot(image, extent)).collect::<Result<_, _>>()?;
        self.made_for = Some((size, mode));
        Ok(true)
    }

    fn slot(&self, image: vk::Image, extent: vk::Extent2D) -> ashfx::Result<Slot> {
        let gpu = &self.gpu;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(self.format)
            .subresource_range(whole);
        // SAFETY: the image is the swapchain's, with the pass's format and this extent.
        unsafe {
            let view = Owned::new(gpu, "window", gpu.device().create_image_view(&info, None))?;
            let framebuffer = Framebuffer::new(gpu, "window", &self.pass, &[view.raw()], extent)?;
            Ok(Slot { framebuffer, extent, _view: view, rendered: semaphore(gpu)? })
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: only this thread uses the queue. A lost device has nothing left to wait for.
        unsafe {
            _ = self.gpu.device().queue_wait_idle(self.queue);
            self.slots.clear();
            self.loader.destroy_swapchain(self.raw, None);
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain is gone.
        unsafe { self.loader.destroy_surface(self.raw, None) };
    }
}
