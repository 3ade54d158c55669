//! What the driver's compiler says of each pipeline, through `VK_KHR_pipeline_executable_properties`.

use std::sync::Mutex;

use ash::{khr, vk};

use super::{Gpu, lock};

/// The compiler's figures for one stage of a pipeline.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ShaderStatistics {
    /// The pipeline's debug name.
    pub pipeline: String,
    /// The driver's name for the stage.
    pub stage: String,
    /// The number of invocations in a subgroup.
    pub subgroup_size: u32,
    /// Each figure's name and value. Drivers differ in which they give.
    pub values: Vec<(String, f64)>,
}

pub(super) struct Capture {
    functions: khr::pipeline_executable_properties::Device,
    taken: Mutex<Vec<ShaderStatistics>>,
}

impl Gpu {
    /// Keeps the statistics of every pipeline that is made from now on.
    ///
    /// # Safety
    /// The host enabled the extension, and its feature `pipelineExecutableInfo`.
    pub unsafe fn capture_statistics(&self) {
        self.0.capture.get_or_init(|| Capture {
            functions: khr::pipeline_executable_properties::Device::new(
                &self.0.instance,
                self.device(),
            ),
            taken: Mutex::default(),
        });
    }

    /// Removes and returns the statistics that were kept since the last call.
    pub fn take_statistics(&self) -> Vec<ShaderStatistics> {
        self.0
            .capture
            .get()
            .map(|capture| std::mem::take(&mut *lock(&capture.taken)))
            .unwrap_or_default()
    }

    pub(super) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        let capture = self.0.capture.get().map(|_| vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        capture.unwrap_or_default()
    }

    /// # Safety
    /// The pipeline was made with [`Gpu::pipeline_flags`].
    pub(super) unsafe fn keep_statistics(&self, name: &str, pipeline: vk::Pipeline) {
        let Some(Capture { functions, taken }) = self.0.capture.get() else { return };
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the caller's promise, and that made to `capture_statistics`.
        let stages = unsafe { functions.get_pipeline_executable_properties(&info) };
        for (index, stage) in (0..).zip(stages.unwrap_or_default()) {
            let info =
                vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            // SAFETY: as above.
            let values = unsafe { functions.get_pipeline_executable_statistics(&info) };
            lock(taken).push(ShaderStatistics {
                pipeline: name.into(),
                stage: stage.name_as_c_str().unwrap_or_default().to_string_lossy().into(),
                subgroup_size: stage.subgroup_size,
                values: values.unwrap_or_default().iter().map(named_value).collect(),
            });
        }
    }
}

fn named_value(statistic: &vk::PipelineExecutableStatisticKHR<'_>) -> (String, f64) {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64 as f64,
            Format::UINT64 => statistic.value.u64 as f64,
            _ => statistic.value.f64,
        }
    };
    (statistic.name_as_c_str().unwrap_or_default().to_string_lossy().into(), value)
}
