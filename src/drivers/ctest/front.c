#include "drivers/ctest/front.h"

#include "base/path.h"

const char *ctest_front_path(struct ctest_front *front, const char *path) {
    return path && path[0] ? path_join(&front->driver->arena, front->folder, path) : NULL;
}

bool ctest_front_fail(struct ctest_front *front, const char *message) {
    ctest_console_flush(&front->console, ERROR_IGNORED);
    front->driver->tell(message);
    return false;
}

bool ctest_front_read_keys(struct ctest_front *front, struct ctest_settings *settings,
                           struct error *err) {
    bool ok = ctest_settings_read_keys(&front->driver->arena, front->folder, settings, err);
    ctest_settings_overwrite(settings, front->request.ctest.overwrites);
    return ok;
}
