/* Tools name one line in different ways: shop.Cart#41, shop$Cart#add(int):41, shop/Cart.java:41.
 * Its place is the same for all. */
#pragma once

#include "engine/spectrum/spectrum.h"

/* Replaces `key`, which is left empty unless the file and the line are known. */
void put_place_key(struct buffer *key, struct source_location where);

/* The number of a component's place among such keys, or NAME_NOT_FOUND. A key may lack the first
 * folders of the component's path. */
uint32_t find_place_key(const struct name_set *keys, const culprit_spectrum *spectrum,
                        size_t component, struct buffer spares[2]);
