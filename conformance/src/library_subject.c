#include <fpassay/subject.h>

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

typedef void array_function(const void *src, void *dst, size_t n);

static void run_function(void *address, const void *src, void *dst, size_t n) {
    array_function *function;
    memcpy(&function, &address, sizeof function);
    function(src, dst, n);
}

/* dlsym also searches what the library links against, where a mistyped name could find libc. */
static bool is_defined_in(void *library, void *address) {
    void *own, *owner;
    Dl_info info;
    return dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
           dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) && owner == own;
}

static bool is_data(void *address) {
    void *entry;
    Dl_info info;
    return dladdr1(address, &info, &entry, RTLD_DL_SYMENT) && entry &&
           ELF64_ST_TYPE(((const ElfW(Sym) *)entry)->st_info) == STT_OBJECT;
}

/* The library stays loaded until its worker ends. */
static bool open_function(const fpa_subject *subject, const fpa_conversion *conversion,
                          fpa_callable *callable, fpa_error *error) {
    (void)conversion;
    const char *given = subject->facts.library, *symbol = subject->facts.symbol;
    /* Given a bare name, dlopen would search the system's folders and could judge another file. */
    char path[PATH_MAX + 2];
    snprintf(path, sizeof path, "%s%s", strchr(given, '/') ? "" : "./", given);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fpa_fail(error, "--lib: %s", dlerror());
    void *address = dlsym(library, symbol);
    if (!address || !is_defined_in(library, address))
        return fpa_fail(error,
                        "--symbol: %.200s does not itself export '%.100s'; a C++ function needs "
                        "extern \"C\"",
                        given, symbol);
    if (is_data(address))
        return fpa_fail(error, "--symbol: '%.100s' in %.200s is data, not a function", symbol,
                        given);
    *callable = (fpa_callable){run_function, NULL, address};
    return true;
}

fpa_subject fpa_library_subject(const char *path, const char *symbol) {
    return (fpa_subject){
        .facts = {.name = symbol, .library = path, .symbol = symbol, .multiple = 1},
        .open = open_function};
}
