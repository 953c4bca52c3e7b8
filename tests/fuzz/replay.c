/* replay TARGET: runs it on its seeds and on every input that once broke it. Needs no libFuzzer. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"
#include "sandaudit/source.h"

static bool replay(fuzz_target *target, const char *path)
{
    static char bytes[1 << 16];
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    REQUIRE(feof(file));
    fclose(file);
    return fuzz_run(target, bytes, length);
}

int main(int count, char **arguments)
{
    sa_init();
    fuzz_target *target = count == 2 ? fuzz_find(arguments[1]) : NULL;
    REQUIRE(target);
    char *pattern = sa_format("tests/fuzz/inputs/%s/*", arguments[1]);
    glob_t found;
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    size_t well_formed = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        well_formed += replay(target, found.gl_pathv[i]);
    REQUIRE(well_formed > 0);
    globfree(&found);
    free(pattern);
    return EXIT_SUCCESS;
}
