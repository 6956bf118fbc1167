#include "shapes.h"

kernel void unpack(struct Outer outer, Either either, global float* out, global Body* bodies) {
    float all[] = {outer.body.tag, outer.body.position.z, outer.body.counts[2][1], outer.body.mode, outer.body.range.last,
                   outer.f, outer.pixel.g, outer.packed.colour.w, outer.packed.id, outer.table[39], either.lanes.y};
    for (int at = 0; at < 11; at++) out[at] = all[at];
    bodies[1] = outer.body;
}

// Later text must not disturb the confirmation.
#define position 17
