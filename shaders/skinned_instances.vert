#version 450
// Blends a vertex between joints, places its instance on a grid and gives it a clip code and a
// Morton code. Every float is a small multiple of a power of two, so no operation rounds.
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 weights;
layout(location = 2) in uvec4 joints;
layout(location = 3) in ivec2 tile;
layout(location = 4) in mat2 shear;
layout(location = 0) out vec2 coordinate;
layout(location = 1) flat out uvec4 codes;
layout(location = 2) flat out ivec3 cell;
out gl_PerVertex { vec4 gl_Position; };

// Any attribute becomes a multiple of 1/4 from -4 to 4.
vec3 snap(vec3 v) {
    return floor(clamp(v, -4.0, 4.0) * 4.0) * 0.25;
}

// A quarter turn about one of the axes, or a stretch, and then a shift.
mat4x3 jointMatrix(uint joint) {
    mat3 turn = mat3(p.f.y);
    switch (joint & 3u) {
    case 0u:
        turn = mat3(turn[1], -turn[0], turn[2]);
        break;
    case 1u:
        turn = mat3(turn[0], turn[2], -turn[1]);
        break;
    case 2u:
        turn[2].z = p.f.z;
    }
    vec3 shift = vec3(uvec3(joint, joint >> 1, joint >> 2) & 3u) * p.f.w;
    return mat4x3(turn[0], turn[1], turn[2], shift);
}

uint morton(uvec2 at) {
    uint code = p.u.x;
    for (uint bit = 0u; (at.x | at.y) != 0u; bit += 2u, at >>= p.u.y)
        code |= (at.x & 1u | (at.y & 1u) << 1) << bit;
    return code;
}

uint clipCode(ivec3 at, int limit) {
    uint code = 0u;
    for (int axis = 0; axis < 3; axis++) {
        if (abs(at[axis]) <= limit)
            continue;
        code |= (at[axis] < 0 ? 1u : 2u) << axis * p.i.z;
    }
    return code;
}

void main() {
    vec4 rest = vec4(snap(position), p.f.y);
    vec3 shares = snap(vec3(weights, p.f.w));
    vec3 skinned = vec3(p.f.x);
    uint used = 0u;
    for (int k = 0; k <= gl_VertexIndex % 3; k++) {
        uint joint = joints[k] + uint(gl_VertexIndex >> k);
        if ((used & 1u << (joint & 7u)) != 0u)
            break;
        used |= 1u << (joint & 7u);
        skinned += jointMatrix(joint) * rest * shares[k];
    }
    ivec2 place = (tile & 15) + ivec2(gl_InstanceIndex & p.i.w, gl_InstanceIndex >> 3 & 7);
    mat2 slant = mat2(snap(vec3(shear[0], 0.0)).xy, snap(vec3(shear[1], 0.0)).xy);
    vec3 world = vec3(slant * skinned.xy + vec2(place), skinned.z);

    cell = ivec3(world * 16.0) - p.i.w * 8;
    uint code = morton(uvec2(cell.xy) & 0xfffu);
    codes = uvec4(code, clipCode(cell, 48), used << joints.w % 8u, bitCount(code) + gl_VertexIndex);
    // Half a step keeps these from zero, whose sign devices may differ on.
    coordinate = transpose(slant) * rest.xy + 0.03125;
    gl_Position = vec4((world + 0.0078125) * 0.03125, p.f.y);
}
