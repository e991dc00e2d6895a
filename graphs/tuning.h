/* Every threshold that chooses a route or the size of a piece. docs/performance.md gives the
 * behaviour of the hardware behind them. */
#ifndef TP_GRAPHS_TUNING_H
#define TP_GRAPHS_TUNING_H

#include "graphs/arithmetic.h"

/* The side of a tile when the caller names none. */
constexpr int64_t TP_DEFAULT_NB = 256;

/* A kernel takes some 4 us longer to start than a copy, so it must promise to save this much. */
constexpr int TP_KERNEL_LEAST_GAIN_NS = 6000;

/* A copy engine spends time on each run of bytes however short it is. For runs on separate host
 * pages that grows with their distance, and a kernel's time with the lines that they touch. It
 * gains nothing on long ones. */
constexpr int64_t TP_SPARSE_PITCH_BYTES = 4 * TP_KIB;
constexpr int TP_LEAST_SPARSE_RUN_NS = 4;
constexpr int TP_MOST_SPARSE_RUN_NS = 12;
constexpr int64_t TP_PITCH_BYTES_PER_NS = 8 * TP_KIB;
constexpr int TP_KERNEL_LINE_NS = 2;
constexpr int64_t TP_SPARSE_RUN_BYTES = 1024;

/* Runs close together cost it 2 ns. A kernel beats that only where it gets several into one
 * request on the link, and so saves the time of this many. Within a GPU it beats so many runs
 * if they are shorter than this. */
constexpr int64_t TP_DENSE_RUN_BYTES = 128;
constexpr int TP_DENSE_RUNS = 2500;

/* A kernel is slower than a copy engine to write runs that share a cache line of the host's, with
 * gaps between. The first number of them repays one copy among several, and the second a copy
 * after a transpose. */
constexpr int64_t TP_CROWDED_PITCH_BYTES = 64;
constexpr int TP_CROWDED_CALL_RUNS = 512;
constexpr int TP_CROWDED_KERNEL_RUNS = 5000;

/* It is slower by less on runs that only start or end within a line of the link. */
constexpr int TP_UNALIGNED_CALL_RUNS = 3000;

/* A copy that needs several calls passes over the same pages once in each. That costs little only
 * if the runs are this long, and each call moves this much. */
constexpr int64_t TP_BYTES_PER_COPY_RUN = 64 * TP_KIB;
constexpr int64_t TP_BYTES_PER_COPY_CALL = 4 * TP_MIB;

/* So many calls take no longer to start than a kernel, and so many runs add little to that. */
constexpr int TP_FEW_COPY_CALLS = 2;
constexpr int TP_FEW_COPY_RUNS = 512;

/* Planning takes as long as the calls that fusing could save on so many blocks more than one for
 * each device. It shows only in a transfer of up to this size. */
constexpr int TP_UNPLANNED_EXTRA_BLOCKS = 2;
constexpr int64_t TP_UNPLANNED_BYTES = 256 * TP_KIB;

/* Short runs get no more than this many, since a stream blocks its caller at about a thousand. */
constexpr int TP_MOST_COPY_CALLS = 128;

/* A 3D copy loses 10 to 15 ns on each slice, which shows in one of fewer runs and bytes than this.
 * So many thin slices lose more time than a kernel takes to start. */
constexpr int TP_THIN_SLICE_RUNS = 8;
constexpr int64_t TP_THIN_SLICE_BYTES = 3 * TP_KIB;
constexpr int TP_THIN_SLICES = 512;

/* About how many times as fast as the link a GPU moves bytes within its own memory. */
constexpr int TP_LOCAL_SPEEDUP = 24;

/* Up to this much for each device, one kernel on mapped host memory beats a copy followed by a
 * kernel. It gets much further if it moves whole lines of the link: if the caller's columns start
 * on them, or are long enough that their ends count for little. It writes faster than it reads. */
constexpr int64_t TP_MAPPED_KERNEL_BYTES = 384 * TP_KIB;
constexpr int64_t TP_ALIGNED_UPLOAD_BYTES = 4 * TP_MIB;
constexpr int64_t TP_ALIGNED_DOWNLOAD_BYTES = 8 * TP_MIB;
constexpr int64_t TP_LONG_COLUMN_BYTES = 1024;

/* Any other transpose gets to this many elements. */
constexpr int64_t TP_UNALIGNED_UPLOAD_ELEMENTS = 128 * TP_KIB;
constexpr int64_t TP_UNALIGNED_DOWNLOAD_ELEMENTS = 192 * TP_KIB;

/* An upload of one run that is shorter than this is far slower from memory that is out of the
 * cache: the driver seems to read it on the CPU. Up to the second, it is as quick from pageable
 * memory as through a slot. */
constexpr int64_t TP_INLINE_UPLOAD_BYTES = 24 * TP_KIB;
constexpr int64_t TP_DRIVER_UPLOAD_BYTES = 32 * TP_KIB;

/* To copy this much of a source and later compare it takes as long as a wait for an idle queue. The
 * second is the most for any number of waits. */
constexpr int64_t TP_SNAPSHOT_BYTES_PER_WAIT = 8 * TP_KIB;
constexpr int64_t TP_SNAPSHOT_BYTES = 24 * TP_KIB;

/* The driver's own upload of pageable memory takes 0.2 us more for each run whose length is not a
 * multiple of this. Otherwise it is as quick as one core, once it has enough bytes to make up for a
 * slower start. */
constexpr int TP_DRIVER_RUN_MULTIPLE = 16;
constexpr int64_t TP_DRIVER_LEAST_BYTES = 16 * TP_KIB;

/* With no staging threads, its copy beats ours either way if the runs are this long. */
constexpr int64_t TP_DRIVER_RUN_BYTES = 2 * TP_KIB;

/* Up to here, a core transposes as it stages in less time than a kernel takes to start. */
constexpr int64_t TP_TRANSPOSING_PACK_BYTES = 20 * TP_KIB;
constexpr int64_t TP_TRANSPOSING_UNPACK_BYTES = 4 * TP_KIB;

/* Up to here, staging at once takes about as long as queueing host functions to do it later. */
constexpr int64_t TP_STAGE_AT_ONCE_BYTES = 4 * TP_MIB;

/* A staged transfer is cut into about this many pieces, since the first and last overlap nothing.
 * Below the least size, a piece's calls cost more than the overlap gains; a transposed piece makes
 * twice as many. */
constexpr int TP_STAGED_PIECES = 16;
constexpr int64_t TP_LEAST_SLOT_BYTES = 512 * TP_KIB;

/* The link idles for 4 us between two copies, and a kernel takes little time beside a copy, so
 * pieces that need no staging are as large as a slot can be, and two slots keep it busy. */
constexpr int64_t TP_LEAST_SCRATCH_SLOT_BYTES = 2 * TP_MIB;
constexpr int64_t TP_MOST_SCRATCH_SLOT_BYTES = 16 * TP_MIB;
constexpr int TP_LARGE_SLOTS = 2;

/* From this many transfers in a plan on, or this many regions for each part of a layout, regions of
 * up to this size share one task: alone, each would cost a call and a gap on the link. */
constexpr int TP_BUNDLED_TRANSFERS = 4;
constexpr int TP_BUNDLED_REGIONS = 8;
constexpr int64_t TP_BUNDLED_BYTES = 512 * TP_KIB;

/* A region in fewer tiles of a table than this is not worth a kernel over them. Where regions are
 * bundled, one in up to this many is not either. */
constexpr int TP_SCATTERED_SHARDS = 4;
constexpr int TP_BUNDLED_SHARDS = 64;

/* An entry of a bundle is what one block of threads, or one core, moves at a time. In large plans
 * entries grow, since nothing moves while the table is written. */
constexpr int TP_ENTRIES = 4096;
constexpr int64_t TP_LEAST_ENTRY_BYTES = 32 * TP_KIB;
constexpr int64_t TP_MOST_ENTRY_BYTES = 256 * TP_KIB;

/* A triangle crosses the link in up to this many panels, of at least this size. Each has a block on
 * the diagonal, which goes more slowly, and costs two calls. */
constexpr int TP_STAIRS = 16;
constexpr int64_t TP_LEAST_STAIR_BYTES = 4 * TP_MIB;

/* Chunks in a ring of pinned slots. StarPU packs each slot on one worker, so it needs more slots in
 * flight. */
constexpr int TP_STREAM_RING_CHUNKS = 4;
constexpr int TP_STARPU_RING_CHUNKS = 8;

/* From this size of transfer on, packing and unpacking write around the cache. */
constexpr int64_t TP_BYPASS_BYTES = 256 * TP_KIB;

/* Shorter runs have too few whole lines to gain from that, unless they land end to end. */
constexpr int64_t TP_BYPASS_RUN_BYTES = 512;

/* A transfer within the host goes around the cache once it has outgrown a core's own cache. */
constexpr int64_t TP_HOST_BYPASS_BYTES = 4 * TP_MIB;

/* From this size on the slots are reused, and cores hand them to the shared cache for the device.
 * That slows each core, so it pays only when there are enough to outrun the link. */
constexpr int64_t TP_SHARE_SLOTS_BYTES = 16 * TP_MIB;
constexpr int TP_LINK_THREADS = 10;

/* From this size on, that many cores also convert pinned memory, to halve its bytes on the link. */
constexpr int64_t TP_CPU_CONVERSION_BYTES = 32 * TP_MIB;

/* What a staging thread claims at a time, and the least work that is worth sharing. */
constexpr int64_t TP_STRIP_BYTES = 64 * TP_KIB;
constexpr int64_t TP_WAKE_BYTES = 256 * TP_KIB;

/* Threads that sleep wake too late for less than this, and waking them delays the caller. They pay
 * only if such transfers start within so long of one another, which keeps them awake. */
constexpr int64_t TP_LONE_BYTES = 512 * TP_KIB;
constexpr int64_t TP_STREAK_NS = 200'000;

/* In MAGMA's solvers, BLAS and OpenMP threads spin on every core, and waking ours among them can
 * cost milliseconds. Only a copy of this size repays that, or one in a solver whose columns are
 * this long. */
constexpr int64_t TP_BUSY_STAGED_BYTES = 8 * TP_MIB;
constexpr int TP_BUSY_STAGED_PITCH = 32 * TP_KIB;

/* A solver's kernels fill the GPU too, so below that size only runs this short go by kernel. */
constexpr int64_t TP_BUSY_RUN_BYTES = 128;

/* Threads that take longer than this to wake are waiting for cores. A transfer of up to this size
 * would be over before they were of use, so it is planned without them. */
constexpr int64_t TP_LATE_WAKE_NS = 400'000;
constexpr int64_t TP_UNHELPED_BYTES = 32 * TP_MIB;

/* How long a staging thread waits for the next piece before it sleeps: just over a slot's time on
 * the link. Any longer takes cores from the caller's BLAS. */
constexpr int64_t TP_LINGER_NS = 150'000;

#endif
