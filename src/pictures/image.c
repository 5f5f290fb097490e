/* Image files, through GraphicsMagick, as Nav2 reads them. */
#include "pictures.h"

#include <magick/api.h>
#include <math.h>
#include <stdlib.h>

static const char *cause_of(ExceptionInfo *exception)
{
    static char cause[512];
    snprintf(cause, sizeof cause, "%s",
             exception->reason ? exception->reason : "not enough memory");
    DestroyExceptionInfo(exception);
    return cause;
}

static ImageInfo *start(const char *format, ExceptionInfo *exception)
{
    GetExceptionInfo(exception);
    InitializeMagickEx(NULL, MAGICK_OPT_NO_SIGNAL_HANDER, exception);
    SetMagickResourceLimit(PixelsResource, 1 << 28);
    SetMagickResourceLimit(ThreadsResource, 1);
    ImageInfo *info = CloneImageInfo(NULL);
    // the format is named, so that a file cannot pick a reader that opens other files
    snprintf(info->magick, sizeof info->magick, "%s", format);
    snprintf(info->filename, sizeof info->filename, "%s:", format);
    return info;
}

static bool hand_over(const Image *image, row_taker take, void *context, ExceptionInfo *exception)
{
    const struct raster row = {image->columns, image->rows,
                               malloc(image->columns * sizeof(double))};
    const PixelPacket *pixels = NULL;
    for (size_t y = 0; row.values && y < image->rows; y++) {
        pixels =
            AcquireImagePixels(image, 0, (long)(image->rows - 1 - y), image->columns, 1, exception);
        if (!pixels)
            break;
        for (size_t x = 0; x < image->columns; x++) {
            const bool is_opaque = !image->matte || pixels[x].opacity == OpaqueOpacity;
            row.values[x] = is_opaque ? ((double)pixels[x].red + pixels[x].green + pixels[x].blue) /
                                            (3.0 * MaxRGB)
                                      : NAN;
        }
        take(row, y, context);
    }
    free(row.values);
    return pixels;
}

const char *read_image(FILE *stream, const char *format, row_taker take, void *context)
{
    ExceptionInfo exception;
    ImageInfo *info = start(format, &exception);
    info->file = stream;
    Image *image = ReadImage(info, &exception);
    const bool is_read =
        image && exception.severity < ErrorException && hand_over(image, take, context, &exception);
    DestroyImageList(image);
    DestroyImageInfo(info);
    const char *cause = cause_of(&exception);
    return is_read ? NULL : cause;
}
