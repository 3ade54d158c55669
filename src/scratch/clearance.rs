//! How far a filter can reach from each place in a wear map without leaving the surface.
//!
//! Far from the eye, `ashfx/scratch.glsl` averages all the texels under a pixel. Texels beyond the border of a chart are
//! never rubbed, or belong to another chart, and would show as seams. So the filter stops at the *clearance*, which the
//! wear map's image holds in place of a second mip level. It never changes.

use glam::UVec2;

use super::mapped_mesh::MappedMesh;
use super::weights::Weights;

/// For each cell of 2 by 2 texels, row by row: how many steps to a neighbor, diagonal ones too, lead to the nearest
/// cell that is not wholly on the surface. The edge of the image is no border, since samplers clamp there.
pub(super) fn clearances(mesh: &MappedMesh, weights: &Weights) -> Vec<u8> {
    let side = (mesh.side / 2).max(1);
    let has_surface = |texel: UVec2| weights.texels[mesh.index(texel)] > 0;
    let cell = |index: u32| {
        let first = 2 * UVec2::new(index % side, index / side);
        let texels = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|offset| first + offset);
        if texels.into_iter().all(has_surface) { u8::MAX } else { 0 }
    };
    let mut cells: Vec<u8> = (0..side * side).map(cell).collect();
    // A distance transform: one sweep from the top left, and one from the bottom right.
    for _ in 0..2 {
        sweep(&mut cells, side as usize);
        cells.reverse();
    }
    cells
}

/// Lowers each cell to one more than the least of its neighbors above and to the left.
fn sweep(cells: &mut [u8], side: usize) {
    let mut above: &[u8] = &[];
    for row in cells.chunks_exact_mut(side) {
        let mut left = u8::MAX;
        for (x, cell) in row.iter_mut().enumerate() {
            let neighbors = above.get(x.saturating_sub(1)..(x + 2).min(side)).unwrap_or_default();
            let least = neighbors.iter().fold(left, |least, &it| least.min(it));
            *cell = least.saturating_add(1).min(*cell);
            left = *cell;
        }
        above = row;
    }
}
