//! The running program, as the passes see it on behalf of one method.

use std::cell::RefCell;

use oatmill_classpath::AccessFlags;
use oatmill_classpath::link::{Binder, Scope};
use oatmill_compiler::jit::{LoopEntry, needs_own_frame, prepare_callee};
use oatmill_ir::{
    Arena, Block, BranchCounts, Callee, Entity, Fact, Function, Implementation, Inst, Instruction,
    Linkage, Literal, Method as Call, Position, Program, Receivers, Route, RuntimeField, StateItem,
    Type,
};
use oatmill_model::{
    CallKind, ClassBinding, FieldAccess, FieldBinding, FieldRef, MethodBinding, MethodRef, Record,
    Resolver,
};
use rustc_hash::FxHashMap;

use super::Grade;
use super::grounds::Grounds;
use super::scope::LoadedScope;
use crate::classes::Body;
use crate::classes::jdk::lang::REFERENT;
use crate::classes::jdk::loading::CLASS_RECORD;
use crate::execution::UPCALLS;
use crate::execution::code::promotion;
use crate::execution::interpreter::{Observed, ObservedCall};
use crate::execution::prelude::*;
use crate::execution::{bytecode, interpreter, redefinition};
use crate::ground::config::config;

/// A side of a branch counts as never taken once the other has been so often.
const CONVINCING_RUNS: u32 = 100;
const FORCE_INLINE: &str = "Ljdk/internal/vm/annotation/ForceInline;";
const DONT_INLINE: &str = "Ljdk/internal/vm/annotation/DontInline;";

/// What the windows of one compilation share. Each answer is taken once, and then stands.
pub(super) struct Survey<'a> {
    arena: &'a Arena,
    grounds: &'a Grounds<'a>,
    /// The method that is being compiled, by the name that its function has.
    own: (MethodRef<'a>, Method),
    /// Where it is entered, if that is at a loop.
    entry: Option<&'a LoopEntry>,
    callees: RefCell<FxHashMap<RecordAddress, Option<&'a Function<'a>>>>,
    calls: RefCell<FxHashMap<RecordAddress, Vec<ObservedCall>>>,
}

pub(super) struct Window<'s, 'a> {
    binder: Binder<'static, LoadedScope<'a>>,
    branches: &'a [BranchCounts],
    grounds: &'a Grounds<'a>,
    /// There is none for a callee.
    survey: Option<&'s Survey<'a>>,
    inlines: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        function: &Function<'a>,
        grounds: &'a Grounds<'a>,
        (method, entry): (Method, Option<&'a LoopEntry>),
        calls: Vec<ObservedCall>,
    ) -> Self {
        Self {
            arena: function.arena,
            grounds,
            own: (function.method, method),
            entry,
            callees: RefCell::default(),
            calls: RefCell::new([(method.record(), calls)].into_iter().collect()),
        }
    }

    fn method(&self, reference: MethodRef<'_>) -> Option<Method> {
        if reference == self.own.0 {
            return Some(self.own.1);
        }
        self.grounds.names.method(reference)
    }

    /// The frames at a position, innermost first, and its offset in the first.
    fn whereabouts(&self, function: &Function<'_>, at: Position) -> Option<(Vec<Method>, u32)> {
        let inlined =
            std::iter::successors(function.inlined_at(at), |it| function.inlined_at(it.call));
        let frames = inlined.map(|it| self.method(it.method)).chain([Some(self.own.1)]);
        Some((frames.collect::<Option<_>>()?, function.locate(at).1))
    }

    fn callee(&self, method: Method) -> Option<&'a Function<'a>> {
        let known = self.callees.borrow().get(&method.record()).copied();
        known.unwrap_or_else(|| {
            let prepared = self.prepare(method);
            *self.callees.borrow_mut().entry(method.record()).or_insert(prepared)
        })
    }

    fn prepare(&self, method: Method) -> Option<&'a Function<'a>> {
        let mut function = bytecode::build(self.arena, method).ok()?;
        self.grounds.names.claim_all(method.class(), &function).ok()?;
        let Observed { calls, branches } = interpreter::observed(method).unwrap_or_default();
        self.calls.borrow_mut().entry(method.record()).or_insert(calls);
        let branches = self.arena.alloc_slice_copy(&branches);
        let binder = Binder::over(LoadedScope { names: self.grounds.names, method });
        let grounds = self.grounds;
        let window: &Window<'a, 'a> =
            self.arena.alloc(Window { binder, branches, grounds, survey: None, inlines: false });
        prepare_callee(&mut function, window);
        Some(self.arena.alloc(function))
    }
}

impl<'s, 'a> Window<'s, 'a> {
    pub(super) fn new(survey: &'s Survey<'a>, branches: &'a [BranchCounts]) -> Self {
        let method = survey.own.1;
        let binder = Binder::over(LoadedScope { names: survey.grounds.names, method });
        Self {
            binder,
            branches,
            grounds: survey.grounds,
            survey: Some(survey),
            inlines: !needs_own_frame(method.reference()),
        }
    }

    fn entry(&self) -> Option<&'a LoopEntry> {
        self.survey?.entry
    }

    /// Baseline code gains nothing by one.
    fn record(&self, name: ClassName<'_>) -> Option<Record> {
        self.grounds.names.record(name).filter(|_| self.grounds.grade != Grade::Baseline)
    }
}

impl Resolver for Window<'_, '_> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        let binding = self.binder.class(name)?;
        Some(ClassBinding { record: self.record(name), ..binding })
    }

    fn field(&self, field: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        let binding = self.binder.field(field, access)?;
        let record = access.is_static().then(|| self.record(binding.holder)).flatten();
        Some(FieldBinding { record: record.map(|record| record.address), ..binding })
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        self.binder.method(method, kind, names_interface)
    }

    fn is_initialized(&self, class: ClassName<'_>) -> bool {
        self.has_no_initializer(class) || self.binder.is_initialized(class)
    }

    fn is_subtype(&self, sub: ClassName<'_>, sup: ClassName<'_>) -> bool {
        self.binder.is_subtype(sub, sup)
    }
}

impl Program for Window<'_, '_> {
    fn callee(&self, reference: MethodRef<'_>, max_bytes: u32) -> Option<Callee<'_>> {
        let survey = self.survey.filter(|_| self.inlines && !needs_own_frame(reference))?;
        // A frame names an inlined method, and the name would lead to the wrong version.
        let method = survey.method(reference).filter(|it| it.successor().is_none())?;
        let class = method.class();
        // Any other class may yet fail to verify.
        let is_sound = class.is_initialized()
            || class.loader() == Loader::boot()
            || class == survey.own.1.class();
        let bytes = method.bytecode_size()?;
        let is_marked = |annotation| self.is_speculative() && method.is_marked(annotation);
        let is_glue = is_marked(FORCE_INLINE);
        let is_wanted = is_sound && (is_glue || bytes <= max_bytes) && !is_marked(DONT_INLINE);
        let function = is_wanted.then(|| survey.callee(method))??;
        Some(Callee { function, class: ClassBinding::default(), is_glue })
    }

    fn known_class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        self.grounds.names.binding(name)
    }

    fn has_no_initializer(&self, class: ClassName<'_>) -> bool {
        self.binder.names.get(class).is_some_and(Class::is_initialized)
    }

    fn select(&self, receiver: Type<'_>, call: &Call<'_>) -> Option<ClassName<'_>> {
        let (name, is_exact) = match receiver {
            Type::Exact(name) => (name, true),
            Type::Declared(name) => {
                self.grounds.names.bind_declared(name).map(|_| (name, false))?
            }
        };
        self.binder.select(name, is_exact, call.reference, call.kind)
    }

    /// Compiled code is not profiled, so for a call in a copy of it the guess is the named class.
    fn likely_callee(&self, call: &Call<'_>) -> Option<Implementation<'_>> {
        let named = self.binder.known(call.reference.class)?;
        let is_abstract = named.class().flags().contains(AccessFlags::ABSTRACT);
        let name = (!is_abstract && named.depth() > 0).then(|| named.class().name())?;
        let holder = self.binder.select(name, true, call.reference, call.kind)?;
        Some(Implementation { holder, receiver: Some(name) })
    }

    fn is_running(&self) -> bool {
        true
    }

    fn is_hot(&self, _: MethodRef<'_>) -> bool {
        true
    }

    fn receivers(&self, method: MethodRef<'_>, offset: u32, _: &Call<'_>) -> Option<Receivers<'_>> {
        let survey = self.survey?;
        let all = survey.calls.borrow();
        let calls = all.get(&survey.method(method)?.record())?;
        let call = &calls[calls.binary_search_by_key(&offset, |call| call.offset).ok()?];
        let Some(classes) = &call.receivers else { return Some(Receivers::Megamorphic) };
        let declared = classes.iter().filter(|class| class.parsed().is_some());
        let bound = declared.filter_map(|&class| self.grounds.names.bind(class).ok());
        let names: Vec<_> = bound.map(Class::name_in_code).collect();
        Some(Receivers::Seen(survey.arena.alloc_slice_copy(&names)))
    }

    fn branch_counts(&self) -> &[BranchCounts] {
        self.branches
    }

    fn can_deoptimize(&self) -> bool {
        true
    }

    fn sole_callee(&self, call: &Call<'_>) -> Option<ClassName<'_>> {
        let Some(MethodBinding::Vtable(index)) = call.binding else { return None };
        let names = self.binder.names;
        let callee = names.get(call.reference.class)?.sole_callee(index)?;
        names.bind(callee.class()).ok().map(Class::name_in_code)
    }

    fn static_value(&self, field: &oatmill_ir::Field<'_>) -> Option<Literal<'_>> {
        let is_wanted = field.access == FieldAccess::GetStatic
            && (self.is_speculative() || field.reference.ty.kind() != Kind::Ref);
        let class = field.binding.filter(|it| is_wanted && it.is_final && !it.is_volatile)?.holder;
        let field = self.grounds.names.field(FieldRef { class, ..field.reference })?;
        field.is_settled().then(|| self.grounds.objects.read(|heap| heap.static_value(field)))?
    }

    fn is_trusted(&self, class: ClassName<'_>) -> bool {
        self.grounds.names.get(class).is_some_and(|class| class.loader() == Loader::boot())
    }

    fn is_speculative(&self) -> bool {
        self.grounds.grade == Grade::Speculative
    }

    fn is_unreached(&self, block: Block, other_runs: u32) -> bool {
        let block = self.original_block(block);
        let is_hasty = || super::options().is_some_and(|it| it.speculates_at_once);
        let is_guessed = self.grounds.may_guess
            && other_runs >= if is_hasty() { 1 } else { CONVINCING_RUNS }
            && !interpreter::has_failed(
                self.binder.method,
                StateItem::Enters(block.index() as u32),
            );
        is_guessed || self.entry().is_some_and(|entry| entry.unreached.contains(&block))
    }

    fn has_failed(&self, method: MethodRef<'_>, point: StateItem<'_>) -> bool {
        let method = self.survey.and_then(|survey| survey.method(method));
        !self.grounds.may_guess || method.is_none_or(|it| interpreter::has_failed(it, point))
    }

    fn provisional_check(&self) -> Option<Inst> {
        let is_sampled = super::options().is_some_and(|options| promotion::samples(options) > 0);
        self.entry().filter(|_| is_sampled && !self.is_speculative()).map(|it| it.outermost_check)
    }

    fn evaluate(
        &self,
        function: &Function<'_>,
        instruction: &Instruction<'_>,
        args: &[Literal<'_>],
    ) -> Option<Literal<'_>> {
        let survey = self.survey.filter(|_| self.is_speculative())?;
        self.grounds
            .evaluate(instruction.op, args, &|| survey.whereabouts(function, instruction.position))
    }

    fn link(
        &self,
        function: &Function<'_>,
        call: &Instruction<'_>,
        args: &[Option<Literal<'_>>],
    ) -> Option<Linkage<'_>> {
        let survey = self.survey?;
        self.grounds.link(call, args, &|| survey.whereabouts(function, call.position))
    }

    fn route(&self, method: MethodRef<'_>, offset: u32) -> Option<Route> {
        let adapter = UPCALLS.linked_site(self.survey?.method(method)?, offset)?;
        let Body::Adapter(adapter) = adapter.body() else { return None };
        adapter.route()
    }

    fn offset_of(&self, field: RuntimeField) -> Option<u32> {
        Some(match field {
            RuntimeField::Referent => REFERENT.offset(),
            RuntimeField::MirroredRecord => CLASS_RECORD.offset(),
        })
    }

    fn is_redefinable(&self) -> bool {
        redefinition::is_expected()
    }

    fn is_stressed(&self) -> bool {
        config().deopt_stress.is_some()
    }

    fn original(&self, inst: Inst) -> Inst {
        self.entry().map_or(inst, |entry| entry.original(inst))
    }

    fn original_block(&self, block: Block) -> Block {
        self.entry().map_or(block, |entry| entry.original_block(block))
    }

    fn rest_on(&self, fact: Fact<'_>) {
        self.grounds.rest_on(fact);
    }
}
