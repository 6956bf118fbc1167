// Integer stages, so that every way of running them gives the same bits.
typedef struct { uint a, b; uchar tag; } State;

uint scramble(uint x) { return (x ^ x >> 7) * 2654435761u + 1; }

void kernel_load(uint at, global const uint* src, uint* v) { *v = src[at]; }
void kernel_store(uint at, uint v, global uint* dst) { dst[at] = dst[at] * 31 + v; }
void kernel_mix(uint* v, uint with) { *v = scramble(*v + with); }
void kernel_stir(State* state, uint* v) { state->a = scramble(state->b + *v); state->b = *v; *v += state->a + state->tag++; }
// A plain move within the ring would be compiled to a funnel shift, which Oclgrind cannot run.
void kernel_rotate(uint* ring, uint* v) { uint first = ring[0]; ring[0] += ring[1]; ring[1] = *v; *v += first; }
bool kernel_rarely(uint* v) { *v = scramble(*v); return (*v >> 9) % 5 == 0; }
bool kernel_mostly(uint* v, uint with) { *v = scramble(*v ^ with); return (*v >> 9) % 4 != 0; }
