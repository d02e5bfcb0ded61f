#include "collect/drivers/native/systems/layout.h"

void layout_release(struct layout *layout)
{
    free(layout->source);
    free(layout->build);
    names_release(&layout->options);
    for (size_t i = 0; i < COUNT_OF(layout->compilers); i++)
        free(layout->compilers[i]);
}
