//! A brush's mark on one triangle, as a rectangle to draw into the wear map.
//!
//! The fragment stage works out the point of the surface behind each texel, so a brush is round in
//! the world under any mapping, and crosses seams as if they were not there.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, Vec2, Vec4};

use super::line::{Posed, Segment};
use super::mapped_mesh::{MappedMesh, MappedTriangle};
use super::polygon::Polygon;
use super::tiles::Rect;

/// How far a mark spreads past its triangle, in texels: to each texel that filtering can read, even
/// once a rasterizer has rounded its corners to sixteenths. Another chart's texels start at 1.5.
const GUTTER: f64 = 1.125;

/// The instance attributes of `scratch/brush.vert`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    pub brush_from_corner: [Vec4; 3],
    pub edges_from_corner: [Vec4; 3],
    /// The least x and y, then the greatest, in texels.
    pub bounds: Vec4,
    pub shape: Vec4,
    pub texel_from_corner: [Vec2; 3],
    pub stamp: [u32; 2],
}

impl Quad {
    /// Raises or lowers a rectangle of the wear map by `steps`.
    pub fn shift(rect: Rect, steps: u8) -> Self {
        let (min, max) = (rect.min.as_vec2(), (rect.min + rect.size).as_vec2());
        let half = 0.5 * (max - min);
        Self {
            texel_from_corner: [half * Vec2::X, half * Vec2::Y, min + half],
            bounds: (min, max).into(),
            shape: Vec4::X * f32::from(steps) / 255.0,
            ..Self::zeroed()
        }
    }

    /// Gives the quad of each triangle that a segment marks. `posed` is [`Line::posed`](super::line::Line).
    pub fn each(
        mesh: &MappedMesh,
        segment: &Segment,
        posed: &[Posed],
        mut visit: impl FnMut(Self),
    ) {
        let mut mark = |Posed { triangle, corners, is_mirrored }| {
            let mapped = mesh.triangle_at(triangle, corners).mirrored_if(is_mirrored);
            Self::new(mesh, segment, &mapped).into_iter().for_each(&mut visit);
        };
        match &segment.posed {
            Some(range) => posed[range.clone()].iter().copied().for_each(mark),
            None => mesh.visit(None, &segment.volume, |triangle, corners| {
                mark(Posed { triangle, corners, is_mirrored: false })
            }),
        }
    }

    fn new(mesh: &MappedMesh, segment: &Segment, mapped: &MappedTriangle) -> Option<Self> {
        let corners = mapped.in_brush(&segment.volume);
        if !segment.is_on_side_of(mapped) {
            return None;
        }
        let far = DVec3::ONE + DVec3::X * f64::from(segment.volume.length);
        let mark = Polygon::in_wear_map(mapped, mesh.side)
            .within(corners, DVec3::NEG_ONE, far)
            .projected(mapped)?;

        let extent = |axis: DVec2| {
            let (min, max) = (mark.corners().iter().map(|corner| corner.dot(axis)))
                .fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), at| {
                    (min.min(at), max.max(at))
                });
            let gutter = GUTTER * axis.abs().element_sum();
            (min - gutter, max + gutter)
        };
        let sides = mark.edges().map(|(from, to)| to - from);
        let along = sides
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?
            .try_normalize()?;
        let [(u0, u1), (v0, v1), (x0, x1), (y0, y1)] =
            [along, along.perp(), DVec2::X, DVec2::Y].map(extent);
        let texel_from_corner = [
            (along * (u1 - u0) / 2.0).extend(0.0),
            (along.perp() * (v1 - v0) / 2.0).extend(0.0),
            (along * u0.midpoint(u1) + along.perp() * v0.midpoint(v1)).extend(1.0),
        ];

        // From a texel to its barycentric weights over w (Olano and Greer, "Triangle Scan Conversion
        // using 2D Homogeneous Coordinates", 1997). Each row is also the equation of an edge.
        let weights_from_texel = mapped.to_texels.inverse();
        let per_gutter = DVec3::recip(
            GUTTER * (weights_from_texel.x_axis.abs() + weights_from_texel.y_axis.abs()),
        );
        let weights = texel_from_corner.map(|column| weights_from_texel * column);
        let mut edges = weights.map(|weights| weights * per_gutter);
        edges[2] += 1.0;
        let unit = weights.iter().map(|weights| weights.element_sum().abs()).sum::<f64>();
        let in_brush = |weights: DVec3| {
            (DMat3::mul_vec3(&corners, weights).extend(weights.element_sum()) / unit).as_vec4()
        };
        let quad = Self {
            brush_from_corner: weights.map(in_brush),
            edges_from_corner: edges.map(|edges| edges.as_vec3().extend(0.0)),
            bounds: glam::dvec4(x0, y0, x1, y1).as_vec4(),
            shape: Vec4::new(
                segment.volume.length,
                segment.radii[0],
                segment.radii[1],
                segment.softness,
            ),
            texel_from_corner: texel_from_corner.map(|column| column.truncate().as_vec2()),
            stamp: [0; 2],
        };
        quad.brush_from_corner.iter().all(|column| column.is_finite()).then_some(quad)
    }

    /// The corners of the rectangle, in texels.
    pub fn corners(&self) -> [DVec2; 4] {
        let [u, v, center] = self.texel_from_corner.map(|column| column.as_dvec2());
        [center - u - v, center + u - v, center + u + v, center - u + v]
    }
}
