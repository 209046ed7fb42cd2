#include "runtime.hpp"

#include <cstdio>
#include <cstring>

int main(int argc, char ** /*argv*/)
{
    Device devices[16];
    int count = list_devices(devices);
    for (int i = 0, index = 0; i < count; i++, index++) {
        const Device &device = devices[i];
        if (i && strcmp(device.backend, devices[i - 1].backend) != 0)
            index = 0;
        printf("[%s:%s][%s:%d] %s, %s 3.0 [%s]\n", device.backend, device.type, device.backend,
               index, device.platform, device.name, device.driver);
    }
    if (argc > 1)
        printf("\nPlatforms: %d\n", count);
    for (int i = 0; argc > 1 && i < count; i++) {
        const Device &device = devices[i];
        printf("Platform [#%d]:\n    Name     : %s\n    Devices  : 1\n        Device [#0]:\n",
               i + 1, device.platform);
        printf("        Type              : %s\n        Name              : %s\n", device.type,
               device.name);
        printf("        Driver            : %s\n        Architecture: %s\n", device.driver,
               device.architecture);
    }
}
