#include "report/unified.h"

#include <string.h>

#include "base/arena.h"

enum {
    CONTEXT = 3
};

struct line {
    const char *start;
    size_t length;
    bool changed;
};

struct lines {
    SA_LIST(struct line) list;
};

static struct lines split(const char *text, struct arena *arena)
{
    struct lines lines = {0};
    /* So that even an empty text has a place for its lines. */
    lines.list.items = arena_grow(arena, NULL, 0, &lines.list.capacity, sizeof *lines.list.items);
    for (const char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n'))
        ARENA_APPEND(arena, lines.list, (struct line){text, (size_t)(end + 1 - text), false});
    return lines;
}

static bool same_at(const struct lines *old, size_t x, const struct lines *new, size_t y)
{
    return x < old->list.count && y < new->list.count &&
           old->list.items[x].length ==
               new->list.items[y].length &&memcmp(old->list.items[x].start, new->list.items[y].start,
                                                  old->list.items[x].length) == 0;
}

/* The furthest that some number of removals and additions gets, and how. */
struct trail {
    const struct trail *previous;
    size_t x;
    size_t y;
    struct line *changed; /* NULL at the start and past the end */
};

/* Myers' algorithm. */
static const struct trail *shortest_trail(struct lines *old, struct lines *new, struct arena *arena)
{
    const struct trail *row = NULL;
    for (size_t edits = 0;; edits++) {
        struct trail *next = arena_alloc(arena, edits + 1, sizeof *next);
        for (size_t removals = 0; removals <= edits; removals++) {
            struct trail *trail = &next[removals];
            if (row && (removals == 0 || (removals < edits && row[removals].x > row[removals - 1].x))) {
                const struct trail *from = &row[removals];
                *trail = (struct trail){from, from->x, from->y + 1,
                                        from->y < new->list.count ? &new->list.items[from->y] : NULL};
            } else if (row) {
                const struct trail *from = &row[removals - 1];
                *trail = (struct trail){from, from->x + 1, from->y,
                                        from->x < old->list.count ? &old->list.items[from->x] : NULL};
            }
            for (; same_at(old, trail->x, new, trail->y); trail->y++)
                trail->x++;
            if (trail->x >= old->list.count && trail->y >= new->list.count)
                return trail;
        }
        row = next;
    }
}

struct step {
    char mark;
    struct line line;
    size_t x; /* the lines of each text before it */
    size_t y;
};

static void add_hunk(const struct step *first, const struct step *end, struct sa_buffer *out)
{
    size_t removed = end->x - first->x;
    size_t added = end->y - first->y;
    sa_buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first->x + (removed > 0), removed, first->y + (added > 0),
                     added);
    for (; first < end; first++)
        sa_buffer_printf(out, "%c%.*s", first->mark, (int)first->line.length, first->line.start);
}

void unified_add(const char *before, const char *after, struct sa_buffer *out)
{
    struct arena arena = {0};
    struct lines old = split(before, &arena);
    struct lines new = split(after, &arena);
    for (const struct trail *trail = shortest_trail(&old, &new, &arena); trail; trail = trail->previous)
        if (trail->changed)
            trail->changed->changed = true;

    struct step *steps = arena_alloc(&arena, old.list.count + new.list.count + 1, sizeof *steps);
    size_t count = 0;
    for (size_t x = 0, y = 0; x < old.list.count || y < new.list.count; count++) {
        bool removes = x < old.list.count && old.list.items[x].changed;
        bool adds = !removes && y < new.list.count &&new.list.items[y].changed;
        steps[count].mark = (char)(removes ? '-' : adds ? '+' : ' ');
        steps[count].line = adds ? new.list.items[y] : old.list.items[x];
        steps[count + 1].x = x += !adds;
        steps[count + 1].y = y += !removes;
    }
    for (size_t first = 0; first < count; first++) {
        if (steps[first].mark == ' ')
            continue;
        size_t last = first;
        for (size_t i = first; i < count && i <= last + 2 * (size_t)CONTEXT + 1; i++)
            last = steps[i].mark == ' ' ? last : i;
        add_hunk(&steps[first > CONTEXT ? first - CONTEXT : 0],
                 &steps[last + CONTEXT < count ? last + CONTEXT + 1 : count], out);
        first = last;
    }
    arena_finish(&arena);
}
