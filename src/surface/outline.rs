//! Lines of even width along an object's silhouettes, open borders, creases and cuts.
//!
//! Every edge of the mesh is drawn as a quad on the screen, and the vertex shader drops the edges that need
//! no line. Unlike an inverted hull, this keeps its width at corners, and works on open surfaces and cut meshes.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Object;
use super::deformed::VECTOR_BYTES;
use super::params::DrawParams;
use crate::cut::{CapBorder, Contour, CutVolume, Segment};
use crate::error::ensure;
use crate::gpu::{Frame, Slice};
use crate::mesh::{Bounds, Geometry, Hinge, Pose};
use crate::panel::{self, Panel};
use crate::{Camera, Result};

/// Each line is two triangles.
pub(super) const VERTICES_PER_LINE: u32 = 6;
/// An edge is four 32-bit words. Their low bits hold the indices of its two ends and of its two *wings*,
/// which are the third vertices of the triangles beside it. The high bits of the first three words hold:
///
/// 1. Its crease angle, where half a turn is `CREASE_STEPS`.
/// 2. 1 if its first triangle faces out of a solid, 2 if into one, and 0 if it belongs to none.
/// 3. 0 if it has no [`Hinge::detail`], and otherwise `1 + DETAIL_STEPS * log2(detail)`.
const VERTEX_BITS: u32 = 26;
const CREASE_STEPS: f32 = 63.0;
const DETAIL_STEPS: f32 = 4.0;
const _: () = assert!(crate::mesh::MAX_VERTICES <= 1 << VERTEX_BITS);

/// An unlit line around an object, and along its creases and cuts. Its mesh is made by
/// [`Mesh::with_edges`](super::Mesh::with_edges).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outline {
    /// The linear color.
    pub color: Vec3,
    /// The width in pixels, up to [`Outline::MAX_WIDTH`].
    pub width: f32,
    /// An edge has a line where the normals on its two sides differ by more than this, in radians.
    pub crease: f32,
}

impl Default for Outline {
    fn default() -> Self {
        Self { color: Vec3::splat(0.005), width: 2.0, crease: 55_f32.to_radians() }
    }
}

impl Outline {
    /// The greatest width, in pixels.
    pub const MAX_WIDTH: f32 = 256.0;

    /// Checks every value, as drawing does.
    pub fn validate(&self) -> Result<()> {
        let (Self { color, width, crease }, most) = (*self, Self::MAX_WIDTH);
        ensure!(color.extend(crease).is_finite(), "a value of an outline is not finite");
        ensure!((0.0..=most).contains(&width), "an outline's width is {width}, not 0 to {most}");
        Ok(())
    }

    /// An object's bounds, with room for the line.
    pub(super) fn bounds(&self, object: &Object<'_>, camera: &Camera) -> Bounds {
        let (bounds, place) = (object.bounds(), object.world_from_object);
        let pixel_at = |corner| {
            let relative = place.transform_point3(corner) - camera.origin();
            camera.pixel_size().as_vec4().dot(relative.extend(1.0))
        };
        let reach =
            (self.width + 1.0) * bounds.corners().map(pixel_at).into_iter().fold(0.0, f32::max);
        let margin = Vec3::from([0, 1, 2].map(|axis| reach / place.col(axis).length()));
        let margin = Vec3::select(margin.is_finite_mask(), margin, Vec3::ZERO);
        Bounds { min: bounds.min - margin, max: bounds.max + margin }
    }
}

/// The edges in a mesh's buffer.
#[derive(Debug, Clone)]
pub(super) struct Edges {
    /// Where they start, in bytes.
    pub offset: u64,
    /// The triangle that each belongs to, in ascending order.
    triangles: Arc<[u32]>,
}

impl Edges {
    /// `append` adds bytes to the buffer, and returns where they start.
    pub fn new(geometry: &Geometry, append: impl FnOnce(&[u8]) -> u64) -> Self {
        let hinges = geometry.hinges();
        let solid = geometry.solid();
        let pack = |&Hinge { triangle, ends: [a, b], wings: [c, d], crease, detail }: &Hinge| {
            let crease = (crease / PI * CREASE_STEPS).round() as u32;
            let facing =
                solid.shell_of(triangle).map_or(0, |_| 1 + u32::from(solid.is_turned(triangle)));
            let detail = detail.map_or(0.0, |it| 1.0 + (it.log2() * DETAIL_STEPS).round().max(0.0));
            let detail = (detail as u32).min(u32::MAX >> VERTEX_BITS);
            [a | crease << VERTEX_BITS, b | facing << VERTEX_BITS, c | detail << VERTEX_BITS, d]
        };
        let offset = append(bytemuck::cast_slice(&Vec::from_iter(hinges.iter().map(pack))));
        Self { offset, triangles: hinges.iter().map(|hinge| hinge.triangle).collect() }
    }

    /// The range of the edges that belong to a range of triangles.
    pub fn of(&self, triangles: &Range<u32>) -> Range<u32> {
        let first_from = |start| self.triangles.partition_point(|&it| it < start) as u32;
        first_from(triangles.start)..first_from(triangles.end)
    }
}

/// The lines that follow no edge of a mesh: where a cut or a panel's plane ends an outlined object.
/// They are found on the CPU, for one view.
#[derive(Debug, Default)]
pub(super) struct CutLines {
    /// By an object's index: two relative positions for each line.
    uploaded: FxHashMap<usize, Slice>,
    border: CapBorder,
}

impl CutLines {
    pub fn clear(&mut self) {
        self.uploaded.clear();
    }

    /// Finds the lines of the object at `index`. An object that is deformed on the device has none, unless
    /// it also has its `pose`.
    pub fn add(
        &mut self,
        frame: &Frame,
        camera: &Camera,
        index: usize,
        object: &Object<'_>,
        panels: &[Panel],
    ) -> Result<()> {
        let item = object.item();
        let Some(geometry) = item.pose.map(Pose::geometry).or(item.geometry) else { return Ok(()) };
        let relative_from_object =
            DMat4::from_translation(-camera.origin) * object.world_from_object.as_dmat4();
        let solid = geometry.solid();
        let contour = Contour { solid, pose: item.pose, relative_from_object, joins_shells: false };
        self.border.segments.clear();
        let mut kept = None;
        if let Some(cut) = item.cut {
            let volume = kept.insert(CutVolume::new(cut, object.world_from_object, camera.origin)?);
            let joins_shells = cut.cap.as_ref().is_some_and(|cap| cap.part_colors.is_empty());
            let contour = Contour { joins_shells, ..contour };
            contour.all_around(volume, cut.cap.is_some(), &mut self.border);
        }
        if let Some(panel) = item.panel.map(|index| &panels[index]).filter(|panel| panel.pop_out) {
            let (polygon, cut) = (panel::PanelPolygon::new(panel)?, (camera.origin, kept.as_ref()));
            add_lines_on_panel(&contour, &polygon, cut, &mut self.border);
        }
        let segments = &self.border.segments;
        if !segments.is_empty() {
            let size = segments.len() as u64 * u64::from(2 * VECTOR_BYTES);
            let slice = frame.upload_with(size, |mapped| {
                let ends = segments.iter().flat_map(|segment| segment.ends);
                for (slot, end) in mapped.chunks_exact_mut(VECTOR_BYTES as usize).zip(ends) {
                    slot.copy_from_slice(bytemuck::bytes_of(&end.as_vec3()));
                }
            })?;
            self.uploaded.insert(index, slice);
        }
        Ok(())
    }

    /// The buffer with an object's lines, and their number.
    pub fn of(&self, index: usize) -> Option<(Slice, u32)> {
        let slice = *self.uploaded.get(&index)?;
        Some((slice, (slice.size / u64::from(2 * VECTOR_BYTES)) as u32))
    }
}

/// Adds the lines where a solid crosses a panel's plane outside the polygon. Content is hidden behind the
/// plane there, so it seems to end.
fn add_lines_on_panel(
    contour: &Contour<'_>,
    polygon: &panel::PanelPolygon,
    (origin, kept): (DVec3, Option<&CutVolume>),
    border: &mut CapBorder,
) {
    let first = border.segments.len();
    let plane = polygon.normal.extend(polygon.normal.dot(origin - polygon.center));
    contour.on_face(plane, std::iter::empty(), border);
    let segments = &mut border.segments;
    let section = first..segments.len();
    for index in section.clone() {
        let segment @ Segment { ends: [a, b], .. } = segments[index];
        let [start, end] = [a, b].map(|it| polygon.coordinates(it + origin));
        // Split the segment where it crosses the line through each of the polygon's edges. Each part
        // is then wholly inside the polygon, or wholly outside.
        let splits = polygon.edges().map(|(from, to)| {
            let [at_start, at_end] = [start, end].map(|it| (to - from).perp_dot(it - from));
            at_start / (at_start - at_end)
        });
        let splits = splits.filter(|it| (0.0..1.0).contains(it)).chain([0.0, 1.0]);
        let mut splits = ArrayVec::<f64, { panel::MAX_CORNERS + 2 }>::from_iter(splits);
        splits.sort_unstable_by(f64::total_cmp);
        for part in splits.windows(2) {
            let middle = part[0].midpoint(part[1]);
            if !polygon.contains(start.lerp(end, middle))
                && kept.is_none_or(|kept| kept.keeps(a.lerp(b, middle)))
            {
                let ends = [part[0], part[1]].map(|it| a.lerp(b, it));
                segments.push(Segment { ends, ..segment });
            }
        }
    }
    segments.drain(section);
}

/// The push constants of an outline. Offsets and strides are in 32-bit words.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OutlineParams {
    draw: DrawParams,
    pixel_size: Vec4,
    color: Vec3,
    width: f32,
    pixels_per_unit: Vec2,
    crease: f32,
    edges: u32,
    positions: u32,
    position_stride: u32,
    normals: u32,
    uvs: u32,
    colors: u32,
    /// -1 if the pose mirrors the edges that are drawn.
    handedness: f32,
    padding: [u32; 2],
}

impl OutlineParams {
    pub fn new(
        draw: DrawParams,
        outline: &Outline,
        object: &Object<'_>,
        edges: &Edges,
        camera: &Camera,
    ) -> Self {
        let words = |bytes: u64| (bytes / 4) as u32;
        let [positions, normals, uvs, colors] = object.mesh.streams.map(words);
        let (positions, stride) = match object.deformed {
            Some(deformed) => (words(deformed.positions.offset), deformed.positions.stride),
            None => (positions, VECTOR_BYTES),
        };
        let viewport = camera.view.viewport;
        Self {
            draw,
            pixel_size: camera.pixel_size().as_vec4(),
            color: outline.color,
            width: outline.width,
            pixels_per_unit: Vec2::new(viewport.width, viewport.height) / 2.0,
            crease: outline.crease / PI * CREASE_STEPS,
            edges: words(edges.offset),
            positions,
            position_stride: stride / 4,
            normals,
            uvs,
            colors,
            handedness: 1.0,
            padding: [0; 2],
        }
    }

    pub fn mirrored_if(self, is_mirrored: bool) -> Self {
        Self { handedness: if is_mirrored { -1.0 } else { 1.0 }, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout::{Block, assert_layout};
    use crate::gpu::spirv;

    #[test]
    fn parameters_match_the_shader() {
        assert_layout!(
            spirv!("surface/outline.vert"),
            Block::PushConstants,
            [],
            OutlineParams {
                draw,
                pixel_size,
                color,
                width,
                pixels_per_unit,
                crease,
                edges,
                positions,
                position_stride,
                normals,
                uvs,
                colors,
                handedness
            }
        );
    }
}
