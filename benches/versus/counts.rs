//! The work in a frame, which is the same on every device.

use anyhow::Result;
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use ashfx::gpu::Owned;
use ashfx::host::{CommandCounts, Host};

use crate::harness::Contender;

#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Counts {
    /// Draws and dispatches.
    pub draws: u64,
    /// Pipeline binds.
    pub binds: u64,
    pub barriers: u64,
    pub vertices: u64,
    /// Fragment shader invocations.
    pub fragments: u64,
    /// Compute shader invocations.
    pub computed: u64,
    /// Bytes uploaded.
    pub bytes: u64,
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
    CommandCounts::take();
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
        let CommandCounts { draws, dispatches, binds, barriers, .. } = CommandCounts::take();
        Ok(Counts {
            draws: draws + dispatches,
            binds,
            barriers,
            vertices,
            fragments,
            computed,
            bytes,
        })
    }
}
