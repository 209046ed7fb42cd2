/* The console shows notes and progress, and asks questions. It uses only standard error. */
#include "base/interrupt.h"
#include "base/ui.h"
#include "cli/cli.h"

#include <unistd.h>

#define QUIET_SECONDS 1.0
#define TERMINAL_PERIOD 0.2
#define LOG_PERIOD 30.0

static struct {
    bool on_terminal;
    bool showing;
    double started, shown;
    double first_done;
} progress;

static void clear_progress(void)
{
    if (progress.showing)
        output_status_line("");
    progress.showing = false;
}

static void note(const char *text)
{
    clear_progress();
    output(stderr, "cirepro: %s\n", text);
}

static char *describe_progress(const char *label, double done, double total, double elapsed)
{
    g_autofree char *so_far = text_duration(elapsed);
    if (total <= 0 || done <= progress.first_done)
        return g_strdup_printf("%s: %s", label, so_far);
    g_autofree char *left = text_duration(elapsed * (total - done) / (done - progress.first_done));
    return g_strdup_printf("%s: %.0f%% after %s, about %s left", label, 100 * done / total, so_far,
                           left);
}

static void show_progress(const char *label, double done, double total)
{
    double now = clock_seconds();
    if (!label) {
        clear_progress();
        progress.started = 0;
        return;
    }
    if (progress.started <= 0) {
        progress.started = progress.shown = now;
        progress.first_done = done;
    }
    double period = progress.on_terminal ? TERMINAL_PERIOD : LOG_PERIOD;
    if (now - progress.started < QUIET_SECONDS || now - progress.shown < period)
        return;
    progress.shown = now;
    g_autofree char *text = describe_progress(label, done, total, now - progress.started);
    if (progress.on_terminal)
        output_status_line(text);
    else
        note(text);
    progress.showing = progress.on_terminal;
}

static char *ask(const char *question)
{
    char line[256];
    clear_progress();
    output(stderr, "%s", question);
    if (!fgets(line, sizeof line, stdin))
        return g_strdup("");
    return g_strstrip(g_strdup(line));
}

void console_install(void)
{
    progress.on_terminal = isatty(STDERR_FILENO) && !text_equal(g_getenv("TERM"), "dumb");
    Ui callbacks = {.note = note, .progress = show_progress};
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO))
        callbacks.ask = ask;
    ui_install(&callbacks);
}
