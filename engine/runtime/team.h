/* Starting the threads that parallel loops use. */
#pragma once

/* Only the first call of each thread does anything, or its first after a fork. */
void team_start(unsigned size);
