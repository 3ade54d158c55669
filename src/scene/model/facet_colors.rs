//! The colors of a binary STL file, which has two spare bytes for each facet.
//!
//! Two conventions put five bits of each channel there. In Materialise's, the header has `COLOR=` and a
//! color for the whole, red is lowest, and the top bit says to use the header's color. In VisCAM's, blue
//! is lowest, and the top bit says that the facet has a color.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::BaseColor;
use super::builder::Builder;
use crate::mesh::GeometryDesc;
use crate::scene::color::linear_from_srgb;

const MARKER: &[u8] = b"COLOR=";
const TOP_BIT: u16 = 1 << 15;

/// Colors the submesh's vertices, or returns the material of a submesh that has one color throughout.
pub(super) fn apply(
    header: &[u8],
    attributes: &[u16],
    submesh: &mut GeometryDesc,
    builder: &mut Builder,
) -> Option<usize> {
    let after_marker = memchr::memmem::find(header, MARKER).map(|at| &header[at + MARKER.len()..]);
    let whole = after_marker.and_then(<[u8]>::first_chunk);
    let whole = whole.map(|rgb: &[u8; 3]| Vec3::from(rgb.map(f32::from)) / 255.0);
    // Many programs write the header's color and leave the facets at zero, which would be black.
    let is_blank = attributes.iter().all(|&attribute| attribute == 0);
    let color = |attribute: u16| {
        let channels =
            |shifts: [u16; 3]| Vec3::from(shifts.map(|by| f32::from(attribute >> by & 31))) / 31.0;
        match (whole, attribute & TOP_BIT != 0) {
            (Some(_), false) if !is_blank => Some(channels([0, 5, 10])),
            (None, true) => Some(channels([10, 5, 0])),
            _ => whole,
        }
    };
    let linear = |color: Vec3| linear_from_srgb(color).extend(1.0);
    let first = color(*attributes.first()?);
    if attributes.iter().all(|&attribute| color(attribute) == first) {
        let base_color = BaseColor { color: linear(first?), ..BaseColor::default() };
        return Some(builder.add_material(base_color, Default::default()));
    }
    if !builder.is_legacy {
        split(submesh, attributes, |attribute| color(attribute).map_or(Vec4::ONE, linear));
    }
    None
}

/// Gives each vertex a copy for each color around it.
fn split(submesh: &mut GeometryDesc, attributes: &[u16], color: impl Fn(u16) -> Vec4) {
    let shared = std::mem::take(&mut submesh.positions);
    let (mut copies, mut colors) = (FxHashMap::default(), Vec::new());
    for (triangle, &attribute) in submesh.triangles.iter_mut().zip(attributes) {
        for vertex in triangle {
            *vertex = *copies.entry((*vertex, attribute)).or_insert_with(|| {
                submesh.positions.push(shared[*vertex as usize]);
                colors.push(color(attribute));
                colors.len() as u32 - 1
            });
        }
    }
    submesh.colors = Some(colors);
}
