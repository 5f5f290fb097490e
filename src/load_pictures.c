#include "pictures/pictures.h"
#include "tool.h"

#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>

const struct pictures *pictures(void)
{
    static const struct pictures *loaded;
    if (loaded)
        return loaded;
    char tool[PATH_MAX] = "";
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) > 0)
        *strrchr(tool, '/') = 0;
    // beside the tool in a build, and under libexec once installed
    const char *beside = text("%s/migrad-pictures.so", tool);
    void *module = dlopen(
        access(beside, F_OK) ? text("%s/../libexec/migrad/migrad-pictures.so", tool) : beside,
        RTLD_LAZY);
    loaded = module ? dlsym(module, "migrad_pictures") : NULL;
    if (!loaded)
        quit(BAD_INPUT, "cannot load the module for plots and images: %s", dlerror());
    return loaded;
}
