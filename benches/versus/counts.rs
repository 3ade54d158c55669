//! The work in a frame, which is the same on every device.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use ashfx::gpu::Owned;
use ashfx::host::Host;

use crate::harness::Contender;

#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Counts {
    /// Draws and dispatches.
    pub draws: u64,
    pub vertices: u64,
    /// Fragment shader invocations.
    pub fragments: u64,
    /// Compute shader invocations.
    pub computed: u64,
    /// Bytes uploaded.
    pub bytes: u64,
}

static DRIVER: OnceLock<ash::DeviceFnV1_0> = OnceLock::new();
static DRAWS: AtomicU64 = AtomicU64::new(0);

/// The same device, with functions that count every draw and dispatch, whoever records it.
pub fn counting(device: ash::Device) -> ash::Device {
    let mut functions = DRIVER.get_or_init(|| device.fp_v1_0().clone()).clone();
    macro_rules! count {
        ($function:ident($($argument:ident: $type:ty),+)) => {
            unsafe extern "system" fn $function(cmd: vk::CommandBuffer, $($argument: $type),+) {
                DRAWS.store(DRAWS.load(Relaxed) + 1, Relaxed);
                // SAFETY: the call is passed on as it came.
                unsafe { (DRIVER.wait().$function)(cmd, $($argument),+) }
            }
            functions.$function = $function;
        };
    }
    count!(cmd_draw(a: u32, b: u32, c: u32, d: u32));
    count!(cmd_draw_indexed(a: u32, b: u32, c: u32, d: i32, e: u32));
    count!(cmd_dispatch(x: u32, y: u32, z: u32));
    let (v1_1, v1_2, v1_3) =
        (device.fp_v1_1().clone(), device.fp_v1_2().clone(), device.fp_v1_3().clone());
    ash::Device::from_parts_1_3(device.handle(), functions, v1_1, v1_2, v1_3)
}

/// Runs one frame, and counts its work. A device with no pipeline statistics counts no invocations.
pub fn count(host: &mut Host, contender: Contender<'_>) -> Result<Counts> {
    let gpu = host.gpu().clone();
    let device = gpu.device();
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::PIPELINE_STATISTICS)
        .query_count(1)
        .pipeline_statistics(
            Statistic::INPUT_ASSEMBLY_VERTICES
                | Statistic::FRAGMENT_SHADER_INVOCATIONS
                | Statistic::COMPUTE_SHADER_INVOCATIONS,
        );
    let mut statistics = [[0_u64; 3]];
    DRAWS.store(0, Relaxed);
    // SAFETY: the host enables the feature where there is one; the query is read after its frame.
    unsafe {
        let features = host.instance().get_physical_device_features(host.info().physical_device);
        let pool = (features.pipeline_statistics_query == vk::TRUE)
            .then(|| Owned::new(&gpu, "statistics", device.create_query_pool(&info, None)))
            .transpose()?;
        let bytes = host.submit(|frame, cmd| {
            if let Some(pool) = &pool {
                device.cmd_reset_query_pool(cmd, pool.raw(), 0, 1);
                device.cmd_begin_query(cmd, pool.raw(), 0, vk::QueryControlFlags::empty());
            }
            let recorded = contender(frame, cmd);
            pool.iter().for_each(|pool| device.cmd_end_query(cmd, pool.raw(), 0));
            recorded.map(|()| frame.uploaded_bytes())
        })?;
        host.wait()?;
        if let Some(pool) = &pool {
            device.get_query_pool_results(
                pool.raw(),
                0,
                &mut statistics,
                vk::QueryResultFlags::TYPE_64,
            )?;
        }
        let [[vertices, fragments, computed]] = statistics;
        Ok(Counts { draws: DRAWS.load(Relaxed), vertices, fragments, computed, bytes })
    }
}
