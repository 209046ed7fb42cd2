#include "base/pattern.h"
#include "fetch/http.h"
#include "fetch/link.h"
#include "fuzz.h"
#include "log/log.h"

static void fuzz(const char *text, G_GNUC_UNUSED size_t length)
{
    g_autoptr(Link) link = link_parse(text, "https://hub.invalid", "https://api.hub.invalid");
    g_assert_true(!link || link->kind == LINK_PLAIN ||
                  (pattern_match(REPOSITORY_NAME, link->repository, NULL) &&
                   pattern_match("^\\w+$", link->id, NULL)));
    g_free(url_for_display(text));
}
