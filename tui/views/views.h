/* Every view, and the subject that it needs. */
#ifndef TUI_VIEWS_H
#define TUI_VIEWS_H

#include "views/view.h"

extern const struct view_ops workloads_view; /* none, a namespace, or a row of like workloads */
extern const struct view_ops findings_view;  /* a workload */
extern const struct view_ops finding_view;   /* a workload and a check */
extern const struct view_ops threats_view;   /* a workload */
extern const struct view_ops fix_view;       /* a workload or a row */
extern const struct view_ops yaml_view;      /* an object, and perhaps a path */
extern const struct view_ops check_view;     /* a check */
extern const struct view_ops namespaces_view;
extern const struct view_ops pods_view;
extern const struct view_ops policies_view;
extern const struct view_ops checks_view;
extern const struct view_ops coverage_view;
extern const struct view_ops help_view;

#endif
