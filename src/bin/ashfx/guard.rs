//! Refuses, before any work is done, outputs that cannot be written or would destroy something.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ashfx::scene::{Outputs, Scene};

use crate::interrupt::Deferral;
use crate::source::{is_model, is_scene};

/// The extensions of the files that belong to a scene or a model, and have no use by themselves.
const COMPANIONS: [&str; 4] = ["bin", "ink", "mtl", "scratch"];

/// Fails unless each output can be written, is a file of its own, and is no scene or model.
pub fn check_outputs(outputs: &[&Path]) -> Result<()> {
    // Trying a folder puts a file in it briefly.
    let _deferral = Deferral::begin();
    let mut places = HashMap::new();
    for &output in outputs {
        Outputs::check(output)?;
        // A pipe or a device takes any number of outputs.
        if output.exists() && !output.is_file() {
            continue;
        }
        let place = real_path(output);
        ensure!(
            !output.is_file() || !(is_authored(output) || is_authored(&place)),
            "{}: an output cannot replace a scene or a model, or a part of one; \
             name another file",
            output.display()
        );
        if let Some(other) = places.insert(place, output) {
            bail!("{}: two outputs cannot be one file", other.display());
        }
    }
    Ok(())
}

/// Fails if an output is one of the `inputs`, under whatever name.
pub fn spare_inputs(outputs: &[&Path], inputs: &[PathBuf]) -> Result<()> {
    // Only files of one size are compared, as there can be thousands on each side.
    let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let mut by_size = HashMap::<u64, Vec<&Path>>::new();
    for (size, input) in inputs.iter().filter_map(|input| Some((size(input)?, input))) {
        by_size.entry(size).or_default().push(input);
    }
    for &output in outputs {
        let mut alike = size(output).and_then(|size| by_size.get(&size)).into_iter().flatten();
        if let Some(input) =
            alike.find(|input| same_file::is_same_file(input, output).is_ok_and(|is| is))
        {
            bail!(
                "{}: an output cannot replace the input {}; name another file",
                output.display(),
                input.display()
            );
        }
    }
    Ok(())
}

/// The canonical path of a file, which need not exist yet.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let folder = path.with_file_name(".").canonicalize().unwrap_or_default();
        folder.join(path.file_name().unwrap_or_default())
    })
}

/// Whether a file is a scene or a model, or belongs to one. A scene file can have any name.
fn is_authored(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    // Thousands of frames are not read just to find that out.
    let is_picture = extension.eq_ignore_ascii_case("png");
    is_scene(path)
        || is_model(path)
        || COMPANIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || (!is_picture && Scene::load(path).is_ok_and(|scene| scene != Scene::default()))
}
