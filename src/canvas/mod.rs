//! The paint engine: paint that stays on surfaces, changes with time, and can be undone and saved.
//! Ink and scratch each add a brush, a painter and a GLSL include to it.
//!
//! Paint is kept in square tiles. A brush finds the tiles that it touches on the CPU, and queues a
//! change; a frame hands the queue to the painter, and reads back what the scores need.
//!
//! The code uses these words throughout:
//!
//! | Word | Meaning |
//! | --- | --- |
//! | paint | What a canvas stores: ink, or the wear of a scratch cover |
//! | sample | A point of the surface that holds paint: a texel, or a vertex |
//! | tile | The samples that are painted, copied and read back together: 64 for ink, 256 for scratch |
//! | lane | A sample's index in a tile of ink. A `u64` is a set of lanes |
//! | cluster | The samples of one tile that belong to one UV island, and so lie close together on the mesh |
//! | brush volume | The capsule or the cube that a brush covers, in the space of one mesh |
//! | slot | An instance's index in its canvas, which a later instance can reuse |
//! | generation | A counter that orders changes, so that a copy can skip the tiles that are older than it |
//! | snapshot | A copy of some tiles in a buffer, for a checkpoint, a save or a piece |
//! | buried | Inside a solid, or pressed against one. Such surface does not score |
//! | step | The unit of a quantized number, such as 1/255 of a full amount |
//! | weight | The surface area that a sample stands for, as an integer |

// The queue, and copies of the paint.
mod engine;
mod generations;
mod history;
mod pending_copy;
mod readback;
// Brushes.
mod bitmap;
mod blocking;
mod brush_volume;
mod direction_grid;
mod shadow_edge;
mod shadow_volume;
mod stamps;
// Where paint lies on a mesh.
mod piece;
mod posed_mesh;
mod posed_samples;
mod sampled_mesh;
mod samples;
mod texel_map;
mod vertex_samples;
// Many meshes in one canvas.
mod bvh;
mod members;
mod single_sided;
// Scores.
mod area_scale;
mod burial;
mod instance_score;
mod opacity;
mod score;
mod scored;
mod weights;
mod zone;
// Saved state.
mod mapping;
mod saved;
mod transfer;
mod version_1;

use ash::vk;
use glam::Vec2;

pub(crate) use crate::mesh::atlas::area;
pub(crate) use area_scale::AreaScale;
pub use bitmap::Bitmap;
pub(crate) use blocking::{Blocking, Reached, Source};
pub(crate) use brush_volume::{BrushVolume, check_transform};
pub(crate) use burial::exposure;
pub(crate) use bvh::{Boxes, Bvh};
pub(crate) use engine::{Batch, Engine, Painter, TileRun};
pub(crate) use generations::Generations;
pub use history::{Checkpoint, Saving};
pub(crate) use history::{History, Snapshot};
pub(crate) use instance_score::TileResult;
pub(crate) use mapping::{Mapping, Places};
pub(crate) use members::{Instance, Members, Placement};
pub(crate) use opacity::is_opaque;
pub(crate) use pending_copy::PendingCopy;
pub(crate) use piece::{SampleOrigins, check_piece};
pub(crate) use posed_mesh::{PosedMesh, pose_on};
pub(crate) use posed_samples::PosedTiles;
pub(crate) use readback::{Readback, Readbacks};
pub(crate) use sampled_mesh::{SampledMesh, Storage, TilePoints, axis_lengths};
pub(crate) use samples::{LANES, Positions, TILE, nearest_weights};
pub(crate) use saved::{Kind, Record, Saved, refusal};
pub(crate) use score::Scores;
pub use score::{Score, TEAMS};
pub use scored::Scored;
pub(crate) use shadow_edge::{ShadowEdges, Visibility};
pub(crate) use single_sided::SingleSided;
pub(crate) use stamps::Stamps;
pub(crate) use texel_map::TexelMap;
pub(crate) use transfer::{Taps, Transfer, bilinear};
pub(crate) use version_1::{Described, LegacyMesh};
pub(crate) use zone::MeshZone;
pub use zone::Zone;

use crate::Result;
use crate::gpu::{Access, Buffer, Filters, Gpu, Prepare};

/// Paint on surfaces: an [`Ink`](crate::ink::Ink), a [`Level`](crate::ink::Level) or a
/// [`Scratch`](crate::scratch::Scratch).
///
/// Calls take effect in their order, when a frame prepares the canvas, and none of them waits. Those
/// that replace the paint also end a scratch's strokes.
pub trait Canvas: Prepare {
    /// Lets time pass: ink fades, and a cover grows back or is revealed. How the time is split into
    /// calls does not matter.
    ///
    /// # Errors
    /// If the time is negative or not finite, or too much waits for a frame.
    fn advance(&mut self, seconds: f32) -> Result<()>;

    /// Takes all the paint away: a surface is bare again, and a cover is whole.
    fn reset(&mut self);

    /// Remembers the paint as it is after every call so far.
    ///
    /// # Errors
    /// If memory runs out.
    fn checkpoint(&mut self) -> Result<Checkpoint>;

    /// Puts the paint back as it was at a checkpoint.
    ///
    /// # Errors
    /// If another canvas made the checkpoint.
    fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()>;

    /// Starts to save the paint as it is after every call so far.
    ///
    /// # Errors
    /// If memory runs out.
    fn save(&mut self) -> Result<Saving>;

    /// Replaces the paint by what [`Saving::bytes`] gave, on this or any other device. Paint that
    /// was saved at another resolution, or in another atlas, is carried over to this one.
    ///
    /// # Errors
    /// If the bytes are damaged or were saved for another surface, storage or projector, or if memory
    /// runs out. The paint then stays as it was.
    fn load(&mut self, bytes: &[u8]) -> Result<()>;

    /// The work that waits, as a multiple of the most that one frame records. If the backlogs of a
    /// frame's canvases add up to 1 or less, that frame records all of it. The rest waits its turn.
    fn backlog(&self) -> f32;
}

/// The vertex buffer of a canvas's own texture coordinates.
pub(crate) fn uv_buffer(gpu: &Gpu, uvs: &[Vec2]) -> Result<Buffer> {
    let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
    Buffer::with_data(gpu, "canvas UVs", usage, uvs)
}

/// A view of a canvas's image as a combined image sampler that clamps.
pub(crate) fn descriptor(
    gpu: &Gpu,
    image_view: vk::ImageView,
    filters: impl Into<Filters>,
) -> Result<vk::DescriptorImageInfo> {
    Ok(vk::DescriptorImageInfo {
        sampler: gpu.sampler(filters, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2])?,
        image_view,
        image_layout: Access::SAMPLED.layout,
    })
}

/// The indices of the set bits.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// Turns changes of an amount from 0 to 1 into whole steps of 1/255. It carries the remainder to the next
/// call, so that many small changes add up to the same as one large one.
#[derive(Debug, Default)]
pub(crate) struct Quantizer(f64);

impl Quantizer {
    pub fn steps(&mut self, change: f32) -> u8 {
        self.0 += f64::from(change.min(1.0)) * 255.0;
        let steps = (self.0 + 0.5).floor();
        self.0 -= steps;
        steps as u8
    }
}
