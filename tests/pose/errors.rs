use ashfx::mesh::{Geometry, Pose, Ray, Rig, shapes};
use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::creature::*;

#[track_caller]
fn assert_names<T>(result: ashfx::Result<T>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_bad_rig_is_an_error_that_names_the_fault() {
    let creature = Creature::new(&mut Rng::with_seed(1));
    let refused = |spoil: fn(&mut Rig), words| {
        let mut rig = creature.rig.clone();
        spoil(&mut rig);
        assert_names(Geometry::rigged(creature.desc.clone(), &rig), words);
    };
    refused(|rig| rig.joints[10] = 7, "vertex 2 uses joint 7, but the rig has 7 joints");
    refused(|rig| rig.weights[15..20].fill(0.0), "weights of vertex 3 add up to nothing");
    refused(|rig| rig.weights[5] = f32::NAN, "weight of vertex 1 is not finite");
    refused(|rig| rig.weights[5] = -1.0, "weight of vertex 1 is negative");
    refused(|rig| rig.weights.truncate(9), "9 weights for");
    refused(|rig| (rig.joints, rig.weights) = (vec![0], vec![1.0]), "no multiple");
    refused(|rig| rig.joint_count = u32::MAX, "the joint count");
    refused(|rig| rig.targets[1].first_vertex = u32::MAX, "morph target 1 reaches");
    refused(
        |rig| rig.targets[0].positions[4].x = f32::INFINITY,
        "target 0 is not finite at vertex 4",
    );
    refused(|rig| rig.targets[0].normals = Some(Vec::new()), "morph target 0 has 0 normals");

    let mut rig = creature.rig.clone();
    (rig.joints[4], rig.weights[4]) = (u32::MAX, 0.0);
    assert!(Geometry::rigged(creature.desc.clone(), &rig).is_ok());
}

#[test]
fn a_bad_pose_is_an_error_that_names_the_fault() {
    let mesh = Creature::new(&mut Rng::with_seed(1)).geometry;
    let (mut joints, weights) = ([Mat4::IDENTITY; JOINTS as usize], [0.0; 2]);
    assert_names(Pose::skinned(&mesh, &joints[1..], &weights), "6 matrices for 7 joints");
    assert_names(Pose::skinned(&mesh, &joints, &[]), "0 weights for 2 morph targets");
    assert_names(Pose::skinned(&mesh, &joints, &[0.0, f32::NAN]), "target 1 is not finite");
    assert_names(
        Pose::skinned(&mesh, &joints, &weights).unwrap().on(&shapes::cube()),
        "another mesh",
    );
    joints[3].w_axis.x = f32::NAN;
    assert_names(Pose::skinned(&mesh, &joints, &weights), "the matrix of joint 3 is not finite");
    joints[3].w_axis.x = 1e30;
    assert_names(Pose::skinned(&mesh, &joints, &weights), "joint 3 is past the limit");

    let mut positions = mesh.positions().to_vec();
    assert_names(Pose::deformed(&mesh, positions[..5].into(), None), "5 positions for");
    positions[9].y = f32::NAN;
    assert_names(
        Pose::deformed(&mesh, positions.into(), None),
        "position of vertex 9 is not finite",
    );
}

#[test]
fn a_pose_that_collapses_or_explodes_the_mesh_panics_nowhere() {
    let mesh = Creature::new(&mut Rng::with_seed(1)).geometry;
    for size in [0.0, 1e-30, 1e12] {
        let joints = [Mat4::from_scale(Vec3::splat(size)); JOINTS as usize];
        let pose = Pose::skinned(&mesh, &joints, &[size; 2]).unwrap();
        pose.pick(Mat4::IDENTITY, Ray { origin: Vec3::Z, direction: -Vec3::Z });
        assert_eq!(pose.loose_bounds().union(pose.bounds()), pose.loose_bounds());
        assert!(pose.normals().iter().all(|normal| normal.is_finite()));
        _ = pose.slice(Vec3::ZERO, Vec3::X);
    }
}
