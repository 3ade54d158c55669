//! The library's values as Rust expressions.

use ashfx::crystal::{Crystal, Layer};
use ashfx::cut::{Cap, Cut, Cutter, Edge, Hatch, Plane, Remove, Space};
use ashfx::gpu::Texture;
use ashfx::ink::InkStyle;
use ashfx::panel::{Border, Fill, Halftone, Jitter, Panel, PanelMask, Pattern, SpeedLines};
use ashfx::scratch::{Lens, ScratchDesc, ScratchMapping};
use glam::{Mat4, Quat, Vec2, Vec3};

/// A list that is longer than this takes a line for each item.
const LINE: usize = 72;

pub trait Literal {
    fn literal(&self) -> String;
}

/// Items between two brackets.
fn list(open: &str, items: impl IntoIterator<Item = String>, close: &str) -> String {
    let items: Vec<String> = items.into_iter().collect();
    let (short, space) = (items.join(", "), if close == "}" { " " } else { "" });
    if short.len() + open.len() <= LINE && !short.contains('\n') {
        return format!("{open}{space}{short}{space}{close}");
    }
    let lines = items.iter().map(|item| format!("    {}", item.replace('\n', "\n    ")));
    // No comma may follow the base of a struct.
    let comma = if items.last().is_some_and(|last| last.starts_with("..")) { "" } else { "," };
    format!("{open}\n{}{comma}\n{close}", lines.collect::<Vec<_>>().join(",\n"))
}

/// A struct or a variant with all of these fields, which are in scope.
macro_rules! with_fields {
    ($name:expr, $($field:ident),*) => {
        list(concat!($name, " {"), [$(format!("{}: {}", stringify!($field), $field.literal())),*], "}")
    };
}

/// Structs, with those of these fields that differ from their defaults.
macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Literal for $name {
            fn literal(&self) -> String {
                let (default, base) = (Self::default(), concat!(stringify!($name), "::default()"));
                let fields = [$((stringify!($field), self.$field.literal(), default.$field.literal())),*];
                let changed = fields.iter().filter(|(_, value, default)| value != default);
                let mut items: Vec<_> = changed.map(|(name, value, _)| format!("{name}: {value}")).collect();
                if items.is_empty() {
                    return base.into();
                }
                items.push(format!("..{base}"));
                list(concat!(stringify!($name), " {"), items, "}")
            }
        }
    )*};
}

structs! {
    Panel { corners, world_from_panel, border, fill, back, jitter, pop_out, mask, seed }
    Border { width, color, brush }
    Fill { color, texture, pattern }
    Halftone { color, spacing, tone, angle }
    SpeedLines { color, count, focus, clear, rate }
    Jitter { radius, speed, boil }
    Cut { cutter, space, invert, cap, edge }
    Cap { color, part_colors, texture, texture_size, hatch }
    Hatch { color, spacing, weight, angle }
    Edge { color, width, glow }
    Crystal { tint, layers, ior, dispersion, strength, rim_power, roughness, facets, brilliance }
    InkStyle { noise, grain, threshold, droplet_threshold, band, mottling, roughness, relief, fade }
    ScratchDesc { mapping, resolution, wipes, coats, through, completion, reveal, regrowth }
}

/// Types whose debug form, after a prefix, is Rust.
macro_rules! debugged {
    ($($name:ty: $prefix:literal,)*) => {$(
        impl Literal for $name {
            fn literal(&self) -> String {
                format!("{}{self:?}", $prefix)
            }
        }
    )*};
}

debugged! {
    bool: "",
    u32: "",
    f32: "",
    Remove: "Remove::",
    Space: "Space::",
    PanelMask: "PanelMask::",
}

impl<T: Literal> Literal for Option<T> {
    fn literal(&self) -> String {
        self.as_ref().map_or("None".into(), |value| format!("Some({})", value.literal()))
    }
}

impl<T: Literal> Literal for Vec<T> {
    fn literal(&self) -> String {
        list("vec![", self.iter().map(T::literal), "]")
    }
}

impl<T: Literal, const N: usize> Literal for [T; N] {
    fn literal(&self) -> String {
        list("[", self.iter().map(T::literal), "]")
    }
}

fn call(function: &str, numbers: &[f32]) -> String {
    list(&format!("{function}("), numbers.iter().map(f32::literal), ")")
}

impl Literal for Vec2 {
    fn literal(&self) -> String {
        call("vec2", self.as_ref())
    }
}

impl Literal for Vec3 {
    fn literal(&self) -> String {
        call("vec3", self.as_ref())
    }
}

impl Literal for Quat {
    fn literal(&self) -> String {
        call("Quat::from_xyzw", self.as_ref())
    }
}

impl Literal for Mat4 {
    fn literal(&self) -> String {
        format!("Mat4::from_cols_array_2d(&{})", self.to_cols_array_2d().literal())
    }
}

/// An image has no literal, so the program supplies a variable.
impl Literal for Texture {
    fn literal(&self) -> String {
        "texture".into()
    }
}

impl Literal for Layer {
    fn literal(&self) -> String {
        let Self { density, tiling, angle, depth } = self;
        with_fields!("Layer", density, tiling, angle, depth)
    }
}

impl Literal for Plane {
    fn literal(&self) -> String {
        let Self { point, normal } = self;
        with_fields!("Plane", point, normal)
    }
}

impl Literal for Cutter {
    fn literal(&self) -> String {
        match self {
            Self::Planes { planes, remove } => with_fields!("Cutter::Planes", planes, remove),
            Self::Box { center, size, rotation } => {
                with_fields!("Cutter::Box", center, size, rotation)
            }
            Self::Sphere { center, radius } => with_fields!("Cutter::Sphere", center, radius),
            other => format!("Cutter::{other:?}"),
        }
    }
}

impl Literal for Pattern {
    fn literal(&self) -> String {
        match self {
            Self::Halftone(dots) => format!("Pattern::Halftone({})", dots.literal()),
            Self::SpeedLines(lines) => format!("Pattern::SpeedLines({})", lines.literal()),
            other => format!("Pattern::{other:?}"),
        }
    }
}

impl Literal for ScratchMapping {
    fn literal(&self) -> String {
        match self {
            Self::Projector { view_from_object, lens } => {
                with_fields!("ScratchMapping::Projector", view_from_object, lens)
            }
            plain => format!("ScratchMapping::{plain:?}"),
        }
    }
}

impl Literal for Lens {
    fn literal(&self) -> String {
        format!("Lens::{self:?}")
    }
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3};

    use super::*;

    /// The literal of an expression's value is that expression, so it compiles and means the same.
    macro_rules! assert_round_trip {
        ($($expression:tt)*) => {
            let tokens = |text: &str| text.replace([' ', '\n', ','], "");
            assert_eq!(tokens(&$($expression)*.literal()), tokens(stringify!($($expression)*)));
        };
    }

    #[test]
    fn literals_are_the_rust_that_makes_them() {
        assert_round_trip!(InkStyle::default());
        assert_round_trip!(InkStyle { grain: Some(1e-7), fade: 0.1, ..InkStyle::default() });
        assert_round_trip!(Cut {
            cutter: Cutter::Planes {
                planes: vec![Plane { point: vec3(1.0, 2.0, 3.0), normal: vec3(0.0, -1.0, 0.5) }],
                remove: Remove::All,
            },
            cap: Some(Cap {
                hatch: Some(Hatch { weight: 0.5, ..Hatch::default() }),
                ..Cap::default()
            }),
            edge: Some(Edge::default()),
            ..Cut::default()
        });
        assert_round_trip!(Cutter::Box {
            center: vec3(0.0, 0.0, 0.0),
            size: vec3(1.0, 1.0, 1.0),
            rotation: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        });
        assert_round_trip!(Panel {
            fill: Fill {
                pattern: Some(Pattern::SpeedLines(SpeedLines::default())),
                ..Fill::default()
            },
            mask: PanelMask::Shader,
            ..Panel::default()
        });
        assert_round_trip!(Crystal {
            layers: [
                Layer { density: 1.0, tiling: vec2(1.0, 2.0), angle: 0.5, depth: 0.25 },
                Layer { density: 2.0, tiling: vec2(1.0, 1.0), angle: 0.0, depth: 0.5 },
            ],
            facets: 7,
            ..Crystal::default()
        });
        assert_round_trip!(ScratchDesc {
            mapping: ScratchMapping::Projector {
                view_from_object: Mat4::from_cols_array_2d(&[
                    [1.0, 0.0, 0.0, 0.0],
                    [0.0, 1.0, 0.0, 0.0],
                    [0.0, 0.0, 1.0, 0.0],
                    [0.0, 0.0, -2.0, 1.0],
                ]),
                lens: Lens::Orthographic { height: 2.0 },
            },
            through: true,
            ..ScratchDesc::default()
        });
    }
}
