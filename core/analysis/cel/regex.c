#include "analysis/cel/regex.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/cel/function.h"

#define DIGITS "0123456789"

enum {
    MOST_INSTRUCTIONS = 4000,
    MOST_REPEATS = 1000,
    UNBOUNDED = -1,
};

enum operation {
    READ_ONE_OF,
    AT_START,
    AT_END,
    JUMP,
    PREFER_NEXT, /* or else jump */
    PREFER_JUMP, /* or else go on */
};

struct characters {
    uint64_t bits[2];
};

/* Jumps are relative, so that a piece of code can be copied and moved. */
struct instruction {
    enum operation operation;
    ptrdiff_t jump;
    struct characters set;
};

struct regex {
    SA_LIST(struct instruction) code;
};

struct compiler {
    const char *at;
    struct regex *regex;
    struct cel_run *run;
    bool any_case;
    size_t depth;
};

static bool compile_choice(struct compiler *compiler);

static bool has_character(struct characters set, unsigned char c)
{
    return c < 128 && (set.bits[c / 64] >> (c % 64) & 1);
}

/* `ranges` holds a first and a last character for each. */
static struct characters characters_in(const char *ranges)
{
    struct characters set = {0};
    for (; *ranges; ranges += 2)
        for (int c = (unsigned char)ranges[0]; c <= ranges[1]; c++)
            set.bits[c / 64] |= UINT64_C(1) << (c % 64);
    return set;
}

static struct characters all_but(struct characters set)
{
    return (struct characters){{~set.bits[0], ~set.bits[1]}};
}

static struct characters fold_case(const struct compiler *compiler, struct characters set)
{
    uint64_t capitals = (set.bits[1] | set.bits[1] >> ('a' - 'A')) & UINT64_C(0x7FFFFFE);
    set.bits[1] |= compiler->any_case ? capitals | capitals << ('a' - 'A') : 0;
    return set;
}

static bool take(struct compiler *compiler, const char *text)
{
    bool found = sa_text_starts_with(compiler->at, text);
    compiler->at += found ? strlen(text) : 0;
    return found;
}

static bool insert(struct compiler *compiler, size_t place, struct instruction instruction)
{
    struct regex *regex = compiler->regex;
    ARENA_APPEND(compiler->run->arena, regex->code, instruction);
    memmove(regex->code.items + place + 1, regex->code.items + place,
            (regex->code.count - 1 - place) * sizeof instruction);
    regex->code.items[place] = instruction;
    return regex->code.count <= MOST_INSTRUCTIONS && cel_spend(compiler->run, 1);
}

static bool emit(struct compiler *compiler, struct instruction instruction)
{
    return insert(compiler, compiler->regex->code.count, instruction);
}

static bool read_named_class(struct compiler *compiler, struct characters *set)
{
    static const struct {
        const char *name;
        const char *opposite;
        const char *ranges;
    } classes[] = {
        {"\\d", "\\D", "09"},
        {"\\w", "\\W", "09AZ__az"},
        {"\\s", "\\S", "\t\n\f\r  "},
    };
    for (size_t i = 0; i < SA_COUNT(classes); i++) {
        bool opposite = take(compiler, classes[i].opposite);
        if (opposite || take(compiler, classes[i].name)) {
            *set = opposite ? all_but(characters_in(classes[i].ranges)) : characters_in(classes[i].ranges);
            return true;
        }
    }
    return false;
}

/* NUL for what is no plain or escaped ASCII character. */
static char read_character(struct compiler *compiler)
{
    static const char names[] = "fnrtv";
    bool escaped = take(compiler, "\\");
    char c = *compiler->at;
    if (!c || (unsigned char)c >= 128)
        return '\0';
    compiler->at++;
    if (!escaped || !has_character(characters_in("09AZaz"), (unsigned char)c))
        return c;
    return strchr(names, c) ? "\f\n\r\t\v"[strchr(names, c) - names] : '\0';
}

static bool read_class(struct compiler *compiler, struct characters *set)
{
    bool negated = take(compiler, "^");
    do {
        struct characters part;
        if (take(compiler, "[:"))
            return false;
        if (!read_named_class(compiler, &part)) {
            char range[3] = {read_character(compiler)};
            bool has_end = *compiler->at == '-' && compiler->at[1] != ']' && take(compiler, "-");
            range[1] = has_end ? read_character(compiler) : range[0];
            if (!range[0] || range[1] < range[0])
                return false;
            part = characters_in(range);
        }
        set->bits[0] |= part.bits[0];
        set->bits[1] |= part.bits[1];
    } while (!take(compiler, "]"));
    *set = negated ? all_but(fold_case(compiler, *set)) : fold_case(compiler, *set);
    return true;
}

static bool compile_atom(struct compiler *compiler)
{
    if (take(compiler, "(?:") || take(compiler, "("))
        return compile_choice(compiler) && take(compiler, ")");
    if (take(compiler, "^") || take(compiler, "\\A"))
        return emit(compiler, (struct instruction){.operation = AT_START});
    if (take(compiler, "$") || take(compiler, "\\z"))
        return emit(compiler, (struct instruction){.operation = AT_END});
    struct instruction read = {.operation = READ_ONE_OF};
    if (take(compiler, "[")) {
        if (!read_class(compiler, &read.set))
            return false;
    } else if (take(compiler, ".")) {
        read.set = all_but(characters_in("\n\n"));
    } else if (!read_named_class(compiler, &read.set)) {
        char c = strchr("*+?{", *compiler->at) ? '\0' : read_character(compiler);
        if (!c)
            return false;
        read.set = fold_case(compiler, characters_in((char[]){c, c, '\0'}));
    }
    return emit(compiler, read);
}

/* UNBOUNDED where no number stands. */
static long read_count(struct compiler *compiler)
{
    size_t length = strspn(compiler->at, DIGITS);
    if (!length || length > 4 || (length > 1 && *compiler->at == '0'))
        return UNBOUNDED;
    compiler->at += length;
    return strtol(compiler->at - length, NULL, 10);
}

/* Repeats the code from `start` on. */
static bool repeat(struct compiler *compiler, size_t start, long fewest, long most)
{
    bool lazy = take(compiler, "?");
    struct regex *regex = compiler->regex;
    ptrdiff_t length = (ptrdiff_t)(regex->code.count - start);
    if (!length)
        return true;
    const struct instruction *piece =
        arena_clone(compiler->run->arena, regex->code.items + start, (size_t)length, sizeof *piece);
    regex->code.count = start;
    long copies = most != UNBOUNDED ? most : fewest ? fewest : 1;
    bool fits = true;
    for (long copy = 0; copy < copies && fits; copy++) {
        ptrdiff_t rest = (copies - copy) * (length + 1) + (most == UNBOUNDED);
        if (copy >= fewest)
            fits = emit(compiler, (struct instruction){.operation = lazy ? PREFER_JUMP : PREFER_NEXT, .jump = rest});
        for (ptrdiff_t i = 0; i < length && fits; i++)
            fits = emit(compiler, piece[i]);
    }
    return fits &&
           (most != UNBOUNDED ||
            emit(compiler, (struct instruction){.operation = lazy ? PREFER_NEXT : PREFER_JUMP, .jump = -length}));
}

static bool compile_piece(struct compiler *compiler)
{
    size_t start = compiler->regex->code.count;
    if (!compile_atom(compiler))
        return false;
    if (take(compiler, "*"))
        return repeat(compiler, start, 0, UNBOUNDED);
    if (take(compiler, "+"))
        return repeat(compiler, start, 1, UNBOUNDED);
    if (take(compiler, "?"))
        return repeat(compiler, start, 0, 1);
    if (!take(compiler, "{"))
        return true;
    long fewest = read_count(compiler);
    long most = take(compiler, ",") ? read_count(compiler) : fewest;
    return take(compiler, "}") && fewest != UNBOUNDED && fewest <= MOST_REPEATS && most <= MOST_REPEATS &&
           (most == UNBOUNDED || most >= fewest) && repeat(compiler, start, fewest, most);
}

static bool compile_choice(struct compiler *compiler)
{
    struct regex *regex = compiler->regex;
    size_t start = regex->code.count;
    bool valid = ++compiler->depth <= CEL_DEPTH_LIMIT;
    while (valid && !strchr("|)", *compiler->at))
        valid = compile_piece(compiler);
    if (valid && take(compiler, "|")) {
        size_t leave = regex->code.count + 1;
        struct instruction fork = {.operation = PREFER_NEXT, .jump = (ptrdiff_t)(leave + 1 - start)};
        valid = insert(compiler, start, fork) && emit(compiler, (struct instruction){.operation = JUMP}) &&
                compile_choice(compiler);
        if (valid)
            regex->code.items[leave].jump = (ptrdiff_t)(regex->code.count - leave);
    }
    compiler->depth--;
    return valid;
}

const struct regex *regex_compile(const char *pattern, struct cel_run *run)
{
    struct compiler compiler = {.at = pattern, .regex = ARENA_NEW(run->arena, struct regex), .run = run};
    compiler.any_case = take(&compiler, "(?i)");
    return compile_choice(&compiler) && !*compiler.at ? compiler.regex : NULL;
}

struct thread {
    size_t place;
    size_t position;
};

struct search {
    const struct regex *regex;
    const char *text;
    uint8_t *tried; /* a bit for each place and position, so that none is tried twice */
    SA_LIST(struct thread) pending;
};

/* Follows a thread until it matches or dies, and leaves the ways that it did not take for later. */
static bool follow(struct search *search, struct thread *thread, struct cel_run *run)
{
    while (thread->place < search->regex->code.count) {
        size_t bit = thread->position * search->regex->code.count + thread->place;
        if (search->tried[bit / 8] & 1U << bit % 8 || !cel_spend(run, 1))
            return false;
        search->tried[bit / 8] |= (uint8_t)(1U << bit % 8);
        const struct instruction *instruction = &search->regex->code.items[thread->place];
        enum operation operation = instruction->operation;
        unsigned char next = (unsigned char)search->text[thread->position];
        size_t target = thread->place++ + (size_t)instruction->jump;
        if ((operation == READ_ONE_OF && (!next || !has_character(instruction->set, next))) ||
            (operation == AT_START && thread->position) || (operation == AT_END && next))
            return false;
        thread->position += operation == READ_ONE_OF;
        if (operation == PREFER_NEXT || operation == PREFER_JUMP)
            ARENA_APPEND(run->arena, search->pending,
                         (struct thread){operation == PREFER_NEXT ? target : thread->place, thread->position});
        if (operation == JUMP || operation == PREFER_JUMP)
            thread->place = target;
    }
    return true;
}

bool regex_find(const struct regex *regex, const char *text, size_t from, struct regex_span *found, struct cel_run *run)
{
    size_t length = strlen(text);
    size_t bytes = (length + 1) * regex->code.count / 8 + 1;
    if (!cel_spend(run, bytes / 32 + 1))
        return false;
    struct search search = {.regex = regex, .text = text, .tried = arena_alloc(run->arena, bytes, 1)};
    for (size_t start = from; start <= length && run->steps; start++) {
        ARENA_APPEND(run->arena, search.pending, (struct thread){0, start});
        while (search.pending.count) {
            struct thread thread = search.pending.items[--search.pending.count];
            if (follow(&search, &thread, run)) {
                *found = (struct regex_span){start, thread.position};
                return true;
            }
        }
    }
    return false;
}
