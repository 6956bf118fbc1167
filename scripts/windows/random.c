// The one function of `bcryptprimitives.dll` that Rust calls. Wine 8 lacks that library.

__declspec(dllimport) unsigned char SystemFunction036(void*, unsigned long);

__declspec(dllexport) int ProcessPrng(void* bytes, unsigned long long length) { return SystemFunction036(bytes, length); }
