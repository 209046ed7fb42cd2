#include "output/lit_transcript.h"

#include "base/pattern.h"
#include "base/text.h"

#define RUN_MARK "RUN: at line "
#define CHECKER "(?:\\S*\\bnot\"? +)?(?:\\S*[/\\\\\"])?(?:(?i:filecheck)|[ef]?grep|diff|cmp)\\b"

typedef enum { FORMAT_UNKNOWN, FORMAT_CURRENT, FORMAT_OLD, FORMAT_EXTERNAL } Format;

typedef struct {
    LitTranscript transcript;
    bool keeps_all_output;
    Format format;     /* The first marker fixes it, so a test cannot print another format's. */
    GPtrArray *script; /* Old formats list every RunLine first. */
    gint64 number;     /* of the line that the latest marker gave */
    bool in_script, in_stderr, in_filecheck, expects_run_line;
    size_t shared_bytes; /* of output that belongs to no RUN line in particular */
    guint shared_lines;
} TranscriptReader;

static void run_line_free(void *line)
{
    g_free(((RunLine *)line)->text);
    g_free(line);
}

static void add_run_line(GPtrArray *lines, const char *text, gint64 number)
{
    RunLine *line = g_new(RunLine, 1);
    *line = (RunLine){g_strdup(text), MAX(number, 0)};
    g_ptr_array_add(lines, line);
}

void lit_transcript_clear(LitTranscript *transcript)
{
    g_ptr_array_unref(transcript->ran);
    g_string_free(transcript->executed, TRUE);
    g_clear_pointer(&transcript->output, excerpt_free);
    g_free(transcript->exit_code);
    g_free(transcript->program_code);
    g_free(transcript->ignored_code);
}

const RunLine *lit_transcript_last_line(const LitTranscript *transcript)
{
    if (!transcript->ran->len)
        return NULL;
    return transcript->ran->pdata[transcript->ran->len - 1];
}

bool lit_transcript_ends_in_check(const LitTranscript *transcript)
{
    const RunLine *last = lit_transcript_last_line(transcript);
    if (!last)
        return false;
    g_autofree char *unquoted =
        pattern_replace("(?<= )(?:'[^']*'|\"[^\"]*[ ;][^\"]*\")", last->text, "_");
    return pattern_match("(?:;|\\|\\| *(?:true|:) *&&) *(?:cat [^;|]*\\| *)?" CHECKER "[^;]*$",
                         unquoted, NULL);
}

static void start_run_line(TranscriptReader *reader, const char *text)
{
    LitTranscript *transcript = &reader->transcript;
    add_run_line(transcript->ran, text, reader->number);
    g_string_truncate(transcript->executed, 0);
    g_clear_pointer(&transcript->program_code, g_free);
    g_clear_pointer(&transcript->ignored_code, g_free);
    transcript->judged_from = 0;
    transcript->programs = 0;
    if (reader->keeps_all_output)
        return;
    g_string_truncate(transcript->output->text, reader->shared_bytes);
    g_array_set_size(transcript->output->numbers, reader->shared_lines);
}

static void start_scripted_line(TranscriptReader *reader)
{
    guint index = reader->transcript.ran->len;
    if (!reader->script->len)
        start_run_line(reader, "");
    else if (index < reader->script->len)
        start_run_line(reader, ((RunLine *)reader->script->pdata[index])->text);
}

static void ignore_failure_so_far(LitTranscript *transcript)
{
    if (text_equal(transcript->exit_code, transcript->program_code))
        g_clear_pointer(&transcript->exit_code, g_free);
    text_set_if_unknown(&transcript->ignored_code, transcript->program_code);
    g_clear_pointer(&transcript->program_code, g_free);
    transcript->judged_from = transcript->output->text->len;
}

static void start_program(TranscriptReader *reader, const char *command)
{
    if (reader->transcript.program_code && pattern_match("^" CHECKER, command, NULL) &&
        lit_transcript_ends_in_check(&reader->transcript))
        ignore_failure_so_far(&reader->transcript);
    GString *executed = reader->transcript.executed;
    if (executed->len)
        g_string_append(executed, " | ");
    g_string_append(executed, command);
    reader->transcript.programs++;
    reader->in_filecheck = pattern_match("^\\S*(?i:filecheck)", command, NULL);
}

static bool read_current_marker(TranscriptReader *reader, const char *text)
{
    const char *command = text_after(text, "# executed command: ");
    if (command) {
        start_program(reader, command);
        return true;
    }
    if (!text_after(text, "# RUN: at line"))
        return false;
    start_run_line(reader, "");
    reader->expects_run_line = !strstr(text, "has no command");
    return true;
}

static bool read_old_marker(TranscriptReader *reader, const char *text)
{
    if (text_after(text, "$ \":\" \"RUN: at line"))
        start_scripted_line(reader);
    else if (text_after(text, "$ \""))
        start_program(reader, text_after(text, "$ "));
    else
        return false;
    return true;
}

static bool read_external_marker(TranscriptReader *reader, const char *text)
{
    if (text_after(text, "+ : 'RUN: at line")) {
        start_scripted_line(reader);
        return true;
    }
    if (reader->in_stderr && strstr(text, RUN_MARK)) {
        g_autofree char *command =
            pattern_capture("^(?|RUN: at line \\d+: (.*)|(.*) # RUN: at line \\d+$)", text);
        if (command) {
            start_run_line(reader, command);
            return true;
        }
    }
    /* The shell traces every command. */
    return reader->format == FORMAT_EXTERNAL && text_after(text, "+ ");
}

static bool read_marker(TranscriptReader *reader, const char *text)
{
    static bool (*const readers[])(TranscriptReader *, const char *) = {
        [FORMAT_CURRENT] = read_current_marker,
        [FORMAT_OLD] = read_old_marker,
        [FORMAT_EXTERNAL] = read_external_marker,
    };
    const char *mark = strstr(text, RUN_MARK);
    if (mark)
        reader->number = g_ascii_strtoll(mark + strlen(RUN_MARK), NULL, 10);
    if (reader->format != FORMAT_UNKNOWN)
        return readers[reader->format](reader, text);
    for (Format format = FORMAT_CURRENT; format <= FORMAT_EXTERNAL; format++) {
        if (readers[format](reader, text)) {
            reader->format = format;
            return true;
        }
    }
    return false;
}

static bool read_status(TranscriptReader *reader, const char *text)
{
    LitTranscript *transcript = &reader->transcript;
    const char *code = text_after(text, "Exit Code: ");
    if (code && reader->format == FORMAT_UNKNOWN) {
        text_set(&transcript->exit_code, code);
        return true;
    }
    code = text_after(text_or(text_after(text, "# "), text),
                      "error: command failed with exit status: ");
    if (code) {
        text_set_if_unknown(&transcript->exit_code, code);
        if (!reader->in_filecheck)
            text_set(&transcript->program_code, code);
        return true;
    }
    const char *seconds =
        text_after(text_or(text_after(text, "Timeout: "), text), "Reached timeout of ");
    if (seconds)
        transcript->timeout = g_ascii_strtoll(seconds, NULL, 10);
    return seconds;
}

static bool read_layout(TranscriptReader *reader, const char *text)
{
    static const char decoration[] =
        "^(?:# )?(?:[.`]--|note: command had|error: command reached|command (?:output|stderr):)";
    Match match;
    if (text_equal(text, "Script:") && reader->format == FORMAT_UNKNOWN) {
        reader->in_script = true;
    } else if (text_after(text, "Command Output (")) {
        reader->in_script = false;
        reader->in_stderr = strstr(text, "stderr");
        if (reader->format == FORMAT_UNKNOWN) {
            reader->shared_bytes = reader->transcript.output->text->len;
            reader->shared_lines = reader->transcript.output->numbers->len;
        }
    } else if (reader->in_script && pattern_match("^: 'RUN: at line \\d+'; *", text, &match)) {
        add_run_line(reader->script, match_rest(&match), reader->number);
    } else {
        return text_equal(text, "--") || pattern_match(decoration, text, NULL);
    }
    return true;
}

static void read_line(const Line *line, void *data)
{
    TranscriptReader *reader = data;
    LitTranscript *transcript = &reader->transcript;
    const char *text = line->text;
    if (reader->expects_run_line && *text) {
        reader->expects_run_line = false;
        if (*text != '#') {
            RunLine *started = transcript->ran->pdata[transcript->ran->len - 1];
            text_set(&started->text, text);
            return;
        }
    }
    const char *quoted = text_after(text, "# |");
    if (quoted) {
        excerpt_add(transcript->output, quoted + strspn(quoted, " \t"), line->number);
        return;
    }
    if (read_marker(reader, text) || read_status(reader, text) || read_layout(reader, text))
        return;
    excerpt_add(transcript->output, text, line->number);
}

static LitTranscript read_block(const Excerpt *block, bool keeps_all_output)
{
    g_autoptr(GPtrArray) script = g_ptr_array_new_with_free_func(run_line_free);
    TranscriptReader reader = {.transcript = {.ran = g_ptr_array_new_with_free_func(run_line_free),
                                              .executed = g_string_new(NULL),
                                              .output = excerpt_new()},
                               .keeps_all_output = keeps_all_output,
                               .script = script};
    excerpt_each(block, read_line, &reader);

    /* An old external shell does not trace, so only a pass or a lone line shows what ran. */
    bool all_ran = script->len == 1 || text_equal(reader.transcript.exit_code, "0");
    if (!reader.transcript.ran->len && all_ran)
        ARRAY_EACH (RunLine, line, script)
            add_run_line(reader.transcript.ran, line->text, line->number);
    return reader.transcript;
}

LitTranscript lit_transcript_read(const Excerpt *block)
{
    return read_block(block, false);
}

Excerpt *lit_transcript_printed(const char *text)
{
    g_autoptr(Excerpt) block = excerpt_from_text(text, strlen(text));
    g_auto(LitTranscript) transcript = read_block(block, true);
    return g_steal_pointer(&transcript.output);
}
