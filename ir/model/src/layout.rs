//! The memory that compiled code reads and writes directly.
//!
//! Class records, method records, slots and code all lie in the low 4 GiB, so their addresses have
//! 32 bits. So has a reference, which is its object's address divided by eight. The structures here
//! hold only what compiled code needs; the runtime's own begin with them. Their layout is the same
//! on every host.

use std::mem::offset_of;

use crate::{ClassName, Helper, MethodRef, Storage};

/// The number of bytes that divides every object's address and size.
pub const OBJECT_ALIGNMENT: u32 = 1 << REFERENCE_SHIFT;
/// A reference that is shifted left by so many bits is its object's address.
pub const REFERENCE_SHIFT: u32 = 3;
/// Every object lies below this address.
pub const REFERENCE_REACH: u64 = 1 << (u32::BITS + REFERENCE_SHIFT);

/// Nothing is ever mapped below this address, so an access at a smaller offset from null faults.
pub const NULL_GUARD_SIZE: u32 = 4096;

/// The address of the card table, which has one byte for each card below [`REFERENCE_REACH`].
pub const CARD_TABLE: u32 = 0x0100_0000;
/// The base 2 logarithm of a card's size in bytes.
pub const CARD_SHIFT: u32 = 9;
/// What storing a reference writes to the card of the address that was stored to.
pub const CARD_DIRTY: u8 = 1;

/// The bytes of frame that a method may use below the thread's `stack_limit` without saying so.
pub const STACK_SLACK: u32 = 2048;

/// Marks an offset of `Unsafe` whose low half is the address of a static field. The JDK wants the
/// base of such a field to be its `Class`, which does not hold it.
pub const STATIC_OFFSET: i64 = 1 << 62;

/// The start of every object.
#[repr(C)]
#[derive(Debug)]
pub struct ObjectHeader {
    /// The address of its [`ClassRecord`].
    pub class: u32,
    /// Zero if unlocked, a thread's `lock_id` if it holds the lock once, and else the runtime's.
    pub lock: u32,
}

/// The start of every array.
#[repr(C)]
#[derive(Debug)]
pub struct ArrayHeader {
    /// An array is an object.
    pub object: ObjectHeader,
    /// The number of elements.
    pub length: u32,
}

/// The offset of an array's first element.
#[inline]
pub fn array_data(element: Storage) -> u32 {
    // The compiler cannot tell that each size is a power of two, and would divide.
    let mask = element.size() - 1;
    (size_of::<ArrayHeader>() as u32 + mask) & !mask
}

/// How many levels of the hierarchy a [`ClassRecord`] lists inline.
pub const DISPLAY_DEPTH: u32 = 8;
/// An unused entry of a display or a dispatch cache. It equals no record and no unfilled slot.
pub const VACANT: u32 = 1;

/// A loaded class. It is followed by its vtable, and that by its static fields.
#[repr(C)]
#[derive(Debug)]
pub struct ClassRecord {
    /// The `java.lang.Class`, or zero until one is needed.
    pub mirror: u32,
    /// The address of the class's [`DispatchCache`].
    pub dispatch_cache: u32,
    /// For an array of references, the record of its element class.
    pub component: u32,
    /// For an array of references, where a class record holds `component` if its instances may be
    /// stored. A mismatch there proves nothing. For any other array, the size of an element.
    pub component_offset: u32,
    /// The class's ancestors by depth, from `Object` down to itself, then [`VACANT`].
    pub display: [u32; DISPLAY_DEPTH as usize],
    /// The last element class without a place in `display` that this class was stored as.
    pub last_stored_as: u32,
    /// Where `Object`'s constructor writes this record's address in an instance. That is a word of
    /// its own if the class has a finalizer, and otherwise zero, where the address is already.
    pub constructed_offset: u32,
    /// The address of all else that the runtime knows of the class.
    pub details: u32,
}

/// The offset in a class record of the method record's address for a vtable index.
pub fn vtable_entry(index: u32) -> u32 {
    size_of::<ClassRecord>() as u32 + 4 * index
}

/// The offset in a class record of the entry for ancestors at `depth`, if it has one.
pub fn display_entry(depth: u32) -> Option<u32> {
    (depth < DISPLAY_DEPTH).then(|| offset_of!(ClassRecord, display) as u32 + 4 * depth)
}

/// A method, as a call needs it.
#[repr(C)]
#[derive(Debug)]
pub struct MethodRecord {
    /// The address of its compiled code, or of a stub that finds the record in the thread's `callee`.
    pub entry: u32,
}

/// Eight bytes that the runtime fills on first use; [`Slot`](crate::Slot) says with what.
///
/// All start as zeros but those of methods, where `value` is the address of the linking stub and
/// `state` that of the slot.
#[repr(C, align(8))]
#[derive(Debug)]
#[expect(missing_docs, reason = "their meaning depends on the slot")]
pub struct SlotRecord {
    pub value: u32,
    pub state: u32,
}

/// The number of entries in a [`DispatchCache`].
pub const DISPATCH_ENTRIES: u32 = 64;

/// A class's answers to the questions that neither its vtable nor its display can answer.
///
/// An entry's low half is a key or [`VACANT`], and its high half the answer: a method record for a
/// method slot's key, and 1 or 0 for a class record that it is or is not a subtype of. The runtime
/// writes an entry in one store.
#[repr(C)]
#[derive(Debug)]
pub struct DispatchCache {
    /// Compiled code looks at only the one that a question's index names.
    pub entries: [u64; DISPATCH_ENTRIES as usize],
    /// The runtime's own, for the answers whose entry is taken. It starts as zero.
    pub overflow: u32,
}

/// Where a dispatch cache keeps the callee for a call that names this method. The class counts too,
/// since calls through two interfaces have two keys even where they mean one method.
pub fn method_cache_index(method: MethodRef<'_>) -> u32 {
    cache_index(method.class.bytes().iter().chain(method.name.0).chain(method.ty.text().0))
}

/// Where a dispatch cache keeps whether its class is a subtype of this one.
pub fn class_cache_index(class: ClassName<'_>) -> u32 {
    cache_index(class.bytes().iter())
}

/// FNV-1a. Stored code depends on it, so it cannot be left to a library that may change.
fn cache_index<'a>(bytes: impl Iterator<Item = &'a u8>) -> u32 {
    // With the usual one, an iterator's `hasNext` and `next` would share an entry.
    const BASIS: u32 = 2;
    let hash = bytes.fold(BASIS, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash >> 16) % DISPATCH_ENTRIES
}

/// A thread, whose address all compiled code has at hand.
#[repr(C)]
#[derive(Debug)]
pub struct ThreadRecord {
    /// A method that starts with its stack pointer at or below this goes to `enter_stub`. The
    /// runtime sets it to all ones to stop the thread at its next call.
    pub stack_limit: u64,
    /// The address of the stub that throws `StackOverflowError` or serves `requests` on entry.
    pub enter_stub: u64,
    /// The next free byte of the thread's zeroed allocation buffer.
    pub allocation_top: u64,
    /// The end of that buffer.
    pub allocation_end: u64,
    /// Not zero while the runtime wants the thread at a safepoint.
    pub requests: u32,
    /// The method record of the indirect call being made.
    pub callee: u32,
    /// The exception on its way to a handler, and a root for the collector.
    pub exception: u32,
    /// The answer of a [`Preserving`](crate::Convention::Preserving) helper.
    pub result: u32,
    /// The lock word of an object that this thread holds once. Never zero.
    pub lock_id: u32,
    /// Its `java.lang.Thread`, and a root for the collector.
    pub object: u32,
    /// Each [`Helper`]'s address.
    pub helpers: [u64; Helper::ALL.len()],
}

/// The offset in a thread of a helper's address.
pub fn helper_entry(helper: Helper) -> u32 {
    offset_of!(ThreadRecord, helpers) as u32 + 8 * helper as u32
}

/// What code adds to its [counter](crate::Slot::Counter), which so comes round after 65,536 times.
/// By then it has run for about as long as the JIT will take.
pub const COUNT_STEP: u32 = 1 << 16;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_interfaces_and_methods_of_one_object_share_no_entry() {
        let groups: [&[&str]; 6] = [
            &[
                "java/util/Iterator",
                "java/util/Iterator.hasNext()Z",
                "java/util/Iterator.next()Ljava/lang/Object;",
                "java/util/Iterator.remove()V",
            ],
            &[
                "java/util/List",
                "java/util/Collection",
                "java/lang/Iterable",
                "java/util/List.size()I",
                "java/util/List.get(I)Ljava/lang/Object;",
                "java/util/List.add(Ljava/lang/Object;)Z",
                "java/util/List.isEmpty()Z",
                "java/util/List.iterator()Ljava/util/Iterator;",
                "java/util/Collection.size()I",
                "java/util/Collection.iterator()Ljava/util/Iterator;",
                "java/lang/Iterable.iterator()Ljava/util/Iterator;",
            ],
            &[
                "java/util/Set",
                "java/util/Collection",
                "java/util/Set.size()I",
                "java/util/Set.add(Ljava/lang/Object;)Z",
                "java/util/Set.contains(Ljava/lang/Object;)Z",
                "java/util/Set.iterator()Ljava/util/Iterator;",
            ],
            &[
                "java/util/Map",
                "java/util/Map.get(Ljava/lang/Object;)Ljava/lang/Object;",
                "java/util/Map.put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
                "java/util/Map.containsKey(Ljava/lang/Object;)Z",
                "java/util/Map.remove(Ljava/lang/Object;)Ljava/lang/Object;",
                "java/util/Map.size()I",
                "java/util/Map.entrySet()Ljava/util/Set;",
            ],
            &[
                "java/util/Map$Entry",
                "java/util/Map$Entry.getKey()Ljava/lang/Object;",
                "java/util/Map$Entry.getValue()Ljava/lang/Object;",
            ],
            &[
                "java/lang/CharSequence",
                "java/lang/Comparable",
                "java/lang/CharSequence.length()I",
                "java/lang/CharSequence.charAt(I)C",
                "java/lang/Comparable.compareTo(Ljava/lang/Object;)I",
            ],
        ];
        for group in groups {
            let index = |text: &&str| cache_index(text.replace('.', "").as_bytes().iter());
            let indexes = std::collections::BTreeSet::from_iter(group.iter().map(index));
            assert_eq!(indexes.len(), group.len(), "{group:?}");
        }
    }

    /// `tests/runtime/intrinsics/Collisions.java` tests nothing unless they do.
    #[test]
    fn the_names_that_are_meant_to_collide_do() {
        let names = ["I100", "I156", "I174", "I100m218()I", "I100m631()I"];
        let indexes = names.map(|name| cache_index(format!("Collisions${name}").as_bytes().iter()));
        assert_eq!(indexes, [indexes[0]; 5]);
    }
}
