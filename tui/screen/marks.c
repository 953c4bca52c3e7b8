#include "screen/marks.h"

#include <stdlib.h>
#include <string.h>

static char *name_of(const struct sa_workload *workload)
{
    const struct sa_identity *id = sa_object_identity(workload->object);
    return sa_format("%s\n%s\n%s\n%s", id->api_version, id->kind, id->ns, id->name);
}

/* Sets `place` to where the workload's name is, or belongs. */
static bool find(const struct marks *marks, const struct sa_workload *workload, size_t *place)
{
    char *name = name_of(workload);
    *place = 0;
    for (size_t end = marks->names.count; *place < end;) {
        size_t middle = *place + (end - *place) / 2;
        if (strcmp(marks->names.items[middle], name) < 0)
            *place = middle + 1;
        else
            end = middle;
    }
    bool found = *place < marks->names.count && strcmp(marks->names.items[*place], name) == 0;
    free(name);
    return found;
}

bool marks_have(const struct marks *marks, const struct subject *subject)
{
    size_t count = 0;
    size_t place = 0;
    const struct sa_workload *const *workloads = subject_workloads(subject, &count);
    for (size_t i = 0; marks->names.count && i < count; i++)
        if (find(marks, workloads[i], &place))
            return true;
    return false;
}

void marks_set(struct marks *marks, const struct subject *subject, bool marked)
{
    size_t count = 0;
    const struct sa_workload *const *workloads = subject_workloads(subject, &count);
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        if (find(marks, workloads[i], &place) == marked)
            continue;
        if (marked)
            SA_APPEND(marks->names, NULL);
        char **at = marks->names.items + place;
        size_t after = (marks->names.count - place - 1) * sizeof *at;
        if (marked) {
            memmove(at + 1, at, after);
            *at = name_of(workloads[i]);
        } else {
            free(*at);
            memmove(at, at + 1, after);
            marks->names.count--;
        }
    }
}

workload_list marks_in(const struct marks *marks, const struct sa_audit *audit)
{
    workload_list marked = {0};
    size_t place = 0;
    for (size_t i = 0; marks->names.count && i < audit->workload_count; i++)
        if (find(marks, &audit->workloads[i], &place))
            SA_APPEND(marked, &audit->workloads[i]);
    return marked;
}

void marks_finish(struct marks *marks)
{
    for (size_t i = 0; i < marks->names.count; i++)
        free(marks->names.items[i]);
    free(marks->names.items);
    *marks = (struct marks){0};
}
