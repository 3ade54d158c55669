//! The `[object.toon]` and `[object.outline]` tables.

use super::Color;
use super::table::table;
use crate::surface;

table! {
    /// The look of the `toon` material.
    #[derive(Copy)]
    pub struct Toon {
        /// The number of tones from shade to full light.
        pub bands: u32 = surface::Toon::default().bands,
        /// The distance from dot to dot in the shade, in pixels. With 0 there are none.
        pub halftone: f32 = surface::Toon::default().halftone,
    }
}

table! {
    /// A line around an object, and along its creases and cuts.
    #[derive(Copy)]
    pub struct Outline {
        /// Its width in pixels.
        pub width: f32 = surface::Outline::default().width,
        /// Its color.
        pub color: Color = Color::from_linear(surface::Outline::default().color),
        /// The least angle at which an edge has a line. At 180 none has.
        pub crease: f32 = surface::Outline::default().crease.to_degrees().round(),
    }
}

impl From<Toon> for surface::Toon {
    fn from(Toon { bands, halftone }: Toon) -> Self {
        Self { bands, halftone }
    }
}

impl From<Outline> for surface::Outline {
    fn from(Outline { width, color, crease }: Outline) -> Self {
        Self { width, color: color.linear(), crease: crease.to_radians() }
    }
}
