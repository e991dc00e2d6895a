/* Work goes into its stream, or becomes a node if that stream is part of a draft. */
#include "src/device/cuda_work.h"

#include "codelets/kernels.h"
#include "src/device/cuda_draft.h"
#include "src/device/cuda_visit.h"

tp_status tp_cuda_record(struct tp_stream stream, tp_event *event)
{
    const struct tp_tip *tip = tp_draft_tip(stream.handle);
    RETURN_VISITING(visit_gpu(gpu_to_visit(stream)),
                    tip ? tp_draft_record(tip, event) : TP_ENTER(record, event, stream.handle),
                    "recording an event");
}

tp_status tp_cuda_await(struct tp_stream stream, tp_event *event)
{
    const struct tp_tip *tip = tp_draft_tip(event);
    RETURN_VISITING(visit_gpu(gpu_to_visit(stream)),
                    tip ? tp_draft_await(stream.handle, tip)
                        : TP_ENTER(await, stream.handle, event, 0),
                    "making a stream wait");
}

/* The plain wait is the one for a value that is at least as great. */
static cudaError_t use_signal(cudaStream_t stream, tp_signal *signal, uint32_t value, bool waits)
{
    const CUdeviceptr address = (uintptr_t)signal;
    struct tp_tip *tip = tp_draft_tip(stream);
    if (!tip)
        return waits ? TP_ENTER(wait_for_value, stream, address, value, 0)
                     : TP_ENTER(write_value, stream, address, value, 0);

    CUstreamBatchMemOpParams use = {.pad = {}};
    if (waits)
        use.waitValue =
            (typeof(use.waitValue)){CU_STREAM_MEM_OP_WAIT_VALUE_32, address, .value = value};
    else
        use.writeValue =
            (typeof(use.writeValue)){CU_STREAM_MEM_OP_WRITE_VALUE_32, address, .value = value};
    CUDA_BATCH_MEM_OP_NODE_PARAMS node = {.count = 1, .paramArray = &use};
    tp_cuda_entries.get_context(&node.ctx);
    return TP_DRAFT_ADD(tip, tp_cuda_entries.add_memory_node, &node);
}

tp_status tp_cuda_signal(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    RETURN_VISITING(visit_gpu(stream.gpu), use_signal(stream.handle, signal, value, false),
                    "signalling from a stream");
}

tp_status tp_cuda_await_signal(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    RETURN_VISITING(visit_gpu(stream.gpu), use_signal(stream.handle, signal, value, true),
                    "making a stream wait for a signal");
}

static struct cudaPitchedPtr pitched(uintptr_t address, int64_t row_stride, int64_t rows)
{
    return (struct cudaPitchedPtr){(void *)address, (size_t)row_stride, (size_t)row_stride,
                                   (size_t)rows};
}

static cudaError_t copy_in_one_call(const struct tp_move *move, cudaStream_t stream,
                                    struct tp_tip *tip)
{
    const struct tp_dim row = move->dim[0], slice = move->dim[1];
    const size_t width = (size_t)move->width;
    void *dst = (void *)move->dst;
    const void *src = (const void *)move->src;
    if (row.count == 1)
        return tip ? TP_DRAFT_ADD(tip, cudaGraphAddMemcpyNode1D, dst, src, width, cudaMemcpyDefault)
                   : cudaMemcpyAsync(dst, src, width, cudaMemcpyDefault, stream);
    const bool is_flat = slice.count == 1;
    if (is_flat && !tip)
        return cudaMemcpy2DAsync(dst, (size_t)row.dst, src, (size_t)row.src, width,
                                 (size_t)row.count, cudaMemcpyDefault, stream);
    const struct cudaMemcpy3DParms box = {
        .srcPtr = pitched(move->src, row.src, is_flat ? row.count : slice.src / row.src),
        .dstPtr = pitched(move->dst, row.dst, is_flat ? row.count : slice.dst / row.dst),
        .extent = {width, (size_t)row.count, (size_t)slice.count},
        .kind = cudaMemcpyDefault,
    };
    return tip ? TP_DRAFT_ADD(tip, cudaGraphAddMemcpyNode, &box) : cudaMemcpy3DAsync(&box, stream);
}

/* The driver may refuse an odd pitch within a GPU, and then the runtime is still asked. */
static bool copy_without_runtime(const struct tp_move *move, cudaStream_t stream)
{
    const struct tp_dim row = move->dim[0];
    if (row.count == 1)
        return tp_cuda_entries.copy_run(move->dst, move->src, (size_t)move->width, stream) ==
               CUDA_SUCCESS;
    const CUDA_MEMCPY2D runs = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = move->src,
        .srcPitch = (size_t)row.src,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = move->dst,
        .dstPitch = (size_t)row.dst,
        .WidthInBytes = (size_t)move->width,
        .Height = (size_t)row.count,
    };
    return tp_cuda_entries.copy_runs(&runs, stream) == CUDA_SUCCESS;
}

static cudaError_t copy_in_calls(const struct tp_move *move, cudaStream_t stream,
                                 struct tp_tip *tip)
{
    if (tp_move_is_flat(move))
        return !tip && copy_without_runtime(move, stream) ? cudaSuccess
                                                          : copy_in_one_call(move, stream, tip);
    const struct tp_grid grid = tp_move_copy_calls(move);
    const int64_t calls = tp_grid_cells(&grid);

    cudaError_t error = cudaSuccess;
    for (int64_t c = 0; c < calls && error == cudaSuccess; c++) {
        struct tp_move part = tp_move_part(move, &grid, c);
        if (move->effects & TP_MASKS) {
            tp_move_clip(&part);
            if (part.dim[0].count == 0)
                continue;
            tp_move_simplify(&part);
        }
        error = copy_in_one_call(&part, stream, tip);
    }
    return error;
}

tp_status tp_cuda_copy(struct tp_stream stream, const struct tp_move *move)
{
    struct tp_tip *tip = tp_draft_tip(stream.handle);
    RETURN_VISITING(visit_gpu(tip ? stream.gpu : gpu_to_visit(stream)),
                    copy_in_calls(move, stream.handle, tip), "copying");
}

static cudaError_t launch_kernel(const struct cudaKernelNodeParams *call, void *stream)
{
    struct tp_tip *tip = tp_draft_tip(stream);
    return tip ? TP_DRAFT_ADD(tip, cudaGraphAddKernelNode, call)
               : cudaLaunchKernel(call->func, call->gridDim, call->blockDim, call->kernelParams, 0,
                                  stream);
}

tp_status tp_cuda_kernel(struct tp_stream stream, const struct tp_move *move)
{
    RETURN_VISITING(visit_gpu(stream.gpu),
                    tp_kernel_move(move, (struct tp_launcher){launch_kernel, stream.handle}),
                    "launching a kernel");
}

tp_status tp_cuda_fill(struct tp_stream stream, void *pointer, unsigned char value, size_t bytes)
{
    RETURN_VISITING(visit_gpu(stream.gpu), cudaMemsetAsync(pointer, value, bytes, stream.handle),
                    "filling memory");
}

tp_status tp_cuda_call(struct tp_stream stream, tp_callback *callback, void *argument)
{
    struct tp_tip *tip = tp_draft_tip(stream.handle);
    const struct cudaHostNodeParams node = {callback, argument};
    RETURN_VISITING(visit_gpu(stream.gpu),
                    tip ? TP_DRAFT_ADD(tip, cudaGraphAddHostNode, &node)
                        : cudaLaunchHostFunc(stream.handle, callback, argument),
                    "queueing a host function");
}
