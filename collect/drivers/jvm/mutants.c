#include "collect/drivers/jvm/mutants.h"

#include "collect/drivers/agents/mutations.h"

#define COMPILER_SECONDS 3600.0

/* A class that no test has loaded has no class path to be compiled with, and gets no answer. */
static culprit_status ask_compiler(struct buffer *answer, struct agent_build *build,
                                   uint32_t source, struct span records, culprit_error *error)
{
    SCOPED_HOST_TASK task = {
        .build = build,
        .place = agent_collector_of(&build->base)->sources.items[source].place,
        .records = records,
        .seconds = COMPILER_SECONDS,
    };
    return task.place == NO_INDEX ? CULPRIT_OK : host_ask(answer, &task, error);
}

culprit_status jvm_find_mutations(struct mutations *mutations, struct build *build,
                                  const struct wanted_mutations *wanted, culprit_error *error)
{
    if (!names_count(&agent_collector_of(build)->places.names))
        return fail_input(error, "mutants of Java need tests that JUnit or TestNG runs");
    return agents_find_mutations(mutations, build, wanted, ask_compiler, error);
}

culprit_status jvm_build_mutants(struct build **out, const struct build *original,
                                 struct mutant_group *group, culprit_error *error)
{
    TRY(agents_build_mutants(out, original, group, error));
    const struct mutable_source *first =
        (const struct mutable_source *)group->mutants[0].mutations[0]->file;
    SCOPED_BUFFER(answer);
    TRY(ask_compiler(&answer, (struct agent_build *)*out, first->source, span_of("task\tcompile\n"),
                     error));
    return answer.size ? fail_input(error, "a mutant does not compile") : CULPRIT_OK;
}
