//! Turns a view, panels and items into steps. It touches no GPU, and reuses its memory.

use ash::vk;

use super::batches::Batches;
use super::content::Shown;
use super::edge::EdgeLines;
use super::params::MaskParams;
use super::planner::{BehindPanel, Planner, Rules};
use super::projected_panel::ProjectedPanels;
use super::screen_polygon::{Rect, ScreenPolygon};
use super::stencil_groups::StencilGroups;
use super::steps::{ItemDraw, StepList};
use super::{Item, MAX_PANELS, Mode, Role};
use crate::panel::Panel;
use crate::view::Camera;
use crate::{Error, Result};

/// A plan's steps, and the memory that making them takes.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub steps: StepList,
    pub projected_panels: ProjectedPanels,
    /// The descriptor set of each page of the list, once the plan is on the device.
    pub sets: Vec<vk::DescriptorSet>,
    batches: Batches,
    stencil_groups: StencilGroups,
    behind_panels: Vec<BehindPanel>,
    edge_lines: EdgeLines,
}

impl Workspace {
    pub fn plan<'a>(
        &mut self,
        camera: &Camera,
        rules: Rules,
        panels: &[Panel],
        items: impl IntoIterator<Item = Item<'a>>,
    ) -> Result<()> {
        Error::check_limit("the number of panels", panels.len() as u64, MAX_PANELS as u64)?;
        let Self {
            steps,
            projected_panels,
            batches,
            stencil_groups,
            behind_panels,
            edge_lines,
            ..
        } = self;
        steps.clear();
        projected_panels.clear();
        batches.clear();
        stencil_groups.clear();
        behind_panels.clear();
        let blank = MaskParams::new(camera, rules.samples);
        steps.add_params(blank);
        steps.add_vertices(ScreenPolygon::viewport(camera).triangles());
        let slack_pixels = 2.0 / f64::from(rules.subpixel_bits).exp2();
        let mut planner = Planner {
            everywhere: Rect::of_view(camera),
            slack: camera.pixel_size() * slack_pixels,
            slack_pixels,
            blank,
            camera,
            rules,
            panels,
            steps,
            projected_panels,
            batches,
            stencil_groups,
            behind_panels,
            edge_lines,
            last_edge: None,
        };
        if rules.mode == Mode::WorldFirst && !panels.is_empty() {
            planner.need_mark("drawing panels after the world", "use Mode::PanelsFirst")?;
        }
        planner.add_panels()?;
        for (index, item) in items.into_iter().enumerate() {
            item.validate(index, panels.len())?;
            let index = index as u32;
            if item.panel.is_none() && item.cut.is_none() && item.part_cap.is_none() {
                let draw = ItemDraw::new(Role::Plain, item.batch, 0);
                planner.add_draw(Shown::whole(&item).phase, draw, index);
            } else {
                planner.add_masked(index, &item)?;
            }
        }
        planner.add_items_behind_panels();
        planner.finish_stencil_groups();
        planner.batches.finish(planner.steps, planner.everywhere);
        Ok(())
    }
}
