/* A stand-in for libcuda that runs nothing, and prints what it is handed. Build it with `cc -shared -fPIC`.
 *
 *   load KIND                                    a cubin, a fatbin, or the `.target` of PTX
 *   launch NAME GRID BLOCK SHARED PARAMETER...   each parameter as its bytes in hexadecimal
 *   write BYTES                                  to a variable
 *   attribute NUMBER VALUE                       of a function
 *   record event N, wait for event N
 *
 * A line ends in `on stream N` unless it is for the default stream. Streams and events count from 1, and the n-th
 * allocation is at the address n << 32. The environment has the settings:
 *
 *   RECORD_FILE      Lines are added to this file, in place of standard output.
 *   RECORD_LOOKUPS   Adds `look up NAME` for a function, and `ask NAME for attribute NUMBER`.
 *   RECORD_COPIES    Adds `copy to ADDRESS BYTES` for what the host copies to an allocation.
 *   READS            The 32-bit numbers that allocations read as, one after another: `1 0 256`. Zeros follow them.
 *   SIZES_<symbol>   The size of a variable, or those of a kernel's parameters: `4 8 8`. A kernel in PTX needs none.
 *
 * A call that works on a context fails on a thread that has none. */

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS, INVALID_IMAGE = 200, INVALID_CONTEXT, NOT_FOUND = 500, MAJOR = 75, MINOR = 76 };

/* The handles up to this one are the default streams. */
enum { STREAM_PER_THREAD = 2 };

typedef struct { char *name; size_t count, sizes[]; } Function;

static FILE *out;
static _Thread_local uintptr_t current;

#define NEEDS_CONTEXT if (!current) return INVALID_CONTEXT
#define NOTHING(name) int name(void) { NEEDS_CONTEXT; return SUCCESS; }
NOTHING(cuModuleUnload) NOTHING(cuStreamDestroy_v2) NOTHING(cuEventDestroy_v2) NOTHING(cuMemFree_v2)
NOTHING(cuCtxSynchronize) NOTHING(cuStreamSynchronize) NOTHING(cuEventSynchronize)
NOTHING(cuMemsetD8Async) NOTHING(cuMemcpyDtoDAsync_v2)

/* Keeps the lines of two threads apart, until `end_line`. */
static FILE *line(void) {
    flockfile(out);
    return out;
}

static int end_line(uintptr_t stream) {
    if (stream > STREAM_PER_THREAD) fprintf(out, " on stream %zu", (size_t)stream - STREAM_PER_THREAD);
    fputc('\n', out);
    fflush(out);
    funlockfile(out);
    return SUCCESS;
}

static void print_hex(const unsigned char *bytes, size_t size) {
    fputc(' ', out);
    for (size_t at = 0; at < size; at++) fprintf(out, "%02x", bytes[at]);
}

__attribute__((constructor)) static void open_record(void) {
    const char *path = getenv("RECORD_FILE");
    if ((out = path ? fopen(path, "a") : stdout)) return;
    perror(path);
    abort();
}

int cuInit(void) { return SUCCESS; }
int cuGetErrorString(int code, const char **text) { *text = "refused"; return SUCCESS; }
int cuDeviceGetCount(int *count) { *count = 2; return SUCCESS; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return SUCCESS; }
int cuDeviceGetName(char *name) { strcpy(name, "the recording driver"); return SUCCESS; }
int cuDeviceGetAttribute(int *value, int attribute) { *value = attribute == MAJOR ? 8 : attribute == MINOR ? 6 : 0; return SUCCESS; }
int cuDevicePrimaryCtxRetain(uintptr_t *context, int device) { *context = device + 1; return SUCCESS; }
int cuDevicePrimaryCtxRelease_v2(void) { return SUCCESS; }
int cuCtxGetCurrent(uintptr_t *context) { *context = current; return SUCCESS; }
int cuCtxSetCurrent(uintptr_t context) { current = context; return SUCCESS; }

int cuStreamCreate(uintptr_t *stream) {
    static atomic_uintptr_t count;
    NEEDS_CONTEXT;
    *stream = STREAM_PER_THREAD + ++count;
    return SUCCESS;
}

int cuEventCreate(uintptr_t *event) {
    static atomic_uintptr_t count;
    NEEDS_CONTEXT;
    *event = ++count;
    return SUCCESS;
}

int cuEventRecord(uintptr_t event, uintptr_t stream) {
    NEEDS_CONTEXT;
    fprintf(line(), "record event %zu", (size_t)event);
    return end_line(stream);
}

int cuStreamWaitEvent(uintptr_t stream, uintptr_t event) {
    NEEDS_CONTEXT;
    fprintf(line(), "wait for event %zu", (size_t)event);
    return end_line(stream);
}

int cuMemAlloc_v2(uint64_t *address) {
    static _Atomic uint64_t count;
    NEEDS_CONTEXT;
    *address = ++count << 32;
    return SUCCESS;
}

/* An allocation reads as zeros unless READS says otherwise, and a variable as the bytes 0, 1, 2 and so on. */
int cuMemcpyDtoHAsync_v2(unsigned char *host, uint64_t device, size_t size) {
    NEEDS_CONTEXT;
    for (size_t at = 0; at < size; at++) host[at] = device >> 32 ? 0 : at;
    static _Thread_local char *reads;
    if (!reads) reads = getenv("READS");
    for (size_t at = 0; reads && device >> 32 && at + 4 <= size; at += 4)
        memcpy(host + at, &(uint32_t){strtoul(reads, &reads, 10)}, 4);
    return SUCCESS;
}

int cuMemcpyHtoDAsync_v2(uint64_t device, const void *host, size_t size, uintptr_t stream) {
    NEEDS_CONTEXT;
    if (device >> 32 && !getenv("RECORD_COPIES")) return SUCCESS;
    fputs(device >> 32 ? "copy to" : "write", line());
    if (device >> 32) print_hex((const void *)&device, sizeof device);
    print_hex(host, size);
    return end_line(stream);
}

/* A module is its PTX, which is empty for machine code. */
int cuModuleLoadData(char **module, const char *image) {
    NEEDS_CONTEXT;
    const char *binary = !memcmp(image, "\177ELF", 4) ? "cubin" : !memcmp(image, "\x50\xed\x55\xba", 4) ? "fatbin" : NULL;
    const char *kind = binary ? binary : strstr(image, ".target");
    if (!kind) return INVALID_IMAGE;
    *module = strdup(binary ? "" : image);
    fprintf(line(), "load %.*s", (int)strcspn(kind, "\n"), kind);
    return end_line(0);
}

static char *given_sizes(const char *symbol) {
    char name[sizeof "SIZES_" + strlen(symbol)];
    return getenv(strcat(strcpy(name, "SIZES_"), symbol));
}

/* What follows the name in `.entry NAME(`. */
static const char *parameter_list(const char *ptx, const char *symbol) {
    size_t length = strlen(symbol);
    while ((ptx = strstr(ptx, ".entry "))) {
        ptx += strlen(".entry ");
        if (!strncmp(ptx, symbol, length) && ptx[length] == '(') return ptx + length + 1;
    }
    return NULL;
}

/* Of `.param .u32 name` or `.param .align 4 .b8 name[12]`. */
static size_t declared_size(const char *declaration, const char *end) {
    size_t bits = 0, length = 1;
    for (const char *at = declaration; at < end; at++) {
        if (at[0] == '.' && strchr("bsuf", at[1]) && !bits) bits = strtoul(at + 2, NULL, 10);
        if (at[0] == '[') length = strtoul(at + 1, NULL, 10);
    }
    return bits / 8 * length;
}

int cuModuleGetFunction(Function **result, const char *module, const char *symbol) {
    NEEDS_CONTEXT;
    if (getenv("RECORD_LOOKUPS")) {
        fprintf(line(), "look up %s", symbol);
        end_line(0);
    }
    char *given = given_sizes(symbol);
    const char *list = given ? NULL : parameter_list(module, symbol);
    if (!given && !list) return NOT_FOUND;
    /* Each parameter takes at least one character. */
    Function *function = *result = calloc(1, sizeof *function + sizeof(size_t) * strcspn(given ? given : list, ")"));
    function->name = strdup(symbol);
    for (size_t size; given && (size = strtoul(given, &given, 10));) function->sizes[function->count++] = size;
    while (list && *list != ')') {
        const char *end = list + strcspn(list, ",)");
        size_t size = declared_size(list, end);
        if (size) function->sizes[function->count++] = size;
        list = end + (*end == ',');
    }
    return SUCCESS;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *symbol) {
    NEEDS_CONTEXT;
    if (!given_sizes(symbol)) return NOT_FOUND;
    *address = 256;
    *size = strtoul(given_sizes(symbol), NULL, 10);
    return SUCCESS;
}

int cuFuncGetAttribute(int *value, int attribute, const Function *function) {
    NEEDS_CONTEXT;
    *value = 48 << 10;
    if (!getenv("RECORD_LOOKUPS")) return SUCCESS;
    fprintf(line(), "ask %s for attribute %d", function->name, attribute);
    return end_line(0);
}

int cuFuncSetAttribute(const Function *function, int attribute, int value) {
    NEEDS_CONTEXT;
    fprintf(line(), "attribute %d %d", attribute, value);
    return end_line(0);
}

int cuLaunchKernel(const Function *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, uintptr_t stream, void **parameters) {
    NEEDS_CONTEXT;
    fprintf(line(), "launch %s %ux%ux%u %ux%ux%u %u", function->name, gx, gy, gz, bx, by, bz, shared);
    for (size_t at = 0; at < function->count; at++) print_hex(parameters[at], function->sizes[at]);
    return end_line(stream);
}
