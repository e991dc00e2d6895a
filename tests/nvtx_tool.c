/* A stand-in for Nsight, loaded through NVTX_INJECTION64_PATH. It prints each range as it opens. */
#include <nvtx3/nvToolsExt.h>

#include <inttypes.h>
#include <stdio.h>

static nvtxDomainHandle_t create_domain(const char *name)
{
    return (nvtxDomainHandle_t)(uintptr_t)name;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range)
{
    printf("%s opens %s %" PRIx64 "\n", (const char *)domain, range->message.ascii,
           range->payload.ullValue);
    return 0;
}

static int pop(nvtxDomainHandle_t domain)
{
    printf("%s closes\n", (const char *)domain);
    return 0;
}

[[gnu::visibility("default")]] int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
