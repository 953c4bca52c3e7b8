#include "sandaudit/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define MAX_FILE_SIZE ((size_t)64 << 20)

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

/* Not mkstemp, whose mode ignores the umask. The name is short, as the file's own may be the longest allowed. */
static int create_beside(struct staged_file *staged, mode_t mode)
{
    static atomic_uint serial;
    const char *slash = strrchr(staged->path, '/');
    int folder_length = slash ? (int)(slash + 1 - staged->path) : 0;
    for (unsigned attempt = 0; attempt < 100; attempt++) {
        char *name = sa_format("%.*s.sandaudit-%ld-%u.tmp", folder_length, staged->path, (long)getpid(), serial++);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0) {
            staged->temporary = name;
            return descriptor;
        }
        free(name);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

/* Only root may give a file away, but a member of the group may still keep that. */
static bool keep_access(int descriptor, const struct stat *old)
{
    bool grouped = fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    return fchmod(descriptor, old->st_mode & (grouped ? 07777 : 0777)) == 0;
}

bool staged_file_init(struct staged_file *staged, const char *path, const char *bytes, size_t length,
                      struct sa_error *error)
{
    *staged = (struct staged_file){0};
    struct stat old;
    bool replacing = stat(path, &old) == 0;
    if (replacing && !S_ISREG(old.st_mode)) {
        sa_error_set(error, "%s: not a regular file", path);
        return false;
    }
    staged->path = replacing ? realpath(path, NULL) : sa_copy(path);
    int descriptor = staged->path ? create_beside(staged, replacing ? 0600 : 0666) : -1;
    bool written = descriptor >= 0 && write_all(descriptor, bytes, length) &&
                   (!replacing || keep_access(descriptor, &old)) && fsync(descriptor) == 0;
    if (!written)
        sa_error_set(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0 && close(descriptor) != 0 && written) {
        sa_error_set(error, "%s: %s", path, strerror(errno));
        return false;
    }
    return written;
}

bool staged_file_commit(struct staged_file *staged, struct sa_error *error)
{
    if (rename(staged->temporary, staged->path) != 0) {
        sa_error_set(error, "%s: %s", staged->path, strerror(errno));
        return false;
    }
    free(staged->temporary);
    staged->temporary = NULL;
    return true;
}

void staged_file_finish(struct staged_file *staged)
{
    if (staged->temporary)
        unlink(staged->temporary);
    free(staged->temporary);
    free(staged->path);
}

bool sa_file_write(const char *path, const char *bytes, size_t length, struct sa_error *error)
{
    struct staged_file staged;
    bool written = staged_file_init(&staged, path, bytes, length, error) && staged_file_commit(&staged, error);
    staged_file_finish(&staged);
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
