// SPDX-License-Identifier: GPL-2.0
/* Boost.Bloom's fastest filter, which has the layout of the block kind. */
#include <boost/bloom.hpp>

extern "C" {
#include "bench.h"
}

namespace {

template <class T> struct allocator {
	using value_type = T;

	allocator() = default;
	template <class U> allocator(const allocator<U> &) {}
	bool operator==(const allocator &) const = default;

	T *allocate(size_t count) { return (T *)zalloc(count * sizeof(T)); }
	void deallocate(T *memory, size_t) { free(memory); }
};

using filter = boost::bloom::filter<u64, 1, boost::bloom::fast_multiblock32<8>,
				    0, boost::hash<u64>, allocator<u8>>;

u32 add(void *state, const void *keys, u32 count)
{
	((filter *)state)->insert((const u64 *)keys, (const u64 *)keys + count);
	return count;
}

/* Without __restrict, each answer would make it read the filter's size again. */
void in_bulk(void *__restrict state, const void *keys, u32 count,
	     u8 *__restrict answers)
{
	const u64 *first = (const u64 *)keys;

	((filter *)state)->may_contain(first, first + count,
		[&](u64, bool found) { *answers++ = found; });
}

void singly(void *__restrict state, const void *keys, u32 count,
	    u8 *__restrict answers)
{
	const u64 *key = (const u64 *)keys;

	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(&key[i + KEYS_AHEAD]);
		answers[i] = ((filter *)state)->may_contain(key[i]);
	}
}

}

contender boost_contender(const char *name, u64 bytes, bool bulk)
{
	return {
		.name = name,
		.state = new filter(8 * bytes),
		.bytes = bytes,
		.add = add,
		.lookup = bulk ? in_bulk : singly,
		.release = [](void *state) { delete (filter *)state; },
	};
}
