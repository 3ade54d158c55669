//! Packs charts into a square, as densely as gutters for mip levels allow.

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::charts::Charts;
use crate::mesh::Geometry;

/// The room around each chart, in texels.
#[derive(Clone, Copy)]
struct Spacing {
    /// Its rectangle starts and ends on multiples of this, so no coarser texel holds two charts.
    cell: u32,
    gutter: f64,
}

/// From roomy to tight. They leave room for three, three, two and one mip level.
const SPACINGS: [Spacing; 4] = [
    Spacing { cell: 8, gutter: 3.0 },
    Spacing { cell: 4, gutter: 3.0 },
    Spacing { cell: 2, gutter: 2.0 },
    Spacing { cell: 1, gutter: 1.0 },
];
/// A roomier spacing is taken if it keeps this fraction of the tightest one's texels per unit.
const MIN_DENSITY: f64 = 0.7;
/// Keeps the rounding of UVs out of the gutter, in texels.
const MARGIN: f64 = 1.0 / 32.0;
const BISECTIONS: u32 = 12;

struct Packing {
    /// Texels per unit of length.
    density: f64,
    /// The middle of each chart, in texels.
    centers: Vec<DVec2>,
}

/// The atlas coordinates of each vertex of a mesh that is split along `charts`, if they fit.
pub(super) fn uvs(
    geometry: &Geometry,
    charts: &Charts,
    resolution: u32,
    scale: Vec3,
) -> Option<Vec<Vec2>> {
    let center = geometry.bounds().center().as_dvec3();
    let stretched = |axis| axis * glam::DVec3::length(axis * scale.as_dvec3());
    let axes: Vec<_> = charts.axes.iter().map(|axes| axes.map(stretched)).collect();
    let mut points = vec![(0, DVec2::ZERO); geometry.positions().len()];
    let mut bounds = vec![(DVec2::INFINITY, DVec2::NEG_INFINITY); axes.len()];
    for (triangle, &chart) in geometry.triangles().iter().zip(&charts.of_triangle) {
        let chart = chart as usize;
        for &vertex in triangle {
            let position = geometry.positions()[vertex as usize].as_dvec3() - center;
            let point = DVec2::from(axes[chart].map(|axis| axis.dot(position)));
            points[vertex as usize] = (chart, point);
            bounds[chart] = (bounds[chart].0.min(point), bounds[chart].1.max(point));
        }
    }

    let sizes: Vec<DVec2> = bounds.iter().map(|&(min, max)| max - min).collect();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].y.total_cmp(&sizes[a].y));
    let densest = |spacing| densest(&sizes, &order, resolution, spacing);
    let [roomy @ .., tight] = SPACINGS;
    let tight = densest(tight)?;
    let enough = MIN_DENSITY * tight.density;
    let packing = roomy.into_iter().filter_map(densest).find(|packing| packing.density >= enough);
    let Packing { density, centers } = packing.unwrap_or(tight);

    let place = |&(chart, point): &(usize, DVec2)| {
        let texel = centers[chart] + (point - bounds[chart].0.midpoint(bounds[chart].1)) * density;
        (texel / f64::from(resolution)).as_vec2().clamp(Vec2::ZERO, Vec2::ONE)
    };
    Some(points.iter().map(place).collect())
}

/// Bisects for the greatest density at which the charts fit.
fn densest(sizes: &[DVec2], order: &[usize], resolution: u32, spacing: Spacing) -> Option<Packing> {
    let area: f64 = sizes.iter().map(|size| size.x * size.y).sum();
    let longest = sizes.iter().fold(1e-30, |longest, size| size.max_element().max(longest));
    let mut too_dense = f64::from(resolution) / area.sqrt().max(longest);
    let mut best: Option<Packing> = None;
    for _ in 0..BISECTIONS {
        let density = best.as_ref().map_or(0.0, |best| best.density).midpoint(too_dense);
        match place(sizes, order, resolution, spacing, density) {
            Some(centers) => best = Some(Packing { density, centers }),
            None => too_dense = density,
        }
    }
    best
}

/// Skyline packing: puts each chart's rectangle, in `order`, as low as it fits on top of those before it. Returns
/// their centers in texels, if all fit.
fn place(
    sizes: &[DVec2],
    order: &[usize],
    resolution: u32,
    spacing: Spacing,
    density: f64,
) -> Option<Vec<DVec2>> {
    let (side, cell) = (resolution / spacing.cell, f64::from(spacing.cell));
    // The left end of each horizontal segment, in cells.
    let mut skyline = vec![UVec2::ZERO];
    let mut centers = vec![DVec2::ZERO; sizes.len()];
    for &chart in order {
        let size =
            ((sizes[chart] * density + 2.0 * spacing.gutter + MARGIN) / cell).ceil().as_uvec2();
        let mut lowest: Option<(usize, usize, u32)> = None;
        for (first, start) in skyline.iter().enumerate() {
            if start.x + size.x > side || lowest.is_some_and(|(.., y)| start.y >= y) {
                continue;
            }
            let under = skyline[first..].iter().take_while(|segment| segment.x < start.x + size.x);
            let (count, y) =
                under.fold((0, 0), |(count, y), segment| (count + 1, segment.y.max(y)));
            if lowest.is_none_or(|(.., lowest)| y < lowest) {
                lowest = Some((first, first + count, y));
            }
        }
        let (first, end, y) = lowest.filter(|&(.., y)| y + size.y <= side)?;
        let corner = UVec2::new(skyline[first].x, y);
        let right = corner.x + size.x;
        let is_flush = skyline.get(end).map_or(side, |segment| segment.x) == right;
        let rest = (!is_flush).then_some(UVec2::new(right, skyline[end - 1].y));
        skyline.splice(first..end, [corner.with_y(y + size.y)].into_iter().chain(rest));
        skyline.dedup_by_key(|segment| segment.y);
        centers[chart] = (corner.as_dvec2() + 0.5 * size.as_dvec2()) * cell;
    }
    Some(centers)
}
