/* An OpenCL library that stands before the real one, and has all the functions of that which it does not define.
 *
 * SHIM_CLANG        a command that must accept each program too, and whose messages become the build log
 * SHIM_NO_ARG_INFO  says nothing of a kernel's arguments, like a driver for OpenCL 1.1
 * SHIM_BUILDS       a file that gets a byte for each build
 * SHIM_VERSION      the driver's version
 * SHIM_NO_LOADING   refuses each binary
 * SHIM_FATAL        ends the process with status 0 when it is asked for binaries
 * SHIM_STATICS      a file that it makes when asked for binaries, and once that is gone, statics that must outlive the call
 * SHIM_BINARIES     a file that gets a byte for each request for binaries, which waits while there is a SHIM_GATE file
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

/* Of this thread's last build, if clang refused it. */
static __thread char refusal[1 << 16];

static int clang_accepts(const char* clang, cl_program program, const char* options) {
    size_t size;
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = malloc(size), *path, *command;
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    if (asprintf(&path, "%s.%d.cl", getenv("SHIM_BUILDS"), gettid()) < 0) abort();
    FILE* file = fopen(path, "w");
    fputs(source, file);
    fclose(file);

    /* The shell is to split the options, and no more. */
    if (asprintf(&command, "read -r options <<'END'\n%s\nEND\nset -f; %s $options '%s' 2>&1", options, clang, path) < 0) abort();
    FILE* output = popen(command, "r");
    refusal[fread(refusal, 1, sizeof refusal - 1, output)] = 0;
    int accepts = pclose(output) == 0;
    if (accepts) refusal[0] = 0;
    free(source), free(path), free(command);
    return accepts;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    FILE* builds = fopen(getenv("SHIM_BUILDS"), "a");
    fputc('.', builds);
    fclose(builds);
    const char* clang = getenv("SHIM_CLANG");
    if (clang && !clang_accepts(clang, program, options)) return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what, size_t room,
                             void* value, size_t* size) {
    if (what != CL_PROGRAM_BUILD_LOG || !refusal[0])
        return REAL(clGetProgramBuildInfo)(program, device, what, room, value, size);
    if (size) *size = strlen(refusal) + 1;
    if (value) strncpy(value, refusal, room);
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
    const char* version = getenv("SHIM_VERSION");
    if (what != CL_DRIVER_VERSION || !version) return REAL(clGetDeviceInfo)(device, what, room, value, size);
    if (size) *size = strlen(version) + 1;
    if (value) strncpy(value, version, room);
    return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                                     const unsigned char** binaries, cl_int* statuses, cl_int* status) {
    if (!getenv("SHIM_NO_LOADING"))
        return REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses, status);
    *status = CL_INVALID_BINARY;
    return NULL;
}

/* A test that has failed removes nothing, and must not hang. */
static void wait_for_removal(const char* file) {
    for (int waited = 0; access(file, F_OK) == 0; waited++) {
        if (waited == 300000) abort();
        usleep(1000);
    }
}

static _Atomic int uses_statics;

static void destroy_static(void) {
    if (uses_statics) abort();
}

/* As a compiler does, whose functions have static variables with destructors. */
static void make_statics(const char* sign) {
    uses_statics = 1;
    atexit(destroy_static);
    fclose(fopen(sign, "w"));
    wait_for_removal(sign);
    for (int i = 0; i < 2000; i++) {
        atexit(destroy_static);
        usleep(100);
    }
    uses_statics = 0;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void* value, size_t* size) {
    if (what == CL_PROGRAM_BINARIES && getenv("SHIM_FATAL")) exit(0);
    if (what == CL_PROGRAM_BINARIES && getenv("SHIM_STATICS")) make_statics(getenv("SHIM_STATICS"));
    if (what == CL_PROGRAM_BINARIES && getenv("SHIM_BINARIES")) {
        if (getenv("SHIM_GATE")) wait_for_removal(getenv("SHIM_GATE"));
        FILE* requests = fopen(getenv("SHIM_BINARIES"), "a");
        fputc('.', requests);
        fclose(requests);
    }
    return REAL(clGetProgramInfo)(program, what, room, value, size);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, size_t room, void* value, size_t* size) {
    if (getenv("SHIM_NO_ARG_INFO")) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return REAL(clGetKernelArgInfo)(kernel, index, what, room, value, size);
}
