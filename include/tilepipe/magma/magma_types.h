/** @file
 * MAGMA's types and constants. */
#ifndef MAGMA_TYPES_H
#define MAGMA_TYPES_H

#include "magma_config.h"

/* MAGMA programs count on getting these from here. */
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef MAGMA_HAVE_CUDA
#include <cublas_v2.h>
#include <cuda.h>
/* In C, cuSPARSE's header warns about its own declarations. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <cusparse_v2.h>
#pragma GCC diagnostic pop

typedef cuFloatComplex magmaFloatComplex;
typedef cuDoubleComplex magmaDoubleComplex;
#else
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cublasContext *cublasHandle_t;
typedef struct cusparseContext *cusparseHandle_t;

typedef struct __attribute__((aligned(8))) {
    float x, y;
} magmaFloatComplex;

typedef struct __attribute__((aligned(16))) {
    double x, y;
} magmaDoubleComplex;
#endif

#if defined(MAGMA_HAVE_CUDA) && defined(__cplusplus)
typedef __half magmaHalf;
#else
typedef short magmaHalf;
#endif

#ifdef __CUDACC__
#define TP_MAGMA_INLINE static inline __host__ __device__
#else
#define TP_MAGMA_INLINE static inline
#endif

/* The last three parameters of each *_internal function, and the arguments for them. */
#define TP_MAGMA_SITE_PARAMETERS const char *func, const char *file, int line
#define TP_MAGMA_SITE __func__, __FILE__, __LINE__

typedef int magma_int_t;
typedef int magma_index_t;
typedef unsigned int magma_uindex_t;
typedef double real_Double_t;
typedef magma_int_t magma_device_t;
typedef struct magma_queue *magma_queue_t;
typedef cudaEvent_t magma_event_t;

typedef void *magma_ptr;
typedef const void *magma_const_ptr;
typedef magma_int_t *magmaInt_ptr;
typedef const magma_int_t *magmaInt_const_ptr;
typedef magma_index_t *magmaIndex_ptr;
typedef const magma_index_t *magmaIndex_const_ptr;
typedef magma_uindex_t *magmaUIndex_ptr;
typedef const magma_uindex_t *magmaUIndex_const_ptr;
typedef float *magmaFloat_ptr;
typedef const float *magmaFloat_const_ptr;
typedef double *magmaDouble_ptr;
typedef const double *magmaDouble_const_ptr;
typedef magmaFloatComplex *magmaFloatComplex_ptr;
typedef const magmaFloatComplex *magmaFloatComplex_const_ptr;
typedef magmaDoubleComplex *magmaDoubleComplex_ptr;
typedef const magmaDoubleComplex *magmaDoubleComplex_const_ptr;
typedef magmaHalf *magmaHalf_ptr;
typedef const magmaHalf *magmaHalf_const_ptr;

typedef enum { MagmaFalse = 0, MagmaTrue = 1 } magma_bool_t;
typedef enum { MagmaRowMajor = 101, MagmaColMajor = 102 } magma_order_t;
typedef enum {
    MagmaNoTrans = 111,
    MagmaTrans = 112,
    MagmaConjTrans = 113,
    Magma_ConjTrans = MagmaConjTrans
} magma_trans_t;
typedef enum {
    MagmaUpper = 121,
    MagmaLower = 122,
    MagmaFull = 123,
    MagmaHessenberg = 124
} magma_uplo_t;
typedef enum { MagmaNonUnit = 131, MagmaUnit = 132 } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight = 142, MagmaBothSides = 143 } magma_side_t;

#define MagmaMaxGPUs 8
#define MagmaMaxAccelerators 8
#define MagmaMaxSubs 16

/* The release of MAGMA whose API this is. */
#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 9
#define MAGMA_VERSION_MICRO 0
#define MAGMA_VERSION_STAGE "tilepipe"

/* -1 to -99 name a bad argument by its position. */
#define MAGMA_SUCCESS 0
#define MAGMA_ERR (-100)
#define MAGMA_ERR_NOT_INITIALIZED (-101)
#define MAGMA_ERR_REINITIALIZED (-102)
#define MAGMA_ERR_NOT_SUPPORTED (-103)
#define MAGMA_ERR_ILLEGAL_VALUE (-104)
#define MAGMA_ERR_NOT_FOUND (-105)
#define MAGMA_ERR_ALLOCATION (-106)
#define MAGMA_ERR_INTERNAL_LIMIT (-107)
#define MAGMA_ERR_UNALLOCATED (-108)
#define MAGMA_ERR_FILESYSTEM (-109)
#define MAGMA_ERR_UNEXPECTED (-110)
#define MAGMA_ERR_SEQUENCE_FLUSHED (-111)
#define MAGMA_ERR_HOST_ALLOC (-112)
#define MAGMA_ERR_DEVICE_ALLOC (-113)
#define MAGMA_ERR_CUDASTREAM (-114)
#define MAGMA_ERR_INVALID_PTR (-115)
#define MAGMA_ERR_UNKNOWN (-116)
#define MAGMA_ERR_NOT_IMPLEMENTED (-117)
#define MAGMA_ERR_NAN (-118)

#include "magma_scalars.h"

#endif
