/* A stand-in for libcupti and the driver behind it, after the descriptions in CUPTI's headers. Like
 * the real one it takes one subscriber, gives buffers to the last client that registered, holds
 * records back until a flush, and writes the newest version of each record. */
#include "cupti_stand_in.h"

#include <stdlib.h>
#include <string.h>

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_record;
typedef CUpti_ActivityMemset4 fill_record;
#else
typedef CUpti_ActivityKernel5 kernel_record;
typedef CUpti_ActivityMemcpy copy_record;
typedef CUpti_ActivityMemcpyPtoP peer_record;
typedef CUpti_ActivityMemset fill_record;
#endif

union record {
    CUpti_Activity any;
    kernel_record kernel;
    copy_record copy;
    peer_record peer;
    fill_record fill;
};

static CUpti_CallbackFunc subscribed;
static bool calls_back;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
static uint8_t *current;
static size_t capacity, filled, lost;
static bool has_incomplete;

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = CUPTI_API_VERSION + (getenv("STAND_IN_IS_NEWER") ? 10000 : 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
    *str = result == CUPTI_SUCCESS ? "CUPTI_SUCCESS" : "CUPTI_ERROR";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    (void)userdata;
    if (subscribed) {
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    subscribed = callback;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
                              CUpti_CallbackDomain domain) {
    calls_back = enable && domain == CUPTI_CB_DOMAIN_DRIVER_API;
    return subscriber ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(uint32_t time) {
    return time ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    if (current && (!has_incomplete || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
        complete(NULL, 0, current, capacity, filled);
        current = NULL;
        filled = 0;
    }
    return complete ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId,
                                              size_t *dropped) {
    *dropped = context || streamId ? 0 : lost;
    lost -= *dropped;
    return CUPTI_SUCCESS;
}

void stand_in_call(const char *name) {
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {.functionName = name, .functionReturnValue = &result};
    for (int site = CUPTI_API_ENTER; calls_back && site <= CUPTI_API_EXIT; site++) {
        data.callbackSite = (CUpti_ApiCallbackSite)site;
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, 0, &data);
    }
}

static void add(union record record) {
    if (!request || !enabled[record.any.kind]) {
        return;
    }
    if (filled + sizeof record > capacity) {
        cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    }
    if (!current) {
        request(&current, &capacity, &(size_t){0});
    }
    memcpy(current + filled, &record, sizeof record);
    filled += sizeof record;
}

void stand_in_kernel(const char *name, uint64_t nanoseconds, bool in_graph) {
    uint64_t start = nanoseconds ? UINT64_C(1) << 60 : 0;
    has_incomplete |= !nanoseconds;
    add((union record){.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                  .start = start,
                                  .end = start + nanoseconds,
                                  .name = name,
                                  .graphNodeId = in_graph}});
}

void stand_in_copy(uint8_t kind, uint64_t nanoseconds) {
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) {
        add((union record){
            .peer = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .start = 1, .end = 1 + nanoseconds}});
    } else {
        add((union record){.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                    .copyKind = kind,
                                    .start = 1,
                                    .end = 1 + nanoseconds}});
    }
}

void stand_in_fill(uint64_t nanoseconds) {
    add((union record){
        .fill = {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .start = 1, .end = 1 + nanoseconds}});
}

void stand_in_lose(size_t records) {
    lost += records;
}
