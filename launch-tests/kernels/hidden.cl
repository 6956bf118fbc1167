// Options change each part in a way that the text of the signature does not show.
#ifdef WIDE_HALF
#define half float
#endif
kernel void by_half(global half* data) {}

#ifdef SWAPPED
#define PAIR float b, float a
#else
#define PAIR float a, float b
#endif
kernel void by_order(PAIR, float step) {}

#ifndef SPACE
#define SPACE global
#endif
#ifndef CONST
#define CONST const
#endif
#ifndef SAMPLER
#define SAMPLER sampler_t
#endif
typedef SPACE float* floats;
typedef CONST void input_t;
typedef SAMPLER smp;
kernel void by_space(floats data) {}
kernel void by_const(global input_t* data) {}
kernel void by_sampler(smp sampler) {}

enum Step {
#ifdef SHIFTED
    Zeroth,
#endif
    First, Second, Top = 1 << 31
};
kernel void by_enum(enum Step which) {}

#ifndef K_SIZE
#define K_SIZE 64
#endif
#ifndef K_GAIN
#define K_GAIN 0.1f
#endif
#ifndef K_RATE
#define K_RATE (1.0 / 3)
#endif
#ifndef M_PI_F
#define M_PI_F 3.14159265358979323846
#endif
#define K_PI M_PI_F
#define K_LEAST (-0x7fffffffffffffffL - 1)
#define K_MOST 0xffffffffffffffffUL
