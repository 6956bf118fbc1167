#define STEP 1

__asm4GCN add(float*, uint) {
    #define STEP 100
    #s_pool s20, s21
    v_add_f32 v1, v2, v3 // it's no C
};

kernel void count(global int* out) {
    out[get_global_id(0)] = STEP;
#ifdef BREAK
    no_such_variable = 0;
#endif
}

__asm4GCN last(void) { s_endpgm }
