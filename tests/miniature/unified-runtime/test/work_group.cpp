// Runs a work-group of 2048 on the first OpenCL device, which some devices refuse.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cassert>

int main()
{
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const char *source = "kernel void idle() {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "idle", nullptr);
    assert(kernel);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    size_t size = 2048;
    cl_int launched =
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, &size, 0, nullptr, nullptr);
    assert(launched == CL_SUCCESS);
    return clFinish(queue);
}
