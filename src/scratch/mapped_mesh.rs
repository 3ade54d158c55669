//! A mesh's triangles as they lie in a wear map.

use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3};

use super::mapping::has_layers;
use super::{Lens, ScratchDesc, ScratchMapping, ScratchParams};
use crate::canvas::{
    self, BrushVolume, Bvh, Described, Mapping, Places, PosedMesh, SingleSided, nearest_weights,
};
use crate::gpu::{Buffer, Gpu};
use crate::mesh::atlas::{check_resolution, proportions};
use crate::mesh::{Atlas, Bounds, Geometry, Memo, Piece, Pose, Solid};
use crate::{Error, Result};

/// `ASHFX_SCRATCH_GRAZING_` of `ashfx/scratch.glsl`.
pub(super) const GRAZING: f64 = 0.02;

/// The largest side to which an atlas that stands in for a projector is raised. Every device allows it.
const LARGEST_STAND_IN: u32 = 4096;

/// A UV that is past `ASHFX_SCRATCH_CAP_` of `ashfx/scratch.glsl`.
const ON_CAP: Vec2 = Vec2::new(-1e24, 0.0);

/// A mesh under a mapping, which its instances share.
#[derive(Debug)]
pub(super) struct MappedMesh {
    pub geometry: Geometry,
    pub atlas: Option<Arc<Atlas>>,
    /// For a piece, in place of its own UVs.
    inherited: Option<Inherited>,
    pub uv_buffer: Option<Buffer>,
    pub side: u32,
    pub params: ScratchParams,
    /// The triangles that can be scratched, which are the items of `tree`.
    pub reached: Vec<u32>,
    pub tree: Bvh,
    /// Whether those all face one way, so that no transform changes their fractions of the area.
    pub is_flat: bool,
    /// All of its triangles or none, as its [`ScratchDesc`] says.
    pub single_sided: SingleSided,
    /// What its instances share if they have the same opacity and proportions.
    pub memo: Memo,
    mapping: ScratchMapping,
    /// Where an atlas stands in for the fitted projector: that one's matrix, and the direction towards it.
    replaced_projector: Option<(DMat4, DVec4)>,
    scale: Vec3,
    map_from_source: DMat4,
}

/// The place of a piece in its original's wear map.
#[derive(Debug)]
struct Inherited {
    /// [`ON_CAP`] for the vertices of caps. With a projector the others are zero.
    uvs: Vec<Vec2>,
    /// For each triangle, whether the cover lies on it. A cap or a patch has none.
    is_covered: Vec<bool>,
}

/// One triangle and its place in the wear map. Each matrix takes a point's barycentric weights.
pub(super) struct MappedTriangle {
    pub vertices: [u32; 3],
    /// To the mesh, from the center of its bounds.
    pub to_mesh: DMat3,
    /// To homogeneous texels.
    pub to_texels: DMat3,
    /// Negative behind a projector.
    pub depths: DVec3,
    /// Whether its corners run clockwise seen from outside.
    is_clockwise: bool,
}

impl MappedTriangle {
    /// The corners in brush space.
    pub fn in_brush(&self, volume: &BrushVolume) -> DMat3 {
        let affine = volume.brush_from_mesh.as_daffine3();
        let DMat3 { x_axis, y_axis, z_axis } = self.to_mesh;
        let [a, b, c] = [x_axis, y_axis, z_axis].map(|corner| affine.transform_point3(corner));
        DMat3::from_cols(a, b, c)
    }

    /// Allows for a pose that [mirrors](Pose::mirrors) it.
    pub fn mirrored_if(self, is_mirrored: bool) -> Self {
        Self { is_clockwise: self.is_clockwise != is_mirrored, ..self }
    }

    /// The outward normal, as long as twice the area.
    pub fn cross(&self) -> DVec3 {
        let front = (self.to_mesh.y_axis - self.to_mesh.x_axis)
            .cross(self.to_mesh.z_axis - self.to_mesh.x_axis);
        if self.is_clockwise { -front } else { front }
    }
}

impl MappedMesh {
    pub fn shared(gpu: &Gpu, geometry: &Geometry, desc: &ScratchDesc) -> Result<Arc<Self>> {
        check_resolution(desc.resolution)?;
        check_side(gpu, desc.resolution)?;
        let key = (
            gpu.id(),
            desc.mapping,
            desc.resolution,
            proportions(desc.scale)?,
            [desc.through, desc.single_sided],
        );
        geometry.memo().share(key, || Self::new(gpu, geometry, desc).map(Arc::new))
    }

    fn new(gpu: &Gpu, geometry: &Geometry, desc: &ScratchDesc) -> Result<Self> {
        let ScratchDesc { mapping, resolution, scale, through, .. } = *desc;
        // Where faces are doubled back to back, a hole in one would only show the other.
        let through = through || mostly(geometry, Solid::is_doubled);
        let is_inside_out = !desc.single_sided && mostly(geometry, Solid::is_turned);
        let asked = mapping.matrix_and_eye(geometry, through || is_inside_out)?;
        let outward = if is_inside_out { -1.0 } else { 1.0 };
        let atlas = |resolution| {
            let (side, atlas) = Atlas::grown(geometry, resolution, scale)?;
            check_side(gpu, side).map(|()| (side, atlas))
        };
        let (side, atlas) = match mapping {
            ScratchMapping::Atlas => Some(atlas(resolution)?),
            ScratchMapping::Front if !through && has_layers(geometry, asked, outward) => {
                // An atlas holds the whole surface, so it needs more texels for as sharp a mark.
                atlas((2 * resolution).min(LARGEST_STAND_IN.max(resolution))).ok()
            }
            _ => None,
        }
        .unzip();
        let replaced_projector =
            (mapping == ScratchMapping::Front && atlas.is_some()).then_some(asked);
        let (map_from_source, eye) = match replaced_projector {
            Some(_) => ScratchMapping::Atlas.matrix_and_eye(geometry, false)?,
            None => asked,
        };
        let params = ScratchParams {
            map_from_source: map_from_source.as_mat4(),
            eye: eye.as_vec4(),
            is_projected: (eye != DVec4::ZERO).into(),
            is_bounded: matches!(mapping, ScratchMapping::Projector { .. }).into(),
            through: through.into(),
            is_inside_out: is_inside_out.into(),
            ..bytemuck::Zeroable::zeroed()
        };
        let geometry = atlas.as_ref().map_or(geometry, |atlas| atlas.geometry()).clone();
        let fronts_only = desc.single_sided.then_some(0..geometry.triangles().len() as u32);
        let mesh = Self {
            single_sided: SingleSided::new(&geometry, fronts_only.as_slice())?,
            geometry,
            atlas,
            inherited: None,
            uv_buffer: None,
            side: side.unwrap_or(resolution),
            params,
            reached: Vec::new(),
            tree: Bvh::new(&[]),
            is_flat: true,
            memo: Memo::default(),
            mapping,
            replaced_projector,
            scale,
            map_from_source,
        };
        mesh.finished(gpu)
    }

    /// Maps a piece of this mesh. It lies where it did in a wear map of the same size.
    pub fn of_piece(&self, gpu: &Gpu, piece: &Piece) -> Result<Self> {
        canvas::check_piece(&self.geometry, piece)?;
        let triangles = piece.geometry.triangles();
        let mut uvs = vec![ON_CAP; piece.origins.len()];
        for &vertex in triangles[..piece.surface.end as usize].as_flattened() {
            let origin = piece.origins[vertex as usize];
            uvs[vertex as usize] = self.attribute().map_or(Vec2::ZERO, |uvs| origin.blend(uvs));
        }
        let is_covered =
            |(triangle, &source)| piece.surface.contains(&triangle) && self.is_covered(source);
        let is_covered = (0..).zip(&piece.sources).map(is_covered).collect();
        let is_inside_out = mostly(&piece.geometry, Solid::is_turned).into();
        let mesh = Self {
            geometry: piece.geometry.clone(),
            atlas: None,
            inherited: Some(Inherited { uvs, is_covered }),
            uv_buffer: None,
            params: ScratchParams { is_inside_out, ..self.params },
            reached: Vec::new(),
            tree: Bvh::new(&[]),
            is_flat: true,
            single_sided: self.single_sided.of_piece(piece)?,
            memo: Memo::default(),
            ..*self
        };
        mesh.finished(gpu)
    }

    fn finished(mut self, gpu: &Gpu) -> Result<Self> {
        self.uv_buffer = self.attribute().map(|uvs| canvas::uv_buffer(gpu, uvs)).transpose()?;
        self.find_reached();
        Ok(self)
    }

    /// Finds the triangles that the mapping reaches, and builds the tree over them.
    fn find_reached(&mut self) {
        let center = self.geometry.bounds().center();
        let (mut boxes, mut first_normal) = (Vec::new(), None);
        for triangle in 0..self.geometry.triangles().len() as u32 {
            let mapped = self.triangle(triangle);
            let Some(normal) = mapped.cross().try_normalize() else { continue };
            let middle = (mapped.to_mesh * DVec3::splat(1.0 / 3.0)) + center.as_dvec3();
            // The middle of a large triangle can be edge-on to a near projector while its rest is not.
            let least = if self.params.eye.w == 0.0 { GRAZING } else { 0.0 };
            let faces = self.to_eye(middle).is_none_or(|to_eye| {
                let facing = normal.dot(to_eye);
                (if self.is_through() { facing.abs() } else { facing }) > least
            });
            if faces && self.is_covered(triangle) && mapped.to_texels.inverse().is_finite() {
                self.is_flat &= first_normal.get_or_insert(normal).dot(normal).abs() > 1.0 - 1e-9;
                self.reached.push(triangle);
                boxes.push(Bounds::of(self.geometry.corners(mapped.vertices).map(|p| p - center)));
            }
        }
        self.tree = Bvh::new(&boxes);
    }

    pub fn is_through(&self) -> bool {
        self.params.through != 0
    }

    /// Whether only surface that faces a projector can be scratched, also if an atlas stands in for that.
    pub fn has_projector(&self) -> bool {
        self.params.is_projected != 0 || self.replaced_projector.is_some()
    }

    /// With a projector: the unit vector towards it from a point of the object.
    pub fn to_eye(&self, position: DVec3) -> Option<DVec3> {
        let eye = self.replaced_projector.map_or(self.params.eye.as_dvec4(), |(_, eye)| eye);
        self.has_projector().then(|| (eye.truncate() - position * eye.w).normalize_or_zero())
    }

    /// Whether a triangle can be scratched.
    pub fn reaches(&self, triangle: u32) -> bool {
        self.reached.binary_search(&triangle).is_ok()
    }

    /// The matrix of the fitted projector, if an atlas stands in for that.
    pub fn replaced_projector(&self) -> Option<Mat4> {
        self.replaced_projector.map(|(map_from_object, _)| map_from_object.as_mat4())
    }

    pub fn is_covered(&self, triangle: u32) -> bool {
        self.inherited.as_ref().is_none_or(|it| it.is_covered[triangle as usize])
    }

    /// The UVs that shaders take.
    pub fn attribute(&self) -> Option<&[Vec2]> {
        let own = self.geometry.uvs().filter(|_| self.mapping == ScratchMapping::Uv);
        let inherited = self.inherited.as_ref().map(|it| &it.uvs[..]);
        inherited.or(self.atlas.as_deref().map(Atlas::uvs)).or(own)
    }

    /// The UVs that place the mesh in the wear map. `None` if a projector does.
    fn uvs(&self) -> Option<&[Vec2]> {
        self.attribute().filter(|_| self.params.is_projected == 0)
    }

    /// Visits each triangle that can be scratched and that a brush may touch, in its pose.
    pub fn visit(
        &self,
        pose: Option<&Pose>,
        volume: &BrushVolume,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        let Some(pose) = pose else {
            let rest = PosedMesh::AtRest(&self.geometry);
            return volume.visit(&self.tree, |item| {
                visit(self.reached[item], rest.corners(self.reached[item]))
            });
        };
        volume.visit_posed(pose, self.geometry.bounds().center(), |triangle, corners| {
            if self.reaches(triangle) {
                visit(triangle, corners);
            }
        });
    }

    /// The nearest triangle within `radius` of a world point that can be scratched, and the barycentric
    /// weights of its nearest point.
    pub fn nearest(
        &self,
        (world_from_object, pose): (Mat4, Option<&Pose>),
        point: Vec3,
        radius: f32,
    ) -> Option<(u32, Vec3)> {
        // The point is nearly always on the surface, where a small ball is enough.
        [radius / 32.0, radius].into_iter().find_map(|radius| {
            let center = self.geometry.bounds().center();
            let ball = BrushVolume::capsule(world_from_object, center, [point; 2], radius);
            let (mut least, mut nearest) = (1.0, None);
            self.visit(pose, &ball, |triangle, corners| {
                let corners @ DMat3 { x_axis, y_axis, z_axis } =
                    self.triangle_at(triangle, corners).in_brush(&ball);
                let weights = nearest_weights([x_axis, y_axis, z_axis], DVec3::ZERO);
                let distance = (corners * weights).length();
                if distance < least {
                    (least, nearest) = (distance, Some((triangle, weights.as_vec3())));
                }
            });
            nearest
        })
    }

    /// The texel that a point of a triangle lies in. `None` if that is outside a projector's view.
    pub fn texel_at(&self, triangle: u32, weights: Vec3) -> Option<UVec2> {
        let (MappedTriangle { to_texels, depths, .. }, weights) =
            (self.triangle(triangle), weights.as_dvec3());
        let (place, half) = (to_texels * weights, 0.5 * f64::from(self.side));
        let texel = place.truncate() / place.z;
        let is_in_view = depths.dot(weights) >= 0.0 && (texel - half).abs().max_element() <= half;
        (is_in_view || self.params.is_bounded == 0)
            .then(|| texel.as_uvec2().min(UVec2::splat(self.side - 1)))
    }

    pub fn triangle(&self, triangle: u32) -> MappedTriangle {
        self.triangle_at(triangle, PosedMesh::AtRest(&self.geometry).corners(triangle))
    }

    /// A triangle whose corners a pose has moved. It keeps the place in the wear map that it has at rest.
    pub fn triangle_at(&self, triangle: u32, corners: [Vec3; 3]) -> MappedTriangle {
        let vertices = self.geometry.triangles()[triangle as usize];
        let positions = self.geometry.corners(vertices);
        let sources = self
            .uvs()
            .map_or(positions, |uvs| vertices.map(|vertex| uvs[vertex as usize].extend(0.0)));
        let points = sources.map(|source| self.map_from_source * source.as_dvec3().extend(1.0));
        let (center, side) = (self.geometry.bounds().center().as_dvec3(), f64::from(self.side));
        let columns = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c);
        MappedTriangle {
            vertices,
            to_mesh: columns(corners.map(|position| position.as_dvec3() - center)),
            to_texels: columns(
                points.map(|point| DVec3::new(point.x * side, point.y * side, point.w)),
            ),
            depths: points.map(|point| point.z).into(),
            is_clockwise: self.params.is_inside_out != 0,
        }
    }

    /// Where the texels lie, for saved state.
    pub fn mapping(&self) -> Mapping {
        Mapping { geometry: self.geometry.clone(), side: self.side, places: self.places() }
    }

    /// What a file of format version 1 took from the description.
    pub fn described(&self) -> Described<'_> {
        match self.mapping {
            ScratchMapping::Atlas => Described::Atlas(self.scale),
            ScratchMapping::Uv => Described::Uvs(self.uvs().unwrap_or_default(), self.places()),
            ScratchMapping::Front | ScratchMapping::Fitted => {
                let replaced = self.replaced_projector().map(Places::Projector);
                Described::Projector(None, replaced.unwrap_or_else(|| self.places()))
            }
            ScratchMapping::Projector { view_from_object, lens } => {
                let mut values = [0.0; 18];
                view_from_object.write_cols_to_slice(&mut values);
                match lens {
                    Lens::Orthographic { height } => values[16] = height,
                    Lens::Perspective { fov } => values[17] = fov,
                }
                Described::Projector(Some(values), self.places())
            }
        }
    }

    fn places(&self) -> Places {
        let Some(uvs) = self.uvs() else { return Places::Projector(self.params.map_from_source) };
        let place = |uv: &Vec2| self.map_from_source.transform_point3(uv.as_dvec2().extend(0.0));
        Places::Uvs(uvs.iter().map(|uv| place(uv).truncate().as_vec2()).collect())
    }
}

fn check_side(gpu: &Gpu, side: u32) -> Result<()> {
    let limits = gpu.limits();
    let largest = limits
        .max_image_dimension2_d
        .min(limits.max_framebuffer_width)
        .min(limits.max_framebuffer_height);
    Error::check_limit("the resolution", side.into(), largest.into())
}

/// Whether something holds for more than half of a mesh's triangles.
fn mostly<'a>(geometry: &'a Geometry, holds: fn(Solid<'a>, u32) -> bool) -> bool {
    let (solid, count) = (geometry.solid(), geometry.triangles().len());
    2 * (0..count as u32).filter(|&triangle| holds(solid, triangle)).count() > count
}
