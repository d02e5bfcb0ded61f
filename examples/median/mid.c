#include <stdio.h>
#include <stdlib.h>

static int mid(int x, int y, int z)
{
    int m = z;
    if (y < z) {
        if (x < y)
            m = y;
        else if (x < z)
            m = y;
    } else {
        if (x > y)
            m = y;
        else if (x > z)
            m = x;
    }
    return m;
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    printf("%d\n", mid(atoi(words[1]), atoi(words[2]), atoi(words[3])));
    return 0;
}
