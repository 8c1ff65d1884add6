//! The running program, as the passes see it on behalf of one method.

use std::cell::RefCell;

use oatmill_classpath::AccessFlags;
use oatmill_classpath::link::{Binder, Scope};
use oatmill_compiler::jit::{LoopEntry, needs_own_frame, prepare_callee};
use oatmill_ir::{
    Arena, Block, BranchCounts, Callee, Constant, Fact, Function, Implementation, Inst,
    Method as Call, Program, Receivers, Type,
};
use oatmill_model::{
    CallKind, ClassBinding, FieldAccess, FieldBinding, FieldRef, MethodBinding, MethodRef, Resolver,
};
use rustc_hash::FxHashMap;

use super::names::Names;
use super::scope::LoadedScope;
use crate::classes;
use crate::execution::interpreter::{Observed, ObservedCall};
use crate::execution::prelude::*;
use crate::execution::{bytecode, interpreter};
use crate::ground::config::config;

/// What the windows of one compilation share. Each answer is taken once, and then stands.
pub(super) struct Survey<'a> {
    arena: &'a Arena,
    pub(super) names: &'a Names<'a>,
    /// The method that is being compiled, by the name that its function has.
    own: (MethodRef<'a>, Method),
    /// Where it is entered, if that is at a loop.
    entry: Option<&'a LoopEntry>,
    facts: RefCell<Vec<classes::Fact>>,
    callees: RefCell<FxHashMap<RecordAddress, Option<&'a Function<'a>>>>,
    calls: RefCell<FxHashMap<RecordAddress, Vec<ObservedCall>>>,
    /// One class of each loader whose code is in the IR.
    users: RefCell<Vec<Class>>,
}

pub(super) struct Window<'s, 'a> {
    binder: Binder<'static, LoadedScope<'a>>,
    branches: &'a [BranchCounts],
    /// There is none for a callee, whose facts count only once it is inlined.
    survey: Option<&'s Survey<'a>>,
    inlines: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        function: &Function<'a>,
        names: &'a Names<'a>,
        (method, entry): (Method, Option<&'a LoopEntry>),
        calls: Vec<ObservedCall>,
    ) -> Self {
        Self {
            arena: function.arena,
            names,
            own: (function.method, method),
            entry,
            facts: RefCell::default(),
            callees: RefCell::default(),
            calls: RefCell::new([(method.record(), calls)].into_iter().collect()),
            users: vec![method.class()].into(),
        }
    }

    /// What the code rests on.
    pub(super) fn into_facts(self) -> Vec<classes::Fact> {
        self.facts.into_inner()
    }

    /// What a fact of the IR comes to, if the program could bring it to an end.
    fn resolve(&self, fact: Fact<'_>) -> Option<classes::Fact> {
        const BOUND: &str = "the fact was learnt from these";
        Some(match fact {
            Fact::SoleCallee { call, holder } => {
                let class = self.names.get(call.class).expect(BOUND);
                let resolved = class.linked().resolve_method(call.name, call.ty);
                let index = resolved.and_then(|it| class.linked().vtable_index(it)).expect(BOUND);
                let callee = self.method(MethodRef { class: holder, ..call }).expect(BOUND);
                classes::Fact::SoleCallee { class, index, callee }
            }
            Fact::Unchanged(field) => {
                classes::Fact::Unchanged(find_field(self.names, field).expect(BOUND))
            }
            _ => return None,
        })
    }

    fn method(&self, reference: MethodRef<'_>) -> Option<Method> {
        if reference == self.own.0 {
            return Some(self.own.1);
        }
        let class = self.names.get(reference.class)?;
        Some(class.method(class.parsed()?.find_method(reference.name, reference.ty)?.index()))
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
        self.names.claim_all(method.class(), &function).ok()?;
        let Observed { calls, branches } = interpreter::observed(method).unwrap_or_default();
        self.calls.borrow_mut().entry(method.record()).or_insert(calls);
        let branches = self.arena.alloc_slice_copy(&branches);
        let binder = Binder::over(LoadedScope { names: self.names, method });
        let window: &Window<'a, 'a> =
            self.arena.alloc(Window { binder, branches, survey: None, inlines: false });
        prepare_callee(&mut function, window);
        let mut users = self.users.borrow_mut();
        if users.iter().all(|user| user.loader() != method.class().loader()) {
            users.push(method.class());
        }
        Some(self.arena.alloc(function))
    }

    /// Binds a name from a descriptor. It is not known whose that is, so all must agree on it. The
    /// boot loader's descriptors name only its own classes.
    fn bind_declared(&self, name: ClassName<'_>) -> Option<Class> {
        let users = self.users.borrow();
        let class = users.iter().find_map(|user| user.find_named(name))?;
        let agrees = |user: &Class| match user.find_named(name) {
            Some(own) => own == class,
            None => user.loader() == Loader::boot(),
        };
        self.names.bind(users.iter().all(agrees).then_some(class)?).ok()
    }
}

impl<'s, 'a> Window<'s, 'a> {
    pub(super) fn new(survey: &'s Survey<'a>, branches: &'a [BranchCounts]) -> Self {
        let method = survey.own.1;
        let binder = Binder::over(LoadedScope { names: survey.names, method });
        Self {
            binder,
            branches,
            survey: Some(survey),
            inlines: !needs_own_frame(method.reference()),
        }
    }

    fn entry(&self) -> Option<&'a LoopEntry> {
        self.survey?.entry
    }
}

fn find_field(names: &Names<'_>, field: FieldRef<'_>) -> Option<Field> {
    names.get(field.class)?.find_field(field.name, field.ty)
}

impl Resolver for Window<'_, '_> {
    fn class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        self.binder.class(name)
    }

    fn field(&self, field: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        self.binder.field(field, access)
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
        let method = survey.method(reference)?;
        let class = method.class();
        // Any other class may yet fail to verify.
        let is_sound = class.is_initialized()
            || class.loader() == Loader::boot()
            || class == survey.own.1.class();
        let bytes = method.declared().code().ok()??.bytes().len();
        let function =
            (is_sound && bytes <= max_bytes as usize).then(|| survey.callee(method))??;
        Some(Callee { function, class: ClassBinding::default() })
    }

    fn has_no_initializer(&self, class: ClassName<'_>) -> bool {
        self.binder.names.get(class).is_some_and(Class::is_initialized)
    }

    fn select(&self, receiver: Type<'_>, call: &Call<'_>) -> Option<ClassName<'_>> {
        let (name, is_exact) = match receiver {
            Type::Exact(name) => (name, true),
            Type::Declared(name) => self.survey?.bind_declared(name).map(|_| (name, false))?,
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
        let bound = declared.filter_map(|&class| survey.names.bind(class).ok());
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

    fn static_value(&self, field: &oatmill_ir::Field<'_>) -> Option<Constant> {
        let binding = field.binding.filter(|it| it.is_final && !it.is_volatile)?;
        let reference = FieldRef { class: binding.holder, ..field.reference };
        let is_static = field.access == FieldAccess::GetStatic;
        let bits = is_static.then(|| find_field(self.binder.names, reference)?.constant())??;
        Some(match reference.ty.kind() {
            Kind::Int => Constant::Int(bits as i32),
            Kind::Long => Constant::Long(bits.cast_signed()),
            Kind::Float => Constant::Float(bits as u32),
            Kind::Double => Constant::Double(bits),
            Kind::Ref => return None,
        })
    }

    fn is_unreached(&self, header: Block) -> bool {
        self.entry().is_some_and(|entry| entry.unreached.contains(&header))
    }

    fn is_stressed(&self) -> bool {
        config().deopt_stress.is_some()
    }

    fn original(&self, inst: Inst) -> Inst {
        self.entry().map_or(inst, |entry| entry.original(inst))
    }

    fn rest_on(&self, fact: Fact<'_>) {
        let Some(survey) = self.survey else { return };
        let mut facts = survey.facts.borrow_mut();
        let new = survey.resolve(fact).filter(|fact| !facts.contains(fact));
        facts.extend(new);
    }
}
