/* A plain MAGMA program, valid as C and as C++. It uploads a matrix transposed, and fetches the
 * transpose as a block-cyclic matrix would be fetched. */
#include <magma_v2.h>

#include <stdio.h>

int main(void)
{
    const magma_int_t m = 500, n = 300, nb = 64, ldda = magma_roundup(n, 32);
    magmaDoubleComplex *hA, *hAT, *dAT, *dwork;
    if (magma_init() != MAGMA_SUCCESS || magma_zmalloc_cpu(&hA, (size_t)m * (size_t)n) ||
        magma_zmalloc_pinned(&hAT, (size_t)n * (size_t)m) ||
        magma_zmalloc(&dAT, (size_t)ldda * (size_t)m) ||
        magma_zmalloc(&dwork, 2 * (size_t)m * (size_t)nb))
        return 1;
    for (magma_int_t j = 0; j < n; j++)
        for (magma_int_t i = 0; i < m; i++)
            hA[i + j * m] = MAGMA_Z_MAKE(i, j);

    magma_queue_t queues[2];
    magma_queue_create(0, &queues[0]);
    magma_queue_create(0, &queues[1]);
    magmablas_zsetmatrix_transpose(m, n, nb, hA, m, dAT, ldda, dwork, m, queues);
    magma_queue_sync(queues[1]);
    const magmaDoubleComplex *const parts[1] = {dAT};
    magma_zgetmatrix_1D_col_bcyclic(1, n, m, nb, parts, ldda, hAT, n, queues);

    int wrong = 0;
    for (magma_int_t j = 0; j < n; j++)
        for (magma_int_t i = 0; i < m; i++)
            wrong += !MAGMA_Z_EQUAL(hAT[j + i * n], hA[i + j * m]);
    printf("%d wrong elements\n", wrong);

    magma_queue_destroy(queues[0]);
    magma_queue_destroy(queues[1]);
    magma_free(dAT);
    magma_free(dwork);
    magma_free_pinned(hAT);
    magma_free_cpu(hA);
    magma_finalize();
    return wrong != 0;
}
