#pragma once

#include <stdbool.h>

bool is_leap_year(int year);
int days_in_month(int year, int month);
