/* For LD_PRELOAD: ends the process with SIGKILL halfway through its first long write to a file in CACHE. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void* bytes, size_t count) {
    char link[64], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (count > 1000 && readlink(link, path, sizeof path - 1) > 0 && strstr(path, getenv("CACHE"))) {
        syscall(SYS_write, file, bytes, count / 2);
        raise(SIGKILL);
    }
    return syscall(SYS_write, file, bytes, count);
}
