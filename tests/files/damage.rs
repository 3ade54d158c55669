//! Seeded damage to good files. Each result is a model or a message, and never a panic.

use ashfx::scene::{Model, ModelOptions};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::{gltf, obj, stl};

/// `ASHFX_FUZZ_ROUNDS` turns the quick check into a long one.
pub fn rounds() -> u64 {
    std::env::var("ASHFX_FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap())
}

/// Cuts, overwrites, copies or removes a few bytes.
pub fn damaged(good: &[u8], seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let span = at..(at + random.usize(1..12)).min(bytes.len());
        match random.u8(..6) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at] = random.u8(..),
            2 => bytes[span].fill(0xff),
            3 => bytes[at] = *random.choice(b"0123456789-.e /\n").unwrap(),
            4 => drop(bytes.splice(at..at, good[span.start / 2..span.end / 2].iter().copied())),
            _ => drop(bytes.splice(span, [b' '])),
        }
    }
    bytes
}

/// Whether the file loads.
pub fn survives(folder: &Folder, name: &str, bytes: &[u8]) -> bool {
    let options = ModelOptions { centers: true, ..ModelOptions::default() };
    match Model::load_with(folder.write(name, bytes), &options) {
        Ok(Model { geometry, parts, .. }) => {
            assert_eq!(parts.last().unwrap().triangles.end as usize, geometry.triangles().len());
            assert!(geometry.normals().iter().all(|normal| normal.is_normalized()), "{name}");
            assert!(geometry.is_closed() || !geometry.is_outward());
            true
        }
        Err(error) => {
            assert!(error.to_string().contains(name), "{error}");
            false
        }
    }
}

#[test]
fn damaged_bytes_give_a_model_or_a_message() {
    let folder = Folder::new();
    for (name, good) in [
        ("binary.stl", stl::binary()),
        ("ascii.stl", stl::ASCII.into()),
        ("model.obj", obj::TEXTURED.into()),
        ("model.glb", gltf::glb(&gltf::square())),
    ] {
        let loaded = (0..rounds()).filter(|&seed| survives(&folder, name, &damaged(&good, seed)));
        assert!((1..rounds()).contains(&(loaded.count() as u64)), "{name}");
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn any_number_in_a_gltf_file_may_be_wrong() {
    let folder = Folder::new();
    for index in 0..numbers(&mut gltf::square().0).len() {
        for wrong in [0, 1, 2, 3, 6, 33, 5125, 5126, 1 << 23, u64::MAX / 8 + 1, u64::MAX] {
            let mut file = gltf::square();
            *numbers(&mut file.0).swap_remove(index) = json!(wrong);
            survives(&folder, "model.glb", &gltf::glb(&file));
        }
    }
}
