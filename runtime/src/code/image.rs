//! An `.oat` file in memory. Each is mapped when the first of its classes is defined.

use std::io;
use std::mem::offset_of;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use oatmill_model::layout::SlotRecord;
use oatmill_model::{MethodRef, Slot};
use oatmill_oat::{OatFile, SlotKind};

use super::machine;
use super::serve::Entry;
use crate::config::{CompiledCode, config};
use crate::prelude::*;
use crate::{heap, memory};

/// Images start at multiples of this, so that an address leads to its image in one step.
const GRANULE_SHIFT: u32 = 20;
const GRANULES: usize = (memory::IMAGES.end >> GRANULE_SHIFT) as usize;
const INTACT: &str = "the launcher checked the file";

static BY_GRANULE: [OnceLock<&Image>; GRANULES] = [const { OnceLock::new() }; GRANULES];

struct Mapped {
    /// Where the next image goes.
    free: u32,
    /// What came of each file that has been asked for, by its index in the configuration.
    images: Vec<(usize, Option<&'static Image>)>,
}

#[derive(Debug)]
pub(crate) struct Image {
    pub(super) base: Address,
    pub(super) file: &'static OatFile,
    /// The loader of its classes, and so the one that gives the names in its slots their meaning.
    pub(super) loader: Loader,
    /// The record of each method that has been seen in a frame.
    records: Box<[AtomicU32]>,
    /// The same for the methods that were inlined.
    inlined_records: Box<[AtomicU32]>,
}

fn vacant_records(count: usize) -> Box<[AtomicU32]> {
    // SAFETY: zero is a value of the atomic. Untouched pages of the allocation cost nothing.
    unsafe { Box::new_zeroed_slice(count).assume_init() }
}

/// The method whose record is `known`, or else the one that is found, which is then noted there.
fn remembered(known: &AtomicU32, find: impl FnOnce() -> Option<Method>) -> Option<Method> {
    match known.load(Ordering::Acquire) {
        0 => find().inspect(|method| known.store(method.record().0, Ordering::Release)),
        record => Some(Method::of_record(Address(record))),
    }
}

impl Image {
    /// The code of a module of the JDK, for the loader that defines its classes.
    pub(crate) fn of_module(name: &str, loader: Loader) -> Option<&'static Self> {
        Self::find(loader, |code| matches!(code, CompiledCode::Module(module, _) if module == name))
    }

    /// The code of the class path, for the one loader that defines exactly its classes.
    pub(crate) fn of_class_path(loader: Loader) -> Option<&'static Self> {
        Self::find(loader, |code| matches!(code, CompiledCode::ClassPath(_)))
    }

    /// The first loader to ask for a file gets it.
    fn find(loader: Loader, is_meant: impl Fn(&CompiledCode) -> bool) -> Option<&'static Self> {
        static MAPPED: Mutex<Mapped> =
            Mutex::new(Mapped { free: memory::IMAGES.start, images: Vec::new() });
        let index = config().compiled.iter().position(is_meant)?;
        let Mapped { free, images } = &mut *MAPPED.lock().unwrap();
        let image = images
            .iter()
            .find(|(known, _)| *known == index)
            .map(|&(_, image)| image)
            .unwrap_or_else(|| {
                let (CompiledCode::Module(_, file) | CompiledCode::ClassPath(file)) =
                    &config().compiled[index];
                let mapped = Self::map(file, loader, free);
                let image = mapped
                    .inspect_err(|error| {
                        eprintln!(
                            "warning: interpreting, since compiled code cannot be mapped: {error}"
                        )
                    })
                    .ok();
                images.push((index, image));
                image
            });
        image.filter(|image| image.loader == loader)
    }

    fn map(file: &'static OatFile, loader: Loader, free: &mut u32) -> io::Result<&'static Self> {
        let (base, size) = (
            Address(*free),
            file.segments().map(|segment| segment.address + segment.size).max().unwrap_or(0),
        );
        let end = base
            .0
            .checked_add(size)
            .filter(|&end| end <= memory::IMAGES.end)
            .ok_or(io::ErrorKind::OutOfMemory)?;
        *free = end.next_multiple_of(1 << GRANULE_SHIFT);
        memory::reserve(base.0..*free)?;
        // The slots start as zeros, and tables are read through the file's own mapping.
        for segment in file.segments().filter(|segment| segment.is_executable) {
            let (start, size) = (base.plus(segment.address).pointer(), segment.bytes.len());
            let (protection, flags) =
                (libc::PROT_READ | libc::PROT_EXEC, libc::MAP_PRIVATE | libc::MAP_FIXED);
            // SAFETY: it replaces only a part of what was just reserved.
            if unsafe {
                libc::mmap(
                    start,
                    size,
                    protection,
                    flags,
                    file.as_fd().as_raw_fd(),
                    segment.file_offset as i64,
                )
            } != start
            {
                return Err(io::Error::last_os_error());
            }
        }

        for index in file.slots(SlotKind::Method).chain(file.slots(SlotKind::Dynamic)) {
            let slot = base.plus(file.slot_address(index));
            slot.set(offset_of!(SlotRecord, value) as u32, machine::stub(Entry::Link));
            slot.set(offset_of!(SlotRecord, state) as u32, slot);
        }
        // A string slot's `state` stays zero, and so passes for a null root.
        let strings = file.slots(SlotKind::String);
        heap::add_roots(base.plus(file.slot_address(strings.start)), 2 * strings.len() as u32);

        let records = vacant_records(file.methods().len());
        let inlined_records = vacant_records(file.inlined_method_count() as usize);
        let image = &*Box::leak(Box::new(Self { base, file, loader, records, inlined_records }));
        for granule in
            &BY_GRANULE[(base.0 >> GRANULE_SHIFT) as usize..(*free >> GRANULE_SHIFT) as usize]
        {
            granule.set(image).expect("images do not overlap");
        }
        Ok(image)
    }

    /// A signal handler may ask.
    #[inline]
    pub(super) fn containing(address: u64) -> Option<&'static Self> {
        BY_GRANULE.get((address >> GRANULE_SHIFT) as usize)?.get().copied()
    }

    /// Whether a class of this name was compiled into it.
    pub(crate) fn holds(&self, name: ClassName<'_>) -> bool {
        self.file.class(name).is_some()
    }

    /// What it has for the class of this name.
    pub(crate) fn class(&self, name: ClassName<'_>) -> Option<oatmill_oat::Class<'static>> {
        self.file.class(name)
    }

    /// Must be told of each class that is defined with it, before any of the class's code runs.
    pub(crate) fn attach(&self, class: Class) {
        if let Some(entry) = class.compiled() {
            self.own_slot(entry).set(offset_of!(SlotRecord, value) as u32, class.record());
        }
    }

    pub(super) fn attached(&self, class: oatmill_oat::Class<'_>) -> Class {
        Class::of_record(self.own_slot(class).get(offset_of!(SlotRecord, value) as u32))
    }

    fn own_slot(&self, class: oatmill_oat::Class<'_>) -> Address {
        self.base.plus(self.file.slot_address(class.slot().expect(INTACT)))
    }

    /// The code of a method of a class that was defined with it.
    pub(crate) fn entry(&self, class: Class, method: MethodRef<'_>) -> Option<Address> {
        Some(self.base.plus(class.compiled()?.method(method.name, method.ty)?.address()))
    }

    /// The image that holds a slot, and what the slot stands for.
    pub(super) fn slot(address: Address) -> (&'static Self, Slot<'static>) {
        let image = Self::containing(address.0.into()).expect("a slot lies in an image");
        let index = image.file.slot_at(address.0 - image.base.0).expect("a slot starts here");
        (image, image.file.slot(index).expect(INTACT))
    }

    /// The method that has this code, which is running.
    pub(super) fn method(&self, compiled: oatmill_oat::Method<'_>) -> Method {
        let find = || {
            let MethodRef { name, ty, .. } = compiled.reference().expect(INTACT);
            self.attached(compiled.class()).find_method(name, ty)
        };
        remembered(&self.records[compiled.index() as usize], find)
            .expect("a class has the methods that were compiled for it")
    }

    /// One of the methods that were inlined into its code, if that one's class has been defined.
    pub(super) fn inlined_method(&self, index: u32) -> Option<Method> {
        remembered(&self.inlined_records[index as usize], || {
            let MethodRef { class, name, ty } = self.file.inlined_method(index).expect(INTACT);
            self.loader.find_running(class)?.find_method(name, ty)
        })
    }
}
