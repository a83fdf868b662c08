#include "drivers/ctest/invocation.h"

#include "base/path.h"

const char *ctest_invocation_path(struct ctest_invocation *invocation, const char *path) {
    return path && path[0] ? path_join(&invocation->driver->arena, invocation->folder, path) : NULL;
}

bool ctest_invocation_fail(struct ctest_invocation *invocation, const char *message) {
    ctest_console_flush(&invocation->console, ERROR_IGNORED);
    invocation->driver->tell(message);
    return false;
}

bool ctest_invocation_read_keys(struct ctest_invocation *invocation,
                                struct ctest_settings *settings, struct error *err) {
    bool ok =
        ctest_settings_read_keys(&invocation->driver->arena, invocation->folder, settings, err);
    ctest_settings_overwrite(settings, invocation->request.ctest.overwrites);
    return ok;
}
