#include "src/preload/host_magma.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

bool tp_find_function(void *library, const char *name, void *place)
{
    void *address = dlsym(library, name);
    memcpy(place, (const void *)&address, sizeof address);
    return address != NULL;
}

struct wanted_object {
    int to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct wanted_object *wanted = argument;
    if (wanted->to_skip-- > 0)
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

/* The library that defines MAGMA's transfers for the object at `path`, unless that is this one. */
static void *find_definer(const char *path)
{
    static const char here;
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!object)
        return NULL;
    const void *symbol = dlsym(object, "magma_getmatrix_internal");
    Dl_info definer, own;
    const bool is_other = symbol && dladdr(symbol, &definer) && dladdr(&here, &own) &&
                          definer.dli_fbase != own.dli_fbase;
    void *library = is_other ? dlopen(definer.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    dlclose(object);
    return library;
}

/* RTLD_NEXT would miss a MAGMA that was opened with RTLD_LOCAL, so every object is asked. That is
 * done outside dl_iterate_phdr(), whose lock could deadlock with another thread's dlopen(). */
static void *find_library(void)
{
    void *library = NULL;
    struct wanted_object wanted;
    for (int index = 1; !library && (wanted.to_skip = index, dl_iterate_phdr(copy_path, &wanted));
         index++)
        library = find_definer(wanted.path);
    dlerror(); /* leaves no failure of ours for the program to find */
    return library;
}

void tp_host_magma_find(struct tp_host_magma *magma)
{
    void *library = find_library();
    *magma = (struct tp_host_magma){.library = library};
    void (*version)(void *, void *, void *);
    if (!library || !tp_find_function(library, "magma_version", (void *)&version) ||
        !tp_find_function(library, "magma_queue_get_device", (void *)&magma->queue_device) ||
        !tp_find_function(library, "magma_queue_get_cuda_stream", (void *)&magma->queue_stream) ||
        !tp_find_function(library, "magma_xerbla", (void *)&magma->xerbla))
        return;
    magma->is_tilepipe = dlsym(library, "tp_magma_queue") != NULL;
    dlerror();

    /* Nothing names the width, but it shows in how much of an integer MAGMA writes. */
    _Alignas(int64_t) int32_t parts[3][2] = {{-1, -1}};
    version(parts[0], parts[1], parts[2]);
    magma->integer_bits = parts[0][1] == -1 ? 32 : 64;
}
