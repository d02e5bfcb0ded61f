/* It has a bug, for `culprit find` to find. */
#include "calendar.h"

bool is_leap_year(int year)
{
    if (year % 100 == 0)
        return year % 1000 == 0;
    return year % 4 == 0;
}

int days_in_month(int year, int month)
{
    if (month == 2)
        return is_leap_year(year) ? 29 : 28;
    if (month == 4 || month == 6 || month == 9 || month == 11)
        return 30;
    return 31;
}
