#include "graphs/status.h"

#include <stdarg.h>
#include <stdio.h>

static thread_local struct tp_message message;

struct tp_message tp_message_keep(void)
{
    return message;
}

void tp_set_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
}

const char *tp_error_message(void)
{
    return message.text;
}

const char *tp_status_text(tp_status status)
{
    switch (status) {
    case TP_OK:
        return "success";
    case TP_ERROR_ARGUMENT:
        return "invalid argument";
    case TP_ERROR_LIMIT:
        return "past a limit";
    case TP_ERROR_MEMORY:
        return "out of memory";
    case TP_ERROR_NO_DEVICE:
        return "no GPU";
    case TP_ERROR_DEVICE:
        return "device failure";
    case TP_ERROR_CAPTURE:
        return "the stream is captured";
    }
    return "unknown status";
}
