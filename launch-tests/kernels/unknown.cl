kernel void generic_fill(DATA_T value, global DATA_T* out) { out[get_global_id(0)] = value; }
kernel void open_ended(global int* out EXTRA_ARGS) {}
