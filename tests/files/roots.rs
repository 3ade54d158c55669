//! A model reads only the files of its own folders. Every file here lies in the test's own folder.

use std::path::{Path, PathBuf};

use ashfx::scene::{Assets, Model, Scene};

use crate::folder::Folder;
use crate::gltf::square;

const PIXEL: [u8; 4] = [1, 2, 3, 255];

/// Writes `pack/model/m.gltf`, which names these two files.
fn gltf(folder: &Folder, buffer: &str, image: &str) -> PathBuf {
    let (mut document, _) = square();
    (document["buffers"][0]["uri"], document["images"][0]["uri"]) = (buffer.into(), image.into());
    folder.write("pack/model/m.gltf", document.to_string())
}

/// Writes `pack/model/m.obj`, which names this material library.
fn obj(folder: &Folder, library: &str) -> PathBuf {
    let text = format!("mtllib {library}\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("pack/model/m.obj", text)
}

/// Whether the model got its texture. Otherwise it has to say so, and name the way to allow it.
#[track_caller]
fn is_textured(path: &Path) -> bool {
    let model = Model::load(path).unwrap();
    let image = model.parts[0].base_color.as_ref().and_then(|color| color.image.as_ref());
    let has_warned = model.warnings.iter().any(|warning| warning.contains("`model_root`"));
    assert_eq!(image.is_none(), has_warned, "{:?}", model.warnings);
    image.is_some()
}

#[test]
fn a_buffer_comes_only_from_the_models_folder_and_below() {
    let folder = Folder::new();
    for name in ["model/data/b.bin", "model-2/b.bin", "textures/b.bin", "model/b.bin"] {
        folder.write(&format!("pack/{name}"), square().1);
    }
    let outside = folder.write("pack/b.bin", square().1);
    for inside in ["data/b.bin", "data/../b.bin", "../model/b.bin"] {
        Model::load(gltf(&folder, inside, "")).unwrap();
    }
    let mut names = vec!["../b.bin", "..\\b.bin", "%2e%2e%2fb.bin", "data/../../b.bin"];
    names.extend(["../model-2/b.bin", "../textures/b.bin", outside.to_str().unwrap()]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink(&outside, outside.with_file_name("model/link-b.bin")).unwrap();
        symlink("..", outside.with_file_name("model/up")).unwrap();
        names.extend(["link-b.bin", "up/b.bin"]);
    }
    for name in names {
        let message = Model::load(gltf(&folder, name, "")).unwrap_err().to_string();
        assert!(message.contains("b.bin: it lies outside") && message.contains("`model_root`"));
    }
}

#[test]
fn an_image_may_also_come_from_three_sibling_folders() {
    for (name, is_allowed) in [
        ("maps/i.png", true),
        ("../textures/i.png", true),
        ("../Images/wood/i.png", true),
        ("../MATERIALS/i.png", true),
        ("../i.png", false),
        ("../photos/i.png", false),
        ("../textures-2/i.png", false),
        ("../../textures/i.png", false),
        ("../textures/../photos/i.png", false),
    ] {
        let folder = Folder::new();
        folder.write("pack/model/b.bin", square().1);
        folder.write("pack/model/m.mtl", format!("newmtl a\nmap_Kd {name}"));
        folder.image(&format!("pack/model/{name}"), PIXEL);
        let models = [gltf(&folder, "b.bin", name), obj(&folder, "m.mtl")];
        assert!(models.iter().all(|model| is_textured(model) == is_allowed), "{name}");
        folder.image("pack/model/i.png", PIXEL);
        assert!(models.iter().all(|model| is_textured(model)), "{name}, beside the model");
    }
}

#[test]
fn a_material_library_follows_the_rule_of_images_and_widens_nothing() {
    let folder = Folder::new();
    folder.image("pack/textures/i.png", PIXEL);
    folder.image("pack/private/i.png", PIXEL);
    folder.write("pack/materials/good.mtl", "newmtl a\nmap_Kd ../textures/i.png");
    folder.write("pack/materials/bad.mtl", "newmtl a\nmap_Kd ../private/i.png");
    folder.write("pack/private/m.mtl", "newmtl a\nmap_Kd ../textures/i.png");
    assert!(is_textured(&obj(&folder, "../materials/good.mtl")));
    assert!(!is_textured(&obj(&folder, "../materials/bad.mtl")));
    assert!(!is_textured(&obj(&folder, "../private/m.mtl")));
}

#[test]
#[cfg(unix)]
fn links_are_resolved_before_the_rule_is_applied() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.image("private/i.png", PIXEL);
    let buffer = folder.write("pack/model/b.bin", square().1);
    symlink("../../private/i.png", buffer.with_file_name("i.png")).unwrap();
    symlink("../private", buffer.with_file_name("../textures")).unwrap();
    for name in ["i.png", "../textures/i.png"] {
        assert!(!is_textured(&gltf(&folder, "b.bin", name)), "{name}");
    }
    // A model that is itself reached through a link keeps its files.
    folder.image("pack/model/own.png", PIXEL);
    gltf(&folder, "b.bin", "own.png");
    symlink("pack/model", buffer.with_file_name("../../shortcut")).unwrap();
    assert!(is_textured(&buffer.with_file_name("../../shortcut/m.gltf")));
}

#[test]
fn a_scene_widens_the_root_of_one_object_and_its_own_paths_are_free() {
    let folder = Folder::new();
    folder.write("pack/data/b.bin", square().1);
    folder.image("pack/data/i.png", PIXEL);
    folder.image("elsewhere/card.png", PIXEL);
    gltf(&folder, "../data/b.bin", "../data/i.png");
    let object = "[[object]]\nmesh = '../pack/model/m.gltf'\ntexture = '../elsewhere/card.png'\n";
    let load = |text: String| Scene::load(folder.write("scenes/s.toml", text)).unwrap();
    let trusted = format!("{object}model_root = '../pack/data'\n");
    assert_eq!(load(trusted.clone()).object[0].load_model().unwrap().warnings, [""; 0]);
    Assets::read(&load(trusted.clone())).unwrap();
    for (text, words) in [
        (trusted + object, "object `object2`"),
        (format!("{object}model_root = '.'"), "it lies outside"),
        (format!("{object}model_root = 'absent'"), "`model_root`: "),
    ] {
        let message = Assets::read(&load(text)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
