#include "report/cdash/libcurl.h"

#include <dlfcn.h>
#include <string.h>

static bool find(void *library, const char *name, void *function, struct error *err) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address || FAIL(err, "this libcurl has no %s; install a newer one", name);
}

bool libcurl_load(struct libcurl *curl, struct error *err) {
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library) {
        error_set(err,
                  "submitting needs libcurl: %s; install it (libcurl4), or take the run to a "
                  "machine that has it",
                  dlerror());
        library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    }
    bool ok = library != NULL;
#define FIND(name) ok = ok && find(library, "curl_" #name, &curl->name, err);
    LIBCURL_FUNCTIONS(FIND)
#undef FIND
    return ok && (curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
                  FAIL(err, "libcurl could not be started"));
}
