//! `System.arraycopy`, with HotSpot's messages.

use super::{Native, natives};
use crate::execution::code::copy::copy;
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/System" {
        "arraycopy" => arraycopy,
    }
};

/// Nothing reaches a safepoint but an exception, whose message is complete by then.
fn arraycopy(
    thread: &Thread,
    source: Object,
    source_index: i32,
    target: Object,
    target_index: i32,
    length: i32,
) -> Result<()> {
    let (from, to) = (source.class(), target.class());
    let Some(storage) = from.element().filter(|&storage| Some(storage) == to.element()) else {
        return Err(throw_store(thread, describe_mismatch(from, to)));
    };
    let ends = [(source_index, source.length()), (target_index, target.length())];
    let fits = |(index, size): (i32, u32)| index >= 0 && index as u32 + length as u32 <= size;
    if length < 0 || !ends.into_iter().all(fits) {
        return Err(throw_bounds(thread, storage, ends, length));
    }

    let length = length as u32;
    let count = thread.without_safepoint(|_, proof| {
        let source = (source.raw(proof), source_index as u32);
        let count = if from == to || from.is_subtype_of(to) {
            length
        } else {
            storable(source, length, to)
        };
        // SAFETY: both have this storage, and the target can hold so many of the elements.
        unsafe { copy(source, (target.raw(proof), target_index as u32), count) };
        count
    });
    if count < length { Err(throw_store(thread, describe_element(from, to))) } else { Ok(()) }
}

fn component(array: Class) -> Class {
    array.component().expect("it is an array")
}

/// How many of the elements from `first` on an array of this class can hold, up to one that it cannot.
fn storable((source, first): (RawRef<'_>, u32), length: u32, array: Class) -> u32 {
    let bound = component(array);
    let is_refused = |&index: &u32| {
        source.element(first + index).reference().is_some_and(|it| !it.class().is_subtype_of(bound))
    };
    (0..length).find(is_refused).unwrap_or(length)
}

fn array_name(element: Storage) -> &'static str {
    if element == Storage::Ref { "object array" } else { element.name() }
}

#[cold]
fn describe_mismatch(from: Class, to: Class) -> String {
    match (from.element().map(array_name), to.element().map(array_name)) {
        (None, _) => format!("source type {} is not an array", from.java_name()),
        (_, None) => format!("destination type {} is not an array", to.java_name()),
        (Some(from), Some(to)) => format!("type mismatch: can not copy {from}[] into {to}[]"),
    }
}

#[cold]
fn describe_element(from: Class, to: Class) -> String {
    let (from, to) = (component(from), component(to));
    let (from_name, to_name) = (from.java_name(), to.java_name());
    if to.is_subtype_of(from) {
        format!(
            "element type mismatch: can not cast one of the elements of {from_name}[] \
             to the type of the destination array, {to_name}"
        )
    } else {
        format!("type mismatch: can not copy {from_name}[] into {to_name}[]")
    }
}

#[cold]
fn throw_store(thread: &Thread, fault: String) -> Thrown {
    Exception::ARRAY_STORE.throw(thread, format_args!("arraycopy: {fault}"))
}

/// `ends` has the index into, and the length of, the source and then the destination.
#[cold]
fn throw_bounds(thread: &Thread, element: Storage, ends: [(i32, u32); 2], length: i32) -> Thrown {
    let array = array_name(element);
    let mut ends = ["source", "destination"].into_iter().zip(ends);
    let negative = ends.clone().find(|(_, (index, _))| *index < 0);
    let fault = match negative {
        Some((end, (index, size))) => {
            format!("{end} index {index} out of bounds for {array}[{size}]")
        }
        None if length < 0 => format!("length {length} is negative"),
        None => ends
            .find_map(|(end, (index, size))| {
                let last = index as u32 + length as u32;
                (last > size)
                    .then(|| format!("last {end} index {last} out of bounds for {array}[{size}]"))
            })
            .expect("one end is out of bounds"),
    };
    Exception::ARRAY_INDEX.throw(thread, format_args!("arraycopy: {fault}"))
}
