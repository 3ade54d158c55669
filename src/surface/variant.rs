//! The switches that select a pipeline of the built-in material.

use ash::vk::CullModeFlags as Cull;

use super::bindings::Textures;
use super::side_params::SideFlags;
use super::switches::{Alpha, Base, InkKind, Lines, Purpose, Shards};
use super::{Object, Shading, Side};
use crate::cut::Cutter;
use crate::gpu::{Encoding, Quirks, Target};
use crate::mask::Role;
use crate::panel::{Panel, Pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub role: Role,
    pub cull: Cull,
    pub base: Base,
    pub alpha: Alpha,
    pub ink: InkKind,
    pub lines: Lines,
    /// The strides of deformed positions and normals.
    pub deformed: Option<[u16; 2]>,
    /// Whether back faces add to a count, and front faces subtract.
    pub counts_mirrored: bool,
    flags: SideFlags,
    shadowed: bool,
    textured: bool,
    vertex_colors: bool,
    has_back: bool,
    ink_noise_image: bool,
    scratched: bool,
    disperses: bool,
    flat_shaded: bool,
    shards: Shards,
    /// The planes that the fragment stage tests: none, one, or 2 for any number.
    planes: u8,
    sphere: bool,
    panel: bool,
    edge: bool,
    pattern: u8,
}

impl Variant {
    #[inline]
    fn blank(role: Role) -> Self {
        Self {
            role,
            cull: Cull::NONE,
            base: Base::None,
            alpha: Alpha::All,
            ink: InkKind::None,
            lines: Lines::None,
            deformed: None,
            counts_mirrored: false,
            flags: SideFlags::default(),
            shadowed: false,
            textured: false,
            vertex_colors: false,
            has_back: false,
            ink_noise_image: false,
            scratched: false,
            disperses: false,
            flat_shaded: false,
            shards: Shards::Computed,
            planes: 0,
            sphere: false,
            panel: false,
            edge: false,
            pattern: 0,
        }
    }

    /// For the triangles of an object that have `front`, two-sided. With `blended`, for the second
    /// draw of a translucent object.
    pub fn surface(
        object: &Object<'_>,
        front: &Side,
        role: Role,
        purpose: Purpose,
        blended: bool,
    ) -> Self {
        let (material, geometry) = (object.material, object.mesh.geometry());
        let sides = || std::iter::once(front).chain(&material.back);
        let textured = geometry.uvs().is_some() && sides().any(|side| side.texture.is_some());
        let vertex_colors = material.vertex_colors && geometry.colors().is_some();
        let has_vertex_alpha = vertex_colors && object.mesh.has_alpha;
        // Where alpha is 1 all over, only a cut-off above that removes anything.
        let harmless_cutoff = if textured || has_vertex_alpha { 0.0 } else { 1.0 };
        let has_holes = object.is_translucent_with(front)
            || sides().any(|side| side.alpha_cutoff > harmless_cutoff);
        let base = match Base::of(&material.shading) {
            Base::Lit | Base::Toon if front.pbr().unlit => Base::Unlit,
            base => base,
        };
        let flags = SideFlags::of(front, geometry, matches!(base, Base::Lit | Base::Toon));
        let shape = Self {
            scratched: object.scratch.is_some(),
            has_back: material.back.is_some(),
            textured,
            vertex_colors: has_vertex_alpha,
            flags: flags.of_alpha(),
            ..Self::mask(object, role)
        };
        let Purpose::Color { shadowed } = purpose else {
            return if has_holes {
                Self { alpha: Alpha::Casting, ..shape }
            } else {
                Self::mask(object, role)
            };
        };
        let shadowed = shadowed && base != Base::Unlit;
        Self {
            base,
            flags,
            shadowed,
            alpha: match (blended, material.opacity_of(front) < 1.0) {
                (true, true) => Alpha::Visible,
                (true, false) => Alpha::Translucent,
                _ if has_holes => Alpha::Opaque,
                _ => Alpha::All,
            },
            ink: match object.ink.map(|ink| ink.descriptor()) {
                None if object.member.is_some() => InkKind::Level,
                None => InkKind::None,
                Some(Some(_)) => InkKind::Atlas,
                Some(None) => InkKind::Vertex,
            },
            ink_noise_image: object
                .paint()
                .is_some_and(|ink| ink.level().noise_descriptor().is_some()),
            vertex_colors,
            disperses: disperses(object),
            flat_shaded: base == Base::Crystal
                && object.mesh.is_flat_shaded
                && object.deformed.is_none(),
            panel: shape.panel || (shadowed && object.panel.is_some()),
            edge: role.reads_mask() && object.cut.is_some_and(|cut| cut.edge.is_some()),
            ..shape
        }
    }

    /// For an object's shape alone, with the tests that `role` leaves to the fragment stage.
    pub fn mask(object: &Object<'_>, role: Role) -> Self {
        let tested = object.cut.filter(|_| matches!(role, Role::Masked | Role::Count));
        let (planes, sphere) = match tested.map(|cut| &cut.cutter) {
            None => (0, false),
            Some(Cutter::Planes { planes, .. }) => (planes.len().min(2) as u8, false),
            Some(Cutter::Box { .. }) => (2, false),
            Some(Cutter::Sphere { .. }) => (u8::from(role == Role::Count), true),
        };
        Self {
            planes,
            sphere,
            panel: role == Role::Masked && object.panel.is_some(),
            deformed: object.deformed.map(|it| it.streams().map(|stream| stream.stride as u16)),
            ..Self::blank(role)
        }
    }

    /// For the outline along the edges of the triangles that have `front`.
    pub fn outline(object: &Object<'_>, front: &Side, role: Role) -> Self {
        let of_holes = Self::surface(object, front, role, Purpose::ShadowMap, false);
        let hides_back = object.material.is_single_sided(front) && object.cut.is_none();
        let lines = if hides_back { Lines::FrontEdges } else { Lines::Edges };
        let (base, alpha) = (Base::Unlit, Alpha::All);
        Self { base, alpha, lines, deformed: None, has_back: false, ..of_holes }
    }

    /// For the outline along a cut, which lies on both sides of the cutter.
    pub fn cut_lines(object: &Object<'_>, role: Role) -> Self {
        let panel = Self::mask(object, role).panel;
        Self { base: Base::Unlit, lines: Lines::Cut, panel, ..Self::blank(role) }
    }

    pub fn cap(object: &Object<'_>, role: Role, purpose: Purpose) -> Self {
        let shape = Self { panel: object.panel.is_some(), ..Self::blank(role) };
        let cap = object.cut.and_then(|cut| cut.cap.as_ref());
        let (Purpose::Color { shadowed }, Some(cap)) = (purpose, cap) else { return shape };
        let base = Base::of(&object.material.shading);
        Self {
            base,
            shadowed: shadowed && base != Base::Unlit,
            disperses: disperses(object),
            textured: cap.texture.is_some(),
            pattern: cap.hatch.is_some().into(),
            edge: object.cut.is_some_and(|cut| cut.edge.is_some()),
            ..shape
        }
    }

    /// For the front of `panel`, or with `None` for a back. It is `covered` if another panel hides some of it.
    pub fn panel(panel: Option<&Panel>, role: Role, covered: bool, purpose: Purpose) -> Self {
        let fill = panel.filter(|_| role == Role::Fill).map(|panel| &panel.fill);
        Self {
            base: Base::Unlit,
            shadowed: panel.is_some() && purpose == Purpose::Color { shadowed: true },
            panel: covered,
            textured: fill.is_some_and(|fill| fill.texture.is_some()),
            pattern: match fill.and_then(|fill| fill.pattern) {
                _ if role == Role::Border => 3,
                None => 0,
                Some(Pattern::Halftone(_)) => 1,
                Some(Pattern::SpeedLines(_)) => 2,
            },
            ..Self::blank(role)
        }
    }

    pub fn with_shards(self, shards: Shards) -> Self {
        let shards = match shards {
            _ if self.base != Base::Crystal => Shards::Computed,
            // A cap's draw has only one crystal.
            Shards::Tabled if self.role.is_flat() => Shards::TabledAlike,
            other => other,
        };
        Self { shards, ..self }
    }

    pub fn culling(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// For triangles that a pose may mirror, whose other side Vulkan then takes for their front.
    pub fn culling_mirrored(self, is_mirrored: bool) -> Self {
        let swaps = is_mirrored && self.cull != Cull::NONE;
        self.culling(if swaps { self.cull ^ Cull::FRONT_AND_BACK } else { self.cull })
    }

    pub fn counting_mirrored(self, counts_mirrored: bool) -> Self {
        Self { counts_mirrored, ..self }
    }

    /// The textures that it reads of a surface with these sides.
    pub fn textures<'a>(&self, front: &'a Side, back: Option<&'a Side>) -> Textures<'a> {
        let [metal, normal, occlusion, emissive] = self.flags.maps(front);
        let [front, back] = [Some(front), back]
            .map(|side| side.filter(|_| self.textured).and_then(|side| side.texture.as_ref()));
        [front, back, metal, normal, occlusion, emissive]
    }

    /// Whether it needs nothing of a mesh but positions.
    pub fn is_shape(&self) -> bool {
        self.base == Base::None && self.alpha == Alpha::All
    }

    pub fn is_blended(&self) -> bool {
        matches!(self.alpha, Alpha::Translucent | Alpha::Visible)
    }

    /// Whether the fragment stage tests a mask, which can keep some of a fragment's samples.
    pub fn masks_samples(&self) -> bool {
        let tests_panel =
            self.panel && !matches!(self.role, Role::Plain | Role::Windowed | Role::Clipped);
        tests_panel || self.planes > 0 || self.sphere || self.role == Role::CurvedCap
    }

    /// Whether the fragment stage can drop anything.
    pub fn discards(&self) -> bool {
        self.masks_samples() || self.alpha != Alpha::All
    }

    /// The locations in `glsl/surface/varyings.glsl` that `object.vert` leaves unwritten.
    pub fn unwritten_varyings(&self) -> Vec<u32> {
        let has_images = matches!(self.ink, InkKind::Atlas | InkKind::Level) || self.scratched;
        let groups: [(&[u32], bool); 4] = [
            (&[1], self.textured || self.flags != SideFlags::default()),
            (&[2, 3, 4], has_images || self.deformed.is_some()),
            (&[7], self.vertex_colors),
            (&[8, 9], self.ink != InkKind::None),
        ];
        groups.iter().filter(|(_, is_written)| !is_written).flat_map(|it| it.0).copied().collect()
    }

    /// The specialization constants of `glsl/surface/common.glsl`, by ID.
    pub fn constants(&self, target: &Target, quirks: Quirks) -> [u32; 27] {
        [
            target.samples.as_raw(),
            (target.encoding == Encoding::Srgb).into(),
            self.base as u32,
            self.shadowed.into(),
            self.textured.into(),
            self.vertex_colors.into(),
            (self.cull == Cull::NONE || self.is_blended()).into(),
            self.has_back.into(),
            self.alpha as u32,
            self.ink as u32,
            self.ink_noise_image.into(),
            self.scratched.into(),
            self.disperses.into(),
            self.planes.into(),
            self.sphere.into(),
            self.panel.into(),
            self.edge.into(),
            matches!(self.role, Role::Count | Role::ClippedCount).into(),
            self.pattern.into(),
            self.flat_shaded.into(),
            self.shards as u32,
            self.flags.0.into(),
            self.deformed.is_some().into(),
            quirks.correct_centroids.into(),
            quirks.keep_loops.into(),
            quirks.mip_level_per_block.into(),
            self.lines as u32,
        ]
    }
}

fn disperses(object: &Object<'_>) -> bool {
    matches!(object.material.shading, Shading::Crystal(crystal) if crystal.dispersion > 0.0)
}

/// The role, the base, and a word for each switch that is on.
impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let switches = [
            (self.cull == Cull::NONE, "two-sided"),
            (self.cull == Cull::FRONT, "front culled"),
            (self.deformed.is_some(), "deformed"),
            (self.counts_mirrored, "mirrored"),
            (self.lines == Lines::Edges, "outline"),
            (self.lines == Lines::FrontEdges, "outline of the front"),
            (self.lines == Lines::Cut, "outline of the cut"),
            (self.flat_shaded, "flat"),
            (self.shards != Shards::Computed, "tables"),
            (self.shards == Shards::TabledAlike, "alike"),
            (self.disperses, "dispersion"),
            (self.shadowed, "shadowed"),
            (self.textured, "textured"),
            (self.vertex_colors, "vertex colors"),
            (self.has_back, "back"),
            (self.ink == InkKind::Atlas, "atlas ink"),
            (self.ink == InkKind::Vertex, "vertex ink"),
            (self.ink == InkKind::Level, "level ink"),
            (self.scratched, "scratch"),
            (self.is_blended(), "blended"),
            (self.planes > 0, "planes"),
            (self.sphere, "sphere"),
            (self.panel, "panel"),
            (self.edge, "edge"),
        ];
        write!(f, "{:?}, {:?}", self.role, self.base)?;
        let words = switches.into_iter().filter_map(|(is_on, word)| is_on.then_some(word));
        words.chain(self.flags.names()).try_for_each(|word| write!(f, ", {word}"))
    }
}
