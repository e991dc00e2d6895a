#include "src/preload/host_magma.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

bool tp_find_function(void *library, const char *name, void *place)
{
    void *address = dlsym(library, name);
    memcpy(place, (const void *)&address, sizeof address);
    return address != nullptr;
}

/* A loaded object: the one that holds `address`, or if that is 0 the one after `to_skip` others. */
struct object {
    uintptr_t address;
    int to_skip;
    uintptr_t start, end; /* of the segment that holds the address */
    char path[PATH_MAX];
};

static int match(struct dl_phdr_info *loaded, size_t, void *argument)
{
    struct object *object = argument;
    bool is_wanted = object->address == 0 && object->to_skip-- == 0;
    for (int s = 0; object->address != 0 && !is_wanted && s < loaded->dlpi_phnum; s++) {
        object->start = loaded->dlpi_addr + loaded->dlpi_phdr[s].p_vaddr;
        object->end = object->start + loaded->dlpi_phdr[s].p_memsz;
        is_wanted = loaded->dlpi_phdr[s].p_type == PT_LOAD && object->address >= object->start &&
                    object->address < object->end;
    }
    if (is_wanted)
        snprintf(object->path, sizeof object->path, "%s", loaded->dlpi_name);
    return is_wanted;
}

/* The library that defines MAGMA's transfers for the object at `path`, unless that is this one. */
static void *find_definer(const char *path)
{
    static const char here;
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!object)
        return nullptr;
    const void *symbol = dlsym(object, "magma_getmatrix_internal");
    Dl_info definer, own;
    const bool is_other = symbol && dladdr(symbol, &definer) && dladdr(&here, &own) &&
                          definer.dli_fbase != own.dli_fbase;
    void *library = is_other ? dlopen(definer.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    dlclose(object);
    return library;
}

/* RTLD_NEXT would miss a MAGMA that was opened with RTLD_LOCAL, so every object is asked. That is
 * done outside dl_iterate_phdr(), whose lock could deadlock with another thread's dlopen(). */
static void *find_first(void)
{
    void *library = nullptr;
    struct object object = {};
    for (int index = 1; !library && (object.to_skip = index, dl_iterate_phdr(match, &object));
         index++)
        library = find_definer(object.path);
    return library;
}

static struct tp_host_magma describe(void *library)
{
    struct tp_host_magma magma = {.library = library};
    void (*version)(void *, void *, void *);
    if (!library || !tp_find_function(library, "magma_version", (void *)&version) ||
        !tp_find_function(library, "magma_queue_get_device", (void *)&magma.queue_device) ||
        !tp_find_function(library, "magma_queue_get_cuda_stream", (void *)&magma.queue_stream) ||
        !tp_find_function(library, "magma_xerbla", (void *)&magma.xerbla))
        return magma;
    magma.is_tilepipe = dlsym(library, "tp_magma_queue") != nullptr;
    magma.has_host_devices = dlsym(library, "tp_magma_has_host_devices") != nullptr;

    /* Nothing names the width, but it shows in how much of an integer MAGMA writes. */
    alignas(int64_t) int32_t parts[3][2] = {{-1, -1}};
    version(parts[0], parts[1], parts[2]);
    magma.integer_bits = parts[0][1] == -1 ? 32 : 64;
    magma.version = 100 * parts[0][0] + parts[1][0];
    return magma;
}

/* Code that has called, and its MAGMA. The list only grows. */
static struct caller {
    struct caller *next;
    uintptr_t start, end;
    struct tp_host_magma magma;
} *_Atomic callers;

const struct tp_host_magma *tp_host_magma_of(const void *caller)
{
    static const struct tp_host_magma none;
    const uintptr_t address = (uintptr_t)caller;
    for (const struct caller *known = callers; known; known = known->next)
        if (address >= known->start && address < known->end)
            return &known->magma;

    struct object object = {.address = address};
    const bool is_loaded = dl_iterate_phdr(match, &object);
    void *library = is_loaded ? find_definer(object.path) : nullptr;
    const struct tp_host_magma magma = describe(library ? library : find_first());
    dlerror(); /* leaves no failure of ours for the program to find */
    struct caller *made = magma.library ? malloc(sizeof *made) : nullptr;
    if (!made)
        return &none;
    *made = (struct caller){callers, is_loaded ? object.start : address,
                            is_loaded ? object.end : address + 1, magma};
    while (!atomic_compare_exchange_weak(&callers, &made->next, made))
        continue;
    return &made->magma;
}
