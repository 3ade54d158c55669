//! The `mesh` key of an object.

use std::path::{Path, PathBuf};

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::table::choice;

/// Where an object's triangles come from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, try_from = "String")]
pub enum Mesh {
    /// Written as its name.
    Primitive(Primitive),
    /// Written as its path, which has an extension.
    Model(PathBuf),
}

choice! {
    /// A shape that is centered on the origin, with its longest side one unit long.
    #[non_exhaustive]
    pub enum Primitive {
        /// A square in XY that faces +Z.
        Quad,
        /// Every face has UVs from 0 to 1.
        Cube,
        /// Round to within 0.2%.
        Sphere,
        /// A ring around Y.
        Torus,
        /// A trefoil that faces +Z.
        Knot,
        /// A brilliant cut, with its table up.
        Gem,
        /// Along Y.
        Cylinder,
        /// With its tip up.
        Cone,
        /// In XY, facing +Z.
        Disc,
        /// Faceted, facing +Z.
        Star,
        /// A pointed prism along Y.
        Quartz,
        /// A hollow pipe fitting along Y.
        Flange,
        /// Round strokes that spell the object's `text`, facing +Z.
        Text,
        /// A small figure that faces +Z, with the animations `Run` and `Wave`.
        Figure,
    }
}

impl Mesh {
    /// The path of the model, if it is one.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Model(path) = self { Some(path) } else { None }
    }

    pub(in crate::scene) fn has_detail(&self) -> bool {
        use Primitive::*;
        matches!(self, Self::Primitive(Quad | Sphere | Cylinder | Cone | Disc | Star | Quartz))
    }
}

impl Default for Mesh {
    fn default() -> Self {
        Self::Primitive(Primitive::default())
    }
}

impl TryFrom<String> for Mesh {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if Path::new(&text).extension().is_some() {
            return Ok(Self::Model(text.into()));
        }
        let primitive = Primitive::deserialize(StrDeserializer::<Error>::new(&text));
        primitive.map(Self::Primitive).map_err(|cause| format!("{cause}, or the path of a model"))
    }
}
