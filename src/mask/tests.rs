//! What the planner asks for, checked without a GPU.

use ash::vk;
use glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use glam::{Mat4, Quat, Vec3, Vec4Swizzles, vec3};

use super::planner::Planner;
use super::role::StencilPass;
use super::rules::Rules;
use super::screen_polygon::Rect;
use super::steps::{Action, ItemDraw, Step};
use super::{Item, MaskSupport, Mode, Phase, Role, Subject};
use crate::cut::{Cut, Cutter, Plane, Remove};
use crate::mesh::Bounds;
use crate::panel::{Jitter, Panel, PanelMask};
use crate::{Camera, Result, View};

const RULES: Rules = Rules {
    mode: Mode::WorldFirst,
    samples: 1,
    stencil_bits: 0xff,
    clip_distances: true,
    scissor_margin: 0,
    subpixel_bits: 8,
};
const EYE: Vec3 = vec3(0.0, 0.0, 5.0);

fn camera(eye: Vec3) -> Camera {
    let (placement, lens) =
        (look_at_mat4(eye, Vec3::ZERO, Vec3::Y), vulkan::perspective(1.2, 1.0, 0.1, 50.0));
    Camera::new(&View::new(placement, lens, vk::Extent2D { width: 200, height: 200 })).unwrap()
}

fn cube(center: Vec3) -> Item<'static> {
    let bounds = Bounds { min: Vec3::splat(-0.25), max: Vec3::splat(0.25) };
    Item { closed: true, ..Item::new(Mat4::from_translation(center), bounds) }
}

/// The roles that one item is drawn in.
fn roles(rules: Rules, panels: &[Panel], item: Item<'_>) -> Result<Vec<Role>> {
    let mut planner = Planner::default();
    planner.plan(&camera(EYE), rules, panels, [item])?;
    let steps = rules.mode.phases().into_iter().flat_map(|phase| planner.steps.phase(phase));
    let role = |action: &Action| match *action {
        Action::Items(draw, _) => Some(draw.role),
        Action::Flat { role, .. } if !matches!(role, Role::Fill | Role::Border) => Some(role),
        _ => None,
    };
    Ok(steps.filter_map(|step| role(&step.action)).collect())
}

#[test]
fn only_content_that_crosses_the_plane_at_the_outline_is_drawn_twice() {
    use Role::*;
    let cases: [(_, &[_], &[_]); 6] = [
        (vec3(2.0, 0.0, 1.0), &[Plain], &[Plain]),
        (vec3(0.0, 0.0, -1.0), &[Plain], &[Plain]),
        (vec3(0.0, 0.0, 0.0), &[Plain], &[Plain]),
        (vec3(2.0, 0.0, -1.0), &[], &[]),
        (vec3(1.2, 0.0, -1.0), &[Windowed], &[Masked]),
        (vec3(1.0, 0.0, 0.0), &[MaskedDepth, Equal], &[Masked]),
    ];
    for (center, with_stencil, with_shader) in cases {
        let drawn = |mask| {
            roles(
                RULES,
                &[Panel { mask, ..Panel::default() }],
                Item { panel: Some(0), ..cube(center) },
            )
        };
        assert_eq!(drawn(PanelMask::Stencil).unwrap(), with_stencil, "{center}");
        assert_eq!(drawn(PanelMask::Shader).unwrap(), with_shader, "{center}");
    }
}

#[test]
fn clip_distances_confine_content_to_a_convex_panel() {
    let content =
        Item { panel: Some(0), shaders: MaskSupport::Clipping, ..cube(vec3(1.2, 0.0, -1.0)) };
    let mut panel = [Panel::default()];
    assert_eq!(roles(RULES, &panel, content).unwrap(), [Role::Clipped]);
    let unclipped = Rules { clip_distances: false, ..RULES };
    assert_eq!(roles(unclipped, &panel, content).unwrap(), [Role::Windowed]);
    // A notch parts the polygon beside the item.
    panel[0].corners.insert(2, vec3(0.9, 0.0, 0.0));
    assert_eq!(roles(RULES, &panel, content).unwrap(), [Role::Windowed]);
}

#[test]
fn a_panel_is_marked_only_around_its_content() {
    let marked = |heights: &[f32]| {
        let place = |&y: &f32| Item { panel: Some(0), ..cube(vec3(1.2 * y.signum(), y, -1.0)) };
        let mut planner = Planner::default();
        planner.plan(&camera(EYE), RULES, &[Panel::default()], heights.iter().map(place)).unwrap();
        let steps = planner.steps.phase(Phase::Content).iter();
        let marks = steps
            .filter(|step| matches!(step.action, Action::Stencil(StencilPass::MarkOpening, _)));
        marks.map(|step| step.scissor.area()).collect::<Vec<_>>()
    };
    assert_eq!(marked(&[0.8, -0.8]), [marked(&[0.8])[0], marked(&[-0.8])[0]]);
    assert_eq!(marked(&[0.8, 0.7]).len(), 1);
}

#[test]
fn one_count_serves_every_plane_and_only_a_cap_that_can_show() {
    use Role::*;
    let planes = Vec3::AXES.map(|axis| Plane { point: axis * -0.1, normal: -axis }).into();
    let corner = Cut { cutter: Cutter::Planes { planes, remove: Remove::Any }, ..Cut::default() };
    let away = Cut { cutter: Cutter::axis(Vec3::Z, 0.0), ..Cut::default() };
    let drawn = |cut, center| {
        roles(RULES, &[], Item { cut: Some(cut), shaders: MaskSupport::Clipping, ..cube(center) })
    };
    assert_eq!(drawn(&corner, Vec3::ZERO).unwrap(), [ClippedCount, Cap, Cap, Cap, Clipped]);
    assert_eq!(drawn(&corner, Vec3::NEG_ONE).unwrap(), [Plain]);
    assert_eq!(drawn(&corner, Vec3::X).unwrap(), []);
    assert_eq!(drawn(&away, Vec3::ZERO).unwrap(), [Clipped]);
}

#[test]
fn too_few_stencil_bits_are_an_error_wherever_the_item_is() {
    let (cut, panel) = (Cut::default(), [Panel::default()]);
    let out_of_sight = cube(Vec3::Z * 100.0);
    let capped = Item { cut: Some(&cut), ..out_of_sight };
    let cause = roles(Rules { stencil_bits: 0xf7, ..RULES }, &[], capped).unwrap_err().to_string();
    assert!(cause.contains("0x0f") && cause.contains("0xf7"), "{cause}");

    let none = Rules { stencil_bits: 0, mode: Mode::PanelsFirst, ..RULES };
    let content = Item { panel: Some(0), ..out_of_sight };
    assert!(roles(none, &panel, content).unwrap_err().to_string().contains("one stencil bit"));
    assert!(roles(none, &panel, Item { shaders: MaskSupport::Masking, ..content }).is_ok());
    assert!(roles(none, &[], content).unwrap_err().to_string().contains("there are 0 panels"));
}

#[test]
fn any_plan_clears_the_stencil_that_it_sets_and_stays_within_the_view() {
    let mut planner = Planner::default();
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Whole numbers put planes edge on, through the eye, and on each other.
        let mut vector = |reach: f32| {
            let point = Vec3::from([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach));
            if seed % 2 == 0 { point.round() } else { point }
        };
        let panels = [(); 3].map(|()| Panel {
            world_from_panel: Mat4::from_rotation_translation(
                Quat::from_scaled_axis(vector(1.0) * std::f32::consts::FRAC_PI_2),
                vector(1.5),
            ),
            jitter: Some(Jitter { radius: vector(1.5).x.abs(), ..Jitter::default() }),
            pop_out: vector(1.0).x < 0.7,
            ..Panel::default()
        });
        let cutters = [
            Cutter::plane(vector(1.0), vector(2.0) + Vec3::X * 0.5),
            Cutter::Box { center: vector(1.0), size: vector(3.0).abs(), rotation: Quat::IDENTITY },
            Cutter::Sphere { center: vector(1.0), radius: vector(2.0).x.abs() },
        ];
        let cuts =
            cutters.map(|cutter| Cut { cutter, invert: vector(1.0).x > 0.3, ..Cut::default() });
        let items: Vec<_> = (0..20)
            .map(|i| Item {
                world_from_object: Mat4::from_scale_rotation_translation(
                    vector(4.0),
                    Quat::IDENTITY,
                    vector(1.5),
                ),
                panel: (i % 4 < 3).then_some(i % 4),
                cut: cuts.get(i % 5),
                batch: (seed % 3 == 0).then_some(1),
                ..cube(Vec3::ZERO)
            })
            .collect();
        let camera = camera(vector(3.0) + Vec3::X * if seed % 4 == 0 { 4.0 } else { 0.5 });
        planner.plan(&camera, RULES, &panels, items).unwrap();

        let steps = &planner.steps;
        assert!(
            steps.vertices.iter().all(|v| v.abs().max_element() / v.w <= 1.0 + 1e-6 && v.z >= 0.0),
            "seed {seed}"
        );
        assert!(steps.list.iter().all(|entry| entry.is_finite()), "seed {seed}");
        for phase in Mode::WorldFirst.phases().into_iter().filter(|&phase| phase != Phase::Open) {
            let mut marked = Vec::new();
            for step in steps.phase(phase) {
                assert!(
                    !step.scissor.is_empty()
                        && step.scissor.within(Rect::of_view(&camera)) == step.scissor
                );
                match &step.action {
                    Action::Items(ItemDraw { role: Role::Count | Role::MaskedDepth, .. }, _)
                    | Action::Stencil(StencilPass::MarkOpening, _) => {
                        let is_free = !marked.iter().any(|mark| step.scissor.overlaps(*mark));
                        assert!(is_free, "seed {seed}: two marks on one pixel");
                        marked.push(step.scissor);
                    }
                    Action::Stencil(StencilPass::Clear, vertices) => {
                        let vertices =
                            &steps.vertices[vertices.start as usize..vertices.end as usize];
                        for quad in vertices.chunks(6) {
                            let [min, max] = [quad[0], quad[2]]
                                .map(|corner| ((corner.xy() + 1.0) * 100.0).round().as_ivec2());
                            marked.retain(|mark| mark.within(Rect { min, max }) != *mark);
                        }
                    }
                    _ => {}
                }
            }
            assert_eq!(marked, [], "seed {seed}: a mark is left");
        }
    }
}

/// Each step of the world's phase: its role or none for a clearing, and the items that it draws.
fn world_steps(items: &[Item<'_>]) -> Vec<(Option<Role>, Vec<u32>)> {
    let mut planner = Planner::default();
    planner.plan(&camera(EYE), RULES, &[], items.iter().copied()).unwrap();
    let steps = &planner.steps;
    let describe = |step: &Step| match &step.action {
        Action::Items(draw, run) => {
            (Some(draw.role), steps.instances[run.start as usize..run.end as usize].to_vec())
        }
        Action::Flat { role, subject: Subject::Cap(item), .. } => (Some(*role), vec![*item as u32]),
        _ => (None, Vec::new()),
    };
    [Phase::World, Phase::Blended]
        .iter()
        .flat_map(|&phase| steps.phase(phase))
        .map(describe)
        .collect()
}

#[test]
fn a_curved_cap_of_the_world_masks_itself_behind_a_panel() {
    let cut =
        Cut { cutter: Cutter::Sphere { center: Vec3::NEG_Z * 1.8, radius: 0.2 }, ..Cut::default() };
    let has_occluders = |panels: &[Panel]| {
        let mut planner = Planner::default();
        let item = Item { cut: Some(&cut), ..cube(Vec3::NEG_Z * 2.0) };
        planner.plan(&camera(EYE), RULES, panels, [item]).unwrap();
        planner.steps.phase(Phase::World).iter().find_map(|step| match step.action {
            Action::Flat { role: Role::CurvedCap, params, .. } => {
                Some(planner.steps.params[params as usize].occluders != [0; 2])
            }
            _ => None,
        })
    };
    assert_eq!((has_occluders(&[]), has_occluders(&[Panel::default()])), (Some(false), Some(true)));
}

#[test]
fn opaque_items_are_sorted_into_batches_and_blended_ones_keep_their_order() {
    let items = |blended| {
        [7, 3, 7, 7, 3].map(|batch| Item { batch: Some(batch), blended, ..cube(Vec3::ZERO) })
    };
    let runs =
        |blended| world_steps(&items(blended)).into_iter().map(|(_, run)| run).collect::<Vec<_>>();
    assert_eq!(runs(false), [vec![1, 4], vec![0, 2, 3]]);
    assert_eq!(runs(true), [vec![0], vec![1], vec![2, 3], vec![4]]);
}

#[test]
fn caps_share_their_steps_as_far_as_they_cannot_disturb_each_other() {
    use Role::*;
    let cut = Cut { cutter: Cutter::plane(Vec3::ZERO, Vec3::NEG_Z), ..Cut::default() };
    let steps = |batch, places: [f32; 2]| {
        let shaders = MaskSupport::Clipping;
        world_steps(&places.map(|x| Item { cut: Some(&cut), batch, shaders, ..cube(Vec3::X * x) }))
    };
    let (count, cap) =
        (|run: &[u32]| (Some(ClippedCount), run.to_vec()), |item| (Some(Cap), vec![item]));
    let (clear, surfaces) = (|| (None, Vec::new()), || (Some(Clipped), vec![0, 1]));
    // Like items that only touch are one count and one cap.
    assert_eq!(steps(Some(1), [0.0, 0.5]), [count(&[0, 1]), cap(0), clear(), surfaces()]);
    // Unlike items on different pixels share the pipelines and the clearing.
    assert_eq!(
        steps(None, [0.0, 1.0]),
        [count(&[0]), count(&[1]), cap(0), cap(1), clear(), surfaces()]
    );
    // The counts of items that intersect could cancel, and the later cap has to lie on top.
    assert_eq!(
        steps(Some(1), [0.0, 0.2]),
        [count(&[0]), cap(0), clear(), count(&[1]), cap(1), clear(), surfaces()]
    );
}
