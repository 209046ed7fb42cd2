/* The one parser of sycl-ls, plain or --verbose, from 2021 on. It does no I/O. */
#pragma once

#include "device/device.h"

typedef struct {
    GPtrArray *devices; /* LocalDevices; a listing printed twice adds none */
    GPtrArray *listing; /* borrowed: the devices of the current listing, in order */
    guint described;    /* how many of those have had their verbose block */
    bool verbose;
    bool after_device_line;
    char *platform;
    Device *current; /* borrowed: the device whose block is being read */
} SyclLs;

SyclLs *sycl_ls_new(void);
void sycl_ls_free(SyclLs *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyclLs, sycl_ls_free)

/* Takes a line without its indentation; true when it was part of a listing. */
bool sycl_ls_feed(SyclLs *reader, const char *line);

/* Returns the LocalDevices of a whole listing. */
GPtrArray *sycl_ls_parse(const char *output);
