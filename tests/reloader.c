/* Loads the library, transfers, and unloads it, several times and with and without finalising.
 * Usage: reloader LIBTILEPIPE */
#include <tilepipe/tilepipe.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 700, ROUNDS = 6, EXIT_SKIP = 77 };

static void *library;

#define CALL(name, ...) ((typeof(name) *)(uintptr_t)dlsym(library, #name))(__VA_ARGS__)

static tp_status go_there_and_back(const double *in, double *out)
{
    tp_queue *queue = nullptr;
    void *dA = nullptr;
    tp_status status = CALL(tp_queue_create, nullptr, 0, &queue);
    status = status ? status : CALL(tp_device_alloc, nullptr, 0, sizeof(double[SIDE][SIDE]), &dA);
    tp_transfer transfer = {.m = SIDE,
                            .n = SIDE,
                            .elem_size = sizeof *in,
                            .src = CALL(tp_layout_host, in, SIDE),
                            .dst = CALL(tp_layout_device, 0, dA, SIDE)};
    status = status ? status : CALL(tp_transfer_submit, &transfer, &queue, 1, nullptr);
    transfer.src = transfer.dst;
    transfer.dst = CALL(tp_layout_host, out, SIDE);
    status = status ? status : CALL(tp_transfer_run, &transfer, &queue, 1);
    if (status != TP_OK)
        puts(CALL(tp_error_message, ));
    CALL(tp_queue_destroy, queue);
    CALL(tp_device_free, nullptr, dA);
    return status;
}

int main(int argc, char *argv[])
{
    static double in[SIDE * SIDE], out[SIDE * SIDE];
    for (int round = 0; round < ROUNDS; round++) {
        library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
        if (!library)
            return EXIT_FAILURE;
        for (int i = 0; i < SIDE * SIDE; i++)
            in[i] = i + round;
        const tp_status status = go_there_and_back(in, out);
        if (status == TP_ERROR_NO_DEVICE)
            return EXIT_SKIP;
        if (round % 2 == 0)
            CALL(tp_finalize, );
        if (status != TP_OK || dlclose(library) != 0 ||
            memcmp((char *)in, (char *)out, sizeof in) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
