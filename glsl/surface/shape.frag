#version 450

#include "common.glsl"

#include <ashfx/mask.glsl>

void main() {
    ashfx_mask();
}
