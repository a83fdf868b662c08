// Each case runs one small kernel. The context and the kernel are the process's, or each case's
// own.
#include "suite.hh"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cstdlib>
#include <memory>
#include <vector>

struct Device {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;

    Device() {
        const char *source =
            "kernel void scale(global int *v, int by) { v[get_global_id(0)] *= by; }";
        cl_platform_id platform = nullptr;
        cl_device_id device = nullptr;
        clGetPlatformIDs(1, &platform, nullptr);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, device, 0, nullptr);
        program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
        clBuildProgram(program, 1, &device, "", nullptr, nullptr);
        kernel = clCreateKernel(program, "scale", nullptr);
    }

    ~Device() {
        clReleaseKernel(kernel);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }
};

static std::unique_ptr<Device> device;

struct Scale : testing::TestWithParam<int> {
    static void SetUpTestSuite() {
        device.reset(manner_is("own") ? nullptr : new Device);
    }
    static void TearDownTestSuite() {
        device.reset();
    }
    void SetUp() override {
        device.reset(manner_is("own") ? new Device : device.release());
    }
};

TEST_P(Scale, Vector) {
    int by = GetParam();
    std::vector<int> values(256, 3);
    size_t count = values.size();
    size_t bytes = count * sizeof(int);
    cl_mem buffer =
        clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
    clSetKernelArg(device->kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(device->kernel, 1, sizeof by, &by);
    clEnqueueNDRangeKernel(device->queue, device->kernel, 1, nullptr, &count, nullptr, 0, nullptr,
                           nullptr);
    clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                        nullptr);
    clReleaseMemObject(buffer);
    if (manner_is("faulty") && by == 170) {
        abort();
    }
    EXPECT_EQ(values.back(), manner_is("faulty") && by % 100 == 40 ? -1 : 3 * by);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Scale, testing::Range(0, CASES));
