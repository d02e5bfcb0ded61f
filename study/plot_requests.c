#include "study/plot_requests.h"

#include "io/plot/file.h"

culprit_status plot_requests_take(struct plot_requests *requests, struct study *study,
                                  culprit_list given, const char *kinds, const char *table_path)
{
    culprit_error *error = study->error;
    for (size_t i = 0; i < list_count(given); i++) {
        struct span kind, path;
        if (!span_split(span_of(given[i]), '=', &kind, &path))
            return fail_argument(error, "`plot` takes KIND=FILE, with a kind of %s; not '%s'",
                                 kinds, given[i]);
        SCOPED_FREE char *word = span_copy(kind);
        struct plot_request request = {.path = path.data};
        TRY_MEMORY(word, error);
        TRY(option_choose(&request.kind, "plot", word, kinds, error));
        TRY(drawing_check_path(request.path, error));
        TRY(outputs_check_distinct(table_path, request.path, "plot", error));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(requests->all.items[earlier].path, request.path) == 0)
                return fail_argument(error, "two plots would be written to %s; rename one",
                                     request.path);
        TRY(study_add_output(study, request.path));
        TRY_MEMORY(vector_push(&requests->all, request), error);
    }
    return CULPRIT_OK;
}
