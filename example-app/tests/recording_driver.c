/* A stand-in for libcuda that runs nothing, and prints what it is handed.
 *
 * Like the real driver, it learns the sizes of a kernel's parameters from elsewhere: from the environment variable
 * SIZES_<symbol>, which a test fills in from nvcc's PTX. The n-th allocation is at the address n << 32. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS, INVALID_IMAGE = 200, NOT_FOUND = 500, MAJOR = 75, MINOR = 76 };

#define NOTHING(name) int name(void) { return SUCCESS; }
#define HANDLE(name) int name(void **handle) { *handle = (void *)1; return SUCCESS; }
NOTHING(cuCtxSetCurrent) NOTHING(cuDevicePrimaryCtxRelease_v2) NOTHING(cuModuleUnload)
NOTHING(cuEventRecord) NOTHING(cuEventDestroy_v2) NOTHING(cuStreamWaitEvent) NOTHING(cuStreamSynchronize)
NOTHING(cuMemFree_v2) NOTHING(cuMemsetD8Async) NOTHING(cuCtxSynchronize) NOTHING(cuEventSynchronize)
HANDLE(cuDevicePrimaryCtxRetain) HANDLE(cuCtxGetCurrent) HANDLE(cuEventCreate)

static void print_hex(const unsigned char *bytes, size_t size) {
    putchar(' ');
    for (size_t at = 0; at < size; at++) printf("%02x", bytes[at]);
}

static const char *sizes_of(const char *symbol) {
    char name[512];
    snprintf(name, sizeof name, "SIZES_%s", symbol);
    return getenv(name);
}

int cuInit(void) { return setvbuf(stdout, NULL, _IONBF, 0); }
int cuDeviceGet(int *device) { *device = 0; return SUCCESS; }
int cuDeviceGetName(char *name) { strcpy(name, "the recording driver"); return SUCCESS; }
int cuGetErrorString(int code, const char **text) { *text = "refused"; return SUCCESS; }
int cuDeviceGetAttribute(int *value, int attribute) { *value = attribute == MAJOR ? 8 : attribute == MINOR ? 6 : 0; return SUCCESS; }
int cuFuncGetAttribute(int *value) { *value = 48 << 10; return SUCCESS; }
int cuFuncSetAttribute(void *function, int attribute, int value) { printf("attribute %d %d\n", attribute, value); return SUCCESS; }
int cuMemAlloc_v2(uint64_t *address) { static uint64_t count; *address = ++count << 32; return SUCCESS; }

/* An allocation reads as zeros, and a variable as the bytes 0, 1, 2 and so on. */
int cuMemcpyDtoHAsync_v2(unsigned char *host, uint64_t device, size_t size) {
    for (size_t at = 0; at < size; at++) host[at] = device >> 32 ? 0 : at;
    return SUCCESS;
}

int cuMemcpyHtoDAsync_v2(uint64_t device, const void *host, size_t size) {
    if (device >> 32 == 0) { printf("write"); print_hex(host, size); puts(""); }
    return SUCCESS;
}

int cuModuleLoadData(void **module, const char *image) {
    const char *kind = !memcmp(image, "\177ELF", 4) ? "cubin" : !memcmp(image, "\x50\xed\x55\xba", 4) ? "fatbin" : strstr(image, ".target");
    if (!kind) return INVALID_IMAGE;
    printf("load %.*s\n", (int)strcspn(kind, "\n"), kind);
    *module = (void *)1;
    return SUCCESS;
}

int cuModuleGetFunction(char **function, void *module, const char *symbol) {
    *function = strdup(symbol);
    return sizes_of(symbol) ? SUCCESS : NOT_FOUND;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *symbol) {
    if (!sizes_of(symbol)) return NOT_FOUND;
    *address = 256;
    *size = strtoul(sizes_of(symbol), NULL, 10);
    return SUCCESS;
}

int cuLaunchKernel(const char *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **parameters) {
    printf("launch %s %ux%ux%u %ux%ux%u %u", function, gx, gy, gz, bx, by, bz, shared);
    for (char *sizes = (char *)sizes_of(function); *sizes;) print_hex(*parameters++, strtoul(sizes, &sizes, 10));
    puts("");
    return SUCCESS;
}
