/* The least that libyaml can do with a file: parse its events and drop them. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <yaml.h>

int main(int count, char **arguments)
{
    yaml_parser_t parser;
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    bool ended = false;
    if (yaml_parser_initialize(&parser)) {
        yaml_parser_set_input_file(&parser, file);
        for (yaml_event_t event; !ended && yaml_parser_parse(&parser, &event); yaml_event_delete(&event))
            ended = event.type == YAML_STREAM_END_EVENT;
        yaml_parser_delete(&parser);
    }
    fclose(file);
    return ended ? EXIT_SUCCESS : EXIT_FAILURE;
}
