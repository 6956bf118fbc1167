#include "shapes.h"

kernel void broken(global Body* bodies) {
    bodies[0].no_such_member = 1;
}
