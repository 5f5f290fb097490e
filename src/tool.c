#include "tool.h"

#include <stdarg.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

void quit(int status, const char *format, ...)
{
    show_progress("%s", "");
    va_list arguments;
    va_start(arguments, format);
    fputs("migrad: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(status == BAD_USAGE ? "\nTry 'migrad --help'.\n" : "\n", stderr);
    va_end(arguments);
    _exit(status);
}

void *resize(void *array, size_t count, size_t size)
{
    array = reallocarray(array, count + 1, size);
    if (!array)
        quit(BAD_INPUT, "not enough memory");
    return array;
}

void *keep(size_t count, size_t size)
{
    static void **kept; // so that leak checkers see the blocks as held
    static size_t kept_count;
    kept = resize(kept, kept_count + 1, sizeof *kept);
    kept[kept_count] = calloc(count + 1, size);
    if (!kept[kept_count])
        quit(BAD_INPUT, "not enough memory");
    return kept[kept_count++];
}

char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *result = keep(length + 1, 1);
    va_start(arguments, format);
    vsnprintf(result, length + 1, format, arguments);
    va_end(arguments);
    return result;
}

int find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (*words[i] && !strcasecmp(word, words[i]))
            return i;
    }
    return -1;
}

const char *list_words(const char *const *words)
{
    const char *list = "";
    for (; *words; words++) {
        if (**words)
            list = text("%s%s%s", list, !*list ? "" : words[1] ? ", " : " or ", *words);
    }
    return list;
}

const char *counted(uint64_t count, const char *noun)
{
    return text("%zu %s%s", (size_t)count, noun, count == 1 ? "" : "s");
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot + 1, extension);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void show_progress(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("\r\033[K", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
