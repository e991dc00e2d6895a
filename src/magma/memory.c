#include "src/magma/queue.h"

#include <stdlib.h>

enum { CPU_ALIGNMENT = 64, CUDA_INVALID_VALUE = 1 };

static size_t at_least_one_element(size_t bytes)
{
    return bytes > 0 ? bytes : sizeof(magmaDoubleComplex);
}

/* Running out of memory is for the caller to handle; any other cause needs telling. */
static magma_int_t allocated(tp_status status, magma_int_t failure, struct tp_call call)
{
    return status != TP_ERROR_MEMORY && tp_magma_succeeded(status, call) ? MAGMA_SUCCESS : failure;
}

magma_int_t magma_malloc(magma_ptr *pointer, size_t bytes)
{
    int device = 0; /* if it cannot be told, the allocation fails for the same cause */
    tp_device_current(nullptr, &device);
    return allocated(tp_device_alloc(nullptr, device, at_least_one_element(bytes), pointer),
                     MAGMA_ERR_DEVICE_ALLOC, TP_THIS_CALL);
}

magma_int_t magma_malloc_pinned(void **pointer, size_t bytes)
{
    return allocated(tp_pinned_alloc(nullptr, at_least_one_element(bytes), pointer),
                     MAGMA_ERR_HOST_ALLOC, TP_THIS_CALL);
}

magma_int_t magma_malloc_cpu(void **pointer, size_t bytes)
{
    if (!pointer)
        return MAGMA_ERR_INVALID_PTR;
    *pointer = nullptr;
    return posix_memalign(pointer, CPU_ALIGNMENT, at_least_one_element(bytes)) == 0
               ? MAGMA_SUCCESS
               : MAGMA_ERR_HOST_ALLOC;
}

static magma_int_t freed(tp_status status, struct tp_call call)
{
    return tp_magma_succeeded(status, call) ? MAGMA_SUCCESS : MAGMA_ERR_INVALID_PTR;
}

magma_int_t magma_free_internal(magma_ptr pointer, TP_MAGMA_SITE_PARAMETERS)
{
    return freed(tp_device_free(nullptr, pointer), TP_CALL_FROM_SITE("magma_free"));
}

magma_int_t magma_free_pinned_internal(void *pointer, TP_MAGMA_SITE_PARAMETERS)
{
    return freed(tp_pinned_free(nullptr, pointer), TP_CALL_FROM_SITE("magma_free_pinned"));
}

magma_int_t magma_free_cpu(void *pointer)
{
    free(pointer);
    return MAGMA_SUCCESS;
}

static tp_device_info describe_device_of(magma_queue_t queue, struct tp_call call)
{
    tp_device_info info = {};
    const tp_queue *native = tp_magma_resolve(queue, TP_CURRENT_DEVICE, call);
    if (native)
        tp_magma_succeeded(tp_device_describe(nullptr, tp_queue_device(native), &info), call);
    return info;
}

size_t magma_mem_size(magma_queue_t queue)
{
    return describe_device_of(queue, TP_THIS_CALL).free_bytes;
}

magma_int_t magma_mem_info(size_t *free_bytes, size_t *total_bytes)
{
    if (!free_bytes || !total_bytes)
        return MAGMA_ERR_INVALID_PTR;
    const tp_device_info info = describe_device_of(nullptr, TP_THIS_CALL);
    *free_bytes = info.free_bytes;
    *total_bytes = info.total_bytes;
    return MAGMA_SUCCESS;
}

magma_int_t magma_memset_async(void *pointer, int value, size_t bytes, magma_queue_t queue)
{
    tp_queue *native = tp_magma_resolve(queue, TP_CURRENT_DEVICE, TP_THIS_CALL);
    return native && tp_magma_succeeded(tp_queue_fill(native, pointer, (unsigned char)value, bytes),
                                        TP_THIS_CALL)
               ? MAGMA_SUCCESS
               : CUDA_INVALID_VALUE;
}

magma_int_t magma_memset(void *pointer, int value, size_t bytes)
{
    const magma_int_t code = magma_memset_async(pointer, value, bytes, nullptr);
    if (code == MAGMA_SUCCESS)
        magma_queue_sync_internal(nullptr, nullptr, nullptr, 0);
    return code;
}

magma_int_t magma_is_devptr(const void *pointer)
{
    tp_memory kind;
    return tp_memory_kind(nullptr, pointer, &kind) == TP_OK ? kind == TP_MEMORY_DEVICE : -1;
}
