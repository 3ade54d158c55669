//! The command's own shadow cascades and panorama.

use std::path::Path;
use std::process::Command;

use glam::camera::rh::proj::vulkan::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3};

const SIDE: u32 = 400;

/// Renders a scene file in `folder`, and returns the picture.
fn render(folder: &Path, scene: &str) -> image::RgbImage {
    std::fs::write(folder.join("scene.toml"), scene).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_ashfx"))
        .current_dir(folder)
        .args(["render", "scene.toml", "-o", "out.png", "--msaa", "1", "--validate"])
        .args(["--size", &format!("{SIDE}x{SIDE}")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    image::open(folder.join("out.png")).unwrap().to_rgb8()
}

fn color_at(picture: &image::RgbImage, clip_from_world: Mat4, point: Vec3) -> [u8; 3] {
    let pixel = (clip_from_world.project_point3(point) + 1.0) / 2.0 * SIDE as f32;
    picture.get_pixel(pixel.x as u32, pixel.y as u32).0
}

#[test]
fn near_and_far_casters_shade_a_wide_floor_in_either_projection() {
    let folder = tempfile::tempdir().unwrap();
    let (eye, target) = (Vec3::new(0.0, 6.0, 8.0), Vec3::new(0.0, 0.0, -8.0));
    let lenses = [
        ("fov = 60", perspective(60_f32.to_radians(), 1.0, 0.1, 1000.0)),
        ("height = 40", orthographic(-20.0, 20.0, -20.0, 20.0, 0.1, 1000.0)),
    ];
    // Each is a level square, as wide as it is high above the floor. The light moves it by that.
    let casters = [(0.0, 1.5), (-12.0, 4.0), (-45.0, 8.0)];
    for (lens, clip_from_view) in lenses {
        let mut scene = format!(
            "camera = {{ eye = {eye}, target = {target}, {lens} }}
             light = {{ direction = [1, -1, 0], intensity = 1 }}
             ambient = {{ intensity = 0 }}
             [[object]]\nmesh = 'quad'\nscale = 200\nrotation = [-90, 0, 0]\nroughness = 1\n"
        );
        for (z, size) in casters {
            scene += &format!(
                "[[object]]\nmesh = 'quad'\nscale = {size}\nrotation = [-90, 0, 0]\nposition = [{}, {size}, {z}]\n",
                -size
            );
        }
        let picture = render(folder.path(), &scene);
        let clip_from_world = clip_from_view * look_at_mat4(eye, target, Vec3::Y);
        for (z, size) in casters {
            let red = |x: f32| color_at(&picture, clip_from_world, Vec3::new(x * size, 0.0, z))[0];
            assert_eq!([red(-0.25), red(0.25)], [0; 2], "inside the shadow at {z}, with {lens}");
            // A white floor at 45 degrees to the light is 219 in sRGB.
            assert!(
                [red(-0.8), red(0.8)].iter().all(|red| red.abs_diff(219) <= 2),
                "at {z}, with {lens}"
            );
        }
    }
}

#[test]
fn an_hdr_panorama_lights_each_side_in_its_own_color() {
    let folder = tempfile::tempdir().unwrap();
    let halves = |x, _| image::Rgb(if x < 16 { [0.0, 0.0, 4.0] } else { [4.0, 0.0, 0.0] });
    image::Rgb32FImage::from_fn(32, 16, halves).save(folder.path().join("sky.hdr")).unwrap();
    let scene = "camera = { height = 1 }
        light = { intensity = 0 }
        ambient = { image = 'sky.hdr', intensity = 0.125 }
        object = [{ mesh = 'sphere', roughness = 1 }]";
    let picture = render(folder.path(), scene);
    let clip_from_world = orthographic(-0.5, 0.5, -0.5, 0.5, -1.0, 1.0);
    for normal_x in [-0.8_f32, 0.0, 0.6] {
        // Half of the sky gives a surface (1 + cosine) / 2 of its radiance.
        let srgb = |cosine: f32| 255.0 * (1.055 * (0.25 * (1.0 + cosine)).powf(1.0 / 2.4) - 0.055);
        let seen = Vec3::from(
            color_at(&picture, clip_from_world, Vec3::X * normal_x / 2.0).map(f32::from),
        );
        assert!(seen.abs_diff_eq(Vec3::new(srgb(normal_x), 0.0, srgb(-normal_x)), 2.0), "{seen}");
    }
}
