#include "calendar.h"

#include <stdio.h>

static int failures;

#define CHECK(condition)                                                 \
    do {                                                                 \
        if (!(condition)) {                                              \
            printf("%s:%d: FAIL: %s\n", __FILE__, __LINE__, #condition); \
            failures++;                                                  \
        }                                                                \
    } while (0)

static void test_months(void)
{
    CHECK(days_in_month(2023, 1) == 31);
    CHECK(days_in_month(2023, 4) == 30);
}

static void test_february(void)
{
    CHECK(days_in_month(2023, 2) == 28);
    CHECK(days_in_month(2024, 2) == 29);
}

static void test_centuries(void)
{
    CHECK(days_in_month(1900, 2) == 28);
    CHECK(days_in_month(2400, 2) == 29);
}

int main(void)
{
    test_months();
    test_february();
    test_centuries();
    return failures > 0;
}
