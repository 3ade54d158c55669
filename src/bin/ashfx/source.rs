//! Finds the scene that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ashfx::gpu::Gpu;
use ashfx::scene::schema::Mesh;
use ashfx::scene::{Assets, Model, Scene, Stage};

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

/// The built-in scene that shows no effect, for users to start their own from.
pub const BLANK: (&str, &str) = ("blank", include_str!("../../../scenes/blank.toml"));

/// A scene with its files read, and what messages call it.
pub struct Source {
    pub name: String,
    /// Every file that it was made from, and those that its models name and we do not read.
    pub inputs: Vec<PathBuf>,
    scene: Scene,
    assets: Assets,
}

impl Source {
    /// Reads the scene as [`read_scene`] does, and then its models and images.
    pub fn open(path: &Path, model: Option<&Path>) -> Result<Self> {
        Self::new(path, read_scene(path, model)?, model)
    }

    /// Puts `model` in place of the main object of the scene that came from `path`, and reads the
    /// scene's models and images.
    pub fn new(path: &Path, mut scene: Scene, model: Option<&Path>) -> Result<Self> {
        let (name, main) = (path.display().to_string(), scene.main_object());
        let shown = model.or(main.and_then(|main| scene.object[main].mesh.path()));
        memory::spend_on(
            shown.map_or(name.clone(), |model| format!("{name} with {}", model.display())),
        );
        // The files of a mesh that is replaced are the user's too, so no output may overwrite them.
        let mut inputs = scene.paths();
        let assets = match main.zip(model) {
            Some((main, model)) => scene.object[main].load_model().and_then(|former| {
                inputs.extend(former.files);
                Assets::read_replacing(
                    &mut scene,
                    main,
                    &former.geometry,
                    Mesh::Model(model.into()),
                )
            }),
            None => Assets::read(&scene),
        };
        let assets = assets.with_context(|| name.clone())?;
        inputs.extend(model.map(PathBuf::from));
        inputs.extend(scene.file.iter().chain(assets.model_files()).cloned());
        Ok(Self { name, inputs, scene, assets })
    }

    /// Makes the stage, and prints its warnings.
    pub fn stage(self, gpu: &Gpu) -> Result<Stage> {
        let Self { name, scene, assets, .. } = self;
        let stage = Stage::with_assets(gpu, scene, assets).with_context(|| name.clone())?;
        stage.warnings().iter().for_each(|warning| log::warn!("{name}: {warning}"));
        Ok(stage)
    }
}

/// Reads a built-in scene or a scene file, and checks that `model` can replace its main object.
pub fn read_scene(path: &Path, model: Option<&Path>) -> Result<Scene> {
    let name = path.display();
    memory::spend_on(name.to_string());
    let scene = match built_in(path) {
        Some(text) => Scene::parse(text)?,
        None if path.extension().is_none() && !path.exists() => {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            bail!("{name}: there is no such scene file, and the built-in scenes are {names}, blank")
        }
        None if is_model(path) => {
            bail!("{name} is a model: name a scene, and add `--model {name}`")
        }
        None => Scene::load(path)?,
    };
    let Some(model) = model else { return Ok(scene) };
    ensure!(
        is_model(model),
        "{}: a model must be a .gltf, .glb, .obj or .stl file",
        model.display()
    );
    ensure!(scene.main_object().is_some(), "{name}: it has no object for the model to replace");
    Ok(scene)
}

/// The text of the built-in scene of this name.
pub fn built_in(name: &Path) -> Option<&'static str> {
    let mut scenes = BUILT_IN.into_iter().chain([BLANK]);
    scenes.find(|(known, _)| name == Path::new(known)).map(|(_, text)| text)
}

/// Whether a file's name says that it is a model.
pub fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    Model::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file's name says that it is a scene.
pub fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
