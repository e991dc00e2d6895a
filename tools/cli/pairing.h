/* The options that describe any transfer by its two layouts. */
#ifndef CLI_PAIRING_H
#define CLI_PAIRING_H

#include "tools/rig/pairing.h"

enum { FROM = 512, TO, OP, TRIANGLE, TYPE, TO_TYPE };

/* For the list that getopt_long() takes. */
#define PAIRING_OPTIONS                                                                 \
    {"from", required_argument, nullptr, FROM}, {"to", required_argument, nullptr, TO}, \
        {"op", required_argument, nullptr, OP},                                         \
        {"triangle", required_argument, nullptr, TRIANGLE},                             \
        {"type", required_argument, nullptr, TYPE},                                     \
    {                                                                                   \
        "to-type", required_argument, nullptr, TO_TYPE                                  \
    }

extern const char pairing_help[];

/* What those options change. */
extern const struct pairing usual_pairing;

static inline bool is_pairing_option(int option)
{
    return option >= FROM && option <= TO_TYPE;
}

/* These say on stderr what is wrong, and return false. */
bool parse_pairing_option(struct pairing *pairing, int option, char *text);
bool has_devices_for(const struct pairing *pairing);

#endif
