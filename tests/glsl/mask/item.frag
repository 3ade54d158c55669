#version 450

// A host's fragment stage, with and without the one call.

// variant: MASKED

#ifdef MASKED
#define ASHFX_MASK_SET 1
#include <ashfx/mask.glsl>
#endif

layout(push_constant) uniform Constants {
    mat4 clip_from_object;
    vec4 front;
    vec4 back;
    float inflate;
};

layout(location = 0) out vec4 color;

void main() {
    color = gl_FrontFacing ? front : back;
#ifdef MASKED
    ashfx_mask();
#endif
}
