#include "runtime.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

sycl::exception::exception(const char *text)
{
    snprintf(message, sizeof message, "%s", text);
}

static void check(cl_int code)
{
    char text[200];
    const char *name = code == CL_INVALID_BINARY ? "INVALID_BINARY"
                       : code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE
                           ? "INVALID_WORK_GROUP_SIZE"
                           : "UNKNOWN";
    snprintf(text, sizeof text, "Native API failed. Native API returns: UR_RESULT_ERROR_%s", name);
    if (code != CL_SUCCESS)
        throw sycl::exception(text);
}

struct Context {
    Device devices[16];
    int count = list_devices(devices);
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;

    Context()
    {
        if (!count)
            throw sycl::exception("No device of requested type available.");
        context = clCreateContext(nullptr, 1, &devices[0].id, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, devices[0].id, 0, nullptr);
    }
};

// Compiling the one kernel takes PoCL longer than all else, so the tests keep it in one place.
static void share_compiled_kernels()
{
    const char *shared = getenv("POCL_MINIATURE_CACHE");
    if (shared && access(shared, W_OK) == 0)
        setenv("POCL_CACHE_DIR", shared, 1);
}

static Context &current()
{
    share_compiled_kernels();
    static Context context;
    return context;
}

const char *sycl::device_name()
{
    return current().devices[0].name;
}

static cl_program build_program()
{
    static unsigned char binary[1 << 22];
    const unsigned char *bytes = binary;
    const char *source =
        "kernel void iota(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
    char path[4096];
    snprintf(path, sizeof path, "%s/iota.bin",
             getenv("SYCL_CACHE_DIR") ? getenv("SYCL_CACHE_DIR") : ".");
    const char *persistent = getenv("SYCL_CACHE_PERSISTENT");
    bool caching = persistent && *persistent == '1';
    cl_int code = CL_SUCCESS;
    size_t size = 0;
    if (FILE *cached = caching ? fopen(path, "rb") : nullptr) {
        size = fread(binary, 1, 4, cached); // planted: reads only the start
        fclose(cached);
    }
    cl_program program =
        size ? clCreateProgramWithBinary(current().context, 1, &current().devices[0].id, &size,
                                         &bytes, nullptr, &code)
             : clCreateProgramWithSource(current().context, 1, &source, nullptr, &code);
    check(code);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    if (FILE *cached = caching ? fopen(path, "wb") : nullptr) {
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void *>(&bytes),
                         nullptr);
        fwrite(binary, 1, size, cached);
        fclose(cached);
    }
    return program;
}

void sycl::iota(int *out, int count, int group)
{
    range work = group ? range{0, count} : range_of(count);
    size_t size = work.last > work.first ? work.last - work.first : 1;
    size_t local = group;
    cl_kernel kernel = clCreateKernel(build_program(), "iota", nullptr);
    cl_mem buffer =
        clCreateBuffer(current().context, CL_MEM_COPY_HOST_PTR, count * sizeof *out, out, nullptr);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void *>(&buffer)));
    check(clEnqueueNDRangeKernel(current().queue, kernel, 1, nullptr, &size,
                                 group ? &local : nullptr, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(current().queue, buffer, CL_TRUE, 0, count * sizeof *out, out, 0,
                              nullptr, nullptr));
}

void sycl::build_for_all_devices()
{
    void *programs[16] = {malloc(64)};
    for (int i = 1; i < current().count; i++)
        programs[i] = programs[0]; // planted: shared, and freed for each
    for (int i = 0; i < current().count; i++) {
        void *volatile program = programs[i];
        free(program);
    }
}

void sycl::wait_for_barrier()
{
    cl_event event = nullptr;
    check(clEnqueueBarrierWithWaitList(current().queue, 0, nullptr, &event));
    count_create(EVENT);
    clRetainEvent(event); // the driver's own reference, which keeps the fault from crashing
    check(clWaitForEvents(1, &event));
    for (int i = 0; i < 2; i++) { // planted: once too often
        clReleaseEvent(event);
        count_destroy(EVENT);
    }
}

void sycl::create_sampler()
{
    clCreateSampler(current().context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, nullptr);
    count_create(SAMPLER); // planted: never released
}
