//! A sliced object. Its pieces are drawn and painted as one mesh, and a pose moves them apart.

use std::ops::Range;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::error::ensure;
use crate::mesh::{Geometry, GeometryDesc, Origin, Piece, Pose};
use crate::scene::{Model, schema};

/// In the mesh at rest, each cap is set back into its piece by this fraction of the whole's diagonal. Caps
/// that touched would count as buried, and as a wall within one solid. No pose has this gap.
const GAP: f32 = 1e-4;

/// What a run of triangles looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Face {
    pub is_cap: bool,
    /// The part of the model that it belongs to, or that it closes.
    pub part: usize,
}

#[derive(Debug)]
pub(super) struct Pieces {
    /// All of them at rest, without the triangles that only close holes.
    pub geometry: Geometry,
    /// In order, they cover that mesh.
    pub runs: Vec<(Range<u32>, Face)>,
    /// For each of its vertices, the fragment and the vertex of that.
    vertices: Vec<(usize, u32)>,
    fragments: Vec<Fragment>,
    /// The planes so far, with their times.
    pub planes: Vec<(f64, schema::SlicePlane)>,
    /// For each, its unit normal in the world, as a vector of the object's space.
    directions: Vec<Vec3>,
}

/// One piece.
#[derive(Debug)]
struct Fragment {
    /// At rest. It takes the poses of the model.
    geometry: Geometry,
    /// For each triangle that is drawn, its index in [`Pieces::geometry`].
    drawn: Vec<Option<u32>>,
    faces: Vec<Face>,
    /// For each plane, 1 if it lies in front and otherwise -1.
    sides: Vec<f32>,
    /// For each vertex, how far [`GAP`] moves it.
    recesses: Vec<Vec3>,
}

impl Pieces {
    /// A model in one piece.
    pub fn whole(model: &Model) -> Self {
        let run = |(part, own): (usize, &crate::scene::ModelPart)| {
            (own.triangles.clone(), Face { is_cap: false, part })
        };
        let (geometry, runs): (_, Vec<_>) =
            (model.geometry.clone(), model.parts.iter().enumerate().map(run).collect());
        let fragment = Fragment {
            geometry: geometry.clone(),
            drawn: (0..geometry.triangles().len() as u32).map(Some).collect(),
            faces: runs.iter().flat_map(|(run, face)| run.clone().map(|_| *face)).collect(),
            sides: Vec::new(),
            recesses: vec![Vec3::ZERO; geometry.positions().len()],
        };
        let (vertices, planes, directions) = Default::default();
        Self { geometry, runs, vertices, fragments: vec![fragment], planes, directions }
    }

    /// How far each plane has pushed the pieces in front of it by a time.
    pub fn pushes(&self, keys: &schema::Slice, time: f64) -> Vec<Vec3> {
        let push = |(&(start, _), &direction): (&(f64, _), &Vec3)| {
            let passed = (time - start) as f32;
            let left = if passed < 0.0 { 1.0 } else { (1.0 - passed / keys.drift).max(0.0) };
            // They set off at once, and slow down.
            direction * keys.apart * (1.0 - left.powi(3))
        };
        self.planes.iter().zip(&self.directions).map(push).collect()
    }

    /// Each piece at rest, and how far it has moved.
    pub fn each(&self, pushes: &[Vec3]) -> impl Iterator<Item = (&Geometry, Vec3)> {
        self.fragments.iter().map(move |fragment| {
            (
                &fragment.geometry,
                fragment.sides.iter().zip(pushes).map(|(side, push)| side * push).sum(),
            )
        })
    }

    /// The pose of [`Pieces::geometry`], given that of the model.
    pub fn pose(&self, of_model: Option<&Pose>, pushes: &[Vec3]) -> Result<Pose> {
        let posed = |(geometry, offset)| {
            Ok((geometry, of_model.map(|it| it.on(geometry)).transpose()?, offset))
        };
        let fragments: Vec<(&Geometry, Option<Pose>, Vec3)> =
            self.each(pushes).map(posed).collect::<Result<_>>()?;
        let position = |&(fragment, vertex): &(usize, u32)| {
            let (geometry, pose, offset) = &fragments[fragment];
            pose.as_ref().map_or(geometry.positions(), Pose::positions)[vertex as usize] + offset
        };
        let normal = |&(fragment, vertex): &(usize, u32)| {
            let (geometry, pose, _) = &fragments[fragment];
            pose.as_ref().map_or(geometry.normals(), Pose::normals)[vertex as usize]
        };
        let normals = self.vertices.iter().map(normal).collect();
        Pose::deformed(&self.geometry, self.vertices.iter().map(position).collect(), Some(normals))
    }

    /// Slices every piece by one more plane, as it stands at that plane's time. It also returns them all
    /// as one piece of `drawn`, which is [`Pieces::geometry`] or was split from it for an atlas.
    pub fn sliced(
        &self,
        keys: &schema::Slice,
        (time, plane): (f64, schema::SlicePlane),
        (world_from_object, of_model): (Mat4, Option<&Pose>),
        drawn: &Geometry,
    ) -> Result<(Self, Piece)> {
        let (object_from_world, normal) = (
            world_from_object.as_dmat4().inverse(),
            Vec3::from(plane.normal).as_dvec3().normalize(),
        );
        let point =
            object_from_world.transform_point3(Vec3::from(plane.point).as_dvec3()).as_vec3();
        let direction = object_from_world.transform_vector3(normal).as_vec3();
        let normal = Mat3::from_mat4(world_from_object).transpose() * normal.as_vec3();
        // Planes of one moment all meet the object as it was before any of them.
        let mut pushes = self.pushes(keys, time);
        pushes.truncate(self.planes.partition_point(|&(start, _)| start < time));

        let gap = GAP * self.geometry.bounds().size().length();
        let mut pieces = Vec::new();
        for (parent, (geometry, offset)) in self.fragments.iter().zip(self.each(&pushes)) {
            let own = match of_model {
                Some(pose) => pose.on(geometry)?.slice(point - offset, normal),
                None => geometry.slice(point - offset, normal),
            };
            pieces.extend(own?.into_iter().map(|piece| (parent, piece)));
        }
        ensure!(!pieces.is_empty(), "the mesh has no area to slice");
        let fragments = pieces.iter().map(|(parent, piece)| parent.child(piece, gap)).collect();
        let mut merger = Merger { fragments, ..Merger::default() };
        let whole = merger.merge(&pieces, drawn)?;
        let sliced = Self {
            geometry: whole.geometry.clone(),
            runs: merger.runs,
            vertices: merger.vertices,
            fragments: merger.fragments,
            planes: self.planes.iter().copied().chain([(time, plane)]).collect(),
            directions: self.directions.iter().copied().chain([direction]).collect(),
        };
        Ok((sliced, whole))
    }
}

impl Fragment {
    /// One of its pieces, none of whose triangles is drawn yet.
    fn child(&self, piece: &Piece, gap: f32) -> Self {
        let face = |(triangle, &source): (u32, &u32)| {
            let Face { is_cap, part } = self.faces[source as usize];
            Face { is_cap: is_cap || piece.cap.contains(&triangle), part }
        };
        // A cap takes the vertices of the surface that lie on its rim along with it.
        let place = |vertex: usize| piece.standing.positions()[vertex].to_array().map(f32::to_bits);
        let on_cap = piece.geometry.triangles()[piece.cap.start as usize..].as_flattened().iter();
        let outward = |&it: &u32| (place(it as usize), piece.geometry.normals()[it as usize]);
        let rim: FxHashMap<_, Vec3> = on_cap.map(outward).collect();
        let recess = |(vertex, origin): (usize, &Origin)| {
            origin.blend(&self.recesses) - gap * rim.get(&place(vertex)).unwrap_or(&Vec3::ZERO)
        };
        Self {
            geometry: piece.geometry.clone(),
            drawn: vec![None; piece.sources.len()],
            faces: (0..).zip(&piece.sources).map(face).collect(),
            sides: self
                .sides
                .iter()
                .copied()
                .chain([if piece.is_in_front { 1.0 } else { -1.0 }])
                .collect(),
            recesses: piece.origins.iter().enumerate().map(recess).collect(),
        }
    }
}

/// Makes one mesh of all pieces.
#[derive(Default)]
struct Merger {
    fragments: Vec<Fragment>,
    runs: Vec<(Range<u32>, Face)>,
    vertices: Vec<(usize, u32)>,
}

impl Merger {
    /// `pieces` has the parent and the piece of each fragment.
    fn merge(&mut self, pieces: &[(&Fragment, Piece)], drawn: &Geometry) -> Result<Piece> {
        // Each triangle to draw: whether it is new, its look, its source in `drawn`, and where it is.
        let mut all = Vec::new();
        for (index, (parent, piece)) in pieces.iter().enumerate() {
            for triangle in piece.surface.clone().chain(piece.cap.clone()) {
                let is_new = piece.cap.contains(&triangle);
                let source = parent.drawn[piece.sources[triangle as usize] as usize];
                if let Some(source) = source.or(is_new.then_some(0)) {
                    let face = self.fragments[index].faces[triangle as usize];
                    all.push((is_new, face, source, index, triangle as usize));
                }
            }
        }
        all.sort_unstable();

        let (mut triangles, mut origins, mut numbers) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for (number, &(is_new, face, source, index, triangle)) in (0..).zip(&all) {
            let (parent, piece) = &pieces[index];
            let before = parent.geometry.triangles()[piece.sources[triangle] as usize];
            let corners = drawn.triangles()[source as usize];
            // Where `drawn` has a seam, the two sides get different origins, and so different vertices.
            let on_drawn = |vertex: u32| {
                let corner = before.iter().position(|&it| it == vertex).filter(|_| !is_new);
                corners[corner.unwrap_or(0)]
            };
            triangles.push(piece.geometry.triangles()[triangle].map(|vertex| {
                let Origin { vertices, weights } = piece.origins[vertex as usize];
                let vertices = [0, 1, 2]
                    .map(|k| vertices[if weights[k] > 0.0 { k } else { weights.max_position() }]);
                let origin = Origin { vertices: vertices.map(on_drawn), weights };
                *numbers.entry((index, vertex, origin.vertices)).or_insert_with(|| {
                    self.vertices.push((index, vertex));
                    origins.push(origin);
                    origins.len() as u32 - 1
                })
            }));
            self.fragments[index].drawn[triangle] = Some(number);
            match self.runs.last_mut() {
                Some((run, last)) if *last == face => run.end += 1,
                _ => self.runs.push((number..number + 1, face)),
            }
        }

        let geometry = Geometry::new(self.desc(triangles, drawn.colors().is_some()))?;
        let (new, end) = (all.partition_point(|it| !it.0) as u32, all.len() as u32);
        Ok(Piece {
            standing: geometry.clone(),
            geometry,
            is_in_front: true,
            surface: 0..new,
            patches: new..new,
            cap: new..end,
            sources: all.iter().map(|it| it.2).collect(),
            origins,
            members: all.iter().map(|it| it.3 as u32).collect(),
        })
    }

    fn desc(&self, triangles: Vec<[u32; 3]>, has_colors: bool) -> GeometryDesc {
        let each = || {
            self.vertices.iter().map(|&(index, vertex)| (&self.fragments[index], vertex as usize))
        };
        let uv = |(own, vertex): (&Fragment, usize)| {
            own.geometry.uvs().map_or(Vec2::ZERO, |all| all[vertex])
        };
        let color = |(own, vertex): (&Fragment, usize)| {
            own.geometry.colors().map_or(Vec4::ONE, |all| all[vertex])
        };
        GeometryDesc {
            positions: each()
                .map(|(own, vertex)| own.geometry.positions()[vertex] + own.recesses[vertex])
                .collect(),
            triangles,
            normals: Some(each().map(|(own, vertex)| own.geometry.normals()[vertex]).collect()),
            uvs: Some(each().map(uv).collect()),
            colors: has_colors.then(|| each().map(color).collect()),
        }
    }
}
