// The chains of free functions, as C.
#define global
#define max(a, b) ((a) < (b) ? (b) : (a))
typedef unsigned uint;

#include "statistics.cl"
