//! Counts the commands that decide what a frame costs a GPU, whoever records them.

use std::cell::Cell;
use std::sync::OnceLock;

use ash::vk;

/// How many commands of each kind were recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandCounts {
    /// Direct draws. An instanced draw is one.
    pub draws: u64,
    /// Direct compute dispatches.
    pub dispatches: u64,
    /// Pipeline binds.
    pub binds: u64,
    /// Pipeline barriers. A render pass counts as one, since it synchronizes too.
    pub barriers: u64,
    /// Descriptor sets that were allocated.
    pub descriptor_sets: u64,
}

thread_local! {
    static COUNTS: Cell<CommandCounts> = Cell::default();
}

/// The loader's own entry points, which serve every device, and the library that holds them.
static LOADER: OnceLock<(ash::DeviceFnV1_0, ash::Entry)> = OnceLock::new();

impl CommandCounts {
    /// What this thread has recorded since it last called this, on hosts that were made with
    /// [`HostDesc::count_commands`](super::HostDesc::count_commands).
    pub fn take() -> Self {
        COUNTS.take()
    }
}

/// The same device, with functions that count each call and then pass it on.
pub(super) fn counting(
    entry: &ash::Entry,
    instance: &ash::Instance,
    device: &ash::Device,
) -> ash::Device {
    LOADER.get_or_init(|| {
        // SAFETY: the instance was made from this loader.
        let find = |name: &std::ffi::CStr| unsafe {
            let function = entry.get_instance_proc_addr(instance.handle(), name.as_ptr());
            function.map_or(std::ptr::null(), |function| function as *const _)
        };
        (ash::DeviceFnV1_0::load(find), entry.clone())
    });
    let mut functions = device.fp_v1_0().clone();
    macro_rules! count {
        ($kind:ident: $function:ident($($name:ident: $type:ty),+) $(-> $result:ty)?) => {
            unsafe extern "system" fn $function($($name: $type),+) $(-> $result)? {
                COUNTS.set(CommandCounts { $kind: COUNTS.get().$kind + 1, ..COUNTS.get() });
                // SAFETY: the call is passed on as it came.
                unsafe { (LOADER.wait().0.$function)($($name),+) }
            }
            functions.$function = $function;
        };
    }
    type Cmd = vk::CommandBuffer;
    count!(draws: cmd_draw(cmd: Cmd, a: u32, b: u32, c: u32, d: u32));
    count!(draws: cmd_draw_indexed(cmd: Cmd, a: u32, b: u32, c: u32, d: i32, e: u32));
    count!(dispatches: cmd_dispatch(cmd: Cmd, x: u32, y: u32, z: u32));
    count!(binds: cmd_bind_pipeline(cmd: Cmd, a: vk::PipelineBindPoint, b: vk::Pipeline));
    count!(barriers: cmd_begin_render_pass(
        cmd: Cmd, a: *const vk::RenderPassBeginInfo<'_>, b: vk::SubpassContents
    ));
    count!(barriers: cmd_pipeline_barrier(
        cmd: Cmd, a: vk::PipelineStageFlags, b: vk::PipelineStageFlags, c: vk::DependencyFlags,
        d: u32, e: *const vk::MemoryBarrier<'_>,
        f: u32, g: *const vk::BufferMemoryBarrier<'_>,
        h: u32, i: *const vk::ImageMemoryBarrier<'_>
    ));
    count!(descriptor_sets: allocate_descriptor_sets(
        device: vk::Device, a: *const vk::DescriptorSetAllocateInfo<'_>, b: *mut vk::DescriptorSet
    ) -> vk::Result);
    let (v1_1, v1_2, v1_3) =
        (device.fp_v1_1().clone(), device.fp_v1_2().clone(), device.fp_v1_3().clone());
    ash::Device::from_parts_1_3(device.handle(), functions, v1_1, v1_2, v1_3)
}
