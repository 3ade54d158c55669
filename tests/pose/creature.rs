//! Random rigged meshes and their poses.

use ashfx::mesh::{Geometry, GeometryDesc, MorphTarget, Pose, Rig, shapes};
use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};

pub const JOINTS: u32 = 7;

pub fn point(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

pub struct Creature {
    pub desc: GeometryDesc,
    pub rig: Rig,
    pub geometry: Geometry,
    pivots: Vec<Vec3>,
}

/// A pose, and where plain skinning takes each vertex and its normal.
pub struct Stance {
    pub pose: Pose,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Creature {
    /// A ball whose vertices follow the joints near them, with two morph targets.
    pub fn new(random: &mut Rng) -> Self {
        Self::of(shapes::uv_sphere(24, 12).to_desc(), random)
    }

    pub fn of(desc: GeometryDesc, random: &mut Rng) -> Self {
        let pivots: Vec<Vec3> = (0..JOINTS).map(|_| 0.5 * point(random)).collect();
        let mut rig = Rig { joint_count: JOINTS, ..Rig::default() };
        for position in &desc.positions {
            let weight = |pivot: &Vec3| (0.05 + pivot.distance_squared(*position)).powi(-3);
            let mut weights: Vec<_> = (0..).zip(pivots.iter().map(weight)).collect();
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            rig.joints.extend(weights[..5].iter().map(|it| it.0));
            rig.weights.extend(weights[..5].iter().map(|it| it.1 - weights[5].1));
        }
        for first in [0, desc.positions.len() / 2] {
            let (toward, moved) = (0.1 * point(random), &desc.positions[first..]);
            // It fades out before the run of vertices ends, so that it tears no seam.
            let top = desc.positions[..first].iter().map(|it| it.y).fold(1.0, f32::min);
            let positions: Vec<_> = moved.iter().map(|it| toward * (top - it.y).max(0.0)).collect();
            let normals = (first == 0).then(|| positions.clone());
            rig.targets.push(MorphTarget { first_vertex: first as u32, positions, normals });
        }
        Self { geometry: Geometry::rigged(desc.clone(), &rig).unwrap(), desc, rig, pivots }
    }

    /// Each joint turns by up to `vigor` radians, and moves and stretches in proportion.
    pub fn stance(&self, random: &mut Rng, vigor: f32) -> Stance {
        let joint = |&pivot: &Vec3| {
            let scale = 1.0 + 0.2 * vigor * point(random);
            let turn = Quat::from_scaled_axis(vigor * point(random).clamp_length_max(1.0));
            Mat4::from_scale_rotation_translation(scale, turn, pivot + 0.2 * vigor * point(random))
                * Mat4::from_translation(-pivot)
        };
        let joints: Vec<Mat4> = self.pivots.iter().map(joint).collect();
        let weights = [random.f32() * 2.0 - 0.5, f32::from(random.bool())];

        let mut positions = self.desc.positions.clone();
        let mut normals = self.desc.normals.clone().unwrap_or(vec![Vec3::Y; positions.len()]);
        for (target, weight) in self.rig.targets.iter().zip(weights) {
            for (k, moved) in target.positions.iter().enumerate() {
                let vertex = target.first_vertex as usize + k;
                positions[vertex] += moved * weight;
                normals[vertex] += target.normals.as_ref().map_or(Vec3::ZERO, |it| it[k] * weight);
            }
        }
        for vertex in 0..positions.len() {
            let own = 5 * vertex..5 * vertex + 5;
            let total: f32 = self.rig.weights[own.clone()].iter().sum();
            let part = |k: usize| joints[self.rig.joints[k] as usize] * self.rig.weights[k] / total;
            let matrix: Mat4 = own.map(part).sum();
            positions[vertex] = matrix.transform_point3(positions[vertex]);
            let turned = glam::Mat3::from_mat4(matrix).inverse().transpose() * normals[vertex];
            normals[vertex] = turned.normalize();
        }
        let pose = Pose::skinned(&self.geometry, &joints, &weights).unwrap();
        Stance { pose, positions, normals }
    }

    /// The mesh as plain skinning leaves it.
    pub fn standing(&self, stance: &Stance) -> Geometry {
        Geometry::new(GeometryDesc { positions: stance.positions.clone(), ..self.desc.clone() })
            .unwrap()
    }
}

#[track_caller]
pub fn assert_close(ours: &[Vec3], expected: &[Vec3], tolerance: f32) {
    assert_eq!(ours.len(), expected.len());
    for (index, (a, b)) in ours.iter().zip(expected).enumerate() {
        assert!(a.distance(*b) <= tolerance, "item {index} is {a}, not {b}");
    }
}
