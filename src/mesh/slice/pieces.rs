//! Makes one mesh of each group of components that touch.

use super::Piece;
use super::components::Component;
use super::split::{Kind, Split};
use crate::mesh::lineage::Lineage;
use crate::mesh::solid::{Shells, turned_if};
use crate::mesh::topology::{NONE, group_by};
use crate::mesh::{Geometry, GeometryDesc};
use crate::{Error, Result};

/// A piece has only the vertices that its triangles use, so `most_triangles` limits those too.
pub(super) fn pieces(
    split: &Split<'_>,
    components: &[Component],
    most_triangles: usize,
) -> Result<Vec<Piece>> {
    let none = vec![NONE; split.vertices.count() as usize];
    let mut builder =
        Builder { split, components, index_of_vertex: none.clone(), first_at_place: none };
    let groups = group_by(&components.iter().map(|component| component.piece).collect::<Vec<_>>());
    for group in groups.iter() {
        let count =
            group.iter().map(|&component| components[component as usize].faces.len() as u64).sum();
        Error::check_limit("the triangle count of a piece", count, most_triangles as u64)?;
    }
    let mut pieces: Vec<_> = groups.iter().map(|it| builder.piece(it)).collect();
    pieces.sort_by_key(|piece| !piece.is_in_front);
    Ok(pieces)
}

struct Builder<'a> {
    split: &'a Split<'a>,
    components: &'a [Component],
    /// For each vertex of the split, and for each place: its index in the current piece, or [`NONE`].
    index_of_vertex: Vec<u32>,
    first_at_place: Vec<u32>,
}

impl Builder<'_> {
    fn piece(&mut self, group: &[u32]) -> Piece {
        let mut group = group.to_vec();
        group.sort_by_key(|&index| {
            let cavity_of = self.components[index as usize].cavity_of;
            (cavity_of.unwrap_or(index), cavity_of.is_some())
        });
        let components: Vec<&Component> =
            group.iter().map(|&index| &self.components[index as usize]).collect();
        let mut faces =
            Vec::with_capacity(components.iter().map(|component| component.faces.len()).sum());
        for (label, component) in (0u32..).zip(&components) {
            faces.extend(
                component.faces.iter().map(|&face| (self.split.faces[face as usize], label)),
            );
        }
        // They are nearly in order already, which this sort makes use of.
        faces.sort_by_key(|(face, _)| (face.kind, face.source));
        let end_of = |kind| faces.partition_point(|(face, _)| face.kind <= kind) as u32;
        let [surface, patches, cap] = [Kind::Surface, Kind::Patch, Kind::Cap].map(end_of);

        let mut used = Vec::with_capacity(faces.len());
        let mut index_of = |vertex: u32| {
            let index = &mut self.index_of_vertex[vertex as usize];
            if *index == NONE {
                *index = used.len() as u32;
                used.push(vertex);
            }
            *index
        };
        let triangles: Vec<[u32; 3]> = (faces.iter())
            .map(|&(face, label)| {
                let [a, b, c] =
                    turned_if(components[label as usize].is_inside_out(), face.vertices);
                [index_of(a), index_of(b), index_of(c)]
            })
            .collect();

        let mut shells = Shells::default();
        let members = group_by(&faces.iter().map(|&(_, label)| label).collect::<Vec<_>>());
        for (component, members) in
            components.iter().zip(members.iter()).filter(|it| !it.0.is_open())
        {
            let own = members.iter().map(|&member| (triangles[member as usize], member));
            shells.push(own, component.bounds, component.volume, component.cavity_of.is_some());
        }

        let original = self.split.vertices.geometry;
        let count = used.len();
        let mut desc = GeometryDesc {
            positions: Vec::with_capacity(count),
            triangles,
            normals: Some(Vec::with_capacity(count)),
            uvs: (original.uvs().is_some() || cap > patches).then(|| Vec::with_capacity(count)),
            colors: original.colors().map(|_| Vec::with_capacity(count)),
        };
        let (mut welded, mut origins) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (index, &vertex) in (0..).zip(&used) {
            desc.positions.push(self.split.vertices.position(vertex));
            let vertex = self.split.vertices.get(vertex);
            let first = &mut self.first_at_place[vertex.place as usize];
            *first = index.min(*first);
            welded.push(*first);
            origins.push(vertex.origin);
            desc.normals.iter_mut().for_each(|normals| normals.push(vertex.normal));
            desc.uvs.iter_mut().for_each(|uvs| uvs.push(vertex.uv));
            desc.colors.iter_mut().for_each(|colors| colors.push(vertex.color));
        }
        for vertex in used {
            self.index_of_vertex[vertex as usize] = NONE;
            self.first_at_place[self.split.vertices.place(vertex) as usize] = NONE;
        }

        let geometry = Geometry::with_solid(desc, welded, shells);
        if original.base().vertex_rig().is_some() || original.has_extras() {
            geometry.set_lineage(Lineage::new(original, 0, origins.iter().copied()));
        }
        Piece {
            as_sliced: geometry.clone(),
            geometry,
            is_in_front: components[0].is_in_front,
            surface: 0..surface,
            patches: surface..patches,
            cap: patches..cap,
            sources: faces.iter().map(|(face, _)| face.source).collect(),
            origins,
            members: Vec::new(),
        }
    }
}
