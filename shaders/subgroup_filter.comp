#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// Filters records by a query that the workgroup shares. Each subgroup operation has an operand that
// is equal throughout the workgroup, or reads only its own invocation, so neither the size of a
// subgroup nor who is active can change a result.
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(set = 0, binding = 1) buffer Data { uint words[1024]; };

struct Query {
    uint mask;
    ivec2 range;
    float scale;
    bool inverts;
};

uint scramble(uint v) {
    v = (v ^ (v >> 16)) * 0x7feb352du;
    return v ^ (v >> 15);
}

Query readQuery(uint header) {
    uint bits = subgroupBroadcastFirst(header);
    ivec2 range = ivec2(bits >> 8 & 63u, (bits >> 16 & 63u) + 160u) - p.i.w * 8;
    return Query(subgroupOr(bits & 0x300u | 0x100u), subgroupMin(range),
                 subgroupMax(float(bits & 7u) * p.f.w + p.f.y), subgroupAny(bits >> 31 == p.u.y));
}

bool matches(Query query, uint record) {
    if ((record & subgroupAnd(query.mask)) == p.u.x)
        return subgroupAll(query.inverts);
    int key = bitfieldExtract(int(record), 12, 8);
    return key >= subgroupInclusiveMax(query.range.x) && key < query.range.y;
}

uint digest(uint h, uint record) {
    switch (record >> 30) {
    case 0u:
        return h + subgroupShuffleXor(record, p.u.x);
    case 1u:
        h ^= subgroupShuffleUp(h >> 3, 0u); // and goes on
    case 2u:
        return h * 31u + subgroupShuffleDown(record, p.u.x);
    default:
        return scramble(h ^ record);
    }
}

void main() {
    uint base = gl_GlobalInvocationID.x * 32u;
    // No invocation writes the last of its words.
    uint header = scramble(words[gl_WorkGroupID.x * 512u + 31u] + gl_WorkGroupID.x);
    Query query = readQuery(header);
    uint h = 0x811c9dc5u, kept = 0u;
    float total = p.f.x;
    for (uint k = 0u; k < 12u; k++) {
        uint record = scramble(words[base + k] + base + k) * 0x846ca68bu;
        if (!matches(query, record))
            continue;
        h = digest(h, record);
        float weight = subgroupShuffleXor(float(record & 255u), 0u);
        total += weight * subgroupBroadcastFirst(query.scale);
        words[base + p.u.w + kept] = subgroupShuffle(h, gl_SubgroupInvocationID);
        if (++kept == 5u && subgroupAllEqual(header))
            break;
    }
    if ((h & 1u) != 0u)
        h += subgroupInclusiveOr(header >> 4);
    words[base] = h;
    words[base + 1u] = uint(total * p.f.z) << 4 | kept;
}
