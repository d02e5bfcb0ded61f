/* Says which countries each argument could be a postal code of. Many conditions are compound. */
#include <stdio.h>
#include <string.h>

static int is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static int are_digits(const char *text, int from, int to)
{
    for (int i = from; i < to; i++)
        if (!is_digit(text[i]))
            return 0;
    return 1;
}

static int is_american(const char *code, int length)
{
    if (length != 5 && length != 10)
        return 0;
    if (length == 10 && (code[5] != '-' || !are_digits(code, 6, 10)))
        return 0;
    return are_digits(code, 0, 5) && strncmp(code, "000", 3) != 0;
}

static int is_canadian_letter(char c, int position)
{
    if (!is_capital(c) || c == 'D' || c == 'F' || c == 'I' || c == 'O')
        return 0;
    return position > 0 || (c != 'W' && c != 'Z');
}

static int is_canadian(const char *code, int length)
{
    int position = 0;
    for (int i = 0; i < length; i++) {
        if (i == 3 && code[i] == ' ')
            continue;
        if (position % 2 == 0 ? !is_canadian_letter(code[i], position) : !is_digit(code[i]))
            return 0;
        position++;
    }
    return position == 6;
}

static int is_dutch(const char *code, int length)
{
    if (length < 6 || length > 7 || code[0] == '0' || !are_digits(code, 0, 4))
        return 0;
    const char *letters = code + 4;
    if (length == 7 && *letters++ != ' ')
        return 0;
    if (letters[0] == 'S' && (letters[1] == 'A' || letters[1] == 'D' || letters[1] == 'S'))
        return 0;
    return is_capital(letters[0]) && is_capital(letters[1]);
}

static int is_british(const char *code, int length)
{
    const int gap = length - 4;
    if (gap < 2 || gap > 4 || code[gap] != ' ')
        return 0;
    int at = 0;
    while (at < 2 && is_capital(code[at]))
        at++;
    if (at == 0 || !is_digit(code[at]))
        return 0;
    at++;
    if (at < gap && (is_digit(code[at]) || is_capital(code[at])))
        at++;
    return at == gap && is_digit(code[gap + 1]) && is_capital(code[gap + 2]) &&
           is_capital(code[gap + 3]);
}

static int is_indian(const char *code, int length)
{
    if (length == 7)
        return code[0] != '0' && are_digits(code, 0, 3) && code[3] == ' ' && are_digits(code, 4, 7);
    return length == 6 && code[0] != '0' && are_digits(code, 0, 6);
}

static int report(const char *country, int matches)
{
    if (matches)
        printf(" %s", country);
    return matches;
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        const char *code = words[i];
        const int length = (int)strlen(code);
        int found = report("US", is_american(code, length));
        found += report("CA", is_canadian(code, length));
        found += report("NL", is_dutch(code, length));
        found += report("GB", is_british(code, length));
        found += report("IN", is_indian(code, length));
        puts(found ? "" : " none");
    }
    return 0;
}
