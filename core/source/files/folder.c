#include "source/files/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAMES_IN_A_NOTE = 3
};

struct skipped {
    size_t count;
    struct sa_buffer names;
};

struct walk {
    struct intake *intake;
    struct arena arena;
    struct map seen; /* by device and inode, so that links neither loop nor repeat a file */
    struct skipped other;
    struct skipped empty;
};

/* Files that a tool must render before they say what would run. */
static const struct renderer {
    const char *marker;
    const char *what;
    const char *command;
    const char *sources; /* the subfolder that they are in; NULL for all of the folder */
} renderers[] = {
    {"Chart.yaml", "a Helm chart", "helm template", "templates"},
    {"kustomization.yaml", "a kustomize folder", "kubectl kustomize", NULL},
    {"kustomization.yml", "a kustomize folder", "kubectl kustomize", NULL},
    {"Kustomization", "a kustomize folder", "kubectl kustomize", NULL},
};

static bool drop_suffix(const char *name, size_t *length, const char *suffix)
{
    size_t suffix_length = strlen(suffix);
    bool found = *length >= suffix_length && strncasecmp(name + *length - suffix_length, suffix, suffix_length) == 0;
    *length -= found ? suffix_length : 0;
    return found;
}

bool folder_has_usual_suffix(const char *name)
{
    static const char *const suffixes[] = {".yaml", ".yml", ".json", ".jsonl", ".ndjson"};
    size_t length = strlen(name);
    drop_suffix(name, &length, ".gz");
    for (size_t i = 0; i < SA_COUNT(suffixes); i++)
        if (drop_suffix(name, &length, suffixes[i]))
            return true;
    return false;
}

static void skip(struct skipped *skipped, const char *path)
{
    if (skipped->count++ < NAMES_IN_A_NOTE)
        sa_buffer_printf(&skipped->names, "%s%s", skipped->names.length ? ", " : "", path);
}

static void note_skipped(struct sa_cluster *cluster, struct skipped *skipped, const char *why)
{
    if (skipped->count)
        cluster_note(cluster, "skipped %zu file%s %s: %s%s", skipped->count, skipped->count == 1 ? "" : "s", why,
                     skipped->names.data, skipped->count > NAMES_IN_A_NOTE ? ", ..." : "");
    sa_buffer_finish(&skipped->names);
}

static bool is_first_visit(struct walk *walk, const struct stat *status)
{
    const uintmax_t key[] = {(uintmax_t)status->st_dev, (uintmax_t)status->st_ino};
    if (map_get_bytes(&walk->seen, (const char *)key, sizeof key))
        return false;
    map_put_bytes(&walk->seen, arena_clone(&walk->arena, key, 1, sizeof key), sizeof key, walk);
    return true;
}

void folder_read_named(struct intake *intake, const char *name, struct stream *bytes)
{
    if (intake_file(intake, name, bytes, false) == CONTENT_NONE)
        cluster_problem(intake->cluster, name, 0, "it is empty: no object, not even an empty list");
}

static void read_found(struct walk *walk, const char *path, struct stream *bytes)
{
    enum file_content content = intake_file(walk->intake, path, bytes, true);
    if (content != CONTENT_KUBERNETES)
        skip(content == CONTENT_OTHER ? &walk->other : &walk->empty, path);
}

static void read_named(struct walk *walk, const char *path, struct stream *bytes)
{
    folder_read_named(walk->intake, path, bytes);
}

typedef void file_reader(struct walk *walk, const char *path, struct stream *bytes);

static void read_file(struct walk *walk, const char *path, file_reader *reader)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        intake_unreadable(walk->intake, path, strerror(errno));
        return;
    }
    reader(walk, path, stream_from_descriptor(descriptor, intake_cancelled, walk->intake));
    close(descriptor);
}

static const char *join(struct walk *walk, const char *folder, const char *name)
{
    return arena_format(&walk->arena, "%s%s%s", folder, sa_text_ends_with(folder, "/") ? "" : "/", name);
}

/* Rendering can fetch and patch objects of any kind, so its sources do not tell what is missing. */
static void report_unrendered(struct walk *walk, const char *folder, const struct renderer *renderer)
{
    struct sa_buffer message = {0};
    sa_buffer_printf(&message, "this is %s; render it: %s ", renderer->what, renderer->command);
    sa_buffer_add_shell_word(&message, folder);
    sa_buffer_add(&message, " | sandaudit scan -f -");
    intake_unreadable(walk->intake, folder, message.data);
    sa_buffer_finish(&message);
}

static const struct renderer *renderer_of(struct walk *walk, const char *folder)
{
    for (size_t i = 0; i < SA_COUNT(renderers); i++)
        if (access(join(walk, folder, renderers[i].marker), F_OK) == 0)
            return &renderers[i];
    return NULL;
}

static void read_folder(struct walk *walk, const char *folder);

static void read_entry(struct walk *walk, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        /* A link to nowhere hides no folder, but a lack of rights may. */
        int cause = errno;
        if (folder_has_usual_suffix(path) || (cause != ENOENT && cause != ELOOP))
            intake_unreadable(walk->intake, path, strerror(cause));
    } else if (S_ISDIR(status.st_mode)) {
        if (is_first_visit(walk, &status))
            read_folder(walk, path);
    } else if (folder_has_usual_suffix(path) && is_first_visit(walk, &status)) {
        if (S_ISREG(status.st_mode))
            read_file(walk, path, read_found);
        else
            intake_unreadable(walk->intake, path, "not a regular file; name it with -f to read it");
    }
}

/* Beside each file that macOS archives is a binary one called "._NAME". */
static int is_worth_a_look(const struct dirent *entry)
{
    return !sa_text_among(entry->d_name, (const char *const[]){".", "..", ".git", NULL}) &&
           !sa_text_starts_with(entry->d_name, "._");
}

/* Not alphasort, whose order depends on the locale. */
static int compare_entries(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static void read_folder(struct walk *walk, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_worth_a_look, compare_entries);
    if (count < 0) {
        intake_unreadable(walk->intake, folder, strerror(errno));
        return;
    }
    const struct renderer *renderer = renderer_of(walk, folder);
    if (renderer)
        report_unrendered(walk, folder, renderer);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        bool unrendered = renderer && (!renderer->sources || strcmp(name, renderer->sources) == 0);
        if (!unrendered && !intake_cancelled(walk->intake))
            read_entry(walk, join(walk, folder, name));
        free(entries[i]);
    }
    free(entries);
}

static void read_path(struct walk *walk, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0) {
        read_named(walk, STDIN_NAME, stream_from_descriptor(STDIN_FILENO, intake_cancelled, walk->intake));
    } else if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        read_file(walk, path, read_named);
    } else {
        map_finish(&walk->seen);
        is_first_visit(walk, &status);
        read_folder(walk, path);
    }
}

void folder_read_paths(struct intake *intake, const char *const *paths, size_t count)
{
    struct walk walk = {.intake = intake};
    for (size_t i = 0; i < count && !intake_cancelled(intake); i++)
        read_path(&walk, paths[i]);
    note_skipped(intake->cluster, &walk.other, "of other YAML or JSON");
    note_skipped(intake->cluster, &walk.empty, "left empty");
    map_finish(&walk.seen);
    arena_finish(&walk.arena);
}
