//! Places the tests of facts, and a checkpoint before each call.
//!
//! Each takes the registers that are live there as its arguments. This is the last chance to name
//! them as the interpreter knows them, since SSA renames them all.

use oatmill_ir::analysis::{Liveness, Reach, Traces};
use oatmill_ir::{
    Arena, ArenaVec, Assumption, Block, Checkpoint, Effects, Entity, Fact, FrameState, Function,
    Inst, Instruction, Method, Op, Program, Source, StateItem, Terminator, Value,
};
use oatmill_model::{ClassName, FieldRef, MethodRef};
use oatmill_timings::Counter;

use crate::remark;
use crate::remarks::{done, the};
use crate::shared;

static STATICS_FOLDED: Counter = done("statics_folded");

/// Where more registers are live, the code takes nothing for granted that it need not.
pub(super) const MAX_OPTIONAL_STATE: usize = 64;

/// Something to put next to an instruction.
#[derive(Clone, Copy)]
struct Plan<'a> {
    /// The instruction's place in its trace.
    place: usize,
    side: Side,
    /// `None` for a checkpoint.
    fact: Option<Fact<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    /// It follows an instruction that assigns nothing, and that the interpreter does again.
    Behind,
    /// It follows the instruction, and so does the interpreter.
    After,
}

pub(super) fn place<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let arena = function.arena;
    let traces = Traces::new(function);
    let mut placer = Placer {
        program,
        liveness: None,
        traces: &traces,
        additions: ArenaVec::new_in(arena),
        has_folded: false,
        function,
    };
    let (mut insts, mut plans) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
    for trace in traces.iter() {
        insts.clear();
        trace.iter().for_each(|&block| insts.extend_from_slice_copy(&placer.function[block].insts));
        placer.plan(&insts, &mut plans);
        placer.visit(trace, &insts, &mut plans);
    }
    let Placer { function, additions, has_folded, .. } = placer;
    if !additions.is_empty() {
        insert(function, &additions);
    }
    // A field that has been folded no longer throws.
    if has_folded {
        function.sweep();
    }
}

struct Placer<'f, 'a> {
    function: &'f mut Function<'a>,
    program: &'a dyn Program,
    traces: &'f Traces<'a>,
    /// Worked out when a state is first needed.
    liveness: Option<Liveness<'a>>,
    /// Each new instruction with its neighbour, in the order in which they are to run.
    additions: ArenaVec<'a, (Inst, Side, Inst)>,
    has_folded: bool,
}

impl<'a> Placer<'_, 'a> {
    /// Carries out all the plans for a trace that has these instructions.
    fn visit(&mut self, trace: &[Block], insts: &[Inst], plans: &mut ArenaVec<'a, Plan<'a>>) {
        if plans.is_empty() {
            return;
        }
        let function = &*self.function;
        let liveness =
            self.liveness.take().unwrap_or_else(|| Liveness::new(function, self.traces, |_| true));
        let mut live = LiveRegisters::new(function, &liveness);
        let (mut place, first_added) = (insts.len(), self.additions.len());
        for &block in trace.iter().rev() {
            let end = self.function[block].terminator;
            liveness.at_end(live.globals, &end);
            live.add(end.args());
            let mut handler = end.handler();
            for _ in 0..self.function[block].insts.len() {
                place -= 1;
                let inst = insts[place];
                let Instruction { args, result, .. } = self.function[inst];
                let is_after =
                    |plan: &mut Plan<'_>| (plan.place, plan.side) == (place, Side::After);
                if let Some(plan) = pop_if(plans, is_after) {
                    self.add(inst, plan, &live, &[]);
                }
                result.inspect(|&result| live.remove(result));
                handler.take().inspect(|&handler| liveness.include(live.globals, handler));
                while let Some(plan) = pop_if(plans, |plan| plan.place == place) {
                    self.add(inst, plan, &live, args);
                }
                live.add(args);
            }
        }
        self.additions[first_added..].reverse();
        self.liveness = Some(liveness);
    }

    /// Lists what a trace needs, in order.
    fn plan(&mut self, insts: &[Inst], plans: &mut ArenaVec<'a, Plan<'a>>) {
        let program = self.program;
        let mut assumed = None;
        for (place, &inst) in insts.iter().enumerate() {
            let op = self.function[inst].op;
            let mut plan = |place, side, fact| plans.push(Plan { place, side, fact });
            if op == Op::SuspendCheck && program.provisional_check() == Some(inst) {
                plan(place, Side::Behind, Some(Fact::Provisional));
            }
            if program.is_stressed() && op.effects().contains(Effects::SAFEPOINT) {
                // A loop is known by the suspend check that it starts with.
                let side = if op == Op::SuspendCheck { Side::Behind } else { Side::Before };
                plan(place, side, Some(Fact::Chance));
            }
            if program.is_redefinable() && matches!(op, Op::Call(..) | Op::CallDynamic(_)) {
                plan(place, Side::Before, Some(Fact::Unredefined));
            }
            if let Some(class) = op.relied_on().filter(|&class| !program.is_certain(class))
                && assumed.replace(class) != Some(class)
            {
                let (place, side) = self.place_of_class_test(&insts[..=place]);
                plan(place, side, Some(Fact::SameClass(class)));
            }
            match op {
                Op::Call(method, _) if !program.is_running() && stays_in_jdk(method) => {}
                Op::Call(method, _) if method.binding.is_some() => plan(place, Side::Before, None),
                Op::CallDynamic(_) if program.is_speculative() => plan(place, Side::Before, None),
                Op::Get(field) if program.static_value(field).is_some() => {
                    let class = field.binding.expect("it has a value").holder;
                    let fact = Fact::Unchanged(FieldRef { class, ..field.reference });
                    match program.is_trusted(class) {
                        true => self.fold_static(inst, fact),
                        false => plan(place, Side::Before, Some(fact)),
                    }
                }
                _ => {}
            }
        }
        plans.sort_by_key(|plan| plan.place);
    }

    /// The test for the last of these must follow whatever loads the class. Its state must be that
    /// before the bytecode's checks, since with another class the bytecode may throw to their handler.
    fn place_of_class_test(&self, insts: &[Inst]) -> (usize, Side) {
        let last = self.function[insts[insts.len() - 1]];
        let earlier = insts.iter().map(|&inst| self.function[inst]).enumerate().rev().skip(1);
        let mut checks = earlier.filter(|(_, it)| !matches!(it.op, Op::Narrow(_)));
        match (last.op, checks.next().filter(|(_, it)| it.position == last.position)) {
            (Op::New(_), _) => (insts.len() - 1, Side::After),
            (_, Some((place, Instruction { op: Op::InitCheck(_), .. }))) => (place, Side::Behind),
            (_, Some((place, Instruction { op: Op::NullCheck, .. }))) => (place, Side::Before),
            _ => (insts.len() - 1, Side::Before),
        }
    }

    /// `args` are registers that the state needs though they are not `live`.
    fn add(&mut self, inst: Inst, plan: Plan<'a>, live: &LiveRegisters<'_, 'a>, args: &[Value]) {
        let Self { function, program, .. } = self;
        let is_optional = matches!(plan.fact, None | Some(Fact::Unchanged(_) | Fact::Chance));
        if is_optional && live.count() > MAX_OPTIONAL_STATE {
            return;
        }
        let (arena, position) = (function.arena, function[inst].position);
        let mut registers = live.list(args.len());
        let lasting = registers.len();
        for &arg in args {
            if !registers.contains(&arg) {
                registers.push(arg);
            }
        }
        let point = program.original(inst).index() as u32;
        let point =
            if plan.side == Side::After { StateItem::After(point) } else { StateItem::At(point) };
        let op = match plan.fact {
            Some(fact) => assumption(arena, fact, point, &registers),
            None => {
                let (state, passed) =
                    (state(arena, point, &registers), (registers.len() - lasting) as u32);
                Op::Checkpoint(arena.alloc(Checkpoint { state, passed }))
            }
        };
        let added = function.add_inst(op, &[], None, position);
        function[added].args = registers.into_bump_slice();
        self.additions.push((added, plan.side, inst));
        if let Some(fact @ Fact::Unchanged(_)) = plan.fact {
            self.fold_static(inst, fact);
        }
    }

    fn fold_static(&mut self, inst: Inst, fact: Fact<'a>) {
        if let Instruction { op: op @ Op::Get(field), position, .. } = self.function[inst]
            && let Some(value) = self.program.static_value(field)
        {
            remark!(STATICS_FOLDED, position, "{} becomes the field's present value", the(op));
            self.program.rest_on(fact);
            (self.function[inst].op, self.has_folded) = (value.op(), true);
        }
    }
}

/// Whether a call is of the JDK's and is given no object of the program's. Stored code takes nothing
/// for granted in such a callee, and so needs no checkpoint.
fn stays_in_jdk(call: &Method<'_>) -> bool {
    let is_text = |class: ClassName<'_>| {
        matches!(class.bytes(), b"java/lang/String" | b"java/lang/StringBuilder")
    };
    let MethodRef { class, ty, .. } = call.reference;
    let is_plain =
        if call.kind.has_receiver() { is_text(class) } else { class.bytes().starts_with(b"java/") };
    is_plain && ty.params().all(|param| param.class().is_none_or(is_text))
}

/// The test of a fact, in a frame that has these registers.
pub(super) fn assumption<'a>(
    arena: &'a Arena,
    fact: Fact<'a>,
    point: StateItem<'a>,
    registers: &[Value],
) -> Op<'a> {
    Op::Assume(arena.alloc(Assumption { fact, state: state(arena, point, registers) }))
}

fn state<'a>(arena: &'a Arena, point: StateItem<'a>, registers: &[Value]) -> FrameState<'a> {
    let items = registers.iter().map(|it| StateItem::Register(it.index() as u32, Source::Argument));
    FrameState(ArenaVec::from_iter_in([point].into_iter().chain(items), arena).into_bump_slice())
}

fn pop_if<T>(list: &mut ArenaVec<'_, T>, is_wanted: impl FnOnce(&mut T) -> bool) -> Option<T> {
    list.last_mut().is_some_and(is_wanted).then(|| list.pop())?
}

fn insert<'a>(function: &mut Function<'a>, additions: &[(Inst, Side, Inst)]) {
    // Those of one neighbour lie together.
    let mut next_to = function.per_inst(&additions[..0]);
    additions.chunk_by(|a, b| a.2 == b.2).for_each(|run| next_to[run[0].2] = run);
    let on_side = |inst: Inst, is_before: bool| {
        let run = next_to[inst].iter();
        run.filter(move |it| (it.1 == Side::Before) == is_before).map(|it| it.0)
    };
    for block in shared::blocks(function) {
        if function[block].insts.iter().all(|&inst| next_to[inst].is_empty()) {
            continue;
        }
        for inst in shared::take_instructions(function, block) {
            function[block].insts.extend(on_side(inst, true).chain([inst]));
            match function[block].terminator {
                Terminator::Try { inst: tried, normal, .. } if tried == inst => {
                    function[normal.target].insts.splice(..0, on_side(inst, false));
                }
                _ => function[block].insts.extend(on_side(inst, false)),
            }
        }
    }
}

/// The registers that are live at one point of a backward walk over a trace.
struct LiveRegisters<'l, 'a> {
    liveness: &'l Liveness<'a>,
    globals: &'a mut [u64],
    locals: ArenaVec<'a, Value>,
}

impl<'l, 'a> LiveRegisters<'l, 'a> {
    fn new(function: &Function<'a>, liveness: &'l Liveness<'a>) -> Self {
        let globals = function.arena.alloc_slice_fill_copy(liveness.words(), 0);
        Self { liveness, globals, locals: ArenaVec::new_in(function.arena) }
    }

    fn add(&mut self, registers: &[Value]) {
        for &register in registers {
            self.liveness.mark(self.globals, register, true);
            if self.liveness.reach[register] == Reach::Local && !self.locals.contains(&register) {
                self.locals.push(register);
            }
        }
    }

    fn remove(&mut self, register: Value) {
        self.liveness.mark(self.globals, register, false);
        if let Some(place) = self.locals.iter().rposition(|&it| it == register) {
            self.locals.swap_remove(place);
        }
    }

    fn count(&self) -> usize {
        self.locals.len()
            + self.globals.iter().map(|word| word.count_ones() as usize).sum::<usize>()
    }

    /// With room for so many more.
    fn list(&self, spare: usize) -> ArenaVec<'a, Value> {
        let mut all = ArenaVec::with_capacity_in(self.count() + spare, self.locals.bump());
        all.extend_from_slice_copy(&self.locals);
        all.extend(self.liveness.members(self.globals));
        all.sort_unstable();
        all
    }
}
