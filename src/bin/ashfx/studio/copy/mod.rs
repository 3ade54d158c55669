//! An effect's values as text, to paste into a program or into a scene file.

mod rust;

use anyhow::{Context, Result};
use ashfx::scene::schema::{Object, Shading};
use ashfx::scene::{Scene, Stage};

use rust::Literal;

/// Each is named as its section is titled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    Panel,
    Cut,
    Crystal,
    Scratch,
    Ink,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Rust,
    Table,
}

impl Effect {
    pub const ALL: [Self; 5] = [Self::Panel, Self::Cut, Self::Crystal, Self::Scratch, Self::Ink];

    pub fn is_on(self, object: &Object) -> bool {
        match self {
            Self::Panel => object.panel.is_some(),
            Self::Cut => object.cut.is_some(),
            Self::Crystal => object.material == Shading::Crystal,
            Self::Scratch => object.scratch.is_some(),
            Self::Ink => object.ink.is_some(),
        }
    }

    /// Its values on one object of a stage.
    pub fn text(self, stage: &Stage, object: usize, format: Format) -> Result<String> {
        let text = match format {
            Format::Rust => self.rust(stage, object),
            Format::Table => self.table(stage.scene(), object),
        };
        text.with_context(|| format!("the object shows no {self:?} effect to copy"))
    }

    fn rust(self, stage: &Stage, object: usize) -> Option<String> {
        let (scene, live) = (stage.scene(), stage.object(object)?);
        let keys = &scene.object[object];
        Some(match self {
            Self::Panel => stage.panels()[live.panel?].literal(),
            Self::Cut => live.cut?.literal(),
            Self::Crystal => keys.crystal.at(0.0).literal(),
            Self::Scratch => keys.scratch.as_ref()?.desc(live.world_from_object).ok()?.literal(),
            Self::Ink if keys.level_ink().is_some() => scene.ink.style().literal(),
            Self::Ink => keys.ink.as_ref()?.style().literal(),
        })
    }

    /// It is the end of a scene that has nothing else, and no paint.
    fn table(self, scene: &Scene, object: usize) -> Option<String> {
        let (mut keys, mut alone) = (scene.object.get(object)?.clone(), Scene::default());
        keys.forget_saved_paint();
        let mut holder = Object::default();
        let header = match self {
            Self::Panel => {
                alone.panel.push(scene.panel.iter().find(|it| it.name == keys.panel)?.clone());
                "[[panel]]"
            }
            Self::Cut => {
                holder.cut = keys.cut;
                "[object.cut]"
            }
            Self::Crystal => {
                holder.crystal = keys.crystal;
                "[object.crystal]"
            }
            Self::Scratch => {
                keys.scratch.as_mut()?.strokes.clear();
                holder.scratch = keys.scratch;
                "[object.scratch]"
            }
            Self::Ink if keys.level_ink().is_some() => {
                alone.ink = scene.ink.clone();
                (alone.ink.splats, alone.ink.saved, alone.ink.baked) = Default::default();
                "[ink]"
            }
            Self::Ink => {
                keys.ink.as_mut()?.splats.clear();
                holder.ink = keys.ink;
                "[object.ink]"
            }
        };
        alone.object.extend(header.starts_with("[object").then_some(holder));
        let text = alone.to_toml().ok()?;
        let tables =
            text.lines().skip_while(|line| !line.starts_with('[') || *line == "[[object]]");
        let tables: String = tables.flat_map(|line| [line, "\n"]).collect();
        // A table that has all its defaults is not written.
        Some(if tables.is_empty() { format!("{header}\n") } else { tables })
    }
}
