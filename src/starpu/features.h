/* What the StarPU that tilepipe is built with can do. */
#ifndef TP_STARPU_FEATURES_H
#define TP_STARPU_FEATURES_H

#include <starpu_config.h>

#ifdef STARPU_USE_CUDA
#define TP_STARPU_HAS_CUDA 1
#else
#define TP_STARPU_HAS_CUDA 0
#endif

#ifdef STARPU_USE_FXT
#define TP_STARPU_HAS_FXT 1
#else
#define TP_STARPU_HAS_FXT 0
#endif

#define TP_STARPU_TELLS_OF_PAUSES (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)

#endif
