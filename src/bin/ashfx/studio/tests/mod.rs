//! The studio without a window, for the input and the failures that a virtual display cannot give.

mod input;
mod jobs;
mod keeping;
mod motion;
mod rig;
