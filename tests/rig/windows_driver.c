/* What the C conformance driver needs on Windows. The linker sends these calls here. */
#include <stdio.h>

void __sanitizer_malloc_hook(const volatile void *pointer, size_t size);
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
int __real_setvbuf(FILE *stream, char *buffer, int mode, size_t size);

/* MinGW has no sanitizer to count allocations. */
void *__wrap_malloc(size_t size) {
    __sanitizer_malloc_hook(NULL, size);
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    __sanitizer_malloc_hook(NULL, count * size);
    return __real_calloc(count, size);
}

/* Windows takes buffering by lines to mean buffering by blocks. */
int __wrap_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    return __real_setvbuf(stream, buffer, mode == _IOLBF ? _IONBF : mode, size);
}
