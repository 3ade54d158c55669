#version 450

// An object's shape alone, for counting and for shadow maps.

// variant: CLIP

#include "project.glsl"

void main() {
    project();
}
