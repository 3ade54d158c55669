//! The `[object.slice]` table.

use std::path::PathBuf;

use super::table::table;
use super::{Axis, CapColor, Cut, Hatch, Xyz};
use crate::error::{check_non_negative, ensure};
use crate::scene::MAX_SLICE_PLANES;
use crate::{Error, Result};

table! {
    /// Planes that slice an object into pieces.
    pub struct Slice {
        /// The planes, in world space.
        pub planes: Vec<SlicePlane> = Vec::new(),
        /// When a plane with no time of its own slices.
        pub time: f64 = 0.0,
        /// How far each piece moves from each plane.
        pub apart: f32 = 0.0,
        /// The time that it takes to get there.
        pub drift: f32 = 0.0,
        /// The color of the new faces. By default, that of their part.
        pub cap: Option<CapColor> = None,
        /// An image that multiplies it.
        pub cap_texture: Option<PathBuf> = None,
        /// The size of one repeat of that image.
        pub cap_texture_size: f32 = Cut::default().cap_texture_size,
        /// Parallel lines on the new faces.
        pub hatch: Option<Hatch> = None,
        /// How many of the planes had sliced the object when its `saved` paint was saved.
        pub baked: u32 = 0,
    }
}

table! {
    /// A plane that slices.
    #[derive(Copy)]
    pub struct SlicePlane {
        /// Any point on it.
        pub point: Xyz,
        /// Its normal.
        pub normal: Xyz,
        /// When it slices, in place of the slice's `time`.
        pub time: Option<f64> = None,
    }
}

impl Slice {
    /// Each plane with its time, in the order in which they slice.
    pub(in crate::scene) fn in_order(&self) -> Vec<(f64, SlicePlane)> {
        let mut all: Vec<_> =
            self.planes.iter().map(|&plane| (plane.time.unwrap_or(self.time), plane)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all
    }

    /// A cut with the same cap keys, so that the new faces are shaded as a cut's cap is.
    pub(in crate::scene) fn as_cut(&self) -> Cut {
        let Self { cap, cap_texture, cap_texture_size, hatch, .. } = self.clone();
        let cap = cap.or(cap_texture.is_none().then_some(CapColor::Part));
        Cut { axis: Some(Axis::X), cap, cap_texture, cap_texture_size, hatch, ..Cut::default() }
    }

    pub(in crate::scene) fn check(&self) -> Result<()> {
        Error::check_limit("the number of `planes`", self.planes.len() as u64, MAX_SLICE_PLANES)?;
        check_non_negative("`apart`", self.apart)?;
        check_non_negative("`drift`", self.drift)?;
        for (number, SlicePlane { point, normal, time }) in (1..).zip(&self.planes) {
            let is_finite = point.iter().chain(normal).all(|it| it.is_finite());
            ensure!(
                is_finite && time.unwrap_or(self.time).is_finite(),
                "plane {number} is not finite"
            );
            ensure!(*normal != [0.0; 3], "plane {number} has no normal");
        }
        Ok(())
    }
}
