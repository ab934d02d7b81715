// SPDX-License-Identifier: GPL-2.0
/* The commands that act on a filter as a whole. */
#include "commands.h"
#include "set/snapshot.h"

int amq_nl_create(struct amq_request *req)
{
	struct amq_shape shape;
	struct amq_filter *f;
	int err;

	err = amq_shape_decode(nla_data(req->attrs[AMQ_A_SHAPE]), &shape,
			       &req->why);
	if (err)
		return err;
	if (req->attrs[AMQ_A_NOTE])
		shape.note = nla_get_u64(req->attrs[AMQ_A_NOTE]);
	f = amq_filter_new_empty(&shape, &req->why);
	if (IS_ERR(f))
		return PTR_ERR(f);
	err = amq_names_insert(req->net, req->name, f, &req->why);
	amq_filter_put(f);
	return err;
}

int amq_nl_flush(struct amq_request *req)
{
	return amq_filter_flush(req->filter, &req->why);
}

int amq_nl_destroy(struct amq_request *req)
{
	return amq_names_change(req->net, req->name, NULL, &req->why);
}

int amq_nl_rename(struct amq_request *req)
{
	return amq_names_change(req->net, req->name,
				nla_data(req->attrs[AMQ_A_OTHER]), &req->why);
}

int amq_nl_swap(struct amq_request *req)
{
	struct amq_filter *other;
	int err;

	other = amq_names_find(req->net, nla_data(req->attrs[AMQ_A_OTHER]),
			       &req->why);
	if (IS_ERR(other))
		return PTR_ERR(other);
	err = amq_filter_swap(req->filter, other, &req->why);
	amq_filter_put(other);
	return err;
}

int amq_nl_compress(struct amq_request *req)
{
	u32 percent = nla_get_u32(req->attrs[AMQ_A_PERCENT]);
	struct amq_set *set = &req->filter->set;
	int err = mutex_lock_killable(&set->mutex);

	if (err)
		return err;
	err = amq_set_compress(set, percent, &req->why);
	mutex_unlock(&set->mutex);
	return err;
}
