// SPDX-License-Identifier: GPL-2.0
/* The file store: the module's own set code, run on a snapshot in memory. */
#include <fcntl.h>
#include <linux/err.h>
#include <linux/fs.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "disk.h"
#include "set/snapshot.h"
#include "store.h"

struct snapshot_file {
	struct disk_file disk;
	bool changed;
};

static int decode(struct filter *f, unsigned int mode)
{
	const struct disk_file *disk = &f->file->disk;
	size_t size = disk->stat.st_size;
	struct amq_contents parts;
	struct amq_why why;
	void *data;
	u64 count;
	int err;

	if (disk->stat.st_size > AMQ_MAX_STAGED)
		return mode & FILTER_OPAQUE ? 0 :
		       fail("%s: past the limit of 2 GiB for a snapshot", f->name);
	data = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, disk->fd, 0);
	if (data == MAP_FAILED)
		return fail("%s: cannot read it: %m", f->name);
	err = amq_snapshot_decode(data, size, &parts, &why) ?:
	      amq_set_init(&f->set, &parts);
	munmap(data, size);
	if (err)
		return mode & FILTER_OPAQUE ? 0 : refusal(f->name, err, &why);

	f->has_set = true;
	count = amq_head_count(&parts.table->head);
	amq_set_sweep(&f->set, SIZE_MAX);
	f->info = (struct filter_info){
		.name		= checked(strdup(f->name)),
		.head		= parts.table->head,
		.bytes		= parts.table->size + amq_ranges_size(parts.ranges),
		.ranges		= amq_ranges_count(parts.ranges),
		.exemptions	= amq_ranges_count(parts.exempt),
		.backend	= parts.table->backend,
		.expired	= count - amq_head_count(&parts.table->head),
		.strangers	= amq_table_try_strangers(parts.table),
	};
	return 0;
}

/* A slip of the operands must not cost the user a list. */
static int inspect(struct filter *f, unsigned int mode)
{
	const struct disk_file *disk = &f->file->disk;
	char start[sizeof(AMQ_SNAPSHOT_MAGIC)];
	ssize_t len;

	/* An empty file, as from mktemp, is a place for a snapshot. */
	if (disk->fd < 0 || !disk->stat.st_size) {
		if (mode & FILTER_OPTIONAL)
			return 0;
		return fail("%s: %s", f->name, disk->fd < 0 ?
			    "no such file; create or load makes a filter there" :
			    "not an amq snapshot: the file is empty");
	}
	len = pread(disk->fd, start, sizeof(start), 0);
	if (len < 0)
		return fail("%s: cannot read it: %m", f->name);
	if (!amq_snapshot_has_magic(start, len))
		return fail("%s: not an amq snapshot, or a damaged one; it is left alone",
			    f->name);
	f->exists = true;
	return decode(f, mode);
}

static int stage(struct filter *f)
{
	struct buffer snapshot __cleanup(buffer_free) = set_encode(&f->set);

	return disk_stage(&f->file->disk, &snapshot);
}

int file_close(struct filter *f)
{
	int err = 0;

	if (!f->file)
		return 0;
	if (f->file->changed)
		err = stage(f) ?: disk_publish(&f->file->disk);
	disk_close(&f->file->disk);
	free(f->file);
	f->file = NULL;
	return err;
}

/* A file is only ever replaced whole, so the same one need not be read again. */
static int file_open(struct filter *f, unsigned int mode)
{
	int replaced;

	if (!f->file) {
		f->file = checked(calloc(1, sizeof(*f->file)));
		disk_init(&f->file->disk, f->name);
	}
	replaced = disk_open(&f->file->disk, mode & FILTER_WRITE);
	if (replaced <= 0)
		return replaced;
	filter_forget(f);
	return inspect(f, mode);
}

static int edited(struct filter *f, int err, const struct amq_why *why)
{
	f->file->changed |= !err;
	return refusal(f->name, err, why);
}

static int file_create(struct filter *f, const struct amq_shape *shape,
		       bool may_exist)
{
	struct amq_contents parts = {};
	struct amq_why why;
	int err;

	parts.table = amq_table_new(shape, &why);
	err = IS_ERR(parts.table) ? PTR_ERR(parts.table) :
				    amq_set_init(&f->set, &parts);
	if (err)
		return refusal(f->name, err, &why);
	f->has_set = true;
	err = stage(f) ?: disk_publish(&f->file->disk);
	if (err > 0)
		return may_exist ? 0 : fail("%s: the file exists", f->name);
	return err;
}

static int file_test(struct filter *f, struct amq_keys keys, u8 *answers)
{
	amq_set_lookup_batch(&f->set, keys, answers);
	return 0;
}

static int file_edit(struct filter *f, enum amq_cmd cmd, struct amq_keys keys, size_t *done)
{
	unsigned int count;
	struct amq_why why;
	int err = (cmd == AMQ_CMD_ADD ? amq_set_insert : amq_set_remove)(&f->set, keys, &count,
									 &why);

	*done += count;
	f->file->changed |= count > 0;
	return refusal(f->name, err, &why);
}

static int file_entries(struct filter *f, struct amq_entry *entries, size_t count, size_t *done)
{
	unsigned int i, applied;
	struct amq_why why;
	int err = amq_set_entries(&f->set, entries, count, &applied, &why);

	for (i = 0; i < applied; i++)
		f->file->changed |= entries[i].op < AMQ_ENTRY_GET;
	*done = applied;
	return refusal(f->name, err, &why);
}

static int file_explain(struct filter *f, const void *first, const void *last, size_t len,
			struct amq_reason *reason)
{
	amq_set_explain(&f->set, first, last, len, reason);
	return 0;
}

/* Callers pass only snapshots that they made, or that have been validated. */
static int file_commit(struct filter *f, enum amq_op op, const struct buffer *data)
{
	struct disk_file *disk = &f->file->disk;
	struct amq_why why;
	int ret;

	if (op != AMQ_OP_RESTORE && (op != AMQ_OP_LOAD || f->info.exemptions))
		return edited(f, amq_set_commit(&f->set, op, data->data, data->size,
						&why), &why);
	ret = disk_stage(disk, data) ?: disk_publish(disk);
	if (ret <= 0)
		return ret;
	/* Someone else has made the file, and may have given it exemptions. */
	return file_open(f, FILTER_WRITE | FILTER_OPTIONAL) ?: file_commit(f, op, data);
}

static int file_save(struct filter *f, struct buffer *snapshot)
{
	*snapshot = set_encode(&f->set);
	return 0;
}

static int file_flush(struct filter *f)
{
	struct amq_why why;

	return edited(f, amq_set_flush(&f->set, &why), &why);
}

static int file_compress(struct filter *f, unsigned int percent)
{
	struct amq_why why;

	return edited(f, amq_set_compress(&f->set, percent, &why), &why);
}

static int file_destroy(struct filter *f)
{
	return unlink(f->name) ? fail("%s: cannot remove it: %m", f->name) : 0;
}

static int file_rename(struct filter *from, struct filter *to)
{
	if (filter_open(from, FILTER_WRITE | FILTER_OPAQUE))
		return -1;
	if (syscall(SYS_renameat2, AT_FDCWD, from->name, AT_FDCWD, to->name, RENAME_NOREPLACE))
		return fail("cannot rename %s to %s: %m", from->name, to->name);
	return 0;
}

/* Both are open. They are locked in one order, and written before either is replaced. */
static int file_exchange(struct filter *a, struct filter *b)
{
	struct amq_why why;

	if (strcmp(a->file->disk.path, b->file->disk.path) > 0)
		swap(a, b);
	if (filter_open(a, FILTER_WRITE) || filter_open(b, FILTER_READ))
		return -1;
	if (a->file->disk.stat.st_ino == b->file->disk.stat.st_ino &&
	    a->file->disk.stat.st_dev == b->file->disk.stat.st_dev)
		return 0;
	return filter_open(b, FILTER_WRITE) ?:
	       refusal(a->name, amq_set_swap(&a->set, &b->set, &why), &why) ?:
	       stage(a) ?: stage(b) ?:
	       disk_publish(&a->file->disk) ?: disk_publish(&b->file->disk);
}

const struct store file_store = {
	.open		= file_open,
	.create		= file_create,
	.test		= file_test,
	.edit		= file_edit,
	.entries	= file_entries,
	.explain	= file_explain,
	.commit		= file_commit,
	.save		= file_save,
	.flush		= file_flush,
	.compress	= file_compress,
	.destroy	= file_destroy,
	.rename		= file_rename,
	.exchange	= file_exchange,
};
