use std::collections::BTreeSet;

use ashfx::scene::Scene;
use ashfx::scene::schema::{Mesh, Object, Primitive};

use crate::built_in::BUILT_IN;

const MANUAL: &str = include_str!("../../docs/scene-file.md");

#[test]
fn a_written_scene_reads_back_unchanged() {
    for text in BUILT_IN {
        let scene = Scene::parse(text).unwrap();
        assert_eq!(Scene::parse(&scene.to_toml().unwrap()).unwrap(), scene);
    }
    let plain =
        Scene::parse("[[object]]\nmesh = 'cube'\nscale = [0.1, 0.1, 0.1]\nshadow = true").unwrap();
    assert_eq!(plain.to_toml().unwrap(), "[[object]]\nmesh = \"cube\"\nscale = 0.1\n");
}

#[test]
fn a_fault_is_named_with_its_line_and_key() {
    for (text, words) in [
        ("\n[camera]\nfow = 3", "line 3: unknown key `fow`"),
        ("[[object]]\nname = 'a'", "line 1: `object`: missing key `mesh`"),
        ("background = 'red'", "line 1: `background`: \"red\" is not a color"),
        ("background = '#+12345'", "is not a color"),
        ("camera.eye = [1, 2]", "line 1: `eye`: invalid length 2"),
        ("camera.eye = [1, 2, 3, 4]", "line 1: `eye`: 4 numbers are too many"),
        ("camera.fov = '45'", "line 1: `fov`: invalid type: string"),
        ("camera.near = 1e60", "line 1: `near`: 1e60 is not finite"),
        ("[[object]]\nmesh = 'cube'\nmaterial = 'Lit'", "line 3: `material`: unknown choice `Lit`"),
        (
            "[[object]]\nmesh = 'cube'\nscale = [1, 2]",
            "line 3: `scale`: expected a number, or a list of three",
        ),
        ("version = 2\nnew_key = 1", "reads only `version` 1"),
        ("[[object]]\nmesh = 'cube'\n[[object.ink]]", "line 3: `ink`: expected one table"),
        ("[[camera]]\nfov = 30", "heading has `[` and `]` once"),
        (r#"ambient.image = "tex\new.png""#, "line 1: `image`: it holds a line break"),
        (r#"ambient.image = "tex\blue.png""#, "write the path with `/`, or in single quotes"),
        (r#"ambient.image = "C:\Users\a.png""#, "write the path with `/`, or in single quotes"),
        (r#"ambient.image = "art\sky.png""#, "write the path with `/`, or in single quotes"),
        ("a = 1\nb = = 2", "line 2: `b = = 2`"),
        ("time = 1\ntime = 2", "line 2: `time = 2`: duplicate key"),
        ("[object]\nmesh = 'cube'", "line 1: `object`: expected a list, whose heading has `[[`"),
    ] {
        let message = Scene::parse(text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(Scene::parse(&format!("a = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn every_primitive_is_centered_one_unit_across_and_solid_unless_flat() {
    let text = "ABCDEFGHIJKLMNOPQRSTUVWXYZ\n0123456789 !?.-+";
    for &primitive in Primitive::ALL {
        let name = &*format!("{primitive:?}").to_lowercase();
        let object =
            Object { mesh: Mesh::Primitive(primitive), text: text.into(), ..Object::default() };
        let shape = object.load_model().unwrap().geometry;
        assert!(shape.bounds().center().length() < 1e-6, "{name}");
        assert!((shape.bounds().size().max_element() - 1.0).abs() < 1e-6, "{name}");
        assert_eq!(shape.is_outward(), !["quad", "disc"].contains(&name), "{name}");
        assert!(MANUAL.contains(&format!("| `{name}` |")), "{name}");
    }
}

/// The keys of the table at a path such as `object[].ink`, which the message for a wrong one lists.
fn keys(path: &str) -> Option<BTreeSet<String>> {
    let nest = |inner: String, step: &str| match step.strip_suffix("[]") {
        Some(list) => format!("{list} = [{{ {inner} }}]"),
        None => format!("{step} = {{ {inner} }}"),
    };
    let text = path.rsplit('.').filter(|step| !step.is_empty()).fold("wrong = 1".into(), nest);
    let message = Scene::parse(&text).unwrap_err().to_string();
    let (_, expected) = message.split_once("unknown key `wrong`")?;
    Some(expected.split('`').skip(1).step_by(2).map(String::from).collect())
}

#[test]
fn the_manual_lists_every_key_of_every_table_and_its_examples_are_valid() {
    let mut paths = vec![String::new()];
    while let Some(path) = paths.pop() {
        let Some(keys) = keys(&path) else { continue };
        let name = path.trim_start_matches('.').replace("[]", "");
        let heading = match (path.is_empty(), path.ends_with("[]")) {
            (true, _) => "Top level".into(),
            (_, true) => format!("`[[{name}]]`"),
            (_, false) => format!("`[{name}]`"),
        };
        let section =
            MANUAL.split("\n#").find(|section| section.lines().next().unwrap().contains(&heading));
        let rows = section.unwrap_or_else(|| panic!("{heading} has no section")).lines();
        let listed =
            rows.filter_map(|row| Some(row.strip_prefix("| `")?.split('`').next()?.to_owned()));
        assert_eq!(listed.collect::<BTreeSet<_>>(), keys, "{heading}");
        paths.extend(
            keys.iter().flat_map(|key| [format!("{path}.{key}"), format!("{path}.{key}[]")]),
        );
    }
    for example in MANUAL.split("```toml\n").skip(1) {
        Scene::parse(example.split("```").next().unwrap()).unwrap();
    }
}

#[test]
fn writing_a_default_of_the_manual_changes_nothing() {
    let required = |table: &str| match table {
        "object" => "mesh = 'cube',",
        "panel" => "corners = [],",
        "box" => "size = [1, 1, 1],",
        "sphere" => "radius = 1,",
        "splats" => "at = [0, 0, 0], inner = 0, outer = 1,",
        "spray" => "from = [0, 0, 1], target = [0, 0, 0], inner = 0, outer = 1,",
        "strokes" => "points = [], radius = 1,",
        _ => "",
    };
    let scene = |path: &str, key: String| {
        let nest = |inner: String, step: &str| {
            let table = format!("{{ {} {inner} }}", required(step));
            let is_list = ["object", "panel", "splats", "spray", "strokes"].contains(&step);
            if is_list { format!("{step} = [{table}]") } else { format!("{step} = {table}") }
        };
        let mut scene = Scene::parse(&path.rsplit('.').fold(key, nest)).unwrap();
        let crystal = scene.object.first_mut().map(|object| std::mem::take(&mut object.crystal));
        (scene, crystal.map(|crystal| crystal.at(1.0)))
    };
    let mut checked = 0;
    for section in MANUAL.split("\n### `[").skip(1) {
        let path = section.split(']').next().unwrap().trim_start_matches('[');
        for row in section.split("\n#").next().unwrap().lines().filter(|row| row.starts_with("| `"))
        {
            let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
            let key = format!("{} = {}", cells[1], cells[2]);
            // The crystal's angles are whole radians, which the manual rounds.
            if key.parse::<toml::Table>().is_ok() && (path, cells[1]) != ("object.crystal", "angle")
            {
                assert_eq!(scene(path, key.clone()), scene(path, String::new()), "{path}: {key}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}
