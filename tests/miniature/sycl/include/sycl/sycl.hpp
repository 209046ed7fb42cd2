// A runtime just large enough to have faults. Its kernels run through OpenCL.
#pragma once

#include <exception>

namespace sycl
{
class exception : public std::exception
{
  public:
    explicit exception(const char *text);
    const char *what() const noexcept override
    {
        return message;
    }

  private:
    char message[200];
};

struct range {
    int first, last;
};
range range_of(int count);

const char *device_name();

// Writes I to Out[I] on the device, in work-groups of a size (0: any).
void iota(int *out, int count, int group = 0);

// Each uses the selected devices in one context.
void build_for_all_devices();
void wait_for_barrier();
void create_sampler();
} // namespace sycl
