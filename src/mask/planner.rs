//! Turns a view, panels and items into steps. It touches no GPU, and reuses its memory.

use super::context::Context;
use super::item_steps::ItemSteps;
use super::panel_steps::add_panel_steps;
use super::params::MaskParams;
use super::projected_panel::ProjectedPanels;
use super::rules::Rules;
use super::screen_polygon::{Rect, ScreenPolygon};
use super::steps::StepList;
use super::{Item, MAX_PANELS, Mode};
use crate::panel::Panel;
use crate::view::Camera;
use crate::{Error, Result};

/// The steps of the latest plan, and the memory that making them took.
#[derive(Debug, Default)]
pub(super) struct Planner {
    pub steps: StepList,
    pub projected_panels: ProjectedPanels,
    item_steps: ItemSteps,
}

impl Planner {
    pub fn plan<'a>(
        &mut self,
        camera: &Camera,
        rules: Rules,
        panels: &[Panel],
        items: impl IntoIterator<Item = Item<'a>>,
    ) -> Result<()> {
        Error::check_limit("the number of panels", panels.len() as u64, MAX_PANELS as u64)?;
        if rules.mode == Mode::WorldFirst && !panels.is_empty() {
            rules.need_mark("drawing panels after the world", "use Mode::PanelsFirst")?;
        }
        let Self { steps, projected_panels, item_steps } = self;
        let blank = MaskParams::new(camera, rules.samples);
        steps.clear();
        steps.add_params(blank);
        steps.add_vertices(ScreenPolygon::viewport(camera).triangles());

        projected_panels.project(camera, rules, panels, &mut steps.vertices)?;
        let (everywhere, slack) = (Rect::of_view(camera), rules.slack(camera));
        let context = Context { camera, rules, panels, projected_panels, blank, everywhere, slack };
        add_panel_steps(&context, steps);

        item_steps.clear();
        for (index, item) in items.into_iter().enumerate() {
            item.validate(index, panels.len())?;
            item_steps.add(&context, steps, index as u32, &item)?;
        }
        item_steps.finish(&context, steps);
        Ok(())
    }
}
