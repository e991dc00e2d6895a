#include "src/config.h"

#include "graphs/tuning.h"
#include "src/cores.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr long DEFAULT_PINNED_MIB = 128;
constexpr long DEFAULT_SCRATCH_MIB = 64;
constexpr long MOST_MIB = 1L << 20;

static const char *const executor_names[] = {
    [TP_EXECUTOR_DEFAULT] = "default",
    [TP_EXECUTOR_STREAM] = "stream",
    [TP_EXECUTOR_GRAPH] = "graph",
    [TP_EXECUTOR_STARPU] = "starpu",
};

static bool is_executor(tp_executor executor)
{
    return (size_t)executor < sizeof executor_names / sizeof *executor_names;
}

const char *tp_executor_name(tp_executor executor)
{
    return is_executor(executor) ? executor_names[executor] : "unknown";
}

struct tp_staffing tp_staffing_of(const struct tp_settings *settings, tp_executor executor)
{
    return executor == TP_EXECUTOR_STARPU
               ? (struct tp_staffing){TP_STARPU_RING_CHUNKS, 1}
               : (struct tp_staffing){TP_STREAM_RING_CHUNKS, settings->threads};
}

static const char *skip_space(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Each of these steps over what it accepts, in either case and with any space around it. */
static bool accept_word(const char **text, const char *word)
{
    const char *start = skip_space(*text);
    if (strncasecmp(start, word, strlen(word)) != 0)
        return false;
    *text = skip_space(start + strlen(word));
    return true;
}

static bool accept_number(const char **text, long least, long most, long *number)
{
    char *end;
    *number = strtol(*text, &end, 10);
    const bool found = end != *text;
    *text = skip_space(end);
    return found && *number >= least && *number <= most;
}

/* NULL if the variable is unset or blank. */
static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *skip_space(text) ? text : nullptr;
}

static tp_status read_number(const char *name, long least, long most, long *number)
{
    const char *text = variable(name), *rest = text;
    if (!text || (accept_number(&rest, least, most, number) && !*rest))
        return TP_OK;
    return tp_fail(TP_ERROR_ARGUMENT, "%s is \"%s\"; expected a number from %ld to %ld", name, text,
                   least, most);
}

static tp_status read_executor(tp_executor *executor)
{
    const char *text = variable("TILEPIPE_EXECUTOR");
    *executor = TP_EXECUTOR_DEFAULT;
    if (!text)
        return TP_OK;
    for (; is_executor(*executor); (*executor)++) {
        const char *rest = text;
        if (accept_word(&rest, executor_names[*executor]) && !*rest)
            return TP_OK;
    }
    return tp_fail(TP_ERROR_ARGUMENT,
                   "TILEPIPE_EXECUTOR is \"%s\"; expected stream, graph or starpu", text);
}

tp_status tp_config_init(tp_config *config)
{
    if (!config)
        return tp_fail_null("the configuration");
    long threads = 0, fuse = 1, pinned = DEFAULT_PINNED_MIB, scratch = DEFAULT_SCRATCH_MIB;
    long shuffle = 0;
    tp_executor executor;
    TP_TRY(read_executor(&executor));
    TP_TRY(read_number("TILEPIPE_THREADS", 0, TP_MAX_THREADS, &threads));
    TP_TRY(read_number("TILEPIPE_FUSE", 0, 1, &fuse));
    TP_TRY(read_number("TILEPIPE_PINNED_MIB", 0, MOST_MIB, &pinned));
    TP_TRY(read_number("TILEPIPE_SCRATCH_MIB", 0, MOST_MIB, &scratch));
    TP_TRY(read_number("TILEPIPE_SHUFFLE", 0, INT_MAX, &shuffle));
    const char *devices = variable("TILEPIPE_DEVICES");
    if (!devices)
        devices = tp_cuda_driver ? "cuda" : "host:1";
    *config = (tp_config){.devices = devices,
                          .executor = executor,
                          .threads = (int)threads,
                          .fuse = fuse,
                          .pinned_limit = (size_t)(pinned * TP_MIB),
                          .scratch_limit = (size_t)(scratch * TP_MIB),
                          .shuffle = (uint64_t)shuffle};
    return TP_OK;
}

static bool parse_host_devices(const char *text, struct tp_settings *settings)
{
    long count = 1;
    if (accept_word(&text, ":") && !accept_number(&text, 1, TP_MAX_DEVICES, &count))
        return false;
    for (; settings->devices < count; settings->devices++)
        settings->gpu_of[settings->devices] = settings->devices;
    return !*text;
}

static bool parse_gpus(const char *text, struct tp_settings *settings)
{
    for (const char *separator = ":"; accept_word(&text, separator); separator = ",") {
        long gpu;
        if (settings->devices == TP_MAX_DEVICES || !accept_number(&text, 0, INT_MAX, &gpu))
            return false;
        settings->gpu_of[settings->devices++] = (int)gpu;
    }
    return !*text;
}

static tp_status parse_devices(const char *devices, struct tp_settings *settings)
{
    const char *rest = devices;
    bool valid = false;
    if (accept_word(&rest, "host")) {
        settings->driver = &tp_host_driver;
        valid = parse_host_devices(rest, settings);
    } else if (accept_word(&rest, "cuda")) {
        settings->driver = tp_cuda_driver;
        valid = parse_gpus(rest, settings);
    }
    if (!valid)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "TILEPIPE_DEVICES is \"%s\"; expected cuda, a list such as cuda:0,1, or "
                       "host:N, with 1 to %d devices",
                       devices, TP_MAX_DEVICES);
    if (!settings->driver)
        return tp_fail(TP_ERROR_NO_DEVICE,
                       "TILEPIPE_DEVICES is \"%s\", but tilepipe was built without CUDA", devices);
    return TP_OK;
}

/* A few cores cannot fill the link, so all of them help. Twelve can, at 5 GB/s each. */
static int default_threads(void)
{
    const int cores = tp_usable_cores();
    return (int)tp_clamp(cores * 3 / 4, tp_min(cores, 4), 12);
}

tp_status tp_settings_read(struct tp_settings *settings, const tp_config *config)
{
    tp_config from_environment;
    if (!config) {
        TP_TRY(tp_config_init(&from_environment));
        config = &from_environment;
    }
    if (!config->devices)
        return tp_fail_null("the configuration's list of devices");
    if (!is_executor(config->executor))
        return tp_fail(TP_ERROR_ARGUMENT, "unknown executor %d", (int)config->executor);
    if (config->threads < 0 || config->threads > TP_MAX_THREADS)
        return tp_fail(TP_ERROR_ARGUMENT, "%d threads were asked for; expected 0 to %d",
                       config->threads, TP_MAX_THREADS);

    *settings = (struct tp_settings){
        .executor = config->executor,
        .threads = config->threads > 0 ? config->threads : default_threads(),
        .fuse = config->fuse,
        .shuffle = config->shuffle,
        .limit = {[TP_RING_PINNED] = config->pinned_limit,
                  [TP_RING_SCRATCH] = config->scratch_limit},
    };
    TP_TRY(parse_devices(config->devices, settings));
    if (settings->executor == TP_EXECUTOR_DEFAULT)
        settings->executor = settings->driver->is_host ? TP_EXECUTOR_STARPU : TP_EXECUTOR_STREAM;
    return TP_OK;
}
