//! The shards on the CPU, in double precision, triangulated by an independent library.

use glam::{DVec2, IVec2};
use spade::{DelaunayTriangulation, HasPosition, Point2, PositionInTriangulation, Triangulation};

struct Site {
    at: DVec2,
    hash: u32,
}

impl Site {
    fn new(cell: IVec2, angle: f64) -> Self {
        let key = (cell.x as u32)
            .wrapping_mul(0x9E37_79B1)
            .wrapping_add((cell.y as u32).wrapping_mul(0x85EB_CA77))
            .wrapping_add(0x68E3_1DA4);
        let hash = (key ^ (key >> 15)).wrapping_mul(key);
        let h = DVec2::new(f64::from(hash & 0xffff), f64::from(hash >> 16)) / 65_536.0;
        let offset = 0.25 * DVec2::new((h.y * angle).sin(), (h.x * angle).cos());
        Self { at: cell.as_dvec2() + 0.5 + offset, hash }
    }
}

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.at.to_array().into()
    }
}

/// The triangle under a point.
pub struct Shard {
    pub value: f32,
    /// The distance to its nearest edge, in cells.
    pub to_edge: f64,
    /// The distance to its nearest corner, in cells.
    pub to_corner: f64,
}

/// The Delaunay triangulation of a square patch of cells.
pub struct Patch(DelaunayTriangulation<Site>);

impl Patch {
    /// Covers every point up to `reach` cells from `center` along either axis.
    pub fn new(center: DVec2, reach: i32, angle: f32) -> Self {
        let steps = -reach - 3..=reach + 3;
        let cells = steps.clone().flat_map(|x| steps.clone().map(move |y| IVec2::new(x, y)));
        let sites = cells.map(|step| Site::new(center.as_ivec2() + step, angle.into()));
        Self(DelaunayTriangulation::bulk_load(sites.collect()).unwrap())
    }

    /// The shard at `p`, unless `p` is exactly on an edge, or a fourth site is so near the
    /// triangle's circle that single precision may split their quad the other way.
    pub fn at(&self, p: DVec2) -> Option<Shard> {
        let PositionInTriangulation::OnFace(face) = self.0.locate(p.to_array().into()) else {
            return None;
        };
        let face = self.0.face(face);
        let center = DVec2::from_array(face.circumcenter().into());
        let sites = face.vertices().map(|vertex| (vertex.data().at, vertex.data().hash));
        let radius = center.distance(sites[0].0);
        let fourth = face.adjacent_edges().map(|edge| edge.rev().opposite_vertex().unwrap());
        if fourth.iter().any(|site| center.distance(site.data().at) < radius + 2e-4) {
            return None;
        }
        let sum = sites.iter().fold(0, |sum: u32, site| sum.wrapping_add(site.1));
        let to_edge =
            |i: usize| (sites[(i + 1) % 3].0 - sites[i].0).normalize().perp_dot(p - sites[i].0);
        Some(Shard {
            value: (sum >> 8) as f32 / 16_777_216.0,
            to_edge: (0..3).map(to_edge).fold(f64::MAX, f64::min),
            to_corner: sites.iter().map(|site| site.0.distance(p)).fold(f64::MAX, f64::min),
        })
    }

    /// The corner of a shard near `p`.
    pub fn corner_near(&self, p: DVec2) -> DVec2 {
        self.0.nearest_neighbor(p.to_array().into()).unwrap().data().at
    }
}
