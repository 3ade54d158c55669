//! A card is a panel as one view sees it.

use std::ops::Range;

use glam::DVec4;

use super::polygon::Rect;
use crate::Camera;
use crate::panel::Outline;

#[derive(Debug)]
pub(super) struct Card {
    pub outline: Outline,
    /// The panel's plane, positive in front. Content that lies exactly on it counts as behind.
    pub plane: DVec4,
    /// Whether content can be seen through the frame: the eye is in front, and looks at it.
    pub open: bool,
    /// A range of [`Cards::cones`].
    pub cones: Range<usize>,
    /// A range of [`Cards::covers`].
    pub covers: Range<usize>,
    pub rect: Rect,
    /// The frame at its own depth.
    pub vertices: Range<u32>,
    /// The frame on the far plane, if it is open.
    pub far_vertices: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Cards {
    pub all: Vec<Card>,
    /// The side planes of every cone.
    pub sides: Vec<DVec4>,
    /// For each convex piece of each card, the lines of sight through it: a range of `sides`.
    pub cones: Vec<Range<usize>>,
    /// For each card, the cones of other cards that hide some of it, each with the plane
    /// through the eye on whose positive side that other card is the nearer.
    pub covers: Vec<(usize, DVec4)>,
}

impl Cards {
    pub fn clear(&mut self) {
        self.all.clear();
        self.sides.clear();
        self.cones.clear();
        self.covers.clear();
    }

    pub fn cone(&self, index: usize) -> impl Iterator<Item = DVec4> + Clone {
        self.sides[self.cones[index].clone()].iter().copied()
    }

    pub fn cones(&self, card: &Card) -> impl Iterator<Item = impl Iterator<Item = DVec4> + Clone> {
        card.cones.clone().map(|index| self.cone(index))
    }

    /// The volumes in which nearer panels hide what is seen through this one.
    pub fn covers(&self, card: &Card) -> impl Iterator<Item = impl Iterator<Item = DVec4>> {
        self.covers[card.covers.clone()]
            .iter()
            .map(|&(cone, nearer)| self.cone(cone).chain([nearer]))
    }
}

impl Card {
    /// Whether both lie in one plane, facing the same way or back to back.
    pub fn shares_plane_with(&self, other: &Self) -> bool {
        let (this, other) = (&self.outline, &other.outline);
        let apart = other.center - this.center;
        let scale = this.size.length() + apart.length() + this.center.length() / 64.0;
        this.normal.cross(other.normal).length() < 1e-4
            && apart.dot(this.normal).abs() < 1e-5 * scale
    }

    pub fn is_on_page_with(&self, other: &Self) -> bool {
        self.outline.normal.dot(other.outline.normal) > 0.0 && self.shares_plane_with(other)
    }
}

/// The plane through the eye on whose positive side lines of sight meet `first` before `second`.
pub(super) fn nearer(camera: &Camera, first: DVec4, second: DVec4) -> DVec4 {
    second / second.dot(camera.eye) - first / first.dot(camera.eye)
}
