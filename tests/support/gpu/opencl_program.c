/* An OpenCL program for the tests and the benchmark of the probe.
 *
 * Usage: opencl_program MANNER [LAUNCHES [ROUNDS [BATCHES]]]
 *
 * Each process prints its own sums of its events' times: "own KERNELS DEVICE HOST", in ns. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BYTES = 1 << 16
};

static const char *source = "kernel void spin(global float *x, int rounds) {\n"
                            "    float y = x[0];\n"
                            "    for (int i = 0; i < rounds; i++) y = y * 0.999f + 1;\n"
                            "    x[0] = y;\n"
                            "}\n";

static cl_context context;
static cl_device_id device;
static cl_kernel kernel;
static cl_mem buffers[2];
static long launches = 10;
static _Atomic unsigned long kernel_time, device_time, host_time;

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cl_int status = (call);                                                                    \
        if (status != CL_SUCCESS) {                                                                \
            printf("%s gave %d\n", #call, status);                                                 \
            exit(9);                                                                               \
        }                                                                                          \
    } while (0)

static void prepare(cl_int rounds) {
    cl_platform_id platform = NULL;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "spin", NULL);
    static float zeros[BYTES / sizeof(float)];
    for (int i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, zeros, NULL);
    }
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]));
    CHECK(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
}

static cl_command_queue make_queue(cl_queue_properties bits) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, bits, 0};
    return clCreateCommandQueueWithProperties(context, device, bits ? properties : NULL, NULL);
}

static void launch(cl_command_queue queue, const cl_event *after, cl_event *event) {
    size_t one = 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, after != NULL, after, event));
}

static unsigned long time_of(cl_event event) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    CHECK(clWaitForEvents(1, &event));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(event));
    return end - start;
}

static void move_memory(cl_command_queue queue) {
    char host[256] = {0};
    cl_event event = NULL;
    CHECK(clEnqueueFillBuffer(queue, buffers[1], host, 4, 0, BYTES, 0, NULL, &event));
    device_time += time_of(event);
    CHECK(clEnqueueCopyBuffer(queue, buffers[0], buffers[1], 0, 0, BYTES, 0, NULL, &event));
    device_time += time_of(event);
    CHECK(clEnqueueWriteBuffer(queue, buffers[1], CL_FALSE, 0, sizeof host, host, 0, NULL, &event));
    host_time += time_of(event);
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    if (shared) {
        CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, sizeof host, 0, NULL, &event));
        host_time += time_of(event);
        CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 512, shared, 256, 0, NULL, &event));
        device_time += time_of(event);
        clSVMFree(context, shared);
    }
}

static void *work(void *out_of_order) {
    cl_command_queue queue = make_queue(
        CL_QUEUE_PROFILING_ENABLE | (out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
    cl_event *events = calloc((size_t)launches, sizeof(cl_event));
    for (long i = 0; i < launches; i++) {
        launch(queue, NULL, &events[i]);
    }
    for (long i = 0; i < launches; i++) {
        kernel_time += time_of(events[i]);
    }
    free(events);
    move_memory(queue);
    return NULL;
}

static void work_in_threads(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, &launches);
    work(NULL);
    pthread_join(thread, NULL);
    /* A child that inherits all this must not count it again. */
    if (fork() == 0) {
        _exit(0);
    }
    wait(NULL);
}

static void tell_queue(cl_command_queue queue) {
    cl_queue_properties values[8] = {0};
    size_t size = 0;
    cl_event event = NULL;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof *values, values, NULL));
    printf("properties %lu\n", (unsigned long)values[0]);
    cl_int found =
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof values, values, &size);
    printf("array %d %zu %lu\n", found, size, (unsigned long)values[1]);
    launch(queue, NULL, &event);
    CHECK(clFinish(queue));
    printf("profiling %d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, values, NULL));
    printf("error %d\n", clEnqueueNDRangeKernel(queue, kernel, 0, NULL, NULL, NULL, 0, NULL, NULL));
    printf("next descriptor %d\n", dup(0));
}

/** Returns whether the driver has command buffers. That it refuses this one makes no difference. */
static bool enqueue_command_buffer(void) {
    cl_platform_id platform = NULL;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    void *function =
        clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
    return function && ((cl_int(*)(cl_uint, void *, void *, cl_uint, void *, void *))function)(
                           0, NULL, NULL, 0, NULL, NULL) != CL_SUCCESS;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/** Prints the seconds that each batch of launches takes, with a wait after each launch or not. */
static void race(bool waits, long batches) {
    cl_command_queue queue = make_queue(0);
    launch(queue, NULL, NULL);
    CHECK(clFinish(queue));
    while (batches--) {
        double start = now();
        for (long i = 1; i <= launches; i++) {
            launch(queue, NULL, NULL);
            CHECK(waits || i == launches ? clFinish(queue) : CL_SUCCESS);
        }
        printf("%.9f\n", now() - start);
    }
}

int main(int count, char **arguments) {
    const char *manner = arguments[1];
    launches = count > 2 ? strtol(arguments[2], NULL, 10) : launches;
    setvbuf(stdout, NULL, _IOLBF, 0);
    pid_t child = strcmp(manner, "crowd") == 0 ? fork() : -1;
    prepare(count > 3 ? (cl_int)strtol(arguments[3], NULL, 10) : 100);
    if (strcmp(manner, "look") == 0) {
        tell_queue(make_queue(0));
        tell_queue(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        tell_queue(make_queue(CL_QUEUE_PROFILING_ENABLE));
    } else if (strcmp(manner, "stuck") == 0) {
        cl_event never = clCreateUserEvent(context, NULL);
        work(NULL);
        launch(make_queue(0), &never, NULL);
    } else if (strcmp(manner, "buffer") == 0) {
        work(NULL);
        puts(enqueue_command_buffer() ? "enqueued" : "no command buffers");
    } else if (strcmp(manner, "queued") == 0 || strcmp(manner, "waited") == 0) {
        race(manner[0] == 'w', count > 4 ? strtol(arguments[4], NULL, 10) : 1);
    } else if (strcmp(manner, "idle") != 0) {
        work_in_threads();
        printf("own %lu %lu %lu\n", kernel_time, device_time, host_time);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
    if (strcmp(manner, "crash") == 0) {
        abort();
    }
    _exit(0);
}
