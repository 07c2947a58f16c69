#version 450
// Rays step through a grid of mirrors, glass and walls, and each pixel's takes another way.
layout(set = 0, binding = 0) uniform Params { ivec4 i; uvec4 u; vec4 f; vec4 size; } p;
layout(location = 0) out vec4 colour;

const int SIDE = 16;
const uint WALL = 0u, LAMP = 1u, TINTED_MIRROR = 2u, MIRROR = 3u, FOG = 4u, GLASS = 5u;

struct Ray {
    ivec2 cell, slope;
    int error;
};

uint hashOf(ivec2 cell) {
    uint h = uint(cell.x + cell.y * SIDE) * 0x9e3779b1u + p.u.z;
    return (h ^ (h >> 15)) * 0x85ebca6bu;
}

bool isOutside(ivec2 cell) {
    return uint(cell.x | cell.y) >= p.u.w;
}

// One cell along a Bresenham line. Gives the axis that it moved on.
int advance(inout Ray ray) {
    if (ray.error >= p.i.x) {
        ray.cell.x += sign(ray.slope.x);
        ray.error -= abs(ray.slope.y);
        return 0;
    }
    ray.cell.y += sign(ray.slope.y);
    ray.error += abs(ray.slope.x);
    return 1;
}

// The cells below this one before a wall, looking no further than `reach`.
int clearance(ivec2 cell, int reach) {
    int free = 0;
    do {
        cell.y += p.i.y;
        if (isOutside(cell) || hashOf(cell) >> 28 == WALL)
            break;
    } while (++free < reach);
    return free;
}

uvec3 trace(Ray ray, out int steps) {
    uvec3 light = uvec3(255u);
    steps = 0;
    for (int bounce = 0; bounce < 3; bounce++) {
        int axis;
        uint h;
        while (true) {
            axis = advance(ray);
            if (isOutside(ray.cell) || ++steps > p.i.w)
                return light >> 2;
            h = hashOf(ray.cell);
            if (h >> 28 > GLASS)
                continue;
            if (h >> 28 < FOG)
                break;
            light -= light >> (h >> 28 == FOG ? uvec3(2u) : uvec3(1u, 3u, 4u));
        }
        switch (h >> 28) {
        case LAMP:
            return light;
        case TINTED_MIRROR:
            light = light * (uvec3(h >> 4, h >> 12, h >> 20) & 127u | 128u) >> 8; // and reflects
        case MIRROR:
            ray.slope[axis] = -ray.slope[axis];
            continue;
        default:
            light = light * uint(clearance(ray.cell, p.i.z + axis) + 2) / 6u;
        }
        break;
    }
    return light.gbr;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 slope = (pixel * 5 + pixel.yx * 3 & 14) - 7;
    int steps;
    uvec3 light = trace(Ray((pixel >> 1) & (SIDE - 1), slope, p.i.x), steps);
    uint alpha = 255u - uint(steps);
    colour = unpackUnorm4x8(light.r | light.g << 8 | light.b << 16 | alpha << 24);
}
