//! Turns a view, panels and items into steps. It touches no GPU, and reuses its memory.

use ash::vk;

use super::batches::Batches;
use super::card::Cards;
use super::content::Shown;
use super::edge::EdgeLines;
use super::params::MaskParams;
use super::planner::{Planner, Rules, Windowed};
use super::polygon::{Polygon, Rect};
use super::rounds::Rounds;
use super::steps::{ItemDraw, Steps};
use super::{Item, MAX_PANELS, Mode, Role};
use crate::panel::Panel;
use crate::view::Camera;
use crate::{Error, Result};

/// A plan's steps, and the memory that making them takes.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub steps: Steps,
    pub cards: Cards,
    /// The descriptor set of each page of the list, once the plan is on the device.
    pub sets: Vec<vk::DescriptorSet>,
    batches: Batches,
    rounds: Rounds,
    windowed: Vec<Windowed>,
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
        let Self { steps, cards, batches, rounds, windowed, edge_lines, .. } = self;
        steps.clear();
        cards.clear();
        batches.clear();
        rounds.clear();
        windowed.clear();
        let blank = MaskParams::new(camera, rules.samples);
        steps.add_params(blank);
        steps.add_vertices(Polygon::viewport(camera).triangles());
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
            cards,
            batches,
            rounds,
            windowed,
            edge_lines,
            last_edge: None,
        };
        if rules.mode == Mode::WorldFirst && !panels.is_empty() {
            planner.need_mark("drawing panels after the world", "use Mode::PanelsFirst")?;
        }
        planner.add_cards()?;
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
        planner.add_windows();
        planner.finish_rounds();
        planner.batches.finish(planner.steps, planner.everywhere);
        Ok(())
    }
}
