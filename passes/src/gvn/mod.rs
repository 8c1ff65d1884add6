//! Global value numbering: one walk down the dominator tree, which drops what has been done on
//! every way to it, the loads and stores that change nothing, and the checks that are sure to pass.
//!
//! What a tried instruction does, and what a branch finds, holds only along one edge. It is learnt
//! at the top of that edge's target, if there is no other way in.

mod accesses;
mod admissions;
mod checks;
mod edges;
mod fusion;
mod knowledge;
mod versions;

use oatmill_ir::analysis::{Cfg, Definitions, Dominators};
use oatmill_ir::{
    ArenaVec, Block, Constant, Effects, FactTest, Function, Inst, Instruction, Nullness, Op,
    Program, Readiness, Table, Terminator, Value,
};
use oatmill_model::{CallKind, ClassName, MethodBinding};
use oatmill_timings::Counter;

use self::accesses::{MergedLoad, UnseenStores};
use self::knowledge::{Event, Knowledge, Property};
use self::versions::{Changes, Versions};
use crate::remark;
use crate::remarks::{done, end_of, missed, the};
use crate::shared::memory::{self, Location};
use crate::shared::proofs::{self, ObjectTest};
use crate::shared::{self, Aliases, Constants, Lists, Range, arithmetic, phis};

static VALUES_REUSED: Counter = done("values_reused");
static LOADS_REMOVED: Counter = done("loads_removed");
static STORES_REMOVED: Counter = done("stores_removed");
static CHECKS_REMOVED: Counter = done("checks_removed");
static BRANCHES_FOLDED: Counter = done("branches_folded");
static CHECKS_KEPT: Counter = missed("checks_kept");

/// Removes repeated work, needless loads and stores, and casts, store checks and class
/// initialisation checks that cannot fail. What this leaves unused is for `BBOpt` to drop.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let mut numbering = Numbering::new(function, program, &cfg, &dominators);
    for &block in dominators.preorder() {
        if numbering.enter(block) {
            numbering.visit(block);
        }
    }
    for index in 0..numbering.merged_loads.len() {
        numbering.load_from_phi(numbering.merged_loads[index]);
    }
    let Numbering { aliases, constants, definitions, .. } = numbering;
    admissions::drop_repeats(function, program, (&cfg, &dominators), &definitions);
    function.sweep();
    constants.gather(function);
    aliases.apply(function);
}

struct Numbering<'f, 'a> {
    function: &'f mut Function<'a>,
    program: &'a dyn Program,
    cfg: &'f Cfg<'a>,
    dominators: &'f Dominators<'a>,
    definitions: Definitions<'a>,
    phi_inputs: Lists<'a, Value, Value>,
    /// Worked out when the walk first meets a loop.
    loops: Option<Table<'a, Block, Changes<'a>>>,
    aliases: Aliases<'a>,
    constants: Constants<'a>,
    knowledge: Knowledge<'f, 'a>,
    /// Full until the walk reaches a value's definition.
    ranges: Table<'a, Value, Range>,
    is_passed: Table<'a, Block, bool>,

    versions: Versions,
    /// The versions at the end of each block that the walk has passed, unless it is dead.
    exits: Table<'a, Block, Option<&'a Versions>>,
    /// The version that each merge gave to the regions that differed, in ascending order.
    merges: ArenaVec<'a, (u32, Block)>,
    merged_loads: ArenaVec<'a, MergedLoad>,
    unseen: UnseenStores,
    /// When each zeroed object was allocated. For any other value it is zero.
    births: Table<'a, Value, u32>,
    /// Changes with each block and each call. A string or a mirror is reused only while it stays
    /// the same, since loading one again is cheaper than saving it across a call.
    stretch: u32,
    /// The source of new versions, births and stretches.
    clock: u32,
}

impl<'f, 'a> Numbering<'f, 'a> {
    fn new(
        function: &'f mut Function<'a>,
        program: &'a dyn Program,
        cfg: &'f Cfg<'a>,
        dominators: &'f Dominators<'a>,
    ) -> Self {
        Self {
            program,
            cfg,
            dominators,
            definitions: Definitions::new(function),
            phi_inputs: phis::inputs(function),
            loops: None,
            aliases: Aliases::new(function),
            constants: Constants::new(function),
            knowledge: Knowledge::new(function, dominators),
            ranges: function.per_value(Range::FULL),
            is_passed: function.per_block(false),
            versions: Versions::default(),
            exits: function.per_block(None),
            merges: ArenaVec::new_in(function.arena),
            merged_loads: ArenaVec::new_in(function.arena),
            unseen: UnseenStores::default(),
            births: function.per_value(0),
            stretch: 0,
            clock: 0,
            function,
        }
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    fn definition(&self, value: Value) -> Option<Instruction<'a>> {
        self.definitions.of(self.function, value)
    }

    fn constant(&self, value: Value) -> Option<Constant> {
        self.definitions.constant(self.function, value)
    }

    fn visit(&mut self, block: Block) {
        for &phi in &self.function[block].params {
            let inputs =
                self.phi_inputs.of(phi).map(|input| self.ranges[self.aliases.resolve(input)]);
            self.ranges[phi] = inputs.reduce(Range::union).unwrap_or(Range::FULL);
        }
        let tried = shared::tried(self.function, block);
        for index in 0..self.function[block].insts.len() {
            let inst = self.function[block].insts[index];
            let instruction = self.simplify(inst);
            if let Some(value) = self.earlier_result(inst, &instruction) {
                remark_on_removal(&instruction);
                if let (Some(result), Some(value)) = (instruction.result, value) {
                    self.aliases.replace(result, value);
                }
                self.function.remove(inst);
                continue;
            }
            if let Some(result) = instruction.result {
                self.ranges[result] = Range::of_result(&instruction, |arg| self.ranges[arg]);
            }
            if let Instruction { op: op @ (Op::CastCheck(..) | Op::StoreCheck), position, .. } =
                instruction
            {
                let reason = "no allocation, cast or type test before it proves the class";
                remark!(CHECKS_KEPT, position, "{} stays: {reason}", the(op));
            }
            self.touch_memory(inst, &instruction);
            if tried != Some(inst) {
                self.learn_from(&instruction);
            }
        }
        self.simplify_terminator(block);
        self.exits[block] = Some(self.function.arena.alloc(self.versions));
    }

    /// Rewrites an instruction in place, into one that does less.
    fn simplify(&mut self, inst: Inst) -> Instruction<'a> {
        let mut instruction = self.function[inst];
        let Instruction { op, args, .. } = &mut instruction;
        if args.iter().any(|&arg| self.aliases.resolve(arg) != arg) {
            let resolved = args.iter().map(|&arg| self.aliases.resolve(arg));
            *args = self.function.arena.alloc_slice_fill_iter(resolved);
        }
        if let Some(simpler) = proofs::given_object(*op).filter(|_| self.is_object(args[0])) {
            *op = simpler;
        }
        match *op {
            Op::Call(method, Readiness::Unknown)
                if static_holder(*op).is_some_and(|holder| self.is_initialized(holder)) =>
            {
                *op = Op::Call(method, Readiness::Ready);
            }
            Op::ArrayStore(storage, _) => *args = self.without_narrowing(args, storage),
            Op::Put(field, _) => *args = self.without_narrowing(args, field.reference.ty.storage()),
            _ => {
                if let Some(constant) = self.constant_result(&instruction) {
                    remark!(
                        VALUES_REUSED,
                        instruction.position,
                        "{} yields a constant",
                        the(instruction.op)
                    );
                    (instruction.op, instruction.args) = (Op::Const(constant), &[]);
                }
            }
        }
        self.function[inst] = instruction;
        instruction
    }

    /// The constants that `ConstantProp` cannot see, as they come through memory or a peeled loop.
    fn constant_result(&self, instruction: &Instruction<'a>) -> Option<Constant> {
        match (instruction.op, instruction.args) {
            (Op::Binary(op), &[left, right]) => {
                arithmetic::binary(op, self.constant(left)?, self.constant(right)?)
            }
            (Op::InstanceOf(class, Nullness::NonNull), &[object]) => {
                self.passes_cast(object, class).then_some(Constant::Int(1))
            }
            (Op::IsExactly(class), &[object]) => {
                let own = self.exact_class(object)?;
                Some(Constant::Int((own.name == class.name).into()))
            }
            (Op::Get(_) | Op::ArrayLoad(_), &[owner, ..]) if self.births[owner] != 0 => {
                let location = Location::of(instruction).filter(|&at| self.is_untouched(at))?;
                Some(Constant::zero(location.storage.kind()))
            }
            _ => None,
        }
    }

    /// If an instruction has nothing to do, the value that stands for its result.
    fn earlier_result(
        &mut self,
        inst: Inst,
        instruction: &Instruction<'a>,
    ) -> Option<Option<Value>> {
        match (instruction.op, instruction.args) {
            (Op::Nop, _) => Some(None),
            (Op::Const(constant), _) => {
                let first = Some(self.constants.admit(inst, constant, instruction.result?));
                (first != instruction.result).then_some(first)
            }
            (Op::Narrow(storage), &[value]) if self.ranges[value].fits(storage) => {
                Some(Some(value))
            }
            (Op::ArrayLength, &[array])
                if let Some(Instruction { op: Op::NewArray(_), args: &[length], .. }) =
                    self.definition(array) =>
            {
                Some(Some(length))
            }
            (Op::Put(..) | Op::ArrayStore(..), &[.., value]) => {
                self.holds_already(Location::of(instruction)?, value).then_some(None)
            }
            _ if self.must_pass(instruction) => Some(None),
            _ => self.knowledge.recall(self.event(instruction)?),
        }
    }

    /// The event that a later instruction can be replaced by, if it would be the same.
    fn event(&self, instruction: &Instruction<'a>) -> Option<Event<'a>> {
        match instruction.op {
            // These are merged or decided in other ways.
            Op::Nop | Op::Const(_) | Op::NullCheck | Op::InitCheck(_) | Op::CastCheck(..) => None,
            // Another class's code has other rights, and links through slots of its own.
            op if !op.is_bound() && self.function.inlined_at(instruction.position).is_some() => {
                None
            }
            Op::Assume(assumption) => match assumption.fact.test() {
                FactTest::Admitted(class) => Some(Event::Admitted(class)),
                FactTest::Valid => Some(Event::Valid(self.versions.safepoint)),
                FactTest::Fails | FactTest::Chance => None,
            },
            op @ (Op::String(_) | Op::Mirror(_)) => Some(Event::Loaded(op, self.stretch)),
            Op::Get(_) | Op::ArrayLoad(_) => Location::of(instruction).map(|at| self.access(at)),
            op if op.effects() & (Effects::IDEMPOTENT | Effects::READS) == Effects::IDEMPOTENT => {
                Some(Event::completion(self.function, instruction))
            }
            _ => None,
        }
    }

    /// Takes note of an instruction that has completed.
    fn learn_from(&mut self, instruction: &Instruction<'a>) {
        if let Some(event) = self.event(instruction).filter(|_| !proofs::is_guess(instruction.op)) {
            self.knowledge.record(event, instruction.result);
        }
        if let Some(class) = memory::initialized_by(instruction.op) {
            self.knowledge.record(Event::Initialized(class), None);
        }
        match (instruction.op, instruction.args) {
            (Op::NullCheck, &[object]) => self.knowledge.add_property(object, Property::NotNull),
            (Op::CastCheck(class, _), &[reference]) => {
                self.knowledge.add_property(reference, Property::NullOrInstanceOf(class.name));
            }
            (Op::New(_) | Op::NewArray(_), _) => {
                let now = self.tick();
                instruction.result.into_iter().for_each(|object| self.births[object] = now);
            }
            (Op::Put(_, _) | Op::ArrayStore(_, _), &[.., value]) => {
                if let Some(location) = Location::of(instruction)
                    && self.ranges[value].fits(location.storage)
                {
                    self.knowledge.record(self.access(location), Some(value));
                }
            }
            (
                op @ (Op::Call(..) | Op::CallDynamic(_) | Op::CallVariable(..) | Op::CallRecord(_)),
                _,
            ) => {
                self.stretch = self.tick();
                if let (Op::Call(_, Readiness::Unknown), Some(holder)) = (op, static_holder(op))
                    && self.program.is_certain(holder)
                {
                    self.knowledge.record(Event::Called(holder), None);
                }
            }
            _ => {}
        }
    }

    fn simplify_terminator(&mut self, block: Block) {
        let mut terminator = self.function[block].terminator;
        terminator.args_mut().iter_mut().for_each(|arg| *arg = self.aliases.resolve(*arg));
        if let Some(edge) = arithmetic::taken_edge(&terminator, |value| self.constant(value)) {
            if !terminator.args().is_empty() {
                remark!(
                    BRANCHES_FOLDED,
                    end_of(self.function, block),
                    "the branch always goes one way"
                );
            }
            self.function[block].terminator = Terminator::Goto(edge);
            return;
        }
        let fused = fusion::fused_test(self.function, &self.definitions, &terminator);
        let Terminator::Branch { condition, args, if_true, if_false } = terminator else { return };
        let (condition, args) = fused.unwrap_or((condition, args));
        self.function[block].terminator = Terminator::Branch { condition, args, if_true, if_false };
        let side = match ObjectTest::of(self.function, &self.definitions, &terminator) {
            Some(ObjectTest { reference, side, class: None, .. }) if self.is_object(reference) => {
                Some(side)
            }
            _ => self.decide(condition, args),
        };
        if let Some(side) = side {
            remark!(
                BRANCHES_FOLDED,
                end_of(self.function, block),
                "an earlier test decides the branch"
            );
            shared::fold_branch(self.function, block, side);
        }
    }
}

fn remark_on_removal(&Instruction { op, result, position, .. }: &Instruction<'_>) {
    let (counter, reason) = match op {
        Op::Nop | Op::Const(_) => return,
        Op::Get(_) | Op::ArrayLoad(_) => (&LOADS_REMOVED, "an earlier access has its value"),
        Op::Put(..) | Op::ArrayStore(..) => (&STORES_REMOVED, "the value is there already"),
        _ if result.is_none() => (&CHECKS_REMOVED, "what comes before it leaves it nothing to do"),
        _ => (&VALUES_REUSED, "its value is at hand"),
    };
    remark!(*counter, position, "{} goes: {reason}", the(op));
}

/// The class that a bound static call initialises.
fn static_holder(op: Op<'_>) -> Option<ClassName<'_>> {
    match op {
        Op::Call(method, _) if method.kind == CallKind::Static => match method.binding? {
            MethodBinding::Direct(holder) => Some(holder),
            _ => None,
        },
        _ => None,
    }
}
