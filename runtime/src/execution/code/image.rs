//! An `.oat` file in memory. Each is mapped when the first of its classes is defined.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, RwLock};
use std::{io, ptr};

use oatmill_classpath::Lambda;
use oatmill_model::{MethodRef, Slot};
use oatmill_oat::{OatFile, SlotKind};
use rustc_hash::FxHashSet;

use super::slots::SlotAddress;
use super::{counters, machine, slots, withdrawal};
use crate::classes::StoredCode;
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::execution::symbols;
use crate::ground::config::{BASE, config};
use crate::ground::console::{give_up, say};
use crate::ground::state;
use crate::memory;
use crate::memory::{Reader, Writer, heap};

/// Images start at multiples of this, so that an address leads to its image in one step.
const GRANULE_SHIFT: u32 = 17;
const GRANULES: usize = (memory::IMAGES.end >> GRANULE_SHIFT) as usize;
/// How often a pack is mapped, for loaders that define the same classes again.
const MAX_COPIES: usize = 8;
/// Packs leave so much room for the JDK's modules.
const ROOM_FOR_MODULES: u32 = 128 << 20;
const CODE_PROTECTION: i32 = libc::PROT_READ | libc::PROT_EXEC;
const INTACT: &str = "the launcher checked the file";

state! {
    by_granule: [OnceLock<&'static Image>; GRANULES] = [const { OnceLock::new() }; GRANULES],
    mapped: Mutex<Mapped> =
        Mutex::new(Mapped { free: memory::IMAGES.start, images: Vec::new(), packs: BTreeMap::new() }),
}

struct Mapped {
    /// Where the next image goes.
    free: u32,
    /// What came of each module that has been asked for, and of the class path, which has no name.
    images: Vec<(Option<String>, Option<&'static Image>)>,
    /// By the address of a file of portable code, its mappings.
    packs: BTreeMap<usize, Vec<Mapping>>,
}

/// One mapping of a pack, and whether each of its classes is taken.
type Mapping = (&'static Image, Box<[bool]>);

#[derive(Debug)]
pub(crate) struct Image {
    pub(super) base: Address,
    pub(super) file: &'static OatFile,
    /// The loader of its classes, and so the one that gives the names in its slots their meaning.
    /// Portable code has none, since each of its slots belongs to one class.
    pub(super) loader: Option<Loader>,
    /// The record of each method that has been seen in a frame.
    records: Box<[AtomicU32]>,
    /// The indexes of some classes that slots have named, placed by the addresses of their names.
    referrers: [AtomicU32; 128],
    is_withdrawn: AtomicBool,
    /// The indexes of the methods whose code is not to be given out.
    closed: RwLock<FxHashSet<u32>>,
}

impl Image {
    /// The code of the class path, for the one loader that defines exactly its classes.
    pub(crate) fn of_class_path(loader: Loader) -> Option<&'static Self> {
        Self::find(None, loader)
    }

    /// That of a module of the JDK, or else of the class path. The first loader to ask gets it.
    pub(crate) fn find(module: Option<&str>, loader: Loader) -> Option<&'static Self> {
        let Mapped { free, images, .. } = &mut *EXECUTION.code.image.mapped.lock().unwrap();
        let known = images.iter().find(|(name, _)| name.as_deref() == module).map(|it| it.1);
        let image = known.unwrap_or_else(|| {
            let image = Self::open(module, loader, free);
            images.push((module.map(String::from), image));
            image
        });
        image.filter(|image| image.loader == Some(loader))
    }

    /// Each that is not portable, with the name of any module that it is for.
    pub(crate) fn all() -> Vec<(Option<String>, &'static Self)> {
        let images = &EXECUTION.code.image.mapped.lock().unwrap().images;
        images.iter().filter_map(|(module, image)| Some((module.clone(), (*image)?))).collect()
    }

    /// A mapping of portable code in which no other class has had this entry. It stays taken when
    /// its class is unloaded, since its slots are filled.
    pub(super) fn claim(
        file: &'static OatFile,
        entry: oatmill_oat::Class<'_>,
    ) -> Option<&'static Self> {
        let Mapped { free, packs, .. } = &mut *EXECUTION.code.image.mapped.lock().unwrap();
        let (copies, index) =
            (packs.entry(ptr::from_ref(file).addr()).or_default(), entry.index() as usize);
        let has_room =
            u64::from(*free + ROOM_FOR_MODULES) + file.size() < memory::IMAGES.end.into();
        if copies.last().is_none_or(|(_, taken)| taken[index])
            && copies.len() < MAX_COPIES
            && has_room
        {
            let image = Self::map(file, None, free).ok()?;
            image.prepare_slots();
            copies.push((image, vec![false; file.classes().len()].into()));
        }
        let (image, taken) = copies.iter_mut().find(|(_, taken)| !taken[index])?;
        taken[index] = true;
        Some(image)
    }

    fn open(module: Option<&str>, loader: Loader, free: &mut u32) -> Option<&'static Self> {
        let from_store = || Some(&*Box::leak(config().store.as_ref()?.module(module?)?.into()));
        let file = config().code(module).or_else(from_store)?;
        let warn = |error: &io::Error| {
            say(format_args!(
                "warning: interpreting, since compiled code cannot be mapped: {error}"
            ));
        };
        Self::map(file, Some(loader), free)
            .inspect(|image| image.prepare_slots())
            .inspect_err(warn)
            .ok()
    }

    fn map(
        file: &'static OatFile,
        loader: Option<Loader>,
        free: &mut u32,
    ) -> io::Result<&'static Self> {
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
            let start = base.0 + segment.address;
            let range = start..start + segment.bytes.len() as u32;
            // A file system that is mounted `noexec` refuses the mapping.
            // SAFETY: the range has just been reserved.
            unsafe {
                memory::map_over(
                    range,
                    CODE_PROTECTION,
                    file,
                    file.start() + segment.file_offset as u64,
                )
                .or_else(|_| copy_code(Address(start), segment.bytes))?;
            }
        }
        // SAFETY: zero is a value of the atomic. Untouched pages of the allocation cost nothing.
        let records = unsafe { Box::new_zeroed_slice(file.methods().len()).assume_init() };
        let image = &*Box::leak(Box::new(Self {
            base,
            file,
            loader,
            records,
            referrers: [const { AtomicU32::new(0) }; _],
            is_withdrawn: AtomicBool::new(false),
            closed: RwLock::default(),
        }));
        for granule in &EXECUTION.code.image.by_granule
            [(base.0 >> GRANULE_SHIFT) as usize..(*free >> GRANULE_SHIFT) as usize]
        {
            granule.set(image).expect("images do not overlap");
        }
        symbols::note_file(file, base);
        Ok(image)
    }

    fn prepare_slots(&self) {
        let Self { base, file, .. } = self;
        for index in file.slots(SlotKind::Method).chain(file.slots(SlotKind::Dynamic)) {
            slots::point_at_linker(self.slot_address(index));
        }
        // A string slot's `state` stays zero, and so passes for a null root.
        let strings = file.slots(SlotKind::String);
        // SAFETY: both words of a string's slot are null or a reference.
        unsafe {
            heap::add_roots(base.plus(file.slot_address(strings.start)), 2 * strings.len() as u32)
        };
        if let Some(count) = counters::first_count() {
            let counters = file.slots(SlotKind::Counter).map(|index| self.slot_address(index));
            counters.for_each(|counter| counter.set(slots::VALUE, count));
        }
        super::awaited::note_image(self);
        super::closing::note_image(self);
    }

    /// Does for the classes so far what their first use would, so that a run from a boot image
    /// need not ask about them: points their methods at their code, and fills their own slots.
    pub(crate) fn link_ahead() {
        for class in Class::all() {
            let image = class.image().and_then(|code| <dyn Any>::downcast_ref::<Self>(code));
            let (Some(image), Some(compiled)) = (image, class.compiled()) else { continue };
            slots::note_readiness(image.own_slot(compiled), class);
            class.methods().filter(|it| it.declared().has_code()).for_each(|it| _ = it.body());
        }
    }

    /// Adds the slots of `java.base` to a boot image, if no other file has been mapped.
    pub(crate) fn store(out: &mut Writer) -> Option<()> {
        let [(_, Some(Self { base, file, .. }))] =
            EXECUTION.code.image.mapped.lock().unwrap().images[..]
        else {
            return None;
        };
        let [start, end] = [0, file.slot_count()].map(|index| base.0 + file.slot_address(index));
        out.memory(start - start % memory::PAGE_SIZE..end);
        Some(())
    }

    /// Maps `java.base`, with the slots of a boot image.
    pub(crate) fn restore(input: &mut Reader) -> io::Result<()> {
        let Mapped { free, images, .. } = &mut *EXECUTION.code.image.mapped.lock().unwrap();
        let file = config().code(Some(BASE)).expect("the file is in the image's key");
        images.push((Some(BASE.into()), Some(Self::map(file, Some(Loader::boot()), free)?)));
        input.memory().map(drop)
    }

    /// A signal handler may ask.
    #[inline]
    pub(super) fn containing(address: u64) -> Option<&'static Self> {
        EXECUTION.code.image.by_granule.get((address >> GRANULE_SHIFT) as usize)?.get().copied()
    }

    /// Whether a method's code starts there that can be closed to direct calls, and need not be
    /// reached through a record for the sake of its counters.
    pub(super) fn has_own_entry(entry: CodeAddress) -> bool {
        let image = Self::containing(entry.bits().into()).filter(|image| !image.is_portable());
        let method = image.and_then(|image| image.file.method_at(entry.bits() - image.base.0));
        method.is_some_and(|method| !method.shares_code())
    }

    pub(super) fn is_for_class_path(&self) -> bool {
        config().code(None).is_some_and(|file| ptr::eq(file, self.file))
    }

    pub(super) fn note_closed(&self, compiled: oatmill_oat::Method<'_>) {
        self.closed.write().unwrap().insert(compiled.index());
    }

    /// Every one that is mapped, portable ones too.
    pub(super) fn mapped() -> Vec<&'static Self> {
        let Mapped { images, packs, .. } = &*EXECUTION.code.image.mapped.lock().unwrap();
        let packs = packs.values().flatten().map(|mapping| mapping.0);
        images.iter().filter_map(|it| it.1).chain(packs).collect()
    }

    /// The class that has been defined with an entry of its file, if one has.
    pub(super) fn class_of(&self, class: oatmill_oat::Class<'_>) -> Option<Class> {
        let record = self.own_slot(class).get(slots::VALUE);
        // Portable code's slot may lead to a class that has been unloaded.
        (record != 0 && !self.is_portable()).then(|| self.attached(class))
    }

    /// Whether a class of this name was compiled into it.
    pub(crate) fn holds(&self, name: ClassName<'_>) -> bool {
        self.file.class(name).is_some()
    }

    /// The class of a name that the compiler has bound.
    pub(super) fn load_bound(&self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        let host = || self.find_running(Lambda::host_name(name).unwrap_or(name));
        let loader = self.loader.or_else(|| host().map(Class::loader));
        loader.unwrap_or_else(Loader::boot).load_bound(thread, name)
    }

    /// That of code which is running. This is no safepoint.
    pub(super) fn find_running(&self, name: ClassName<'_>) -> Option<Class> {
        match self.loader {
            Some(loader) => loader.find_running(name),
            None => self.file.class(name).map(|class| self.attached(class)),
        }
    }

    /// The class of running code. Most slots are linked right after another of the same class's.
    pub(super) fn referrer(&self, name: ClassName<'_>) -> Option<Class> {
        let place = &self.referrers[name.bytes().as_ptr().addr() % self.referrers.len()];
        let guess = Some(self.file.class_at(place.load(Ordering::Relaxed)));
        let guess = guess.filter(|class| class.name().is_ok_and(|it| it == name));
        let class = guess.or_else(|| self.file.class(name))?;
        place.store(class.index(), Ordering::Relaxed);
        Some(self.attached(class))
    }

    pub(super) fn attached(&self, class: oatmill_oat::Class<'_>) -> Class {
        // SAFETY: `attach` has put the record there.
        unsafe {
            Class::of_record(RecordAddress::from_bits(self.own_slot(class).get(slots::VALUE)))
        }
    }

    fn own_slot(&self, class: oatmill_oat::Class<'_>) -> SlotAddress {
        self.slot_address(class.slot().expect(INTACT))
    }

    pub(super) fn slot_address(&self, index: u32) -> SlotAddress {
        assert!(index < self.file.slot_count());
        // SAFETY: the file has that slot.
        unsafe { SlotAddress::new(self.base.plus(self.file.slot_address(index))) }
    }

    /// Where one of its methods starts.
    pub(super) fn code_of(&self, method: oatmill_oat::Method<'_>) -> CodeAddress {
        // SAFETY: the file is mapped at `base`.
        unsafe { CodeAddress::from_bits(self.base.0 + method.address()) }
    }

    /// Where all of its code lies.
    pub(super) fn text(&self) -> Range<u32> {
        let segment = self.file.segments().find(|segment| segment.is_executable).expect(INTACT);
        let start = self.base.0 + segment.address;
        start..start + segment.bytes.len() as u32
    }

    /// What one of its slots stands for.
    pub(super) fn slot(&self, address: Address) -> Slot<'static> {
        let index = self.file.slot_at(address.0 - self.base.0).expect("a slot starts here");
        self.file.slot(index).expect(INTACT)
    }

    /// The method that has this code, which is running.
    pub(super) fn method(&self, compiled: oatmill_oat::Method<'_>) -> Method {
        let known = &self.records[compiled.index() as usize];
        if known.load(Ordering::Acquire) == 0 {
            let class = self.attached(compiled.class());
            let MethodRef { name, ty, .. } = compiled.reference().expect(INTACT);
            let method = class
                .find_method(name, ty)
                .expect("a class has the methods that were compiled for it");
            known.store(method.record().bits(), Ordering::Release);
        }
        // SAFETY: it has been filled above.
        unsafe { Method::of_record(RecordAddress::from_bits(known.load(Ordering::Acquire))) }
    }
}

impl StoredCode for Image {
    fn class(&self, name: ClassName<'_>) -> Option<oatmill_oat::Class<'static>> {
        self.file.class(name)
    }

    fn attach(&self, class: Class) {
        if let Some(entry) = class.compiled() {
            self.own_slot(entry).set(slots::VALUE, class.record().bits());
            machine::publish();
        }
    }

    fn entry(&self, class: Class, method: MethodRef<'_>) -> Option<CodeAddress> {
        let compiled = class.compiled()?.method(method.name, method.ty)?;
        (!self.closed.read().unwrap().contains(&compiled.index())).then(|| self.code_of(compiled))
    }

    fn is_portable(&self) -> bool {
        self.loader.is_none()
    }

    fn withdraw(&self, thread: &Thread) {
        if self.is_withdrawn() {
            return;
        }
        thread.stop_the_world(|_| {
            if let Err(error) = withdrawal::plant_traps(self) {
                give_up(format_args!("stored code cannot be withdrawn: {error}"));
            }
            self.is_withdrawn.store(true, Ordering::Release);
        });
    }

    fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Acquire)
    }
}

/// Puts code at the start of a page that is reserved and unused.
///
/// # Safety
///
/// The memory there is reserved and unused.
unsafe fn copy_code(start: Address, code: &[u8]) -> io::Result<()> {
    // SAFETY: the caller vouches for it.
    unsafe { start.write_slice(code) };
    // On aarch64 the kernel makes the code visible.
    protect(start.0..start.0 + code.len() as u32, CODE_PROTECTION)
}

pub(super) fn protect(code: Range<u32>, protection: i32) -> io::Result<()> {
    // SAFETY: nothing else is in those pages, and no thread is running them.
    match unsafe { libc::mprotect(Address(code.start).pointer(), code.len(), protection) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Lets `write` change some code, in whose pages no thread is running. Having begun, it cannot go back.
pub(super) fn patch(code: Range<u32>, write: impl FnOnce()) -> io::Result<()> {
    let pages = code.start - code.start % memory::PAGE_SIZE..code.end;
    protect(pages.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
    write();
    if let Err(error) = protect(pages, CODE_PROTECTION) {
        give_up(format_args!("code that has been changed cannot be run: {error}"));
    }
    machine::publish_code(code);
    Ok(())
}
