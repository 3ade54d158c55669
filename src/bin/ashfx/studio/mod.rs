//! `ashfx demo`: the window.

use anyhow::{Result, bail};

use crate::cli::{Demo, Device};

pub fn run(_device: &Device, _args: &Demo) -> Result<()> {
    bail!("this build has no window; use `ashfx render`")
}
