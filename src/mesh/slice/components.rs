//! The connected components of a split mesh, and which of them hold together as one piece.

use glam::Vec3;

use super::contact::Contacts;
use super::split::{Kind, Split};
use crate::mesh::Bounds;
use crate::mesh::box_tree::BoxTree;
use crate::mesh::solid::measure;
use crate::mesh::topology::{NONE, Sets, group_by};

/// A connected set of faces: a closed shell, or an open surface.
pub(super) struct Component {
    pub faces: Vec<u32>,
    pub is_in_front: bool,
    /// As in [`Node::shell`](super::split::Node::shell).
    pub shell: u32,
    pub bounds: Bounds,
    /// Negative if it faces inward. It means nothing for an open surface.
    pub volume: f64,
    /// For a cavity, the component around it.
    pub cavity_of: Option<u32>,
    /// The first component of its piece.
    pub piece: u32,
}

impl Component {
    pub fn is_open(&self) -> bool {
        self.shell == NONE
    }

    /// Whether it is closed and faces inward, but is no cavity. A self-intersecting shell has such
    /// lobes, and a slice can separate them from the rest.
    pub fn is_inside_out(&self) -> bool {
        !self.is_open() && self.volume < 0.0 && self.cavity_of.is_none()
    }
}

/// Components touch if they are within `tolerance` of each other.
pub(super) fn components(split: &Split<'_>, tolerance: f64) -> Vec<Component> {
    let mut components = connected(split);
    let tree = BoxTree::new(components.iter().map(|component| component.bounds));
    let contacts = Contacts::new(split, &components, tolerance);
    let neighbors = |component: &Component| {
        let mut found = Vec::new();
        tree.for_each(component.bounds.grown(tolerance as f32), |other| found.push(other as usize));
        found.retain(|&other| components[other].is_in_front == component.is_in_front);
        found
    };

    let mut pieces = Sets::new(components.len());
    let mut cavity_of = vec![None; components.len()];
    for (index, component) in
        components.iter().enumerate().filter(|(_, component)| component.is_inside_out())
    {
        let mut outers = neighbors(component);
        outers.retain(|&it| {
            components[it].shell == component.shell && components[it].volume > -component.volume
        });
        outers.sort_by(|&a, &b| components[a].volume.total_cmp(&components[b].volume));
        let around = outers.iter().find(|&&outer| contacts.encloses(outer, index));
        cavity_of[index] = around.or(outers.last()).map(|&outer| outer as u32);
        cavity_of[index].inspect(|&outer| pieces.join(index as u32, outer));
    }

    for (index, component) in components.iter().enumerate() {
        let near = neighbors(component);
        let is_in_matter = |outer: usize| {
            let mut cavities = near.iter().filter(|&&it| cavity_of[it] == Some(outer as u32));
            (!components[outer].is_open() && cavity_of[outer].is_none())
                && contacts.encloses(outer, index)
                && !cavities.any(|&cavity| contacts.encloses(cavity, index))
        };
        // Two components of the same shell were cut apart, so they stay apart even if they touch.
        for &other in near
            .iter()
            .filter(|&&it| component.is_open() || components[it].shell != component.shell)
        {
            if pieces.root(index as u32) != pieces.root(other as u32)
                && (is_in_matter(other) || other > index && contacts.touch(index, other))
            {
                pieces.join(index as u32, other as u32);
            }
        }
    }
    for ((component, cavity_of), piece) in
        components.iter_mut().zip(cavity_of).zip(pieces.into_roots())
    {
        (component.cavity_of, component.piece) = (cavity_of, piece);
    }
    components
}

fn connected(split: &Split<'_>) -> Vec<Component> {
    let component = |faces: &[u32]| {
        let node = split.nodes[split.roots[faces[0] as usize] as usize];
        let corners = |&face: &u32| split.vertices.corners(split.faces[face as usize].vertices);
        let (bounds, volume) = measure(faces.iter().map(corners));
        let (is_in_front, shell) = (node.is_in_front, node.shell);
        let is_capped = faces.last().is_some_and(|&it| split.faces[it as usize].kind == Kind::Cap);
        let is_empty = shell != NONE && node.is_flat
            || is_capped && has_no_thickness(faces.iter().map(corners), bounds, volume);
        (!is_empty).then(|| Component {
            faces: faces.to_vec(),
            is_in_front,
            shell,
            bounds,
            volume,
            cavity_of: None,
            piece: 0,
        })
    };
    group_by(&split.roots).iter().filter_map(component).collect()
}

/// Whether a closed component is thinner than the rounding of its own vertices.
fn has_no_thickness(faces: impl Iterator<Item = [Vec3; 3]>, bounds: Bounds, volume: f64) -> bool {
    let rounding = f64::from(f32::EPSILON * bounds.min.abs().max(bounds.max.abs()).max_element());
    let area = |[a, b, c]: [Vec3; 3]| 0.5 * (b - a).as_dvec3().cross((c - a).as_dvec3()).length();
    // The box settles it for nearly every component, without a pass over the faces.
    volume.abs() <= rounding * bounds.size().as_dvec3().length_squared()
        && 2.0 * volume.abs() <= rounding * faces.map(area).sum::<f64>()
}
