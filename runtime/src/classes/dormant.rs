//! The classes of a boot image. Compiled code needs only their records, so what Rust knows of one is
//! made again from the JDK's files when Rust first asks, which for most is never.
//!
//! Waking a class is no safepoint, and takes no lock that the collector or a loader holds.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::class::{Origin, PRIMITIVE_LETTERS, Sort};
use super::record::Blueprint;
use super::{Module, jdk_image};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::config::BASE;
use crate::ground::state;
use crate::memory::{Reader, SHAPES, Writer};

const UNCHANGED: &str = "the JDK is the one that the boot image was made of";

/// A class as it was stored, and once it is awake.
type Sleeper = (Dormant, OnceLock<Class>);

state! {
    /// By their indexes in [`SHAPES`].
    stored: OnceLock<Box<[Sleeper]>> = OnceLock::new(),
}

#[derive(Serialize, Deserialize)]
struct Dormant {
    name: &'static [u8],
    record: RecordAddress,
    method_records: RecordAddress,
    is_initialized: bool,
    /// The descriptor of a primitive type.
    letter: Option<u8>,
    component: Option<RecordAddress>,
    lambda_host: Option<RecordAddress>,
    array: Option<RecordAddress>,
}

impl Dormant {
    fn of(class: Class) -> Self {
        let mut primitives =
            PRIMITIVE_LETTERS.into_iter().zip(CLASSES.class.primitives.get().into_iter().flatten());
        Self {
            name: class.name().bytes(),
            record: class.record(),
            method_records: class.0.method_records,
            is_initialized: class.is_initialized(),
            letter: primitives.find(|row| *row.1 == class).map(|row| row.0),
            component: class.component().map(Class::record),
            lambda_host: class.0.origin.lambda_host.map(Class::record),
            array: class.existing_array().map(Class::record),
        }
    }

    fn blueprint(&self) -> Blueprint {
        let find = |name: ClassName<'_>| Loader::boot().find_loaded(name).expect(UNCHANGED);
        if let Some(letter) = self.letter {
            return Blueprint::of_primitive(letter);
        }
        if let Some(component) = self.component.map(Class::of_record) {
            let load = |name| Ok::<_, Infallible>(find(name));
            let Ok(blueprint) = Blueprint::of_array(self.name.into(), component, load);
            return blueprint;
        }
        let (name, module) = (ClassName(Mutf8(self.name)), Module::base());
        let (parsed, origin) = match self.lambda_host.map(Class::of_record) {
            Some(host) => {
                let file = host.linked().class();
                let index = file.hidden_class_index(name).expect(UNCHANGED);
                (Arc::clone(&file.hidden_classes()[index]), host.origin_of_lambdas())
            }
            None => {
                let parsed = jdk_image().class(BASE, name).ok().flatten().expect(UNCHANGED);
                (parsed.into(), Origin { image: module.image(), ..Origin::default() })
            }
        };
        let supertypes = (parsed.superclass().map(find), parsed.interfaces().map(find).collect());
        Blueprint::of_declared(self.name.into(), parsed, module, supertypes, origin)
            .expect(UNCHANGED)
    }
}

/// Whether all that there is to know of a class would come back when it is woken.
pub(super) fn can_wake(class: Class) -> bool {
    let Origin { protection_domain, is_hidden, lambda_host, image, .. } = class.0.origin;
    class.module() == Module::base()
        && (image.is_some() || class.0.sort != Sort::Declared)
        && is_hidden == lambda_host.is_some()
        && protection_domain.is_none()
        && class.0.lazy.signers.get().is_none()
        && class.0.initialization.is_pending_or_done()
}

/// The class with this index, if it is from the boot image.
#[cold]
pub(super) fn wake(index: u32) -> Option<Class> {
    let (dormant, awake) = CLASSES.dormant.stored.get()?.get(index as usize)?;
    Some(*awake.get_or_init(|| {
        let Dormant { record, method_records, is_initialized, array, .. } = *dormant;
        let class = dormant.blueprint().describe(record, method_records, is_initialized);
        if array.is_some() {
            class.0.lazy.array.get_or_init(|| array);
        }
        SHAPES.fill(index, class.listed_shape());
        class
    }))
}

/// A lambda class, if it is from the boot image.
pub(super) fn lambda_class(host: Class, name: ClassName<'_>) -> Option<Class> {
    let mut stored =
        CLASSES.dormant.stored.get().filter(|_| host.module() == Module::base())?.iter();
    let is_meant = |it: &Dormant| it.lambda_host == Some(host.record()) && it.name == name.bytes();
    stored.find(|(it, _)| is_meant(it)).map(|(it, _)| Class::of_record(it.record))
}

pub(super) fn store(out: &mut Writer) {
    out.list(Class::all().map(Dormant::of));
    for letter in PRIMITIVE_LETTERS {
        out.put(&Class::primitive(Storage::from_letter(letter)).record());
    }
}

pub(super) fn restore(input: &mut Reader) {
    let stored = CLASSES
        .dormant
        .stored
        .get_or_init(|| input.list().map(|it| (it, OnceLock::new())).collect());
    SHAPES.set_aside(stored.len() as u32);
    CLASSES
        .class
        .primitives
        .get_or_init(|| PRIMITIVE_LETTERS.map(|_| Class::of_record(input.get())));
}
