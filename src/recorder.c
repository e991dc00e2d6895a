#include "src/recorder.h"

#include "graphs/store.h"

#include <tilepipe/recording.h>

#include <stdlib.h>
#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tp_recorder *open_recorders;
static atomic_bool any_is_open; /* spares other transfers the lock */

/* Unlike a pthread_t, this is not given to a later thread. */
static uint64_t this_thread(void)
{
    static _Atomic uint64_t threads;
    static thread_local uint64_t number;
    if (number == 0)
        number = ++threads;
    return number;
}

static struct tp_recorder *find_own(const tp_context *context)
{
    struct tp_recorder *recorder = open_recorders;
    while (recorder && !(recorder->context == context && recorder->thread == this_thread()))
        recorder = recorder->next;
    return recorder;
}

tp_status tp_recorder_open(struct tp_recorder *recorder, tp_context *context)
{
    *recorder = (struct tp_recorder){.thread = this_thread(), .context = context};
    pthread_mutex_lock(&lock);
    const bool is_first = !find_own(context);
    if (is_first) {
        LL_PREPEND(open_recorders, recorder);
        any_is_open = true;
    }
    pthread_mutex_unlock(&lock);
    return is_first ? TP_OK : tp_fail(TP_ERROR_ARGUMENT, "this thread is recording already");
}

bool tp_recorder_close(struct tp_recorder *recorder)
{
    pthread_mutex_lock(&lock);
    struct tp_recorder **link = &open_recorders;
    while (*link && *link != recorder)
        link = &(*link)->next;
    const bool was_open = *link != nullptr;
    if (was_open)
        *link = recorder->next;
    any_is_open = open_recorders != nullptr;
    pthread_mutex_unlock(&lock);
    return was_open;
}

bool tp_recorder_is_open(const tp_context *context)
{
    pthread_mutex_lock(&lock);
    const bool is_open = find_own(context) != nullptr;
    pthread_mutex_unlock(&lock);
    return is_open;
}

void tp_recorder_release(struct tp_recorder *recorder)
{
    for (int t = 0; t < recorder->count; t++) {
        tp_tiles_destroy(recorder->transfers[t].tiles);
        tp_tables_free(&recorder->transfers[t]);
    }
    free(recorder->transfers);
}

void tp_recorder_refuse(struct tp_recorder *recorder, tp_status status)
{
    if (status == TP_OK || recorder->refusal != TP_OK)
        return;
    recorder->refusal = status;
    recorder->cause = tp_message_keep();
}

tp_status tp_report_refusal(tp_status status, tp_handle *handle, const struct tp_recorder *spared)
{
    if (status == TP_OK)
        return TP_OK;
    if (handle)
        *handle = (tp_handle){.refusal = status};
    if (tp_is_forked())
        return status;
    pthread_mutex_lock(&lock);
    for (struct tp_recorder *recorder = open_recorders; recorder; recorder = recorder->next)
        if (recorder->thread == this_thread() && recorder != spared)
            tp_recorder_refuse(recorder, status);
    pthread_mutex_unlock(&lock);
    return status;
}

void tp_recording_spoil(const char *cause)
{
    tp_report_refusal(tp_fail(TP_ERROR_ARGUMENT, "%s", cause ? cause : "no cause was given"),
                      nullptr, nullptr);
}

static void note_device(struct tp_device_list *list, int device)
{
    for (int d = 0; d < list->count; d++)
        if (list->devices[d] == device)
            return;
    list->devices[list->count++] = device;
}

static tp_status note_transfer(struct tp_recorder *recorder, const tp_transfer *transfer)
{
    struct tp_item checked;
    TP_TRY(tp_item_bind(&checked, transfer, recorder->context));
    TP_TRY(tp_batch_check_count(recorder->count + 1));
    if (recorder->count == recorder->capacity) {
        const int capacity = 2 * recorder->capacity + 8;
        tp_transfer *room = realloc(recorder->transfers, (size_t)capacity * sizeof *room);
        if (!room)
            return tp_fail_memory("a recording");
        recorder->transfers = room;
        recorder->capacity = capacity;
    }
    TP_TRY(tp_tables_copy(&checked.transfer));
    recorder->transfers[recorder->count++] = checked.transfer;
    if (checked.transfer.tiles)
        tp_tiles_retain(checked.transfer.tiles);
    return TP_OK;
}

static tp_status note(struct tp_recorder *recorder, const tp_transfer transfers[],
                      int transfer_count, tp_queue *const queues[], int count)
{
    TP_TRY(tp_batch_check_count(transfer_count));
    for (int q = 0; q < count; q++)
        note_device(&recorder->list, queues[q]->device);
    for (int t = 0; t < transfer_count; t++)
        TP_TRY(note_transfer(recorder, transfers ? &transfers[t] : nullptr));
    return TP_OK;
}

bool tp_recorder_takes(const tp_transfer transfers[], int transfer_count, tp_queue *const queues[],
                       int count, tp_handle *handle, tp_status *status)
{
    if (!any_is_open)
        return false;
    pthread_mutex_lock(&lock);
    struct tp_recorder *recorder = find_own(queues[0]->context);
    if (recorder) {
        *status = note(recorder, transfers, transfer_count, queues, count);
        if (handle)
            *handle = (tp_handle){};
    }
    pthread_mutex_unlock(&lock);
    return recorder != nullptr;
}
