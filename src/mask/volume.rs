//! An item's box, and convex volumes cut down to the planes that matter to it.

use glam::{DVec3, DVec4, Vec4};

use super::Item;
use super::screen_polygon::Rect;
use crate::cut::Planes;
use crate::view::Camera;

/// An item's bounds as a slanted box in relative space.
#[derive(Debug, Clone, Copy)]
pub(super) struct ItemBox {
    pub center: DVec3,
    /// From the center to the middles of three faces.
    pub axes: [DVec3; 3],
}

/// Where a box lies, against a plane or a volume.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Inside,
    Across,
    Outside,
}

impl ItemBox {
    pub fn new(item: &Item<'_>, origin: DVec3) -> Self {
        let transform = item.world_from_object.as_dmat4();
        let (min, max) = (item.bounds.min.as_dvec3(), item.bounds.max.as_dvec3());
        let axes = DVec3::AXES.map(|axis| transform.transform_vector3(axis * (max - min) / 2.0));
        Self { center: transform.transform_point3(min.midpoint(max)) - origin, axes }
    }

    /// Inside is the positive side of the plane.
    pub fn side(&self, plane: DVec4) -> Side {
        let middle = plane.dot(self.center.extend(1.0));
        match self.reach(plane.truncate()) {
            reach if middle >= reach => Side::Inside,
            reach if middle < -reach => Side::Outside,
            _ => Side::Across,
        }
    }

    /// Whether the box lies wholly outside one of the planes.
    pub fn misses(&self, planes: impl IntoIterator<Item = DVec4>) -> bool {
        planes.into_iter().any(|plane| self.side(plane) == Side::Outside)
    }

    /// False if a face of one box has the other beyond it. Boxes that only touch do not intersect.
    pub fn may_intersect(&self, other: &Self) -> bool {
        let [this, other] =
            [self, other].map(|b| Self { axes: b.axes.map(|axis| axis * 0.999), ..*b });
        let between = other.center - this.center;
        between.length_squared() <= this.reach(between) + other.reach(between)
            && !this.misses(other.faces())
            && !other.misses(this.faces())
    }

    /// Those of the planes that cross the box, unless they are more than a draw can clip by.
    pub fn planes_across(&self, planes: impl IntoIterator<Item = DVec4>) -> Option<Planes> {
        let mut planes_across = Planes::new();
        for plane in planes.into_iter().filter(|&plane| self.side(plane) == Side::Across) {
            planes_across.try_push(plane / plane.truncate().length()).ok()?;
        }
        Some(planes_across)
    }

    /// How far the box reaches from its center along `direction`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.axes.iter().map(|axis| axis.dot(direction).abs()).sum()
    }

    pub fn corners(&self) -> [DVec3; 8] {
        let sign = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
        std::array::from_fn(|i| {
            self.center + (0..3).map(|a| self.axes[a] * sign(i, a)).sum::<DVec3>()
        })
    }

    /// The planes of the faces, with the box on their positive sides.
    pub fn faces(&self) -> impl Iterator<Item = DVec4> {
        (0..3).flat_map(|axis| {
            let normal = self.axes[(axis + 1) % 3].cross(self.axes[(axis + 2) % 3]);
            [normal, -normal]
                .map(|normal| normal.extend(self.reach(normal) - normal.dot(self.center)))
        })
    }

    /// The pixels that the box may cover.
    pub fn rect(&self, camera: &Camera) -> Rect {
        let project = |corner| camera.clip_from_relative.project_point3(corner).truncate();
        match self.side(camera.depth_planes()[0]) {
            Side::Inside => Rect::around(camera, self.corners().map(project)),
            Side::Across => Rect::of_view(camera),
            Side::Outside => Rect::EMPTY,
        }
    }
}

/// Appends convex volumes to `ashfx_list`.
pub(super) struct VolumeList<'a> {
    camera: &'a Camera,
    list: &'a mut Vec<Vec4>,
    /// Without a box, every plane matters.
    item: Option<&'a ItemBox>,
    first: usize,
    holds_item: bool,
}

impl<'a> VolumeList<'a> {
    pub fn new(camera: &'a Camera, list: &'a mut Vec<Vec4>, item: Option<&'a ItemBox>) -> Self {
        Self { camera, first: list.len(), list, item, holds_item: false }
    }

    /// Adds the intersection of the planes' positive sides, unless it misses the item.
    pub fn add(&mut self, planes: impl IntoIterator<Item = DVec4>) {
        let header = self.list.len();
        self.list.push(Vec4::ZERO);
        for plane in planes {
            match self.item.map_or(Side::Across, |item| item.side(plane)) {
                Side::Inside => {}
                Side::Across => {
                    self.list.push(self.camera.screen_plane(plane).normalize().as_vec4())
                }
                Side::Outside => return self.list.truncate(header),
            }
        }
        let count = self.list.len() - header - 1;
        self.list[header].x = count as f32;
        self.holds_item |= count == 0;
    }

    /// The range of the volumes in the list, even if one holds the whole item.
    pub fn range(self) -> [u32; 2] {
        let range = [self.first, self.list.len()].map(|place| place as u32);
        if range[0] == range[1] { [0; 2] } else { range }
    }

    /// Where the item lies against the union of the volumes, and their range in the list. The range
    /// is empty unless the item lies across them.
    pub fn finish(self) -> (Side, [u32; 2]) {
        if self.holds_item {
            self.list.truncate(self.first);
            (Side::Inside, [0; 2])
        } else if self.list.len() == self.first {
            (Side::Outside, [0; 2])
        } else {
            (Side::Across, self.range())
        }
    }
}
