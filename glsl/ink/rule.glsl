// The paint rule: how one operation changes the paint of one texel or vertex.

// Parts of `PaintOp::paint`.
const uint ERASE = 1u << 30u;
const uint FADE = 1u << 31u;
const uint COLOR = 0xffffffu;
// The least width, in texels, over which the border between two inks is measured. Filtering can
// place a border only if the texels around it lie on one slope.
const float BORDER_TEXELS = 5.0;
// How many steps `Value::border` has on each side of 0.
const float BORDER_STEPS = 127.0;
// The parts into which a step of the amount is divided. Whole steps would stripe the gloss of a soft splat.
const float FRACTIONS = 64.0;
// A splat whose amount changes by more than this per texel is hard: its amounts cannot place its edge.
const float HARD_SLOPE = 0.5;

// The paint of one sample.
struct Value {
    // Three sRGB bytes, and the team in the top byte.
    uint paint;
    // From 0 to 255.
    float amount;
    // How near the border with another ink, or a sharp edge of its own, is: 0 is far, and BORDER_STEPS
    // is on it. It is negative where the other ink lies on top.
    float border;
};

// The least amount, from 0 to 1, at which ink shows on a sample.
struct Threshold {
    float least;
    // What it would be without droplets: the threshold of a splat's main body.
    float body;
};

// What one splat does at one sample.
struct Deposit {
    // As `PaintOp::paint`.
    uint paint;
    // From 0 to 1 within the splat. It is not clamped: below 0 past the outer radius, and above 1 within the inner.
    float amount;
    // The change of the amount per texel.
    float slope;
    // From -1, deep in a shadow, through 0 at its edge, to 1 far outside any.
    float clearance;
};

Value unpack_value(uint color, uint details) {
    float amount = float(int(color >> 24u)) + float(int(details >> 2u & 63u)) * (1.0 / FRACTIONS);
    return Value(color & COLOR | (details & 3u) << 24u, amount, float(int(details << 16u) >> 24));
}

uint packed_color(Value value) {
    return value.paint & COLOR | uint(int(value.amount)) << 24u;
}

uint packed_details(Value value) {
    return value.paint >> 24u | uint(int(value.amount * FRACTIONS) & 63) << 2u | uint(int(value.border) & 0xff) << 8u;
}

// How far inside the edge of its ink a sample lies, from -1 to 1. It is 0 where the amount equals the
// threshold, and 1 wherever the amount is full, so the noise leaves no dents in solid ink.
float depth(float amount, Threshold threshold) {
    // Droplets sink into the body.
    float least = mix(threshold.least, threshold.body, smoothstep(0.0, 0.15, amount - threshold.body));
    float above = amount - least, range = 1.0 - amount * least;
    // The rim lies near the edge, so that gets most of the eight bits.
    return 1.5 * above * inversesqrt(range * range + 1.25 * above * above);
}

// The inverse of `depth` outside the ink, where that is negative.
float amount_at(float depth, Threshold threshold) {
    float above = depth * inversesqrt(2.25 - 1.25 * depth * depth);
    return max((above + threshold.least) / (1.0 + above * threshold.least), 0.0);
}

// A depth as the magnitude of `Value::border`.
float nearness_at(float depth) {
    return floor((1.0 - abs(depth)) * BORDER_STEPS + 0.5);
}

// The value's border once a splat has landed. `sharp_depth` is the depth inside the splat's sharp edge, or 1 if it
// has none. `covers` says whether the splat alone would show.
float border_after(Value value, Deposit deposit, Threshold threshold, float threshold_slope, float sharp_depth, bool covers) {
    // A steep splat is measured as if it were just gentle enough to span BORDER_TEXELS.
    float flatten = min(1.0 / (BORDER_TEXELS * max(deposit.slope, 1e-6)), 1.0);
    float margin = (deposit.amount - threshold.least) * flatten;
    float soft_depth = depth(clamp(threshold.least + margin, 0.0, 1.0), threshold);
    float nearness = nearness_at(deposit.slope > HARD_SLOPE ? sharp_depth : min(soft_depth, sharp_depth));

    bool is_same_color = ((value.paint ^ deposit.paint) & COLOR) == 0u;
    bool is_on_ink = value.amount >= 255.0 * threshold.body;
    // Ink of one color flows together, which moves the border away.
    float on_top = is_same_color && abs(value.border) < nearness ? value.border : nearness;
    // The ink below needs the new border only as far as filtering reads, and keeps its own elsewhere.
    float slope = deposit.slope * flatten + threshold_slope;
    bool is_beside = -margin < min(0.5 * BORDER_TEXELS * slope, threshold.least);
    float below = all(bvec4(is_on_ink, !is_same_color, is_beside, nearness > abs(value.border))) ? -nearness : value.border;
    return covers ? (is_on_ink ? on_top : nearness_at(sharp_depth)) : below;
}

// A value after one operation. `threshold_slope` is the threshold's change per texel. Vertices keep no border.
Value apply(Value value, Deposit deposit, Threshold threshold, float threshold_slope) {
    float fraction = clamp(deposit.amount, 0.0, 1.0);
#ifndef VERTEX
    // At a sharp edge, that of a shadow or of a hard splat, the amount jumps, and would be drawn as stair steps. So
    // texels inside keep their distance to it as a border, and those outside as an amount too small to show.
    bool is_hard = deposit.slope > HARD_SLOPE;
    float hard_depth = (deposit.amount - threshold.least) * (2.0 / (BORDER_TEXELS * max(deposit.slope, HARD_SLOPE)));
    float sharp_depth = clamp(is_hard ? hard_depth : 1.0, -1.0, deposit.clearance);
    fraction = sharp_depth < 0.0 ? min(is_hard ? 1.0 : fraction, amount_at(sharp_depth, threshold)) : fraction;
#endif
    float amount = floor(fraction * (255.0 * FRACTIONS) + 0.5) * (1.0 / FRACTIONS);
    if ((deposit.paint & (FADE | ERASE)) != 0u) {
        float faded = value.amount - float(int(deposit.paint & 0xffu));
        value.amount = (deposit.paint & FADE) != 0u ? faded : min(value.amount, 255.0 - amount);
    } else {
        // The droplets of all splats lie in the same places, so of two the larger takes in the other.
        bool is_absorbed = amount <= value.amount && value.amount < 255.0 * threshold.body;
        bool covers = amount >= 255.0 * threshold.least && !is_absorbed;
#ifndef VERTEX
        value.border = border_after(value, deposit, threshold, threshold_slope, sharp_depth, covers);
#endif
        value.paint = covers || amount > value.amount ? deposit.paint : value.paint;
        value.amount = max(value.amount, amount);
    }
    // A bare value is all zero, so that equal paint is equal bytes.
    return value.amount < 1.0 ? Value(0u, 0.0, 0.0) : value;
}
