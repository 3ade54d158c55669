#version 450

// The fragment stage of the roles that write no color. `Masks::depth_spirv` changes set 0 to the host's choice.
// variant: ASHFX_SINGLE_SAMPLE

#define ASHFX_MASK_SET 0
#include <ashfx/mask.glsl>

void main() {
    ashfx_mask();
}
