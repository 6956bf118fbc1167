// What Microsoft's C runtime would add to a Rust program: the entry point, and the table of thread-local storage.

typedef void (*Callback)(void*, unsigned long, void*);

int main(int, char**);
__declspec(dllimport) void ExitProcess(unsigned);

// Rust asks Windows for the arguments.
void mainCRTStartup(void) { ExitProcess(main(0, 0)); }

// The linker sorts the parts of a section by their names, so these enclose Rust's.
__attribute__((section(".tls"))) char _tls_start;
__attribute__((section(".tls$ZZZ"))) char _tls_end;
__attribute__((section(".CRT$XLA"))) const Callback before_callbacks = 0;
__attribute__((section(".CRT$XLZ"))) const Callback after_callbacks = 0;

unsigned long _tls_index;
const struct {
    const void *start, *end, *index, *callbacks;
    unsigned long zero_fill, characteristics;
} _tls_used = {&_tls_start, &_tls_end, &_tls_index, &before_callbacks + 1, 0, 0};

// Only the addresses of these are used: by code with floats, and by a panic.
int _fltused;
void* type_info_methods[2] __asm__("??_7type_info@@6B@");
