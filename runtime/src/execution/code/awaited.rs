//! Fills the class slots of code that was compiled with a profile, as the classes appear.
//!
//! A guard compares a receiver's class with a slot, and loads nothing. If the class has no code in
//! the guard's file, and that never names it otherwise, the guard would fail for ever.

use std::collections::BTreeMap;
use std::sync::Mutex;

use oatmill_model::Slot;
use oatmill_oat::SlotKind;

use super::Image;
use super::slots::SlotAddress;
use super::slots::{VALUE, fill};
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::state;

/// By a class's name, the empty slots for it, each with the loader that gives it its meaning.
type Awaited = BTreeMap<&'static [u8], Vec<(SlotAddress, Loader)>>;

state! {
    awaited: Mutex<Awaited> = Mutex::new(BTreeMap::new()),
}

/// Must be told of each file before any class is defined with it.
pub(super) fn note_image(image: &Image) {
    let Image { file, loader, .. } = *image;
    let Some(loader) = loader.filter(|_| file.header().options.has_profile) else { return };
    let mut awaited = EXECUTION.code.awaited.awaited.lock().unwrap();
    for index in file.slots(SlotKind::Class) {
        let Ok(Slot::Class { name, referrer: None }) = file.slot(index) else { continue };
        if image.holds(name) {
            continue;
        }
        let slot = image.slot_address(index);
        match Loader::boot().record_of(name).or_else(|| loader.record_of(name)) {
            Some(record) => slot.set(VALUE, record.bits()),
            None => awaited.entry(name.bytes()).or_default().push((slot, loader)),
        }
    }
}

/// Must be told of each new class that its name will lead to.
pub(crate) fn note_class(class: Class) {
    let mut awaited = EXECUTION.code.awaited.awaited.lock().unwrap();
    let Some(slots) = awaited.get_mut(class.name().bytes()) else { return };
    let is_meant =
        |it: &mut (SlotAddress, Loader)| [Loader::boot(), it.1].contains(&class.loader());
    for (slot, _) in slots.extract_if(.., is_meant) {
        if slot.get(VALUE) == 0 {
            fill(slot, VALUE, class.record().bits());
        }
    }
}
