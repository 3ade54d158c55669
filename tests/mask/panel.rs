//! Panels: a 2 by 2 square at the origin, facing +Z, unless a test says otherwise.

use ashfx::cut::Cutter;
use ashfx::glam::camera::rh::proj::vulkan;
use ashfx::glam::{Mat4, Vec2, Vec3, vec3};
use ashfx::gpu::{DepthOrder, Texture, TextureDesc};
use ashfx::light::Lights;
use ashfx::mesh::shapes;
use ashfx::panel::{Border, Fill, Halftone, Jitter, Panel, Pattern, SpeedLines};
use ashfx::surface::{Material, Shading};

use crate::common::assert_near;
use crate::rig::{Setup, Shaders, check_all, shows, with_rig};
use crate::scene::{Label, Scene, Thing};

const EYE: [f32; 3] = [0.0, 0.0, 5.0];

fn with_panel(eye: impl Into<Vec3>, things: Vec<Thing>) -> Scene {
    Scene::new(eye, Vec3::ZERO, things).with_panels([Panel::default()])
}

fn wall(z: f32) -> Thing {
    Thing::new(shapes::quad(1), Vec3::splat(12.0), vec3(0.01, 0.0, z))
}

#[test]
fn content_shows_in_front_of_the_plane_or_through_the_polygon() {
    let places = [[1.5, 0.0, 1.0], [1.1, 0.0, -1.0], [1.5, 0.0, -1.0]];
    let scene =
        with_panel(EYE, places.map(|place| Thing::cube([0.12; 3], place).in_panel(0)).into());
    check_all(&[scene], |scene, picture| {
        assert!(shows(scene, picture, places[0], Label::Front(0)));
        assert!(shows(scene, picture, places[1], Label::Front(1)));
        assert_eq!(picture.count(Label::Front(2)), 0);
    });
}

#[test]
fn content_that_covers_the_polygon_has_no_seam() {
    let mut scene = with_panel(EYE, vec![wall(-1.0).in_panel(0)]);
    let mut notched = scene.clone();
    scene.panels[0].border.width = 0.0;
    notched.panels[0].corners.insert(1, vec3(0.0, -0.5, 0.0));
    check_all(&[scene, notched], |_, picture| assert_eq!(picture.count(Label::Fill(0)), 0));
}

#[test]
fn the_rule_holds_inside_the_near_plane_and_with_corners_behind_the_eye() {
    let things = vec![Thing::cube([0.5; 3], [0.6, 0.0, -1.5]).in_panel(0), wall(-0.5)];
    let close = with_panel([0.0, 0.0, 0.01], things.clone());
    let beside =
        Scene::new([0.0, 0.0, 0.2], [2.0, 0.0, -1.5], things).with_panels([Panel::default()]);
    check_all(&[close, beside], |_, picture| {
        assert!(picture.count(Label::Front(0)) > 100 && picture.count(Label::Fill(0)) > 100);
    });
}

#[test]
fn the_nearer_of_a_front_and_a_back_shows_even_inside_the_near_plane() {
    let panel = |z: f32, x: f32, turn| Panel {
        world_from_panel: Mat4::from_translation(vec3(x, 0.0, z)) * Mat4::from_rotation_y(turn),
        ..Panel::default()
    };
    let scene = |back_z| {
        let panels = [panel(0.0, 0.0, 0.0), panel(back_z, 1.0, std::f32::consts::PI)];
        Scene::new([0.0, 0.0, 0.05], Vec3::ZERO, Vec::new()).with_panels(panels)
    };
    check_all(&[scene(0.02), scene(-0.02)], |scene, picture| {
        assert_eq!(
            picture.count(Label::PanelBack(1)) > 0,
            scene.panels[1].world_from_panel.w_axis.z > 0.0
        );
    });
}

#[test]
fn a_cap_on_the_near_plane_is_masked_where_it_is_drawn() {
    // The near plane crosses the cube. The cutter's surface lies between that plane and the eye.
    let half_space = Cutter::plane(Vec3::Z * 0.95, Vec3::NEG_Z);
    let ball = Cutter::Sphere { center: vec3(0.0, 0.0, 3.0), radius: 2.07 };
    // A small panel lies between those two, so the cap shows only through its polygon.
    let corners = Panel::default().corners.iter().map(|&it| it * 0.01 + Vec3::Z * 0.91).collect();
    let border = Border { width: 0.0, ..Border::default() };
    let panel = Panel { corners, border, ..Panel::default() };
    let scenes = [half_space, ball].map(|cutter| {
        let cube = Thing::cube([1.0; 3], Vec3::Z * 0.48).capped(cutter).in_panel(0);
        Scene::new(Vec3::Z, Vec3::ZERO, vec![cube]).with_panels([panel.clone()])
    });
    check_all(&scenes, |scene, picture| {
        assert!(shows(scene, picture, Vec3::ZERO, Label::Cap(0)));
        assert!(shows(scene, picture, Vec3::X * 0.3, Label::Background));
    });
}

#[test]
fn a_face_on_the_near_plane_may_tie_with_a_panel_in_front_of_that() {
    let panel =
        Panel { world_from_panel: Mat4::from_translation(Vec3::Z * 0.05), ..Panel::default() };
    // The wall is so little beyond the near plane that its depth rounds to that plane's, which is 1.
    let scene = Scene {
        clip_from_view: vulkan::orthographic(-1.5, 1.5, -1.5, 1.5, 20.0, 0.1),
        size: [16, 16],
        ..Scene::flat(Vec3::Z * 0.1, 3.0, vec![wall(-1e-7)]).with_panels([panel])
    };
    let setup = Setup { samples: 1, depth: DepthOrder::Reversed, ..Setup::FOUR_SAMPLES };
    with_rig(setup, |rig| {
        rig.check(&scene, "tie", |_, picture| assert!(picture.count(Label::Front(0)) > 0))
    });
}

/// The samples of a slanted panel in front of a wall, which hides a second panel that is all border.
/// The second is `aside` to the right.
fn samples_over_a_wall(setup: Setup, border: f32, aside: f32) -> Vec<[u8; 3]> {
    let hidden = Panel {
        world_from_panel: Mat4::from_translation(vec3(aside, 0.0, -2.0))
            * Mat4::from_scale(Vec3::splat(2.0)),
        border: Border { width: 3.0, ..Border::default() },
        ..Panel::default()
    };
    let mut samples = Vec::new();
    with_rig(setup, |rig| {
        for angle in (1..=16).map(|turn| turn as f32 * 0.09) {
            let slanted = Panel {
                world_from_panel: Mat4::from_rotation_z(angle),
                border: Border { width: border, ..Border::default() },
                ..Panel::default()
            };
            let scene = Scene::flat(EYE.into(), 3.0, vec![wall(-1.0)]);
            let scene = Scene { size: [256, 256], ..scene.with_panels([slanted, hidden.clone()]) };
            samples.extend(rig.render(&scene, Shaders::Own)?.samples);
        }
        Ok(())
    });
    samples
}

#[test]
fn no_crack_opens_between_a_panel_with_no_border_and_the_world() {
    assert!(
        !samples_over_a_wall(Setup::FOUR_SAMPLES, 0.0, 9.0).contains(&Label::Background.srgb())
    );
}

#[test]
fn no_hidden_panel_shows_along_the_outline_of_another() {
    let world_first = Setup { samples: 4, ..Setup::ONE_SAMPLE };
    assert!(!samples_over_a_wall(world_first, 0.1, 0.0).contains(&Label::Border(1).srgb()));
}

#[test]
fn from_behind_a_panel_is_opaque_and_only_what_burst_out_shows() {
    let rod = Thing::cube([0.2, 0.2, 3.0], [1.5, 0.0, 0.0]).in_panel(0);
    check_all(&[with_panel([0.0, 0.0, -5.0], vec![rod])], |scene, picture| {
        assert!(shows(scene, picture, [0.0; 3], Label::PanelBack(0)));
        assert!(shows(scene, picture, [1.4, 0.0, 1.0], Label::Front(0)));
        assert!(shows(scene, picture, [1.4, 0.0, -1.0], Label::Background));
    });
}

#[test]
fn the_world_hides_a_panel_and_never_shows_inside_it() {
    let pillar = Thing::cube([0.3, 4.0, 0.3], [-0.4, 0.0, 1.0]);
    let content = Thing::cube([0.8; 3], [0.5, 0.0, -2.0]).in_panel(0);
    check_all(&[with_panel(EYE, vec![pillar, wall(-0.5), content])], |scene, picture| {
        assert!(shows(scene, picture, [-0.4, 0.0, 1.0], Label::Front(0)));
        assert!(shows(scene, picture, [0.5, 0.0, -2.0], Label::Front(2)));
        assert!(shows(scene, picture, [0.5, 0.7, 0.0], Label::Fill(0)));
    });
}

#[test]
fn each_panel_shows_only_its_own_content_even_where_that_coincides() {
    let panel =
        |x| Panel { world_from_panel: Mat4::from_translation(Vec3::X * x), ..Panel::default() };
    let behind = vec![wall(-1.0).in_panel(0), wall(-2.0).in_panel(1)];
    // The same floor in both crosses the plane out of sight, so it takes the masked draws.
    let floor = Thing::cube([12.0, 0.2, 40.0], [0.0, -3.0, -19.0]);
    let floors = vec![floor.clone().in_panel(0), floor.in_panel(1)];
    let page =
        |things| Scene::new(EYE, Vec3::ZERO, things).with_panels([panel(-1.05), panel(1.05)]);
    check_all(&[page(behind), page(floors)], |scene, picture| {
        assert!(shows(scene, picture, [-0.5, -0.7, 0.0], Label::Front(0)));
        assert!(shows(scene, picture, [0.5, -0.7, 0.0], Label::Front(1)));
    });
}

#[test]
fn an_outline_that_the_vertex_shader_moves_obeys_the_rule() {
    let ball = Thing::new(shapes::uv_sphere(12, 9), Vec3::ONE, vec3(0.9, 0.0, 0.1)).in_panel(0);
    check_all(
        &[with_panel([1.0, 0.5, 5.0], vec![Thing { inflate: 0.25, ..ball }])],
        |scene, picture| {
            assert!(shows(scene, picture, [1.55, 0.0, 0.3], Label::Front(0)));
        },
    );
}

#[test]
fn without_pop_out_content_stays_in_its_polygon() {
    let mut scene = with_panel(EYE, vec![Thing::cube([3.0, 0.5, 2.0], [0.0; 3]).in_panel(0)]);
    scene.panels[0].pop_out = false;
    check_all(&[scene], |scene, picture| {
        assert!(shows(scene, picture, [0.0, 0.0, 1.0], Label::Front(0)));
        assert!(shows(scene, picture, [1.3, 0.0, 1.0], Label::Background));
    });
}

#[test]
fn a_capped_cut_bursts_out_of_a_panel() {
    let block = Thing::cube([1.5, 1.0, 2.0], [1.0, 0.0, 0.0]).in_panel(0);
    let scene = with_panel([0.5, 3.0, 4.0], vec![block.capped(Cutter::axis(Vec3::NEG_Y, 0.0))]);
    check_all(&[scene], |scene, picture| {
        assert!(shows(scene, picture, [1.5, 0.0, 0.5], Label::Cap(0)));
        assert!(shows(scene, picture, [0.6, 0.0, -0.5], Label::Cap(0)));
        assert!(shows(scene, picture, [1.5, 0.0, -0.5], Label::Background));
    });
}

#[test]
fn sixty_four_panels_show_their_own_content_on_a_page_and_in_a_pile() {
    let scene = |spacing: f32, depth: f32| {
        let place = |i: usize| {
            vec3((i % 8) as f32 - 3.5, (i / 8) as f32 - 3.5, (i * 37 % 64) as f32 * depth) * spacing
        };
        let panel = |i| Panel {
            world_from_panel: Mat4::from_translation(place(i))
                * Mat4::from_scale(Vec3::splat(0.22)),
            ..Panel::default()
        };
        let thing = |i| Thing::cube([0.25, 0.2, 1.0], place(i) + vec3(0.1, 0.0, -0.45)).in_panel(i);
        let scene = Scene::new([0.4, 0.3, 5.5], Vec3::ZERO, (0..64).map(thing).collect());
        scene.with_panels((0..64).map(panel).collect::<Vec<_>>())
    };
    check_all(&[scene(0.5, 0.0), scene(0.33, 0.03)], |_, picture| {
        assert!((0..64).filter(|&i| picture.count(Label::Front(i)) > 0).count() > 50);
    });
}

#[test]
fn jitter_does_not_depend_on_the_frame_rate_and_the_mask_follows_it() {
    let jitter = Some(Jitter { radius: 0.3, speed: 0.2, boil: 0.0 });
    let play = |rate: u32| -> Vec<Vec<Vec3>> {
        let mut panel = Panel { jitter, ..Panel::default() };
        let frames = (0..=4 * rate).map(|frame| {
            panel.time = f64::from(frame) / f64::from(rate);
            panel.world_corners().unwrap().collect()
        });
        frames.step_by(rate as usize / 30).collect()
    };
    assert_eq!(play(30), play(240));
    assert!(play(30)[0] != play(30)[1] && play(30).concat().iter().all(|corner| corner.z == 0.0));

    let mut scene = with_panel(EYE, vec![wall(-1.0).in_panel(0)]);
    scene.panels[0] = Panel { jitter, time: 2.5, ..Panel::default() };
    check_all(&[scene], |_, picture| assert!(picture.count(Label::Front(0)) > 1000));
}

fn face_on(panel: Panel) -> Scene {
    Scene::flat(Vec3::Z * 5.0, 2.0, Vec::new()).with_panels([panel])
}

#[test]
fn a_brush_swells_and_thins_with_no_jump_and_a_smooth_edge() {
    let border = Border { width: 0.1, color: Vec3::ZERO, brush: 0.6 };
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let picture = rig.render_with(
            &face_on(Panel { border, ..Panel::default() }),
            Shaders::BuiltIn,
            &[],
            &Lights::default(),
        )?;
        // The thickness in pixels along one side, clear of the corners.
        let thickness = |x: u32| {
            (0..100).filter(|&y| picture.at(Vec2::new(x as f32, y as f32))[0] < 188).count()
        };
        let side: Vec<_> = (48..464).map(thickness).collect();
        let (least, most) = (*side.iter().min().unwrap(), *side.iter().max().unwrap());
        assert!(least >= 10 && most <= 41 && most - least > 12, "{least} to {most}");
        assert!(side.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1));
        assert!(picture.pixels.iter().filter(|pixel| (1..255).contains(&pixel[0])).count() > 1000);
        Ok(())
    });
}

#[test]
fn fills_print_their_texture_upright_and_their_patterns_to_measure() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let rgba = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
        let texture = Texture::new(rig.host.gpu(), &TextureDesc::new([2, 2], rgba.as_flattened()))?;
        let mut print = |fill| {
            let panel = Panel {
                fill,
                border: Border { width: 0.0, ..Border::default() },
                ..Panel::default()
            };
            rig.render_with(&face_on(panel), Shaders::BuiltIn, &[], &Lights::default())
        };
        let picture = print(Fill { texture: Some(texture), ..Fill::default() })?;
        let brightest = |x, y| picture.at(Vec2::new(x, y)).map(|channel| channel > 200);
        assert_eq!(
            [brightest(128.0, 128.0), brightest(384.0, 128.0)],
            [[true, false, false], [false, true, false]]
        );

        let dots = Halftone { color: Vec3::ZERO, spacing: 0.1, tone: [0.4, 0.4], angle: 0.0 };
        let picture = print(Fill { pattern: Some(Pattern::Halftone(dots)), ..Fill::default() })?;
        let inked = picture.pixels.iter().filter(|pixel| pixel[0] < 188).count() as f32;
        assert_near(inked / 512.0 / 512.0, std::f32::consts::PI * 0.3 * 0.3, 0.02);

        let lines =
            SpeedLines { color: Vec3::ZERO, count: 40, clear: 0.3, ..SpeedLines::default() };
        let picture = print(Fill { pattern: Some(Pattern::SpeedLines(lines)), ..Fill::default() })?;
        let crossings = |radius: f32| {
            let at =
                |i: u32| picture.at(Vec2::from_angle(i as f32 / 500.0) * radius + 256.0)[0] < 250;
            (0..3142).filter(|&i| !at(i) && at(i + 1)).count()
        };
        assert_eq!(crossings(100.0), 0);
        assert!((34..=46).contains(&crossings(250.0)), "{}", crossings(250.0));
        Ok(())
    });
}

#[test]
fn blended_content_lies_under_the_border_and_over_the_world() {
    let pane = |x, z| Thing::new(shapes::quad(1), vec3(1.0, 0.5, 1.0), vec3(x, 0.0, z)).in_panel(0);
    let mut scene =
        Scene::flat(Vec3::Z * 5.0, 4.0, vec![pane(-1.0, -1.0), pane(1.0, 1.0), wall(-0.5)]);
    let black = Fill { color: Vec3::ZERO, ..Fill::default() };
    let border = Border { width: 0.2, color: Vec3::Z, brush: 0.0 };
    scene.panels.push(Panel { fill: black, border, ..Panel::default() });
    let glass = Material { opacity: 0.5, ..Material::new(Shading::Unlit, Vec3::X) };
    let materials = [glass.clone(), glass, Material::new(Shading::Unlit, Vec3::Y)];
    for setup in [Setup::ONE_SAMPLE, Setup::FOUR_SAMPLES] {
        with_rig(setup, |rig| {
            let picture =
                rig.render_with(&scene, Shaders::BuiltIn, &materials, &Lights::default())?;
            let halves = |x| {
                picture
                    .at(scene.pixel_of(Vec3::X * x))
                    .map(|c| u8::from(c > 185) + u8::from(c > 190))
            };
            assert_eq!([-1.2, -0.9, -0.7].map(halves), [[0, 2, 0], [0, 0, 2], [1, 0, 0]]);
            assert_eq!([1.2, 0.9, 0.7].map(halves), [[1, 1, 0], [1, 0, 1], [1, 0, 0]]);
            Ok(())
        });
    }
}
