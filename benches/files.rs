//! Times each model loader at two sizes, and the command from start to exit.
//!
//!     cargo bench --bench files [-- FILTER]
//!
//! The models are spheres that the benchmark writes itself, so their files are in the page cache.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, ensure};
use ashfx::mesh::{Geometry, shapes};
use ashfx::scene::Model;
use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::json;

/// The rings of spheres with about 100,000 and 1,000,000 triangles.
const RINGS: [u32; 2] = [159, 501];
const ROUNDS: usize = 3;

/// Makes a file's bytes. It may write further files into the folder.
type Export = fn(&Geometry, &Path) -> Result<Vec<u8>>;

const FORMATS: [(&str, Export); 6] = [
    ("bare.obj", |mesh, _| obj(mesh, false)),
    ("full.obj", |mesh, _| obj(mesh, true)),
    ("ascii.stl", |mesh, _| ascii_stl(mesh)),
    ("binary.stl", |mesh, _| Ok(binary_stl(mesh))),
    ("model.gltf", gltf),
    ("model.glb", |mesh, _| Ok(glb(mesh))),
];

const COMMANDS: [&str; 3] = [
    "devices",
    "render cube.toml -o out.png --size 64x64",
    "render ink --model sphere.obj -o out.png --size 1920x1080",
];

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let spheres = RINGS.map(|rings| shapes::uv_sphere(2 * rings, rings));

    println!("{:12}{:>10}{:>10}{:>10}{:>15}", "file", "triangles", "MB", "ms", "peak heap MB");
    for (name, export) in FORMATS.into_iter().filter(|(name, _)| name.contains(&filter)) {
        for sphere in &spheres {
            let (path, triangles) = (folder.join(name), sphere.triangles().len());
            std::fs::write(&path, export(sphere, folder)?)?;
            let held = HELD.load(Relaxed);
            PEAK.store(held, Relaxed);
            let ms = median_ms(|| {
                ensure!(Model::load(&path)?.geometry.triangles().len() == triangles);
                Ok(())
            })?;
            let [file, peak] = [path.metadata()?.len() as usize, PEAK.load(Relaxed) - held]
                .map(|bytes| bytes as f64 / 1e6);
            println!("{name:12}{triangles:10}{file:10.1}{ms:10.1}{peak:15.1}");
        }
    }

    std::fs::write(folder.join("cube.toml"), "[[object]]\nmesh = 'cube'")?;
    std::fs::write(folder.join("sphere.obj"), obj(&spheres[0], false)?)?;
    for arguments in COMMANDS.into_iter().filter(|words| format!("ashfx {words}").contains(&filter))
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ashfx"));
        command.args(arguments.split(' ')).current_dir(folder);
        let ms = median_ms(|| {
            let output = command.output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Ok(())
        })?;
        println!("{ms:7.0} ms  ashfx {arguments}");
    }
    Ok(())
}

fn median_ms(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = [0.0; ROUNDS];
    for time in &mut times {
        let started = Instant::now();
        work()?;
        *time = started.elapsed().as_secs_f64() * 1e3;
    }
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

/// A full file has UVs and normals. For a bare one, the loader makes normals.
fn obj(mesh: &Geometry, is_full: bool) -> Result<Vec<u8>> {
    let mut text = String::new();
    for (vertex, Vec3 { x, y, z }) in mesh.positions().iter().enumerate() {
        writeln!(text, "v {x:.6} {y:.6} {z:.6}")?;
        if let Some(uvs) = mesh.uvs().filter(|_| is_full) {
            let (Vec3 { x, y, z }, uv) = (mesh.normals()[vertex], uvs[vertex]);
            writeln!(text, "vn {x:.4} {y:.4} {z:.4}\nvt {:.6} {:.6}", uv.x, uv.y)?;
        }
    }
    for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(|vertex| vertex + 1)) {
        match is_full {
            true => writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?,
            false => writeln!(text, "f {a} {b} {c}")?,
        }
    }
    Ok(text.into())
}

fn ascii_stl(mesh: &Geometry) -> Result<Vec<u8>> {
    let mut text = String::from("solid sphere\n");
    for &triangle in mesh.triangles() {
        let Vec3 { x, y, z } = mesh.normals()[triangle[0] as usize];
        writeln!(text, "  facet normal {x:.6e} {y:.6e} {z:.6e}\n    outer loop")?;
        for Vec3 { x, y, z } in mesh.corners(triangle) {
            writeln!(text, "      vertex {x:.6e} {y:.6e} {z:.6e}")?;
        }
        text += "    endloop\n  endfacet\n";
    }
    Ok((text + "endsolid sphere\n").into())
}

fn binary_stl(mesh: &Geometry) -> Vec<u8> {
    let mut bytes = vec![0; 80];
    bytes.extend((mesh.triangles().len() as u32).to_le_bytes());
    for &triangle in mesh.triangles() {
        let [a, b, c] = mesh.corners(triangle);
        bytes.extend(cast_slice::<_, u8>(&[mesh.normals()[triangle[0] as usize], a, b, c]));
        bytes.extend([0; 2]);
    }
    bytes
}

/// The JSON and the buffer of a mesh with normals and UVs.
fn document(mesh: &Geometry) -> (serde_json::Value, Vec<u8>) {
    let streams: [(&[u8], _, _, _); 4] = [
        (cast_slice(mesh.positions()), 5126, "VEC3", 12),
        (cast_slice(mesh.normals()), 5126, "VEC3", 12),
        (cast_slice(mesh.uvs().unwrap_or_default()), 5126, "VEC2", 8),
        (cast_slice(mesh.triangles()), 5125, "SCALAR", 4),
    ];
    let (mut buffer, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (bytes, component, shape, size) in streams {
        accessors.push(json!({ "bufferView": views.len(), "componentType": component,
                               "type": shape, "count": bytes.len() / size }));
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        buffer.extend(bytes);
    }
    accessors[0]["min"] = json!(mesh.bounds().min.to_array());
    accessors[0]["max"] = json!(mesh.bounds().max.to_array());
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
    let document = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 3 }] }],
        "accessors": accessors, "bufferViews": views, "buffers": [{ "byteLength": buffer.len() }],
    });
    (document, buffer)
}

fn gltf(mesh: &Geometry, folder: &Path) -> Result<Vec<u8>> {
    let (mut document, buffer) = document(mesh);
    document["buffers"][0]["uri"] = "model.bin".into();
    std::fs::write(folder.join("model.bin"), buffer)?;
    Ok(document.to_string().into())
}

fn glb(mesh: &Geometry) -> Vec<u8> {
    let (document, buffer) = document(mesh);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [version, whole, json, binary] =
        [2, 28 + text.len() + buffer.len(), text.len(), buffer.len()]
            .map(|word| (word as u32).to_le_bytes());
    [&b"glTF"[..], &version, &whole, &json, b"JSON", &text, &binary, b"BIN\0", &buffer].concat()
}

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static HEAP: Metered = Metered;

/// The system's allocator, with a count of the bytes that it holds.
struct Metered;

fn meter(old: usize, new: usize) {
    let change = new.wrapping_sub(old);
    PEAK.fetch_max(HELD.fetch_add(change, Relaxed).wrapping_add(change), Relaxed);
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        meter(0, layout.size());
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        meter(layout.size(), size);
        // SAFETY: as for `alloc`, and `block` came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        meter(layout.size(), 0);
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
