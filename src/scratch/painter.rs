//! The two R8 attachments on the device, and the commands that change them.

use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec4, Vec4Swizzles};

use super::pipelines::{Action, Constants, FORMAT, Pipelines};
use super::quad::Quad;
use super::tiles::Rect;
use crate::Result;
use crate::canvas::{self, Painter, Snapshot, Stamps, TileRun};
use crate::gpu::{
    Access, Buffer, Descriptor, Filters, Frame, Gpu, Image, Offscreen, Program, Sequence,
};

/// One of the two attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Attachment {
    /// The wear map, with the strokes that are under way.
    Current,
    /// The wear map without them.
    Before,
}

/// One render pass, or one copy between the attachments.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Where the quads are drawn, and how. With `None`, `rects` are copied from the wear map to the
    /// attachment that holds it before a stroke.
    pub draw: Option<(Attachment, Action)>,
    pub quads: Vec<Quad>,
    pub stamps: Stamps,
    pub rects: Vec<Rect>,
    pub work: u64,
}

impl canvas::Batch for Batch {
    fn work(&self) -> u64 {
        self.work
    }

    fn clear(&mut self) {
        (self.draw, self.work) = (None, 0);
        self.quads.clear();
        self.stamps.clear();
        self.rects.clear();
    }
}

#[derive(Debug)]
pub(super) struct ScratchPainter {
    attachments: [Arc<Offscreen>; 2],
    descriptors: [vk::DescriptorImageInfo; 2],
    /// What the second level of [`Attachment::Current`] is filled with. Instances of a mesh share it.
    clearances: Arc<Buffer>,
    /// Texels along a side of the wear map.
    pub side: u32,
    wipes: u32,
    /// How many quads the queued batches hold.
    pub waiting_quads: usize,
    pipelines: Arc<Pipelines>,
}

impl ScratchPainter {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32, clearances: Arc<Buffer>) -> Result<Self> {
        let pipelines = gpu.shared(|| Pipelines::new(gpu))?;
        let extent = vk::Extent2D { width: side, height: side };
        // SAFETY: the pass is for this format.
        let target = |name, levels| unsafe {
            Offscreen::with_levels(gpu, name, &pipelines.pass, (extent, levels), FORMAT)
        };
        let attachments = [
            target("scratch wear map", side.min(2))?,
            target("scratch wear map before the stroke", 1)?,
        ]
        .map(Arc::new);
        // A host's plain `texture()` must never read the clearances, so the sampler keeps to the first level.
        let filters = Filters { mipmaps: None, ..Filters::default() };
        let descriptor =
            |index: usize| canvas::descriptor(gpu, attachments[index].image().view(), filters);
        let descriptors = [descriptor(0)?, descriptor(1)?];
        Ok(Self { attachments, descriptors, clearances, side, wipes, waiting_quads: 0, pipelines })
    }

    /// The wear map as a host sees it, without the clearances.
    pub fn first_level(&self) -> &Image {
        self.attachments[Attachment::Current as usize].first_level()
    }

    /// The attachment that is shown.
    pub fn image(&self) -> &Image {
        self.attachments[Attachment::Current as usize].image()
    }

    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        self.descriptors[Attachment::Current as usize]
    }

    /// The rectangle around the quads, clamped to the wear map. It has at least one texel.
    fn area(&self, quads: &[Quad]) -> Rect {
        let (low, high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        let (low, high) = (quads.iter())
            .fold((low, high), |(low, high), quad| (low.min(quad.bounds), high.max(quad.bounds)));
        let min = low.xy().as_uvec2().min(UVec2::splat(self.side - 1));
        let max = high.zw().ceil().as_uvec2().clamp(min + 1, UVec2::splat(self.side));
        Rect { min, size: max - min }
    }

    /// A wear map is saved and loaded whole, so even a packed snapshot has a place for every texel.
    fn copies(&self, tiles: &[TileRun]) -> impl Iterator<Item = vk::BufferImageCopy> {
        let rects = Rect::of_tiles(tiles.iter().cloned().flatten(), self.side);
        rects.map(|rect| rect.in_place(self.image()))
    }
}

impl Painter for ScratchPainter {
    type Batch = Batch;
    const TIMER: &'static str = "scratch";

    fn snapshot_bytes(&self) -> u64 {
        self.side.pow(2).into()
    }

    fn initialize(&self, sequence: &mut Sequence) {
        self.attachments.iter().for_each(|it| sequence.clear_image(it.image()));
        let image = self.image();
        if image.desc().levels > 1 {
            let copy = vk::BufferImageCopy::default().image_subresource(image.level(1));
            let copy = copy.image_extent(image.level_extent(1).into());
            sequence.next_round();
            sequence.copy_buffer_to_image(self.clearances.raw(), image, [copy].into_iter());
        }
    }

    fn paint(&mut self, frame: &Frame, sequence: &mut Sequence, batch: &Batch) -> Result<()> {
        let Some((target, action)) = batch.draw else {
            let copies = batch.rects.iter().map(|rect| rect.same_place(self.image()));
            sequence.copy_image(self.attachments.each_ref().map(|it| it.image()), copies);
            return Ok(());
        };
        let (target, other) = (target as usize, 1 - target as usize);
        let Batch { quads, stamps, .. } = batch;
        let instances = (frame.upload(quads)?, quads.len() as u32);
        let images = frame.upload_with(stamps.bytes() as u64, |mapped| stamps.write(mapped))?;
        let descriptors = [Descriptor::Image(self.descriptors[other]), Descriptor::Buffer(images)];
        // SAFETY: a sampled image and a storage buffer, as the set layout has them.
        let set = unsafe { frame.descriptor_set(&self.pipelines.set_layout, &descriptors) }?;
        let pipeline = self.pipelines.pipeline(action, stamps.bytes() > 0);
        let constants = Constants { side: self.side as f32, wipes: self.wipes as f32 };
        let program = Program::new(pipeline, &self.pipelines.layout, set, &constants);

        // The wear map is unchanged outside the quads, so only their rectangle is loaded and stored.
        sequence.use_image(self.attachments[other].image(), Access::SAMPLED);
        sequence.draw_quads(
            program,
            (&self.attachments[target], self.area(quads).into()),
            instances,
        );
        self.waiting_quads -= quads.len();
        Ok(())
    }

    fn store(&self, sequence: &mut Sequence, to: &Snapshot, tiles: &[TileRun]) {
        sequence.copy_image_to_buffer(self.image(), to.buffer.raw(), self.copies(tiles));
    }

    fn restore(&self, sequence: &mut Sequence, from: &Snapshot, tiles: &[TileRun]) {
        sequence.copy_buffer_to_image(from.buffer.raw(), self.image(), self.copies(tiles));
    }
}
