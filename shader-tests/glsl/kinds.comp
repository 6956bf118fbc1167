#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int8_t tiny = int8_t(-128);
layout(constant_id = 1) const uint16_t type = 65535us;
layout(constant_id = 2) const int64_t lowest = -9223372036854775807l - 1l;
layout(constant_id = 3) const uint64_t highest = 18446744073709551615ul;
layout(constant_id = 4) const float16_t small = 1.5hf;
layout(constant_id = 5) const float endless = -1.0 / 0.0;
layout(constant_id = 6) const double self = -1e300lf;

layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Pairs { uvec2 word_pairs[]; };
layout(binding = 1) buffer Table { uint table[]; };

void main() {
    words[0] = word_pairs[1].y + table[0];
}
