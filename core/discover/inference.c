#include "discover/inference.h"

static struct inference weigh_with(const struct dossier *dossier, const struct clues *first, const struct clues *second,
                                   struct arena *scratch, struct arena *arena)
{
    if (!first->list.count && !second->list.count)
        return weigh(&dossier->clues, arena);
    struct clues all = {0};
    clues_add_all(&all, &dossier->clues, scratch);
    clues_add_all(&all, first, scratch);
    clues_add_all(&all, second, scratch);
    return weigh(&all, arena);
}

/* For each role, a workload that shows it without the lender's help. */
struct borrowers {
    const struct workload *by_role[SA_ROLE_SANDBOX + 1];
};

static struct borrowers *borrowers_of(struct map *lenders, const struct sa_object *const *lender, struct arena *arena)
{
    struct borrowers *borrowers = map_get_bytes(lenders, (const char *)lender, sizeof(const struct sa_object *));
    if (!borrowers) {
        borrowers = ARENA_NEW(arena, struct borrowers);
        map_put_bytes(lenders, (const char *)lender, sizeof(const struct sa_object *), borrowers);
    }
    return borrowers;
}

/* The workload that has the same role as this one would, and every one of its lenders. */
static const struct workload *accounted_for(struct map *lenders, const struct dossier *dossier, struct arena *arena)
{
    const struct outline *outline = dossier->outline;
    if (weigh_with(dossier, &dossier->labelled, &(struct clues){0}, arena, arena).role)
        return NULL;
    enum sa_role role = weigh_with(dossier, &outline->borrowed, &dossier->labelled, arena, arena).role;
    const struct workload *other = NULL;
    for (size_t i = 0; role && i < outline->lenders.count; i++) {
        other = borrowers_of(lenders, &outline->lenders.items[i], arena)->by_role[role];
        if (!other)
            break;
    }
    return other;
}

void find_sharers(struct dossiers *dossiers, struct arena *arena)
{
    struct map lenders = {0};
    for (size_t i = 0; i < dossiers->list.count; i++) {
        const struct dossier *dossier = &dossiers->list.items[i];
        const struct outline *outline = dossier->outline;
        if (!outline->borrowed.list.count)
            continue;
        struct inference found = weigh_with(dossier, &outline->borrowed, &(struct clues){0}, arena, arena);
        if (!found.is_scored || weigh(&dossier->clues, arena).role != found.role)
            continue;
        for (size_t l = 0; l < outline->lenders.count; l++)
            borrowers_of(&lenders, &outline->lenders.items[l], arena)->by_role[found.role] = dossier->workload;
    }
    for (size_t i = 0; i < dossiers->list.count; i++) {
        struct dossier *dossier = &dossiers->list.items[i];
        if (dossier->outline->borrowed.list.count)
            dossier->shares_with = accounted_for(&lenders, dossier, arena);
    }
    map_finish(&lenders);
}

struct inference infer(const struct dossier *dossier, struct arena *scratch, struct arena *arena)
{
    const struct clues *borrowed = &dossier->outline->borrowed;
    struct inference found = weigh_with(dossier, borrowed, &dossier->labelled, scratch, arena);
    /* A label must not trade a role for a laxer one. */
    if (found.role && dossier->labelled.list.count) {
        struct inference unlabelled = weigh_with(dossier, borrowed, &(struct clues){0}, scratch, arena);
        if (unlabelled.is_scored && unlabelled.role > found.role)
            found = unlabelled;
    }
    /* Rights are its own, and some are only known once the sandboxes are. */
    if (found.is_scored && dossier->shares_with && weigh(&dossier->clues, scratch).role != SA_ROLE_SPAWNER) {
        const struct sa_identity *other = &dossier->shares_with->object->id;
        found.is_scored = false;
        found.reason = arena_format(arena, "%s; but it shares those settings with %s %s, and shows nothing of its own",
                                    found.reason, other->kind, other->name);
    }
    return found;
}
