// The paint of one tile, as `ink::values` has it.

const uint LANES = 64u;
// A quad is four lanes in a row. In an image they are 2 by 2 texels.
const uint QUADS = LANES / 4u;

struct Values {
    // For each lane: sRGB red, green and blue, and the whole steps of the amount.
    uvec4 colors[QUADS];
    // For each lane, 16 bits: 2 for the team, 6 for the fraction of a step, and 8 for `Value::border`.
    uvec2 details[QUADS];
};
