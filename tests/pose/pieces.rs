use ashfx::mesh::{Geometry, Pose};
use fastrand::Rng;
use glam::Vec3;

use crate::creature::*;

fn volume(geometry: &Geometry) -> f64 {
    geometry.solid().mass_properties().volume
}

#[test]
fn a_mesh_is_sliced_in_its_pose_and_its_pieces_go_on_moving() {
    for seed in 0..8 {
        let random = &mut Rng::with_seed(seed);
        let creature = Creature::new(random);
        let mut meshes = vec![creature.geometry.clone()];
        for _ in 0..3 {
            let stance = creature.stance(random, 0.3);
            let (at, normal) = (0.1 * point(random), point(random).normalize());
            let given = (stance.positions.clone().into(), Some(stance.normals.clone().into()));
            let pose = match seed % 2 {
                0 => stance.pose.clone(),
                _ => Pose::deformed(&creature.geometry, given.0, given.1).unwrap(),
            };
            let slice = |mesh: &Geometry| pose.on(mesh).unwrap().slice(at, normal).unwrap();
            let pieces: Vec<_> = meshes.iter().flat_map(slice).collect();
            assert!(pieces.len() > meshes.len());
            for piece in &pieces {
                let posed = pose.on(&piece.geometry).unwrap();
                assert!(piece.as_sliced.is_closed() && piece.geometry.is_closed());
                assert_close(posed.positions(), piece.as_sliced.positions(), 1e-4);
                for &vertex in piece.geometry.triangles()[piece.cap.start as usize..].as_flattened()
                {
                    let outward = if piece.is_in_front { -normal } else { normal };
                    let ours = posed.normals()[vertex as usize];
                    assert!(ours.distance(outward) < 0.05, "seed {seed}: {ours}, not {outward}");
                }
            }
            meshes = pieces.into_iter().map(|piece| piece.geometry).collect();

            // In any other pose, the pieces still fit together into the whole.
            let later = creature.stance(random, 0.2);
            let of_piece = |mesh| volume(&later.pose.on(mesh).unwrap().to_geometry().unwrap());
            let (sum, whole) =
                (meshes.iter().map(of_piece).sum::<f64>(), volume(&creature.standing(&later)));
            assert!((sum / whole - 1.0).abs() < 2e-3, "seed {seed}: {sum} of {whole}");
        }
    }
}

#[test]
fn the_pieces_of_a_rigged_mesh_at_rest_are_rigged() {
    let random = &mut Rng::with_seed(3);
    let creature = Creature::new(random);
    let stance = creature.stance(random, 1.0);
    for piece in creature.geometry.slice(Vec3::ZERO, Vec3::ONE).unwrap() {
        assert_eq!(piece.geometry.joint_count(), JOINTS as usize);
        let expected: Vec<_> = piece.origins.iter().map(|it| it.blend(&stance.positions)).collect();
        assert_close(stance.pose.on(&piece.geometry).unwrap().positions(), &expected, 1e-5);
    }
}
