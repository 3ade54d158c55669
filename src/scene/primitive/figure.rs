//! A small figure that runs and waves.
//!
//! It is one closed surface around a few blended limbs, found by surface nets (Gibson, 1998).

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, EulerRot, IVec3, Quat, Vec3, Vec4, vec3};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::mesh::{Bounds, Geometry, GeometryDesc, Rig, shapes};
use crate::scene::model::animation::{Interpolation, Joint, Node, Property, Skeleton, Track};
use crate::scene::{Animation, BaseColor, Model, ModelPart};

/// The side of a cell of the grid, for a figure that is about 1 tall.
const CELL: f32 = 0.0125;
/// The width of the fillets between limbs.
const FILLET: f32 = 0.012;
/// A limb's weight in a vertex falls to a third with each step of this length away from it.
const FALLOFF: f32 = 0.011;
const KEYS: usize = 24;

const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
/// The bones of one side follow in this order, the left first.
const SIDES: [usize; 2] = [3, 8];
const ARM: usize = 0;
const FOREARM: usize = 1;
const THIGH: usize = 2;
const SHIN: usize = 3;
const FOOT: usize = 4;
const BONES: usize = 13;
/// The runs of bones that continue one another. A fillet between two of those would be a bulge.
const LIMBS: [Range<usize>; 8] = [0..2, 2..3, 3..5, 5..7, 7..8, 8..10, 10..12, 12..13];

/// A joint, and the tapered capsule that it moves.
struct Bone {
    parent: Option<usize>,
    pivot: Vec3,
    ends: [(Vec3, f32); 2],
}

impl Bone {
    fn distance(&self, point: Vec3) -> f32 {
        let [(from, first), (to, last)] = self.ends;
        let along = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        point.distance(from.lerp(to, along)) - (first + (last - first) * along)
    }
}

/// It stands on the origin, and faces +Z.
fn bones() -> Vec<Bone> {
    let bone = |parent, from: (Vec3, f32), to| Bone { parent, pivot: from.0, ends: [from, to] };
    let up = |y, radius| (Vec3::Y * y, radius);
    let mut bones = vec![
        bone(None, up(0.42, 0.11), up(0.5, 0.102)),
        bone(Some(HIPS), up(0.5, 0.102), up(0.58, 0.094)),
        Bone { pivot: Vec3::Y * 0.66, ..bone(Some(CHEST), up(0.805, 0.16), up(0.806, 0.16)) },
    ];
    for (first, side) in SIDES.into_iter().zip([1.0, -1.0]) {
        let at = |x: f32, y, z, radius| (vec3(x * side, y, z), radius);
        let (elbow, knee) = (at(0.21, 0.53, 0.0, 0.042), at(0.08, 0.21, 0.0, 0.05));
        bones.extend([
            bone(Some(CHEST), at(0.1, 0.58, 0.0, 0.04), elbow),
            bone(Some(first + ARM), elbow, at(0.315, 0.482, 0.0, 0.048)),
            bone(Some(HIPS), at(0.065, 0.36, 0.0, 0.054), knee),
            bone(Some(first + THIGH), knee, at(0.09, 0.07, 0.0, 0.044)),
            bone(Some(first + SHIN), at(0.09, 0.046, 0.015, 0.04), at(0.095, 0.048, 0.06, 0.048)),
        ]);
    }
    bones
}

pub(super) fn make() -> Result<Model> {
    let bones = bones();
    let field = |point: Vec3| {
        let of_limb = |limb: &Range<usize>| {
            let distances = bones[limb.clone()].iter().map(|bone| bone.distance(point));
            (-distances.fold(f32::MAX, f32::min) / FILLET).exp()
        };
        -FILLET * LIMBS.iter().map(of_limb).sum::<f32>().ln()
    };
    let mut desc =
        surface(field, Bounds { min: vec3(-0.4, -0.04, -0.2), max: vec3(0.4, 1.01, 0.2) });
    let mut rig = Rig { joint_count: BONES as u32, ..Rig::default() };
    for &position in &desc.positions {
        let weight = |bone: &Bone| (-bone.distance(position) / FALLOFF).exp();
        let mut weights: Vec<_> = (0..).zip(bones.iter().map(weight)).collect();
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Only four weights are kept. Subtracting the fifth keeps them continuous where the four change.
        let least = weights[4].1.max(0.002 * weights[0].1);
        rig.joints.extend(weights[..4].iter().map(|it| it.0));
        rig.weights.extend(weights[..4].iter().map(|it| (it.1 - least).max(0.0)));
    }

    let body = 0..desc.triangles.len() as u32;
    let (eye, size) = (shapes::uv_sphere(16, 10), vec3(0.036, 0.07, 0.03));
    for x in [0.056, -0.056] {
        let first = desc.positions.len() as u32;
        desc.positions.extend(eye.positions().iter().map(|&it| vec3(x, 0.81, 0.143) + it * size));
        desc.normals
            .get_or_insert_default()
            .extend(eye.normals().iter().map(|&it| (it / size).normalize()));
        desc.triangles.extend(eye.triangles().iter().map(|it| it.map(|vertex| first + vertex)));
        rig.joints.extend([HEAD as u32; 4].repeat(eye.positions().len()));
        rig.weights.extend([1.0, 0.0, 0.0, 0.0].repeat(eye.positions().len()));
    }
    let dark = BaseColor { color: Vec4::new(0.01, 0.01, 0.02, 1.0), ..BaseColor::default() };
    let eyes = (body.end..desc.triangles.len() as u32, Some(dark));
    let part =
        |(triangles, base_color)| ModelPart { triangles, base_color, pbr: Default::default() };

    let bounds = Bounds::of(desc.positions.iter().copied());
    let scale = bounds.size().max_element().recip();
    let fitted = |point: Vec3| (point - bounds.center()) * scale;
    desc.positions.iter_mut().for_each(|position| *position = fitted(*position));
    desc.uvs = Some(desc.positions.iter().map(|it| glam::vec2(0.5 + it.x, 0.5 - it.y)).collect());
    let pivots: Vec<DVec3> = bones.iter().map(|bone| fitted(bone.pivot).as_dvec3()).collect();
    let skeleton = Arc::new(skeleton(&bones, &pivots));
    Ok(Model {
        parts: [(body, None), eyes].map(part).into(),
        animations: vec![
            animation("Run", 0.7, run, &skeleton),
            animation("Wave", 1.6, wave, &skeleton),
        ],
        ..Geometry::rigged(desc, &rig)?.into()
    })
}

/// Where a field is zero, within a box whose sides lie outside that.
fn surface(field: impl Fn(Vec3) -> f32, Bounds { min, max }: Bounds) -> GeometryDesc {
    let size = ((max - min) / CELL).as_ivec3();
    let place = |corner: Vec3| min + corner * CELL;
    let grid = || {
        let rows = (0..size.z).flat_map(move |z| (0..size.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (0..size.x).map(move |x| IVec3::new(x, y, z)))
    };
    let is_inside: Vec<bool> = grid().map(|corner| field(place(corner.as_vec3())) < 0.0).collect();
    let is_inside = |at: IVec3| is_inside[(at.x + size.x * (at.y + size.y * at.z)) as usize];
    let normal = |point: Vec3| {
        let slope =
            |axis: Vec3| field(point + 0.1 * CELL * axis) - field(point - 0.1 * CELL * axis);
        Vec3::from(Vec3::AXES.map(slope)).normalize_or(Vec3::Y)
    };

    // Each edge of the grid that crosses the surface joins the vertices of the four cells around it.
    let (mut positions, mut triangles, mut vertices) =
        (Vec::new(), Vec::new(), FxHashMap::default());
    for corner in grid().filter(|corner| corner.cmplt(size - 1).all()) {
        for axis in
            (0..3).filter(|&axis| is_inside(corner) != is_inside(corner + IVec3::AXES[axis]))
        {
            let [u, v] = [1, 2].map(|k| IVec3::AXES[(axis + k) % 3]);
            let mut quad = [corner - u - v, corner - v, corner, corner - u].map(|cell| {
                *vertices.entry(cell).or_insert_with(|| {
                    let onto = |point: Vec3, _| point - normal(point) * field(point);
                    positions.push((0..3).fold(place(cell.as_vec3() + 0.5), onto));
                    positions.len() as u32 - 1
                })
            });
            if !is_inside(corner) {
                quad.reverse();
            }
            let length = |a: usize, b: usize| {
                positions[quad[a] as usize].distance(positions[quad[b] as usize])
            };
            let turn = usize::from(length(1, 3) < length(0, 2));
            quad.rotate_left(turn);
            triangles.extend([[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]);
        }
    }
    let normals = Some(positions.iter().map(|&position| normal(position)).collect());
    GeometryDesc { positions, triangles, normals, ..GeometryDesc::default() }
}

fn skeleton(bones: &[Bone], pivots: &[DVec3]) -> Skeleton {
    let node = |(&Bone { parent, .. }, &pivot): (&Bone, &DVec3)| Node {
        parent,
        translation: pivot - parent.map_or(DVec3::ZERO, |parent| pivots[parent]),
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
        matrix: None,
    };
    let joint = |(node, &pivot): (usize, &DVec3)| Joint {
        node: Some(node),
        node_from_mesh: DMat4::from_translation(-pivot),
    };
    Skeleton {
        nodes: bones.iter().zip(pivots).map(node).collect(),
        order: (0..BONES).collect(),
        joints: pivots.iter().enumerate().map(joint).collect(),
        ..Skeleton::default()
    }
}

/// How far the hips rise, and each bone's turn in degrees: about Z, then Y, then X.
type Stance = (f32, [Vec3; BONES]);

fn animation(
    name: &str,
    seconds: f32,
    stance: fn(f32) -> Stance,
    skeleton: &Arc<Skeleton>,
) -> Animation {
    let fractions = || (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let times: Arc<[f32]> = fractions().map(|fraction| fraction * seconds).collect();
    let stances: Vec<Stance> = fractions().map(|fraction| stance(fraction * TAU)).collect();
    let track = |property, values| Track {
        property,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    let turns = |bone: usize| {
        let turn = |(_, turns): &Stance| {
            let Vec3 { x, y, z } = turns[bone].map(f32::to_radians);
            Quat::from_euler(EulerRot::XYZ, x, y, z).to_array()
        };
        track(Property::Rotation(bone), stances.iter().flat_map(turn).collect())
    };
    let hips = skeleton.nodes[HIPS].translation.as_vec3();
    let rises = stances.iter().flat_map(|(rise, _)| (hips + Vec3::Y * rise).to_array());
    let tracks = (0..BONES).map(turns).chain([track(Property::Translation(HIPS), rises.collect())]);
    Animation::new(Some(name.into()), tracks.collect(), skeleton)
}

fn run(phase: f32) -> Stance {
    let mut turns = [Vec3::ZERO; BONES];
    turns[HIPS] = vec3(8.0, -8.0 * phase.sin(), 0.0);
    turns[CHEST] = vec3(5.0, 18.0 * phase.sin(), 0.0);
    turns[HEAD] = vec3(-10.0 + 3.0 * (2.0 * phase).sin(), -8.0 * phase.sin(), 0.0);
    for (first, side) in SIDES.into_iter().zip([1.0, -1.0]) {
        // The leg is farthest forward at a `stride` of 1, and folds as it swings there.
        let (stride, fold) = (side * phase.sin(), 0.5 + 0.5 * side * (phase + 0.5).cos());
        turns[first + ARM] = vec3(5.0 + 48.0 * stride, 0.0, -36.0 * side);
        turns[first + FOREARM].y = side * (15.0 * stride - 72.0);
        turns[first + THIGH].x = -20.0 - 42.0 * stride;
        turns[first + SHIN].x = 14.0 + 80.0 * fold * fold;
        turns[first + FOOT].x = 4.0 - 14.0 * stride;
    }
    (0.022 - 0.022 * (2.0 * phase - 0.4).cos(), turns)
}

fn wave(phase: f32) -> Stance {
    let (mut turns, [left, right]) = ([Vec3::ZERO; BONES], SIDES);
    turns[CHEST].z = -5.0 + 3.0 * phase.sin();
    turns[HEAD].z = -7.0 + 4.0 * phase.sin();
    turns[left + ARM].z = -32.0;
    turns[left + FOREARM].y = -20.0;
    turns[right + ARM].z = -38.0 + 8.0 * (2.0 * phase).sin();
    turns[right + FOREARM].z = -40.0 + 28.0 * (2.0 * phase - 0.6).sin();
    (0.0, turns)
}
