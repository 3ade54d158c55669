//! A model of any shape in place of the main object of each built-in scene.

use std::path::Path;
use std::sync::Arc;

use ash::vk;
use ashfx::mesh::{Bounds, Geometry};
use ashfx::scene::schema::{Anchor, Mesh, Object, Playing};
use ashfx::scene::{Model, Scene};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::run::Folder;

const SCENES: [&str; 7] = ["panel", "ink", "cut", "scratch", "crystal", "all", "blank"];

/// Each shape is some boxes, given by two corners each.
const SHAPES: [(&str, &[[[i32; 3]; 2]]); 6] = [
    ("box", &[[[0, 0, 0], [9, 9, 9]]]),
    ("tray", &[[[0, 0, 0], [40, 1, 40]]]),
    ("pole", &[[[0, 0, 0], [2, 20, 2]]]),
    ("wall", &[[[0, 0, 0], [30, 10, 2]]]),
    ("ell", &[[[0, 0, 0], [20, 4, 6]], [[0, 4, 0], [4, 20, 6]]]),
    ("beast", &[[[0, 8, 0], [4, 13, 30]], [[1, 0, 2], [3, 8, 4]], [[1, 0, 20], [3, 8, 22]]]),
];

/// A folder with an OBJ file of each shape.
fn shapes() -> Folder {
    const FACES: &str = "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n";
    let folder = Folder::new();
    for (name, boxes) in SHAPES {
        let text = boxes.iter().map(|corners| {
            let [min, max] = corners.map(|corner| Vec3::from(corner.map(|it| it as f32)));
            Bounds { min, max }
                .corners()
                .map(|it| format!("v {} {} {}\n", it.x, it.y, it.z))
                .concat()
                + FACES
        });
        folder.write(&format!("{name}.obj"), text.collect::<String>());
    }
    folder
}

/// A scene, and the mesh of its main object.
struct Shown {
    scene: Scene,
    geometry: Geometry,
}

impl Shown {
    fn built_in(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scenes/{name}.toml"));
        let scene = Scene::load(&path).unwrap();
        let geometry = scene.object[scene.main_object().unwrap()].load_model().unwrap().geometry;
        Self { scene, geometry }
    }

    fn with(mut self, folder: &Folder, shape: &str) -> Self {
        let path = folder.path(&format!("{shape}.obj"));
        let (main, model) = (self.scene.main_object().unwrap(), Model::load(&path).unwrap());
        let geometry = model.geometry.clone();
        let load = |_: &Object| Ok(Arc::new(model));
        self.scene.replace_mesh(main, &self.geometry, Mesh::Model(path), load).unwrap();
        Self { geometry, ..self }
    }

    fn main(&self) -> &Object {
        &self.scene.object[self.scene.main_object().unwrap()]
    }

    /// Points on a grid over each triangle, in the world.
    fn points(&self, time: f64) -> Vec<Vec3> {
        let place = self.main().world_from_object(self.geometry.bounds(), time);
        let weights = || (0..=8).flat_map(|u| (0..=8 - u).map(move |v| [u as f32, v as f32]));
        let on_triangle = |&triangle| {
            let [a, b, c] = self.geometry.corners(triangle).map(|it| place.transform_point3(it));
            weights().map(move |[u, v]| a + ((b - a) * u + (c - a) * v) / 8.0)
        };
        self.geometry.triangles().iter().flat_map(on_triangle).collect()
    }

    fn clip_from_world(&self, time: f64) -> Mat4 {
        let camera = self.scene.camera.orbited(&self.scene.orbit, time);
        let extent = vk::Extent2D { width: 16, height: 9 };
        camera.view(extent, Bounds::of([Vec3::ZERO])).unwrap().clip_from_world()
    }

    /// The bounds of some points in the picture, which runs from -1 to 1 both ways.
    fn in_picture(&self, points: impl IntoIterator<Item = Vec3>, time: f64) -> Bounds {
        let clip_from_world = self.clip_from_world(time);
        Bounds::of(points.into_iter().map(|point| clip_from_world.project_point3(point)))
    }
}

fn times() -> impl Iterator<Item = f64> {
    (0..28).map(|step| f64::from(step) / 2.0)
}

fn reach(bounds: Bounds) -> Vec2 {
    bounds.min.abs().max(bounds.max.abs()).xy()
}

#[test]
fn any_shape_is_large_stays_in_the_middle_of_the_picture_and_stands_on_the_ground() {
    let folder = shapes();
    for (name, (shape, _)) in SCENES.into_iter().flat_map(|name| SHAPES.map(|it| (name, it))) {
        let own = Shown::built_in(name);
        let (ground, shown) = (own.main().position[1], own.with(&folder, shape));
        let size = shown.in_picture(shown.points(0.0), 0.0).size().xy() * Vec2::new(8.0, 4.5) / 9.0;
        assert!(
            size.max_element() > 0.42 && size.element_product() < 0.62,
            "{name} {shape} {size}"
        );
        for time in times() {
            let reach = reach(shown.in_picture(shown.points(time), time));
            assert!(reach.x < 0.64 && reach.y < 0.96, "{name} {shape} at {time}: {reach}");
        }
        if shown.main().anchor == Anchor::Base {
            let lowest = Bounds::of(shown.points(0.0)).min.y;
            assert!((lowest - ground).abs() < 1e-3, "{name} {shape}: {lowest}");
        }
    }
}

#[test]
fn any_shape_bursts_out_of_its_panel_and_the_page_crops_none_of_it() {
    let folder = shapes();
    for (name, (shape, _)) in ["panel", "all"].into_iter().flat_map(|it| SHAPES.map(|s| (it, s))) {
        let shown = Shown::built_in(name).with(&folder, shape);
        let panel = shown.scene.panel.iter().find(|it| it.name == shown.main().panel).unwrap();
        for time in times() {
            let clip_from_world = shown.clip_from_world(time);
            let project = |point: Vec3| clip_from_world.project_point3(point).xy();
            let corners = Vec::from_iter(panel.corners.iter().map(|&it| project(it.into())));
            let is_outside = |point: &Vec3| {
                let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
                edges.any(|(&a, &b)| (b - a).perp_dot(project(*point) - a) > 0.0)
            };
            let outside = Vec::from_iter(shown.points(time).into_iter().filter(is_outside));
            assert!(outside.iter().all(|point| point.z > 0.0), "{name} {shape} at {time}");
            assert!(time > 0.0 || outside.len() > 20, "{name} {shape}");
        }
    }
}

#[test]
fn a_cut_takes_a_clear_part_of_any_shape_and_never_much_over_half() {
    let folder = shapes();
    for (name, (shape, _)) in ["cut", "all"].into_iter().flat_map(|it| SHAPES.map(|s| (it, s))) {
        let shown = Shown::built_in(name).with(&folder, shape);
        let (cut, points) = (shown.main().cut.as_ref().unwrap(), shown.points(0.0));
        assert_eq!(shown.main().animation, Playing::First(true));
        let areas = shown.geometry.triangles().iter().flat_map(|&triangle| {
            let [a, b, c] = shown.geometry.corners(triangle);
            vec![(b - a).cross(c - a).length(); points.len() / shown.geometry.triangles().len()]
        });
        let areas = Vec::from_iter(areas);
        for (sway, least) in [(-1.0, 0.0), (0.0, 0.03), (1.0, 0.0)] {
            let is_removed = |&point: &Vec3| {
                let point = point - Vec3::from(cut.sway) * sway;
                cut.planes
                    .iter()
                    .all(|it| (point - Vec3::from(it.point)).dot(it.normal.into()) < 0.0)
            };
            let removed = points.iter().zip(&areas).filter(|it| is_removed(it.0));
            let removed = removed.map(|it| it.1).sum::<f32>() / areas.iter().sum::<f32>();
            assert!((least..0.6).contains(&removed), "{name} {shape} {sway}: {removed}");
        }
    }
}

#[test]
fn a_second_model_is_placed_as_if_it_were_the_first() {
    let folder = shapes();
    for name in SCENES {
        let first = Shown::built_in(name).with(&folder, "beast");
        let second = Shown::built_in(name).with(&folder, "tray").with(&folder, "beast");
        let distances = first.points(0.0).into_iter().zip(second.points(0.0));
        let most = distances.map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
        assert!(most < 0.25, "{name}: {most}");
    }
}

#[test]
fn splats_and_strokes_land_on_low_and_slim_shapes() {
    let folder = shapes();
    for shape in ["tray", "beast"] {
        let report = |scene: &str, path: &str| {
            let options = "-o out.png --report out.json --size 16x9 --msaa 1";
            folder.succeed(&format!("render {scene} --model {shape}.obj {options}"));
            folder.json("out.json")["objects"][path].clone()
        };
        let (stone, statue) = (report("all", "stone"), report("scratch", "statue"));
        assert!(stone["ink"]["coverage"][0].as_f64() > Some(0.02), "{shape}: {stone}");
        assert!(stone["scratch"]["progress"].as_f64() > Some(0.01), "{shape}: {stone}");
        let washed = statue["scratch"]["coats"][1].as_f64().unwrap();
        assert!((0.05..0.6).contains(&washed), "{shape}: {statue}");
    }
}

#[test]
fn an_open_surface_is_named_in_the_warning_and_takes_a_coat_in_place_of_holes() {
    let folder = shapes();
    folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4");
    let coats = |shown: &Shown| shown.main().scratch.as_ref().unwrap().coats.len();
    let flat = Shown::built_in("all").with(&folder, "flat");
    assert_eq!([coats(&flat), coats(&flat.with(&folder, "box"))], [1, 0]);

    let scene = "object = [{ mesh = 'cube', cut = { axis = 'x', cap = '#ffffff' } }]";
    let warning = folder.render(scene, "--model flat.obj").report["warnings"][0].to_string();
    assert!(warning.contains("flat.obj: the mesh is not closed"), "{warning}");
}

#[test]
fn the_page_and_the_props_never_touch_the_edge_of_the_picture() {
    for (name, props) in [
        ("panel", &["burst", "moon"][..]),
        ("all", &[]),
        ("cut", &["block", "runner"]),
        ("scratch", &["card", "sill"]),
    ] {
        let shown = Shown::built_in(name);
        let objects = props.iter().map(|&prop| {
            let keys = shown.scene.object.iter().find(|it| it.name.as_deref() == Some(prop));
            (keys.unwrap(), keys.unwrap().load_model().unwrap().geometry)
        });
        let objects = Vec::from_iter(objects);
        for time in times() {
            let page = shown.scene.panel.iter().flat_map(|it| &it.corners);
            let corners = objects.iter().flat_map(|(keys, geometry)| {
                let place = keys.world_from_object(geometry.bounds(), time);
                geometry.positions().iter().map(move |&it| place.transform_point3(it))
            });
            let points = corners.chain(page.map(|&[x, y, z]| vec3(x, y, z)));
            let reach = reach(shown.in_picture(points, time));
            assert!(reach.max_element() < 0.97, "{name} at {time}: {reach}");
        }
    }
}

#[test]
fn a_bad_replacement_table_is_named() {
    let folder = Folder::new();
    for (keys, cause) in
        [("top_right = [-1, 0]", "`bottom_left` is not"), ("radius = 0", "`radius`")]
    {
        folder.write("s.toml", format!("[[object]]\nmesh = 'cube'\nreplacement.{keys}"));
        let message = folder.fail("render s.toml -o out.png");
        assert!(message.contains("replacement") && message.contains(cause), "{message}");
    }
}
