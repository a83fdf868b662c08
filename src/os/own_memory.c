#include "os/own_memory.h"

#include "os/file.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* How much a kernel counts of the same process differs by half a MiB, so the limit is relative. */
enum {
    USUAL_GROWTH = 448 << 10,
    LOWEST_LIMIT = 2048 << 10,
    HIGHEST_LIMIT = 2560 << 10,
};

static bool growth_is_noted;

uint64_t own_memory_peak(void) {
    struct rusage own = {0};
    getrusage(RUSAGE_SELF, &own);
    return (uint64_t)own.ru_maxrss * 1024;
}

bool own_memory_has_grown(void) {
    static uint64_t limit;
    uint64_t peak = own_memory_peak();
    limit = limit ? limit : peak + USUAL_GROWTH;
    return growth_is_noted || peak > HIGHEST_LIMIT || (peak > limit && peak > LOWEST_LIMIT);
}

void own_memory_note_growth(void) {
    growth_is_noted = true;
}

/* Only whole pages go, since one at a segment's edge may also hold data that was written. */
static int drop_code(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    uintptr_t page = *(const uintptr_t *)context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t address = object->dlpi_addr + segment->p_vaddr;
        uintptr_t start = (address + page - 1) / page * page;
        uintptr_t end = (address + segment->p_filesz) / page * page;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && start < end) {
            madvise((void *)start, end - start, MADV_DONTNEED); // NOLINT(performance-no-int-to-ptr)
        }
    }
    return 0;
}

void own_memory_shed(void) {
    growth_is_noted = false;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        dl_iterate_phdr(drop_code, &page);
        /* See proc(5): this resets the peak. */
        file_write_all(fd, slice_of("5"));
        close(fd);
    }
}
