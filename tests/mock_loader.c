/* Loads mock MAGMAs late and privately, as PyTorch loads its own, and runs scenarios in each.
 * Usage: mock_loader /LIBRARY SCENARIO... [/LIBRARY SCENARIO...]... */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char *argv[])
{
    int (*run)(const char *scenario) = nullptr;
    int status = 0;
    for (int a = 1; a < argc && status == 0; a++) {
        if (argv[a][0] != '/' && run) {
            status = run(argv[a]);
            continue;
        }
        void *library = dlopen(argv[a], RTLD_NOW | RTLD_LOCAL);
        void *address = library ? dlsym(library, "mock_run") : nullptr;
        if (!address) {
            fprintf(stderr, "mock_loader: %s\n", dlerror());
            return 2;
        }
        memcpy((void *)&run, (const void *)&address, sizeof run);
    }
    return status;
}
