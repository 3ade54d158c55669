// The texels of an ink's image, as `ashfx/ink.glsl` describes them, from the values of `rule.glsl`.

// `distance` is that to the nearest border, from 0 to 1. `is_raised` says that this ink lies on top there.
uint pack_texel(uint color, bool is_raised, float distance) {
    uint steps = uint(min(int(128.0 * distance), 127));
    return color | (is_raised ? 128u + steps : 127u - steps) << 24u;
}

// The texel of the finest level for one sample. `shows` says whether its amount reaches the threshold.
uint texel_of(Value value, Threshold threshold, bool shows) {
    float to_bare = value.amount > 0.0 ? abs(depth(value.amount * (1.0 / 255.0), threshold)) : 1.0;
    float to_other = shows ? 1.0 - abs(value.border) * (1.0 / BORDER_STEPS) : 1.0;
    // Black stands for bare surface, so black ink is one step lighter.
    uint color = shows ? max(value.paint & COLOR, 1u) : 0u;
    return pack_texel(color, shows && (value.border >= 0.0 || to_bare < to_other), min(to_bare, to_other));
}

// One texel of a mip level, from four of the level before. Each weight counts the samples behind one of those.
// It takes the color of the one that lies farthest from a border. Its distance is their mean, in which
// those of other colors are negative.
uint downsample(uvec4 four, vec4 weights) {
    vec4 distances = abs(vec4(ivec4(four >> 24u)) - 127.5) * min(weights, 1.0);
    float greatest = max(max(distances.x, distances.y), max(distances.z, distances.w));
    uint deepest = distances.x == greatest ? four.x : distances.y == greatest ? four.y : distances.z == greatest ? four.z : four.w;
    float sum = dot(weights, mix(-distances, distances, equal((four ^ deepest) & COLOR, uvec4(0u))));
    float distance = max(sum, 0.0) / (128.0 * max(dot(weights, vec4(1.0)), 1.0));
    return greatest > 0.0 ? pack_texel(deepest & COLOR, deepest >> 31u != 0u, distance) : 0u;
}
