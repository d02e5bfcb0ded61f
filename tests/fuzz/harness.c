#include "base/paths.h"
#include "base/system.h"
#include "collect/suite/read.h"
#include "engine/formula/formula.h"
#include "engine/rank/counts.h"
#include "engine/rank/placement.h"
#include "engine/rank/ranking.h"
#include "engine/spectrum/builder.h"
#include "engine/suites/diagnosability.h"
#include "fuzz.h"
#include "io/corpus/corpus.h"
#include "io/read/formats/class_probes.h"
#include "io/read/kills.h"
#include "io/read/supplement/mutant_effects.h"
#include "io/read/supplement/score_file.h"
#include "io/store/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct fixture {
    const char *name, *text;
};

/* The input becomes `file`. The fixtures are the rest of a version, in a fresh folder. */
struct target {
    const char *name, *file, *format, *input;
};

static const struct fixture fixtures[] = {
    {"matrix", "1 0 1 -\n0 1 1 +\n"},
    {"spectra", "p$C#m():1\np.C#2,0.5\na.c:3\n"},
    {"faults", "a.c:3\n"},
    {"given", "light\tFAIL\nheavy\tPASS\nt.test_a#test_b[x]\tFAIL\nt.test_a#test_c\tPASS\n"},
    {"one.info", "TN:light\nSF:a.c\nDA:1,1\nend_of_record\n"},
    {"Shop-1.buggy.lines", "p/C.java#1#x\n"},
    {"mutants.log", "1:ROR:<:>:p.C@m():1:a |==> b\n2:ROR:<:>:p.C@m():2:a |==> b\n"},
};

static const struct target targets[] = {
    {"matrix", "matrix", "gzoltar", "matrix"},
    {"spectra", "spectra", "gzoltar", "matrix"},
    {"tests", "tests", "gzoltar", "matrix"},
    {"faults", "faults", "gzoltar", "matrix"},
    {"locations", "source_locations", "gzoltar", "matrix"},
    {"truth", "Shop-1.buggy.lines", "gzoltar", "matrix"},
    {"verdicts", "given", "lcov", "one.info"},
    {"scores", "light.x", "gzoltar", "matrix"},
    {"killmap", "killmap.csv", "gzoltar", "matrix"},
    {"gzoltar-ser", "light.x", "gzoltar-ser"},
    {"tcm", "light.x", "tcm"},
    {"table", "light.x", "table"},
    {"lcov", "light.x", "lcov"},
    {"gcov", "light.x", "gcov"},
    {"gcov-json", "light.x", "gcov-json"},
    {"llvm-cov", "light.x", "llvm-cov"},
    {"coveragepy", "light.x", "coveragepy"},
    {"coveragepy-json", "light.x", "coveragepy-json"},
    {"jacoco", "light.x", "jacoco"},
    {"cobertura", "light.x", "cobertura"},
    {"istanbul", "light.x", "istanbul"},
    {"go", "light.x", "go"},
    {"detect", "light.x"}, /* recognizers, decoders and archives */
    {"store", "store.h5"},
    {"formula"},
    {"class-file"},
    {"suite", "light.x"},
    {"kills", "light.x"},
};

static const struct target *target;
static culprit_context *context;
static char *folder;

static void write_file(const char *name, struct span bytes)
{
    SCOPED_FREE char *path = text_printf("%s/%s", folder, name);
    SCOPED(close_descriptor) int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (!write_all(descriptor, bytes.data, bytes.size))
        abort();
}

static void tear_down(void)
{
    remove_tree(folder);
    culprit_context_free(context);
    free(folder);
}

static void set_up(void)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (span_is(span_of(getenv("CULPRIT_FUZZ_TARGET")), targets[i].name))
            target = &targets[i];
    culprit_options options = CULPRIT_OPTIONS_INIT;
    options.threads = 1;
    folder = text_printf("%s/culprit-fuzz-XXXXXX", temporary_folder());
    if (!target || !folder || !mkdtemp(folder) ||
        culprit_context_new(&context, &options, NULL) != CULPRIT_OK)
        abort();
    for (size_t i = 0; i < COUNT_OF(fixtures); i++)
        write_file(fixtures[i].name, span_of(fixtures[i].text));
    atexit(tear_down);
}

/* The ranking sorts, and the placement only counts. They must agree on the best-placed fault. */
static culprit_status score(const culprit_spectrum *spectrum, const culprit_formula *formula)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL;
    culprit_evaluation evaluation = CULPRIT_EVALUATION_INIT;
    TRY(culprit_count(&counts, spectrum, CULPRIT_DEDUP_NONE, NULL));
    TRY(culprit_rank(&ranking, counts, formula, NULL));
    TRY(culprit_evaluate(&evaluation, counts, formula, NULL));
    if (evaluation.outcome == CULPRIT_RANKED &&
        culprit_ranking_at(ranking, evaluation.best_rank - 1).worst_rank != evaluation.worst_rank)
        abort();
    return CULPRIT_OK;
}

static culprit_status add_supplement(culprit_spectrum *spectrum, culprit_error *error)
{
    SCOPED_FREE char *path = path_join(folder, target->file);
    SCOPED(score_file_release) struct score_file scores = {0};
    if (strcmp(target->name, "killmap") == 0)
        return mutant_effects_read(spectrum, path, error);
    if (strcmp(target->name, "scores") != 0)
        return CULPRIT_OK;
    TRY(score_file_read(&scores, context, path, error));
    return score_file_apply(&scores, spectrum, error);
}

static culprit_status use_version(const culprit_corpus *corpus, size_t index,
                                  const culprit_formula *formula)
{
    culprit_error error;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    struct diagnosability figures;
    TRY(culprit_corpus_load(&spectrum, corpus, index, &error));
    TRY(add_supplement(spectrum, &error));
    TRY(score(spectrum, formula));
    TRY(diagnosability_of(&figures, spectrum, &error));
    if (corpus_store_of(corpus, index))
        TRY(store_verify(corpus_store_of(corpus, index), spectrum, &error));
    return spectrum_reshape(
        &spectrum, &(struct reshaping){.level = CRITERION_FILE, .merge_coverage = true}, &error);
}

static void ignore_warning(void *data, const char *version, const char *message)
{
    (void)data, (void)version, (void)message;
}

static culprit_status read_input(struct span input)
{
    culprit_error error;
    SCOPED_FREE char *path =
        text_printf("%s/%s", folder, target->input ? target->input : target->file);
    SCOPED_FREE char *given = text_printf("%s/given", folder);
    SCOPED_FREE char *bug = text_printf("%s/Shop-1", folder);
    SCOPED_FREE char *bug_matrix = text_printf("%s/Shop-1/matrix", folder);
    const bool is_truth = strcmp(target->name, "truth") == 0;
    if (strcmp(target->name, "store") == 0)
        write_mutated_store(context, path, input);
    else
        write_file(target->file, input);
    if (is_truth && access(bug, F_OK) != 0 && symlink(".", bug) != 0)
        abort();

    const struct span format = span_of(target->format);
    const bool needs_verdicts = format.size && !span_starts_with(format, "gzoltar") &&
                                !span_is(format, "tcm") && !span_is(format, "table");
    /* A fail value is refused before anything is read, unless the verdicts are in a table. */
    const bool is_junit = strcmp(target->name, "verdicts") == 0 && span_contains(input, "<test");
    const bool has_table = span_is(format, "table") || (needs_verdicts && !is_junit);
    const enum fail_value fail_value = has_table ? input.size % 3 : FAIL_VALUE_UNKNOWN;
    const char *verdicts = given, *input_path = is_truth ? bug_matrix : path;
    const struct corpus_options options = {.input_format = target->format,
                                           .verdict_paths = &verdicts,
                                           .verdict_count = needs_verdicts,
                                           .fail_value = fail_value,
                                           .truth_path = is_truth ? folder : NULL,
                                           .on_warning = ignore_warning};
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = NULL;
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    TRY(culprit_formula_new(&formula, "hybrid", &error));
    TRY(corpus_open(&corpus, context, &input_path, 1, &options, &error));
    for (size_t i = 0; i < culprit_corpus_size(corpus); i++)
        TRY(use_version(corpus, i, formula));
    return CULPRIT_OK;
}

/* Component c is run by c % 4 failing tests and c / 4 passing ones. */
static culprit_status read_formula(struct span input)
{
    culprit_error error;
    SCOPED_FREE char *text = span_copy(input);
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    TRY(culprit_formula_new(&formula, text, &error));
    TRY(culprit_builder_new(&builder, context, "grid", 16, &error));
    static const uint16_t rows[] = {0xeeee, 0xcccc, 0x8888, 0xfff0, 0xff00, 0xf000};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        TRY(culprit_builder_add_test(builder, NULL, (const uint8_t *)&rows[i], i < 3, &error));
    TRY(culprit_builder_add_fault(builder, input.size % 16, NULL, NULL, &error));
    TRY(culprit_builder_finish(&spectrum, builder, &error));
    return score(spectrum, formula);
}

static culprit_status read_list(struct span input)
{
    culprit_error error;
    SCOPED_FREE char *path = path_join(folder, target->file);
    SCOPED(suite_release) struct suite suite = {0};
    SCOPED(kills_release) struct kills kills = {0};
    write_file(target->file, input);
    return strcmp(target->name, "kills") == 0 ? kills_read(&kills, context, path, &error)
                                              : suite_read(&suite, context, path, folder, &error);
}

static culprit_status read_class_file(struct span input)
{
    culprit_error error;
    SCOPED_NAMES(probes);
    TRY(list_class_probes(&probes, input, span_of("p$C#"), &error));
    return names_count(&probes) ? CULPRIT_OK : fail_input(&error, "no probes");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!target)
        set_up();
    const struct span input = {(const char *)data, size};
    const bool is_list = strcmp(target->name, "kills") == 0 || strcmp(target->name, "suite") == 0;
    const bool is_class = strcmp(target->name, "class-file") == 0;
    const culprit_status status = is_list        ? read_list(input)
                                  : is_class     ? read_class_file(input)
                                  : target->file ? read_input(input)
                                                 : read_formula(input);
    if (getenv("CULPRIT_FUZZ_VERBOSE"))
        puts(status == CULPRIT_OK ? "accepted" : "refused");
    return 0;
}
