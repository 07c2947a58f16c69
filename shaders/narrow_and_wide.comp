#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// Checksums, an audio codec and long division, in 8, 16 and 64 bits. The buffers hold only words.
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(set = 0, binding = 1) buffer Data { uint words[1024]; };

uint64_t nextRandom(inout uint64_t state) {
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    return state ^ (state >> 29) ^ (state << p.i.w);
}

uint8_t crc8(uint8_t crc, uint8_t value) {
    crc ^= value;
    for (int bit = 0; bit < 4; bit++)
        crc = crc << 1 ^ (int8_t(crc) < int8_t(0) ? uint8_t(0x1d) : uint8_t(p.u.x));
    return crc;
}

u8vec4 average(u8vec4 a, u8vec4 b) {
    return (a & b) + ((a ^ b) >> uint8_t(p.u.y));
}

int16_t addSaturating(int16_t a, int16_t b) {
    int16_t sum = int16_t(uint16_t(a) + uint16_t(b));
    if (((a ^ sum) & (b ^ sum)) < 0s)
        return a < 0s ? int16_t(-32768) : 32767s;
    return sum;
}

// Moves the level towards the sample by an adaptive step, and gives the code for that.
int8_t encode(int16_t value, inout int16_t level, inout uint16_t stride) {
    int16_t gap = (value >> 1) - (level >> 1);
    uint16_t size = min(uint16_t(abs(gap)) / stride, uint16_t(p.i.w));
    int16_t move = int16_t(size * stride);
    level = addSaturating(level, gap < 0s ? -move : move);
    stride = clamp(size > 3us ? stride * 3us : stride >> 1, 16us, 4000us);
    return int8_t(sign(gap)) * int8_t(size);
}

uint64_t highProduct(uint64_t a, uint64_t b) {
    u64vec2 x = u64vec2(unpack32(a)), y = u64vec2(unpack32(b));
    uint64_t middle = x.y * y.x + (x.x * y.x >> 32);
    return x.y * y.y + (middle >> 32) + ((middle & 0xfffffffful) + x.x * y.y >> 32);
}

void main() {
    uint base = gl_GlobalInvocationID.x * 32u;
    uint64_t state = pack64(uvec2(words[base], base));
    int64_t balance = int64_t(p.i.x);
    uint8_t crc = uint8_t(0xff);
    u8vec4 blend = u8vec4(p.u);
    u16vec2 sums = u16vec2(p.u.yx);
    int16_t level = 0s;
    uint16_t stride = 900us;
    for (uint k = 0u; k < 6u; k++) {
        uint64_t random = nextRandom(state);
        u8vec4 bytes = unpack8(uint(random >> 32) ^ words[base + k]);
        crc = crc8(crc, bytes[k & 3u]);
        blend = average(blend.yzwx, bytes);
        sums.x = (sums.x + uint16_t(crc) * uint16_t(bytes.w >> 1)) % 32749us;
        sums.y += sums.x;
        int8_t code = encode(int16_t(random >> 20), level, stride);
        balance += int64_t(code) * (int64_t(random) >> 12) / int64_t(int(bytes.x) + p.i.y);
        if (balance > int64_t(level) << 32)
            state += highProduct(random, uint64_t(balance)) % (uint64_t(stride) << 24 | 1ul);
        words[base + k] = pack32(u8vec4(code, crc, max(blend.x, bytes.y), blend.z * bytes.z));
        words[base + p.u.w + k] = pack32(u16vec2(level, sums.y));
    }
    words[base + 29u] = uint(state >> 17);
    words[base + 30u] = uint(balance);
    words[base + 31u] = uint(balance >> 32);
}
