// Sums by hand. Each kernel leaves one number for each work-group, and `strided` in a single group then adds those up.

void add_group(float own, local float* shared, global float* sums) {
    const uint id = get_local_id(0);
    shared[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = GROUP / 2; step > 0; step /= 2) {
        if (id < step) shared[id] += shared[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0) sums[get_group_id(0)] = shared[0];
}

// Neighbouring threads read neighbouring elements, as suits a GPU.
kernel void strided(global const float* x, uint n, global float* sums) {
    local float shared[GROUP];
    float own = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) own += x[i];
    add_group(own, shared, sums);
}

// The same within each group's own part, which may fit a cache.
kernel void blocked(global const float* x, uint n, global float* sums) {
    local float shared[GROUP];
    const uint share = (n + get_num_groups(0) - 1) / get_num_groups(0);
    const uint start = get_group_id(0) * share, end = min(start + share, n);
    float own = 0;
    for (uint i = start + get_local_id(0); i < end; i += GROUP) own += x[i];
    add_group(own, shared, sums);
}

// Each thread reads a run of its own, as suits a CPU.
kernel void contiguous(global const float* x, uint n, global float* sums) {
    local float shared[GROUP];
    const uint share = (n + get_global_size(0) - 1) / get_global_size(0);
    const uint start = get_global_id(0) * share, end = min(start + share, n);
    float own = 0;
    for (uint i = start; i < end; i++) own += x[i];
    add_group(own, shared, sums);
}
