//! A validated triangle mesh, and what is derived from it on demand.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};

use super::extras::Extras;
use super::lineage::Lineage;
use super::memo::Memo;
use super::pick::Tree;
use super::pose::Clusters;
use super::rig::{Rig, VertexRig};
use super::solid::{Shells, Solid};
use super::topology::Edges;
use super::{Bounds, Origin, normals, weld};
use crate::error::ensure;
use crate::{Error, Result};

/// The most triangles in one [`Geometry`].
pub const MAX_TRIANGLES: usize = 1 << 24;
/// The most vertices in one [`Geometry`].
pub const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// The greatest magnitude of a coordinate. The product of three is still finite.
pub const MAX_COORDINATE: f32 = 1e12;

/// What a [`Geometry`] is made from. Each attribute that is given has one value per position.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GeometryDesc {
    /// Positions in object space.
    pub positions: Vec<Vec3>,
    /// Vertex indices, counter-clockwise seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// With normals, the vertices stay exactly as given. Without, smooth normals are made, and
    /// the vertices along a sharp crease are split, their copies appended.
    pub normals: Option<Vec<Vec3>>,
    /// Texture coordinates, with the origin at the top left of the image.
    pub uvs: Option<Vec<Vec2>>,
    /// Linear RGBA.
    pub colors: Option<Vec<Vec4>>,
}

impl GeometryDesc {
    fn validate(&self) -> Result<()> {
        Error::check_limit(
            "the triangle count",
            self.triangles.len() as u64,
            MAX_TRIANGLES as u64,
        )?;
        Error::check_limit("the vertex count", self.positions.len() as u64, MAX_VERTICES as u64)?;
        let count = self.positions.len();
        ensure!(!self.triangles.is_empty(), "the mesh has no triangles");
        check_attribute("position", Some(&self.positions), count, Vec3::is_finite)?;
        check_attribute("normal", self.normals.as_deref(), count, Vec3::is_finite)?;
        check_attribute("UV", self.uvs.as_deref(), count, Vec2::is_finite)?;
        check_attribute("color", self.colors.as_deref(), count, Vec4::is_finite)?;
        for (i, position) in self.positions.iter().enumerate() {
            ensure!(
                position.abs().max_element() <= MAX_COORDINATE,
                "the position of vertex {i} is past the limit of {MAX_COORDINATE:e}"
            );
        }
        for (corner, &vertex) in self.triangles.as_flattened().iter().enumerate() {
            ensure!(
                (vertex as usize) < count,
                "triangle {} uses vertex {vertex}, but the mesh has {count} vertices",
                corner / 3
            );
        }
        Ok(())
    }
}

pub(super) fn check_attribute<T: Copy>(
    name: &str,
    values: Option<&[T]>,
    count: usize,
    is_finite: fn(T) -> bool,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    ensure!(values.len() == count, "the mesh has {} {name}s for {count} vertices", values.len());
    for (i, &value) in values.iter().enumerate() {
        ensure!(is_finite(value), "the {name} of vertex {i} is not finite");
    }
    Ok(())
}

/// An immutable triangle mesh on the CPU. Clones share their data.
///
/// Its solid and the tree for picking are worked out on first use, and kept.
#[derive(Clone)]
pub struct Geometry(Arc<Shared>);

struct Shared {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<Vec4>>,
    extras: Extras,
    bounds: Bounds,
    /// Making normals appends copies of the vertices on creases. For each copy, the vertex that it copies.
    copied: Vec<u32>,
    vertex_rig: OnceLock<VertexRig>,
    lineage: OnceLock<Lineage>,
    clusters: OnceLock<Clusters>,
    welded: OnceLock<Vec<u32>>,
    closed: OnceLock<bool>,
    outward: OnceLock<bool>,
    convex: OnceLock<bool>,
    shells: OnceLock<Shells>,
    tree: OnceLock<Tree>,
    /// If an atlas made this mesh: its [`Geometry::original`], and this mesh's [`Geometry::chart_scale`].
    coarser: OnceLock<(Geometry, Vec3)>,
    memo: Memo,
}

impl Geometry {
    /// Checks a mesh and makes its normals if it has none. The triangles keep their order.
    ///
    /// # Errors
    /// If there is no triangle, an index is out of range, an attribute has the wrong length, a
    /// value is not finite, or a limit of this module is passed.
    pub fn new(desc: GeometryDesc) -> Result<Self> {
        desc.validate()?;
        Ok(Self::from_valid(desc))
    }

    /// As [`Geometry::new`], for a mesh that takes a [`Pose::skinned`](super::Pose::skinned). `rig` is for
    /// the vertices of `desc`. The meshes of its atlases and its pieces are rigged too.
    ///
    /// # Errors
    /// Also if a list of the rig has the wrong length, a joint index is out of range, a weight is negative
    /// or not finite, or the weights of a vertex add up to nothing.
    pub fn rigged(desc: GeometryDesc, rig: &Rig) -> Result<Self> {
        let count = desc.positions.len();
        let geometry = Self::new(desc)?;
        let vertex_rig = VertexRig::new(rig, count, geometry.copied())?;
        geometry.0.vertex_rig.get_or_init(|| vertex_rig);
        Ok(geometry)
    }

    /// A valid mesh whose welds and solid are known.
    pub(super) fn with_solid(desc: GeometryDesc, welded: Vec<u32>, shells: Shells) -> Self {
        let geometry = Self::from_valid(desc);
        geometry.0.welded.get_or_init(|| welded);
        geometry.0.shells.get_or_init(|| shells);
        geometry
    }

    /// A mesh of the same surface as this one, whose vertices or triangles are divided for an atlas.
    /// It has this one's vertices, followed by those of `added`.
    pub(super) fn refined(
        &self,
        desc: GeometryDesc,
        added: impl Iterator<Item = Origin>,
        chart_scale: Vec3,
    ) -> Result<Self> {
        let geometry = Self::new(desc)?;
        geometry.set_lineage(Lineage::new(self, self.positions().len() as u32, added));
        geometry.0.coarser.get_or_init(|| (self.original().clone(), chart_scale));
        Ok(geometry)
    }

    /// The mesh as it was before an [`Atlas`](super::Atlas) split its vertices or subdivided it. Any
    /// other mesh is its own original.
    pub fn original(&self) -> &Self {
        self.0.coarser.get().map_or(self, |(original, _)| original)
    }

    /// The scale at which an atlas measures charts, to decide whether to cut them into strips. It is the
    /// scale that the mesh was subdivided for, or else one.
    pub(super) fn chart_scale(&self) -> Vec3 {
        self.0.coarser.get().map_or(Vec3::ONE, |&(_, scale)| scale)
    }

    pub(super) fn from_valid(mut desc: GeometryDesc) -> Self {
        let corners = desc.triangles.as_flattened().iter();
        let bounds = Bounds::of(corners.map(|&vertex| desc.positions[vertex as usize]));
        let mut copied = Vec::new();
        let normals = desc.normals.take().unwrap_or_else(|| {
            let welded = weld::weld(&desc.positions, bounds);
            normals::make_creased(&mut desc, &welded, &mut copied)
        });
        Self(Arc::new(Shared {
            positions: desc.positions,
            triangles: desc.triangles,
            normals,
            uvs: desc.uvs,
            colors: desc.colors,
            extras: Extras::default(),
            bounds,
            copied,
            vertex_rig: OnceLock::new(),
            lineage: OnceLock::new(),
            clusters: OnceLock::new(),
            welded: OnceLock::new(),
            closed: OnceLock::new(),
            outward: OnceLock::new(),
            convex: OnceLock::new(),
            shells: OnceLock::new(),
            tree: OnceLock::new(),
            coarser: OnceLock::new(),
            memo: Memo::default(),
        }))
    }

    /// A copy of the mesh's data without its rig, to make a changed mesh from.
    pub fn to_desc(&self) -> GeometryDesc {
        GeometryDesc {
            positions: self.0.positions.clone(),
            triangles: self.0.triangles.clone(),
            normals: Some(self.0.normals.clone()),
            uvs: self.0.uvs.clone(),
            colors: self.0.colors.clone(),
        }
    }

    /// The position of each vertex, in object space.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.positions
    }

    /// The vertices of each triangle. There is at least one.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// The normal of each vertex.
    pub fn normals(&self) -> &[Vec3] {
        &self.0.normals
    }

    /// The texture coordinates of each vertex, with the origin at the top left.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.0.uvs.as_deref()
    }

    /// The linear RGBA color of each vertex.
    pub fn colors(&self) -> Option<&[Vec4]> {
        self.0.colors.as_deref()
    }

    /// The smallest box that holds every triangle.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// How many matrices a pose of it has.
    pub fn joint_count(&self) -> usize {
        self.base().vertex_rig().map_or(0, |vertex_rig| vertex_rig.joint_count)
    }

    /// How many morph weights a pose of it has.
    pub fn target_count(&self) -> usize {
        self.base().vertex_rig().map_or(0, |vertex_rig| vertex_rig.target_count)
    }

    /// The positions of a triangle's corners, given its vertices.
    #[inline]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        // `array::map` is not inlined here, and most loops over a mesh call this.
        let positions = self.positions();
        [positions[a as usize], positions[b as usize], positions[c as usize]]
    }

    /// For each vertex, the first vertex at the same place, to a millionth of the mesh's size.
    pub(super) fn welded(&self) -> &[u32] {
        self.0.welded.get_or_init(|| weld::weld(self.positions(), self.bounds()))
    }

    /// A triangle with each vertex replaced by the first at the same place.
    #[inline]
    pub(super) fn weld(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        let welded = self.welded();
        [welded[a as usize], welded[b as usize], welded[c as usize]]
    }

    /// Whether two of a triangle's corners lie at the same place.
    #[inline]
    pub(super) fn is_collapsed(&self, triangle: [u32; 3]) -> bool {
        let [a, b, c] = self.weld(triangle);
        a == b || b == c || c == a
    }

    /// What the mesh encloses, which is what a cut caps. Cracks are bridged, holes closed, doubled
    /// faces dropped and flipped ones turned. A surface whose holes come to a third of its area or
    /// more counts as open, and is left out.
    ///
    /// The first call takes time in proportion to the mesh; later ones are free.
    pub fn solid(&self) -> Solid<'_> {
        Solid::new(self, self.0.shells.get_or_init(|| Shells::new(self)))
    }

    /// Whether every edge, once welded, is used equally often in each direction. A mesh need not be
    /// closed to have a [`solid`](Geometry::solid).
    pub fn is_closed(&self) -> bool {
        *self.0.closed.get_or_init(|| Edges::new(self.triangles(), self.welded()).are_balanced())
    }

    /// Whether back faces can be culled when the mesh is seen from outside its bounds: it is
    /// closed, and each shell either faces outward or is a cavity within one that does.
    pub fn is_outward(&self) -> bool {
        *self.0.outward.get_or_init(|| self.solid().hides_back_faces())
    }

    /// Whether it is convex, so that every front face is nearer than the back faces that it covers.
    pub(crate) fn is_convex(&self) -> bool {
        *self.0.convex.get_or_init(|| self.find_is_convex())
    }

    pub(crate) fn memo(&self) -> &Memo {
        &self.0.memo
    }

    /// The rig. Only a base mesh stores one; a derived mesh reads that of its base.
    #[inline]
    pub(super) fn vertex_rig(&self) -> Option<&VertexRig> {
        self.0.vertex_rig.get()
    }

    #[inline]
    pub(super) fn lineage(&self) -> Option<&Lineage> {
        self.0.lineage.get()
    }

    /// Call it only on a mesh that has just been made.
    pub(super) fn set_lineage(&self, lineage: Lineage) {
        self.0.lineage.get_or_init(|| lineage);
    }

    pub(super) fn extras(&self) -> &Extras {
        &self.0.extras
    }

    /// `None` unless the mesh was just made: it has no clone, and is derived from no other.
    pub(super) fn extras_mut(&mut self) -> Option<&mut Extras> {
        let shared = Arc::get_mut(&mut self.0)?;
        shared.lineage.get().is_none().then_some(&mut shared.extras)
    }

    pub(super) fn copied(&self) -> &[u32] {
        &self.0.copied
    }

    pub(super) fn clusters(&self) -> &Clusters {
        self.0.clusters.get_or_init(|| Clusters::new(self))
    }

    pub(super) fn tree(&self) -> &Tree {
        self.0.tree.get_or_init(|| Tree::new(self))
    }
}

/// Geometries are equal if one is a clone of the other.
impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Geometry")
            .field("vertices", &self.positions().len())
            .field("triangles", &self.triangles().len())
            .field("bounds", &self.bounds())
            .finish()
    }
}
