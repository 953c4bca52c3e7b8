#include "rewrite/edition.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "rewrite/encoding.h"
#include "rewrite/manifest.h"
#include "source/syntax/decode.h"
#include "source/syntax/unicode.h"

static bool holds(const struct sa_buffer *buffer, const char *bytes, size_t length)
{
    return buffer->length == length && memcmp(sa_buffer_text(buffer), bytes, length) == 0;
}

bool edition_load(struct edition *edition)
{
    return edition->original->bytes && encoding_decode(edition->original, &edition->text);
}

const char *edition_obstacle_on_disk(const struct edition *edition)
{
    const struct original *original = edition->original;
    struct stat status;
    if (stat(original->name, &status) != 0)
        return "the file has gone since it was read";
    if (!S_ISREG(status.st_mode))
        return "it does not come from a regular file";
    if (status.st_nlink > 1)
        return "the file has hard links, which would keep the old text";
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(original->name, W_OK) != 0)
        return "the file is read-only";
    struct sa_buffer now = {0};
    bool same = file_read(original->name, &now) && holds(&now, original->bytes, original->length);
    sa_buffer_finish(&now);
    return same ? NULL : "the file has changed since it was read";
}

static const char *load_for_writing(struct edition *edition)
{
    const struct original *original = edition->original;
    if (original->bytes && decode_is_gzip(original->bytes, original->length))
        return "the file is gzipped; unpack it first";
    if (!edition_load(edition))
        return "the file is damaged, or too large to edit";
    struct sa_buffer again = {0};
    edition_add_bytes(edition, &again);
    bool reversible = holds(&again, original->bytes, original->length);
    sa_buffer_finish(&again);
    return reversible ? edition_obstacle_on_disk(edition) : "the file is not valid UTF-16 or UTF-32";
}

void edition_amend(struct edition *edition, enum sa_rewrite_target purpose, const char *default_namespace,
                   struct arena *arena)
{
    if (!edition->amendments.count)
        return;
    const char *obstacle = purpose == SA_REWRITE_FILES ? load_for_writing(edition) : NULL;
    if (obstacle) {
        for (size_t i = 0; i < edition->amendments.count; i++)
            edition->amendments.items[i].refusal = obstacle;
        return;
    }
    struct sa_buffer amended = {0};
    amend_text(&(struct amend_request){.text = edition->text.data,
                                       .length = edition->text.length,
                                       .default_namespace = default_namespace,
                                       .companions_last = purpose == SA_REWRITE_STREAM,
                                       .amendments = edition->amendments.items,
                                       .count = edition->amendments.count},
               arena, &amended);
    edition->changes = !holds(&amended, edition->text.data, edition->text.length);
    sa_buffer_finish(&edition->text);
    edition->text = amended;
}

void edition_add_bytes(const struct edition *edition, struct sa_buffer *out)
{
    encoding_encode(edition->original, sa_buffer_text(&edition->text), edition->text.length, out);
}

static void add_separated(const char *text, size_t length, struct sa_buffer *out)
{
    size_t mark = sa_text_starts_with(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    sa_buffer_add(out, sa_text_starts_with(text + mark, "---") ? "" : "---\n");
    sa_buffer_add_bytes(out, text + mark, length - mark);
    sa_buffer_add(out, out->data[out->length - 1] == '\n' ? "" : "\n");
}

void edition_add_documents(const struct edition *edition, struct sa_buffer *out)
{
    const char *text = sa_buffer_text(&edition->text);
    struct arena scratch = {0};
    struct manifest manifest = manifest_read(&scratch, text, edition->text.length);
    if (manifest.only_json) {
        for (const struct part *part = manifest.parts.items; manifest.parts.count--; part++)
            add_separated(text + part->start, part->end - part->start, out);
    } else {
        add_separated(text, edition->text.length, out);
    }
    arena_finish(&scratch);
}

void edition_finish(struct edition *edition)
{
    for (size_t i = 0; i < edition->amendments.count; i++)
        json_decref(edition->amendments.items[i].companions);
    free(edition->amendments.items);
    sa_buffer_finish(&edition->text);
    *edition = (struct edition){.original = edition->original};
}
