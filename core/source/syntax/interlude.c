#include "source/syntax/interlude.h"

#include <string.h>

#include "source/syntax/feed.h"
#include "source/syntax/unicode.h"

enum {
    LONGEST_INDENT = 1024,
};

static bool ends_with(const struct sa_buffer *line, const char *suffix)
{
    size_t length = strlen(suffix);
    return line->length >= length && memcmp(line->data + line->length - length, suffix, length) == 0;
}

static bool fail_forged(struct interlude *interlude, struct syntax_fault *fault, size_t line)
{
    interlude->forgery_reported = true;
    return fault_set(fault, line,
                     "a container's log is cut off or imitates the dump; "
                     "use: kubectl cluster-info dump -A --output-directory DIR");
}

/* A pod writes its own log. To slip objects in, it must end the log early, and its true end then shows up again:
 * as the end of a second log of that container, or as one end more than there are logs. */
static bool skip_log(struct interlude *interlude, struct stream *stream, struct syntax_fault *fault)
{
    size_t first_line = stream->line;
    if (!interlude->first_log_line) {
        interlude->first_log_line = first_line;
        stream_start_tally(stream, LOG_END_WORDS);
    }
    struct sa_buffer line = {0};
    stream->at += strlen(LOG_START);
    stream_skip_line(stream, &line);
    char *closing = arena_format(&interlude->arena, LOG_END "%s", sa_buffer_text(&line));
    bool genuine = !map_get(&interlude->logs, closing);
    map_put(&interlude->logs, closing, closing);
    bool closed = false;
    while (!closed && stream_need(stream, 1)) {
        stream_skip_line(stream, &line);
        closed = ends_with(&line, closing);
    }
    sa_buffer_finish(&line);
    return (genuine && closed) || fail_forged(interlude, fault, first_line);
}

/* "W0105 10:00:00.123456 ..." */
static bool at_client_log_line(struct stream *stream)
{
    static const char shape[] = "0000 00:00:00.";
    if (stream_need(stream, sizeof shape) < sizeof shape ||
        (*stream->at != 'I' && *stream->at != 'W' && *stream->at != 'E'))
        return false;
    for (size_t i = 0; shape[i]; i++) {
        char byte = stream->at[i + 1];
        if (shape[i] == '0' ? byte < '0' || byte > '9' : byte != shape[i])
            return false;
    }
    return true;
}

static bool at_ignored_line(struct stream *stream)
{
    static const char *const starts[] = {
        "Warning: ", "WARNING: ", "No resources found", "Cluster info dumped to ", "%YAML 1.", "...\n", "...\r",
    };
    for (size_t i = 0; i < SA_COUNT(starts); i++)
        if (stream_starts_with(stream, starts[i]))
            return true;
    return at_client_log_line(stream);
}

bool interlude_skip(struct interlude *interlude, struct stream *stream, struct syntax_fault *fault)
{
    interlude->had_separator = false;
    for (size_t available = 0; (available = stream_need(stream, LONGEST_INDENT)) > 0;) {
        size_t indent = 0;
        while (indent < available && (stream->at[indent] == ' ' || stream->at[indent] == '\t'))
            indent++;
        if (indent == available) {
            stream->at += indent;
        } else if (stream->at[indent] == '\n' || stream->at[indent] == '\r' || stream->at[indent] == '#' ||
                   at_ignored_line(stream)) {
            stream_skip_line(stream, NULL);
        } else if (stream_starts_with(stream, UTF8_BOM)) {
            stream->at += strlen(UTF8_BOM);
        } else if (feed_at_separator(stream)) {
            stream->at += strlen("---");
            interlude->had_separator = true;
        } else if (stream_starts_with(stream, LOG_END)) {
            size_t line = stream->line;
            stream_skip_line(stream, NULL);
            return fail_forged(interlude, fault, line);
        } else if (!stream_starts_with(stream, LOG_START)) {
            break;
        } else if (!skip_log(interlude, stream, fault)) {
            return false;
        }
    }
    if (!stream_need(stream, 1) && stream->tally > interlude->logs.entries.count && !interlude->forgery_reported)
        return fail_forged(interlude, fault, interlude->first_log_line);
    return true;
}

void interlude_finish(struct interlude *interlude)
{
    map_finish(&interlude->logs);
    arena_finish(&interlude->arena);
}
