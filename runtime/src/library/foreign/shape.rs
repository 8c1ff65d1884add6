//! Reads the JDK's description of a call.

use oatmill_compiler::jit::foreign::{Place, Shape};

use crate::library::jdk::foreign::*;
use crate::library::prelude::*;

/// `ty` is a `MethodType`, and the others are arrays of `VMStorage`.
pub(super) fn read(thread: &Thread, ty: Object, args: Object, results: Object) -> Shape {
    let kind = |mirror: Option<Object>| Some(Class::of_mirror(mirror?).storage()?.kind());
    let params = PARAMETER_TYPES.get(thread, ty).object().expect("a type has its parameters");
    let kinds = params.elements(thread).into_iter().filter_map(kind);
    let places = |storages: Object, registers| {
        storages.elements(thread).into_iter().map(move |it| place(thread, it, registers))
    };
    Shape {
        args: kinds.zip(places(args, ARG_REGISTERS)).collect(),
        results: places(results, RESULT_REGISTERS).collect(),
        result_kind: kind(RESULT_TYPE.get(thread, ty).object()),
    }
}

fn place(thread: &Thread, storage: Option<Object>, registers: &[u32]) -> Place {
    let Some(storage) = storage else { return Place::Offset };
    let [ty, size, index] = [&STORAGE_TYPE, &STORAGE_SIZE, &STORAGE_INDEX]
        .map(|field| field.get(thread, storage).int().cast_unsigned());
    match STORAGE_TYPES[ty as usize] {
        StorageType::Integer => (0..)
            .zip(registers)
            .find(|&(_, &register)| register == index)
            .map_or(OTHER_REGISTER, |(number, _)| Place::Integer(number)),
        StorageType::Vector => Place::Float(index),
        StorageType::Stack => Place::Stack { offset: index, size },
        StorageType::Placeholder => PLACEHOLDERS[index as usize],
    }
}
