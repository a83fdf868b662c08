/* What a probe leaves for tare: a file for each process, mapped into it, so that whatever was
 * counted is there however the process ends. It holds sums, and so does not grow with the launches.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/** Names the folder for the files. Without it a probe does nothing. */
#define JOURNAL_VARIABLE "TARE_GPU_FOLDER"
#define JOURNAL_PREFIX "journal-"
#define JOURNAL_MAGIC UINT64_C(0x3175706765726174)

enum {
    JOURNAL_MOST_BYTES = 64 << 20
};

struct journal_sum {
    _Atomic uint64_t calls;
    _Atomic uint64_t nanoseconds;
};

struct journal_head {
    _Atomic uint64_t magic; /**< Written last. */
    char probe[24];
    char problem[400];          /**< Why the sums cannot be trusted; or empty. */
    _Atomic uint64_t used;      /**< Bytes: this, and the kernels that follow it. */
    _Atomic int64_t awaited;    /**< Commands that were enqueued, less those that were reported. */
    _Atomic uint64_t dropped;   /**< Commands that were reported without a time. */
    _Atomic uint64_t unflushed; /**< Not 0 while the driver may be holding records back. */
    struct journal_sum device_memory;
    struct journal_sum host_copies;
};

struct journal_kernel {
    struct journal_sum sum;
    uint64_t size; /**< With the name, its NUL and padding to 8 bytes. */
    char name[];
};

/* Of exit_recorder.c: the mark in a tool's words, and how the names of its files start. */
#define RECORDER_TAG "{rank}"
#define RECORDER_SAID "said-"
#define RECORDER_ENDING "ending-"
