#include "measure/gpu/remarks.h"

#include "base/text.h"

/* A spreadsheet may have quoted and padded the line. */
static struct slice bare(struct slice line) {
    while (line.length && strchr("\" \t,;", line.data[0])) {
        line = slice_from(line, 1);
    }
    while (line.length && strchr("\" \t,;", line.data[line.length - 1])) {
        line.length--;
    }
    return line;
}

static const char *find(struct slice line, const char *words) {
    return line.length ? memmem(line.data, line.length, words, strlen(words)) : NULL;
}

bool remarks_match(struct slice line) {
    static const char *const starts[] = {"==",       "Processing [", "Running [",
                                         "SKIPPED:", "PROCESSED",    "No kernels were profiled",
                                         "NOTICE:"};
    line = bare(line);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (slice_take(&line, starts[i])) {
            return true;
        }
    }
    return false;
}

bool remarks_is_cut(struct slice line) {
    static const char *const starts[] = {"Processing [", "Running ["};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        size_t length = line.length < strlen(starts[i]) ? line.length : strlen(starts[i]);
        if (length && memcmp(line.data, starts[i], length) == 0) {
            return !find(line, "]...");
        }
    }
    return false;
}

static bool check_promise(const struct remarks *remarks, struct error *err) {
    return !remarks->promised ||
           FAIL(err, "the table that line %zu announces is missing, damaged, or not CSV",
                remarks->promised);
}

static bool read_report(struct remarks *remarks, struct slice line, size_t number,
                        struct error *err) {
    string_list timed = STRINGS("gpu_kern_sum", "gpu_mem_time_sum", "cuda_gpu_trace", "gpukernsum",
                                "gpumemtimesum", "gputrace");
    if (!check_promise(remarks, err)) {
        return false;
    }
    const char *script = find(line, "reports/");
    struct slice rest = script ? slice_from(line, (size_t)(script - line.data)) : slice_of("");
    const char *end = find(rest, ".py");
    remarks->report = (struct slice){rest.data, end ? (size_t)(end - rest.data) : 0};
    bool is_elsewhere = find(line, "] to [") || find(line, "SKIPPED");
    if (!is_elsewhere && text_has_any(remarks->report, timed)) {
        remarks->promised = number;
    }
    return true;
}

static bool read_trouble(struct remarks *remarks, struct slice line, struct error *err) {
    string_list failures =
        STRINGS("== Error:", "==ERROR==", "profiling skipped", "nvprof is not supported");
    string_list losses = STRINGS("invalid timestamps", "dropped", "are not recorded");
    int length = line.length < 500 ? (int)line.length : 500;
    if (find(line, "returned non-zero code") || find(line, "returned an error code")) {
        remarks->doubt = "the program failed under the profiler";
    } else if (find(line, "Application received signal")) {
        return FAIL(err, "the program crashed under the profiler: %.*s", length, line.data);
    } else if (text_has_any(line, failures)) {
        return FAIL(err, "the profiler failed: %.*s", length, line.data);
    } else if (text_has_any(line, STRINGS("Warning", "WARNING")) && text_has_any(line, losses)) {
        return FAIL(err, "the profiler dropped records: %.*s", length, line.data);
    }
    return true;
}

bool remarks_read(struct remarks *remarks, struct slice line, size_t number, struct error *err) {
    string_list no_table = STRINGS("SKIPPED:", "No kernels were", "Metric result", "Event result");
    line = bare(line);
    remarks->doubt = NULL;
    if (find(line, "Processing [") || find(line, "Running [")) {
        return read_report(remarks, line, number, err);
    }
    if (find(line, "NVPROF is profiling process")) {
        remarks->processes++;
    } else if (find(line, "== Profiling result")) {
        bool ok = check_promise(remarks, err);
        remarks->results++;
        remarks->promised = number;
        remarks->off_the_gpu = false;
        return ok;
    } else if (find(line, "== API calls") || find(line, "== NVTX result") ||
               find(line, "== OpenACC") || find(line, "== OpenMP")) {
        remarks->off_the_gpu = true;
    } else if (text_has_any(line, no_table)) {
        remarks->promised = 0;
    } else if (!find(line, "Profiling application:") && !find(line, "Connected to process")) {
        return read_trouble(remarks, line, err);
    }
    return true;
}

bool remarks_check(const struct remarks *remarks, struct error *err) {
    return check_promise(remarks, err) &&
           (remarks->results >= remarks->processes ||
            FAIL(err, "nvprof gives results for %zu of its %zu processes; the file is cut off",
                 remarks->results, remarks->processes));
}
