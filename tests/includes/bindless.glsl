// The body of a stage that reads arrays of images, combined or separate as its macros say.

#ifdef ASHFX_NONUNIFORM
#extension GL_EXT_nonuniform_qualifier : require
#define AT [nonuniformEXT(index)]
#else
#define AT [1]
#endif

#ifdef ASHFX_SEPARATE_SAMPLERS
layout(set = 1, binding = 0) uniform texture2D images[4];
layout(set = 1, binding = 1) uniform texture2DArray arrays[4];
layout(set = 1, binding = 2) uniform sampler filtering;
layout(set = 1, binding = 3) uniform samplerShadow comparing;
#define IMAGE images AT, filtering
#define ARRAY arrays AT, filtering
#define SHADOW_OF(result, position, normal) ashfx_shadow(result, lights, arrays AT, comparing, position, normal)
#else
layout(set = 1, binding = 0) uniform sampler2D images[4];
layout(set = 1, binding = 1) uniform sampler2DArray arrays[4];
layout(set = 1, binding = 2) uniform sampler2DArrayShadow maps[4];
#define IMAGE images AT
#define ARRAY arrays AT
#define SHADOW_OF(result, position, normal) ashfx_shadow(result, lights, maps AT, position, normal)
#endif

#include "everything.glsl"

layout(set = 0, binding = 1, std430) buffer Results { vec4 results[]; };

void main() {
    vec3 position = results[0].xyz, normal = results[1].xyz;
    uint index = uint(results[0].w);
    results[2] = with_gradients(index, position, normal, mat2x3(results[2].xyz, results[3].xyz));
#ifdef FRAGMENT
    results[3].xyz = with_derivatives(index, position, normal);
#endif
}
