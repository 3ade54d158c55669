//! Atlas storage: a queue of changes on the CPU, which the device applies tile by tile.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;
use glam::{Vec2, Vec3};

use super::InkParams;
use super::batch::{Batch, Bins};
use super::dab::Dab;
use super::samples::Samples;
use super::score::{Owners, Score};
use super::sheet::{Constants, Sheet};
use super::texels::{TILE, Texels};
use crate::canvas::{self, Bitmap, Reach, Readbacks, Snapshot};
use crate::error::ensure;
use crate::gpu::{Buffer, Frame, Gpu, lock};
use crate::mesh::atlas::{check_resolution, islands, proportions};
use crate::mesh::{Atlas, Geometry};
use crate::{Error, Result};

/// The most tiles that the splats waiting for one frame may touch, each counted once per splat.
/// A splat over the whole of a 1024 by 1024 atlas touches at most 16,384.
pub const MAX_WAITING_TILES: usize = 1 << 26;

/// What the instances of a mesh share on one device.
#[derive(Debug)]
pub(super) struct Layout {
    pub mapping: Mapping,
    pub side: u32,
    pub uv_buffer: Buffer,
    pub texels: Texels,
    tiles: Buffer,
}

#[derive(Debug)]
pub(super) enum Mapping {
    Made(Arc<Atlas>),
    Lightmap(Arc<[Vec2]>),
}

impl Mapping {
    pub fn uvs(&self) -> &[Vec2] {
        match self {
            Self::Made(atlas) => atlas.uvs(),
            Self::Lightmap(uvs) => uvs,
        }
    }
}

impl Layout {
    pub fn shared(
        gpu: &Gpu,
        geometry: &Geometry,
        resolution: u32,
        scale: Vec3,
        lightmap: Option<&Arc<[Vec2]>>,
    ) -> Result<Arc<Self>> {
        check_resolution(resolution)?;
        let (side, limits) = (resolution.next_multiple_of(TILE), gpu.limits());
        Error::check_limit("the resolution", side.into(), limits.max_image_dimension2_d.into())?;
        // Each texel takes eight bytes of one storage buffer.
        let largest = (limits.max_storage_buffer_range / 8).isqrt();
        Error::check_limit("the resolution of ink on this device", side.into(), largest.into())?;

        geometry.memo().share((gpu.id(), side, proportions(scale)?, lightmap.cloned()), || {
            let (texels, mapping) = if let Some(uvs) = lightmap {
                check_lightmap(geometry, uvs)?;
                (
                    Texels::new(geometry, uvs, &islands(geometry, uvs), side)?,
                    Mapping::Lightmap(uvs.clone()),
                )
            } else {
                let atlas = Atlas::new(geometry, side, scale)?;
                (
                    Texels::new(atlas.geometry(), atlas.uvs(), atlas.charts(), side)?,
                    Mapping::Made(atlas),
                )
            };
            let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
            let tiles = Buffer::with_data(gpu, "ink texels", usage, &texels.samples.tiles)?;
            let uv_buffer = canvas::uv_buffer(gpu, mapping.uvs())?;
            Ok(Arc::new(Self { mapping, side, uv_buffer, texels, tiles }))
        })
    }
}

fn check_lightmap(geometry: &Geometry, uvs: &[Vec2]) -> Result<()> {
    let count = geometry.positions().len();
    ensure!(uvs.len() == count, "there are {} lightmap UVs for {count} vertices", uvs.len());
    for (vertex, uv) in uvs.iter().enumerate() {
        ensure!(uv.is_finite(), "the lightmap UV of vertex {vertex} is not finite");
        let is_inside = uv.min_element() >= 0.0 && uv.max_element() <= 1.0;
        ensure!(is_inside, "the lightmap UV of vertex {vertex} lies outside 0 to 1");
    }
    Ok(())
}

#[derive(Debug)]
enum Change {
    Initialize,
    Paint(Batch),
    Store(Snapshot),
    Restore(Snapshot),
}

/// The score, and the results that will change it. Each result's note lists its tiles.
#[derive(Debug)]
pub(super) struct Results {
    pub score: Score,
    readbacks: Readbacks<Vec<u32>>,
}

#[derive(Debug)]
pub(super) struct AtlasInk {
    pub layout: Arc<Layout>,
    pub sheet: Sheet,
    changes: VecDeque<Change>,
    waiting_tiles: usize,
    spare_batches: Vec<Batch>,
    bins: Bins,
    /// For each tile, an amount that none of its texels exceeds, so that fades skip bare tiles.
    ceilings: Vec<u8>,
    /// For each tile, the moment of its last change, so that a roll-back repaints only those since.
    changed_at: Vec<u64>,
    moment: u64,
    results: Mutex<Results>,
}

impl AtlasInk {
    pub fn new(
        gpu: &Gpu,
        layout: Arc<Layout>,
        noise: Option<vk::DescriptorImageInfo>,
    ) -> Result<Self> {
        let texels = &layout.texels;
        let results =
            Results { score: Score::new(&texels.samples), readbacks: Readbacks::default() };
        Ok(Self {
            sheet: Sheet::new(gpu, layout.side, texels.levels, noise)?,
            changes: [Change::Initialize].into(),
            waiting_tiles: 0,
            spare_batches: Vec::new(),
            bins: Bins::new(texels),
            ceilings: vec![0; texels.corners.len()],
            changed_at: vec![0; texels.corners.len()],
            moment: 0,
            results: results.into(),
            layout,
        })
    }

    pub fn samples(&self) -> &Samples {
        &self.layout.texels.samples
    }

    pub fn check_room(&self) -> Result<()> {
        let what = "the number of tiles under the splats that wait for a frame";
        Error::check_limit(what, self.waiting_tiles as u64, MAX_WAITING_TILES as u64)
    }

    pub fn splat(
        &mut self,
        params: &InkParams,
        mut dab: Dab,
        reach: &Reach,
        bitmap: Option<&Bitmap>,
    ) {
        let mut batch = self.open_batch(params);
        let (first, ceiling) = (batch.hits.len(), if dab.erases() { 0 } else { u8::MAX });
        // A tile that comes twice takes the splat twice, which changes nothing.
        self.layout.texels.samples.visit(reach, |patch| {
            self.ceilings[patch.tile] |= ceiling;
            if self.ceilings[patch.tile] > 0 {
                batch.hits.push(patch.tile as u32);
            }
        });
        if let Some(bitmap) = bitmap.filter(|_| batch.hits.len() > first) {
            dab.stamp = batch.stamps.add(bitmap);
        }
        self.close_batch(batch, dab, first);
    }

    /// A fade of no steps filters and scores the ink afresh.
    pub fn fade(&mut self, params: &InkParams, steps: u8) {
        let mut batch = self.open_batch(params);
        let first = batch.hits.len();
        for (tile, ceiling) in (0..).zip(&mut self.ceilings).filter(|(_, ceiling)| **ceiling > 0) {
            *ceiling = ceiling.saturating_sub(steps);
            batch.hits.push(tile);
        }
        self.close_batch(batch, Dab::fade(steps), first);
    }

    /// Takes the last batch off the queue if it can grow, or else an empty one.
    fn open_batch(&mut self, params: &InkParams) -> Batch {
        let can_grow = |change: &mut Change| match change {
            Change::Paint(batch) => !batch.is_full() && batch.params.has_field_of(params),
            _ => false,
        };
        match self.changes.pop_back_if(can_grow) {
            Some(Change::Paint(batch)) => batch,
            _ => Batch {
                params: *params,
                ..self.spare_batches.pop().unwrap_or_else(|| Batch::new(*params))
            },
        }
    }

    /// Ends the dab whose hits start at `first`. One that touches nothing leaves no trace.
    fn close_batch(&mut self, mut batch: Batch, dab: Dab, first: usize) {
        if batch.hits.len() > first {
            batch.hits[first..]
                .iter()
                .for_each(|&tile| self.changed_at[tile as usize] = self.moment);
            self.waiting_tiles += batch.hits.len() - first;
            batch.dabs.push((dab, batch.hits.len() as u32));
        }
        if batch.dabs.is_empty() {
            self.spare_batches.push(batch);
        } else {
            self.changes.push_back(Change::Paint(batch));
        }
    }

    /// Parts the changes so far from those to come.
    pub fn next_moment(&mut self) -> u64 {
        self.moment += 1;
        self.moment
    }

    pub fn store(&mut self, to: Snapshot) {
        self.changes.push_back(Change::Store(to));
    }

    pub fn restore(&mut self, params: &InkParams, from: Snapshot) {
        let moment = from.moment;
        self.changes.push_back(Change::Restore(from));
        let mut batch = self.open_batch(params);
        for (tile, _) in (0..).zip(&self.changed_at).filter(|&(_, &at)| at >= moment) {
            self.ceilings[tile as usize] = u8::MAX;
            batch.hits.push(tile);
        }
        self.close_batch(batch, Dab::fade(0), 0);
    }

    /// The results of every finished frame.
    pub fn results(&self, gpu: &Gpu) -> MutexGuard<'_, Results> {
        let mut results = lock(&self.results);
        let Results { score, readbacks } = &mut *results;
        readbacks.collect(gpu, |tiles, bytes| {
            for (&tile, bytes) in tiles.iter().zip(bytes.chunks_exact(size_of::<Owners>())) {
                let blocks: [[u16; 4]; 4] = bytemuck::pod_read_unaligned(bytes);
                let owners =
                    std::array::from_fn(|team| bytemuck::cast(blocks.map(|block| block[team])));
                score.set(self.samples(), tile as usize, owners);
            }
        });
        results
    }

    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        // Frees the buffers of finished frames for this one.
        drop(self.results(frame.gpu()));
        // SAFETY: the caller's promise. The sheet is initialized first, and a change leaves the queue
        // only once it is recorded.
        unsafe {
            let _timer = frame.time(cmd, "ink");
            while let Some(change) = self.changes.front() {
                match change {
                    Change::Initialize => self.sheet.initialize(frame.gpu(), cmd),
                    Change::Store(to) => self.sheet.store(frame, cmd, to),
                    Change::Restore(from) => self.sheet.restore(frame.gpu(), cmd, from),
                    Change::Paint(batch) => {
                        let (data, first_job) =
                            self.bins.upload(frame, &self.layout.texels, batch)?;
                        let (tiles, readbacks) =
                            (&self.bins.tiles, &mut lock(&self.results).readbacks);
                        let size = (tiles.len() * size_of::<Owners>()) as u64;
                        let mut owners = readbacks.take(frame.gpu(), size)?;
                        let constants = Constants {
                            params: batch.params,
                            first_job,
                            job_count: tiles.len() as u32,
                        };
                        let buffers = [self.layout.tiles.slice(), data, owners.buffer.slice()];
                        self.sheet.paint(frame, cmd, buffers, &constants)?;
                        owners.note.clone_from(tiles);
                        readbacks.expect(frame.number(), owners);
                    }
                }
                if let Some(Change::Paint(mut batch)) = self.changes.pop_front() {
                    self.waiting_tiles -= batch.hits.len();
                    batch.clear();
                    self.spare_batches.push(batch);
                }
            }
        }
        Ok(())
    }
}
