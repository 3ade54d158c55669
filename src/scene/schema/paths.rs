//! The paths in a scene. In a file they are relative to that file, and in memory they are not.

use std::path::{Component, Path, PathBuf};

use super::{Mesh, Scene};
use crate::scene::files;

impl Scene {
    /// Every path that the scene names: models, images, saved paint and model roots.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.clone().paths_mut().map(std::mem::take).collect()
    }

    /// Notes that the scene was read from `file`, and joins its paths to that file's folder.
    pub(super) fn anchor(&mut self, file: &Path) {
        self.paths_mut().for_each(|path| *path = files::beside(file, &path.to_string_lossy()));
        self.file = Some(file.into());
    }

    /// Rewrites the paths for a scene that is saved as `file`. They become relative to that file. A path
    /// stays absolute only if it is outside both that file's folder and the folder that the scene came from.
    pub(super) fn relate_to(&mut self, file: &Path) {
        let folder = absolute(&file.with_file_name(""));
        let origin = self.file.take().map(|file| absolute(&file.with_file_name("")));
        for path in self.paths_mut() {
            let whole = absolute(path);
            let was_relative =
                path.is_relative() || origin.iter().any(|origin| whole.starts_with(origin));
            let is_direct =
                |below: &&Path| !below.components().any(|part| part == Component::ParentDir);
            let is_unmoved = origin.as_ref() == Some(&folder);
            *path = match whole.strip_prefix(&folder).ok().filter(|it| is_unmoved || is_direct(it))
            {
                Some(below) => below.into(),
                None if was_relative => way_between(&folder, &whole).unwrap_or(whole),
                None => whole,
            };
            if path.as_os_str().is_empty() {
                path.push(".");
            }
        }
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let (mut models, mut paths) = (Vec::new(), vec![&mut self.ambient.image]);
        paths.extend(self.panel.iter_mut().map(|panel| &mut panel.fill_texture));
        paths.extend([&mut self.ink.saved, &mut self.ink.noise_texture]);
        paths.extend(self.ink.splats.iter_mut().map(|splat| &mut splat.image));
        for object in &mut self.object {
            if let Mesh::Model(path) = &mut object.mesh {
                models.push(path);
            }
            paths.extend([&mut object.model_root, &mut object.texture, &mut object.back_texture]);
            paths.extend(object.cut.iter_mut().map(|cut| &mut cut.cap_texture));
            paths.extend(object.slice.iter_mut().map(|slice| &mut slice.cap_texture));
            if let Some(ink) = &mut object.ink {
                paths.extend([&mut ink.saved, &mut ink.noise_texture]);
                paths.extend(ink.splats.iter_mut().map(|splat| &mut splat.image));
            }
            if let Some(scratch) = &mut object.scratch {
                paths.push(&mut scratch.saved);
                paths.extend(scratch.strokes.iter_mut().map(|stroke| &mut stroke.image));
            }
        }
        models.into_iter().chain(paths.into_iter().flatten())
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}

/// The relative path from a folder to `target`, both absolute. `None` if they are on different drives.
fn way_between(folder: &Path, target: &Path) -> Option<PathBuf> {
    // After a symbolic link, `..` leads to the parent of the link's target. So links in `folder` are
    // resolved. Links in `target` are kept, except before a `..` and in the part that it shares with `folder`.
    let start = target.ancestors().find(|start| {
        folder.starts_with(start) || start.components().next_back() == Some(Component::ParentDir)
    });
    let start = start.or(target.parent())?;
    let target = start.canonicalize().ok()?.join(target.strip_prefix(start).ok()?);
    let folder = folder.canonicalize().ok()?;
    folder.ancestors().enumerate().find_map(|(levels, shared)| {
        let up: PathBuf = std::iter::repeat_n(Component::ParentDir, levels).collect();
        Some(up.components().chain(target.strip_prefix(shared).ok()?.components()).collect())
    })
}
