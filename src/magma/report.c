#include "src/magma/report.h"

/* MAGMA's Fortran bindings pass single characters where C expects these strings. */
static bool is_string(const char *text)
{
    return (uintptr_t)text >= 4096;
}

void tp_magma_complain(struct tp_call call, const char *message)
{
    if (is_string(call.func) && is_string(call.file))
        fprintf(stderr, "tilepipe: %s: %s (in %s at %s:%d)\n", call.routine, message, call.func,
                call.file, call.line);
    else
        fprintf(stderr, "tilepipe: %s: %s\n", call.routine, message);
}

const char *magma_strerror(magma_int_t error)
{
    static const char *const named[] = {
        [0] = "unspecified error",
        [MAGMA_ERR - MAGMA_ERR_NOT_INITIALIZED] = "not initialized",
        [MAGMA_ERR - MAGMA_ERR_REINITIALIZED] = "initialized twice",
        [MAGMA_ERR - MAGMA_ERR_NOT_SUPPORTED] = "not supported",
        [MAGMA_ERR - MAGMA_ERR_ILLEGAL_VALUE] = "illegal value",
        [MAGMA_ERR - MAGMA_ERR_NOT_FOUND] = "not found",
        [MAGMA_ERR - MAGMA_ERR_ALLOCATION] = "allocation failed",
        [MAGMA_ERR - MAGMA_ERR_INTERNAL_LIMIT] = "past an internal limit",
        [MAGMA_ERR - MAGMA_ERR_UNALLOCATED] = "not allocated",
        [MAGMA_ERR - MAGMA_ERR_FILESYSTEM] = "file system error",
        [MAGMA_ERR - MAGMA_ERR_UNEXPECTED] = "unexpected error",
        [MAGMA_ERR - MAGMA_ERR_SEQUENCE_FLUSHED] = "sequence flushed",
        [MAGMA_ERR - MAGMA_ERR_HOST_ALLOC] = "out of host memory",
        [MAGMA_ERR - MAGMA_ERR_DEVICE_ALLOC] = "out of device memory",
        [MAGMA_ERR - MAGMA_ERR_CUDASTREAM] = "CUDA stream error",
        [MAGMA_ERR - MAGMA_ERR_INVALID_PTR] = "invalid pointer",
        [MAGMA_ERR - MAGMA_ERR_UNKNOWN] = "unknown error",
        [MAGMA_ERR - MAGMA_ERR_NOT_IMPLEMENTED] = "not implemented",
        [MAGMA_ERR - MAGMA_ERR_NAN] = "found a NaN",
    };
    if (error > 0)
        return "an error particular to the routine";
    if (error == MAGMA_SUCCESS)
        return "success";
    if (error > MAGMA_ERR)
        return "invalid argument";
    return error >= MAGMA_ERR_NAN ? named[MAGMA_ERR - error] : "unknown error code";
}

void magma_xerbla(const char *name, magma_int_t minus_info)
{
    const struct tp_call call = {.routine = name ? name : "a MAGMA routine"};
    char message[64];
    if (minus_info > 0 && minus_info < -MAGMA_ERR)
        snprintf(message, sizeof message, "argument %d has an illegal value", minus_info);
    else
        snprintf(message, sizeof message, "%s", magma_strerror(minus_info < 0 ? 1 : -minus_info));
    tp_magma_complain(call, message);
}
