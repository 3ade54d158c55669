//! Models and images as people really have them, in a scene.

use ashfx::scene::{Scene, Stage};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, RgbImage};

use crate::common::{assert_near, with_host};
use crate::run::{FRONT, Folder};

const WHITE: [u8; 3] = [255; 3];

#[test]
fn a_fitted_disc_in_map_coordinates_is_round() {
    let corner = |step: u32| {
        let (y, x) = (f64::from(step) * std::f64::consts::TAU / 64.0).sin_cos();
        format!("v {} {} 0\n", 500_000.0 + x / 2.0, 5_400_000.2 + y / 2.0)
    };
    let face: String = (1..=64).map(|index| format!(" {index}")).collect();
    let folder = Folder::new();
    folder.write("far.obj", format!("{}f{face}", (0..64).map(corner).collect::<String>()));
    let scene = format!("{FRONT}[[object]]\nmesh = 'far.obj'\nfit = 1\nmaterial = 'unlit'");
    let drawn = folder.render(&scene, "");
    for step in 0..16 {
        let way = glam::Vec2::from_angle(step as f32 * 0.4) * 0.5;
        let shows = |radius: f32| drawn.at(way.x * radius, way.y * radius) == WHITE;
        assert!(shows(0.8) && !shows(1.2), "{way}");
    }
    assert_near(drawn.area(WHITE), std::f32::consts::FRAC_PI_4, 0.02);
}

#[test]
fn a_photo_is_turned_as_its_exif_data_says() {
    // Stored with its white half on the left, and marked to be turned a quarter clockwise.
    let photo = RgbImage::from_fn(32, 32, |x, _| [if x < 16 { 255 } else { 0 }; 3].into());
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.into()).unwrap();
    photo.write_with_encoder(encoder).unwrap();
    let folder = Folder::new();
    folder.write("photo.jpg", bytes);
    let object = "[[object]]\nmesh = 'quad'\nscale = 2\nmaterial = 'unlit'\ntexture = 'photo.jpg'";
    let drawn = folder.render(&format!("{FRONT}{object}"), "");
    let is_white = |[x, y]: [f32; 2]| drawn.at(x, y)[0] > 128;
    let corners = [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]];
    assert_eq!(corners.map(is_white), [true, true, false, false]);
}

#[test]
fn objects_with_and_without_fit_share_a_model_unless_it_is_far_from_zero() {
    let folder = Folder::new();
    folder.write("near.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("far.obj", "v 900 0 0\nv 901 0 0\nv 900 1 0\nf 1 2 3");
    let keys = ["'near.obj'", "'near.obj'\nfit = 1", "'far.obj'\nfit = 1", "'far.obj'"];
    folder.write("s.toml", keys.map(|keys| format!("[[object]]\nmesh = {keys}\n")).concat());
    with_host(|host| {
        let stage = Stage::new(host.gpu(), Scene::load(folder.path("s.toml"))?)?;
        let models: Vec<_> = stage.stage_objects().iter().map(|actor| actor.model()).collect();
        assert!(std::ptr::eq(models[0], models[1]));
        assert_eq!([models[2].origin.x, models[3].origin.x], [900.5, 0.0]);
        assert_eq!(stage.stage_objects()[3].bounds().min.x, 900.0);
        Ok(())
    });
}
