#include "sandaudit/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool write_all(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return true;
}

/* Not mkstemp, whose mode ignores the umask. */
static int create_beside(const char *path, char **temporary)
{
    for (unsigned attempt = 0;; attempt++) {
        *temporary = sa_format("%s.%ld-%u.tmp", path, (long)getpid(), attempt);
        int descriptor = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST || attempt == 100)
            return descriptor;
        free(*temporary);
    }
}

bool sa_file_write(const char *path, const char *bytes, size_t length, struct sa_error *error)
{
    struct stat old;
    bool replacing = stat(path, &old) == 0;
    if (replacing && !S_ISREG(old.st_mode)) {
        sa_error_set(error, "%s: not a regular file", path);
        return false;
    }
    char *temporary = NULL;
    int descriptor = create_beside(path, &temporary);
    bool written = descriptor >= 0 && (!replacing || fchmod(descriptor, old.st_mode & 0777) == 0) &&
                   write_all(descriptor, bytes, length) && fsync(descriptor) == 0 && rename(temporary, path) == 0;
    if (!written)
        sa_error_set(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
        if (!written)
            unlink(temporary);
    }
    free(temporary);
    return written;
}

bool file_read(const char *path, struct sa_buffer *out)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char block[8192];
    while (out->length <= MAX_FILE_SIZE && !feof(file) && !ferror(file))
        sa_buffer_add_bytes(out, block, fread(block, 1, sizeof block, file));
    int cause = ferror(file) ? errno : out->length > MAX_FILE_SIZE ? EFBIG : 0;
    fclose(file);
    errno = cause;
    return !cause;
}
