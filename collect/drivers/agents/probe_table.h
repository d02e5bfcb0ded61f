/* The probes that agents have declared. Each process has numbers of its own for them, or shares a
 * numbering with others. The table gives each probe one number for the whole job. */
#pragma once

#include "base/names.h"
#include "collect/suite/outcome.h"
#include "engine/spectrum/criterion.h"
#include "engine/spectrum/spectrum.h"

struct declared_probe {
    enum criterion criterion;
    uint32_t source, line;
    uint32_t function, label; /* among the table's texts */
    bool runs_once;           /* as a module's own code and a static initializer do */

    /* Set by the table. */
    uint32_t file_probe;        /* it counts as run whenever this one has */
    uint32_t numbering, number; /* of its last declaration */
};

/* One of an agent's numbers may stand for several probes, such as the lines of one statement. */
struct probe_link {
    uint32_t probe, next;
};

typedef VECTOR(uint32_t) first_links; /* for each number; NO_INDEX if it has none */

struct probe_table {
    VECTOR(struct declared_probe) probes;
    struct name_set keys, texts, numbering_names;
    VECTOR(first_links) numberings;
    VECTOR(struct probe_link) links;
};

/* Finds or begins the numbering of this name. */
MUST_CHECK culprit_status probe_table_numbering(uint32_t *out, struct probe_table *table,
                                                struct span name, culprit_error *error);

MUST_CHECK culprit_status probe_table_declare(struct probe_table *table, uint32_t numbering,
                                              uint64_t number, struct declared_probe probe,
                                              culprit_error *error);

/* Sets the bits of the probes that an agent's number stands for. */
void probe_table_mark(uint64_t *bits, const struct probe_table *table, uint32_t numbering,
                      uint64_t number);

/* Adds those of them that are lines, unless the trail has them or is full. */
MUST_CHECK bool probe_table_extend_trail(trail_steps *trail, const struct probe_table *table,
                                         uint32_t numbering, uint64_t number);

void probe_table_release(struct probe_table *table);
