#include "io/report/page.h"

#include "base/printable.h"
#include "io/files/publish.h"
#include "io/write/number.h"

#include <math.h>
#include <stdio.h>

#define EMBED(name, file)                                                                       \
    __asm__(".pushsection .rodata\n.local web_" #name "\nweb_" #name ":\n.incbin \"" WEB_FOLDER \
            "/" file "\"\n.byte 0\n.popsection");                                               \
    extern const char web_##name[] __attribute__((visibility("hidden")))

EMBED(page, "page.html");
EMBED(style, "style.css");
EMBED(widgets, "widgets.js");
EMBED(address, "address.js");
EMBED(table, "study/table.js");
EMBED(charts, "study/charts.js");
EMBED(sections, "study/sections.js");
EMBED(corpus, "study/corpus.js");
EMBED(criteria, "study/criteria.js");
EMBED(matrix, "version/matrix.js");
EMBED(ranking, "version/ranking.js");
EMBED(list, "version/list.js");
EMBED(syntax, "version/syntax.js");
EMBED(rows, "version/rows.js");
EMBED(findings, "version/findings.js");
EMBED(overview, "version/overview.js");
EMBED(panes, "version/panes.js");
EMBED(version, "version/version.js");

/* Copies the template as far as a marker, and drops that. */
static void copy_until(struct buffer *out, const char **template, const char *marker)
{
    const char *found = strstr(*template, marker);
    buffer_append(out, *template, (size_t)(found - *template));
    *template = found + strlen(marker);
}

culprit_status page_write(const char *path, enum page_kind kind, struct buffer *data,
                          culprit_error *error)
{
    const char *const *const scripts[] = {
        [PAGE_VERSION] = (const char *[]){web_matrix, web_ranking, web_list, web_syntax, web_rows,
                                          web_findings, web_overview, web_panes, web_version, NULL},
        [PAGE_CORPUS] = (const char *[]){web_table, web_charts, web_sections, web_corpus, NULL},
        [PAGE_CRITERIA] = (const char *[]){web_table, web_charts, web_sections, web_criteria, NULL},
    };
    TRY_MEMORY(!data->failed, error);
    SCOPED_BUFFER(out);
    const char *template = web_page;
    copy_until(&out, &template, "/* style */");
    buffer_append_text(&out, web_style);
    copy_until(&out, &template, "\"data\"\n");
    /* With no < in it, the data can neither end its element nor start a comment. */
    struct span rest = buffer_span(data), before;
    while (span_split(rest, '<', &before, &rest)) {
        buffer_append(&out, before.data, before.size);
        buffer_append_text(&out, "\\u003c");
    }
    buffer_append(&out, rest.data, rest.size);
    copy_until(&out, &template, "/* scripts */");
    buffer_printf(&out, "%s\n%s", web_widgets, web_address);
    for (const char *const *script = scripts[kind]; *script; script++)
        buffer_printf(&out, "\n%s", *script);
    buffer_append_text(&out, template);
    return publish_text(path, &out, error);
}

void page_text(struct buffer *data, const char *key, struct span text)
{
    SCOPED_BUFFER(visible);
    escape_lines(&visible, text);
    json_text(data, key, buffer_span(&visible));
    data->failed |= visible.failed;
}

void page_names(struct buffer *data, const char *key, const struct names *names)
{
    json_open(data, key, '[');
    for (size_t i = 0; i < names_count(names); i++)
        page_text(data, NULL, names_span(names, i));
    json_close(data, ']');
}

void page_base64(struct buffer *data, const char *key, struct span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    json_literal(data, key, "\"");
    for (size_t at = 0; at < bytes.size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes.size ? (unsigned char)bytes.data[at + i] : 0u);
        for (size_t i = 0; i < 4; i++)
            buffer_append(data, at + i <= bytes.size ? &digits[group >> (18 - 6 * i) & 63] : "=",
                          1);
    }
    buffer_append_char(data, '"');
}

void page_number(struct buffer *data, const char *key, double value)
{
    if (!isfinite(value)) {
        json_real(data, key, value);
        return;
    }
    char digits[NUMBER_BYTES];
    snprintf(digits, sizeof digits, value == floor(value) ? "%.15g" : "%.7g", value);
    json_literal(data, key, digits);
}
