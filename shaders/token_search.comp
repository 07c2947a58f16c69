#version 450
// Each invocation scans a text of its own, parses it and looks its numbers up in a hash table, so
// neighbours leave every loop at different times.
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(set = 0, binding = 1) buffer Data { uint words[1024]; };

const uint LENGTH = 24u, SLOTS = 8u;
// Symbols below 10 are digits.
const uint PLUS = 10u, TIMES = 11u, OPEN = 12u, CLOSE = 13u, QUOTE = 14u;

uint text[3];
uint table[SLOTS];

uint scramble(uint v) {
    v = (v ^ (v >> 16)) * 0x7feb352du;
    return (v ^ (v >> 15)) * 0x846ca68bu;
}

uint symbolAt(uint at) {
    return (text[at >> 3] >> ((at & 7u) * 4u)) & 15u;
}

// Where `count` symbols from `from` first come again, but for one mismatch, or LENGTH.
uint findRepeat(uint from, uint count) {
    for (uint at = from + p.u.y; at + count <= LENGTH; at++) {
        uint misses = p.u.x, k = 0u;
        for (; k < count; k++) {
            if (symbolAt(at + k) == symbolAt(from + k))
                continue;
            if (++misses > 1u)
                break;
        }
        if (k == count)
            return at;
    }
    return LENGTH;
}

// The probes that it took, or -1 if the table is full.
int insert(uint key) {
    uint slot = scramble(key) >> 29;
    int probes = p.i.x;
    while (table[slot] != key) {
        if (table[slot] == 0u) {
            table[slot] = key;
            break;
        }
        if (++probes == int(SLOTS))
            return -1;
        slot = (slot + p.u.z) % SLOTS;
    }
    return probes;
}

uint parse(out uint at, out int depth) {
    uint sum = 0u, product = p.u.y;
    depth = 0;
    for (at = 0u; at < LENGTH; at++) {
        uint symbol = symbolAt(at);
        switch (symbol) {
        case OPEN:
            depth += p.i.y; // and ends a term
        case PLUS:
            sum += product;
            product = 1u;
        case TIMES:
            continue;
        case CLOSE:
            if (--depth < -1)
                return sum;
            break;
        case QUOTE:
            do
                at++;
            while (at < LENGTH && symbolAt(at) < PLUS);
            break;
        default:
            while (at + 1u < LENGTH && symbolAt(at + 1u) < PLUS)
                symbol = symbol * 10u + symbolAt(++at);
            int probes = insert(symbol | 0x80000000u);
            if (probes < 0)
                return ~sum;
            product *= symbol + uint(probes) + 1u;
        }
        if ((product & 31u) == p.u.w)
            break;
    }
    return sum + product;
}

void main() {
    uint base = gl_GlobalInvocationID.x * 32u;
    for (uint slot = 0u; slot < SLOTS; slot++)
        table[slot] = 0u;
    for (uint line = 0u; line < 3u; line++) {
        for (uint k = 0u; k < 3u; k++)
            text[k] = scramble(words[base + line * 8u + k] + base + line * 3u + k);
        uint end;
        int depth;
        words[base + line * 8u] = parse(end, depth);
        words[base + line * 8u + 1u] = end * 256u + uint(depth);
        uint repeat = findRepeat(symbolAt(0u) & 7u, 2u + (end & 1u));
        if (repeat == LENGTH)
            continue;
        words[base + line * 8u + 2u] = repeat;
        if (depth > p.i.y)
            return;
    }
    for (uint slot = 0u; slot < SLOTS && table[slot] != 0u; slot++)
        words[base + 24u + slot] = table[slot];
}
