//! Divides triangles that are so long that they would leave most of an atlas empty.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::{Geometry, GeometryDesc, Origin, edges};

/// A mesh is divided if it has an edge longer than `TOO_LONG`, into edges no longer than `SHORT`. Both are
/// multiples of the square root of the mesh's area.
const TOO_LONG: f64 = 4.0;
const SHORT: f64 = 0.25;
/// About the most vertices that are added. Past that, the edges are left longer.
const MOST_ADDED: f64 = 65_536.0;

/// A mesh with the same surface as another, in more triangles. See [`Atlas::subdivide`](super::Atlas::subdivide).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Subdivision {
    /// It has the original's vertices, followed by new ones.
    pub geometry: Geometry,
    /// For each triangle, the original's triangle that it is part of. They ascend.
    pub sources: Vec<u32>,
    /// For each vertex, where on the original it lies.
    pub origins: Vec<Origin>,
}

pub(super) fn subdivide(original: &Geometry, scale: Vec3) -> Option<Subdivision> {
    let scaled = |vertex: u32| original.positions()[vertex as usize].as_dvec3() * scale.as_dvec3();
    let length = |(from, to): (u32, u32)| scaled(from).distance(scaled(to));
    let lengths = || original.triangles().iter().flat_map(|corners| edges(corners)).map(length);
    let side = super::area(original, scale).sqrt();
    // Short triangles can still make up a chart that only the scale makes long.
    let slenderness = |scale: Vec3| {
        (original.bounds().size() * scale).as_dvec3().length() / super::area(original, scale).sqrt()
    };
    let is_stretched = || slenderness(scale) > TOO_LONG.max(2.0 * slenderness(Vec3::ONE));
    if side == 0.0 || !(lengths().any(|length| length > TOO_LONG * side) || is_stretched()) {
        return None;
    }
    let long: f64 = lengths().filter(|&length| length > SHORT * side).sum();
    let short = (SHORT * side).max(long / MOST_ADDED);

    let count = original.positions().len() as u32;
    let mut origins: Vec<Origin> = (0..count).map(Origin::at_vertex).collect();
    let mut added = FxHashMap::default();
    // The vertices along an edge, except its last. Both its triangles get the same positions.
    let mut along = |(from, to): (u32, u32)| {
        let [start, end] = [from, to].map(|vertex| original.welded()[vertex as usize]);
        let steps = (length((start, end)) / short).ceil().max(1.0) as u32;
        let [a, b] = if start < end { [from, to] } else { [to, from] };
        let first = *added.entry([a, b]).or_insert_with(|| {
            let at = |step| {
                Origin::at_vertex(a).toward(Origin::at_vertex(b), step as f32 / steps as f32)
            };
            origins.extend((1..steps).map(at));
            origins.len() as u32 + 1 - steps
        });
        let step = |step| if start < end { first + step - 1 } else { first + steps - 1 - step };
        let point = |k| scaled(from).lerp(scaled(to), f64::from(k) / f64::from(steps));
        (0..steps).map(|k| (if k == 0 { from } else { step(k) }, point(k))).collect::<Vec<_>>()
    };

    let (mut triangles, mut sources) = (Vec::new(), Vec::new());
    for (source, &(mut corners)) in (0..).zip(original.triangles()) {
        let sides = DVec3::from([0, 1, 2].map(|k| length((corners[k], corners[(k + 1) % 3]))));
        if sides.max_element() <= 0.5 * short {
            triangles.push(corners);
        } else {
            corners.rotate_left(sides.max_position());
            let outline: Vec<_> = edges(&corners).flat_map(&mut along).collect();
            zip(&outline, scaled(corners[1]) - scaled(corners[0]), corners[1], &mut triangles);
        }
        sources.resize(triangles.len(), source);
    }

    let desc = GeometryDesc {
        positions: origins.iter().map(|it| it.blend(original.positions())).collect(),
        triangles,
        normals: Some(origins.iter().map(|it| it.blend(original.normals())).collect()),
        uvs: original.uvs().map(|uvs| origins.iter().map(|it| it.blend(uvs)).collect()),
        colors: original.colors().map(|all| origins.iter().map(|it| it.blend(all)).collect()),
    };
    // A mesh that would pass a limit stays as it is.
    let geometry = original.refined(desc, origins[count as usize..].iter().copied(), scale).ok()?;
    Some(Subdivision { geometry, sources, origins })
}

/// Fills a triangle's outline with a strip. The outline starts with the longest side, which runs
/// along `direction` to the vertex `tip`.
fn zip(outline: &[(u32, DVec3)], direction: DVec3, tip: u32, triangles: &mut Vec<[u32; 3]>) {
    let vertex = |at: usize| outline[at].0;
    let (mut low, mut high) = (1, outline.len() - 1);
    triangles.push([vertex(0), vertex(low), vertex(high)]);
    while high - low > 1 {
        // Three vertices of one side would make a triangle with no area, so the tip comes last.
        let is_low_behind = (outline[low + 1].1 - outline[high - 1].1).dot(direction) < 0.0;
        let is_last = high - low == 2;
        if is_last || vertex(low + 1) != tip && (is_low_behind || vertex(high - 1) == tip) {
            triangles.push([vertex(low), vertex(low + 1), vertex(high)]);
            low += 1;
        } else {
            triangles.push([vertex(low), vertex(high - 1), vertex(high)]);
            high -= 1;
        }
    }
}
