//! Where compiled code comes from: a file or the JIT. Nothing else tells the two apart.

use std::ops::Range;

use oatmill_model::{MethodRef, Slot};
use oatmill_oat::{Frame, MethodTables, Resumption, Resumptions, Roots, SiteKind};

use super::slots::SlotAddress;
use super::{Image, Installed, Stop};
use crate::classes::StoredCode;
use crate::execution::prelude::*;
use crate::execution::stack::{JavaFrame, Running};
use crate::memory;

/// Code and its slots, in which each name has one meaning.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    File(&'static Image),
    Jit(&'static Installed),
}

/// A site as its method's tables have it.
pub(super) struct FoundSite {
    /// That of its method's code.
    pub(super) start: CodeAddress,
    pub(super) shape: Frame,
    pub(super) handler: Option<CodeAddress>,
    pub(super) roots: Roots<'static>,
    site: oatmill_oat::Site,
    tables: MethodTables<'static>,
    method: Owner,
}

enum Owner {
    File(&'static Image, oatmill_oat::Method<'static>),
    Jit(&'static Installed),
}

/// A signal handler may ask.
#[inline]
pub(super) fn is_compiled_code(pc: u64) -> bool {
    let code = memory::JIT_CODE;
    Image::containing(pc).is_some() || (code.start.into()..code.end.into()).contains(&pc)
}

impl Unit {
    /// The unit that holds a slot, and what the slot stands for.
    pub(super) fn slot(slot: SlotAddress) -> (Self, Slot<'static>) {
        let address = slot.address();
        match Image::containing(address.0.into()) {
            Some(image) => (Self::File(image), image.slot(address)),
            None => {
                let (installed, slot) = Installed::slot(address);
                (Self::Jit(installed), slot)
            }
        }
    }

    /// Where its code and its literals lie.
    pub(super) fn code(self) -> Range<u32> {
        match self {
            Self::File(image) => image.text(),
            Self::Jit(installed) => installed.code(),
        }
    }

    /// The class of a name that the compiler has bound.
    pub(super) fn load_bound(self, thread: &Thread, name: ClassName<'_>) -> Result<Class> {
        match self {
            Self::File(image) => image.load_bound(thread, name),
            Self::Jit(installed) => installed.class_table.load(thread, name),
        }
    }

    /// One of the classes that its code was compiled from, and whose code is running.
    pub(super) fn running_class(self, name: ClassName<'_>) -> Class {
        let class = match self {
            Self::File(image) => image.referrer(name),
            Self::Jit(installed) => installed.class_table.class(name),
        };
        class.expect("the unit holds the class's code")
    }

    /// A method whose code is running, which may have been inlined. This is no safepoint.
    pub(super) fn running_method(self, method: MethodRef<'_>) -> Option<Method> {
        match self {
            Self::File(image) => {
                image.find_running(method.class)?.find_method(method.name, method.ty)
            }
            Self::Jit(installed) => installed.running_method(method),
        }
    }
}

impl FoundSite {
    pub(super) fn at(pc: Address, kind: SiteKind) -> Option<Self> {
        let (start, tables, method) = match Image::containing(pc.0.into()) {
            Some(image) => {
                let compiled = image.file.method_stopped_at(pc.0 - image.base.0, kind)?;
                let tables = compiled.tables().ok()?;
                (image.code_of(compiled), tables, Owner::File(image, compiled))
            }
            None => {
                let installed = Installed::containing(pc)?;
                (installed.entry(), installed.blob.tables(), Owner::Jit(installed))
            }
        };
        let (site, roots) = tables.find(pc.0 - start.bits(), kind)?;
        let found =
            Self { start, shape: tables.frame(), handler: None, roots, site, tables, method };
        Some(Self { handler: site.handler.map(|offset| found.code_at(offset)), ..found })
    }

    /// The code at an offset that the method's tables give.
    pub(super) fn code_at(&self, offset: u32) -> CodeAddress {
        // SAFETY: the compiler has put a handler or an exit there.
        unsafe { CodeAddress::from_bits(self.start.bits() + offset) }
    }

    /// That of a compiled frame.
    pub(super) fn of(stop: Stop) -> Self {
        Self::at(Address(stop.pc as u32), stop.kind).expect("compiled code stops only at sites")
    }

    pub(super) fn unit(&self) -> Unit {
        match self.method {
            Owner::File(image, _) => Unit::File(image),
            Owner::Jit(installed) => Unit::Jit(installed),
        }
    }

    /// What a frame there keeps from being unloaded. Only portable files serve classes that can be.
    pub(super) fn running(&self) -> Option<Running> {
        match self.method {
            Owner::File(image, compiled) => {
                image.is_portable().then(|| Running::Method(image.method(compiled)))
            }
            Owner::Jit(installed) => Some(Running::Jit(installed)),
        }
    }

    pub(super) fn is_resumable(&self) -> bool {
        self.tables.resumptions().is_some()
    }

    /// What the interpreter needs to take over here, in code that is resumable.
    pub(super) fn resumption(&self) -> Option<(Resumptions<'static>, Resumption)> {
        let all = self.tables.resumptions()?;
        let index = self.tables.sites().position(|(site, _)| site == self.site)?;
        Some((all, all.of_site(index as u32)?))
    }

    /// Its file and its method there, unless it is the JIT's.
    pub(super) fn stored(&self) -> Option<(&'static Image, oatmill_oat::Method<'static>)> {
        let Owner::File(image, compiled) = self.method else { return None };
        Some((image, compiled))
    }

    /// Stored code whose test has failed would most likely fail it again.
    pub(super) fn withdraw_stored_entry(&self) {
        if let Some((image, compiled)) = self.stored() {
            image.method(compiled).withdraw_entry(self.start);
        }
    }

    /// The methods that are running there: any inlined ones, innermost first, and then its own.
    pub(super) fn java_frames(&self) -> Box<[JavaFrame]> {
        // An inlined method's class is loaded, unless unverified code gave it a wrong receiver.
        let frame = |method: Option<Method>, offset| {
            Some(JavaFrame { method: method?, position: Some(offset) })
        };
        match self.method {
            Owner::File(image, compiled) => {
                let inlined = |index| {
                    Unit::File(image).running_method(image.file.inlined_method(index).ok()?)
                };
                let method = |index: Option<u32>| {
                    index.map_or_else(|| Some(image.method(compiled)), inlined)
                };
                let locations = self.tables.locations(self.site);
                locations.filter_map(|it| frame(method(it.inlined), it.offset)).collect()
            }
            Owner::Jit(installed) => (installed.blob.frames(self.site))
                .filter_map(|(method, offset)| frame(installed.running_method(method), offset))
                .collect(),
        }
    }

    /// The kinds of the arguments that its code is entered with.
    pub(super) fn arg_kinds(&self) -> &'static [Kind] {
        match self.method {
            Owner::File(image, compiled) => image.method(compiled).arg_kinds(),
            Owner::Jit(installed) => installed.arg_kinds(),
        }
    }
}
