// Lists the devices in upstream's two forms. Any argument asks for that of --no-linear-ids.
#include "adapters.hpp"

#include <cstdio>

int main(int argc, char ** /*argv*/)
{
    Device devices[MOST_DEVICES];
    int count = list_devices(devices);
    for (int i = 0; i < count; i++) {
        const Device &device = devices[i];
        if (argc > 1)
            printf("[adapter(%d,%s):platform(0):device(0,cpu)]", i, device.backend);
        else
            printf("[%s:cpu][%s:0]", device.backend, device.backend);
        printf(" %s, %s 3.0 [%s]\n", device.platform, device.name, device.driver);
    }
}
