//! The `[object.replacement]` table.

use super::table::table;
use crate::Result;
use crate::error::ensure;

table! {
    /// How a model is placed when it replaces the object. See [`Scene::replace_mesh`](super::Scene::replace_mesh).
    #[derive(Copy)]
    pub struct Replacement {
        /// One corner of the rectangle of the camera's picture that the model fills. The picture's middle
        /// is 0, and its top is 1.
        pub bottom_left: [f32; 2] = [-0.8; 2],
        /// The opposite corner.
        pub top_right: [f32; 2] = [0.8; 2],
        /// Limits the model's base: its lowest tenth stays within this distance of its position, sideways.
        pub radius: Option<f32> = None,
        /// A model that lies flat is turned by this much about its X axis, so that its top shows.
        pub tilt: f32 = 0.0,
    }
}

impl Replacement {
    pub(in crate::scene) fn check(&self) -> Result<()> {
        let ([left, bottom], [right, top]) = (self.bottom_left, self.top_right);
        ensure!(left < right && bottom < top, "`bottom_left` is not below and left of `top_right`");
        ensure!(self.radius.is_none_or(|radius| radius > 0.0), "`radius` is not above zero");
        Ok(())
    }
}
