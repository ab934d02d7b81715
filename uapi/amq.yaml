# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: amq
protocol: genetlink-legacy
version: 2
uapi-header: amq/uapi/amq.h
doc: Membership filters. The comments of the headers say what each message does.

definitions:
  -
    name: kind
    type: enum
    value-start: 1
    entries: [block, bloom, cuckoo, semisort, exact, window, fuse, timed]
  -
    name: key-type
    type: enum
    value-start: 1
    entries: [ip, flow, u64, bytes]
  -
    name: hash
    type: enum
    value-start: 1
    entries: [fast, siphash, multiply-shift, jenkins, murmur3, superfast, md5,
              sha1, "null"]
  -
    name: backend
    type: enum
    entries: [scalar, avx2, avx512, neon]
  -
    name: op
    type: enum
    value-start: 1
    entries: [restore, load, union, intersect, xor, add-ranges, del-ranges, exempt,
              add-exempt, del-exempt]
  -
    name: match
    type: enum
    value-start: 1
    entries: [src, dst, flow, either]
  -
    name: action
    type: enum
    value-start: 1
    entries: [count, drop, mark, add, pass]
  -
    name: hook
    type: enum
    entries: [prerouting, output, ingress, xdp, postrouting]
  -
    name: snapshot-shape
    type: struct
    members:
      -
        name: kind
        type: u8
        enum: kind
      -
        name: key-type
        type: u8
        enum: key-type
      -
        name: hash
        type: u8
        enum: hash
      -
        name: symmetric
        type: u8
      -
        name: width
        type: u8
      -
        name: probes
        type: u8
      -
        name: prefix4
        type: u8
      -
        name: prefix6
        type: u8
      -
        name: cells
        type: u32
        byte-order: little-endian
      -
        name: capacity
        type: u32
        byte-order: little-endian
      -
        name: lifetime
        type: u32
        byte-order: little-endian
      -
        name: cells2
        type: u32
        byte-order: little-endian
      -
        name: seed
        type: u64
        byte-order: little-endian
      -
        name: rate
        type: u64
        byte-order: little-endian
      -
        name: min-bytes
        type: u32
        byte-order: little-endian
      -
        name: max-bytes
        type: u32
        byte-order: little-endian
      -
        name: bits
        type: u16
        byte-order: little-endian
      -
        name: min-probes
        type: u8
      -
        name: max-probes
        type: u8
      -
        name: zero3
        type: binary
        len: 4
  -
    name: snapshot-header
    type: struct
    doc: The schema has no nested structures, so the shape is spelt out again.
    members:
      -
        name: magic
        type: binary
        len: 8
      -
        name: version
        type: u32
        byte-order: little-endian
      -
        name: folds
        type: u32
        byte-order: little-endian
      -
        name: kind
        type: u8
        enum: kind
      -
        name: key-type
        type: u8
        enum: key-type
      -
        name: hash
        type: u8
        enum: hash
      -
        name: symmetric
        type: u8
      -
        name: width
        type: u8
      -
        name: probes
        type: u8
      -
        name: prefix4
        type: u8
      -
        name: prefix6
        type: u8
      -
        name: cells
        type: u32
        byte-order: little-endian
      -
        name: capacity
        type: u32
        byte-order: little-endian
      -
        name: lifetime
        type: u32
        byte-order: little-endian
      -
        name: cells2
        type: u32
        byte-order: little-endian
      -
        name: seed
        type: u64
        byte-order: little-endian
      -
        name: rate
        type: u64
        byte-order: little-endian
      -
        name: min-bytes
        type: u32
        byte-order: little-endian
      -
        name: max-bytes
        type: u32
        byte-order: little-endian
      -
        name: bits
        type: u16
        byte-order: little-endian
      -
        name: min-probes
        type: u8
      -
        name: max-probes
        type: u8
      -
        name: zero3
        type: binary
        len: 4
      -
        name: count
        type: u64
        byte-order: little-endian
      -
        name: older-count
        type: u64
        byte-order: little-endian
      -
        name: oldest-count
        type: u64
        byte-order: little-endian
      -
        name: fold
        type: binary
        len: 512

attribute-sets:
  -
    name: amq
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        type: string
      -
        name: other
        type: string
      -
        name: shape
        type: binary
        struct: snapshot-shape
      -
        name: percent
        type: u32
      -
        name: key-len
        type: u32
      -
        name: keys
        type: binary
      -
        name: answers
        type: binary
        sub-type: u8
      -
        name: done
        type: u32
      -
        name: size
        type: u32
      -
        name: offset
        type: u32
      -
        name: data
        type: binary
      -
        name: op
        type: u32
        enum: op
      -
        name: header
        type: binary
        struct: snapshot-header
      -
        name: bytes
        type: u64
      -
        name: ranges
        type: u32
      -
        name: exemptions
        type: u32
      -
        name: backend
        type: u32
        enum: backend
      -
        name: lookups
        type: u64
      -
        name: hits
        type: u64
      -
        name: vector-lookups
        type: u64
      -
        name: loaded
        type: u64
      -
        name: attachment
        type: nest
        nested-attributes: attach
        multi-attr: true
      -
        name: dev
        type: string
      -
        name: has-writer
        type: flag
      -
        name: has-rule
        type: flag
      -
        name: strangers
        type: u32
      -
        name: everything
        doc: Has no effect.
        type: flag
      -
        name: entries
        type: binary
      -
        name: reasons
        type: binary
      -
        name: refused
        type: u64
      -
        name: hook
        type: u32
        enum: hook
      -
        name: id
        type: u32
      -
        name: note
        type: u64
      -
        name: generation
        type: u32
      -
        name: match
        type: u32
        enum: match
      -
        name: ports
        type: binary
      -
        name: talkers
        type: binary
      -
        name: changed
        type: u64
      -
        name: edits
        type: u64
  -
    name: attach
    attributes:
      -
        name: pad
        type: pad
      -
        name: dev
        type: string
      -
        name: match
        type: u32
        enum: match
      -
        name: action
        type: u32
        enum: action
      -
        name: mark
        type: u32
      -
        name: mask
        type: u32
      -
        name: first-seen
        type: flag
      -
        name: packets
        type: u64
      -
        name: matched
        type: u64
      -
        name: keyless
        type: u64
      -
        name: position
        type: u32
      -
        name: if-mark
        type: u32
      -
        name: if-mask
        type: u32
      -
        name: hook
        type: u32
        enum: hook
      -
        name: invert
        type: flag
      -
        name: log
        type: flag
      -
        name: filter
        type: string
      -
        name: running
        type: flag
      -
        name: ports
        type: binary
      -
        name: spare-replies
        type: flag
      -
        name: over
        type: u32
      -
        name: period
        type: u32
      -
        name: memory
        type: u32

operations:
  list:
    -
      name: create
      doc: Make an empty filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, shape, note]
    -
      name: get
      doc: Describe one filter, or all.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, everything]
        reply: &description
          attributes: [name, header, bytes, ranges, exemptions, backend, lookups,
                       hits, vector-lookups, loaded, attachment, has-writer,
                       has-rule, strangers, refused, id, note, generation, changed,
                       edits]
      dump:
        request:
          attributes: [everything]
        reply: *description
    -
      name: flush
      doc: Empty a filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name]
    -
      name: destroy
      doc: Remove a filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name]
    -
      name: rename
      doc: Give a filter another name.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, other]
    -
      name: swap
      doc: Exchange the contents of two filters.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, other]
    -
      name: compress
      doc: Shrink a bloom filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, percent]
    -
      name: test
      doc: Look keys up.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, key-len, keys]
        reply:
          attributes: [answers]
    -
      name: add
      doc: Add keys.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, key-len, keys]
        reply:
          attributes: [done]
    -
      name: del
      doc: Remove keys.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, key-len, keys]
        reply:
          attributes: [done]
    -
      name: upload
      doc: Send a piece of a snapshot or range list.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [offset, data, size]
    -
      name: commit
      doc: Apply the upload to a filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, op, data, loaded, changed]
    -
      name: save
      doc: Stage a snapshot for download.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, op]
        reply:
          attributes: [size]
    -
      name: download
      doc: Fetch a piece of it.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [offset]
        reply:
          attributes: [data]
    -
      name: attach
      doc: Run packets past a filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, attachment]
    -
      name: detach
      doc: Remove attachments.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, dev, hook, match, ports]
    -
      name: entries
      doc: Edit or ask the entries of a timed filter.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, entries]
        reply:
          attributes: [entries, done]
    -
      name: explain
      doc: Say why ranges of addresses match.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name, key-len, keys]
        reply:
          attributes: [reasons]
    -
      name: replace
      doc: Replace all attachments in one step.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [generation, attachment]
    -
      name: top
      doc: List the busiest keys.
      attribute-set: amq
      flags: [admin-perm]
      do:
        request:
          attributes: [name]
        reply:
          attributes: [talkers]
    -
      name: lock
      doc: Take the namespace's turn.
      attribute-set: amq
      flags: [admin-perm]
      do: {}
    -
      name: unlock
      doc: Give the turn up.
      attribute-set: amq
      flags: [admin-perm]
      do: {}
