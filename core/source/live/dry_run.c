#include "source/live/dry_run.h"

#include <stdlib.h>

#include "source/live/client.h"
#include "source/live/encoding.h"

struct dry_runner {
    struct target target;
    struct client *client;
    struct arena questions;
    size_t unanswered;
};

struct question {
    struct dry_runner *runner;
    dry_answer_handler *on_answer;
    void *owner;
};

struct dry_runner *dry_runner_create(const struct sa_source *source, struct sa_error *error)
{
    static const struct sa_monitor silent = {0};
    struct dry_runner *runner = sa_alloc(1, sizeof *runner);
    if (!target_resolve(&runner->target, source, error)) {
        dry_runner_destroy(runner);
        return NULL;
    }
    runner->client = client_create(&runner->target, &silent, source->request_timeout_ms);
    return runner;
}

void dry_runner_destroy(struct dry_runner *runner)
{
    if (!runner)
        return;
    client_destroy(runner->client);
    target_finish(&runner->target);
    arena_finish(&runner->questions);
    free(runner);
}

static void receive(void *owner, const struct response *response)
{
    const struct question *question = owner;
    long status = response->status;
    bool is_refusal = status / 100 == 4 && status != HTTP_UNAUTHORIZED && status != HTTP_TOO_MANY_REQUESTS;
    question->runner->unanswered--;
    question->on_answer(question->owner, &(struct dry_answer){response->failure, is_refusal, response->body});
}

void dry_runner_submit(struct dry_runner *runner, const char *ns, const char *pod, dry_answer_handler *on_answer,
                       void *owner)
{
    struct sa_buffer path = {0};
    sa_buffer_add(&path, "/api/v1/namespaces/");
    url_add_escaped(&path, ns);
    sa_buffer_add(&path, "/pods");
    struct question *question = ARENA_NEW(&runner->questions, struct question);
    *question = (struct question){runner, on_answer, owner};
    client_dry_run(runner->client, &(struct query){.path = path.data, .on_response = receive, .owner = question}, pod);
    runner->unanswered++;
    sa_buffer_finish(&path);
}

void dry_runner_await(struct dry_runner *runner)
{
    while (runner->unanswered)
        client_step(runner->client);
    arena_finish(&runner->questions);
}
