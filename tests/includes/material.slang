// The includes from Slang, with its own texture and sampler types, out of a bindless array.

import glsl;

#define ASHFX_SEPARATE_SAMPLERS
#define FRAGMENT

[[vk::binding(0, 1)]] Texture2D images[];
[[vk::binding(1, 1)]] Texture2DArray arrays[];
[[vk::binding(2, 1)]] SamplerState filtering;
[[vk::binding(3, 1)]] SamplerComparisonState comparing;
#define IMAGE images[NonUniformResourceIndex(index)], filtering
#define ARRAY arrays[NonUniformResourceIndex(index)], filtering
#define SHADOW_OF(result, position, normal) ashfx_shadow(result, lights, arrays[0], comparing, position, normal)

#include "everything.glsl"

// Slang has no gl_SampleMask.
#define ASHFX_SINGLE_SAMPLE
#define ASHFX_MASK_SET 2
#include "ashfx/mask.glsl"

[shader("fragment")]
float4 main(float3 position, float3 normal, nointerpolation uint index) : SV_Target {
    mat2x3 per_pixel = mat2x3(ddx(position), ddy(position));
    float4 color = with_gradients(index, position, normal, per_pixel);
    color.rgb += with_derivatives(index, position, normal) + ashfx_cap().color + ashfx_fill().color;
    ashfx_mask();
    return color;
}
