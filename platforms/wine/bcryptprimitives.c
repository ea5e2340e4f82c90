/* Rust's standard library imports ProcessPrng from this library, which Wine 8 lacks. It is for tests, and must never ship. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
