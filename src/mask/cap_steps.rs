//! The steps that draw an item's cap.
//!
//! The cap shows where a line of sight passes from removed to kept space, if that point is inside the
//! solid. It is inside if the front and back faces beyond it do not cancel. So one draw that counts
//! those faces in stencil serves every plane of the cutter.
//!
//! Where that point is nearer than the near plane, the cap is drawn on the near plane instead. Only the
//! faces beyond it are counted there, so the cap covers just the inside that would otherwise show.

use arrayvec::ArrayVec;
use glam::{DMat3, DMat4, DVec3, DVec4, Vec3, Vec4};

use super::context::Context;
use super::edge_lines::EdgeLines;
use super::item_cutter::{ItemCutter, entry_planes};
use super::params::MaskParams;
use super::screen_polygon::{Rect, ScreenPolygon};
use super::stencil_groups::StencilGroups;
use super::steps::{Action, ItemDraw, StepList};
use super::volume::{ItemBox, Side, VolumeList};
use super::{Item, Phase, Role, Subject};
use crate::cut::{Cap, Cut, CutParams, MAX_PLANES, Shape, Space};

/// The item whose cap is planned.
pub(super) struct CappedItem<'a> {
    pub index: u32,
    pub item: &'a Item<'a>,
    pub bounds: &'a ItemBox,
    pub cut: &'a Cut,
    pub cutter: &'a ItemCutter,
    pub cap: &'a Cap,
    /// The color to use, which for a part of an assembly is the part's, and not `cap.color`.
    pub color: Vec3,
    pub phase: Phase,
    pub count_role: Role,
    /// The item's parameters, with what its panel lets through.
    pub params: MaskParams,
}

/// Adds the job that counts and then draws the cap, within the pixels where the cap can be.
pub(super) fn add_cap<'p>(
    context: &Context<'p>,
    steps: &mut StepList,
    groups: &mut StencilGroups,
    edge_lines: &mut EdgeLines,
    capped: &CappedItem<'_>,
) {
    let (camera, keeps_inside) = (context.camera, capped.cutter.whole.keeps_inside);
    let CappedItem { item, cut: &Cut { space, .. }, cutter, cap, .. } = *capped;
    // A pattern is fixed to its item. Caps of a batch that have none are fixed to the world
    // instead, and can then be one draw.
    let has_pattern = cap.hatch.is_some() || cap.texture.is_some() || capped.cut.edge.is_some();
    let (relative_from_object, anchor) = match item.batch {
        Some(_) if !has_pattern && space == Space::World && item.anchor.is_none() => {
            (DMat4::from_translation(-camera.origin), Vec3::ZERO)
        }
        _ => (context.relative_from_object(item), item.anchor.unwrap_or(item.bounds.center())),
    };
    let anchor = relative_from_object.transform_point3(anchor.as_dvec3());
    let axes = match space {
        Space::World => DMat3::IDENTITY,
        Space::Object => DMat3::from_mat4(relative_from_object),
    };
    let look = |cut: CutParams, normal| CutParams {
        cap_color: capped.color,
        ..cut.with_object(relative_from_object).with_cap(cap, normal, anchor, axes)
    };
    let near = camera.depth_planes()[0];
    let mut faces = ArrayVec::<_, { 2 * MAX_PLANES }>::new();
    match &cutter.whole.shape {
        Shape::Planes(planes) => {
            for plane in entry_planes(camera, planes, keeps_inside) {
                let others = planes.iter().copied().filter(|&other| other != plane);
                let face = ScreenPolygon::on_plane(camera, plane).clipped(others.clone());
                let normal = plane.truncate().normalize() * if keeps_inside { -1.0 } else { 1.0 };
                let params = capped.params.on_plane(camera, plane);
                let params = MaskParams { cut: look(params.cut, normal), ..params };
                let mut add = |part: ScreenPolygon<'p>, params| {
                    let rect = part.clone().clipped(capped.bounds.faces()).rect();
                    faces.extend((!rect.is_empty()).then_some((Role::Cap, part, rect, params)));
                };
                if capped.bounds.side(near) == Side::Across {
                    let too_near = face.clone().clipped([-near]).on_near_plane();
                    add(
                        too_near.clipped(others.filter(|_| keeps_inside)),
                        params.drawn_on_near_plane(camera),
                    );
                }
                add(face.clipped([near]), params);
            }
        }
        Shape::Sphere(sphere) => {
            let radii = DVec3::AXES.map(|axis| axis * sphere.radius);
            let ball = ItemBox { center: sphere.center, axes: radii };
            let is_too_near = ball.side(near) == Side::Outside;
            let rect = if is_too_near { context.everywhere } else { ball.rect(camera) };
            let rect = rect.within(capped.bounds.rect(camera));
            let facing = (sphere.center - anchor).normalize_or(axes.z_axis.normalize_or(DVec3::Z));
            // The shader traces each line of sight from a point on this plane. Any plane would do,
            // and one near the sphere loses the least precision.
            let forward = near.truncate().normalize();
            let distance = forward.dot(sphere.center).abs() + sphere.radius;
            let start = if camera.is_perspective() { distance } else { forward.dot(sphere.center) };
            let params =
                capped.params.on_plane(camera, forward.extend(-start)).drawn_on_near_plane(camera);
            let occluders = match capped.phase {
                Phase::World => volumes_behind_panels(context, &mut steps.list, capped.bounds),
                _ => params.occluders,
            };
            let params = MaskParams { cut: look(params.cut, facing), occluders, ..params };
            let face = (Role::CurvedCap, ScreenPolygon::viewport(camera), rect, params);
            faces.extend((!rect.is_empty()).then_some(face));
        }
    }
    if faces.is_empty() {
        return;
    }

    let all = faces.iter().map(|(_, _, rect, _)| *rect).fold(Rect::EMPTY, Rect::union);
    let all = all.grown(context.rules.scissor_margin).within(context.everywhere);
    let count = MaskParams {
        cut: cutter.count_params(context, capped.count_role),
        ..past_far_plane(context, capped.bounds)
    };
    let count = ItemDraw::new(capped.count_role, item.batch, steps.add_params(count));
    groups.push(Action::Items(count, steps.add_instances([capped.index])), all);
    let subject = Subject::Cap(capped.index as usize);
    let tiles = edge_lines.add(context, &mut steps.list, item, capped.cut, &cutter.whole, all);
    for (role, face, rect, params) in faces {
        let params = params.with_tiles(tiles);
        let (params, vertices) = (steps.add_params(params), steps.add_vertices(face.triangles()));
        groups.push(Action::Flat { role, subject, params, vertices }, rect);
    }
    groups.end_job(context, steps, capped.phase, all, Some(*capped.bounds));
}

/// Appends the volumes behind the panels that face the eye, if they meet `bounds`, and returns their range in `list`.
///
/// After a depth prepass, only a test for equal depth keeps the world out of the panels.
/// A curved cap cannot take that test, so it masks itself with these.
fn volumes_behind_panels(
    context: &Context<'_>,
    list: &mut Vec<Vec4>,
    bounds: &ItemBox,
) -> [u32; 2] {
    let mut volumes = VolumeList::new(context.camera, list, Some(bounds));
    for projected in context.projected_panels.all.iter().filter(|projected| projected.shows_front) {
        context
            .projected_panels
            .cones(projected)
            .for_each(|cone| volumes.add(cone.chain([-projected.plane])));
    }
    volumes.range()
}

/// Parameters whose far plane lies beyond the item, since every face of it has to be counted.
fn past_far_plane(context: &Context<'_>, bounds: &ItemBox) -> MaskParams {
    let camera = context.camera;
    let [near, far] = camera.depth_planes();
    if bounds.side(far) == Side::Inside {
        return context.blank;
    }
    // Depth is squeezed towards the near plane; x, y and w stay as they are.
    let depth = |corner: DVec4| near.dot(corner) / (near + far).dot(corner);
    let corners = bounds.corners().map(|corner| corner.extend(1.0));
    let ahead = corners.into_iter().filter(|corner| near.dot(*corner) > 0.0);
    let stretch = ahead.map(depth).fold(1.0, f64::max) * 1.01;
    let at_near = f64::from(1.0 - camera.depth_order.far());
    let squeeze = DMat4::from_translation(DVec3::Z * at_near * (1.0 - 1.0 / stretch))
        * DMat4::from_scale(DVec3::new(1.0, 1.0, 1.0 / stretch));
    let unsqueeze = camera.screen_from_ndc * squeeze.inverse() * camera.screen_from_ndc.inverse();
    MaskParams {
        clip_from_relative: (squeeze * camera.clip_from_relative).as_mat4(),
        depth_row: if camera.is_perspective() { Vec4::W } else { unsqueeze.row(2).as_vec4() },
        ..context.blank
    }
}
