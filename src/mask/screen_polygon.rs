//! Convex polygons on the screen, for the flat surfaces that ashfx draws itself.
//!
//! A polygon starts as the whole viewport and is clipped down to its surface. Nothing is ever
//! projected, so corners behind the eye and planes without end need no special care.

use arrayvec::ArrayVec;
use ash::vk;
use glam::{DVec2, DVec3, DVec4, IVec2, Vec4, dvec2, dvec3};

use crate::mesh::edges;
use crate::panel::MAX_CORNERS;
use crate::view::Camera;

/// Each clip adds at most one corner. The most are a piece of a panel, clipped by another.
const CAPACITY: usize = 2 * MAX_CORNERS + 16;

/// A rectangle of whole pixels, which holds `min` but not `max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub const EMPTY: Self = Self { min: IVec2::MAX, max: IVec2::MIN };

    /// The pixels that a view can touch.
    pub fn of_view(camera: &Camera) -> Self {
        let vk::Rect2D { offset, extent } = camera.view.scissor;
        let min = IVec2::new(offset.x, offset.y);
        Self { min, max: min.saturating_add_unsigned([extent.width, extent.height].into()) }
    }

    /// The pixels of the view near some points in normalized device coordinates.
    pub fn around(camera: &Camera, points: impl IntoIterator<Item = DVec2>) -> Self {
        let near = |point: DVec2| {
            let pixel = camera.screen_from_ndc.transform_point3(point.extend(0.0)).truncate();
            // Half a pixel is more than the rasterizer's rounding.
            Self { min: (pixel - 0.5).floor().as_ivec2(), max: (pixel + 0.5).ceil().as_ivec2() }
        };
        points.into_iter().map(near).fold(Self::EMPTY, Self::union).within(Self::of_view(camera))
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    pub fn grown(self, pixels: i32) -> Self {
        Self { min: self.min - pixels, max: self.max + pixels }
    }

    /// Two triangles that cover as much of it as the viewport holds.
    pub fn triangles(self, camera: &Camera) -> [Vec4; 6] {
        let (origin, scale) = (camera.screen_from_ndc.w_axis, camera.screen_from_ndc.diagonal());
        let [min, max] = [self.min, self.max].map(|pixel| {
            let ndc = (pixel.as_dvec2() - dvec2(origin.x, origin.y)) / dvec2(scale.x, scale.y);
            ndc.clamp(DVec2::NEG_ONE, DVec2::ONE).as_vec2()
        });
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y)];
        [0, 1, 2, 0, 2, 3].map(|index| corners[index].extend(0.5).extend(1.0))
    }

    pub fn area(self) -> i64 {
        if self.is_empty() { 0 } else { (self.max - self.min).as_i64vec2().element_product() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn within(self, other: Self) -> Self {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.is_empty() { Self::EMPTY } else { both }
    }
}

impl From<Rect> for vk::Rect2D {
    fn from(Rect { min, max }: Rect) -> Self {
        let [width, height] = max.saturating_sub(min).max(IVec2::ZERO).as_uvec2().into();
        Self { offset: vk::Offset2D { x: min.x, y: min.y }, extent: vk::Extent2D { width, height } }
    }
}

/// A convex part of a plane, in normalized device coordinates.
#[derive(Debug, Clone)]
pub(super) struct ScreenPolygon<'a> {
    camera: &'a Camera,
    corners: ArrayVec<DVec2, CAPACITY>,
    /// The plane's depth, as a linear function of (x, y, 1).
    depth: DVec3,
}

impl<'a> ScreenPolygon<'a> {
    /// The whole viewport, half way through the depth range.
    pub fn viewport(camera: &'a Camera) -> Self {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        Self {
            camera,
            corners: corners.map(DVec2::from).into_iter().collect(),
            depth: DVec3::Z / 2.0,
        }
    }

    /// All of a plane that the viewport looks at, short of the far plane. Seen edge on, it is empty.
    pub fn on_plane(camera: &'a Camera, plane: DVec4) -> Self {
        let clip = camera.relative_from_clip.transpose() * plane;
        let mut polygon =
            Self { depth: dvec3(clip.x, clip.y, clip.w) / -clip.z, ..Self::viewport(camera) };
        if !polygon.depth.is_finite() {
            polygon.corners.clear();
        }
        polygon.clipped([camera.depth_planes()[1]])
    }

    /// The same pixels, on the near plane.
    pub fn on_near_plane(self) -> Self {
        Self { depth: DVec3::Z * f64::from(1.0 - self.camera.depth_order.far()), ..self }
    }

    /// The part on the positive side of every plane.
    pub fn clipped(self, planes: impl IntoIterator<Item = DVec4>) -> Self {
        self.clipped_with_margin(planes, 0.0)
    }

    /// As `clipped`, but each new edge lies `margin` pixels further out.
    pub fn clipped_with_margin(
        mut self,
        planes: impl IntoIterator<Item = DVec4>,
        margin: f64,
    ) -> Self {
        let ndc_per_pixel = self.ndc_per_pixel();
        for plane in planes {
            let clip = self.camera.relative_from_clip.transpose() * plane;
            let mut line = dvec3(clip.x, clip.y, clip.w) + self.depth * clip.z;
            line.z += margin * (line.truncate() * ndc_per_pixel).length();
            self.clip(line);
        }
        self
    }

    /// As `clipped_with_margin`, but the tips of sharp corners move out no further than the edges.
    pub fn grown_to(self, planes: impl IntoIterator<Item = DVec4> + Clone, margin: f64) -> Self {
        let exact = self.clone().clipped(planes.clone());
        let reach = (self.ndc_per_pixel() * margin).abs();
        let mut grown = self.clipped_with_margin(planes, margin);
        for axis in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            let furthest = exact.corners.iter().map(|corner| corner.dot(axis)).fold(-2.0, f64::max);
            grown.clip((-axis).extend(furthest + reach.dot(axis.abs())));
        }
        grown
    }

    fn ndc_per_pixel(&self) -> DVec2 {
        let viewport = self.camera.view.viewport;
        2.0 / dvec2(viewport.width.into(), viewport.height.into())
    }

    /// One step of Sutherland and Hodgman's algorithm.
    fn clip(&mut self, line: DVec3) {
        let side = |corner: DVec2| line.dot(corner.extend(1.0));
        if self.corners.iter().all(|&corner| side(corner) >= 0.0) {
            return;
        }
        let before = self.corners.take();
        for (a, b) in edges(&before) {
            let crosses = (side(a) >= 0.0) != (side(b) >= 0.0);
            let kept = [
                (side(a) >= 0.0).then_some(a),
                crosses.then(|| a.lerp(b, side(a) / (side(a) - side(b)))),
            ];
            // Only rounding on a polygon of no area can add more corners than there is room for.
            let room = self.corners.remaining_capacity();
            self.corners.extend(kept.into_iter().flatten().take(room));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.corners.len() < 3
    }

    pub fn rect(&self) -> Rect {
        Rect::around(self.camera, self.corners.iter().copied())
    }

    /// The polygon as a list of triangles, with depth clamped to the range that is drawn.
    pub fn triangles(self) -> impl Iterator<Item = Vec4> + use<> {
        let Self { corners, depth, .. } = self;
        (2..corners.len()).flat_map(|last| [0, last - 1, last]).map(move |index| {
            let corner = corners[index];
            corner.extend(depth.dot(corner.extend(1.0)).clamp(0.0, 1.0)).extend(1.0).as_vec4()
        })
    }

    /// As `triangles`, but what is nearer than the near plane is drawn on it.
    pub fn clamped_triangles(self) -> impl Iterator<Item = Vec4> + use<> {
        let near = self.camera.depth_planes()[0];
        let too_near = self.clone().clipped([-near]).on_near_plane();
        self.clipped([near]).triangles().chain(too_near.triangles())
    }
}
