#include "cuda_library.h"

#include "journal.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static char *(*demangle)(const char *name, char *buffer, size_t *length, int *status);

static int find_loaded(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    bool is_cupti = strstr(library->dlpi_name, "/libcupti.so") != NULL;
    if (is_cupti) {
        *(const char **)path = library->dlpi_name;
    }
    return is_cupti;
}

/** The major version of CUDA that the driver supports; 0 if there is none to ask. */
static int driver_major(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    CUresult (*ask)(int *) = driver ? (__typeof__(ask))dlsym(driver, "cuDriverGetVersion") : NULL;
    int version = 0;
    return ask && ask(&version) == CUDA_SUCCESS ? version / 1000 : 0;
}

/* Until CUDA 12 the library's name has the minor version too. */
static void *open_major(int major) {
    char name[32];
    void *library = NULL;
    for (int minor = major < 12 ? 8 : 1; minor >= 1 && !library; minor--) {
        snprintf(name, sizeof name, major < 12 ? "libcupti.so.%d.%d" : "libcupti.so.%d", major,
                 minor);
        library = dlopen(name, RTLD_NOW);
    }
#ifdef TARE_CUPTI_LIBRARY
    if (!library && major == CUDA_VERSION / 1000) {
        library = dlopen(TARE_CUPTI_LIBRARY, RTLD_NOW);
    }
#endif
    return library;
}

/* The newest that the probe can read, and that the driver can serve. */
static void *open_cupti(void) {
    const char *loaded = NULL;
    dl_iterate_phdr(find_loaded, (void *)&loaded);
    void *library = loaded ? dlopen(loaded, RTLD_NOW) : NULL;
    int newest = CUDA_VERSION / 1000 > 12 ? CUDA_VERSION / 1000 : 12;
    int driver = driver_major();
    newest = driver && driver < newest ? driver : newest;
    for (int major = newest; major >= 11 && !library; major--) {
        library = open_major(major);
    }
    library = library ? library : dlopen("libcupti.so", RTLD_NOW);
    if (!library) {
        journal_problem("it cannot load the libcupti.so of CUDA %d or an earlier one; add the "
                        "folder of that file to LD_LIBRARY_PATH",
                        newest);
    }
    return library;
}

static void *find_function(void *library, const char *name, bool *ok) {
    void *function = dlsym(library, name);
    if (!function) {
        journal_problem("this CUPTI has no %s; it needs CUDA 11.1 or later", name);
        *ok = false;
    }
    return function;
}

/* Records have only ever grown at their ends, but a later major version need not keep to that.
 * Versions count up from 1 until CUDA 13.0, which is 130000. */
static bool check_version(const struct cupti *cupti) {
    uint32_t version = 0;
    cupti->cuptiGetVersion(&version);
    if (version / 10000 > CUPTI_API_VERSION / 10000) {
        journal_problem("it was built for CUPTI %d and met %u; build tare with that toolkit",
                        CUPTI_API_VERSION, version);
        return false;
    }
    return true;
}

bool cupti_load(struct cupti *cupti) {
    void *library = open_cupti();
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY);
    demangle = runtime ? (__typeof__(demangle))dlsym(runtime, "__cxa_demangle") : NULL;
    if (!library) {
        return false;
    }
    bool ok = true;
#define FIND(name) cupti->name = (__typeof__(cupti->name))find_function(library, #name, &ok);
    CUPTI_FUNCTIONS(FIND)
    return ok && check_version(cupti);
}

char *cupti_demangle(const char *name) {
    /* Without the prefix, a kernel called f would come out as "float". */
    return demangle && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, NULL) : NULL;
}
