/* Files with no name, which leave nothing behind even if the process is killed. */
#ifndef WEFT_IO_NAMELESS_H
#define WEFT_IO_NAMELESS_H

/* Makes one in `folder`, and returns its descriptor. That is negative where there are no such files, as on
 * NFS. */
int nameless_open(const char *folder);

/* Gives one a path that no file has yet. On failure it returns a negative number, and sets errno. */
int nameless_name(int descriptor, const char *path);

#endif
