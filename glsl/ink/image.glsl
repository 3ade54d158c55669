// The texels of an ink's image, as `ashfx/ink.glsl` describes them, from the values of `rule.glsl`.

// `distance` is from 0 to 1.
uint pack_texel(uint color, bool is_raised, float distance) {
    uint steps = uint(min(int(128.0 * distance), 127));
    return color | (is_raised ? 128u + steps : 127u - steps) << 24u;
}

uint texel_of(Value value, Threshold threshold, bool shows) {
    float to_bare = value.amount > 0.0 ? abs(depth(value.amount * (1.0 / 255.0), threshold)) : 1.0;
    float to_other = shows ? 1.0 - abs(value.border) * (1.0 / BORDER_STEPS) : 1.0;
    // Black stands for bare surface, so black ink is one step lighter.
    uint color = shows ? max(value.paint & COLOR, 1u) : 0u;
    return pack_texel(color, shows && (value.border >= 0.0 || to_bare < to_other), min(to_bare, to_other));
}

// One texel of a mip level, from four of the level before, of which those with a weight of 0 are unused.
// The color of the one that lies deepest in its ink stands for them all, and the distances of other
// colors count against its own.
uint coarser(uvec4 four, vec4 weights) {
    vec4 distances = abs(vec4(ivec4(four >> 24u)) - 127.5) * min(weights, 1.0);
    float greatest = max(max(distances.x, distances.y), max(distances.z, distances.w));
    uint deepest = distances.x == greatest ? four.x : distances.y == greatest ? four.y : distances.z == greatest ? four.z : four.w;
    float sum = dot(weights, mix(-distances, distances, equal((four ^ deepest) & COLOR, uvec4(0u))));
    float distance = max(sum, 0.0) / (128.0 * max(dot(weights, vec4(1.0)), 1.0));
    return greatest > 0.0 ? pack_texel(deepest & COLOR, deepest >> 31u != 0u, distance) : 0u;
}
