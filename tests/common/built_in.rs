//! The text of the built-in scenes.

pub const BUILT_IN: [&str; 6] = [
    include_str!("../../scenes/panel.toml"),
    include_str!("../../scenes/ink.toml"),
    include_str!("../../scenes/cut.toml"),
    include_str!("../../scenes/scratch.toml"),
    include_str!("../../scenes/crystal.toml"),
    include_str!("../../scenes/all.toml"),
];
