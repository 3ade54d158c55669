// The paint of one tile, as `ink::values` has it.

const uint LANES = 64u;

// Each value has a color and 16 bits of details.
struct Values {
    uint colors[LANES];
    uint details[LANES / 2u];
};
