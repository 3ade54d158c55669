// What the stages of the built-in material share: its switches and its buffers.

// `Variant` in src/surface/variant.rs. A switch that is off leaves no code behind.
layout(constant_id = 0) const uint SAMPLES = 1u;
layout(constant_id = 1) const bool ENCODES_SRGB = false;
layout(constant_id = 2) const uint SHADING = 0u;
layout(constant_id = 3) const bool SHADOWED = false;
layout(constant_id = 4) const bool TEXTURED = false;
layout(constant_id = 5) const bool VERTEX_COLORS = false;
layout(constant_id = 6) const bool TWO_SIDED = false;
layout(constant_id = 7) const bool HAS_BACK = false;
layout(constant_id = 8) const uint ALPHA = 0u;
layout(constant_id = 9) const uint INK = 0u;
layout(constant_id = 10) const bool INK_NOISE_IMAGE = false;
layout(constant_id = 11) const bool SCRATCHED = false;
layout(constant_id = 12) const bool DISPERSES = false;
layout(constant_id = 13) const uint PLANES = 0u;
layout(constant_id = 14) const bool SPHERE = false;
layout(constant_id = 15) const bool PANEL = false;
layout(constant_id = 16) const bool EDGE = false;
layout(constant_id = 17) const bool COUNTS = false;
layout(constant_id = 18) const uint PATTERN = 0u;
layout(constant_id = 19) const bool FLAT_SHADED = false;
layout(constant_id = 20) const uint SHARDS = 0u;
layout(constant_id = 21) const uint SIDE_FLAGS = 0u;
layout(constant_id = 22) const bool DEFORMED = false;
layout(constant_id = 23) const bool CORRECT_CENTROIDS = false;
layout(constant_id = 24) const bool KEEP_LOOPS = false;
layout(constant_id = 25) const bool MIP_LEVEL_PER_BLOCK = false;
layout(constant_id = 26) const uint LINES = 0u;

const uint SHADING_NONE = 0u, SHADING_UNLIT = 1u, SHADING_LIT = 2u, SHADING_CRYSTAL = 3u, SHADING_TOON = 4u;
// Which fragments a draw keeps, by their alpha.
const uint ALPHA_ALL = 0u, ALPHA_OPAQUE = 1u, ALPHA_TRANSLUCENT = 2u, ALPHA_VISIBLE = 3u, ALPHA_CASTING = 4u;
const uint INK_NONE = 0u, INK_ATLAS = 1u, INK_VERTEX = 2u, INK_LEVEL = 3u;
const uint SHARDS_COMPUTED = 0u, SHARDS_TABLED_ALIKE = 2u;
const uint PATTERN_BORDER = 3u;
const uint LINES_FRONT_EDGES = 2u, LINES_CUT = 3u;
// The bits of SIDE_FLAGS. The first four also index `SideParams.uv_transforms`.
const uint METAL_MAP = 0u, NORMAL_MAP = 1u, OCCLUSION_MAP = 2u, EMISSIVE_MAP = 3u;
const uint METAL = 4u, EMISSIVE = 5u, BLEND = 6u, UV_TRANSFORMS = 7u, HATCH = 8u, TANGENTS = 9u;
// One for each of the four maps, from this one on.
const uint ON_SECOND_UVS = 10u;
#define HAS(bit) ((SIDE_FLAGS & 1u << (bit)) != 0u)

// Modules that discard come in two kinds. Only those with MSAA can discard some samples and keep others.
#ifndef MSAA
#define ASHFX_SINGLE_SAMPLE
#endif
#define ASHFX_KEEP_LOOPS KEEP_LOOPS
#define ASHFX_MIP_LEVEL_PER_BLOCK MIP_LEVEL_PER_BLOCK
#define ASHFX_MASK_SET 0
#define ASHFX_SAMPLES SAMPLES
// Of several planes, only those that cross the object are tested.
#define ASHFX_PLANE_COUNT (PLANES > 1u ? ashfx_draw.cut.plane_count : PLANES)
#define ASHFX_HAS_SPHERE SPHERE
#define ASHFX_HAS_PANEL PANEL
#define ASHFX_PATTERN PATTERN

#include <ashfx/crystal.glsl>
#include <ashfx/ink_field.glsl>
#include <ashfx/light.glsl>
#include <ashfx/mask_set.glsl>
#include <ashfx/scratch.glsl>

// The structs and blocks below match those in src/surface/params.rs.

layout(set = 1, binding = 0, std140) uniform View {
    mat4 clip_from_relative;
    vec4 eye;
    AshfxLights lights;
} view;

// What a part has besides a base color. It matches the struct in src/surface/side_params.rs.
struct SideParams {
    // `vec3(uv, 1) * uv_transforms[i]` is the place in a map. The last is for the front's texture.
    mat2x3 uv_transforms[5];
    vec3 emissive;
    float metallic;
    float blend;
    float normal_scale;
    float occlusion_strength;
    // 1 if the metal map's green multiplies the roughness.
    float roughness_map_weight;
    vec3 hatch_color;
    float hatch_weight;
    // `dot(uv, hatch_axis)` counts the lines.
    vec2 hatch_axis;
};

// All objects of a draw have the same maps and cover, and the same ink or else the same level and mesh.
layout(set = 1, binding = 2, std140) uniform Layers {
    AshfxInk ink;
    AshfxScratch scratch;
    SideParams side;
} layers;

// One object, or one part of an object whose material has several.
struct Object {
    // `vec4(position, 1) * relative_from_object` is a relative position.
    mat3x4 relative_from_object;
    // For `ashfx_clip`.
    vec4 clip_plane;
    // Color and alpha cut-off of each side. A crystal's tint has been multiplied in.
    vec4 front;
    vec4 back;
    float roughness;
    float opacity;
    // -1 if the transform mirrors.
    float handedness;
};
// One for each instance of the draw.
layout(set = 1, binding = 3, std140) uniform Objects { Object objects[144]; };

// An object that is shaded as a crystal.
struct CrystalObject {
    AshfxCrystal crystal;
    AshfxCrystalTables tables;
    AshfxStone stone;
    // Takes a normal of the mesh to the stone's space.
    mat3 stone_from_normal;
    // The view's eye and the direction to the light, in the stone's space.
    vec4 eye;
    vec3 to_light;
};
layout(set = 1, binding = 4, std140) uniform CrystalObjects { CrystalObject crystal_objects[64]; };

// With INK_LEVEL, each instance has a place of its own in the image and in the noise.
layout(set = 1, binding = 6, std140) uniform Members { AshfxInk members[64]; };

// An outline has push constants of its own, which start with room for these.
#ifndef OUTLINE
layout(push_constant) uniform Draw {
    // The plane of the panel whose content is drawn. For a panel itself, only its unit normal.
    vec4 panel_plane;
    // What a full shadow multiplies a panel's colors by.
    vec3 panel_shade;
    // A cap has no entry in `objects`, so its roughness comes here.
    float cap_roughness;
    // -1 if gl_FrontFacing is the wrong way round.
    float winding;
    // `Toon::bands` and `Toon::halftone`.
    float bands;
    float halftone;
} draw;
#endif

// The vector from a relative position toward the eye, not normalized.
vec3 way_to_eye(vec3 relative) {
    return view.eye.xyz - relative * view.eye.w;
}

// The unit vector along `v`, however long or short that is, or zero for zero.
vec3 direction_of(vec3 v) {
    return ashfx_facet_unit_(v / max(ashfx_facet_largest_(abs(v)), 1e-37));
}
