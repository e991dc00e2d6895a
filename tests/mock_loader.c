/* Loads a mock MAGMA late and privately, as PyTorch loads its own, and runs scenarios.
 * Usage: mock_loader LIBRARY host|cuda SCENARIO... */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char *argv[])
{
    void *library = argc > 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    void *address = library ? dlsym(library, "mock_run") : NULL;
    if (!address) {
        fprintf(stderr, "mock_loader: %s\n", dlerror());
        return 2;
    }
    int (*run)(const char *scenario, bool uses_gpu);
    memcpy((void *)&run, (const void *)&address, sizeof run);
    int status = 0;
    for (int s = 3; s < argc && status == 0; s++)
        status = run(argv[s], strcmp(argv[2], "cuda") == 0);
    return status;
}
