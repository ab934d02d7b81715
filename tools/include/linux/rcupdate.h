/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_RCUPDATE_H
#define SHIM_LINUX_RCUPDATE_H

struct rcu_head {};

#define call_rcu(head, callback)		((callback)(head))
#define rcu_read_lock()				((void)0)
#define rcu_read_unlock()			((void)0)
#define synchronize_rcu()			((void)0)
#define rcu_dereference(p)			(p)
#define rcu_dereference_raw(p)			(p)
#define rcu_dereference_protected(p, held)	(p)
#define rcu_assign_pointer(p, v)		((p) = (v))
#define RCU_INIT_POINTER(p, v)			((p) = (v))

#endif
