/* What an unreadable document could have been. A lost policy may open everything, so its kind is no longer covered. */
#ifndef SOURCE_FILES_LOSS_H
#define SOURCE_FILES_LOSS_H

#include "cluster/cluster.h"

/* `place` names the file and line. */

/* `api_version` and `ns` are NULL when they cannot be told. */
void loss_of_kind(struct sa_cluster *cluster, const char *place, const char *api_version, const char *kind,
                  const char *ns);
/* From text that does not parse. With `trust_namespace`, a namespace that it plainly names narrows the loss. */
void loss_of_text(struct sa_cluster *cluster, const char *place, const char *text, bool trust_namespace);

#endif
