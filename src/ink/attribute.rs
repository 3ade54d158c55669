//! The vertex buffer of vertex storage, and its copy on the CPU. Only the lines that changed are uploaded.
//!
//! A splat changes a short run of vertices in each row of a mesh, so a frame has thousands of runs.
//! One dispatch places them, where a copy would take a command for each.

use std::sync::Arc;

use ash::vk;
use bytemuck::bytes_of;

use super::kernel::Kernel;
use super::samples::{LANES, Lanes, bits};
use crate::canvas::{prefetch, set_bits};
use crate::gpu::{Access, Buffer, Descriptor, Frame, Gpu, spirv};
use crate::{Error, Result};

/// `Line` of `ink/scatter.comp`: sRGB color and amount for eight vertices.
type Line = [[u8; 4]; LINE];
const LINE: usize = 8;

#[derive(Debug)]
struct Scatter(Kernel);

impl Scatter {
    fn new(gpu: &Gpu) -> Result<Self> {
        let (spirv, bindings) =
            (spirv!("ink/scatter.comp"), [vk::DescriptorType::STORAGE_BUFFER; 3]);
        // SAFETY: the layouts are those that the shader declares.
        unsafe { Kernel::new::<u32>(gpu, "vertex ink upload", spirv, &bindings) }.map(Self)
    }
}

#[derive(Debug)]
pub(super) struct Attribute {
    pub buffer: Buffer,
    lines: Vec<Line>,
    /// A flag for each line that the device has yet to see, and one for each page of those flags.
    stale: Vec<Lanes<u8>>,
    stale_pages: Vec<Lanes<u8>>,
    places: Vec<u32>,
    scatter: Arc<Scatter>,
}

impl Attribute {
    pub fn new(gpu: &Gpu, vertices: usize) -> Result<Self> {
        use vk::BufferUsageFlags as U;
        let most = gpu.limits().max_storage_buffer_range as usize / size_of::<Line>() * LINE;
        Error::check_limit(
            "the vertex count for vertex ink on this device",
            vertices as u64,
            most as u64,
        )?;
        let lines = vec![Line::default(); vertices.div_ceil(LINE)];
        let pages = lines.len().div_ceil(LANES);
        Ok(Self {
            buffer: Buffer::with_data(
                gpu,
                "vertex ink",
                U::VERTEX_BUFFER | U::STORAGE_BUFFER | U::TRANSFER_SRC,
                &lines,
            )?,
            lines,
            stale: vec![[0; _]; pages],
            stale_pages: vec![[0; _]; pages.div_ceil(LANES)],
            places: Vec::new(),
            scatter: gpu.shared(|| Scatter::new(gpu))?,
        })
    }

    /// The value of each vertex, and some padding.
    pub fn values(&self) -> &[[u8; 4]] {
        self.lines.as_flattened()
    }

    /// Asks for the values of some vertices, which are in order, ahead of a change.
    #[inline]
    pub fn prefetch(&self, vertices: &[u32]) {
        for vertices in vertices.as_chunks::<{ LINE / 2 }>().0 {
            prefetch(&self.values()[vertices[0] as usize]);
        }
    }

    /// Gives each of some vertices a new value, made from its old one.
    #[inline(always)]
    pub fn change(
        &mut self,
        vertices: &[u32],
        changed: u64,
        value: impl Fn(usize, [u8; 4]) -> [u8; 4],
    ) {
        let values = self.lines.as_flattened_mut();
        let (stale, stale_pages) =
            (self.stale.as_flattened_mut(), self.stale_pages.as_flattened_mut());
        for lane in set_bits(changed & u64::MAX >> (LANES - vertices.len())) {
            let vertex = vertices[lane] as usize;
            values[vertex] = value(lane, values[vertex]);
            stale[vertex / LINE] = 1;
            stale_pages[vertex / (LINE * LANES)] = 1;
        }
    }

    /// # Safety
    /// As for [`Frame::prepare`], once the buffer's first upload is recorded.
    pub unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        let set_in = |index: usize, flags: &Lanes<u8>| {
            set_bits(bits(flags)).map(move |lane| index * LANES + lane)
        };
        self.places.clear();
        for page in
            self.stale_pages.iter().enumerate().flat_map(|(index, flags)| set_in(index, flags))
        {
            self.places.extend(set_in(page, &self.stale[page]).map(|line| line as u32));
        }
        if self.places.is_empty() {
            return Ok(());
        }
        let lines =
            frame.upload_with((self.places.len() * size_of::<Line>()) as u64, |mapped| {
                for (slot, &place) in mapped.chunks_exact_mut(size_of::<Line>()).zip(&self.places) {
                    slot.copy_from_slice(bytes_of(&self.lines[place as usize]));
                }
            })?;
        let buffers = [frame.upload(&self.places)?, lines, self.buffer.slice()];
        let (Scatter(kernel), count) = (&*self.scatter, self.places.len() as u32);
        // SAFETY: the caller's promise; the buffers are those of the shader, and the places lie within the last.
        unsafe {
            kernel.bind(frame, cmd, &buffers.map(Descriptor::Buffer))?;
            let (gpu, _timer) = (frame.gpu(), frame.time(cmd, "ink"));
            // Earlier frames may still be drawing with the buffer.
            gpu.barrier(cmd, Access::VERTEX_INPUT.and(Access::STORAGE), Access::STORAGE);
            kernel.dispatch(gpu, cmd, &count, count);
            gpu.barrier(cmd, Access::STORAGE, Access::VERTEX_INPUT);
        }
        self.places.iter().for_each(|&place| self.stale.as_flattened_mut()[place as usize] = 0);
        self.stale_pages.fill([0; _]);
        Ok(())
    }
}
