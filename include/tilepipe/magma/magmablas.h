/** @file
 * Transfers in every precision; `?` below is s, d, c or z. The host's matrix hA is m by n.
 *
 * With blocks of nb dealt out to ngpu devices, index g is on device (g / nb) % ngpu, at local index
 * (g / nb / ngpu) * nb + g % nb. Device d is the device of queue d. A bad argument is reported by
 * its position through magma_xerbla(), and nothing is written.
 *
 * magma_?{set,get}matrix_1D_{col,row}_bcyclic deal out columns or rows. ldda must cover m, or the
 * rows of device 0. They wait for the transfer and for all ngpu queues.
 *
 * magmablas_?{set,get}matrix_transpose keep the transpose on the device, so ldda >= n. The _mgpu
 * forms deal out its rows, and ldda must cover those of device 0. dwork is not used, but lddw >= m
 * is still required. nb = 0 is allowed on one device. These routines are ordered after the earlier
 * work, and before the later work, of each queue that MAGMA would give a panel of nb columns; no
 * other queue is read. With pageable memory, or under the StarPU executor, the host's matrix is
 * free on return.
 *
 * Each of those has an _async twin, which returns at once, even for pageable memory. Both matrices
 * belong to the transfer until its handle is done.
 *
 * The other routines work within the queue's device, in its order, on an m by n source that must
 * not overlap the destination. magmablas_?transpose and _transpose_conj transpose it.
 * magmablas_?lacpy copies it, or with MagmaUpper or MagmaLower only that triangle. magmablas_?lag2?
 * convert it, and magmablas_?lat2? one triangle of a square. They set *info to minus the position
 * of a bad argument, to a MAGMA_ERR_ code, or else to 0. Conversions to single block, and set it to
 * 1 if a real or imaginary part overflows; in a recording, `info` must be in pinned memory.
 */
#ifndef MAGMABLAS_H
#define MAGMABLAS_H

#include "magma_copy.h"
#include "magmablas_c.h"
#include "magmablas_d.h"
#include "magmablas_ds.h"
#include "magmablas_s.h"
#include "magmablas_z.h"
#include "magmablas_zc.h"

#endif
