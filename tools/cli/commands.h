#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <stdint.h>

enum { EXIT_USAGE = 2 };

/* Each takes the arguments from its own name on, and returns the exit status. */
int command_info(int argc, char *argv[]);
int command_run(int argc, char *argv[]);
int command_plan(int argc, char *argv[]);
int command_bench(int argc, char *argv[]);
int command_soak(int argc, char *argv[]);
int command_trace(int argc, char *argv[]);

/* Prints tilepipe's latest error, and returns EXIT_FAILURE. */
int fail_with_library_error(void);

/* These say on stderr what is wrong, and return false. */
bool parse_number(const char *option, const char *text, int64_t least, int64_t most,
                  int64_t *value);
bool parse_choice(const char *option, const char *text, const char *const names[], int count,
                  int *choice);
bool has_no_operands(int argc, char *argv[]);

#endif
