//! The errors that a rasterizer may make. A [`Rounding`] is one seeded choice of them all.

use ashfx::glam::{DVec2, DVec3};

/// What is rounded as one. All the triangles of a mesh move together, so that no crack opens
/// between them, but each has an error of its own in depth.
#[derive(Clone, Copy)]
pub enum Part {
    Mesh(usize),
    Triangle(usize, usize),
    /// A face of a thing's cutter.
    Cutter(usize, usize),
    /// The polygons of all the panels in the plane of this one.
    Polygon(usize),
    /// The same, as the masks of their content have them.
    Opening(usize),
    CurvedCap(usize),
}

#[derive(Clone, Copy)]
pub struct Rounding {
    pub seed: u64,
    /// How far a part may be misplaced along each axis, in pixels. That moves the line where two
    /// nearly parallel surfaces meet a long way.
    pub snap: f64,
    /// Where the depth of a flat surface is taken, if not at the sample.
    pub depth_pixel: Option<DVec2>,
    /// The center of the pixel, if it has several samples.
    pub center: Option<DVec2>,
}

impl Rounding {
    pub const NONE: Self = Self { seed: 0, snap: 0.0, depth_pixel: None, center: None };

    /// The depth buffer's errors are not those of the shaders that cut and mask.
    pub fn of_depth(self) -> Self {
        Self { seed: self.seed | 1 << 15, ..self }
    }

    /// A device that misplaces the depth of samples also gives a fragment stage that of a sample, and
    /// not that of the pixel's center.
    pub fn of_fragment(self) -> Self {
        Self { snap: self.snap + if self.depth_pixel.is_some() { 0.5 } else { 0.0 }, ..self }
    }

    /// One of several choices that a device may make either way. With no rounding, each is false.
    pub fn flip(&self, coin: u32) -> bool {
        self.seed >> coin & 1 == 1
    }

    /// How far a part is misplaced: in pixels, along the axes of the world.
    pub fn shift(&self, part: Part) -> DVec3 {
        if self.snap == 0.0 { DVec3::ZERO } else { self.noise(part) * self.snap }
    }

    /// Where the depth of a spherical cap is taken, if not at the sample. A fragment stage writes one
    /// depth for all its samples, which it works out from the pixel's center and its neighbors.
    pub fn curved_cap_pixel(&self, thing: usize) -> Option<DVec2> {
        let reach = 1.0 + self.of_fragment().snap;
        Some(self.center? + self.noise(Part::CurvedCap(thing)).truncate() * reach)
    }

    /// From -1 to 1 on each axis, and often at an end.
    fn noise(&self, part: Part) -> DVec3 {
        let (kind, first, second) = match part {
            Part::Mesh(thing) => (0, thing, 0),
            Part::Triangle(thing, index) => (1, thing, index),
            Part::Cutter(thing, face) => (2, thing, face),
            Part::Polygon(panel) => (3, panel, 0),
            Part::Opening(panel) => (5, panel, 0),
            Part::CurvedCap(thing) => (4, thing, 0),
        };
        let key = self.seed << 48 | kind << 44 | (first as u64) << 28 | second as u64;
        let mut random = fastrand::Rng::with_seed(key.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        DVec3::from([(); 3].map(|()| (random.f64() * 3.0 - 1.5).clamp(-1.0, 1.0)))
    }
}
