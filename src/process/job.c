#include "process/job.h"

#include "os/path_lookup.h"

const char *job_file(struct arena *arena, const struct job *job, const char *name) {
    const char *stem = job->output_name;
    return arena_format(arena, "%s/%.*s.%s", path_absolute(arena, job->output_folder),
                        (int)strcspn(stem, "."), stem, name);
}
