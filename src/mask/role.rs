//! The fixed list of roles, and the pipeline state of each.

use ash::vk::{self, CompareOp as Compare, StencilOp as Op};

use crate::gpu::{Blend, Target};

/// What a draw is for. A host makes one pipeline for each role that its scenes can need.
///
/// | Role | Vertex stage | Fragment stage |
/// | --- | --- | --- |
/// | `Plain`, `Windowed`, `Equal` | the item's | the item's |
/// | `Masked` | the item's | the item's, with `ashfx_mask()` |
/// | `Clipped` | the item's, with `ashfx_clip()` | the item's |
/// | `MaskedDepth`, `Count` | the item's | [`Masks::depth_spirv`](super::Masks::depth_spirv) |
/// | `ClippedCount` | the item's, with `ashfx_clip()` | none |
/// | `Cap`, `CurvedCap`, `Fill`, `Border` | [`Masks::FLAT_SPIRV`](super::Masks::FLAT_SPIRV) | the host's |
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// An item that shows whole.
    Plain,
    /// Content seen only through its panel, whose polygon is marked in stencil.
    Windowed,
    /// The depth of the part of an item that shows. Content that discards needs its own fragment
    /// stage here, which also calls `ashfx_mask()`.
    MaskedDepth,
    /// The color of what `MaskedDepth` drew. Both vertex stages declare `invariant gl_Position`.
    Equal,
    /// An item that masks itself.
    Masked,
    /// An item that clip distances cut, or confine to its panel's opening.
    Clipped,
    /// Counts an item's surfaces beyond the cutter, to find where its cap is. It is two-sided, and
    /// projects with [`Draw::clip_from_world`](super::Draw::clip_from_world).
    Count,
    /// As `Count`, by clip distances.
    ClippedCount,
    /// A flat cap, shaded from `ashfx_cap()`.
    Cap,
    /// A spherical cap, shaded from `ashfx_curved_cap()`. It writes `gl_FragDepth`.
    CurvedCap,
    /// A panel's fill or back, shaded from `ashfx_fill()`.
    Fill,
    /// A panel's border, shaded from `ashfx_border()` and blended.
    Border,
}

/// The pipeline state that a role fixes. Viewport and scissor are dynamic.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RoleState {
    /// The depth and stencil state. A blended item may switch depth writes off.
    pub depth_stencil: vk::PipelineDepthStencilStateCreateInfo<'static>,
    /// The state of each color attachment. An item that writes color may blend as it likes.
    pub blend: vk::PipelineColorBlendAttachmentState,
    /// Whether culling must be off. Otherwise it is the host's choice.
    pub two_sided: bool,
    /// Whether the fragment stage writes `gl_FragDepth`.
    pub computes_depth: bool,
}

/// The draws that [`Masks`](super::Masks) makes with pipelines of its own. None writes color.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StencilPass {
    /// Sets the mark, which is one stencil bit, where a panel is nearer than the world.
    MarkVisible,
    /// Pushes marked depth back to the far plane, and clears the mark.
    ResetDepth,
    /// Sets the mark all over a panel's polygon.
    MarkOpening,
    /// Zeroes every granted stencil bit.
    Clear,
    /// Writes a panel's own depth.
    WriteDepth,
}

impl Role {
    /// Every role, such that `Role::ALL[role as usize] == role`.
    pub const ALL: [Self; 12] = [
        Self::Plain,
        Self::Windowed,
        Self::MaskedDepth,
        Self::Equal,
        Self::Masked,
        Self::Clipped,
        Self::Count,
        Self::ClippedCount,
        Self::Cap,
        Self::CurvedCap,
        Self::Fill,
        Self::Border,
    ];

    /// Whether ashfx supplies the vertices and records the draw.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Cap | Self::CurvedCap | Self::Fill | Self::Border)
    }

    /// Whether the role's vertex stage calls `ashfx_clip()`.
    pub fn clips(self) -> bool {
        matches!(self, Self::Clipped | Self::ClippedCount)
    }

    /// Whether the role shades a surface, rather than only depth or stencil.
    pub fn writes_color(self) -> bool {
        !matches!(self, Self::MaskedDepth | Self::Count | Self::ClippedCount)
    }

    /// Whether the role's shaders read the descriptor set of [`Draw::bind`](super::Draw::bind).
    pub fn reads_mask(self) -> bool {
        !matches!(self, Self::Plain | Self::Windowed | Self::Equal)
    }

    pub(super) fn state(self, target: &Target) -> RoleState {
        let (nearer, mark, counter) =
            (target.depth.nearer_or_equal(), mark(target), counter(target));
        let marked = stencil(Compare::EQUAL, mark, Op::KEEP);
        let depth_stencil = match self {
            Self::Plain | Self::Masked | Self::Clipped | Self::Fill => state(nearer, true, None),
            Self::Windowed => state(nearer, true, marked),
            // Without the mark, `Equal` would also shade another item's surface at the same depth.
            Self::MaskedDepth => state(nearer, true, stencil(Compare::ALWAYS, mark, Op::REPLACE)),
            Self::Equal => state(Compare::EQUAL, false, marked),
            Self::Count | Self::ClippedCount => {
                let count = stencil(Compare::ALWAYS, counter, Op::INCREMENT_AND_WRAP);
                let mut state = state(Compare::ALWAYS, false, count);
                state.back.pass_op = Op::DECREMENT_AND_WRAP;
                state
            }
            Self::Cap | Self::CurvedCap => {
                let inside = stencil(Compare::NOT_EQUAL, counter, Op::KEEP);
                state(nearer, true, inside.map(|test| test.reference(0)))
            }
            Self::Border => state(nearer, false, None),
        };
        let blend = match self {
            Self::Border => Blend::OVER,
            _ if self.writes_color() => Blend::REPLACE,
            _ => Blend::KEEP,
        };
        let two_sided = self.is_flat() || matches!(self, Self::Count | Self::ClippedCount);
        RoleState { depth_stencil, blend, two_sided, computes_depth: self == Self::CurvedCap }
    }
}

impl RoleState {
    /// The state for an opaque color pass whose depth a prepass has written: it shades only what
    /// is at that depth. With a looser test, the world would show again inside the panels.
    ///
    /// A curved cap keeps its looser test, since two shaders need not compute the same depth to the
    /// bit. It masks itself against the panels instead.
    pub fn after_prepass(mut self) -> Self {
        if self.depth_stencil.depth_write_enable == vk::TRUE {
            self.depth_stencil.depth_write_enable = vk::FALSE;
            if !self.computes_depth {
                self.depth_stencil.depth_compare_op = Compare::EQUAL;
            }
        }
        self
    }

    /// Also writes `value` to `bits`, which are the host's own, wherever the role shades a surface.
    /// A role that writes no color is left as it is.
    pub fn with_stencil(mut self, bits: u8, value: u8) -> Self {
        let state = self.depth_stencil;
        if !self.blend.color_write_mask.is_empty() {
            let tests = state.stencil_test_enable == vk::TRUE;
            let face = vk::StencilOpState {
                compare_op: if tests { state.front.compare_op } else { Compare::ALWAYS },
                pass_op: Op::REPLACE,
                write_mask: bits.into(),
                reference: state.front.reference | u32::from(value & bits),
                ..state.front
            };
            self.depth_stencil = state.stencil_test_enable(true).front(face).back(face);
        }
        self
    }
}

impl StencilPass {
    pub const ALL: [Self; 5] =
        [Self::MarkVisible, Self::ResetDepth, Self::MarkOpening, Self::Clear, Self::WriteDepth];

    pub fn state(self, target: &Target) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let (nearer, always, mark) =
            (target.depth.nearer_or_equal(), Compare::ALWAYS, mark(target));
        match self {
            Self::MarkVisible => state(nearer, false, stencil(always, mark, Op::REPLACE)),
            Self::ResetDepth => state(always, true, stencil(Compare::EQUAL, mark, Op::ZERO)),
            Self::MarkOpening => state(always, false, stencil(always, mark, Op::REPLACE)),
            Self::Clear => {
                state(always, false, stencil(always, target.stencil_bits.into(), Op::ZERO))
            }
            Self::WriteDepth => state(nearer, true, None),
        }
    }
}

/// The lowest granted bit. No mark is set while a count is kept, so the two can share it.
fn mark(target: &Target) -> u32 {
    (target.stencil_bits & target.stencil_bits.wrapping_neg()).into()
}

/// The granted bits that run up from bit 0.
fn counter(target: &Target) -> u32 {
    (1 << target.stencil_bits.trailing_ones()) - 1
}

fn stencil(compare_op: Compare, bits: u32, pass_op: Op) -> Option<vk::StencilOpState> {
    let write_mask = if pass_op == Op::KEEP { 0 } else { bits };
    let test = vk::StencilOpState { compare_op, pass_op, write_mask, ..Default::default() };
    (bits != 0).then_some(test.compare_mask(bits).reference(bits))
}

fn state(
    depth: Compare,
    write: bool,
    stencil: Option<vk::StencilOpState>,
) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(write || depth != Compare::ALWAYS)
        .depth_write_enable(write)
        .depth_compare_op(depth)
        .stencil_test_enable(stencil.is_some())
        .front(stencil.unwrap_or_default())
        .back(stencil.unwrap_or_default())
}
