//! What the keys of a scene file put in the picture.

use crate::common::assert_near;
use crate::run::{FRONT, Folder, difference};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0; 3];

fn unlit(mesh: &str, keys: &str) -> String {
    format!("[[object]]\nmesh = '{mesh}'\nmaterial = 'unlit'\n{keys}\n")
}

#[test]
fn an_unlit_color_and_the_background_reach_the_picture_unchanged() {
    let scene = format!("background = '#012345'\n{FRONT}{}", unlit("quad", "color = '#c8407f'"));
    let quad = Folder::new().render(&scene, "");
    assert_eq!((quad.area([0xc8, 0x40, 0x7f]), quad.area([0x01, 0x23, 0x45])), (1.0, 3.0));
    assert_eq!(Folder::new().render("", "").area(BLACK), 4.0);
}

#[test]
fn every_level_of_an_unlit_color_is_exact_at_one_and_four_samples() {
    let color = |i: u8| [i, 255 - i, i.wrapping_mul(77)];
    let tile = |i: u8| {
        let ([x, y], [r, g, b]) =
            ([i % 16, i / 16].map(|cell| f32::from(cell) / 8.0 - 0.9375), color(i));
        unlit(
            "quad",
            &format!("scale = 0.125\nposition = [{x}, {y}, 0]\ncolor = '#{r:02x}{g:02x}{b:02x}'"),
        )
    };
    let folder = Folder::new();
    folder.write("tiles.toml", FRONT.to_owned() + &(0..=255).map(tile).collect::<String>());
    for samples in [1, 4] {
        folder.succeed(&format!("render tiles.toml -o out.png --size 16x16 --msaa {samples}"));
        for (x, y, pixel) in folder.picture("out.png").enumerate_pixels() {
            assert_eq!(pixel.0, color((16 * (15 - y) + x) as u8), "{samples} samples");
        }
    }
}

#[test]
fn an_object_is_scaled_then_turned_about_x_y_and_z_then_moved() {
    // The long side goes from Y to Z to X to Y, and the front from Z to -Y to X.
    let keys = "color = '#ff0000'\nscale = [0.5, 1, 0.25]\nrotation = [90, 90, 90]\nposition = [0.5, 0.25, 0]";
    let bar = Folder::new().render(&format!("{FRONT}{}", unlit("cube", keys)), "");
    assert_eq!((bar.area(RED), bar.at(0.5, 0.7), bar.at(0.5, -0.3)), (0.25, RED, BLACK));
}

#[test]
fn back_faces_have_their_own_color() {
    let keys = "color = '#ff0000'\nback_color = '#0000ff'\nrotation = [0, 180, 0]";
    assert_eq!(
        Folder::new().render(&format!("{FRONT}{}", unlit("quad", keys)), "").area(BLUE),
        1.0
    );
}

#[test]
fn no_far_plane_clips_a_scene() {
    for (camera, size) in [(FRONT, 4.0), ("", 2e7)] {
        let wall =
            unlit("quad", &format!("color = '#ff0000'\nscale = {size}\nposition = [0, 0, -1e7]"));
        assert_eq!(Folder::new().render(&format!("{camera}{wall}"), "").area(RED), 4.0);
    }
}

#[test]
fn each_cutter_leaves_its_cap() {
    let folder = Folder::new();
    for (cutter, area) in [
        ("planes = [{ point = [0, 0, 0.6], normal = [0, 0, -1] }]", 2.011),
        ("axis = 'z'\nat = 0.6\ninvert = true", 2.011),
        ("box = { center = [0, 0, 1], size = [1, 0.5, 1] }", 0.5),
        ("sphere = { center = [0, 0, 1], radius = 1 }", 0.75 * std::f32::consts::PI),
    ] {
        let ball = unlit(
            "sphere",
            &format!("fit = 2\ncolor = '#ff0000'\n[object.cut]\ncap = '#00ff00'\n{cutter}"),
        );
        assert_near(folder.render(&format!("{FRONT}{ball}"), "").area(GREEN), area, 0.01);
    }
}

#[test]
fn a_panel_shows_its_content_within_the_frame_and_in_front_of_it() {
    for mask in ["stencil", "shader"] {
        let panel = format!(
            "[[panel]]\nname = 'p'\nmask = '{mask}'\nborder = 0.125\nborder_color = '#0000ff'\n\
             corners = [[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]]\n"
        );
        let behind = unlit(
            "quad",
            "panel = 'p'\ncolor = '#ff0000'\nscale = [1, 4, 1]\nposition = [-0.5, 0, -1]",
        );
        let ahead =
            unlit("quad", "panel = 'p'\ncolor = '#00ff00'\nscale = 0.25\nposition = [0.75, 0, 1]");
        let page = Folder::new().render(&format!("{FRONT}{panel}{behind}{ahead}"), "");
        let areas = [RED, [255; 3], BLUE, GREEN].map(|color| page.area(color));
        assert_eq!(areas, [0.28125, 0.28125, 0.4375, 0.0625]);
    }
}

#[test]
fn time_moves_objects_cutters_and_the_camera() {
    let folder = Folder::new();
    let swaying = unlit("quad", "color = '#ff0000'\nsway = [0.5, 0, 0]\nperiod = 8");
    let moved = folder.render(&format!("{FRONT}{swaying}"), "--time 2");
    assert_eq!((moved.at(0.95, 0.0), moved.at(-0.05, 0.0)), (RED, BLACK));

    let swept = unlit("quad", "color = '#ff0000'\ncut = { axis = 'x', sway = [0.25, 0, 0] }");
    assert_eq!(folder.render(&format!("{FRONT}{swept}"), "--time 1").area(RED), 0.25);
    assert_eq!(folder.render(&format!("time = 3\n{FRONT}{swept}"), "").area(RED), 0.75);

    let quad = unlit("quad", "color = '#ff0000'");
    assert_eq!(
        folder.render(&format!("{FRONT}orbit.speed = 30\n{quad}"), "--time 2").area(RED),
        0.5
    );
    assert_eq!(
        folder.render(&format!("{FRONT}{quad}spin = [30, 0, 0]"), "--time 2").area(RED),
        0.5
    );
}

#[test]
fn a_texture_is_upright_and_cuts_out_what_is_transparent() {
    let folder = Folder::new();
    let pixel = |x, y| match (x < 32, y < 32) {
        (true, true) => [255, 0, 0, 255].into(),
        (false, true) => [0, 255, 0, 255].into(),
        _ => [0, 0, 255, 0].into(),
    };
    image::RgbaImage::from_fn(64, 64, pixel).save(folder.path("tile.png")).unwrap();
    let tile = folder.render(&format!("{FRONT}{}", unlit("quad", "texture = 'tile.png'")), "");
    assert_eq!(
        [tile.at(-0.25, 0.25), tile.at(0.25, 0.25), tile.at(0.0, -0.25)],
        [RED, GREEN, BLACK]
    );
}

#[test]
fn a_model_takes_the_main_objects_size_and_place_and_keeps_its_own_colors() {
    let folder = Folder::new();
    folder.write(
        "art/wide.obj",
        "mtllib wide.mtl\nusemtl red\nv 10 0 0\nv 90 0 0\nv 90 40 0\nv 10 40 0\nf 1 2 3 4",
    );
    folder.write("art/wide.mtl", "newmtl red\nKd 1 0 0");
    let other = unlit("cube", "color = '#0000ff'\nscale = 0.25\nposition = [-0.75, 0, 0]");
    let scene = |keys| {
        format!(
            "{FRONT}{other}{}",
            unlit("sphere", &format!("main = true\nposition = [0.5, 0, 0]\n{keys}"))
        )
    };

    let own = folder.render(&scene(""), "--model art/wide.obj");
    assert_eq!((own.area(RED), own.area(BLUE), own.at(0.95, 0.2)), (0.5, 0.0625, RED));
    let based = folder
        .render(&scene("fit = 1\nanchor = 'base'\ncolor = '#00ff00'"), "--model art/wide.obj");
    assert_eq!((based.area(GREEN), based.at(0.5, 0.45), based.at(0.5, -0.05)), (0.5, GREEN, BLACK));
}

#[test]
fn a_half_cut_cube_casts_the_shadow_of_a_half_cube() {
    let scene = |cube: &str| {
        format!(
            "{FRONT}light.direction = [1, 0, -1]\n[[object]]\nmesh = 'quad'\nscale = 2\n\
             [[object]]\nmesh = 'cube'\nmaterial = 'unlit'\n{cube}"
        )
    };
    let folder = Folder::new();
    let cut = folder
        .render(&scene("position = [-1.5, 0, 1.5]\ncut = { axis = 'y', cap = '#ffffff' }"), "");
    let half = folder.render(&scene("position = [-1.5, 0.25, 1.5]\nscale = [1, 0.5, 1]"), "");
    assert!(cut.at(0.0, 0.25)[0] + 40 < cut.at(0.0, -0.25)[0]);
    assert!(difference(&cut.picture, &half.picture) < 0.01);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_picture() {
    let clean = "background = \"#1a2b3c\"\n\n[[object]]\nmesh = \"tri angle é.obj\"\nscale = 2.0\ncolor = \"#ffaa00\"\n";
    let folder = Folder::new();
    folder.write("tri angle é.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let expected = folder.render(clean, "").picture;
    let saved = clean
        .replace("2.0", "2")
        .replace("ffaa", "FFAA")
        .replace("1a2b3c", "1A2B3C")
        .replace('\n', "\r\n");
    assert_eq!(folder.render(&format!("\u{feff}{saved}"), "").picture, expected);
}

/// Every effect, with each length multiplied by `size` and each point then moved by `offset`.
fn everything(size: f64, offset: f64) -> String {
    let template = "
        camera = { eye = <1 1 5>, target = <0 0 0>, near = |0.1| }
        [[panel]]
        name = 'p'
        corners = [<-1.5 -1 0>, <1.5 -1 0>, <1.5 1.2 0>, <-1.5 1.2 0>]
        border = |0.1|
        brush = 0.5
        jitter = |0.05|
        halftone = { spacing = |0.4| }
        [[object]]
        mesh = 'quad'
        scale = |6|
        position = <0 0 -0.5>
        [[object]]
        mesh = 'cube'
        scale = |1.4|
        position = <-0.9 0 0.2>
        color = '#4080ff'
        panel = 'p'
        cut = { sphere = { center = <-0.2 0.7 0.9>, radius = |0.6| }, cap = '#ffc000', edge = { width = |0.1| } }
        ink = { resolution = 256, splats = [{ at = <-1.2 -0.3 0.9>, inner = |0.2|, outer = |0.6| }] }
        [[object]]
        mesh = 'gem'
        scale = |1.2|
        position = <0.9 0.8 0.5>
        material = 'crystal'
        [[object]]
        mesh = 'quad'
        scale = |1.2|
        position = <0.9 -0.6 1>
        color = '#40c040'
        scratch = { resolution = 128, strokes = [{ points = [<0.5 -0.9 1>, <1.3 -0.3 1>], radius = |0.15| }] }";
    let replace = |text: &str, marks: &[char], change: &dyn Fn(&str) -> String| -> String {
        text.split(marks)
            .enumerate()
            .map(|(i, part)| if i % 2 == 1 { change(part) } else { part.into() })
            .collect()
    };
    let length = |text: &str| text.parse::<f64>().unwrap() * size;
    let point = |text: &str| {
        format!("{:?}", text.split(' ').map(|x| length(x) + offset).collect::<Vec<_>>())
    };
    replace(&replace(template, &['<', '>'], &point), &['|'], &|text| format!("{:?}", length(text)))
}

#[test]
fn a_scene_looks_the_same_when_tiny_huge_or_far_away() {
    let folder = Folder::new();
    let plain = folder.render(&everything(1.0, 0.0), "");
    for (size, offset) in [(1e-3, 0.0), (1e3, 0.0), (1.0, 1e4)] {
        let other = folder.render(&everything(size, offset), "");
        let share = difference(&plain.picture, &other.picture);
        assert!(share < 0.01, "{share} of the pixels differ at size {size}, offset {offset}");
        for score in ["/object2/ink/coverage/0", "/object4/scratch/progress"] {
            assert_near(other.number(score), plain.number(score), 0.01);
        }
    }
}

#[test]
fn an_animation_is_numbered_pictures_or_one_gif() {
    use image::AnimationDecoder;

    let folder = Folder::new();
    let scene = format!("{FRONT}{}", unlit("quad", "color = '#ff0000'\nsway = [0.5, 0, 0]"));
    let last = folder.render(&scene, "--time 1.5").picture;
    let options = "--size 128x128 --msaa 1 --time 1 --duration 0.75 --fps 4";
    folder.succeed(&format!("render scene.toml -o move.png {options}"));
    assert_eq!(folder.picture("move-0003.png"), last);
    assert!(!folder.path("move-0004.png").exists());

    folder.succeed(&format!("render scene.toml -o move.gif {options}"));
    let gif = std::io::Cursor::new(std::fs::read(folder.path("move.gif")).unwrap());
    let frames =
        image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), frames[2].delay().numer_denom_ms()), (3, (250, 1)));
    assert_eq!(image::DynamicImage::from(frames[2].buffer().clone()).into_rgb8(), last);
}

#[test]
fn each_wipe_takes_one_coat_off_and_under_the_last_is_the_object() {
    let wipe = |radius: f32| format!("{{ points = [[0, 0, 0]], radius = {radius} }}");
    let coats = format!("coats = ['#ff0000', '#00ff00'], strokes = [{}, {}]", wipe(0.4), wipe(0.2));
    let quad = unlit("quad", &format!("color = '#0000ff'\nscratch = {{ {coats} }}"));
    let picture = Folder::new().render(&format!("{FRONT}{quad}"), "");
    assert_eq!([0.0, 0.3, 0.45].map(|x| picture.at(x, 0.0)), [BLUE, GREEN, RED]);
    assert_near(picture.number("/object1/scratch/coats/0"), 0.5027, 0.02);
    assert_near(picture.number("/object1/scratch/coats/1"), 0.1257, 0.02);
}

#[test]
fn a_cropped_texture_keeps_its_proportions_on_any_card() {
    let folder = Folder::new();
    let is_middle = |x: u32, y: u32| (48..80).contains(&x) && (16..48).contains(&y);
    let pixel = |x, y| image::Rgb(if is_middle(x, y) { RED } else { BLUE });
    image::RgbImage::from_fn(128, 64, pixel).save(folder.path("wide.png")).unwrap();
    // The image's red square is half as high as the image, and a quarter as wide.
    for (mesh, scale, side) in [
        ("quad", [1.0, 1.6, 1.0], 0.8),
        ("quad", [2.0, 0.6, 1.0], 0.5),
        ("cube", [1.0, 1.6, 0.01], 0.8),
    ] {
        let card =
            unlit(mesh, &format!("texture = 'wide.png'\ncrop_texture = true\nscale = {scale:?}"));
        let shown = folder.render(&format!("{FRONT}{card}"), "");
        let (inside, outside) = (side / 2.0 - 0.04, side / 2.0 + 0.04);
        assert_eq!([shown.at(inside, 0.0), shown.at(0.0, inside)], [RED; 2], "{scale:?}");
        assert_eq!([shown.at(outside, 0.0), shown.at(0.0, outside)], [BLUE; 2], "{scale:?}");
    }
}

#[test]
fn what_is_hidden_is_as_if_it_were_not_there() {
    let panel = |name: &str, x: f32, keys: &str| {
        let corners = "[[-0.4, -0.9, 0], [0.4, -0.9, 0], [0.4, 0.9, 0], [-0.4, 0.9, 0]]";
        let content = unlit("sphere", &format!("position = [{x}, 0, 0]\npanel = '{name}'"));
        format!(
            "[[panel]]\nname = '{name}'\ncorners = {corners}\nposition = [{x}, 0, 0]\n\
             fill = '#ff0000'\nseed = 1\n{keys}\n{content}"
        )
    };
    let (shown, folder) = (panel("right", 0.5, ""), Folder::new());
    let hidden = panel("left", -0.5, "hidden = true") + &unlit("cube", "scale = 2\nhidden = true");
    let with = folder.render(&format!("{FRONT}{hidden}{shown}"), "");
    let without = folder.render(&format!("{FRONT}{shown}"), "");
    assert!(with.area(RED) > 0.3 && with.picture == without.picture);
}

#[test]
fn a_transparent_picture_keeps_colors_whole_at_edges_and_through_glass() {
    let folder = Folder::new();
    let objects = unlit("disc", "color = '#c8407f'\nposition = [-0.5, 0, 0]\nscale = 0.9")
        + &unlit("quad", "color = '#c8407f'\nposition = [0.5, 0, 0]\nscale = 0.5\nopacity = 0.5");
    folder.write("s.toml", format!("background = '#00ff00'\n{FRONT}{objects}"));
    folder.succeed("render s.toml -o out.png --size 64x64 --transparent");
    let picture = image::open(folder.path("out.png")).unwrap().into_rgba8();
    let alpha = |x| picture[(x, 32)][3];
    assert!((alpha(63), alpha(16)) == (0, 255) && alpha(48).abs_diff(128) <= 1);
    assert!(picture.pixels().any(|pixel| pixel[3] == 64));
    for pixel in picture.pixels().filter(|pixel| pixel[3] > 0) {
        assert!((0..3).all(|i| pixel[i].abs_diff([0xc8, 0x40, 0x7f][i]) <= 2), "{pixel:?}");
    }
    assert!(folder.fail("render s.toml -o out.gif --transparent").contains("needs a .png"));
}
