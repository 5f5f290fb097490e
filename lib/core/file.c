#include "core/file.h"

#include "core/memory.h"
#include "core/status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static migrad_status io_error(const char *verb, const char *path, migrad_error *error)
{
    return FAIL(error, MIGRAD_ERR_IO, "%s: cannot %s: %s", path, verb, strerror(errno));
}

static migrad_status read_all(FILE *file, const char *path, size_t limit, char **bytes,
                              size_t *size, migrad_error *error)
{
    struct stat facts;
    size_t expected = fstat(fileno(file), &facts) ? 0 : (size_t)facts.st_size, capacity = 0;
    for (*size = 0; expected <= limit; expected = *size) { // a pipe does not know its length
        if (!migrad_grow(bytes, &capacity, expected + 4096, 1))
            return NO_MEMORY(error, path);
        *size += fread(*bytes + *size, 1, capacity - 1 - *size, file);
        (*bytes)[*size] = 0;
        if (ferror(file))
            return io_error("read", path, error);
        if (feof(file))
            return MIGRAD_OK;
    }
    return FAIL(error, MIGRAD_ERR_LIMIT, "%s: the file is past the limit of %zu MB", path,
                limit >> 20);
}

migrad_status migrad_file_read(const char *path, size_t limit, char **bytes, size_t *size,
                               migrad_error *error)
{
    if (!path)
        return REFUSE(error, "need a path");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return io_error("read", path, error);
    *bytes = NULL;
    const migrad_status status = read_all(file, path, limit, bytes, size, error);
    fclose(file);
    if (status != MIGRAD_OK)
        free(*bytes);
    return status;
}

static migrad_status fill(int descriptor, bool sync, const char *path, migrad_writer writer,
                          void *user_data, migrad_error *error)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream) {
        const migrad_status status = io_error("write", path, error);
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    migrad_status status = writer(stream, user_data, error);
    if (fflush(stream) || ferror(stream) || (sync && fsync(descriptor)))
        status = io_error("write", path, error);
    if (fclose(stream) && status == MIGRAD_OK)
        status = io_error("write", path, error);
    return status;
}

migrad_status migrad_file_replace(const char *path, migrad_writer writer, void *user_data,
                                  migrad_error *error)
{
    if (!path || !writer)
        return REFUSE(error, "need a path and a writer");
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) // a device or a pipe cannot be replaced
        return fill(open(path, O_WRONLY | O_CLOEXEC), false, path, writer, user_data, error);
    char resolved[PATH_MAX], draft[PATH_MAX + 32];
    const char *target = exists ? realpath(path, resolved) : path; // keep a link a link
    if (!target || (exists && access(target, W_OK)))
        return io_error("write", path, error);
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < 1000; attempt++) {
        snprintf(draft, sizeof draft, "%s.%d-%d~", target, (int)getpid(), attempt);
        descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & 0777);
    // only a file that replaces another has anything to lose in a power cut
    migrad_status status = fill(descriptor, exists, path, writer, user_data, error);
    if (status == MIGRAD_OK && rename(draft, target))
        status = io_error("write", path, error);
    if (status != MIGRAD_OK && descriptor >= 0)
        unlink(draft);
    return status;
}
