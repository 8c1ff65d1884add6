//! The methods of loaded classes, and what runs when one is called.

use std::fmt;
use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use oatmill_classpath::AccessFlags;
use oatmill_classpath::link::LinkedMethod;
use oatmill_model::layout::{self, MethodRecord};
use oatmill_model::{FieldType, MethodRef, MethodType};

use super::jdk::loading::HIDDEN_METHOD;
use super::{UPCALLS, errors, library};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::Annex;
use crate::ground::state;
use crate::memory::{RECORDS, Reader, SideTable, Writer};

state! {
    switching: Mutex<()> = Mutex::new(()),
}

/// The methods that are not among those of any class.
static UNLISTED: SideTable<MethodData> = SideTable::new();

#[repr(C)]
struct Record {
    shared: MethodRecord,
    /// The record of its class or, below all records, its index in [`UNLISTED`].
    owner: u32,
}

/// The late entry of a method that is back with the interpreter.
const WITHDRAWN: u32 = 1;
/// That of one which an agent has replaced.
const REPLACED: u32 = 2;
const ENTRY: u32 = offset_of!(Record, shared.entry) as u32;
const OWNER: u32 = offset_of!(Record, owner) as u32;
pub(super) const RECORD_SIZE: u32 = size_of::<Record>() as u32;

handle! {
    /// A method of a loaded class, or an adapter.
    Method(MethodData)
}

pub(super) struct MethodData {
    record: RecordAddress,
    class: Class,
    declared: Option<oatmill_classpath::Method<'static>>,
    reference: MethodRef<'static>,
    flags: AccessFlags,
    arg_kinds: Box<[Kind]>,
    result_kind: Option<Kind>,
    vtable_index: Option<u32>,
    body: OnceLock<Body>,
    annex: Annex<Method>,
    /// The JIT's code for it, [`WITHDRAWN`], [`REPLACED`], or zero for what its `body` says.
    late_entry: AtomicU32,
    /// In a declared method that has been replaced, the record of its latest successor. In a
    /// successor, that of the declared one.
    relative: AtomicU32,
    is_successor: bool,
    jit_requests: AtomicU32,
    native_address: AtomicUsize,
    hiddenness: OnceLock<bool>,
    unimplemented: OnceLock<Option<Method>>,
}

/// What runs when a method is called.
#[derive(Clone, Copy)]
pub(crate) enum Body {
    Compiled(CodeAddress),
    Bytecode,
    Builtin(Builtin),
    Jni,
    Adapter(&'static dyn Adapter),
    /// An agent has redefined it. Vtables and reflection still have the method that was declared.
    Replaced(Method),
    /// An abstract method, or a conflict of default methods: calling it throws.
    Abstract,
}

/// A native's body over words.
pub(crate) type Builtin = unsafe fn(&Thread, &[u64]) -> Result<u64>;

/// The body of a method that no class declares, such as a linked call site. It has no frame.
pub(crate) trait Adapter: Sync + Threadless {
    /// # Safety
    ///
    /// The words suit the adapter's type, and no safepoint has come since they were taken.
    unsafe fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64>;

    /// The method that it would only call, if it can tell without throwing. `words` starts with so
    /// many of its arguments, which are all that are no floats. Any further one is added there.
    ///
    /// # Safety
    ///
    /// As for [`Self::call`].
    unsafe fn forward(&self, _words: &mut [u64], _count: usize) -> Option<RecordAddress> {
        None
    }

    /// What it would do, given those of its arguments that are known objects.
    fn foresee<'a>(
        &self,
        _args: &[Option<RawRef<'a>>],
        _: NoSafepoint<'a>,
    ) -> Option<Forecast<'a>> {
        None
    }

    /// How compiled code can find its callee by itself.
    fn route(&self) -> Option<oatmill_ir::Route> {
        None
    }
}

/// All that a call would do.
#[derive(Clone, Copy)]
pub(crate) enum Forecast<'a> {
    /// It returns a number with these bits.
    Number(u64),
    Object(Option<RawRef<'a>>),
    /// It returns the target of its receiver, which is a call site.
    Target,
    /// It makes an array of this class, whose length is its second argument.
    NewArray(Class),
    /// It returns its first argument.
    First,
    /// It calls this static method, with any further argument.
    Appends(Method, Option<RawRef<'a>>),
    /// It calls this very method, without its last argument.
    Calls(Method),
    /// The same, but the receiver selects the callee.
    Dispatches(Method),
}

/// Makes so many method records in a row, and returns the first.
pub(super) fn make_records(group: Group, owner: u32, count: u32) -> Option<RecordAddress> {
    let (first, bridge) = (group.allocate_record(count * RECORD_SIZE)?, library().bridge);
    for record in (0..count).map(|index| first.address().plus(index * RECORD_SIZE)) {
        // SAFETY: the record is new.
        unsafe {
            record.write(ENTRY, bridge);
            record.write(OWNER, owner);
        };
    }
    Some(first)
}

impl MethodData {
    fn new(class: Class, reference: MethodRef<'static>, flags: AccessFlags) -> Self {
        let receiver = (!flags.contains(AccessFlags::STATIC)).then_some(Kind::Ref);
        Self {
            record: RecordAddress::NULL,
            class,
            declared: None,
            reference,
            flags,
            arg_kinds: receiver
                .into_iter()
                .chain(reference.ty.params().map(FieldType::kind))
                .collect(),
            result_kind: reference.ty.result().map(FieldType::kind),
            vtable_index: None,
            body: OnceLock::new(),
            annex: Annex::new(),
            late_entry: AtomicU32::new(0),
            relative: AtomicU32::new(0),
            is_successor: false,
            jit_requests: AtomicU32::new(0),
            hiddenness: OnceLock::new(),
            native_address: AtomicUsize::new(0),
            unimplemented: OnceLock::new(),
        }
    }

    fn declared(class: Class, method: oatmill_classpath::Method<'static>) -> Self {
        let holder = class.linked();
        Self {
            record: class.method_record(method.index()),
            declared: Some(method),
            vtable_index: holder.vtable_index(LinkedMethod { holder, method }),
            ..Self::new(class, method.reference(), method.flags())
        }
    }

    fn into_unlisted(self, body: Body) -> Option<Method> {
        let record = make_records(self.class.group(), 0, 1)?;
        self.into_unlisted_at(record, body)
    }

    fn into_unlisted_at(self, record: RecordAddress, body: Body) -> Option<Method> {
        let data = self.class.group().keep(Self { record, body: body.into(), ..self });
        // SAFETY: the record is this method's.
        unsafe { data.record.address().write(OWNER, UNLISTED.push(data)?) };
        Some(Method(data))
    }
}

fn unlisted() -> impl Iterator<Item = &'static MethodData> {
    (0..UNLISTED.len()).filter_map(|index| UNLISTED.get(index))
}

pub(super) fn purge() {
    UNLISTED.retain(|method| !method.class.is_dying());
}

pub(super) fn has_adapters() -> bool {
    unlisted().any(|method| method.declared.is_none())
}

/// Adds to a boot image the methods that stand for [unimplemented](Method::unimplemented) ones.
pub(super) fn store(out: &mut Writer) {
    let original = |method: Method| method.class().method_record(method.declared().index());
    out.list(unlisted().map(|method| (method.record, original(Method(method)))));
}

pub(super) fn restore(input: &mut Reader) {
    for (record, original) in input.list() {
        let original = Method::of_record(original);
        let data = MethodData::declared(original.class(), original.declared());
        original.0.unimplemented.get_or_init(|| data.into_unlisted_at(record, Body::Abstract));
    }
}

impl Method {
    #[inline]
    pub(crate) fn of_record(record: RecordAddress) -> Self {
        // SAFETY: any word of a record may be read as a number.
        let owner: u32 = unsafe { record.address().read(OWNER) };
        if owner < RECORDS.start {
            return Self(UNLISTED.get(owner).expect("a method record"));
        }
        // SAFETY: see `Record::owner`.
        let class = Class::of_record(unsafe { RecordAddress::from_bits(owner) });
        class.method((record.bits() - class.0.method_records.bits()) / RECORD_SIZE)
    }

    /// A static method of this type on behalf of `host`.
    pub(crate) fn adapter(
        thread: &Thread,
        host: Class,
        ty: MethodType<'static>,
        body: &'static dyn Adapter,
    ) -> Result<Self> {
        Self::undeclared(thread, host, ty, Body::Adapter(body))
    }

    /// The same, with this code, which has no frame that a walk would see.
    pub(crate) fn stub(
        thread: &Thread,
        host: Class,
        ty: MethodType<'static>,
        entry: CodeAddress,
    ) -> Result<Self> {
        Self::undeclared(thread, host, ty, Body::Compiled(entry))
            .inspect(|it| it.direct_calls_to(entry))
    }

    fn undeclared(
        thread: &Thread,
        host: Class,
        ty: MethodType<'static>,
        body: Body,
    ) -> Result<Self> {
        let reference = MethodRef { class: host.name(), name: Mutf8::plain("<adapter>"), ty };
        let data = MethodData::new(host, reference, AccessFlags::STATIC | AccessFlags::SYNTHETIC);
        data.into_unlisted(body).ok_or_else(|| errors::throw_no_room(thread))
    }

    /// One that could take the place of this declared one, with the code of another file.
    pub(super) fn revised(self, method: oatmill_classpath::Method<'static>) -> Option<Self> {
        let data = MethodData {
            declared: Some(method),
            vtable_index: self.0.vtable_index,
            relative: self.record().bits().into(),
            is_successor: true,
            ..MethodData::new(self.class(), method.reference(), method.flags())
        };
        data.into_unlisted(Body::Bytecode)
    }

    /// One that an agent has added to a class, which does not list it.
    pub(super) fn helper(class: Class, method: oatmill_classpath::Method<'static>) -> Option<Self> {
        let data = MethodData::new(class, method.reference(), method.flags());
        MethodData { declared: Some(method), ..data }.into_unlisted(Body::Bytecode)
    }

    /// Has this [revised](Self::revised) method take that place, and returns the declared one. The
    /// world is stopped.
    pub(super) fn succeed(self) -> Self {
        let declared = self.original();
        for last in [declared.successor(), Some(declared)].into_iter().flatten() {
            last.direct_calls_to(library().bridge);
            last.0.late_entry.store(REPLACED, Ordering::SeqCst);
        }
        declared.0.relative.store(self.record().bits(), Ordering::SeqCst);
        declared
    }

    fn relative(self) -> Self {
        // SAFETY: only a method's record is stored there.
        Self::of_record(unsafe {
            RecordAddress::from_bits(self.0.relative.load(Ordering::Acquire))
        })
    }

    /// The one that its class declares, if it is a successor, and else itself.
    pub(crate) fn original(self) -> Self {
        if self.0.is_successor { self.relative() } else { self }
    }

    /// What runs in its place, if it has been replaced.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        (self.0.late_entry.load(Ordering::Acquire) == REPLACED).then(|| self.original().relative())
    }

    /// What a vtable holds for this method where selection fails: one of the same type that throws.
    pub(super) fn unimplemented(self) -> Option<Self> {
        if self.flags().contains(AccessFlags::ABSTRACT) {
            return Some(self);
        }
        let make =
            || MethodData::declared(self.class(), self.declared()).into_unlisted(Body::Abstract);
        *self.0.unimplemented.get_or_init(make)
    }

    /// Its `MethodRecord`, whose entry starts as the bridge.
    #[inline]
    pub(crate) fn record(self) -> RecordAddress {
        self.0.record
    }

    #[inline]
    pub(crate) fn class(self) -> Class {
        self.0.class
    }

    /// What its class's file says. An adapter must not be asked.
    #[inline]
    pub(crate) fn declared(self) -> oatmill_classpath::Method<'static> {
        self.0.declared.expect("an adapter has no declaration")
    }

    /// How many bytes of bytecode it has, if it has any that can be read.
    pub(crate) fn bytecode_size(self) -> Option<u32> {
        Some(self.0.declared?.code().ok()??.bytes().len() as u32)
    }

    /// Its place in the vtables of its class and all subclasses.
    pub(crate) fn vtable_index(self) -> Option<u32> {
        self.0.vtable_index
    }

    pub(super) fn linked(self) -> LinkedMethod<'static> {
        LinkedMethod { holder: self.class().linked(), method: self.declared() }
    }

    #[inline]
    pub(crate) fn reference(self) -> MethodRef<'static> {
        self.0.reference
    }

    #[inline]
    pub(crate) fn flags(self) -> AccessFlags {
        self.0.flags
    }

    #[inline]
    pub(crate) fn is_static(self) -> bool {
        self.flags().contains(AccessFlags::STATIC)
    }

    /// The kind of any receiver, and of each parameter.
    #[inline]
    pub(crate) fn arg_kinds(self) -> &'static [Kind] {
        &self.0.arg_kinds
    }

    #[inline]
    pub(crate) fn result_kind(self) -> Option<Kind> {
        self.0.result_kind
    }

    /// It is worked out on first use, with no safepoint. Compiled code then becomes the record's entry.
    #[inline]
    pub(crate) fn body(self) -> Body {
        match self.0.late_entry.load(Ordering::Acquire) {
            0 => *self.0.body.get_or_init(|| self.find_body()),
            WITHDRAWN => Body::Bytecode,
            REPLACED => Body::Replaced(self.original().relative()),
            // SAFETY: `set_entry` has stored it.
            entry => unsafe { Body::Compiled(CodeAddress::from_bits(entry)) },
        }
    }

    /// Whether it has ever had another body than its first.
    #[inline]
    pub(crate) fn has_changed_body(self) -> bool {
        self.0.late_entry.load(Ordering::Relaxed) != 0
    }

    /// Has all later calls run the JIT's code, in place of its bytecode.
    pub(crate) fn set_entry(self, entry: CodeAddress) {
        // It is replaced only while the JIT is paused, and the other threads are stopped.
        if self.successor().is_none() {
            self.direct_calls_to(entry);
            self.0.late_entry.store(entry.bits(), Ordering::SeqCst);
        }
    }

    /// Gives it back to the interpreter, and so in time to the JIT, if this is still its code.
    pub(crate) fn withdraw_entry(self, entry: CodeAddress) {
        let _switching = CLASSES.method.switching.lock().unwrap();
        // A record from a boot image may lead to stored code that its body has yet to learn of.
        let is_called = self.call_target() == entry;
        if is_called || matches!(self.body(), Body::Compiled(current) if current == entry) {
            self.0.late_entry.store(WITHDRAWN, Ordering::SeqCst);
            self.direct_calls_to(library().bridge);
            // Only now may new code be asked for, so none is overwritten.
            self.0.jit_requests.store(0, Ordering::Release);
        }
    }

    /// How often the JIT has been asked for it.
    #[inline]
    pub(crate) fn jit_requests(self) -> &'static AtomicU32 {
        &self.0.jit_requests
    }

    /// Where compiled code calls it.
    pub(crate) fn call_target(self) -> CodeAddress {
        // SAFETY: a method's record always has code there.
        unsafe { self.record().address().read(ENTRY) }
    }

    /// Has compiled code call it there.
    pub(crate) fn direct_calls_to(self, entry: CodeAddress) {
        for record in [self.record(), self.original().record()] {
            // SAFETY: a method's record has the word.
            unsafe { record.address().atomic(ENTRY) }.store(entry.bits(), Ordering::Release);
        }
    }

    /// Its code in the file that its class was defined with.
    pub(crate) fn stored_entry(self) -> Option<CodeAddress> {
        self.class().image().filter(|_| !self.0.is_successor)?.entry(self.class(), self.reference())
    }

    fn find_body(self) -> Body {
        let class = self.class();
        if self.flags().contains(AccessFlags::ABSTRACT) {
            Body::Abstract
        } else if self.flags().contains(AccessFlags::NATIVE) {
            let is_ours = class.loader() == Loader::boot() || class.module().is_from_jdk();
            is_ours
                .then(|| UPCALLS.builtin(self.reference()))
                .flatten()
                .map_or(Body::Jni, Body::Builtin)
        } else if let Some(entry) = self.stored_entry() {
            self.direct_calls_to(entry);
            Body::Compiled(entry)
        } else {
            Body::Bytecode
        }
    }

    /// Where the interpreter keeps its form of the bytecode.
    #[inline]
    pub(crate) fn annex(self) -> &'static Annex<Self> {
        &self.0.annex
    }

    /// Whether a call of `resolved` may select it, which through an interface takes a public method.
    fn may_stand_for(self, resolved: Self) -> bool {
        self == resolved
            || self.flags().contains(AccessFlags::PUBLIC)
            || !resolved.class().is_interface()
    }

    /// Whether it is part of the machinery of lambdas and method handles.
    pub(crate) fn is_hidden(self) -> bool {
        *self.0.hiddenness.get_or_init(|| self.class().is_hidden() || self.is_marked(HIDDEN_METHOD))
    }

    /// Whether it is the JDK's, and has one of the annotations that speak to the VM.
    pub(crate) fn is_marked(self, annotation: &str) -> bool {
        self.class().loader() == Loader::boot()
            && self.declared().attributes().has_annotation(annotation)
    }

    /// The C function of a JNI method, or zero until it is linked.
    pub(crate) fn native_address(self) -> &'static AtomicUsize {
        &self.0.native_address
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.reference())
    }
}

impl Class {
    /// The methods that it declares, in its file's order.
    pub(crate) fn methods(self) -> impl ExactSizeIterator<Item = Method> {
        (0..self.0.methods.len() as u32).map(move |index| self.method(index))
    }

    /// Those of them that are native and have been called.
    pub(super) fn called_natives(self) -> impl Iterator<Item = Method> {
        let known = self.0.methods.iter().filter_map(OnceLock::get).copied();
        known.filter(|it| it.flags().contains(AccessFlags::NATIVE) && it.0.body.get().is_some())
    }

    /// The method at this place among those.
    #[inline]
    pub(crate) fn method(self, index: u32) -> Method {
        let make = || {
            Method(
                self.group().keep(MethodData::declared(self, self.linked().class().method(index))),
            )
        };
        *self.0.methods[index as usize].get_or_init(make)
    }

    pub(super) fn method_record(self, index: u32) -> RecordAddress {
        debug_assert!((index as usize) < self.0.methods.len());
        // SAFETY: the class has a record for each method.
        unsafe { RecordAddress::from_bits(self.0.method_records.bits() + index * RECORD_SIZE) }
    }

    /// A method that was found in its layout or in that of a supertype.
    pub(super) fn inherited_method(self, found: LinkedMethod<'_>) -> Method {
        self.supertype(found.holder).method(found.method.index())
    }

    pub(crate) fn declared_method(self, name: &str, descriptor: &str) -> Option<Method> {
        let ty = MethodType::parse(Mutf8::plain(descriptor))?;
        Some(self.method(self.parsed()?.find_method(Mutf8::plain(name), ty)?.index()))
    }

    /// Searches it and its supertypes as resolution does, without regard to access.
    pub(crate) fn find_method(self, name: Mutf8<'_>, ty: MethodType<'_>) -> Option<Method> {
        let found = self.linked().resolve_method(name, ty).filter(|_| !self.is_primitive());
        found.map(|found| self.inherited_method(found)).or_else(|| self.find_helper(name, ty))
    }

    /// What a dispatched call of `resolved` runs on an instance of it.
    pub(crate) fn select(self, thread: &Thread, resolved: Method) -> Result<Method> {
        let selected = self.selection(resolved);
        let selected = selected.ok_or_else(|| errors::throw_unselected(thread, self, resolved))?;
        if !selected.may_stand_for(resolved) {
            let name = errors::signature(Some(self), selected.reference());
            return Err(Exception::ILLEGAL_ACCESS.throw(thread, format_args!("'{name}'")));
        }
        Ok(selected)
    }

    /// The same, unless the call would throw. This is no safepoint.
    #[inline]
    pub(crate) fn select_plainly(self, resolved: Method) -> Option<Method> {
        let selected = self.is_subtype_of(resolved.class()).then(|| self.selection(resolved))?;
        selected.filter(|selected| selected.may_stand_for(resolved))
    }

    #[inline]
    fn selection(self, resolved: Method) -> Option<Method> {
        let selected = match resolved.0.vtable_index {
            Some(index) if self.is_subtype_of(resolved.class()) && !self.is_interface() => {
                Some(self.vtable_entry(index))
            }
            _ => {
                self.linked().select(resolved.linked()).method().map(|it| self.inherited_method(it))
            }
        };
        selected.filter(|it| !matches!(it.body(), Body::Abstract))
    }

    /// The method at this index of its vtable.
    #[inline]
    pub(crate) fn vtable_entry(self, index: u32) -> Method {
        Method::of_record(self.callee_record(index))
    }

    pub(super) fn callee_record(self, index: u32) -> RecordAddress {
        assert!(index < self.linked().vtable_length());
        // SAFETY: the vtable has that entry.
        unsafe { self.record().address().read(layout::vtable_entry(index)) }
    }
}
