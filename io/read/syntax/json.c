#include "io/read/syntax/json.h"

#include "io/read/format.h"
#include "io/read/syntax/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <yajl/yajl_parse.h>

enum { RULES_MAX = 32, PATH_PARTS_MAX = 8 };

/* An open object or array. */
struct level {
    size_t index;
    struct span key; /* in a rule's path, or else in `copied_key` */
    struct buffer copied_key;
    uint32_t rules;       /* those whose paths lead here */
    uint32_t inner_rules; /* those that also match the current member */
};

struct json {
    const struct json_rule *rules;
    struct span parts[RULES_MAX][PATH_PARTS_MAX];
    uint32_t ending_at[PATH_PARTS_MAX + 1], all_rules;
    uint32_t wild_at[PATH_PARTS_MAX]; /* the rules that have * as that part */
    struct level levels[NESTING_MAX];
    size_t depth;
    bool progressed;
    bool is_probing, found; /* a probe only looks for a key that ends a rule's path */
    void *reader;
    culprit_status status;
    culprit_error *error;
};

static void compile_rules(struct json *json)
{
    for (size_t i = 0; json->rules[i].path; i++) {
        size_t count = 0;
        for (struct span rest = span_of(json->rules[i].path); rest.size; count++) {
            json->parts[i][count] = span_next_field(&rest, ' ');
            json->wild_at[count] |= (uint32_t)span_is(json->parts[i][count], "*") << i;
        }
        json->ending_at[count] |= 1u << i;
        json->all_rules |= 1u << i;
    }
}

/* Calling memcmp would take longer than comparing so few bytes. */
static bool is_same_key(struct span a, struct span b)
{
    if (a.size != b.size)
        return false;
    size_t same = 0;
    while (same < a.size && a.data[same] == b.data[same])
        same++;
    return same == a.size;
}

/* False if the key is not one that a rule spells out. */
static bool enter_member(struct json *json, struct level *level, struct span key)
{
    const size_t part = json->depth - 1;
    const uint32_t wild = level->rules & json->wild_at[part];
    level->inner_rules = wild;
    for (uint32_t rules = level->rules ^ wild; rules; rules &= rules - 1) {
        const struct span *wanted = &json->parts[__builtin_ctz(rules)][part];
        if (is_same_key(*wanted, key)) {
            level->inner_rules |= rules & -rules;
            level->key = *wanted;
        }
    }
    return level->inner_rules != wild;
}

/* The rules that match as far as the current value. */
static uint32_t current_rules(const struct json *json)
{
    return json->depth ? json->levels[json->depth - 1].inner_rules : json->all_rules;
}

static uint32_t rules_ending_here(const struct json *json)
{
    return json->depth <= PATH_PARTS_MAX ? current_rules(json) & json->ending_at[json->depth] : 0;
}

static void apply_rules(struct json *json, uint32_t rules, enum json_kind kind, struct span text)
{
    const struct json_value value = {.kind = kind, .text = text, .json = json};
    for (; rules && !json->status && !json->is_probing; rules &= rules - 1)
        json->status = json->rules[__builtin_ctz(rules)].take(json->reader, &value, json->error);
}

static inline int deliver(void *data, enum json_kind kind, struct span text)
{
    struct json *json = data;
    const uint32_t rules = rules_ending_here(json);
    if (rules)
        apply_rules(json, rules, kind, text);
    if (json->depth)
        json->levels[json->depth - 1].index++;
    json->progressed = true;
    return json->status == CULPRIT_OK;
}

static int on_null(void *json)
{
    return deliver(json, JSON_NULL, span_of(""));
}

static int on_boolean(void *json, int value)
{
    return deliver(json, JSON_BOOLEAN, span_of(value ? "1" : "0"));
}

static int on_number(void *json, const char *text, size_t size)
{
    return deliver(json, JSON_NUMBER, (struct span){text, size});
}

static int on_string(void *json, const unsigned char *text, size_t size)
{
    return deliver(json, JSON_STRING, (struct span){(const char *)text, size});
}

static int on_key(void *data, const unsigned char *text, size_t size)
{
    struct json *json = data;
    struct level *level = &json->levels[json->depth - 1];
    if (!level->rules)
        return true;
    const bool is_spelled_out = enter_member(json, level, (struct span){(const char *)text, size});
    if (json->is_probing) {
        json->found = rules_ending_here(json);
        return !json->found;
    }
    if (is_spelled_out || !level->inner_rules)
        return true;
    level->copied_key.size = 0;
    buffer_append(&level->copied_key, text, size);
    level->key = buffer_span(&level->copied_key);
    if (level->copied_key.failed)
        json->status = fail_memory(json->error);
    return json->status == CULPRIT_OK;
}

static int on_open(void *data)
{
    struct json *json = data;
    if (json->depth == NESTING_MAX) {
        json->status = fail_limit(json->error, "it nests deeper than the limit of %d", NESTING_MAX);
        return false;
    }
    const uint32_t rules = current_rules(json) & ~rules_ending_here(json);
    struct level *level = &json->levels[json->depth++];
    level->index = 0;
    level->key = span_of("");
    level->rules = rules;
    level->inner_rules = rules ? rules & json->wild_at[json->depth - 1] : 0;
    return true;
}

static int on_end(void *data)
{
    ((struct json *)data)->depth--;
    return deliver(data, JSON_END, span_of(""));
}

struct span json_key(const struct json_value *value, size_t part)
{
    return value->json->levels[part].key;
}

size_t json_index(const struct json_value *value, size_t part)
{
    return value->json->levels[part].index;
}

culprit_status json_string(const struct json_value *value, struct buffer *out, culprit_error *error)
{
    if (value->kind != JSON_STRING)
        return fail_input(error, "expected a string");
    out->size = 0;
    buffer_append(out, value->text.data, value->text.size);
    TRY_MEMORY(!out->failed, error);
    return CULPRIT_OK;
}

static yajl_handle new_parser(struct json *json)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_open,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_open,
        .yajl_end_array = on_end,
    };
    compile_rules(json);
    yajl_handle parser = yajl_alloc(&callbacks, NULL, json);
    if (parser) {
        yajl_config(parser, yajl_allow_multiple_values, 1);
        yajl_config(parser, yajl_dont_validate_strings, 1); /* names are bytes */
    }
    return parser;
}

enum probe_result { FOUND, ABSENT, UNFINISHED, BROKEN };

static enum probe_result probe(struct span head, const struct json_rule *rules)
{
    struct json json = {.rules = rules, .is_probing = true};
    yajl_handle parser = new_parser(&json);
    if (!parser)
        return BROKEN;
    const yajl_status status = yajl_parse(parser, (const unsigned char *)head.data, head.size);
    yajl_free(parser);
    if (json.found)
        return FOUND;
    if (status != yajl_status_ok)
        return BROKEN;
    return json.depth ? UNFINISHED : ABSENT;
}

static bool mentions_last_key(struct span head, const char *path)
{
    const char *space = strrchr(path, ' ');
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\"", space ? space + 1 : path);
    return span_contains(span_before(head, MIN(head.size, HEAD_BYTES)), quoted);
}

bool json_head_has(struct span head, const char *const *paths)
{
    if (!paths[0] || !span_starts_with(span_trim(head), "{"))
        return false;
    struct json_rule rules[RULES_MAX + 1] = {0};
    for (size_t i = 0; paths[i]; i++)
        rules[i].path = paths[i];
    const enum probe_result result = probe(head, rules);
    /* A damaged file that has the first path's key goes to the reader, which says what is wrong. */
    return result == FOUND || (result == BROKEN && mentions_last_key(head, paths[0]));
}

bool json_could_be_coverage(struct span ending, struct span head)
{
    static const struct json_rule no_rules[] = {{0}};
    return span_is_caseless(ending, "json") && probe(head, no_rules) != ABSENT;
}

static uint64_t count_lines(struct span bytes)
{
    uint64_t lines = 0;
    while (span_split(bytes, '\n', NULL, &bytes))
        lines++;
    return lines;
}

static culprit_status parse(struct json *json, yajl_handle parser, struct stream *stream)
{
    uint64_t line = 1, offset = 0, stalled = 0;
    for (struct span bytes = span_of(" "); bytes.size; offset += bytes.size) {
        TRY(stream_next(stream, &bytes, json->error));
        json->progressed = false;
        const yajl_status result =
            bytes.size ? yajl_parse(parser, (const unsigned char *)bytes.data, bytes.size)
                       : yajl_complete_parse(parser);
        stalled = json->progressed ? 0 : stalled + bytes.size;
        if (result == yajl_status_error) {
            unsigned char *reason = yajl_get_error(parser, 0, NULL, 0);
            const struct span text = span_trim(span_of((const char *)reason));
            json->status = fail_input(json->error, "broken JSON (%.*s); generate the file again",
                                      SPAN_ARGS(text));
            yajl_free_error(parser, reason);
        } else if (stalled > TOKEN_BYTES_MAX) {
            json->status = fail_limit(json->error, "a value is longer than the limit of %zu bytes",
                                      TOKEN_BYTES_MAX);
        }
        const size_t used =
            json->status ? MIN(yajl_get_bytes_consumed(parser), bytes.size) : bytes.size;
        line += count_lines(span_before(bytes, used));
        if (json->status != CULPRIT_OK) {
            error_prefix(json->error, "%s:%" PRIu64 ": at byte %" PRIu64, stream->file->path, line,
                         offset + used);
            return json->status;
        }
    }
    return CULPRIT_OK;
}

culprit_status json_read(struct stream *stream, const struct json_rule *rules, void *reader,
                         culprit_error *error)
{
    struct json json = {.rules = rules, .reader = reader, .error = error};
    yajl_handle parser = new_parser(&json);
    TRY_MEMORY(parser, error);
    const culprit_status status = parse(&json, parser, stream);
    yajl_free(parser);
    for (size_t i = 0; i < NESTING_MAX; i++)
        buffer_release(&json.levels[i].copied_key);
    return status;
}
