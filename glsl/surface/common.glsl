// What the stages of the built-in material share: its switches, its descriptors and its constants.

// `Variant` in src/surface/variant.rs. A switch that is off leaves no code behind.
layout(constant_id = 0) const uint SAMPLES = 1u;
layout(constant_id = 1) const bool ENCODES_SRGB = false;
layout(constant_id = 2) const uint SHADING = 0u;
layout(constant_id = 3) const bool SHADOWED = false;
layout(constant_id = 4) const bool TEXTURED = false;
layout(constant_id = 5) const bool WITH_VERTEX_COLORS = false;
layout(constant_id = 6) const bool TWO_SIDED = false;
layout(constant_id = 7) const bool BACK_SKIN = false;
layout(constant_id = 8) const uint ALPHA = 0u;
layout(constant_id = 9) const uint WITH_INK = 0u;
layout(constant_id = 10) const bool INK_NOISE_IMAGE = false;
layout(constant_id = 11) const bool WITH_SCRATCHED = false;
layout(constant_id = 12) const bool DISPERSES = false;
layout(constant_id = 13) const uint PLANES = 0u;
layout(constant_id = 14) const bool SPHERE = false;
layout(constant_id = 15) const bool PANEL = false;
layout(constant_id = 16) const bool EDGE = false;
layout(constant_id = 17) const bool COUNTS = false;
layout(constant_id = 18) const uint PATTERN = 0u;
layout(constant_id = 19) const bool FLAT_SHADED = false;

const uint SHADING_NONE = 0u, SHADING_UNLIT = 1u;
// Which fragments a draw keeps, by their alpha.
const uint ALPHA_ALL = 0u, ALPHA_OPAQUE = 1u, ALPHA_TRANSLUCENT = 2u, ALPHA_VISIBLE = 3u, ALPHA_CASTING = 4u;
const uint INK_NONE = 0u, INK_ATLAS = 1u, INK_VERTEX = 2u;
const uint PATTERN_BORDER = 3u;

// A module without a group of varyings has none of the code that needs them.
#ifdef LAYERS
#define VERTEX_COLORS WITH_VERTEX_COLORS
#define SCRATCHED WITH_SCRATCHED
#define INK WITH_INK
const bool HAS_LAYERS = true;
#else
const bool HAS_LAYERS = false, VERTEX_COLORS = false, SCRATCHED = false;
const uint INK = INK_NONE;
#endif
#ifdef CRYSTAL
const bool IS_CRYSTAL = true;
#else
const bool IS_CRYSTAL = false;
#endif

#define ASHFX_MASK_SET 1
#define ASHFX_SAMPLES SAMPLES
// Of several planes, only those that cross the object are tested.
#define ASHFX_PLANE_COUNT (PLANES > 1u ? ashfx_draw.cut.plane_count : PLANES)
#define ASHFX_HAS_SPHERE SPHERE
#define ASHFX_HAS_PANEL PANEL
#define ASHFX_PATTERN PATTERN

#include <ashfx/light.glsl>
#include <ashfx/mask_set.glsl>

layout(set = 0, binding = 0, std140) uniform ViewBlock {
    mat4 clip_from_relative;
    vec4 eye;
    AshfxLights lights;
} view;

layout(push_constant) uniform Constants {
    // `vec4(position, 1) * relative_from_object` is a relative position.
    mat3x4 relative_from_object;
    // The plane of the object's panel.
    vec4 panel_plane;
    // Color and alpha cut-off of each side.
    vec4 front;
    vec4 back;
    float roughness;
    float opacity;
    // -1 if the transform mirrors, and -1 if gl_FrontFacing is the wrong way round.
    float handedness;
    float winding;
} object;

// From a relative position to the eye, at any length.
vec3 way_to_eye(vec3 relative) {
    return view.eye.xyz - relative * view.eye.w;
}
