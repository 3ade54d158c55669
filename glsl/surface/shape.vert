#version 450

// An object's shape alone, for counting and for shadow maps.

// variant: CLIP

#include "place.glsl"

void main() {
    place();
}
