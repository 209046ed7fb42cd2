// The devices of the adapters that were built, less those that ONEAPI_DEVICE_SELECTOR hides.
#pragma once

constexpr int MOST_DEVICES = 4;

struct Device {
    const char *backend, *backend_id;
    char platform[200], name[200], driver[200];
};

int list_devices(Device *devices);
