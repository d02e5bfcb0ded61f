#include "collect/drivers/jvm/jvm.h"

#include "base/paths.h"
#include "collect/drivers/agents/agents.h"
#include "collect/drivers/agents/mutations.h"
#include "collect/drivers/jvm/hosted_tests.h"
#include "collect/drivers/jvm/mutants.h"
#include "collect/drivers/jvm/sources.h"
#include "collect/drivers/jvm/tools.h"
#include "collect/process/programs.h"

#include <inttypes.h>

static culprit_status open_project(struct project *project, struct collector *base,
                                   culprit_error *error)
{
    struct jvm_collector *collector = (struct jvm_collector *)base;
    if (support_path(&collector->agent_jar, "agent.jar", NULL) != CULPRIT_OK)
        return fail_input(
            error, "this culprit was built without its agent for Java; install a JDK and "
                   "ASM (on Debian, default-jdk-headless and libasm-java) and build it again");
    SCOPED_NAMES(usual);
    if (!list_count(project->test_command))
        TRY(choose_tool_command(&usual, project->root, error));
    return agents_open_project(&collector->agents, project, &usual, choose_treatment(project),
                               error);
}

static culprit_status prepare_run(struct names *variables, const struct agent_collector *agents,
                                  const char *folder, culprit_error *error)
{
    SCOPED_BUFFER(options);
    buffer_append_text(&options, "JAVA_TOOL_OPTIONS=");
    buffer_printf(&options, "\"-javaagent:%s=%s\"",
                  ((const struct jvm_collector *)agents)->agent_jar, folder);
    /* Probes may take a method past the size at which the JIT gives up. */
    buffer_printf(&options, " -XX:-DontCompileHugeMethods -Xmx%" PRIu64 "k %s %s",
                  agents->base.session->memory_limit / KIB, TOOL_PROPERTIES,
                  span_of(getenv("JAVA_TOOL_OPTIONS")).data);
    TRY_MEMORY(!options.failed && names_add(variables, buffer_span(&options)), error);
    return forget_test_results(agents->project, error);
}

static void free_collector(struct collector *base)
{
    struct jvm_collector *collector = (struct jvm_collector *)base;
    hosts_release(&collector->hosts);
    agents_release(&collector->agents);
    free(collector->agent_jar);
    free(collector->is_unhostable);
    free(collector);
}

static const struct language java = {
    .name = "Java",
    .source_ending = ".java",
    .criteria = USUAL_CRITERIA,
    .cheapest = CRITERION_FUNCTION,
    .times_own_tests = true,
    .initializes_on_use = true,
    .silence_advice = "Give the command that runs the tests after --, and any build before it with "
                      "--build. They must pass on JAVA_TOOL_OPTIONS",
    .probing_advice = "their classes must be compiled from this folder's sources, and if those "
                      "were left out above, use --include",
    .examine_source = examine_java_source,
    .prepare_run = prepare_run,
};

static const struct driver jvm_driver = {
    .open_project = open_project,
    .build = agents_build,
    .run = jvm_run,
    .find_cases = agents_find_cases,
    .list_probes = agents_list_probes,
    .find_mutations = jvm_find_mutations,
    .group_size = agents_group_size,
    .build_mutants = jvm_build_mutants,
    .free_build = agents_free_build,
    .free_collector = free_collector,
};

culprit_status jvm_collector_new(struct collector **out, struct session *session,
                                 culprit_error *error)
{
    struct jvm_collector *collector = allocate_zeroed(1, sizeof *collector);
    TRY_MEMORY(collector, error);
    *out = &collector->agents.base;
    const struct collector base = {.driver = &jvm_driver, .session = session};
    return agents_init(&collector->agents, base, &java, error);
}
