/* Evaluates each argument as an expression over integers and the variables a to z. */
#include <stdio.h>

enum { LIMIT = 1000000 };

static const char *at;
static const char *problem;
static long variables[26];

static long expression(void);

static long complain(const char *message)
{
    if (!problem)
        problem = message;
    return 0;
}

static long bounded(long value)
{
    if (value > LIMIT || value < -LIMIT)
        return complain("overflow");
    return value;
}

static int takes(char wanted)
{
    while (*at == ' ')
        at++;
    if (*at != wanted)
        return 0;
    at++;
    return 1;
}

static long number(void)
{
    long value = 0;
    while (*at >= '0' && *at <= '9') {
        value = bounded(value * 10 + (*at - '0'));
        at++;
    }
    return value;
}

static long divide(long top, long bottom)
{
    return bottom == 0 ? complain("division by zero") : top / bottom;
}

static long remainder_of(long top, long bottom)
{
    if (bottom == 0)
        return complain("division by zero");
    long rest = top % bottom;
    if (rest != 0 && (rest < 0) != (bottom < 0))
        rest += bottom;
    return rest;
}

static long power(long base, long exponent)
{
    long result = 1;
    if (exponent < 0 || exponent > 40)
        return complain("bad exponent");
    for (long i = 0; i < exponent; i++)
        result = bounded(result * base);
    return result;
}

static long common_divisor(long a, long b)
{
    while (b != 0) {
        const long rest = a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}

static long factorial(long n)
{
    long result = 1;
    if (n < 0)
        return complain("negative factorial");
    while (n > 1 && !problem) {
        result = bounded(result * n);
        n--;
    }
    return result;
}

static long variable(void)
{
    const int index = *at - 'a';
    at++;
    if (takes(':'))
        variables[index] = expression();
    return variables[index];
}

static long atom(void)
{
    long value = 0;
    if (takes('(')) {
        value = expression();
        if (!takes(')'))
            complain("unclosed bracket");
    } else if (*at >= '0' && *at <= '9') {
        value = number();
    } else if (*at >= 'a' && *at <= 'z') {
        value = variable();
    } else {
        complain("missing value");
    }
    while (takes('!'))
        value = factorial(value);
    return value;
}

static long factor(void)
{
    if (takes('-'))
        return -factor();
    const long base = atom();
    if (takes('^'))
        return power(base, factor());
    return base;
}

static long term(void)
{
    long value = factor();
    for (;;) {
        if (takes('*'))
            value = bounded(value * factor());
        else if (takes('/'))
            value = divide(value, factor());
        else if (takes('%'))
            value = remainder_of(value, factor());
        else if (takes('&'))
            value = common_divisor(value, factor());
        else
            break;
    }
    return value;
}

static long sum(void)
{
    long value = term();
    while (!problem) {
        if (takes('+'))
            value = bounded(value + term());
        else if (takes('-'))
            value = bounded(value - term());
        else
            break;
    }
    return value;
}

static long expression(void)
{
    const long left = sum();
    if (takes('<'))
        return takes('=') ? left <= sum() : left < sum();
    if (takes('='))
        return left == sum();
    return left;
}

int main(int count, char **words)
{
    int failures = 0;
    for (int i = 1; i < count; i++) {
        at = words[i];
        problem = NULL;
        const long value = expression();
        if (!takes('\0'))
            complain("text after the end");
        if (problem) {
            printf("error: %s\n", problem);
            failures++;
            continue;
        }
        printf("%ld\n", value);
    }
    return failures > 0;
}
