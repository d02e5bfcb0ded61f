#include "io/write/escape.h"

static bool starts_a_formula(struct span text)
{
    return text.size && is_one_of(text.data[0], "=+-@\t\r");
}

static void put_cell(struct buffer *out, struct span text, bool quoted)
{
    if (quoted)
        buffer_append_char(out, '"');
    if (starts_a_formula(text))
        buffer_append_char(out, '\'');
    for (struct span before; quoted && span_split(text, '"', &before, &text);) {
        buffer_append(out, before.data, before.size);
        buffer_append_text(out, "\"\"");
    }
    buffer_append(out, text.data, text.size);
    if (quoted)
        buffer_append_char(out, '"');
}

void escape_for_csv(struct buffer *out, struct span text)
{
    put_cell(out, text, span_has_any(text, ",\"\n\r"));
}

void escape_for_sheet(struct buffer *out, struct span text)
{
    bool quoted = span_trim(text).size != text.size;
    for (size_t i = 0; i < text.size; i++)
        quoted |= is_one_of(text.data[i], ",;|\t\"\r\n");
    put_cell(out, text, quoted);
}

/* Whether a reader would take this for _xHHHH_. The escape of a character after the digits would
 * supply the closing underscore. */
static bool starts_like_xlsx_escape(struct span text)
{
    if (text.size < 7 || !span_starts_with(text, "_x"))
        return false;
    for (size_t i = 2; i < 6; i++)
        if (!is_one_of(to_lower(text.data[i]), "0123456789abcdef"))
            return false;
    uint32_t next;
    utf8_decode(span_from(text, 6), &next);
    return next == '_' || next < ' ' || next == 0xfffe || next == 0xffff;
}

/* libxlsxwriter escapes the control characters, but not what else XML forbids, nor underscores. */
void escape_for_xlsx(struct buffer *out, struct span text)
{
    while (text.size) {
        uint32_t code;
        const size_t size = utf8_decode(text, &code);
        if (!size || !code)
            buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
        else if (code == 0xfffe || code == 0xffff || starts_like_xlsx_escape(text))
            buffer_printf(out, "_x%04X_", code);
        else
            buffer_append(out, text.data, size);
        text = span_from(text, MAX(size, 1));
    }
}

static bool replace_with_backslash(struct buffer *out, char c, const char *from, const char *to)
{
    const char *found = c ? strchr(from, c) : NULL;
    if (found) {
        buffer_append_char(out, '\\');
        buffer_append_char(out, to[found - from]);
    }
    return found;
}

void escape_for_tsv(struct buffer *out, struct span text)
{
    /* A spreadsheet takes off leading quotes, and would run what they held. */
    if (starts_a_formula(text) || span_starts_with(text, "\""))
        buffer_append_char(out, '\'');
    for (size_t i = 0; i < text.size; i++)
        if (!replace_with_backslash(out, text.data[i], "\t\n\r\\", "tnr\\"))
            buffer_append_char(out, text.data[i]);
}

void escape_for_json(struct buffer *out, struct span text)
{
    buffer_append_char(out, '"');
    while (text.size) {
        uint32_t code;
        const size_t size = utf8_decode(text, &code);
        if (!size)
            buffer_printf(out, "\\\\x%02x", (unsigned char)text.data[0]);
        else if (!is_printable(code) || (code == '<' && span_starts_with(text, "</")))
            buffer_printf(out, "\\u%04x", code);
        else if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (char)code);
        else
            buffer_append(out, text.data, size);
        text = span_from(text, MAX(size, 1));
    }
    buffer_append_char(out, '"');
}

static bool replace_for_markdown(struct buffer *out, char c)
{
    static const char special[] = "\\`*_[]<>|~&$";
    return replace_with_backslash(out, c, special, special);
}

void escape_for_markdown(struct buffer *out, struct span text)
{
    escape_unprintable(out, text, "\\\\", replace_for_markdown);
}

static bool replace_for_latex(struct buffer *out, char c)
{
    /* A row that starts with [ or * would be read as an argument of the \\ before it. */
    static const char spelled[] = "\\^~<>|[]*\"";
    static const char *const spellings[] = {"\\textbackslash{}",
                                            "\\textasciicircum{}",
                                            "\\textasciitilde{}",
                                            "\\textless{}",
                                            "\\textgreater{}",
                                            "\\textbar{}",
                                            "{[}",
                                            "{]}",
                                            "{*}",
                                            "{''}"};
    const char *found = c ? strchr(spelled, c) : NULL;
    if (found)
        buffer_append_text(out, spellings[found - spelled]);
    return found || replace_with_backslash(out, c, "#$%&_{}", "#$%&_{}");
}

void escape_for_latex(struct buffer *out, struct span text)
{
    escape_unprintable(out, text, "\\textbackslash{}", replace_for_latex);
}
