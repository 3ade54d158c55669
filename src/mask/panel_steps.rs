//! The steps that draw the panels themselves: their stencil passes, fills, backs and borders.

use glam::DVec2;

use super::context::Context;
use super::params::MaskParams;
use super::projected_panel::{PANEL_MARGIN, side_plane};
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
        add_open_passes(context, steps);
    }
    let first = steps.vertices.len() as u32;
    for projected in &context.projected_panels.all {
        if projected.shows_front || mode == Mode::Shadow {
            steps.repeat_vertices(&projected.vertices);
        }
    }
    add_pass(context, steps, Phase::Seal, StencilPass::WriteDepth, first);
    for (index, panel) in context.panels.iter().enumerate() {
        if mode != Mode::Shadow && !context.projected_panels.all[index].rect.is_empty() {
            add_fill_and_border(context, steps, index, panel);
        }
    }
}

/// Adds one draw of the vertices from `first` on, if there are any.
fn add_pass(
    context: &Context<'_>,
    steps: &mut StepList,
    phase: Phase,
    pass: StencilPass,
    first: u32,
) {
    let vertices = first..steps.vertices.len() as u32;
    if !vertices.is_empty() {
        steps.push(phase, Action::Stencil(pass, vertices), context.everywhere);
    }
}

/// Adds the two passes that clear the world's depth from inside the panels.
fn add_open_passes(context: &Context<'_>, steps: &mut StepList) {
    let (camera, margin) = (context.camera, context.projected_panels.margin(context.rules, true));
    let first = steps.vertices.len() as u32;
    let panels = context.panels.iter().zip(&context.projected_panels.all);
    for (panel, projected) in panels.filter(|(_, projected)| projected.shows_front) {
        if margin == 0.0 || panel.border.width == 0.0 {
            steps.repeat_vertices(&projected.vertices);
            continue;
        }
        // Farther panels are discarded only inside the exact outline. Outside it, the world's depth has
        // to stay and hide them. So stop short of the outline, and let the border cover the rest.
        for piece in projected.polygon.pieces() {
            let mut on_screen = ScreenPolygon::on_plane(camera, projected.plane);
            for (a, b) in edges(&piece) {
                let is_outline = projected.polygon.edges().any(|edge| edge == (a, b));
                let side = side_plane(camera, &projected.polygon, a, b);
                let outward = if is_outline { -margin } else { margin };
                on_screen = on_screen.clipped_with_margin([side], outward);
            }
            steps.vertices.extend(on_screen.clamped_triangles());
        }
    }
    let marked = first..steps.vertices.len() as u32;
    add_pass(context, steps, Phase::Open, StencilPass::MarkVisible, first);
    // The same corners cover the same samples, so `ResetDepth` clears all that `MarkVisible` sets.
    steps.repeat_vertices(&marked);
    let far = camera.depth_order.far();
    steps.vertices[marked.end as usize..].iter_mut().for_each(|vertex| vertex.z = far);
    add_pass(context, steps, Phase::Open, StencilPass::ResetDepth, marked.end);
}

/// Adds the fill and border of a panel that faces the eye, or the back of any other.
fn add_fill_and_border(context: &Context<'_>, steps: &mut StepList, index: usize, panel: &Panel) {
    let (camera, projected) = (context.camera, &context.projected_panels.all[index]);
    let mut occluders = VolumeList::new(camera, &mut steps.list, None);
    context.projected_panels.occluders(projected).for_each(|volume| occluders.add(volume));
    let (_, occluders) = occluders.finish();

    let first_line = steps.list.len() as u32;
    steps.list.extend(projected.polygon.border_lines(panel).flatten());
    let look = if projected.shows_front { PanelParams::front } else { PanelParams::back };
    let values = MaskParams {
        occluders,
        first_line,
        panel: look(panel, &projected.polygon, camera, projected.plane),
        ..context.blank.on_plane(camera, projected.plane)
    };
    let params = steps.add_params(values);
    let fill = |subject, vertices| Action::Flat { role: Role::Fill, subject, params, vertices };
    if !projected.shows_front {
        let back = fill(Subject::Back(index), projected.vertices.clone());
        return steps.push(Phase::World, back, context.everywhere);
    }
    let front = fill(Subject::Front(index), projected.far_vertices.clone());
    steps.push(Phase::Fill, front, context.everywhere);
    match panel.border.width {
        0.0 => add_fill_margin(context, steps, index, values),
        _ => add_border(context, steps, index, params),
    }
}

/// A panel with no border has nothing to cover a margin with, so its polygon has none. This adds a thin
/// strip of fill along each edge instead, which the shader trims to the exact outline.
fn add_fill_margin(context: &Context<'_>, steps: &mut StepList, index: usize, fill: MaskParams) {
    let (camera, projected) = (context.camera, &context.projected_panels.all[index]);
    let margin = context.projected_panels.margin(context.rules, true);
    if margin == 0.0 {
        return;
    }
    let (first, far) = (steps.vertices.len() as u32, camera.depth_order.far());
    let mut openings = VolumeList::new(camera, &mut steps.list, None);
    for cone in context.projected_panels.cones(projected) {
        openings.add(cone.clone());
        let piece = ScreenPolygon::on_plane(camera, projected.plane).grown_to(cone.clone(), margin);
        for side in cone {
            // It overlaps the polygon by a whole pixel, far more than either is rounded.
            let strip = piece.clone().clipped_with_margin([-side], 1.0);
            steps.vertices.extend(strip.clamped_triangles().map(|it| it.with_z(far)));
        }
    }
    let trimmed = MaskParams { openings: openings.range(), ..fill };
    let (params, vertices) = (steps.add_params(trimmed), first..steps.vertices.len() as u32);
    let strips =
        Action::Flat { role: Role::Fill, subject: Subject::Front(index), params, vertices };
    steps.push(Phase::Fill, strips, context.everywhere);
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
