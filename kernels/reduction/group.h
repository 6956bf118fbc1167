#pragma once

// Threads in a work-group. The reductions halve it at each step, so it is a power of two.
#define GROUP_SIZE 64
