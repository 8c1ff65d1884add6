//! Binds symbolic references, and drops the checks that would have linked them at run time.
//! It also takes in what a profile says of the method.

use oatmill_ir::{
    Arena, ArenaMap, Class, Constant, Field, Function, Method, Op, Program, Readiness, Terminator,
    arena_map,
};
use oatmill_model::{CallKind, ClassName, FieldAccess, MethodBinding};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{counted, done, missed, the};

static REFS_BOUND: Counter = done("refs_bound");
static USES_UNBOUND: Counter = missed("uses_unbound");

/// Binds each class, field and method that `resolver` knows, and leaves the rest to the runtime.
pub(crate) fn run<'a>(function: &mut Function<'a>, resolver: &'a dyn Program) {
    let arena = function.arena;
    let mut binder = Binder {
        arena,
        resolver,
        own_class: function.method.class,
        classes: arena_map(arena),
        fields: arena_map(arena),
        last_field: None,
        methods: arena_map(arena),
        bound: 0,
    };
    for inst in crate::shared::instructions(function) {
        match binder.bind(function[inst].op) {
            Some(op) => {
                function[inst].op = op;
                function.is_resumable = function.is_resumable
                    || op.relied_on().is_some_and(|class| !resolver.is_certain(class));
                // A check speaks of the same reference as the use that follows it.
                if !op.is_bound() && !matches!(op, Op::FieldCheck(_) | Op::MethodCheck(_)) {
                    let reason = "the class path lacks what it names, or denies access to it";
                    let at = function[inst].position;
                    remark!(USES_UNBOUND, at, "{} links at run time: {reason}", the(op));
                }
            }
            None => function.remove(inst),
        }
    }
    remark!(REFS_BOUND += binder.bound, "bound {}", counted(binder.bound, "reference"));
    take_profile(function, resolver);
    function.sweep();
}

fn take_profile(function: &mut Function<'_>, program: &dyn Program) {
    function.is_hot |= program.is_hot(function.method);
    let seen = program.branch_counts();
    if seen.is_empty() {
        return;
    }
    for block in crate::shared::blocks(function) {
        if let Terminator::Branch { if_true, if_false, .. } = &mut function[block].terminator
            && let Ok(index) = seen.binary_search_by_key(&block, |counts| counts.block)
        {
            (if_true.count, if_false.count) = (seen[index].if_true, seen[index].if_false);
        }
    }
}

/// Asks the resolver once for each reference.
struct Binder<'a> {
    arena: &'a Arena,
    resolver: &'a dyn Program,
    own_class: ClassName<'a>,
    classes: ArenaMap<'a, ClassName<'a>, &'a Class<'a>>,
    fields: ArenaMap<'a, &'a Field<'a>, &'a Field<'a>>,
    /// An access shares its operand with the check before it, and need not hash it again.
    last_field: Option<(&'a Field<'a>, &'a Field<'a>)>,
    methods: ArenaMap<'a, &'a Method<'a>, &'a Method<'a>>,
    /// How many references the resolver has known.
    bound: usize,
}

impl<'a> Binder<'a> {
    /// The operation with its reference bound, or `None` if that leaves it nothing to do.
    fn bind(&mut self, op: Op<'a>) -> Option<Op<'a>> {
        Some(match op {
            Op::Mirror(class) => Op::Mirror(self.class(class)),
            Op::CastCheck(class, nullness) => Op::CastCheck(self.class(class), nullness),
            Op::InstanceOf(class, nullness) => Op::InstanceOf(self.class(class), nullness),
            Op::Catches(class) => Op::Catches(self.class(class)),
            Op::New(class) => Op::New(self.class(class)),
            Op::NewArray(class) => Op::NewArray(self.class(class)),
            Op::NewMultiArray(class) => Op::NewMultiArray(self.class(class)),
            Op::Get(field) if self.is_compact_strings(field) => Op::Const(Constant::Int(1)),
            Op::FieldCheck(field) if self.is_compact_strings(field) => return None,
            Op::Get(field) => Op::Get(self.field(field)),
            Op::Put(field, barrier) => Op::Put(self.field(field), barrier),
            Op::FieldCheck(field) => match self.field(field).binding {
                None => op,
                Some(binding) if field.access.is_static() => self.init_check(binding.holder)?,
                Some(_) => return None,
            },
            Op::MethodCheck(method) if self.method(method).binding.is_some() => return None,
            Op::Call(method, readiness) => {
                let method = self.method(method);
                if method.binding == Some(MethodBinding::Direct(ClassName::OBJECT))
                    && method.reference.name == "<init>"
                {
                    return Some(Op::MarkConstructed);
                }
                let is_ready = method.kind == CallKind::Static
                    && matches!(method.binding, Some(MethodBinding::Direct(holder))
                        if self.resolver.is_initialized(holder));
                Op::Call(method, if is_ready { Readiness::Ready } else { readiness })
            }
            _ => op,
        })
    }

    /// Whether it is a read of the flag for compact strings, which the runtime never turns off.
    fn is_compact_strings(&self, field: &Field<'a>) -> bool {
        field.access == FieldAccess::GetStatic
            && field.reference.name == "COMPACT_STRINGS"
            && field.reference.class == ClassName::STRING
            && self.resolver.field(field.reference, field.access).is_some()
    }

    /// What must precede an access to a static field of `holder`.
    fn init_check(&mut self, holder: ClassName<'a>) -> Option<Op<'a>> {
        // Even an initialised superclass needs the check: it fills the slot that finds the fields.
        let is_slot_filled = holder == self.own_class || self.resolver.is_running();
        if is_slot_filled && self.resolver.is_initialized(holder) {
            return None;
        }
        // A public field may be inherited from a class that this method could not name.
        let binding = self.class_named(holder).binding.or(Some(Default::default()));
        Some(Op::InitCheck(self.arena.alloc(Class { name: holder, binding })))
    }

    fn class(&mut self, class: &'a Class<'a>) -> &'a Class<'a> {
        if class.binding.is_some() { class } else { self.class_named(class.name) }
    }

    fn class_named(&mut self, name: ClassName<'a>) -> &'a Class<'a> {
        self.classes.entry(name).or_insert_with(|| {
            let binding = self.resolver.class(name).inspect(|_| self.bound += 1);
            self.arena.alloc(Class { name, binding })
        })
    }

    fn field(&mut self, field: &'a Field<'a>) -> &'a Field<'a> {
        if let Some((_, bound)) = self.last_field.filter(|last| std::ptr::eq(last.0, field)) {
            return bound;
        }
        let bound = *self.fields.entry(field).or_insert_with(|| {
            let ask = || self.resolver.field(field.reference, field.access);
            let binding = field.binding.or_else(|| ask().inspect(|_| self.bound += 1));
            self.arena.alloc(Field { binding, ..*field })
        });
        self.last_field = Some((field, bound));
        bound
    }

    fn method(&mut self, method: &'a Method<'a>) -> &'a Method<'a> {
        self.methods.entry(method).or_insert_with(|| {
            let ask =
                || self.resolver.method(method.reference, method.kind, method.names_interface);
            let binding = method.binding.or_else(|| ask().inspect(|_| self.bound += 1));
            self.arena.alloc(Method { binding, ..*method })
        })
    }
}
