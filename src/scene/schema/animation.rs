//! The `animation` key of an object.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::scene::files::invalid;
use crate::scene::{Animation, Model};

/// The most animations that a message lists.
const LISTED: usize = 12;

/// Which of a model's animations plays.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected an animation's name, its index from 0, or true for the first"
)]
#[non_exhaustive]
pub enum Playing {
    /// `true` plays the first animation, if there is one. `false` plays none.
    First(bool),
    /// The animation with this index, counted from 0.
    Index(u32),
    /// The first animation with this name.
    Name(String),
}

impl Default for Playing {
    fn default() -> Self {
        Self::First(false)
    }
}

impl Playing {
    /// The index of the model's animation that this names.
    ///
    /// # Errors
    /// If the model has no such animation. The message lists those that it has.
    pub fn index_in(&self, model: &Model) -> Result<Option<usize>> {
        let all = &model.animations;
        let (index, wanted) = match self {
            Self::First(plays) => return Ok((*plays && !all.is_empty()).then_some(0)),
            Self::Index(index) => {
                (Some(*index as usize).filter(|&it| it < all.len()), index.to_string())
            }
            Self::Name(name) => {
                (all.iter().position(|it| it.name() == Some(name)), format!("named \"{name}\""))
            }
        };
        let label = |(index, animation): (usize, &Animation)| {
            animation.name().map_or(index.to_string(), |name| format!("{index} \"{name:.40}\""))
        };
        let mut labels: Vec<_> = all.iter().take(LISTED).enumerate().map(label).collect();
        labels.extend((all.len() > LISTED).then(|| format!("and {} more", all.len() - LISTED)));
        labels.extend(all.is_empty().then(|| "none".into()));
        let missing = || {
            invalid(format!(
                "`animation`: there is no animation {wanted}; the mesh has {}",
                labels.join(", ")
            ))
        };
        index.map(Some).ok_or_else(missing)
    }
}
