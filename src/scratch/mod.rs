//! A cover that is rubbed away: a lottery card, a misted window.
//!
//! A [`Scratch`] is the wear map of one instance of a mesh. Its methods only queue changes, which
//! [`Frame::prepare`] records in order. A material reads the wear map through `ashfx/scratch.glsl`.

mod brush;
mod clearance;
mod desc;
mod line;
mod mapped_mesh;
mod mapping;
mod painter;
mod pipelines;
mod polygon;
mod progress;
mod quad;
mod state;
mod tiles;
mod wear_map;
mod weights;

use std::sync::{Arc, Mutex, MutexGuard};

use ash::vk;
use glam::{Mat4, Vec2, Vec3};

pub use brush::{Brush, Touch};
pub use desc::ScratchDesc;
pub use mapping::{Lens, ScratchMapping, ScratchParams};
pub use wear_map::MAX_WAITING_MARKS;

use crate::canvas::{Quantizer, Zone, check_transform, pose_on};
use crate::gpu::{Buffer, Frame, Gpu, Image, Prepare, Schedule, lock};
use crate::mesh::{Bounds, Geometry, Pose};
use crate::{Error, Result};
use line::{Line, Pen, Tip};
use mapped_mesh::MappedMesh;
use pipelines::Action;
use progress::Progress;
use wear_map::WearMap;

/// The most strokes that a spot can need.
pub const MAX_WIPES: u32 = 64;
/// The most coats of dirt.
pub const MAX_COATS: usize = 8;
/// The most pointers that can be down at once.
pub const MAX_POINTERS: usize = 256;
/// The most straight segments, or prints of an image, in one stroke.
pub const MAX_SEGMENTS: usize = 1 << 20;
/// Room for about a minute of movement, so that a stroke under way allocates nothing.
const USUAL_SEGMENTS: usize = 4096;

#[derive(Debug)]
struct Stroke {
    /// `None` once released, when it only keeps its memory for the next.
    pointer: Option<u64>,
    tip: Option<Tip>,
    line: Line,
    /// For a brush with a rate, while it is on the cover: how it was last rubbed.
    jet: Option<(Mat4, Touch, Brush)>,
    /// The fraction of a wipe that a jet has accumulated since its last whole one.
    jet_wipes: f64,
}

/// The cover on one instance of a mesh. Instances made from one [`Geometry`] share all else.
///
/// It grows back, resets, rolls back and saves as a [`Canvas`](crate::canvas::Canvas).
#[derive(Debug)]
pub struct Scratch {
    /// The mesh as it was given.
    geometry: Geometry,
    pose: Option<Pose>,
    mesh: Arc<MappedMesh>,
    wear_map: WearMap,
    progress: Mutex<Progress>,
    strokes: Vec<Stroke>,
    /// What is left to commit of released strokes. It is empty unless the queue of marks is full, so no later
    /// stroke can overtake these.
    uncommitted: Vec<Line>,
    params: ScratchParams,
    /// With the resolution that the wear map has.
    desc: ScratchDesc,
    revealing: Quantizer,
    regrowing: Quantizer,
}

impl Scratch {
    /// Makes a whole cover.
    ///
    /// # Errors
    /// If a value is out of range or not finite, the resolution is past a limit or too small for the
    /// mesh's atlas, the mesh lacks UVs that the description needs, or memory runs out.
    pub fn new(gpu: &Gpu, geometry: &Geometry, desc: &ScratchDesc) -> Result<Self> {
        desc.check(geometry)?;
        let mesh = MappedMesh::shared(gpu, geometry, desc)?;
        let desc = ScratchDesc { resolution: mesh.side, ..desc.clone() };
        Self::with_mesh(gpu, geometry, mesh, desc)
    }

    fn with_mesh(
        gpu: &Gpu,
        geometry: &Geometry,
        mesh: Arc<MappedMesh>,
        desc: ScratchDesc,
    ) -> Result<Self> {
        let mut params = ScratchParams { coat_count: desc.coats.len() as u32, ..mesh.params };
        params
            .coats
            .iter_mut()
            .zip(&desc.coats)
            .for_each(|(coat, color)| *coat = color.extend(1.0));
        let progress = Progress::new(mesh.clone(), &desc);
        let clearances = mesh.memo.share(desc.opacity.clone(), || {
            let cells = clearance::clearances(&mesh, &progress.weights);
            Buffer::with_data(gpu, "scratch clearances", vk::BufferUsageFlags::TRANSFER_SRC, &cells)
                .map(Arc::new)
        })?;
        Ok(Self {
            params,
            geometry: geometry.clone(),
            pose: None,
            wear_map: WearMap::new(gpu, desc.resolution, desc.all_wipes(), clearances)?,
            progress: progress.into(),
            mesh,
            strokes: Vec::new(),
            uncommitted: Vec::new(),
            desc,
            revealing: Quantizer::default(),
            regrowing: Quantizer::default(),
        })
    }

    /// Makes the cover of a 2D widget, whatever `desc.mapping` says: the rectangle from the origin to
    /// `size` at z = 0, in pixels or any other unit. Its point `p` lies at `p / size` in the wear map.
    ///
    /// # Errors
    /// As for [`Scratch::new`], or if the size is not finite or not above zero.
    pub fn rectangle(gpu: &Gpu, size: Vec2, desc: &ScratchDesc) -> Result<Self> {
        Self::new(
            gpu,
            &mapping::rectangle(size)?,
            &ScratchDesc { mapping: ScratchMapping::Uv, ..desc.clone() },
        )
    }

    /// Puts the mesh in a pose, or with `None` back at rest. From now on strokes find it in that pose, and
    /// one that is under way moves with the surface. Progress stays that of the mesh at rest. This costs
    /// next to nothing.
    ///
    /// # Errors
    /// If the pose is that of another mesh.
    pub fn set_pose(&mut self, pose: Option<&Pose>) -> Result<()> {
        self.pose = pose_on(&self.geometry, pose)?;
        Ok(())
    }

    /// Takes a pointer's line on to a point of the mesh in its [pose](Scratch::set_pose), and starts a stroke
    /// if the pointer is not down. Until [`Scratch::release`], a stroke counts as one wipe wherever it passes.
    ///
    /// # Errors
    /// If a value is out of range or not finite, or a limit of this module is passed.
    pub fn rub(
        &mut self,
        world_from_object: Mat4,
        touch: impl Into<Touch>,
        brush: &Brush,
    ) -> Result<()> {
        let touch = touch.into();
        check_transform(world_from_object)?;
        brush::check(touch, brush)?;
        self.wear_map.check_room()?;
        let place_of = |pointer| self.strokes.iter().position(|stroke| stroke.pointer == pointer);
        let index =
            place_of(Some(touch.pointer)).or_else(|| place_of(None)).unwrap_or(self.strokes.len());
        if index == self.strokes.len() {
            Error::check_limit(
                "the number of pointers that are down",
                index as u64 + 1,
                MAX_POINTERS as u64,
            )?;
            self.strokes.push(Stroke {
                pointer: None,
                tip: None,
                jet: None,
                jet_wipes: 0.0,
                line: Line { segments: Vec::with_capacity(USUAL_SEGMENTS), posed: Vec::new() },
            });
        }
        let Stroke { pointer, tip, line, jet, .. } = &mut self.strokes[index];
        let first = line.segments.len();
        Error::check_limit(
            "the number of segments in a stroke",
            first as u64,
            MAX_SEGMENTS as u64,
        )?;

        *pointer = Some(touch.pointer);
        *jet = (brush.rate > 0.0).then(|| (world_from_object, touch, brush.clone()));
        let (mesh, pose) = (&*self.mesh, self.pose.as_ref());
        *tip = Some(Pen { mesh, world_from_object, pose, brush, line }.draw(*tip, touch));
        let action = if brush.restores { Action::Restore } else { Action::Rub };
        let waiting = self.wear_map.engine.waiting_work();
        for segment in &line.segments[first..] {
            self.wear_map.brush(mesh, action, segment, &line.posed);
        }
        // A stroke that misses leaves the progress as it is.
        if self.wear_map.engine.waiting_work() > waiting {
            lock(&self.progress).follow(world_from_object);
        }
        Ok(())
    }

    /// Breaks a pointer's line without ending its stroke, as when it slides off the object.
    pub fn leave(&mut self, pointer: u64) {
        let strokes = self.strokes.iter_mut();
        strokes
            .filter(|stroke| stroke.pointer == Some(pointer))
            .for_each(|stroke| (stroke.tip, stroke.jet) = (None, None));
    }

    /// Ends a pointer's stroke, if it is down.
    pub fn release(&mut self, pointer: u64) {
        let down = self.strokes.iter().filter(|stroke| stroke.pointer.is_some()).count();
        let Some(stroke) = self.strokes.iter_mut().find(|stroke| stroke.pointer == Some(pointer))
        else {
            return;
        };
        // Copying whole tiles would also end the strokes of other pointers in them. So while any is down,
        // this stroke is drawn again, to copy only its own texels. What the queue has no room for waits.
        if down == 1 {
            self.uncommitted.clear();
            self.wear_map.release_all();
        } else if !self.wear_map.commit(&self.mesh, &mut stroke.line) {
            self.uncommitted.push(std::mem::take(&mut stroke.line));
        }
        stroke.end();
    }

    /// The mean of the wear map over the true area that can be scratched, under the transform of the
    /// newest stroke. It is 1 exactly when all of that is clear. It never waits, and answers as of the
    /// newest finished frame.
    pub fn progress(&self) -> f32 {
        self.results().fraction()
    }

    /// As [`Scratch::progress`], for the part of the cover within a zone. It is 0 if there is none. Its
    /// cost follows the size of that part.
    pub fn progress_in(&self, zone: Zone) -> f32 {
        self.results().fraction_in(zone, self.pose.as_ref())
    }

    /// Short for [`Scratch::progress_in`] a [`Zone::Box`].
    pub fn progress_within(&self, region: Bounds) -> f32 {
        self.progress_in(Zone::Box(region))
    }

    /// How much of the cover is gone at a world point that lies on the surface, such as a hit. `None` if
    /// no surface that can be scratched lies within a hundredth of the mesh's size.
    pub fn progress_at(&self, world_from_object: Mat4, point: Vec3) -> Option<f32> {
        let size = self.geometry.bounds().transformed(world_from_object).size().length();
        let (triangle, weights) =
            self.mesh.nearest((world_from_object, self.pose.as_ref()), point, 0.01 * size)?;
        Some(self.results().at(self.mesh.texel_at(triangle, weights)?))
    }

    /// Whether progress has reached [`ScratchDesc::completion`]. That holds, even if mist grows back,
    /// until the cover is reset or put back to less.
    pub fn is_complete(&self) -> bool {
        self.results().is_complete()
    }

    /// The completion event: true once, the first time that it is called after the cover completes.
    pub fn take_completion(&mut self) -> bool {
        std::mem::take(&mut self.results().has_event)
    }

    /// The mesh to draw. With an [atlas](ScratchMapping) it is [`Atlas::geometry`](crate::mesh::Atlas::geometry),
    /// with vertices split along seams; otherwise it is the mesh that was given.
    pub fn geometry(&self) -> &Geometry {
        &self.mesh.geometry
    }

    /// With an [atlas](ScratchMapping): the given mesh's vertex that each vertex of [`Scratch::geometry`] copies.
    pub fn remap(&self) -> Option<&[u32]> {
        self.mesh.atlas.as_ref().map(|atlas| atlas.remap())
    }

    /// Without a projector, or for a piece: the UV that `ashfx_scratch` takes, for each vertex of [`Scratch::geometry`].
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.mesh.attribute()
    }

    /// [`Scratch::uvs`] on the device, tightly packed as `R32G32_SFLOAT`.
    pub fn vertex_buffer(&self) -> Option<&Buffer> {
        self.mesh.uv_buffer.as_ref()
    }

    /// The wear map, in `R8_UNORM`: 0 is covered and 1 is clear. From the first [`Frame::prepare`] on, and
    /// outside those, it is [`Access::SAMPLED`](crate::gpu::Access::SAMPLED).
    pub fn image(&self) -> &Image {
        self.wear_map.engine.painter.first_level()
    }

    /// [`Scratch::image`] as a combined image sampler. It stays the same for the scratch's whole life.
    pub fn descriptor(&self) -> vk::DescriptorImageInfo {
        vk::DescriptorImageInfo { image_view: self.image().view(), ..self.filtered_descriptor() }
    }

    /// As [`Scratch::descriptor`], for `ashfx_scratch_filtered`. Its view has a second level, which is no smaller
    /// copy of the first, but tells that function how far it may reach.
    pub fn filtered_descriptor(&self) -> vk::DescriptorImageInfo {
        self.wear_map.engine.painter.descriptor()
    }

    /// What `ashfx/scratch.glsl` needs to know. It never changes.
    pub fn params(&self) -> ScratchParams {
        self.params
    }

    /// How many [coats](ScratchDesc::coats) of dirt it has. With none it is a cover.
    pub fn coats(&self) -> usize {
        self.params.coat_count as usize
    }

    /// As [`Scratch::progress`], for one coat alone, counted from the outermost. It is 0 if there is
    /// no such coat.
    pub fn coat_progress(&self, coat: usize) -> f32 {
        self.results().of_coat(coat)
    }

    /// Whether a frame has prepared it, so that it can be drawn.
    pub fn is_ready(&self) -> bool {
        self.wear_map.engine.has_prepared(0)
    }

    /// Lets each jet run for some seconds. Every whole wipe that it accumulates is a stroke of its own.
    fn run_jets(&mut self, seconds: f32) -> Result<()> {
        for index in 0..self.strokes.len() {
            let Some((transform, touch, brush)) = self.strokes[index].jet.clone() else { continue };
            let wipes = self.strokes[index].jet_wipes + f64::from(seconds) * f64::from(brush.rate);
            for _ in 0..(wipes as u32).min(MAX_WIPES) {
                self.release(touch.pointer);
                self.strokes[index].pointer = Some(touch.pointer);
                self.rub(transform, touch, &brush)?;
            }
            self.strokes[index].jet_wipes = wipes.fract();
        }
        Ok(())
    }

    fn results(&self) -> MutexGuard<'_, Progress> {
        let mut progress = lock(&self.progress);
        progress.collect(&self.wear_map.engine.gpu);
        progress
    }
}

impl Stroke {
    fn end(&mut self) {
        (self.pointer, self.tip, self.jet, self.jet_wipes) = (None, None, None, 0.0);
        self.line.segments.clear();
        self.line.posed.clear();
    }
}

impl Prepare for Scratch {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { frame.record_together(cmd, &mut [self]) }
    }

    unsafe fn schedule(&mut self, frame: &Frame, schedule: &mut Schedule) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.wear_map.schedule(frame, schedule, &mut lock(&self.progress)) }?;
        self.uncommitted.retain_mut(|line| !self.wear_map.commit(&self.mesh, line));
        Ok(())
    }
}
