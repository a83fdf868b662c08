/* Work in proportion to the first argument, for regressions.py. With OPENCL, a kernel does it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char *SOURCE = "kernel void spin(global ulong *out, ulong steps) {"
                            "    ulong x = 1 + get_global_id(0);"
                            "    while (steps--) { x ^= x << 13; x ^= x >> 7; x ^= x << 17; }"
                            "    out[get_global_id(0)] = x;"
                            "}";

/* A call that fails makes those after it fail, and the result stays 0. */
static uint64_t spin(uint64_t steps) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "spin", NULL);
    size_t items = 1;
    uint64_t state = 0;
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof state, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 1, sizeof steps, &steps);
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) == CL_SUCCESS) {
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof state, &state, 0, NULL, NULL);
    }
    return state;
}
#else
static uint64_t spin(uint64_t steps) {
    uint64_t state = 1;
    while (steps--) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}
#endif

int main(int count, char **arguments) {
    if (count != 2 || spin(strtoull(arguments[1], NULL, 10)) == 0) {
        fputs("spin STEPS: the work was not done\n", stderr);
        return 1;
    }
    return 0;
}
