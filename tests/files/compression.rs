//! Draco and meshopt. The files in `compressed/` come from the reference encoders.

use ashfx::mesh::Geometry;
use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};

use crate::folder::{Folder, areas};
use crate::gltf::{glb, square};

const FILES: [(&str, &[u8]); 5] = [
    ("draco-edgebreaker.glb", include_bytes!("compressed/draco-edgebreaker.glb")),
    ("draco-sequential.glb", include_bytes!("compressed/draco-sequential.glb")),
    ("meshopt-ext.glb", include_bytes!("compressed/meshopt-ext.glb")),
    ("meshopt-khr.glb", include_bytes!("compressed/meshopt-khr.glb")),
    ("meshopt-instances.glb", include_bytes!("compressed/meshopt-instances.glb")),
];
/// The ring lies around Z, with radii of 2 and 0.5, in 20 by 12 quads.
const RING_TRIANGLES: usize = 2 * 20 * 12;

/// Asserts that the vertices of some triangles are those of the ring. Its UVs are the two angles in
/// whole turns, and its colors show its normals.
fn assert_ring(name: &str, mesh: &Geometry, triangles: &[[u32; 3]], place: Affine3A) {
    for vertex in triangles.as_flattened().iter().map(|&vertex| vertex as usize) {
        let [around, across] = (mesh.uvs().unwrap()[vertex] * std::f32::consts::TAU).into();
        let outward = glam::Vec2::from_angle(around).extend(0.0);
        let normal = outward * across.cos() + Vec3::Z * across.sin();
        let position = place.transform_point3(2.0 * outward + 0.5 * normal);
        assert!(mesh.positions()[vertex].abs_diff_eq(position, 0.01), "{name}");
        assert!(
            mesh.normals()[vertex].abs_diff_eq(place.transform_vector3(normal), 0.03),
            "{name}"
        );
        let color = (0.5 + 0.5 * normal).extend(1.0);
        assert!(mesh.colors().unwrap()[vertex].abs_diff_eq(color, 0.015), "{name}");
    }
}

#[test]
fn each_codec_and_filter_gives_the_ring() {
    let second =
        Affine3A::from_rotation_translation(Quat::from_xyzw(0.8, 0.0, 0.0, 0.6), Vec3::X * 10.0);
    for (name, bytes) in FILES {
        let model = Folder::new().load(name, bytes);
        let (mesh, rings) = (&model.geometry, if name.contains("instances") { 2 } else { 1 });
        assert_eq!(mesh.triangles().len(), rings * RING_TRIANGLES, "{name}");
        assert!(mesh.is_outward() && model.warnings.is_empty(), "{name}: {:?}", model.warnings);
        for (ring, place) in
            mesh.triangles().chunks(RING_TRIANGLES).zip([Affine3A::IDENTITY, second])
        {
            assert_ring(name, mesh, ring, place);
        }
    }
}

/// The document and the buffer of a GLB file.
fn split(file: &[u8]) -> (Value, Vec<u8>) {
    let end = 20 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&file[20..end]).unwrap(), file[end + 8..].into())
}

#[test]
fn damaged_compressed_data_is_named() {
    let folder = Folder::new();
    for (name, file) in FILES {
        let (document, buffer) = split(file);
        let message = folder.refusal(name, glb(&(document, vec![0x55; buffer.len()])));
        assert!(message.contains("data is damaged"), "{message}");
    }
}

#[test]
fn a_small_file_that_would_unpack_past_a_limit_is_refused() {
    let folder = Folder::new();
    let (mut document, buffer) = split(FILES[2].1);
    document["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] =
        json!(1_u64 << 40);
    assert!(folder.refusal("m.glb", glb(&(document, buffer))).contains("past the limit"));

    // After its header of 11 bytes, a sequential stream counts its triangles: here 2^27, in LEB128.
    let (document, mut buffer) = split(FILES[1].1);
    let start = buffer.windows(5).position(|bytes| bytes == b"DRACO").unwrap();
    buffer[start + 11..][..4].copy_from_slice(&[0x80, 0x80, 0x80, 0x40]);
    assert!(folder.refusal("m.glb", glb(&(document, buffer))).contains("past a limit"));
}

#[test]
fn a_meshopt_sequence_of_indices_steps_from_two_baselines() {
    let (mut document, mut buffer) = square();
    // Each code is a step in zigzag form, above a bit for its baseline: 0, 1, 2, then 2, 1, 3.
    let stream = [0xd1, 0, 4, 4, 9, 3, 4, 0, 0, 0, 0];
    let packed = json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": stream.len(),
                         "byteStride": 2, "count": 6, "mode": "INDICES" });
    buffer.extend(stream);
    let mut push = |list: &str, item: Value| document[list].as_array_mut().unwrap().push(item);
    let fallback = json!({ "EXT_meshopt_compression": { "fallback": true } });
    push("buffers", json!({ "uri": "never-sent.bin", "extensions": fallback }));
    let extensions = json!({ "EXT_meshopt_compression": packed });
    push("bufferViews", json!({ "buffer": 1, "byteLength": 12, "extensions": extensions }));
    push(
        "accessors",
        json!({ "bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR" }),
    );
    document["meshes"][0]["primitives"][0] =
        json!({ "attributes": { "POSITION": 0 }, "indices": 3 });
    let model = Folder::new().load("m.glb", glb(&(document, buffer)));
    assert_eq!(areas(&model.geometry).collect::<Vec<_>>(), [Vec3::Z / 2.0; 2]);
}
