#include "tools/cli/commands.h"

#include <tilepipe/tilepipe.h>

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

int fail_with_library_error(void)
{
    fprintf(stderr, "tilepipe: %s\n", tp_error_message());
    return EXIT_FAILURE;
}

bool parse_number(const char *option, const char *text, int64_t least, int64_t most, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end && errno == 0 && *value >= least && *value <= most)
        return true;
    fprintf(stderr, "tilepipe: %s is \"%s\"; expected a number from %" PRId64 " to %" PRId64 "\n",
            option, text, least, most);
    return false;
}

bool parse_choice(const char *option, const char *text, const char *const names[], int count,
                  int *choice)
{
    for (*choice = 0; *choice < count; (*choice)++)
        if (strcasecmp(text, names[*choice]) == 0)
            return true;
    fprintf(stderr, "tilepipe: %s is \"%s\"; expected one of:", option, text);
    for (int c = 0; c < count; c++)
        fprintf(stderr, " %s", names[c]);
    fputc('\n', stderr);
    return false;
}

bool has_no_operands(int argc, char *argv[])
{
    if (optind < argc)
        fprintf(stderr, "tilepipe: unexpected argument \"%s\"\n", argv[optind]);
    return optind >= argc;
}
