//! The edge line around a cap, as segments on the screen that the cap's fragments measure from.
//!
//! The segments are sorted into square tiles. From `first_stroke` on, `ashfx_list` has one entry for
//! each tile, with the start and the end of its segments. A segment has two entries: its ends in
//! pixels, and then the line's width at each.

use glam::{DVec2, DVec3, I64Vec2, IVec2, UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::params::{LIST_PAGE, Tiles};
use super::screen_polygon::Rect;
use crate::cut::{Edge, Segment};
use crate::view::Camera;

/// Tiles are no smaller than this, in pixels, and no more than this many along a side.
const LEAST_TILE: f32 = 16.0;
const MOST_TILES: f32 = 96.0;
/// Points closer than this fraction of the line's width become one, which bounds a tile's segments
/// however dense the mesh is.
const DETAIL: f64 = 1.0 / 8.0;
/// The most segments in all the tiles of one cap, which keeps them within a part of a page.
const MAX_PLACED: usize = LIST_PAGE as usize / 16;

/// A segment on the screen.
#[derive(Debug, Clone, Copy)]
struct Stroke {
    ends: [Vec2; 2],
    widths: [f32; 2],
}

/// The memory that making edge lines takes.
#[derive(Debug, Default)]
pub(super) struct EdgeLines {
    /// The border of the current cap, in front of the near plane.
    pub segments: Vec<Segment>,
    strokes: Vec<Stroke>,
    /// The first point that fell in each cell of a grid on the screen.
    merged: FxHashMap<I64Vec2, DVec2>,
    /// Indices of a tile and of a stroke.
    placed: Vec<(u32, u32)>,
}

impl EdgeLines {
    /// Appends [`EdgeLines::segments`] to the list, for the pixels of `rect`. With `has_band`, the
    /// item's surface draws the edge too.
    pub fn add(
        &mut self,
        camera: &Camera,
        edge: Edge,
        has_band: bool,
        rect: Rect,
        list: &mut Vec<Vec4>,
    ) -> Tiles {
        self.project(camera, edge, has_band);
        let widest = self.strokes.iter().flat_map(|stroke| stroke.widths).fold(0.0, f32::max);
        let extent = (rect.max - rect.min).as_vec2();
        let size = (widest / 2.0).max(extent.max_element() / MOST_TILES).max(LEAST_TILE);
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
        list.extend(self.placed.iter().flat_map(|&(_, stroke)| {
            let Stroke { ends: [a, b], widths } = self.strokes[stroke as usize];
            [Vec4::from((a, b)), Vec4::new(widths[0], widths[1], 0.0, 0.0)]
        }));
        tiles
    }

    fn project(&mut self, camera: &Camera, edge: Edge, has_band: bool) {
        let pixel_from_relative = camera.screen_from_ndc * camera.clip_from_relative;
        let pixel_size = camera.pixel_size();
        let width_at = |point: DVec3| f64::from(edge.width) / pixel_size.dot(point.extend(1.0));
        let ends = self.segments.iter().flat_map(|segment| segment.ends);
        let cell = (DETAIL * ends.map(width_at).fold(f64::INFINITY, f64::min)).max(0.25);
        self.merged.clear();
        self.strokes.clear();
        for segment in &self.segments {
            let ends = segment.ends.map(|end| {
                let pixel = pixel_from_relative.project_point3(end).truncate();
                self.merged.entry((pixel / cell).floor().as_i64vec2()).or_insert(pixel).as_vec2()
            });
            // A glow spreads to both sides. A crisp line only makes up what the band lacks.
            let band = if has_band { band_share(camera, segment) } else { 0.0 };
            let fraction = 1.0 - band * f64::from(1.0 - edge.glow);
            let widths = segment.ends.map(|end| (fraction * width_at(end)) as f32);
            self.strokes.extend((ends[0] != ends[1]).then_some(Stroke { ends, widths }));
        }
    }

    /// Lists each stroke in the tiles that it can reach, by tile.
    fn place(&mut self, tiles: &Tiles) {
        let last = tiles.counts.as_ivec2() - 1;
        let tile_of = |pixel: Vec2| ((pixel - tiles.origin) / tiles.size).floor().as_ivec2();
        self.placed.clear();
        for (index, &Stroke { ends: [a, b], widths }) in (0..).zip(&self.strokes) {
            // One more pixel is for the anti-aliasing.
            let reach = widths[0].max(widths[1]) + 1.0;
            let min = tile_of(a.min(b) - reach).max(IVec2::ZERO);
            let max = tile_of(a.max(b) + reach).min(last);
            let all = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
            let reaches = |tile: &IVec2| {
                let middle = tiles.origin + (tile.as_vec2() + 0.5) * tiles.size;
                let along = ((middle - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
                middle.distance(a.lerp(b, along))
                    <= reach + tiles.size * std::f32::consts::FRAC_1_SQRT_2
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
fn band_share(camera: &Camera, Segment { ends: [a, b], normal }: &Segment) -> f64 {
    let to_eye = camera.eye.truncate() - a.midpoint(*b) * camera.eye.w;
    let (on_surface, on_screen) = ((b - a).cross(*normal), (b - a).cross(to_eye));
    on_surface.normalize_or_zero().dot(on_screen.normalize_or_zero()).max(0.0)
}
