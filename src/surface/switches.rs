//! The switches of a [`Variant`](super::variant::Variant) that have more than two values.

use super::Shading;

/// What a view is drawn for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Color { shadowed: bool },
    ShadowMap,
}

impl Purpose {
    pub fn unshadowed(self) -> Self {
        match self {
            Self::Color { .. } => Self::Color { shadowed: false },
            Self::ShadowMap => self,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    None,
    Unlit,
    Lit,
    Crystal,
    Toon,
}

impl Base {
    pub fn of(shading: &Shading) -> Self {
        match shading {
            Shading::Unlit => Self::Unlit,
            Shading::Lit => Self::Lit,
            Shading::Crystal(_) => Self::Crystal,
            Shading::Toon(_) => Self::Toon,
        }
    }
}

/// Which fragments a draw keeps, by their alpha.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Alpha {
    All,
    Opaque,
    /// Neither opaque nor clear, blended over a draw of the opaque ones.
    Translucent,
    /// All but the clear ones, blended.
    Visible,
    /// Those that cast a shadow.
    Casting,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum InkKind {
    None,
    Atlas,
    Vertex,
    Level,
}

/// How the crystals of a draw find their shards. All three give the same picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shards {
    /// By arithmetic.
    Computed,
    /// In tables.
    Tabled,
    /// In tables, and the crystals differ only in tint. A GPU then reads their values once for a whole wave.
    TabledAlike,
}

impl Shards {
    pub const ALL: [Self; 3] = [Self::Computed, Self::Tabled, Self::TabledAlike];
}

/// Which of an outline's lines a draw makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lines {
    None,
    Edges,
    /// Only the edges of faces that are turned to the eye.
    FrontEdges,
    Cut,
}
