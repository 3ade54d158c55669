//! Divides a mesh's triangles between the two sides of a plane, and caps its shells.
//!
//! It also tracks which faces stay connected, with a union-find structure: each face refers to a *node*,
//! and the nodes of connected faces are joined. Faces connect through vertices off the plane, and through
//! whole edges on it. So faces that meet only at one point of the plane come apart.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::Plane;
use super::section::{self, Segment};
use super::vertices::{Vertex, Vertices};
use crate::Result;
use crate::mesh::topology::{NONE, Sets};
use crate::mesh::{Geometry, Shell, edges};

/// What a face is. A piece lists its triangles in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Surface,
    Patch,
    Cap,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub vertices: [u32; 3],
    pub kind: Kind,
    /// As in [`Piece::sources`](super::Piece::sources).
    pub source: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub is_in_front: bool,
    /// The shell that it came from, or that its cavity was in. Open surfaces have [`NONE`].
    pub shell: u32,
    /// Whether all of its faces lie in the plane.
    pub is_flat: bool,
}

pub(super) struct Split<'a> {
    pub vertices: Vertices<'a>,
    pub faces: Vec<Face>,
    /// For each face, the root of its node's set. Connected faces have the same root.
    pub roots: Vec<u32>,
    pub nodes: Vec<Node>,
}

/// One face's use of an edge that lies in the plane.
#[derive(Clone, Copy)]
struct PlaneEdge {
    is_in_front: bool,
    /// The [`Vertex::place`] of each end, the lesser first.
    places: [u32; 2],
    /// The face's own vertices at those places.
    vertices: [u32; 2],
    /// +1 if the face runs from the lesser place to the greater, otherwise -1.
    direction: i32,
    kind: Kind,
    node: u32,
}

struct Splitter<'a> {
    plane: &'a Plane,
    /// The signed distance from the plane of each of the mesh's own vertices.
    heights: Vec<f64>,
    vertices: Vertices<'a>,
    faces: Vec<Face>,
    node_of_face: Vec<u32>,
    nodes: Vec<Node>,
    sets: Sets,
    /// For each place off the plane, the latest node made for it.
    node_of_place: Vec<u32>,
    /// Where the plane crosses an edge, whose front end comes first. The first map takes the edge's
    /// vertices to the new vertex, and the second takes its places to the new place.
    intersections: [FxHashMap<[u32; 2], u32>; 2],
    /// Copies of vertices with their normals reversed.
    reversed: FxHashMap<u32, u32>,
    /// The shell in progress, as in [`Node::shell`], its first node, and its edges in the plane.
    shell: u32,
    first_node: u32,
    plane_edges: Vec<PlaneEdge>,
}

pub(super) fn split<'a>(geometry: &'a Geometry, plane: &'a Plane) -> Result<Split<'a>> {
    let vertices = Vertices::new(geometry);
    let room = geometry.triangles().len() * 9 / 8;
    let mut splitter = Splitter {
        plane,
        heights: (0..vertices.count()).map(|v| plane.height(vertices.position(v))).collect(),
        node_of_place: vec![NONE; vertices.count() as usize],
        vertices,
        faces: Vec::with_capacity(room),
        node_of_face: Vec::with_capacity(room),
        nodes: Vec::new(),
        sets: Sets::new(0),
        intersections: Default::default(),
        reversed: FxHashMap::default(),
        shell: NONE,
        first_node: 0,
        plane_edges: Vec::new(),
    };
    let mut index = 0;
    for shells in geometry.solid().shells().chunk_by(|_, next| next.cavity_of.is_some()) {
        splitter.split_shell(index, shells)?;
        index += shells.len() as u32;
    }
    splitter.split_open_surfaces();

    let Splitter { vertices, faces, node_of_face: mut roots, mut nodes, sets, .. } = splitter;
    let root_of_node = sets.into_roots();
    for (node, &root) in root_of_node.iter().enumerate() {
        nodes[root as usize].is_flat &= nodes[node].is_flat;
    }
    roots.iter_mut().for_each(|node| *node = root_of_node[*node as usize]);
    Ok(Split { vertices, faces, roots, nodes })
}

impl Splitter<'_> {
    /// `shells` are one of the solid's, and its cavities.
    fn split_shell(&mut self, index: u32, shells: &[Shell]) -> Result<()> {
        (self.shell, self.first_node) = (index, self.nodes.len() as u32);
        let solid = self.vertices.geometry.solid();
        let triangles = || shells.iter().flat_map(|shell| solid.triangles_of(shell));
        let [reaches_front, reaches_back] = [1.0, -1.0].map(|side| {
            triangles().flatten().any(|&vertex| side * self.heights[vertex as usize] > 0.0)
        });
        let first = solid.source_of(shells[0].triangles.start).unwrap_or_default();
        for shell in shells {
            let whole = (!reaches_front || !reaches_back).then(|| self.node(!reaches_back, false));
            for (index, &vertices) in shell.triangles.clone().zip(solid.triangles_of(shell)) {
                let face = match solid.source_of(index) {
                    Some(source) => self.surface_face(vertices, source),
                    None => Face { vertices, kind: Kind::Patch, source: first },
                };
                match whole {
                    Some(node) => self.push_face(face, node),
                    None => self.divide(face, None),
                }
            }
        }
        self.cap(first)?;
        self.join_across_plane_edges();
        Ok(())
    }

    fn split_open_surfaces(&mut self) {
        (self.shell, self.first_node) = (NONE, self.nodes.len() as u32);
        let triangles = self.vertices.geometry.triangles();
        let open = self.vertices.geometry.solid().open_triangles();
        let vertices = open.iter().flat_map(|&source| triangles[source as usize]);
        let reaches_back = vertices.clone().any(|vertex| self.heights[vertex as usize] < 0.0);
        let reaches_front = vertices.clone().any(|vertex| self.heights[vertex as usize] > 0.0);
        for source in open {
            let face = Face { vertices: triangles[source as usize], kind: Kind::Surface, source };
            self.divide(face, Some(reaches_front || !reaches_back));
        }
        self.join_across_plane_edges();
    }

    /// If the solid turned a triangle, its normals are turned with it.
    #[inline]
    fn surface_face(&mut self, mut vertices: [u32; 3], source: u32) -> Face {
        if vertices != self.vertices.geometry.triangles()[source as usize] {
            let [a, b, c] = self.vertices.corners(vertices).map(|corner| corner.as_dvec3());
            for index in &mut vertices {
                let vertex = self.vertices.get(*index);
                if vertex.normal.as_dvec3().dot((b - a).cross(c - a)) < 0.0 {
                    let add = || self.vertices.add(Vertex { normal: -vertex.normal, ..vertex });
                    *index = *self.reversed.entry(*index).or_insert_with(add);
                }
            }
        }
        Face { vertices, kind: Kind::Surface, source }
    }

    #[inline]
    fn height(&self, vertex: u32) -> f64 {
        self.heights.get(self.vertices.place(vertex) as usize).copied().unwrap_or_default()
    }

    /// A face that lies in the plane goes in front if `flat_in_front` says so. Without that, it goes to
    /// the side on which the solid lies.
    #[inline]
    fn divide(&mut self, face: Face, flat_in_front: Option<bool>) {
        let [a, b, c] = face.vertices;
        let (a, b, c) = (self.height(a), self.height(b), self.height(c));
        match (a > 0.0 || b > 0.0 || c > 0.0, a < 0.0 || b < 0.0 || c < 0.0) {
            (true, true) => [true, false].into_iter().for_each(|side| self.clip(face, side)),
            (false, false) => {
                let [a, b, c] = self.vertices.corners(face.vertices).map(|p| self.plane.project(p));
                self.add(face, flat_in_front.unwrap_or((b - a).perp_dot(c - a) < 0.0));
            }
            (is_in_front, _) => self.add(face, is_in_front),
        }
    }

    /// Adds what lies on one side of a face that the plane crosses.
    fn clip(&mut self, face: Face, is_in_front: bool) {
        let mut corners = ArrayVec::<u32, 4>::new();
        for (from, to) in edges(&face.vertices) {
            let height = self.height(from);
            if height == 0.0 || (height > 0.0) == is_in_front {
                corners.push(from);
            }
            if height * self.height(to) < 0.0 {
                corners.push(self.intersection(if height > 0.0 { [from, to] } else { [to, from] }));
            }
        }
        if let [a, b, c, d] = corners[..] {
            let length = |p, q| self.vertices.position(p).distance(self.vertices.position(q));
            corners.rotate_left(usize::from(length(b, d) < length(a, c)));
        }
        for side in corners[1..].windows(2) {
            self.add(Face { vertices: [corners[0], side[0], side[1]], ..face }, is_in_front);
        }
    }

    fn intersection(&mut self, ends: [u32; 2]) -> u32 {
        let [above, below] = ends.map(|end| self.height(end));
        let [vertices, places] = &mut self.intersections;
        *vertices.entry(ends).or_insert_with(|| {
            let place = places.entry(ends.map(|end| self.vertices.place(end)));
            let place = *place.or_insert(self.vertices.count());
            self.vertices.add_between(ends, above / (above - below), place)
        })
    }

    fn node(&mut self, is_in_front: bool, is_flat: bool) -> u32 {
        self.nodes.push(Node { is_in_front, shell: self.shell, is_flat });
        self.sets.add()
    }

    #[inline]
    fn push_face(&mut self, face: Face, node: u32) {
        self.faces.push(face);
        self.node_of_face.push(node);
    }

    /// Adds a face that does not cross the plane.
    #[inline]
    fn add(&mut self, face: Face, is_in_front: bool) {
        let (mut node, mut on_plane) = (NONE, 0);
        for vertex in face.vertices {
            if self.height(vertex) == 0.0 {
                on_plane += 1;
                continue;
            }
            let place = self.vertices.place(vertex) as usize;
            let known = self.node_of_place[place];
            if known == NONE || known < self.first_node {
                node = if node == NONE { self.node(is_in_front, false) } else { node };
                self.node_of_place[place] = node;
            } else if node == NONE {
                node = known;
            } else if node != known {
                self.sets.join(node, known);
            }
        }
        if node == NONE {
            node = self.node(is_in_front, true);
        }
        self.push_face(face, node);
        if on_plane >= 2 {
            self.note_plane_edges(face, node, is_in_front);
        }
    }

    fn note_plane_edges(
        &mut self,
        Face { vertices, kind, .. }: Face,
        node: u32,
        is_in_front: bool,
    ) {
        for (from, to) in edges(&vertices) {
            if self.height(from) == 0.0 && self.height(to) == 0.0 {
                let ascends = self.vertices.place(from) < self.vertices.place(to);
                let (vertices, direction) =
                    if ascends { ([from, to], 1) } else { ([to, from], -1) };
                let places = vertices.map(|vertex| self.vertices.place(vertex));
                let edge = PlaneEdge { is_in_front, places, vertices, direction, kind, node };
                self.plane_edges.push(edge);
            }
        }
    }

    /// Closes both sides of the shell in progress with the same triangles.
    fn cap(&mut self, source: u32) -> Result<()> {
        // A vertex for each point of the section, and the vertices that each segment came from.
        let (mut corners, mut segments, mut segment_ends) = (Vec::new(), Vec::new(), Vec::new());
        let mut point_of_place = FxHashMap::default();
        self.plane_edges.sort_by_key(|edge| edge.places);
        for uses in self.plane_edges.chunk_by(|a, b| a.places == b.places) {
            let in_front = uses.iter().filter(|edge| edge.is_in_front);
            let count: i32 = in_front.map(|edge| edge.direction).sum();
            // An edge that only touches the plane bounds nothing, but the cap may part along it.
            if count != 0 || uses.iter().all(|edge| !self.nodes[edge.node as usize].is_flat) {
                let ends = uses[0].vertices.map(|vertex| {
                    *point_of_place.entry(self.vertices.place(vertex)).or_insert_with(|| {
                        corners.push(vertex);
                        corners.len() as u32 - 1
                    })
                });
                segments.push(Segment { ends, count });
                segment_ends.push(uses[0].vertices);
            }
        }
        if segments.is_empty() {
            return Ok(());
        }
        // A piece has a finer tolerance than the whole. If the vertices that only count as on the
        // plane stayed where they are, the same plane would shave a sliver from it.
        for &corner in &corners {
            self.vertices.set_position(corner, self.plane.nearest(self.vertices.position(corner)));
        }
        let points = corners.iter().map(|&v| self.plane.project(self.vertices.position(v)));
        let section = section::triangulate(points.collect(), &segments)?;
        for (segment, fraction) in section.intersections {
            let place = self.vertices.count();
            corners.push(self.vertices.add_between(segment_ends[segment], fraction, place));
        }

        for (is_in_front, facing) in [(true, -1.0), (false, 1.0)] {
            let first = self.vertices.count();
            for &corner in &corners {
                let vertex = self.vertices.get(corner);
                let uv = self.plane.project(self.vertices.position(corner)).as_vec2()
                    * Vec2::new(facing, -1.0);
                let normal = self.plane.normal.as_vec3() * facing;
                self.vertices.add(Vertex { normal, uv, color: Vec4::ONE, ..vertex });
            }
            for &[a, b, c] in &section.triangles {
                let points = if is_in_front { [a, c, b] } else { [a, b, c] };
                let vertices = points.map(|point| first + point);
                self.add(Face { vertices, kind: Kind::Cap, source }, is_in_front);
            }
        }
        Ok(())
    }

    /// Joins the faces that share an edge in the plane and lie on the same side of it.
    fn join_across_plane_edges(&mut self) {
        let key = |edge: &PlaneEdge| (edge.is_in_front, edge.places);
        self.plane_edges.sort_unstable_by_key(|it| (key(it), it.kind == Kind::Cap, it.direction));
        for uses in self.plane_edges.chunk_by(|a, b| key(a) == key(b)) {
            let kinds = uses.iter().map(|edge| (edge.kind == Kind::Cap, edge.direction));
            if kinds.eq([(false, -1), (false, 1), (true, -1), (true, 1)]) {
                // The bottom of a notch: each of its walls has a cap of its own.
                self.sets.join(uses[0].node, uses[3].node);
                self.sets.join(uses[1].node, uses[2].node);
            } else {
                uses.iter().for_each(|edge| self.sets.join(uses[0].node, edge.node));
            }
        }
        self.plane_edges.clear();
    }
}
