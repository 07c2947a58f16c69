#version 450
#extension GL_EXT_terminate_invocation : require
#extension GL_EXT_demote_to_helper_invocation : require
// SPIR-V 1.6: a stencil cut by terminateInvocation, from a loop, a callee with a result and main.
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(location = 0) out vec4 colour;

uint digest = 0x9159015au;

void absorb(int v) {
    digest = (digest ^ uint(v)) * 0x2c1b3c6du;
    digest ^= digest >> 15;
}

// The number of steps from `at` to the diagonal; pixels whose walk meets a hole are cut.
int walk(ivec2 at) {
    int steps = p.i.x;
    while (at.x != at.y) {
        if (all(equal(at & 7, ivec2(3, 5))))
            terminateInvocation;
        if (at.x > at.y)
            at.x -= p.i.y;
        else
            at.y -= 1;
        absorb(at.x * 32 + at.y);
        steps++;
    }
    return steps;
}

ivec3 shade(int steps, ivec2 at) {
    switch (steps % 3) {
    case 0:
        return ivec3(232, 88, 48) - steps;
    case 1:
        if (any(lessThan(at, ivec2(p.i.z))))
            terminateInvocation;
        return ivec3(at * 7, 200).zxy;
    default:
        return ivec3(40, 96 + steps * 4, 160);
    }
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    if (at.x + at.y == int(p.size.x))
        terminateInvocation;
    if (at.y == 30)
        demote;
    ivec3 rgb = shade(walk(at), at);
    uint word = uint(rgb.r | rgb.g << 8 | rgb.b << 16) | 0xff000000u;
    colour = unpackUnorm4x8(word ^ (digest & 0x07070707u));
}
