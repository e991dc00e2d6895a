#include "tools/rig/trial.h"

const char *const interface_names[INTERFACES] = {"magma", "magma-async", "native", "native-async",
                                                 "replay"};

bool trial_open(struct trial *trial, const struct shape *shape)
{
    *trial = (struct trial){.shape = *shape};
    const struct pairing pairing = shape_pairing(shape);
    if (!pair_open(&trial->pair, &pairing))
        return false;
    trial->operands.A = trial->pair.matrices[SET].layout.data[0];
    for (int d = 0; d < shape->devices; d++)
        trial->operands.parts[d] = trial->pair.matrices[GET].layout.data[d];
    return true;
}

bool trial_add_work(struct trial *trial)
{
    const struct shape *shape = &trial->shape;
    const size_t bytes = (size_t)(2 * shape->m * shape->nb * shape->elem_size);
    for (int d = 0; shape_transposes(shape) && d < shape->devices; d++)
        if (!succeeded(tp_device_alloc(nullptr, d, bytes, &trial->operands.work[d])))
            return false;
    return true;
}

void trial_close(struct trial *trial)
{
    tp_recording_destroy(trial->recordings[SET]);
    tp_recording_destroy(trial->recordings[GET]);
    pair_close(&trial->pair);
    for (int d = 0; d < TP_MAX_DEVICES; d++)
        tp_device_free(nullptr, trial->operands.work[d]);
}

static bool record(tp_recording **recording, const tp_transfer *transfer, tp_queue *const queues[],
                   int count)
{
    if (!succeeded(tp_recording_begin(nullptr, recording)))
        return false;
    tp_transfer_run(transfer, queues, count); /* a refusal fails the end too */
    return succeeded(tp_recording_end(*recording));
}

static bool run_keeping(tp_recording **recording, const tp_transfer *transfer, int devices,
                        struct magma_api *api, enum interface interface)
{
    tp_queue *queues[TP_MAX_DEVICES];
    for (int d = 0; d < devices; d++)
        queues[d] = tp_magma_queue(api->queues[d][0]);
    if (interface == MAGMA || interface == NATIVE)
        return succeeded(tp_transfer_run(transfer, queues, devices));
    if (interface == RECORDED && !*recording && !record(recording, transfer, queues, devices))
        return false;
    tp_handle handle;
    return succeeded(interface == RECORDED
                         ? tp_recording_launch(*recording, queues, devices, &handle)
                         : tp_transfer_submit(transfer, queues, devices, &handle)) &&
           succeeded(tp_handle_wait(handle));
}

bool run_natively(const tp_transfer *transfer, int devices, struct magma_api *api,
                  enum interface interface)
{
    tp_recording *recording = nullptr;
    const bool ok = run_keeping(&recording, transfer, devices, api, interface);
    tp_recording_destroy(recording);
    return ok;
}

bool trial_run(struct trial *trial, struct magma_api *api, enum interface interface,
               enum direction direction)
{
    const struct shape *shape = &trial->shape;
    struct operands *operands = &trial->operands;
    if (interface == MAGMA) {
        magma_api_run(api, shape, direction, operands);
        return true;
    }
    if (interface == MAGMA_ASYNC)
        return succeeded(tp_handle_wait(magma_api_call(api, shape, direction, operands, true)));
    const tp_transfer transfer = shape_transfer(shape, direction, operands->A, operands->parts);
    return run_keeping(&trial->recordings[direction], &transfer, shape->devices, api, interface);
}
