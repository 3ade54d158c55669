//! Interleaves the commands of many effects, so that they share their barriers.
//!
//! Each effect describes its work as a [`Sequence`] of rounds, in which a round needs the results of
//! the one before. The schedule records the first round of every effect, then one barrier, then every
//! second round, and so on. A thousand effects therefore cost as many barriers as the busiest one.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use arrayvec::ArrayVec;
use ash::vk;

use super::{Access, Frame, Image, Offscreen, Pipeline, PipelineLayout, Prepare, Slice, lock};
use crate::Result;

/// The most work that one frame records, in tiles of 64 texels painted. An integrated GPU does this much in
/// a small part of the two seconds after which a system resets the device.
pub(crate) const FRAME_BUDGET: u64 = 1 << 22;

/// Every way in which a round, or the frames around it, may use an effect's memory.
const ANY_USE: Access = Access::STORAGE
    .and(Access::TRANSFER_READ)
    .and(Access::TRANSFER_WRITE)
    .and(Access::COLOR_ATTACHMENT)
    .and(Access::SAMPLED)
    .and(Access::VERTEX_INPUT);
/// The round that follows all others, and only makes images ready to sample.
const LAST_ROUND: u32 = u32::MAX;

/// The commands that the effects of one [`Frame::prepare`] have asked for, not yet recorded.
#[derive(Debug, Default)]
pub struct Schedule {
    cmd: vk::CommandBuffer,
    entries: Vec<Entry>,
    buffer_copies: Vec<vk::BufferCopy>,
    texel_copies: Vec<vk::BufferImageCopy>,
    image_copies: Vec<vk::ImageCopy>,
    /// Working memory: the layout changes of one barrier.
    transitions: RefCell<Vec<vk::ImageMemoryBarrier<'static>>>,
    /// A frame's number, and how much of its budget is spent.
    spent: (u64, u64),
}

/// Entries are recorded sorted by timer, then by round, then in the order in which they were added.
#[derive(Debug)]
struct Entry {
    timer: &'static str,
    round: u32,
    index: usize,
    command: Command,
}

/// A `Range` indexes the schedule's list of copies of that kind.
#[derive(Debug)]
enum Command {
    Transition(vk::Image, vk::ImageSubresourceRange, [Access; 2]),
    ClearBuffer(vk::Buffer),
    ClearImage(vk::Image, vk::ImageSubresourceRange),
    CopyBuffer([vk::Buffer; 2], Range<usize>),
    CopyImage([vk::Image; 2], Range<usize>),
    ImageToBuffer(vk::Image, vk::Buffer, Range<usize>),
    BufferToImage(vk::Buffer, vk::Image, Range<usize>),
    Dispatch(Program, [u32; 2]),
    Draw { program: Program, target: Arc<Offscreen>, area: vk::Rect2D, quads: Slice, count: u32 },
}

/// A pipeline with its one descriptor set and its push constants, which all of its stages see.
#[derive(Debug)]
pub(crate) struct Program {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    constants: ArrayVec<u8, 64>,
}

impl Program {
    pub fn new(
        pipeline: &Pipeline,
        layout: &PipelineLayout,
        set: vk::DescriptorSet,
        constants: &impl bytemuck::NoUninit,
    ) -> Self {
        let constants = bytemuck::bytes_of(constants).iter().copied().collect();
        Self { pipeline: pipeline.raw(), layout: layout.raw(), set, constants }
    }
}

/// One effect's commands, in rounds with a barrier between each two. Its images are ready to sample
/// before the first round, and again after the sequence is dropped.
pub(crate) struct Sequence<'a> {
    schedule: &'a mut Schedule,
    timer: &'static str,
    round: u32,
    /// The images that this sequence has moved out of `Access::SAMPLED`, with their current use.
    images: ArrayVec<(vk::Image, vk::ImageSubresourceRange, Access), 2>,
}

impl Frame {
    /// Records the changes to `effects` together. An effect that implements [`Prepare::schedule`]
    /// calls this from its [`Prepare::prepare`].
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn record_together(
        &self,
        cmd: vk::CommandBuffer,
        effects: &mut [&mut dyn Prepare],
    ) -> Result<()> {
        let kept = self.gpu().shared(|| Ok(Mutex::<Schedule>::default()))?;
        let mut schedule = Schedule { cmd, ..std::mem::take(&mut *lock(&kept)) };
        if schedule.spent.0 != self.number() {
            schedule.spent = (self.number(), 0);
        }
        // SAFETY: the caller's promise. What was scheduled has left its effect's queue, so it is
        // recorded even after an error.
        let result = unsafe {
            let result =
                effects.iter_mut().try_for_each(|effect| effect.schedule(self, &mut schedule));
            schedule.record(self);
            result
        };
        *lock(&kept) = schedule;
        // This comes last, since the effects may have asked for some of it.
        let mut always = lock(&self.gpu().0.always_prepared);
        // SAFETY: the caller's promise.
        result.and(always.iter_mut().try_for_each(|shared| unsafe { shared.prepare(self, cmd) }))
    }
}

impl Schedule {
    /// Starts an effect's rounds, which are timed under the name `timer`.
    pub(crate) fn sequence(&mut self, timer: &'static str) -> Sequence<'_> {
        Sequence { schedule: self, timer, round: 0, images: ArrayVec::new() }
    }

    /// Records everything so far, and returns the command buffer for what comes next.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub(super) unsafe fn record(&mut self, frame: &Frame) -> vk::CommandBuffer {
        self.entries.sort_unstable_by_key(|entry| (entry.timer, entry.round, entry.index));
        // SAFETY: the caller's promise, and those made to each sequence.
        unsafe {
            for timed in self.entries.chunk_by(|a, b| a.timer == b.timer) {
                let _timer = frame.time(self.cmd, timed[0].timer);
                let end = timed.partition_point(|entry| entry.round < LAST_ROUND);
                for round in timed[..end].chunk_by(|a, b| a.round == b.round) {
                    self.barrier(frame, round, ANY_USE);
                    let mut bound = vk::Pipeline::null();
                    round.iter().for_each(|entry| self.run(frame, &entry.command, &mut bound));
                }
                self.barrier(frame, &timed[end..], ANY_USE.and(Access::HOST_READ));
            }
        }
        self.entries.clear();
        self.buffer_copies.clear();
        self.texel_copies.clear();
        self.image_copies.clear();
        self.cmd
    }

    /// Makes a round wait for everything before it, and changes the layouts of its images.
    unsafe fn barrier(&self, frame: &Frame, round: &[Entry], after: Access) {
        let mut transitions = self.transitions.borrow_mut();
        transitions.clear();
        transitions.extend(round.iter().filter_map(|entry| match entry.command {
            Command::Transition(image, range, [from, to]) => Some(from.to(to, image, range)),
            _ => None,
        }));
        let memory = vk::MemoryBarrier::default();
        let memory = [memory.src_access_mask(ANY_USE.access).dst_access_mask(after.access)];
        let (device, flags) = (frame.gpu().device(), vk::DependencyFlags::empty());
        let (from, to) = (ANY_USE.stages, after.stages);
        // SAFETY: promised to `record`.
        unsafe {
            device.cmd_pipeline_barrier(self.cmd, from, to, flags, &memory, &[], &transitions)
        }
    }

    unsafe fn run(&self, frame: &Frame, command: &Command, bound: &mut vk::Pipeline) {
        use vk::{PipelineBindPoint as Point, ShaderStageFlags as Stage};
        let (device, cmd) = (frame.gpu().device(), self.cmd);
        let (read, write) = (Access::TRANSFER_READ.layout, Access::TRANSFER_WRITE.layout);
        // SAFETY: promised to `record`.
        let mut bind = |program: &Program, point, stage| unsafe {
            if std::mem::replace(bound, program.pipeline) != program.pipeline {
                device.cmd_bind_pipeline(cmd, point, program.pipeline);
            }
            device.cmd_bind_descriptor_sets(cmd, point, program.layout, 0, &[program.set], &[]);
            device.cmd_push_constants(cmd, program.layout, stage, 0, &program.constants);
        };
        // SAFETY: promised to `record`.
        unsafe {
            match *command {
                Command::Transition(..) => {}
                Command::ClearBuffer(buffer) => {
                    device.cmd_fill_buffer(cmd, buffer, 0, vk::WHOLE_SIZE, 0)
                }
                Command::ClearImage(image, range) => {
                    device.cmd_clear_color_image(cmd, image, write, &Default::default(), &[range])
                }
                Command::CopyBuffer([from, to], ref copies) => {
                    device.cmd_copy_buffer(cmd, from, to, &self.buffer_copies[copies.clone()])
                }
                Command::CopyImage([from, to], ref copies) => {
                    let copies = &self.image_copies[copies.clone()];
                    device.cmd_copy_image(cmd, from, read, to, write, copies)
                }
                Command::ImageToBuffer(from, to, ref copies) => {
                    let copies = &self.texel_copies[copies.clone()];
                    device.cmd_copy_image_to_buffer(cmd, from, read, to, copies)
                }
                Command::BufferToImage(from, to, ref copies) => {
                    let copies = &self.texel_copies[copies.clone()];
                    device.cmd_copy_buffer_to_image(cmd, from, to, write, copies)
                }
                Command::Dispatch(ref program, [x, y]) => {
                    bind(program, Point::COMPUTE, Stage::COMPUTE);
                    device.cmd_dispatch(cmd, x, y, 1);
                }
                Command::Draw { ref program, ref target, area, quads, count } => {
                    let _pass = target.begin(cmd, area);
                    bind(program, Point::GRAPHICS, Stage::VERTEX | Stage::FRAGMENT);
                    device.cmd_bind_vertex_buffers(cmd, 0, &[quads.buffer], &[quads.offset]);
                    device.cmd_draw(cmd, 4, count, 0, 0);
                }
            }
        }
    }
}

/// Whoever adds a command promises that it is valid, that what it names lives until the frame ends,
/// and that the commands of one round do not touch what another of them writes. Lists of copies are
/// not empty.
impl Sequence<'_> {
    /// Charges `work` to the frame's budget. Returns false if the budget was already spent, in which
    /// case the work should wait for a later frame.
    pub fn afford(&mut self, work: u64) -> bool {
        let has_budget = self.schedule.spent.1 < FRAME_BUDGET;
        self.schedule.spent.1 += work;
        has_budget || work == 0
    }

    /// Makes the commands from here on wait for those so far.
    pub fn next_round(&mut self) {
        self.round += 1;
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    /// Makes the commands from here on wait for a round of another sequence with the same timer.
    pub fn follow(&mut self, round: u32) {
        self.round = self.round.max(round + 1);
    }

    /// Makes an image ready for a use in this round.
    pub fn use_image(&mut self, image: &Image, access: Access) {
        self.transition(image, Access::SAMPLED, access);
    }

    pub fn clear_buffer(&mut self, buffer: vk::Buffer) {
        self.push(Command::ClearBuffer(buffer));
    }

    /// Sets a new image to zero.
    pub fn clear_image(&mut self, image: &Image) {
        self.transition(image, Access::NONE, Access::TRANSFER_WRITE);
        self.push(Command::ClearImage(image.raw(), image.whole()));
    }

    pub fn copy_buffer(
        &mut self,
        buffers: [vk::Buffer; 2],
        copies: impl Iterator<Item = vk::BufferCopy>,
    ) {
        let copies = append(&mut self.schedule.buffer_copies, copies);
        self.push(Command::CopyBuffer(buffers, copies));
    }

    pub fn copy_image(&mut self, images: [&Image; 2], copies: impl Iterator<Item = vk::ImageCopy>) {
        self.use_image(images[0], Access::TRANSFER_READ);
        self.use_image(images[1], Access::TRANSFER_WRITE);
        let copies = append(&mut self.schedule.image_copies, copies);
        self.push(Command::CopyImage(images.map(Image::raw), copies));
    }

    pub fn copy_image_to_buffer(
        &mut self,
        from: &Image,
        to: vk::Buffer,
        copies: impl Iterator<Item = vk::BufferImageCopy>,
    ) {
        self.use_image(from, Access::TRANSFER_READ);
        let copies = append(&mut self.schedule.texel_copies, copies);
        self.push(Command::ImageToBuffer(from.raw(), to, copies));
    }

    pub fn copy_buffer_to_image(
        &mut self,
        from: vk::Buffer,
        to: &Image,
        copies: impl Iterator<Item = vk::BufferImageCopy>,
    ) {
        self.use_image(to, Access::TRANSFER_WRITE);
        let copies = append(&mut self.schedule.texel_copies, copies);
        self.push(Command::BufferToImage(from, to.raw(), copies));
    }

    pub fn dispatch(&mut self, program: Program, groups: [u32; 2]) {
        self.push(Command::Dispatch(program, groups));
    }

    /// Draws `count` instances of a strip of four vertices, in a pass that loads and stores only `area`.
    pub fn draw_quads(
        &mut self,
        program: Program,
        (target, area): (&Arc<Offscreen>, vk::Rect2D),
        (quads, count): (Slice, u32),
    ) {
        self.use_image(target.image(), Access::COLOR_ATTACHMENT);
        self.push(Command::Draw { program, target: target.clone(), area, quads, count });
    }

    /// `first_use` is the image's current use, unless this sequence has already changed that.
    fn transition(&mut self, image: &Image, first_use: Access, access: Access) {
        let known = self.images.iter().position(|&(raw, ..)| raw == image.raw());
        let before = known.map_or(first_use, |index| self.images.swap_remove(index).2);
        if access != Access::SAMPLED {
            self.images.push((image.raw(), image.whole(), access));
        }
        if before != access {
            self.push(Command::Transition(image.raw(), image.whole(), [before, access]));
        }
    }

    fn push(&mut self, command: Command) {
        let (timer, round, index) = (self.timer, self.round, self.schedule.entries.len());
        self.schedule.entries.push(Entry { timer, round, index, command });
    }
}

impl Drop for Sequence<'_> {
    fn drop(&mut self) {
        self.round = LAST_ROUND;
        for (image, range, access) in self.images.take() {
            self.push(Command::Transition(image, range, [access, Access::SAMPLED]));
        }
    }
}

/// Extends a list, and returns where the new items lie.
fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<usize> {
    let first = list.len();
    list.extend(items);
    first..list.len()
}
