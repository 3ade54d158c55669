//! Finds the scene that the command line names.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ashfx::gpu::Gpu;
use ashfx::scene::{Scene, Stage};

use crate::memory;

/// The name and the text of each built-in scene.
pub const BUILT_IN: [(&str, &str); 6] = [
    ("panel", include_str!("../../../scenes/panel.toml")),
    ("ink", include_str!("../../../scenes/ink.toml")),
    ("cut", include_str!("../../../scenes/cut.toml")),
    ("scratch", include_str!("../../../scenes/scratch.toml")),
    ("crystal", include_str!("../../../scenes/crystal.toml")),
    ("all", include_str!("../../../scenes/all.toml")),
];

/// A scene, and what messages call it.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub scene: Scene,
}

impl Source {
    /// Reads a built-in scene or a scene file, and puts `model` in place of its main object.
    pub fn open(scene: &Path, model: Option<&Path>) -> Result<Self> {
        let name = scene.display().to_string();
        memory::spend_on(name.clone());
        let scene = match BUILT_IN.iter().find(|(built_in, _)| name == *built_in) {
            Some((_, text)) => Scene::parse(text)?,
            None if scene.extension().is_none() && !scene.is_file() => {
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                bail!("{name}: there is no such scene file, and the built-in scenes are {names}")
            }
            None if is_model(scene) => {
                bail!("{name} is a model: name a scene, and add `--model {name}`")
            }
            None => Scene::load(scene)?,
        };
        let mut source = Self { name, scene };
        model
            .map_or(Ok(()), |model| source.swap_model(model))
            .with_context(|| source.name.clone())?;
        Ok(source)
    }

    /// Puts a model in place of the main object, at the same size.
    pub fn swap_model(&mut self, model: &Path) -> Result<()> {
        ensure!(
            is_model(model),
            "{}: a model must be a .gltf, .glb, .obj or .stl file",
            model.display()
        );
        let path = model
            .to_str()
            .with_context(|| format!("{}: the path is not Unicode", model.display()))?;
        let main = self.scene.main_object().context("it has no object for the model to replace")?;
        let object = &mut self.scene.object[main];
        object.swap_mesh(object.load_model()?.geometry.bounds(), path.into());
        Ok(())
    }

    /// Makes the stage, and prints its warnings.
    pub fn stage(&self, gpu: &Gpu) -> Result<Stage> {
        let main = self.scene.main_object().map(|index| &self.scene.object[index]);
        memory::spend_on(match main.filter(|main| main.has_model()) {
            Some(main) => format!("{} with {}", self.name, main.mesh),
            None => self.name.clone(),
        });
        let stage = Stage::new(gpu, self.scene.clone()).with_context(|| self.name.clone())?;
        stage.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", self.name));
        Ok(stage)
    }
}

/// Whether a file's name says that it is a model.
pub fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ashfx::scene::Model::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
