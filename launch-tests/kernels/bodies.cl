#include "shapes.h"

kernel void retag(global Body* bodies, char tag) { bodies[get_global_id(0)].tag = tag; }
