//! Replaces calls by the bodies of their callees.
//!
//! It works from the top down, hottest blocks first. A copy's own calls are looked at in turn, with
//! what is known of the arguments, so a lambda that is passed to a small method ends up inline.

mod frames;
mod frequency;
mod guards;
mod linkage;
mod policy;
mod refusal;
mod splice;
mod states;
mod survey;

use frames::Frames;
use frequency::Frequency;
use oatmill_ir::analysis::Cfg;
use oatmill_ir::{
    ArenaMap, ArenaVec, Block, Callee, Class, Fact, Function, Inst, Instruction, Literal, Method,
    Op, Program, Readiness, Type, arena_map,
};
use oatmill_model::{ClassName, MethodBinding, MethodRef};
use oatmill_timings::Counter;
pub use policy::MAX_CALLEE_BYTES;
use policy::{Allowance, Evidence, Heat};
use refusal::Refusal;
use states::CallState;
use survey::{Survey, Tolerance};

use crate::devirtualize::{self, Origins};
use crate::remark;
use crate::remarks::{self, done, the};
use crate::shared::proofs::boxed_by;
use crate::shared::{self, Aliases};

static CALLS_INLINED: Counter = done("calls_inlined");
static CALLS_ASSUMED: Counter = done("calls_assumed");
static CALLS_GUARDED: Counter = done("calls_guarded");

/// A method handle may become known only once constants have been folded in what was inlined.
const MAX_LATER_ROUNDS: usize = 5;

/// Inlines the calls that are worth their growth, behind a guard where the callee is only likely.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let inlined_before = function.inlined.len();
    inline_calls(function, program);
    let has_checkpoints = shared::holds(function, |op| matches!(op, Op::Checkpoint(_)));
    if has_checkpoints {
        states::drop_checkpoints(function);
    }
    if has_checkpoints || function.inlined.len() > inlined_before || program.is_speculative() {
        function.sweep();
    }
}

/// Inlines `valueOf` for the boxes that have turned out to be needed.
pub(crate) fn run_on_boxes<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    if shared::holds(function, |&op| boxed_by(op).is_some()) {
        let (mut budget, mut frames) = (policy::budget(function, program), Frames::new(function));
        inline_round(function, program, (&mut budget, &mut frames), Round::Boxes);
        function.sweep();
        crate::constant_prop::run(function, program);
    }
}

/// Which calls a walk over the function looks at.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    First,
    /// One without a checkpoint is the fallback of a guard.
    Later,
    Boxes,
}

fn inline_calls<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    if function.method.name == "<clinit>" {
        let refuse = |&block| refuse_all(function, block, Refusal::InInitializer, program);
        return function.order.iter().for_each(refuse);
    }
    if !function.order.iter().any(|&block| has_call(function, block)) {
        return;
    }
    let (mut budget, mut frames) = (policy::budget(function, program), Frames::new(function));
    for round in [Round::First].into_iter().chain([Round::Later; MAX_LATER_ROUNDS]) {
        let inlined_before = function.inlined.len();
        inline_round(function, program, (&mut budget, &mut frames), round);
        let may_gain = program.is_speculative()
            && function.inlined.len() > inlined_before
            && shared::holds(function, |op| matches!(op, Op::CallDynamic(_)));
        if !may_gain {
            break;
        }
        function.sweep();
        crate::constant_prop::run(function, program);
    }
}

fn has_call(function: &Function<'_>, block: Block) -> bool {
    function.instructions(block).any(|it| matches!(it.op, Op::Call(..) | Op::CallDynamic(_)))
}

fn inline_round<'a>(
    function: &mut Function<'a>,
    program: &'a dyn Program,
    (budget, frames): (&mut i32, &mut Frames<'a>),
    round: Round,
) {
    let arena = function.arena;
    let cfg = Cfg::new(function);
    let heat = Heat::of_blocks(function, &cfg);
    let blocks = cfg.reverse_postorder().iter().filter(|&&block| has_call(function, block));
    let mut unvisited = ArenaVec::from_iter_in(blocks.map(|&it| (it, heat[it])), arena);
    unvisited.sort_unstable_by_key(|&(block, heat)| (heat, std::cmp::Reverse(cfg.rank(block))));

    let mut inliner = Inliner {
        program,
        unvisited,
        budget,
        frames,
        round,
        origins: Origins::new(function),
        aliases: Aliases::new(function),
        split_handlers: arena_map(arena),
        state: None,
        function,
    };
    while let Some((block, heat)) = inliner.unvisited.pop() {
        inliner.visit(block, heat);
    }
    let Inliner { function, aliases, .. } = inliner;
    aliases.apply(function);
}

/// Brings what a front end has built into the form that a [`Callee`] has.
pub fn prepare_callee<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    remarks::silenced(|| {
        crate::resolve::run(function, program);
        crate::ssa_transform::run(function, program);
    });
}

fn refuse_all(function: &Function<'_>, block: Block, refusal: Refusal<'_>, program: &dyn Program) {
    let calls = function.instructions(block).filter(|it| policy::is_call(it));
    calls.for_each(|call| refusal.remark(call, program));
}

struct Inliner<'f, 'a> {
    function: &'f mut Function<'a>,
    program: &'a dyn Program,
    /// The blocks whose calls are yet to be looked at, the next one last.
    unvisited: ArenaVec<'a, (Block, Heat)>,
    /// The growth that is left.
    budget: &'f mut i32,
    frames: &'f mut Frames<'a>,
    round: Round,
    origins: Origins<'a>,
    aliases: Aliases<'a>,
    /// What follows the `catch` of each handler that an inlined `throw` jumps into.
    split_handlers: ArenaMap<'a, Block, Block>,
    /// That of the call that is being decided on.
    state: Option<CallState<'a>>,
}

/// A call that is to be replaced.
struct Inlinee<'a> {
    /// It is direct.
    call: Instruction<'a>,
    heat: Heat,
    /// The test that the hierarchy's guess must pass, and the dispatched call to make otherwise.
    guard: Option<(Op<'a>, Op<'a>)>,
    /// The receiver's very class, if a test has proven it.
    receiver: Option<ClassName<'a>>,
    init_check: Option<Op<'a>>,
    /// What must hold for the call to lead to this body. It is tested after any `init_check`.
    fact: Option<Fact<'a>>,
    state: Option<CallState<'a>>,
    callee: &'a Function<'a>,
    is_glue: bool,
    survey: Survey<'a>,
}

impl<'a> Inlinee<'a> {
    /// Whether the callee's class may be left uninitialised, against what its own calls assume.
    fn skips_initialization(&self) -> bool {
        matches!(self.call.op, Op::Call(_, Readiness::Unknown)) && self.init_check.is_none()
    }

    /// That of each of the callee's blocks, in its new place.
    fn heat_of_blocks(&self) -> impl Fn(Block) -> Heat + use<'_, 'a> {
        let of_callee = || Frequency::of_blocks(self.callee, &Cfg::new(self.callee));
        let frequencies = self.heat.is_profiled().then(of_callee);
        move |block| match &frequencies {
            _ if self.survey.is_doomed[block] => Heat::Cold,
            Some(frequencies) => self.heat.times(frequencies[block]),
            None => self.heat,
        }
    }
}

/// What takes the place of a call.
#[expect(clippy::large_enum_variant, reason = "there is one at a time, on the stack")]
enum Replacement<'a> {
    Body(Inlinee<'a>),
    /// A body for each of the receivers that a profile has seen.
    Cases(guards::Cases<'a>),
}

impl<'a> Inliner<'_, 'a> {
    fn visit(&mut self, mut block: Block, heat: Heat) {
        // A handler keeps its `catch`, and may be split while its own calls are being replaced.
        if shared::is_handler(self.function, block) {
            return refuse_all(self.function, block, Refusal::InHandler, self.program);
        }
        let mut end = self.function[block].terminator;
        let mut pending = shared::take_instructions(self.function, block);
        pending.reverse();
        while let Some(inst) = pending.pop() {
            let previous = self.function[block].insts.last();
            self.state = previous.and_then(|&previous| CallState::of(&self.function[previous]));
            let handler = shared::take_handler(&mut { end }, inst);
            if let Op::CallDynamic(_) = self.function[inst].op {
                block = self.link(block, inst, handler);
            }
            if let Op::Call(..) = self.function[inst].op {
                self.bind(inst);
                block = self.link(block, inst, handler);
            }
            let Some(replacement) = self.choose(inst, heat) else {
                self.function[block].insts.push(inst);
                continue;
            };
            shared::take_handler(&mut end, inst);
            match replacement {
                Replacement::Body(inlinee)
                    if inlinee.survey.is_straight
                        && inlinee.guard.is_none()
                        && handler.is_none() =>
                {
                    pending.extend(self.splice_straight(&inlinee).into_iter().rev());
                }
                Replacement::Body(inlinee) => block = self.splice(block, &inlinee, handler),
                Replacement::Cases(cases) => block = self.splice_cases(block, cases, handler),
            }
        }
        self.function[block].terminator = end;
    }

    /// Notes a new block. It comes next, unless a profile says that others deserve the budget more.
    fn put_off(&mut self, block: Block, heat: Heat) {
        if !self.function.is_hot {
            self.unvisited.push((block, heat));
        } else if has_call(self.function, block) {
            let place = self.unvisited.partition_point(|waiting| waiting.1 < heat);
            self.unvisited.insert(place, (block, heat));
        }
    }

    /// Decides on an instruction.
    fn choose(&mut self, inst: Inst, heat: Heat) -> Option<Replacement<'a>> {
        let arena = self.function.arena;
        let mut call = self.function[inst];
        let Op::Call(method, _) = call.op else { return None };
        match self.round {
            Round::Later if self.state.is_none() => return None,
            Round::Boxes if boxed_by(call.op).is_none() => return None,
            _ => {}
        }
        call.args =
            arena.alloc_slice_fill_iter(call.args.iter().map(|&it| self.aliases.resolve(it)));
        let (choice, counter, manner) = match devirtualize::is_dispatched(method) {
            true if let Some(inlinee) = self.assume_callee(call, method, heat) => {
                (Ok(Replacement::Body(inlinee)), &CALLS_ASSUMED, ", as no class overrides it yet")
            }
            true => (self.speculate(call, method, heat), &CALLS_GUARDED, " behind a guard"),
            false => (
                self.admit(call, heat, Evidence::Certain).map(Replacement::Body),
                &CALLS_INLINED,
                "",
            ),
        };
        match &choice {
            Ok(_) => remark!(*counter, call.position, "{} is inlined{manner}", the(call.op)),
            Err(refusal) => refusal.remark(&call, self.program),
        }
        choice.ok()
    }

    /// Takes the one method that a virtual call can choose so far, if that is worth inlining.
    fn assume_callee(
        &mut self,
        call: Instruction<'a>,
        method: &Method<'a>,
        heat: Heat,
    ) -> Option<Inlinee<'a>> {
        let holder = self.state.and_then(|_| self.program.sole_callee(method))?;
        let binding = Some(MethodBinding::Direct(holder));
        let direct = self.function.arena.alloc(Method { binding, ..*method });
        let inlinee = self.admit(guards::calling(call, direct), heat, Evidence::Assumed).ok()?;
        Some(Inlinee { fact: Some(Fact::SoleCallee { call: method.reference, holder }), ..inlinee })
    }

    /// Charges the budget for a direct call's callee and for its guards, if they are worth it.
    fn admit(
        &mut self,
        call: Instruction<'a>,
        heat: Heat,
        evidence: Evidence,
    ) -> Result<Inlinee<'a>, Refusal<'a>> {
        let arena = self.function.arena;
        let Op::Call(method, readiness) = call.op else { unreachable!("only calls are chosen") };
        let Some(MethodBinding::Direct(class)) = method.binding else {
            return Err(Refusal::Unbound);
        };
        let reference = MethodRef { class, ..method.reference };
        if crate::intrinsics::covers(reference)
            || self.round != Round::Boxes && boxed_by(call.op).is_some()
        {
            return Err(Refusal::Known);
        }
        let depth = self.frames.admit(self.function, call.position, reference, self.program);
        if !self.program.is_speculative() {
            depth?;
        }

        let is_seen = matches!(evidence, Evidence::Seen { .. } | Evidence::Assumed);
        let is_hot = heat.is_profiled() && (is_seen || self.program.is_hot(reference));
        let mut allowance = self.allowance(&call, heat, is_hot);
        let max_bytes = allowance.bytes;
        let no_body = Refusal::NoBody { callee: reference, max_bytes, heat };
        let Callee { function: callee, class: binding, is_glue } =
            self.program.callee(reference, max_bytes).ok_or(no_body)?;
        let is_glue =
            is_glue && heat != Heat::Cold && self.frames.has_room(self.function, call.position);
        match is_glue {
            true => allowance = Allowance::GLUE,
            false => depth?,
        }
        let constant = |&arg: &_| match self.literal(arg)? {
            Literal::Constant(constant) => Some(constant),
            Literal::Object(_) => None,
        };
        let constants = ArenaVec::from_iter_in(call.args.iter().map(constant), arena).into_iter();
        let tolerance = Tolerance {
            loops: allowance.takes_loops,
            unbound_references: self.program.is_running(),
        };
        let survey = Survey::new(callee, constants, policy::call_size(&call), tolerance)?;
        // A call with a receiver has had its test already.
        let named = method.reference.class;
        let is_uncertain = !method.kind.has_receiver() && !self.program.is_certain(named);
        let fact = is_uncertain.then_some(Fact::SameClass(named));
        if self.state.is_none() && (is_uncertain || survey.has_assumptions) {
            return Err(Refusal::NoState);
        }
        let needs_check = is_uncertain || self.needs_init_check(callee, &survey, readiness);
        let growth = survey.size
            - policy::call_size(&call)
            - i32::from(!survey.has_calls) * policy::LEAF_BONUS
            + i32::from(needs_check) * policy::INIT_CHECK_SIZE
            + evidence.guard_size();
        if growth > allowance.growth {
            let heat = Some(heat).filter(|_| allowance.growth < *self.budget);
            return Err(Refusal::OverBudget { growth, allowance: allowance.growth, heat });
        }
        *self.budget -= if is_glue { 0 } else { growth.max(0) };
        let init_check = needs_check
            .then(|| Op::InitCheck(arena.alloc(Class { name: class, binding: Some(binding) })));
        let (guard, receiver, state) = (None, None, self.state);
        Ok(Inlinee {
            call,
            heat,
            guard,
            receiver,
            init_check,
            fact,
            state,
            callee,
            is_glue,
            survey,
        })
    }

    /// Besides initialising the callee's class, the check loads it and fills its slot.
    fn needs_init_check(
        &self,
        callee: &Function<'_>,
        survey: &Survey<'_>,
        readiness: Readiness,
    ) -> bool {
        let class = callee.method.class;
        if self.program.is_running() && self.program.is_initialized(class) {
            return false;
        }
        if readiness == Readiness::Unknown {
            return survey.has_sites && !ClassName::INERT.contains(&class)
                || survey.uses_own_statics
                || !self.program.has_no_initializer(class);
        }
        survey.uses_own_statics && !survey.checks_own_class && class != self.function.method.class
    }

    fn allowance(&self, call: &Instruction<'a>, heat: Heat, is_callee_hot: bool) -> Allowance {
        let is_fresh = |&arg: &_| matches!(self.origins.op(self.function, arg), Some(Op::New(_)));
        let is_fresh = heat == Heat::Plain && call.args.iter().any(is_fresh);
        let allowance = if is_fresh { Heat::Warm } else { heat }
            .allowance(is_callee_hot, self.program.is_speculative());
        Allowance { growth: allowance.growth.min(*self.budget), ..allowance }
    }

    /// Makes a dispatched call direct by what inlining has brought together, which `Devirtualize` has
    /// not seen.
    fn bind(&mut self, inst: Inst) {
        let Instruction { op: Op::Call(method, readiness), args, position, .. } =
            self.function[inst]
        else {
            return;
        };
        let has_news = !self.function.inlined.is_empty() || self.program.is_speculative();
        if !has_news || !devirtualize::is_dispatched(method) {
            return;
        }
        let receiver = self.aliases.resolve(args[0]);
        let ty = match self.literal(receiver) {
            Some(Literal::Object(object)) => Some(Type::Exact(object.class.name)),
            _ => self.frames.type_of(self.function, position, receiver),
        };
        let ty = ty.or_else(|| self.origins.type_of(self.function, receiver));
        let bind = |ty| devirtualize::bind(self.function.arena, self.program, ty, method);
        if let Some(direct) = ty.and_then(bind) {
            self.function[inst].op = Op::Call(direct, readiness);
        }
    }
}
