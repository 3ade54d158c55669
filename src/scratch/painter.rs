//! The two R8 attachments on the device, and the commands that change them.

use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec4, Vec4Swizzles};

use super::patch::Patch;
use super::pipelines::{Action, Constants, FORMAT, Pipelines};
use super::tiles::Region;
use crate::Result;
use crate::canvas::{self, Painter, Snapshot, Stamps, TileRun};
use crate::gpu::{Access, Descriptor, Frame, Gpu, Image, Offscreen, Program, Sequence};

/// One of the two attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// The mask, with the strokes that are under way.
    Now,
    /// The mask without them.
    Before,
}

/// What one step of a frame does.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Where the patches are drawn, and how. With `None`, `regions` are copied from the mask to the
    /// side that holds it before a stroke.
    pub draw: Option<(Side, Action)>,
    pub patches: Vec<Patch>,
    pub stamps: Stamps,
    pub regions: Vec<Region>,
    pub work: u64,
}

impl canvas::Batch for Batch {
    fn work(&self) -> u64 {
        self.work
    }

    fn clear(&mut self) {
        (self.draw, self.work) = (None, 0);
        self.patches.clear();
        self.stamps.clear();
        self.regions.clear();
    }
}

#[derive(Debug)]
pub(super) struct ScratchPainter {
    sides: [Arc<Offscreen>; 2],
    descriptors: [vk::DescriptorImageInfo; 2],
    pub side: u32,
    wipes: u32,
    /// How many patches the queued batches hold.
    pub waiting_patches: usize,
    pipelines: Arc<Pipelines>,
}

impl ScratchPainter {
    pub fn new(gpu: &Gpu, side: u32, wipes: u32) -> Result<Self> {
        let pipelines = gpu.shared(|| Pipelines::new(gpu))?;
        let extent = vk::Extent2D { width: side, height: side };
        // SAFETY: the pass is for this format.
        let target = |name| unsafe { Offscreen::new(gpu, name, &pipelines.pass, extent, FORMAT) };
        let sides =
            [target("scratch mask")?, target("scratch mask before the stroke")?].map(Arc::new);
        let descriptor =
            |side: usize| canvas::descriptor(gpu, sides[side].image().view(), vk::Filter::LINEAR);
        let descriptors = [descriptor(0)?, descriptor(1)?];
        Ok(Self { sides, descriptors, side, wipes, waiting_patches: 0, pipelines })
    }

    /// The side that is shown.
    pub fn image(&self) -> &Image {
        self.sides[Side::Now as usize].image()
    }

    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        self.descriptors[Side::Now as usize]
    }

    /// The least rectangle of the mask that holds what the patches hold of it, and at least one texel.
    fn area(&self, patches: &[Patch]) -> Region {
        let (low, high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        let (low, high) = (patches.iter()).fold((low, high), |(low, high), patch| {
            (low.min(patch.bounds), high.max(patch.bounds))
        });
        let min = low.xy().as_uvec2().min(UVec2::splat(self.side - 1));
        let max = high.zw().ceil().as_uvec2().clamp(min + 1, UVec2::splat(self.side));
        Region { min, size: max - min }
    }

    /// A mask is saved and loaded whole, so even a packed snapshot has a place for every texel.
    fn copies(&self, tiles: &[TileRun]) -> impl Iterator<Item = vk::BufferImageCopy> {
        let regions = Region::of_tiles(tiles.iter().cloned().flatten(), self.side);
        regions.map(|region| region.in_place(self.image()))
    }
}

impl Painter for ScratchPainter {
    type Batch = Batch;
    const TIMER: &'static str = "scratch";

    fn snapshot_bytes(&self) -> u64 {
        self.side.pow(2).into()
    }

    fn initialize(&self, sequence: &mut Sequence) {
        self.sides.iter().for_each(|side| sequence.clear_image(side.image()));
    }

    fn paint(&mut self, frame: &Frame, sequence: &mut Sequence, batch: &Batch) -> Result<()> {
        let Some((target, action)) = batch.draw else {
            let copies = batch.regions.iter().map(|region| region.same_place(self.image()));
            sequence.copy_image(self.sides.each_ref().map(|side| side.image()), copies);
            return Ok(());
        };
        let (target, other) = (target as usize, 1 - target as usize);
        let Batch { patches, stamps, .. } = batch;
        let quads = (frame.upload(patches)?, patches.len() as u32);
        let images = frame.upload_with(stamps.bytes() as u64, |mapped| stamps.write(mapped))?;
        let descriptors = [Descriptor::Image(self.descriptors[other]), Descriptor::Buffer(images)];
        // SAFETY: a sampled image and a storage buffer, as the layout has them.
        let set = unsafe { frame.descriptor_set(&self.pipelines.set_layout, &descriptors) }?;
        let pipeline = self.pipelines.pipeline(action, stamps.bytes() > 0);
        let constants = Constants { side: self.side as f32, wipes: self.wipes as f32 };
        let program = Program::new(pipeline, &self.pipelines.layout, set, &constants);

        // The mask is unchanged outside the patches, so only their rectangle is loaded and stored.
        sequence.use_image(self.sides[other].image(), Access::SAMPLED);
        sequence.draw_quads(program, (&self.sides[target], self.area(patches).into()), quads);
        self.waiting_patches -= patches.len();
        Ok(())
    }

    fn store(&self, sequence: &mut Sequence, to: &Snapshot, tiles: &[TileRun]) {
        sequence.copy_image_to_buffer(self.image(), to.buffer.raw(), self.copies(tiles));
    }

    fn restore(&self, sequence: &mut Sequence, from: &Snapshot, tiles: &[TileRun]) {
        sequence.copy_buffer_to_image(from.buffer.raw(), self.image(), self.copies(tiles));
    }
}
