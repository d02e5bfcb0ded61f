/* Every shape of statement that a probe must fit around, without changing what is printed. */
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define SWAP(a, b)  \
    do {            \
        int t = a;  \
        a = b;      \
        b = t;      \
    } while (0)

enum { WIDE = sizeof(long) > 4 ? 2 : 1 };
void never_defined(void);

static int old_style(a, b)
int a, b;
{
    static int table[WIDE && 1 ? 3 : 4] = {1 ? 2 : 3};
    if (a > 0)
        if (b > 0)
            return table[0];
        else
            a = -a;
    else
        b = a < -2
            ? 7
            : 8;
    if (0)
        never_defined();
    return a + b;
}

static int jumps(int n)
{
    int sum = 0, i;
    char *none = n > 3 ? 0 : "x";
    for (i = 0;
         i < n;
         i++)
        switch (i % 4) {
        case 0:
            sum++;
            __attribute__((fallthrough));
        case 1:
        case 2:
            if (i > 4)
                continue;
            sum += 2;
            break;
        default:
            goto done;
        }
    do
        sum += ({ int twice = 2 * n; twice; });
    while (sum < 3 && n > 0);
done:
#pragma GCC unroll 2
    while (n-- > 5)
        ;
    assert(sum >= 0 || none);
    return sum;
}

int main(int count, char **words)
{
    int a = atoi(words[1]), b = atoi(words[2]);
    if (a > b && !(a == 9 || isdigit(words[2][0])))
        SWAP(a, b);
    printf("%d %d %d\n", old_style(a, b), jumps(b), count);
    return 0;
}
