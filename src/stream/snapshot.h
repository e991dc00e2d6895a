/* Pageable memory is read within the call, though the queue's earlier work may yet write it. To
 * wait for that work first takes up to a quarter as long as a small upload. So a blocking call
 * uploads a snapshot instead, and starts again if the source then differs from it. */
#ifndef TP_STREAM_SNAPSHOT_H
#define TP_STREAM_SNAPSHOT_H

#include "src/stream/shortcut.h"

/* Of taking and comparing the snapshot of a staged upload, in bytes' worth. It is at least the
 * snapshot's size in whole lines of the link, and past any limit if there can be none. */
int64_t tp_snapshot_cost(const struct tp_shortcut *upload);

/* Makes the caller's move the one from the source to the snapshot, which has yet to be placed. */
void tp_snapshot_adopt(struct tp_shortcut *upload);

void tp_snapshot_take(const struct tp_shortcut *upload);
bool tp_snapshot_is_current(const struct tp_shortcut *upload);

#endif
