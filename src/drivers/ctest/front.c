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
