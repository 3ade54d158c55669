//! The connected parts of a split mesh, and which of them hold together as one piece.

use glam::Vec3;

use super::contact::Contacts;
use super::split::{Kind, Split};
use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::solid::measure;
use crate::mesh::topology::{NONE, Sets, group_by};

/// Faces that are connected. Unless they are a sheet, they are closed.
pub(super) struct Part {
    pub faces: Vec<u32>,
    pub is_in_front: bool,
    /// As in [`Node::shell`](super::split::Node::shell).
    pub shell: u32,
    pub bounds: Bounds,
    /// Negative if it faces inward. It means nothing for a sheet.
    pub volume: f64,
    /// The part that it hollows.
    pub cavity_of: Option<u32>,
    /// The first part of its piece.
    pub piece: u32,
}

impl Part {
    pub fn is_sheet(&self) -> bool {
        self.shell == NONE
    }

    /// Whether it is closed and faces inward, but has no matter around it. A shell that passes
    /// through itself has such lobes, and a slice can part them from the rest.
    pub fn is_inside_out(&self) -> bool {
        !self.is_sheet() && self.volume < 0.0 && self.cavity_of.is_none()
    }
}

/// Parts touch if they are within `tolerance` of each other.
pub(super) fn parts(split: &Split<'_>, tolerance: f64) -> Vec<Part> {
    let mut parts = connected(split);
    let tree = BoxTree::new(parts.iter().map(|part| part.bounds));
    let contacts = Contacts::new(split, &parts, tolerance);
    let neighbors = |part: &Part| {
        let mut found = Vec::new();
        tree.for_each(part.bounds.grown(tolerance as f32), |other| found.push(other as usize));
        found.retain(|&other| parts[other].is_in_front == part.is_in_front);
        found
    };

    let mut pieces = Sets::new(parts.len());
    let mut cavity_of = vec![None; parts.len()];
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_inside_out()) {
        let mut outers = neighbors(part);
        outers.retain(|&it| parts[it].shell == part.shell && parts[it].volume > -part.volume);
        outers.sort_by(|&a, &b| parts[a].volume.total_cmp(&parts[b].volume));
        let around = outers.iter().find(|&&outer| contacts.encloses(outer, index));
        cavity_of[index] = around.or(outers.last()).map(|&outer| outer as u32);
        cavity_of[index].inspect(|&outer| pieces.join(index as u32, outer));
    }

    for (index, part) in parts.iter().enumerate() {
        let near = neighbors(part);
        let is_in_matter = |outer: usize| {
            let mut cavities = near.iter().filter(|&&it| cavity_of[it] == Some(outer as u32));
            (!parts[outer].is_sheet() && cavity_of[outer].is_none())
                && contacts.encloses(outer, index)
                && !cavities.any(|&cavity| contacts.encloses(cavity, index))
        };
        // The parts of one shell were severed, even if they still touch.
        for &other in near.iter().filter(|&&it| part.is_sheet() || parts[it].shell != part.shell) {
            if pieces.root(index as u32) != pieces.root(other as u32)
                && (is_in_matter(other) || other > index && contacts.touch(index, other))
            {
                pieces.join(index as u32, other as u32);
            }
        }
    }
    for ((part, cavity_of), piece) in parts.iter_mut().zip(cavity_of).zip(pieces.into_roots()) {
        (part.cavity_of, part.piece) = (cavity_of, piece);
    }
    parts
}

fn connected(split: &Split<'_>) -> Vec<Part> {
    let part = |faces: &[u32]| {
        let node = split.nodes[split.roots[faces[0] as usize] as usize];
        let corners = |&face: &u32| split.vertices.corners(split.faces[face as usize].vertices);
        let (bounds, volume) = measure(faces.iter().map(corners));
        let (is_in_front, shell) = (node.is_in_front, node.shell);
        let is_capped = faces.last().is_some_and(|&it| split.faces[it as usize].kind == Kind::Cap);
        let is_empty = shell != NONE && node.is_flat
            || is_capped && is_crumb(faces.iter().map(corners), bounds, volume);
        (!is_empty).then(|| Part {
            faces: faces.to_vec(),
            is_in_front,
            shell,
            bounds,
            volume,
            cavity_of: None,
            piece: 0,
        })
    };
    group_by(&split.roots).iter().filter_map(part).collect()
}

/// Whether a closed part is thinner than the rounding of its own vertices.
fn is_crumb(faces: impl Iterator<Item = [Vec3; 3]>, bounds: Bounds, volume: f64) -> bool {
    let rounding = f64::from(f32::EPSILON * bounds.min.abs().max(bounds.max.abs()).max_element());
    let area = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).as_dvec3().cross((c - a).as_dvec3()).length();
    // The box settles it for nearly every part, without a pass over the faces.
    volume.abs() <= rounding * bounds.size().as_dvec3().length_squared()
        && 2.0 * volume.abs() <= rounding * faces.map(area).sum::<f64>()
}
