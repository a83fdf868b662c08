#include "process/keeper/timing_lock.h"

#include "os/clock.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const double TRY_INTERVAL = 0.05;

/* A file that another user put there would let them hold up this one's runs. */
static int open_lock(void) {
    struct buffer path = {0};
    buffer_format(&path, "%s/tare-%u-timed.lock", file_temporary_folder(), (unsigned)geteuid());
    int fd = open(path.data, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    buffer_destroy(&path);
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) != 0 || status.st_uid != geteuid())) {
        close(fd);
        return -1;
    }
    return fd;
}

int timing_lock_acquire(struct watch *watch, double *waited) {
    int fd = getenv(TIMING_LOCK_VARIABLE) ? -1 : open_lock();
    double start = clock_now();
    *waited = 0;
    while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           watch->order == ORDER_NONE) {
        watch_once(watch, clock_now() + TRY_INTERVAL);
        *waited = clock_now() - start;
    }
    return fd;
}
