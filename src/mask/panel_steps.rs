//! The steps that draw the panels themselves: their stencil passes, fills, backs and borders.

use std::ops::Range;

use glam::DVec2;

use super::context::Context;
use super::params::MaskParams;
use super::projected_panel::{PANEL_MARGIN, ProjectedPanel, side_plane};
use super::role::StencilPass;
use super::screen_polygon::ScreenPolygon;
use super::steps::{Action, StepList};
use super::volume::VolumeList;
use super::{Mode, Phase, Role, Subject};
use crate::mesh::edges;
use crate::panel::{Panel, PanelParams};

/// How far a border is drawn past the outline, in the unit of [`PANEL_MARGIN`]. It covers the edge of
/// its fill, even if the two are rounded in opposite directions.
const BORDER_MARGIN: f64 = 3.0 * PANEL_MARGIN;

pub(super) fn add_panel_steps(context: &Context<'_>, steps: &mut StepList) {
    let mode = context.rules.mode;
    if mode == Mode::WorldFirst {
        add_pass(context, steps, Phase::Open, StencilPass::MarkVisible, |projected| {
            projected.shows_front.then_some(&projected.vertices)
        });
        add_pass(context, steps, Phase::Open, StencilPass::ResetDepth, |projected| {
            Some(&projected.far_vertices)
        });
    }
    add_pass(context, steps, Phase::Seal, StencilPass::WriteDepth, |projected| {
        (projected.shows_front || mode == Mode::Shadow).then_some(&projected.vertices)
    });
    for (index, panel) in context.panels.iter().enumerate() {
        if mode != Mode::Shadow && !context.projected_panels.all[index].rect.is_empty() {
            add_fill_and_border(context, steps, index, panel);
        }
    }
}

/// Adds one draw of the vertices that `vertices_of` gives for each panel.
fn add_pass(
    context: &Context<'_>,
    steps: &mut StepList,
    phase: Phase,
    pass: StencilPass,
    vertices_of: impl Fn(&ProjectedPanel) -> Option<&Range<u32>>,
) {
    let first = steps.vertices.len() as u32;
    for range in context.projected_panels.all.iter().filter_map(vertices_of) {
        steps.vertices.extend_from_within(range.start as usize..range.end as usize);
    }
    let vertices = first..steps.vertices.len() as u32;
    if !vertices.is_empty() {
        steps.push(phase, Action::Stencil(pass, vertices), context.everywhere);
    }
}

/// Adds the fill and border of a panel that faces the eye, or the back of any other.
fn add_fill_and_border(context: &Context<'_>, steps: &mut StepList, index: usize, panel: &Panel) {
    let (camera, projected, margin) = (
        context.camera,
        &context.projected_panels.all[index],
        context.projected_panels.margin(context.rules, true),
    );
    let mut occluders = VolumeList::new(camera, &mut steps.list, None);
    context.projected_panels.occluders(projected).for_each(|volume| occluders.add(volume));
    let (_, occluders) = occluders.finish();

    // A panel with no border has nothing to cover its margin with, so its depth has none. Only
    // its fill is drawn larger, and the shader trims that to the exact outline.
    let mut vertices =
        if projected.shows_front { &projected.far_vertices } else { &projected.vertices }.clone();
    let mut openings = VolumeList::new(camera, &mut steps.list, None);
    if margin > 0.0 && projected.shows_front && panel.border.width == 0.0 {
        let (first, far) = (steps.vertices.len() as u32, camera.depth_order.far());
        for cone in context.projected_panels.cones(projected) {
            openings.add(cone.clone());
            let piece = ScreenPolygon::on_plane(camera, projected.plane).grown_to(cone, margin);
            steps.vertices.extend(piece.clamped_triangles().map(|it| it.with_z(far)));
        }
        vertices = first..steps.vertices.len() as u32;
    }
    let openings = openings.range();

    let first_line = steps.list.len() as u32;
    steps.list.extend(projected.polygon.border_lines(panel).flatten());
    let look = if projected.shows_front { PanelParams::front } else { PanelParams::back };
    let params = steps.add_params(MaskParams {
        openings,
        occluders,
        first_line,
        panel: look(panel, &projected.polygon, camera, projected.plane),
        ..context.blank.on_plane(camera, projected.plane)
    });
    if !projected.shows_front {
        let back =
            Action::Flat { role: Role::Fill, subject: Subject::Back(index), params, vertices };
        return steps.push(Phase::World, back, context.everywhere);
    }
    let fill = Action::Flat { role: Role::Fill, subject: Subject::Front(index), params, vertices };
    steps.push(Phase::Fill, fill, context.everywhere);
    if panel.border.width != 0.0 {
        add_border(context, steps, index, params);
    }
}

/// Adds one band along each edge, so that the middle of the panel is not shaded again.
fn add_border(context: &Context<'_>, steps: &mut StepList, index: usize, params: u32) {
    let (camera, panel, projected) =
        (context.camera, &context.panels[index], &context.projected_panels.all[index]);
    let reach = f64::from(panel.border.width * (1.0 + panel.border.brush));
    let first_vertex = steps.vertices.len() as u32;
    for cone in context.projected_panels.cones(projected) {
        let margin = BORDER_MARGIN * context.rules.slack_pixels();
        let piece = ScreenPolygon::on_plane(camera, projected.plane).grown_to(cone, margin);
        for ((a, b), number) in projected.polygon.edges().zip(1_u8..) {
            let along = (b - a).normalize_or(DVec2::X) * reach;
            let (a, b, across) = (a - along, b + along, along.perp());
            let band = [a - across, b - across, b + across, a + across];
            let sides =
                edges(&band).map(|(from, to)| side_plane(camera, &projected.polygon, from, to));
            let on_screen = piece.clone().clipped_with_margin(sides, 1.0);
            // Scaling a vertex in clip space does not move it. `ashfx_border` reads the edge's
            // number back from `gl_FragCoord.w`.
            let numbered = on_screen.clamped_triangles().map(|vertex| vertex * f32::from(number));
            steps.vertices.extend(numbered);
        }
    }
    let vertices = first_vertex..steps.vertices.len() as u32;
    steps.push(
        Phase::Border,
        Action::Flat { role: Role::Border, subject: Subject::Front(index), params, vertices },
        context.everywhere,
    );
}
