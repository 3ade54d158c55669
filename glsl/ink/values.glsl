// The paint of one tile, as `ink::values` has it.

const uint LANES = 64u;
// A quad is four lanes in a row. In an image they are 2 by 2 texels.
const uint QUADS = LANES / 4u;

// Each value has a color and 16 bits of details.
struct Values {
    uvec4 colors[QUADS];
    uvec2 details[QUADS];
};
