#define WIDTH 2

/// @threads length(out)
/// @length a, b, out = length(out)
kernel void add(global const int* a, global const int* b, global int* out) {
    size_t i = get_global_id(0);
    out[i] = a[i] + b[i];
}

/// @param n has a tag of another tool's.
/// @threads n
/// @length x, y = n
/// @nullable x
/// @write_only y
kernel void copy(int n, global const int* x, global int* y) { y[get_global_id(0)] = x ? x[get_global_id(0)] : -1; }

typedef struct { uchar tag; uint2 size; short strides[2]; } Shape;

/** Writes the sizes of its range and of its work-groups.
 *  @threads shape.size.x, shape.size.y
 *  @work_group group, 2
 *  @requires shape.strides[1] > 0 &&
 *            shape.tag != 7
 *  @length out = 4 * shape.strides[1]
 *  @length scratch = group * WIDTH
 */
kernel void exact(Shape shape, ulong group, local int* scratch, global uint* out) {
    if (get_global_id(0) + get_global_id(1) == 0) vstore4((uint4)(get_global_size(0), get_global_size(1), get_local_size(0), get_local_size(1)), 0, out);
}

/// @threads n
/// @checks_bounds
/// @length out = 1
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void rounded(uint n, global uint* out) {
    if (get_global_id(0) == 0) *out = get_global_size(0);
}

/// @threads 1
/// @length bytes = a * b * c / d
kernel void vast(ulong a, ulong b, ulong c, long d, global void* bytes) {}

/// @threads 1 @length x, y = 0
kernel void twin(uint n, global uint* x, global uint* y) {}

kernel void bare(uint n, global uint* x, global uint* y) {}

/// @length is no contract of ours here.
kernel void borrowed(uint n, global int* out) { vstore2((int2)(1, 2), get_global_id(0), out); }

/// @threads width(target), height(target)
/// @requires width(source) >= width(target)
kernel void paint(read_only image2d_t source, write_only image2d_t target, sampler_t edge) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(target, at, 2.0f * read_imagef(source, edge, at));
}

/// It reads one element more than it says.
/// @threads n
/// @length x, y = n
kernel void too_weak(uint n, global const int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0) + 1]; }

/// @threads n
/// @length x = n
#define NEGATE(T, name) kernel void name(uint n, global T* x) { x[get_global_id(0)] *= -1; }
NEGATE(float, negate_f32)
NEGATE(long, negate_i64)
