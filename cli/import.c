#include "cli/command.h"

static culprit_status store_inputs(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *path = option_text(arguments, OPTION_OUTPUT_STORE);
    if (!path || strcmp(path, "-") == 0)
        return fail_argument(invocation->error, "name the store to write with -o STORE.h5");
    culprit_import_options options = CULPRIT_IMPORT_OPTIONS_INIT;
    options.keep_going = option_given(arguments, OPTION_KEEP_GOING);
    options.store_per_shard = option_given(arguments, OPTION_MPI);
    return culprit_study_import(path, invocation->context, &invocation->input, &options,
                                invocation->error);
}

const struct command command_import = {
    .name = "import",
    .operands = "INPUT... -o STORE.h5 [OPTIONS]",
    .summary = "put coverage into a store, which is far smaller and faster to read",
    .details =
        "Reads every version of the inputs and writes them to one HDF5 store. Equal rows are "
        "kept once, and nothing is lost. An existing store is replaced only once the new one "
        "is complete.",
    .example = "datasets/siemens/siemens.tar.zst -o siemens.h5",
    .options = (const enum option[]){OPTION_OUTPUT_STORE, OPTION_STORE_FORMAT, OPTION_KEEP_GOING,
                                     CLUSTER_OPTIONS, READING_OPTIONS, COMMON_OPTIONS},
    .run = store_inputs,
};

const struct command command_merge = {
    .name = "merge",
    .operands = "STORE... -o STORE.h5 [OPTIONS]",
    .summary = "join stores into one",
    .details =
        "Writes the versions of several stores to one, which may be among them. Two versions "
        "of one name are an error. With --keep-going, it saves the intact versions of a "
        "damaged store.",
    .example = "chart.h5 lang.h5 -o defects4j.h5",
    .options = (const enum option[]){OPTION_OUTPUT_STORE, OPTION_STORE_FORMAT, OPTION_KEEP_GOING,
                                     OPTION_SELECT, COMMON_OPTIONS},
    .run = store_inputs,
};
