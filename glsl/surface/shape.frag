#version 450

// Masks an object's shape alone.

// variant: MSAA

#include "common.glsl"

#include <ashfx/mask.glsl>

void main() {
    ashfx_mask();
}
