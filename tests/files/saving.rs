//! What a saved scene file keeps: its paths, its comments and its layout.

use std::fs;

use ashfx::scene::Scene;
use ashfx::scene::schema::{Color, Ink, Object};

use crate::built_in::BUILT_IN;
use crate::folder::Folder;

/// The paths of a scene file, as it spells them.
fn spelled(file: &std::path::Path) -> Vec<String> {
    let paths = Scene::parse(&fs::read_to_string(file).unwrap()).unwrap().paths();
    paths.iter().map(|path| path.to_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn relative_paths_stay_relative_wherever_a_scene_is_saved() {
    let folder = Folder::new();
    folder.write("a/art/part.obj", "");
    folder.write("shared/card.png", "");
    let fixed = folder.write("library/back.png", "").to_str().unwrap().replace('\\', "/");
    let text = format!(
        "[[object]]\nmesh = 'art\\part.obj'\nmodel_root = '.'\ntexture = '../shared/card.png'\n\
         back_texture = '{fixed}'"
    );
    let mut scene = Scene::load(folder.write("a/one.toml", text)).unwrap();
    for (name, expected) in [
        ("a/two.toml", ["art/part.obj", ".", "../shared/card.png", &fixed]),
        ("b/c/three.toml", ["../../a/art/part.obj", "../../a", "../../shared/card.png", &fixed]),
        ("shared/four.toml", ["../a/art/part.obj", "../a", "card.png", &fixed]),
        ("a/five.toml", ["art/part.obj", ".", "../shared/card.png", &fixed]),
        ("six.toml", ["a/art/part.obj", "a", "shared/card.png", "library/back.png"]),
    ] {
        let file = folder.write(name, "");
        scene.save(&file).unwrap();
        assert_eq!(spelled(&file), expected, "{name}");
        scene = Scene::load(file).unwrap();
    }
}

#[test]
#[cfg(unix)]
fn a_path_still_leads_to_its_file_from_a_folder_that_is_a_link() {
    let folder = Folder::new();
    folder.write("a/part.obj", "the model");
    let one = folder.write("a/one.toml", "[[object]]\nmesh = 'part.obj'");
    let link = one.with_file_name("link");
    std::os::unix::fs::symlink(folder.write("deep/er/two.toml", "").parent().unwrap(), &link)
        .unwrap();
    Scene::load(one).unwrap().save(link.join("two.toml")).unwrap();
    assert_eq!(spelled(&link.join("two.toml")), ["../../a/part.obj"]);
    let saved = Scene::load(link.join("two.toml")).unwrap();
    assert_eq!(fs::read(&saved.paths()[0]).unwrap(), b"the model");
}

#[test]
fn a_save_changes_only_what_has_changed_and_keeps_every_comment() {
    let before = "\
# The duel.
version = 1
background = '#102030' # dusk

[[object]] # the floor
mesh = 'quad'
shadow = true
scale = 1_000
# Half seen.
opacity = 0.5
ink = { noise = 0 }
";
    let after = "\
# The duel.
version = 1
background = \"#ffffff\" # dusk
team_colors = [\"#010203\"]

[[object]] # the floor
mesh = 'quad'
shadow = true
scale = 1_000
ink = { noise = 0.25, fade = 1.0 }

[[object]]
mesh = \"quad\"

# Half seen.
";
    let folder = Folder::new();
    let file = folder.write("duel.toml", before);
    let mut scene = Scene::load(&file).unwrap();
    scene.save(&file).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), before);

    let windows = folder.write("windows.toml", before.replace('\n', "\r\n"));
    scene.save(&windows).unwrap();
    assert_eq!(fs::read_to_string(windows).unwrap(), before.replace('\n', "\r\n"));

    (scene.background, scene.team_colors) = (Color::WHITE, vec![Color([1, 2, 3])]);
    scene.object[0].opacity = 1.0;
    scene.object[0].ink = Some(Ink { noise: 0.25, fade: 1.0, ..Ink::default() });
    scene.object.push(Object::default());
    for file in [file.with_file_name("copy.toml"), file] {
        scene.save(&file).unwrap();
        assert_eq!(fs::read_to_string(file).unwrap(), after);
    }
}

#[test]
fn any_scene_saved_over_any_other_reads_back_unchanged() {
    let inline = "camera.fov = 30\nlight = { shadows = true }\npanel = []\nobject = [\n\
        { mesh = 'cube', ink.splats = [{ at = [0, 0, 0], inner = 0, outer = 1 }] }, # first\n]";
    let dotted = "[[object]]\nmesh = 'gem'\ncut.box.size = [1, 1, 1]\n[object.scratch.projector]";
    let texts: Vec<_> = BUILT_IN.into_iter().chain([inline, dotted, ""]).collect();
    let folder = Folder::new();
    for (old, new) in texts.iter().flat_map(|old| texts.iter().map(move |new| (old, new))) {
        let (file, scene) = (folder.write("scene.toml", old), Scene::parse(new).unwrap());
        scene.save(&file).unwrap();
        let saved = fs::read_to_string(file).unwrap();
        assert_eq!(Scene::parse(&saved), Ok(Scene { version: Some(1), ..scene }), "{saved}");
        assert!(old.lines().filter(|line| line.starts_with('#')).all(|line| saved.contains(line)));
    }
}
