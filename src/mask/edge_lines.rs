//! The edge line around a cap, as segments on the screen. Each fragment of the cap finds its distance to them.
//!
//! The segments are sorted into square tiles. From `first_line` on, `ashfx_list` has one entry for
//! each tile, with the start and the end of its segments. A segment has two entries: its ends in
//! pixels, and then the line's width at each.

use glam::{DVec3, DVec4, IVec2, Mat4, UVec2, Vec2, Vec4};

use super::context::Context;
use super::item_cutter::{entry_planes, silhouette_plane};
use super::params::{LIST_PAGE, Tiles};
use super::screen_line::{ScreenLine, ScreenSegment};
use super::screen_polygon::Rect;
use super::{Item, Mode};
use crate::cut::{CapBorder, Contour, Cut, CutVolume, Edge, Segment, Shape};
use crate::mesh::{Geometry, Pose};
use crate::view::Camera;

/// Tiles are no smaller than this, in pixels, and no more than this many along a side.
const MIN_TILE_SIZE: f32 = 16.0;
const MAX_TILES: f32 = 96.0;
/// The most segments in all the tiles of one cap, which keeps them to a small part of a [`LIST_PAGE`].
const MAX_PLACED: usize = LIST_PAGE as usize / 16;

/// What a line depends on: the addresses of an item's cut, mesh and pose, and its transform.
type Key = ([usize; 3], Mat4);

/// The memory that making edge lines takes.
#[derive(Debug, Default)]
pub(super) struct EdgeLines {
    /// That of the current cap, as far as it lies beyond the near plane.
    border: CapBorder,
    on_screen: ScreenLine,
    /// Indices of a tile and of a segment.
    placed: Vec<(u32, u32)>,
    /// The line that was added last. All the parts of an assembly have the same.
    latest: Option<(Key, Tiles)>,
}

impl EdgeLines {
    pub fn clear(&mut self) {
        self.latest = None;
    }

    /// Appends the edge line around an item's caps, which lie within `rect`, to `list`. There may be none.
    pub fn add(
        &mut self,
        context: &Context<'_>,
        list: &mut Vec<Vec4>,
        item: &Item<'_>,
        cut: &Cut,
        cutter: &CutVolume,
        rect: Rect,
    ) -> Tiles {
        let edge = cut.edge.filter(|edge| edge.width > 0.0 && context.rules.mode != Mode::Shadow);
        let (Some(edge), Some(geometry)) = (edge, item.pose.map(Pose::geometry).or(item.geometry))
        else {
            return Tiles::default();
        };
        let pose = item.pose.map_or(0, |pose| std::ptr::from_ref(pose).addr());
        let addresses = [std::ptr::from_ref(cut).addr(), std::ptr::from_ref(geometry).addr(), pose];
        let key = (addresses, item.world_from_object);
        if let Some((_, tiles)) = self.latest.filter(|(last, _)| *last == key) {
            return tiles;
        }

        self.find_segments(context, item, geometry, cutter);
        self.project(context.camera, edge, context.masks_itself(item));
        let tiles = self.append(rect, list);
        self.latest.insert((key, tiles)).1
    }

    fn find_segments(
        &mut self,
        context: &Context<'_>,
        item: &Item<'_>,
        geometry: &Geometry,
        cutter: &CutVolume,
    ) {
        let (camera, relative_from_object) = (context.camera, context.relative_from_object(item));
        let (solid, joins_shells) = (geometry.solid(), item.part_cap.is_none());
        let contour = Contour { solid, pose: item.pose, relative_from_object, joins_shells };
        let border = &mut self.border;
        border.segments.clear();
        let CutVolume { shape, keeps_inside } = cutter;
        // Where the cutter's inside is removed, the rim of the hollow can hide a part of the cap, so
        // the line follows every face of the cutter. Where the inside is kept, the faces with no cap lie
        // behind those with one, and need no line.
        match shape {
            Shape::Planes(planes) => {
                let faces =
                    if *keeps_inside { entry_planes(camera, planes, true) } else { planes.clone() };
                for &plane in &faces {
                    let others = planes.iter().filter(|&&other| other != plane);
                    let others = others.map(|other| (*other, !faces.contains(other)));
                    contour.on_face(plane, others, border);
                }
            }
            Shape::Sphere(sphere) => {
                let near = silhouette_plane(camera, *sphere).unwrap_or(DVec4::NEG_W);
                contour.on_sphere(*sphere, if *keeps_inside { near } else { DVec4::W }, border);
            }
        }
        let near = camera.depth_planes()[0];
        border.segments.retain_mut(|it| it.clipped([near]).inspect(|kept| *it = *kept).is_some());
    }

    /// Sorts the projected segments into tiles that cover `rect`, and appends both to `list`.
    fn append(&mut self, rect: Rect, list: &mut Vec<Vec4>) -> Tiles {
        let widest = self.on_screen.segments.iter().flat_map(|it| it.widths).fold(0.0, f32::max);
        let extent = (rect.max - rect.min).as_vec2();
        let size = (widest / 2.0).max(extent.max_element() / MAX_TILES).max(MIN_TILE_SIZE);
        let tiles = Tiles {
            first: list.len() as u32,
            origin: rect.min.as_vec2(),
            size,
            counts: (extent / size).ceil().as_uvec2().max(UVec2::ONE),
        };
        self.place(&tiles);

        let count = tiles.counts.element_product();
        let mut end = 0;
        list.extend((0..count).map(|tile| {
            let start = end;
            end += self.placed[start..].iter().take_while(|it| it.0 == tile).count();
            let [start, end] = [start, end].map(|it| (count as usize + 2 * it) as f32);
            Vec4::new(start, end, 0.0, 0.0)
        }));
        list.extend(self.placed.iter().flat_map(|&(_, segment)| {
            let ScreenSegment { ends: [a, b], widths } = self.on_screen.segments[segment as usize];
            [Vec4::from((a, b)), Vec4::new(widths[0], widths[1], 0.0, 0.0)]
        }));
        tiles
    }

    /// Projects the segments to the screen. With `has_band`, the item's surface draws its part of the line too.
    fn project(&mut self, camera: &Camera, edge: Edge, has_band: bool) {
        let pixel_from_relative = camera.screen_from_ndc * camera.clip_from_relative;
        let pixel_size = camera.pixel_size();
        let width_at = |point: DVec3| f64::from(edge.width) / pixel_size.dot(point.extend(1.0));
        let ends = self.border.segments.iter().flat_map(|segment| segment.ends);
        let least_width = ends.map(width_at).fold(f64::INFINITY, f64::min);
        let pieces = self.border.segments.iter().map(|segment| {
            let ends = segment.ends.map(|end| pixel_from_relative.project_point3(end).truncate());
            // A glow spreads to both sides. A crisp line only makes up what the band lacks.
            let band = if has_band { band_fraction(camera, segment) } else { 0.0 };
            let fraction = 1.0 - band * f64::from(1.0 - edge.glow);
            (ends, segment.ends.map(|end| (fraction * width_at(end)) as f32))
        });
        self.on_screen.make(pieces, least_width);
    }

    /// Lists each segment in the tiles that it can reach, by tile.
    fn place(&mut self, tiles: &Tiles) {
        let last = tiles.counts.as_ivec2() - 1;
        let tile_of = |pixel: Vec2| ((pixel - tiles.origin) / tiles.size).floor().as_ivec2();
        self.placed.clear();
        for (index, segment) in (0..).zip(&self.on_screen.segments) {
            let ScreenSegment { ends: [a, b], widths } = *segment;
            // One more pixel is for the anti-aliasing.
            let reach = widths[0].max(widths[1]) + 1.0;
            let min = tile_of(a.min(b) - reach).max(IVec2::ZERO);
            let max = tile_of(a.max(b) + reach).min(last);
            let all = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
            let reaches = |tile: &IVec2| {
                let middle = tiles.origin + (tile.as_vec2() + 0.5) * tiles.size;
                let (distance, _) = segment.distance_and_width(middle);
                distance <= reach + tiles.size * std::f32::consts::FRAC_1_SQRT_2
            };
            let numbers = all.filter(reaches).map(|tile| (tile.y * (last.x + 1) + tile.x) as u32);
            let room = MAX_PLACED - self.placed.len();
            self.placed.extend(numbers.map(|tile| (tile, index)).take(room));
        }
        self.placed.sort_unstable();
    }
}

/// How much of its width the band on the surface shows beside a segment: all of it where the surface
/// faces the eye, and none where it faces away.
fn band_fraction(camera: &Camera, Segment { ends: [a, b], normal }: &Segment) -> f64 {
    let to_eye = camera.eye.truncate() - a.midpoint(*b) * camera.eye.w;
    let (on_surface, on_screen) = ((b - a).cross(*normal), (b - a).cross(to_eye));
    on_surface.normalize_or_zero().dot(on_screen.normalize_or_zero()).max(0.0)
}
