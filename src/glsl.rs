//! The public GLSL includes, for a host that compiles shaders at run time.
//!
//! A host's build script finds the same files in the folder named by `DEP_ASHFX_INCLUDE`.

/// The name and text of each include. Names are as written in `#include "ashfx/ink.glsl"`.
pub const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// The text of the include with this name, such as `ashfx/ink.glsl`.
pub fn include(name: &str) -> Option<&'static str> {
    INCLUDES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}
