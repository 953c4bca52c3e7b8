#include "report/heading.h"

#include "report/prose.h"
#include "sandaudit/report.h"

void heading_add(const struct sa_workload_fix *fix, struct sa_buffer *out)
{
    sa_buffer_add(out, "# Fix for ");
    sa_report_object_name(fix->workload->object, out);
    sa_buffer_add(out, "\n# Score: ");
    sa_report_score(fix->workload->score, out);
    sa_buffer_add(out, " -> ");
    sa_report_score(fix->after, out);
    sa_buffer_add(out, fix->change_count ? "\n#\n# Changes:\n" : "\n#\n# No changes.\n");
    for (size_t i = 0; i < fix->change_count; i++) {
        const struct sa_change *change = &fix->changes[i];
        prose_add(out, "#   - ", "#     ", "%s (%s, %s)", change->summary, change->check->id,
                  sa_fix_class_name(change->fix_class));
        if (change->fix_class != SA_FIX_SAFE)
            prose_add(out, "#     ", "#     ", "Risk: %s.", change->risk);
    }
    sa_buffer_add(out, fix->left_count ? "#\n# Left:\n" : "");
    for (size_t i = 0; i < fix->left_count; i++)
        prose_add(out, "#   - ", "#     ", "%s: %s", fix->left[i].check->id, fix->left[i].reason);
}
