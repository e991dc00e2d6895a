#include "graphs/label.h"

static const struct {
    const char *name;
    uint32_t colour;
} kinds[TP_TASK_KINDS] = {
    [TP_TASK_PACK] = {"pack", 0xf6c85f},
    [TP_TASK_H2D] = {"h2d", 0x8ecae6},
    [TP_TASK_D2H] = {"d2h", 0x9dd9a3},
    [TP_TASK_COPY] = {"copy", 0xcccccc},
    [TP_TASK_TRANSPOSE] = {"transpose", 0xd7a9e3},
    [TP_TASK_UNPACK] = {"unpack", 0xf4a582},
    [TP_TASK_FILL] = {"fill", 0x3d8fd1},
    [TP_TASK_DRAIN] = {"drain", 0x3fa34d},
};

const char *tp_task_name(enum tp_task_kind kind)
{
    return kinds[kind].name;
}

uint32_t tp_task_colour(enum tp_task_kind kind)
{
    return kinds[kind].colour;
}
