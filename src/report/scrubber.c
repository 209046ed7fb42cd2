#include "report/scrubber.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/factor.h"
#include "result/result.h"

#include <stdlib.h>

#define SETTING "^(?:--[\\w-]+=)*(?:[\\w.-]|:(?=[A-Z]+=))+="
#define SECRET_NAME                                                                                \
    "(?:(?:token|secret|passw|passphrase|credential|api_?key|authorization)[\\w:-]*|"              \
    "(?:(?<![a-z])|(?<=-D))(?:key|pass|pwd|pat|auth|cookie|sig|signature)(?:[_:][\\w:]*)?)"

/* In a setting: its whole value, a field of a connection string or an address, or a header's. */
#define SECRET_VALUE                                                                               \
    "(?i)(?|^(?:--[\\w-]+=)*[\\w.-]*?" SECRET_NAME "=((?s).*)|"                                    \
    "[=;&?, ][\\w.-]*?" SECRET_NAME                                                                \
    "(?:=|: *(?!Bearer |Basic ))([^;&\\s]+)|\\b(?:Bearer|Basic) +(\\S+))"
#define SECRET_SHAPE "\\b(?:gh[pousr]|github_pat)_\\w{20,}|(?<=://)[^/\\s:@]+:[^/\\s@]+(?=@)"

/* These would only be found in innocent text. */
#define NO_SECRET "(?i)^(?:.{0,3}|true|false|none|unset|/.*)$"
#define NOBODYS_NAME "(?i)^(?:.?|root|user|runner|admin|test|build|ubuntu|nobody|unknown)$"

typedef enum {
    HIDDEN_DIRECTORY,
    HIDDEN_TEXT, /* so unusual that it is hidden wherever it stands */
    HIDDEN_WORD, /* hidden only as a whole word, and only if CI did not use it */
    SPARED_WORD, /* a word that CI did use */
} HiddenKind;

typedef struct {
    HiddenKind kind;
    char *text, *replacement;
} Hidden;

struct Scrubber {
    GPtrArray *hidden;
    guint secrets;    /* how many are numbered so far */
    GString *ci_text; /* what CI's logs showed, less absolute paths */
    bool has_news;    /* The words have not been looked up in ci_text since either grew. */
};

static void hidden_free(void *data)
{
    Hidden *hidden = data;
    g_free(hidden->text);
    g_free(hidden->replacement);
    g_free(hidden);
}

static bool hide(Scrubber *scrubber, HiddenKind kind, const char *text, const char *replacement)
{
    ARRAY_EACH (Hidden, known, scrubber->hidden)
        if (text_equal(known->text, text))
            return false;
    Hidden hidden = {kind, g_strdup(text), g_strdup(replacement)};
    g_ptr_array_add(scrubber->hidden, g_memdup2(&hidden, sizeof hidden));
    scrubber->has_news = true;
    return true;
}

void scrubber_hide_directory(Scrubber *scrubber, const char *directory, const char *replacement)
{
    g_autofree char *plain = g_canonicalize_filename(directory, NULL);
    g_autofree char *real = realpath(plain, NULL);
    STRV_EACH (spelling, WORDS(plain, real))
        if (!text_equal(*spelling, "/"))
            hide(scrubber, HIDDEN_DIRECTORY, *spelling, replacement);
}

static void hide_name(Scrubber *scrubber, const char *name)
{
    if (name && !pattern_match(NOBODYS_NAME, name, NULL))
        hide(scrubber, HIDDEN_WORD, name, "USER");
}

static GStrv secrets_in(const char *setting)
{
    GStrv secrets = NULL;
    Match match;
    if (!pattern_match(SETTING, setting, NULL))
        return NULL;
    for (const char *rest = setting; pattern_match(SECRET_VALUE, rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *value = match_group(&match, 1);
        if (!pattern_match(NO_SECRET, value, NULL))
            strv_add(&secrets, value);
    }
    return secrets;
}

/* Secrets are numbered, so that the cells of a matrix that varies one stay apart. */
static void hide_value(Scrubber *scrubber, const char *value)
{
    bool is_wordlike = pattern_match("^(?:.{0,7}|[a-z]{0,12})$", value, NULL);
    g_autofree char *replacement = g_strdup_printf("[secret %u]", scrubber->secrets + 1);
    if (hide(scrubber, is_wordlike ? HIDDEN_WORD : HIDDEN_TEXT, value, replacement))
        scrubber->secrets++;
}

static bool hide_secret(Scrubber *scrubber, const char *setting)
{
    g_auto(GStrv) secrets = secrets_in(setting);
    STRV_EACH (secret, secrets) {
        hide_value(scrubber, *secret);
        /* A test may print the token without its scheme. */
        g_autofree char *token = pattern_capture("^(?:Bearer|Basic) +(.{4,})", *secret);
        if (token)
            hide_value(scrubber, token);
    }
    return secrets != NULL;
}

static void hide_home(Scrubber *scrubber, const char *home)
{
    if (!home)
        return;
    scrubber_hide_directory(scrubber, home, "~");
    if (pattern_match("/home/", home, NULL))
        hide_name(scrubber, text_basename(home));
}

Scrubber *scrubber_new(void)
{
    Scrubber *scrubber = g_new0(Scrubber, 1);
    scrubber->hidden = g_ptr_array_new_with_free_func(hidden_free);
    scrubber->ci_text = g_string_new(NULL);
    hide_home(scrubber, g_get_home_dir());
    g_autofree char *cache = cache_path("");
    g_autofree char *state = state_path("");
    scrubber_hide_directory(scrubber, cache, "~/.cache/cirepro");
    scrubber_hide_directory(scrubber, state, "~/.local/state/cirepro");
    hide_name(scrubber, g_get_user_name());
    hide_name(scrubber, g_get_real_name());
    hide_name(scrubber, g_getenv("USER"));
    hide_name(scrubber, g_getenv("LOGNAME"));
    g_auto(GStrv) environment = g_get_environ();
    STRV_EACH (setting, environment)
        hide_secret(scrubber, *setting);
    return scrubber;
}

void scrubber_free(Scrubber *scrubber)
{
    g_ptr_array_unref(scrubber->hidden);
    g_string_free(scrubber->ci_text, TRUE);
    g_free(scrubber);
}

bool scrubber_is_secret(const char *setting)
{
    g_auto(GStrv) secrets = secrets_in(setting);
    return secrets || pattern_match(SECRET_SHAPE, setting, NULL);
}

static void learn_factor(Scrubber *scrubber, const char *factor, const char *value)
{
    g_autofree char *setting = g_strconcat(text_or(factor, ""), "=", value, NULL);
    hide_secret(scrubber, setting);
}

static void learn_user(Scrubber *scrubber, const Result *result)
{
    g_autofree char *home = pattern_capture("^(.+)/\\.local/state/cirepro/", result->directory);
    if (!home)
        home = pattern_capture("^(.*?/home/[^/]+)/", result->directory);
    hide_home(scrubber, home);
    g_autofree char *login = pattern_capture("([^@/]+)@", map_get(result->factors, "host"));
    hide_name(scrubber, login);
    STRV_EACH (word, result->typed)
        if (strv_has(WORDS("--source", "--build"), *word) && text_after(word[1], "/") &&
            !path_is_within(word[1], text_or(home, g_get_home_dir())))
            scrubber_hide_directory(scrubber, word[1],
                                    text_equal(*word, "--build") ? "BUILD" : "CLONE");
}

static void learn_text(Scrubber *scrubber, const char *text, bool is_cis)
{
    if (!hide_secret(scrubber, text) && text && is_cis) {
        /* A log that was made by hand has its maker's paths, and no signature keeps those. */
        g_autofree char *words = pattern_replace("(?<![\\w.:/}])(?:-[IL])?/[^\\s'\"]*/", text, " ");
        g_string_append_printf(scrubber->ci_text, "%s\n", words);
        scrubber->has_news = true;
    }
}

static void learn(Scrubber *scrubber, const Schema *schema, const void *object, bool is_cis)
{
    if (schema == &result_schema)
        learn_user(scrubber, object);
    else if (schema == &difference_schema)
        learn_factor(scrubber, ((const Difference *)object)->factor,
                     ((const Difference *)object)->local);
    else if (schema == &setting_schema)
        learn_factor(scrubber, ((const Setting *)object)->factor, ((const Setting *)object)->value);

    FIELDS_EACH (field, schema) {
        const void *member = (const char *)object + field->offset;
        bool from_ci =
            is_cis ||
            strv_has(WORDS("test", "expected", "failure", "job", "url", "origin", "repository"),
                     field->name) ||
            (schema == &recipe_schema && !text_equal(field->name, "overrides"));
        if (field->type == FIELD_TEXT) {
            learn_text(scrubber, *(char *const *)member, from_ci);
        } else if (field->type == FIELD_WORDS || field->type == FIELD_MAP) {
            STRV_EACH (word, *(const GStrv *)member)
                learn_text(scrubber, *word, from_ci);
        } else if (field->type == FIELD_OBJECT) {
            learn(scrubber, field->schema, member, from_ci);
        } else if (field->type == FIELD_LIST) {
            ARRAY_EACH (void, item, *(GPtrArray *const *)member)
                learn(scrubber, field->schema, item, from_ci);
        }
    }
}

void scrubber_learn(Scrubber *scrubber, const Schema *schema, const void *object)
{
    if (object)
        learn(scrubber, schema, object, false);
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* `at` points into the text. */
static bool stands_at(const Hidden *hidden, const char *text, const char *at)
{
    const char *rest = text_after(at, hidden->text);
    if (!rest)
        return false;
    const char *before = at > text ? at - 1 : " ";
    switch (hidden->kind) {
    case HIDDEN_DIRECTORY:
        /* A name as short as /root may well be a part of some other path. */
        if (!strchr(hidden->text + 1, '/') && g_ascii_islower(*before))
            return false;
        return !is_word_character(*rest);
    case HIDDEN_WORD:
        return !is_word_character(*before) && !is_word_character(*rest);
    default:
        return hidden->kind == HIDDEN_TEXT;
    }
}

static int longer_first(const void *a, const void *b)
{
    return (int)strlen((*(Hidden *const *)b)->text) - (int)strlen((*(Hidden *const *)a)->text);
}

static void settle(Scrubber *scrubber)
{
    const char *ci_text = scrubber->ci_text->str;
    ARRAY_EACH (Hidden, hidden, scrubber->hidden) {
        const char *at = ci_text;
        while (hidden->kind == HIDDEN_WORD && (at = strstr(at, hidden->text)))
            if (stands_at(hidden, ci_text, at++))
                hidden->kind = SPARED_WORD;
    }
    g_ptr_array_sort(scrubber->hidden, longer_first);
    scrubber->has_news = false;
}

static const Hidden *hidden_at(const Scrubber *scrubber, const char *text, const char *at)
{
    ARRAY_EACH (Hidden, hidden, scrubber->hidden)
        if (stands_at(hidden, text, at))
            return hidden;
    return NULL;
}

char *scrubber_text(Scrubber *scrubber, const char *text)
{
    if (!text)
        return NULL;
    if (scrubber->has_news)
        settle(scrubber);
    g_autoptr(GString) clean = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const Hidden *hidden = hidden_at(scrubber, text, at);
        if (hidden) {
            g_string_append(clean, hidden->replacement);
            at += strlen(hidden->text);
        } else {
            g_string_append_c(clean, *at++);
        }
    }
    return pattern_replace(SECRET_SHAPE, clean->str, "[secret]");
}

static void scrub(Scrubber *scrubber, const Schema *schema, void *object)
{
    FIELDS_EACH (field, schema) {
        void *member = (char *)object + field->offset;
        if (field->type == FIELD_TEXT) {
            text_take(member, scrubber_text(scrubber, *(char **)member));
        } else if (field->type == FIELD_WORDS || field->type == FIELD_MAP) {
            for (char **word = *(GStrv *)member; word && *word; word++)
                text_take(word, scrubber_text(scrubber, *word));
        } else if (field->type == FIELD_OBJECT) {
            scrub(scrubber, field->schema, member);
        } else if (field->type == FIELD_LIST) {
            ARRAY_EACH (void, item, *(GPtrArray **)member)
                scrub(scrubber, field->schema, item);
        }
    }
}

void *scrubber_copy(Scrubber *scrubber, const Schema *schema, const void *object)
{
    if (!object)
        return NULL;
    scrubber_learn(scrubber, schema, object);
    void *copy = schema_copy(schema, object);
    scrub(scrubber, schema, copy);
    return copy;
}

bool scrubber_finds_in_file(const Scrubber *scrubber, const char *path)
{
    ARRAY_EACH (Hidden, hidden, scrubber->hidden) {
        g_autofree char *inside = g_strconcat(hidden->text, "/", NULL);
        if (hidden->kind == HIDDEN_DIRECTORY && file_contains(path, inside))
            return true;
        if (hidden->kind == HIDDEN_TEXT && file_contains(path, hidden->text))
            return true;
    }
    return false;
}
