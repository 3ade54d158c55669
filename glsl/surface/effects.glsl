// An object's effects, for both stages. `Effects` in src/surface/bindings.rs.

#include <ashfx/crystal.glsl>
#include <ashfx/ink_field.glsl>
#include <ashfx/scratch.glsl>

layout(set = 2, binding = 0, std140) uniform Effects {
    AshfxCrystal crystal;
    AshfxStone stone;
    AshfxInk ink;
    AshfxScratch scratch;
} effects;
