//! A mesh in device memory.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use ash::vk;
use bytemuck::cast_slice;
use rustc_hash::FxHashMap;

use super::outline::Edges;
use crate::crystal::facet_normals;
use crate::gpu::{Buffer, Gpu, Ticket, lock};
use crate::mesh::{Geometry, Partition};
use crate::{Error, Result};

/// Geometry on the device, usable from the next prepared frame on. Clones are the same mesh.
#[derive(Debug, Clone)]
pub struct Mesh {
    geometry: Geometry,
    pub(super) buffer: Buffer,
    /// The byte offsets of positions, normals, UVs and colors. A missing one points at the positions.
    pub(super) streams: [u64; 4],
    /// The byte offset of the smoothed normals that a crystal is faceted by.
    pub(super) facet_normals: u64,
    pub(super) second_uvs: u64,
    pub(super) tangents: u64,
    pub(super) indices: u64,
    pub(super) edges: Option<Edges>,
    pub(super) ticket: Ticket,
    counted: Range<u32>,
    /// Where each shell of its solid starts, with its cavities counted as part of it. A last entry marks the end.
    shells: Arc<[ShellStart]>,
    partitions: Arc<Mutex<Partitions>>,
    pub(super) is_outward: bool,
    /// Whether each triangle has one normal at all its corners.
    pub(super) is_flat_shaded: bool,
    /// Whether any vertex color is less than opaque.
    pub(super) has_alpha: bool,
}

/// One for each range of triangles that has been drawn blended.
type Partitions = FxHashMap<Range<u32>, Arc<Partition>>;

#[derive(Debug, Clone, Copy)]
struct ShellStart {
    /// The index of its first triangle in the geometry.
    drawn: u32,
    /// The index of its first triangle in [`Mesh::counted`].
    counted: u32,
    /// The total volume of the shells before it.
    volume: f64,
}

impl Mesh {
    /// Queues the upload of `geometry`. For an object with ink or a scratch cover, pass the geometry
    /// that the effect gives.
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Result<Self> {
        Self::upload(gpu, geometry, false)
    }

    /// As [`Mesh::new`], with the list of edges that an [`Outline`](super::Outline) is drawn from. That
    /// takes 24 more bytes for each triangle.
    pub fn with_edges(gpu: &Gpu, geometry: &Geometry) -> Result<Self> {
        Self::upload(gpu, geometry, true)
    }

    fn upload(gpu: &Gpu, geometry: &Geometry, has_edges: bool) -> Result<Self> {
        let most = u64::from(gpu.limits().max_draw_indexed_index_value) + 1;
        let vertices = geometry.positions().len() as u64;
        Error::check_limit("a mesh's vertex count on this device", vertices, most)?;
        let mut bytes = Vec::new();
        let mut append = |stream: Option<&[u8]>| {
            let Some(stream) = stream else { return 0 };
            bytes.extend_from_slice(stream);
            (bytes.len() - stream.len()) as u64
        };
        let streams = [
            Some(cast_slice(geometry.positions())),
            Some(cast_slice(geometry.normals())),
            geometry.uvs().map(cast_slice),
            geometry.colors().map(cast_slice),
        ]
        .map(&mut append);
        let facet_normals = facet_normals(geometry).map(|it| append(Some(cast_slice(&it))));
        let second_uvs = append(geometry.second_uvs().map(cast_slice));
        let tangents = append(geometry.tangents().map(cast_slice));
        let edges = has_edges.then(|| Edges::new(geometry, |bytes| append(Some(bytes))));
        let indices = append(Some(cast_slice(geometry.triangles())));
        let (solid, drawn) = (geometry.solid(), geometry.triangles().len() as u32);
        let counted = if solid.is_own() {
            0..drawn
        } else {
            append(Some(cast_slice(solid.triangles())));
            drawn..drawn + solid.triangles().len() as u32
        };
        let (mut shells, mut volume) = (Vec::new(), 0.0);
        for shell in solid.shells() {
            let first = shell.triangles.start;
            let start = |drawn| ShellStart { drawn, counted: counted.start + first, volume };
            shells.extend(solid.source_of(first).filter(|_| shell.cavity_of.is_none()).map(start));
            volume += shell.volume;
        }
        shells.push(ShellStart { drawn, counted: counted.end, volume });
        let mut usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        if has_edges {
            usage |= vk::BufferUsageFlags::STORAGE_BUFFER;
            let most = gpu.limits().max_storage_buffer_range.into();
            Error::check_limit("the size of an outlined mesh on this device", indices, most)?;
        }
        Ok(Self {
            buffer: Buffer::with_data(gpu, "mesh", usage, &bytes)?,
            streams,
            facet_normals: facet_normals.unwrap_or(streams[1]),
            second_uvs,
            tangents,
            indices,
            edges,
            ticket: gpu.ticket(),
            counted,
            shells: shells.into(),
            partitions: Arc::default(),
            is_outward: geometry.is_outward(),
            is_flat_shaded: geometry.triangles().iter().all(|corners| {
                let [a, b, c] = corners.map(|corner| geometry.normals()[corner as usize]);
                a == b && a == c
            }),
            has_alpha: geometry.colors().unwrap_or_default().iter().any(|color| color.w < 1.0),
            geometry: geometry.clone(),
        })
    }

    /// The geometry that it was made from.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The triangles of the index buffer that the `Count` roles draw: those of the geometry's
    /// [`solid`](Geometry::solid). The range is empty if the mesh takes no cap.
    pub(super) fn counted(&self) -> Range<u32> {
        self.counted.clone()
    }

    /// The part of [`Mesh::counted`] whose shells start within some of the geometry's triangles, and
    /// the volume of those shells.
    pub(super) fn counted_within(&self, triangles: &Range<u32>) -> (Range<u32>, f64) {
        let [first, end] = [triangles.start, triangles.end]
            .map(|at| self.shells[self.shells.partition_point(|shell| shell.drawn < at)]);
        (first.counted..end.counted, end.volume - first.volume)
    }

    /// Whether a cut should show the backs of these triangles, as the inside of the solid. It should not
    /// if they lie back to back with other faces, or are the inverted hull of a model's outline.
    pub(super) fn has_inside(&self, triangles: &Range<u32>) -> bool {
        /// This many evenly spread triangles are tested, and the majority decides.
        const VOTERS: usize = 15;
        let solid = self.geometry.solid();
        if solid.is_own() {
            return true;
        }
        let voters = triangles.clone().step_by(triangles.len().div_ceil(VOTERS).max(1));
        let faces_out = |triangle| solid.shell_of(triangle).is_some() && !solid.is_turned(triangle);
        let has_inside = |&it: &u32| (solid.is_empty() || faces_out(it)) && !solid.is_doubled(it);
        2 * voters.clone().filter(has_inside).count() >= voters.len()
    }

    /// The tree that orders some of its triangles for blending. The first call for a range builds it.
    pub(super) fn partition(&self, triangles: Range<u32>) -> Arc<Partition> {
        let mut partitions = lock(&self.partitions);
        if let Some(known) = partitions.get(&triangles) {
            return known.clone();
        }
        // Ranges that keep changing would pile up. A few materials that part the mesh differently still fit.
        let held: usize = partitions.keys().map(Range::len).sum();
        if held > 4 * self.geometry.triangles().len() {
            partitions.clear();
        }
        let partition = Arc::new(Partition::new(&self.geometry, triangles.clone()));
        partitions.insert(triangles, partition.clone());
        partition
    }

    pub(super) fn triangle_count(&self) -> u32 {
        self.geometry.triangles().len() as u32
    }
}
