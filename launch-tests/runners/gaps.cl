#ifndef START
#define START (2 + 3)
#endif

bool kernel_count(uint* count) { return ++*count < 100; }
void kernel_store(uint tid, const uint* count, global uint* counts) { counts[tid] = *count; }

void counted(uint tid, int n, global uint* counts) {
    uint count = START;
    for (uint i = 0; i < n; i++) { if (!kernel_count(&count)) break; }
    kernel_store(tid, &count, counts);
}
