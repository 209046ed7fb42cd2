#include "device/selector.h"
#include "device/sycl_ls.h"
#include "fuzz.h"

static void fuzz(const char *text, G_GNUC_UNUSED size_t length)
{
    g_autoptr(Device) wanted = device_new();
    selector_read(text, wanted, NULL);
    g_autofree char *selector = text_first_line(text);
    g_autoptr(GPtrArray) devices = sycl_ls_parse(text);
    selector_label(devices);
    selector_choose(devices, wanted, selector_check(selector, NULL) ? selector : NULL);
}
