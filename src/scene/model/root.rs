//! Which files a model may read.
//!
//! A model is often somebody else's work, and the bytes of any file that it names can end up in a
//! picture. So each name is followed through all links, and has to lead into the model's own folders.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::Result;
use crate::scene::files::{self, at, blame};

/// The folders next to a model's own in which asset packs keep images and material libraries.
const SIBLINGS: [&str; 3] = ["textures", "images", "materials"];

pub(super) struct Root<'a> {
    model: &'a Path,
    /// The folder that holds the model, with links resolved.
    own: PathBuf,
    /// The folder that the user has allowed as well, with links resolved.
    allowed: Option<PathBuf>,
    /// Every path that the model's names could stand for, whether or not it was read.
    pub named: BTreeSet<PathBuf>,
}

impl<'a> Root<'a> {
    pub fn new(model: &'a Path, allowed: Option<&Path>) -> Result<Self> {
        let allowed = allowed.map(resolved).transpose().map_err(at("`model_root`"))?;
        let own = resolved(&model.with_file_name("."))?;
        Ok(Self { model, own, allowed, named: BTreeSet::new() })
    }

    /// The file that holds one of the model's buffers.
    pub fn buffer(&mut self, name: &str) -> Result<PathBuf> {
        let path = files::beside(self.model, name);
        self.named.insert(path.clone());
        if self.holds(&resolved(&path)?) { Ok(path) } else { Err(outside(&path)) }
    }

    /// The image or material library that `file` calls `name`. `file` is the model, or one of its
    /// material libraries.
    pub fn resource(&mut self, file: &Path, name: &str) -> Result<PathBuf> {
        let [written, beside_file, beside_model] = self.note(file, name);
        let admit = |path: PathBuf| {
            let real = resolved(&path)?;
            if self.holds(&real) || self.is_in_sibling(&real) {
                Ok(path)
            } else {
                Err(outside(&path))
            }
        };
        admit(written)
            .or_else(|cause| admit(beside_file).or_else(|_| admit(beside_model)).map_err(|_| cause))
    }

    /// Adds a resource to [`Root::named`], and returns the places to look for it. There are several, because exporters
    /// write paths of their own machine for files that are then shipped beside the model.
    pub fn note(&mut self, file: &Path, name: &str) -> [PathBuf; 3] {
        let written = files::beside(file, name);
        let [beside_file, beside_model] = [file, self.model]
            .map(|neighbor| neighbor.with_file_name(written.file_name().unwrap_or_default()));
        let places = [written, beside_file, beside_model];
        self.named.extend(places.iter().cloned());
        places
    }

    fn holds(&self, real: &Path) -> bool {
        real.starts_with(&self.own) || self.allowed.iter().any(|folder| real.starts_with(folder))
    }

    fn is_in_sibling(&self, real: &Path) -> bool {
        let folder = self.own.parent().zip(real.parent());
        let below = folder.and_then(|(parent, folder)| folder.strip_prefix(parent).ok());
        let first = below.and_then(|below| below.components().next()).map(Component::as_os_str);
        first.is_some_and(|name| SIBLINGS.iter().any(|sibling| name.eq_ignore_ascii_case(sibling)))
    }
}

fn resolved(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(blame(path))
}

fn outside(path: &Path) -> crate::Error {
    blame(path)(
        "it lies outside the model's folder; if you trust the model, name it in a scene file and \
         set the object's `model_root` to a folder that holds this file",
    )
}
