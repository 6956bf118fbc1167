// The build script names the header.
#include SHAPES

kernel void computed(Mode mode) {}
