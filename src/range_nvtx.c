#include "src/range.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static nvtxDomainHandle_t domain; /* NULL unless a tool is attached */

static void create_domain(void)
{
    domain = nvtxDomainCreateA("tilepipe");
}

void tp_range_open(struct tp_label label)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
    if (!domain)
        return;
    const nvtxEventAttributes_t attributes = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .colorType = NVTX_COLOR_ARGB,
        .color = 0xff000000 | tp_task_colour(label.kind),
        .payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
        .payload.ullValue = label.tile,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = tp_task_name(label.kind),
    };
    nvtxDomainRangePushEx(domain, &attributes);
}

void tp_range_close(void)
{
    if (domain)
        nvtxDomainRangePop(domain);
}
