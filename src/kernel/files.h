/* Small files: the state directory's, and the kernel's under /sys. */
#ifndef KERNEL_FILES_H
#define KERNEL_FILES_H

#include "util/text.h"

/* Like mkdir -p, readable by all. */
unsigned make_directories(const char *path);
/* Appends the whole file. EFBIG if it does not fit. */
unsigned file_read(const char *path, struct writer *content);
/* Replaces the file atomically: even if the writer dies, a reader finds the old or new content. */
unsigned file_replace(const char *path, struct bytes content);
/* The same even across a power cut, at the price of waiting for the disk. */
unsigned file_replace_durably(const char *path, struct bytes content);

bool file_exists(const char *path);
/* The first line, without its newline. Empty if the file cannot be read. */
struct text file_line(const char *path);
/* Decimal, or hexadecimal with 0x. */
bool file_number(const char *path, uint64_t *value);
bool file_number_at(int folder, const char *path, uint64_t *value);
/* Writes to a file of the kernel's, in place. */
unsigned file_set(const char *path, const char *value);
/* The name of any one thing in a folder. Empty if there is none. */
struct text folder_entry(const char *path);
/* A VLAN on a bridge on a bond has its port three devices below. */
#define STACK_DEPTH_MAX 3
/* Whether the interface is the port itself, or something that is built on it. */
bool interface_rests_on(const char *interface, const char *port);
/* The inode number, which in sysfs tells devices apart; 0 if there is no such file. */
uint32_t file_identity(const char *path);

enum device_place { DEVICE_NOT_FOUND, DEVICE_HERE, DEVICE_ELSEWHERE };

/* Whether the device at this bus address has an interface in the caller's network namespace. */
enum device_place device_place(const char *bus);

/*
 * A folder in configfs is a window onto a device's values, and keeps the driver from unloading
 * while it exists. This calls `use` with the folder there, and removes it again if it had to be
 * made. `use` is called anew if another tool has removed the folder meanwhile.
 */
unsigned configfs_use(const char *folder, unsigned (*use)(void *context), void *context);

#endif
