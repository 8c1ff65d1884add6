//! Value numbering: one walk down the dominator tree, which drops what has been done on every way
//! to it and the checks that are sure to pass.
//!
//! What a tried instruction does, and what a branch finds, holds only along one edge. It is learnt
//! at the top of that edge's target, if there is no other way in.

mod checks;
mod knowledge;
mod memory;
mod ranges;

use oatmill_ir::analysis::{Cfg, Definitions, Dominators};
use oatmill_ir::{
    Block, Constant, Effects, Function, Inst, Instruction, Nullness, Op, Readiness, Table,
    Terminator, Value,
};
use oatmill_model::{CallKind, ClassName, MethodBinding, Resolver, Storage};

use self::knowledge::{Event, Knowledge, Property};
use self::memory::{Location, Memory};
use self::ranges::Range;
use super::fusion;
use crate::shared::proofs::{self, ObjectTest};
use crate::shared::{self, Aliases, Lists, phis};

/// Also makes the replacements in `aliases`.
pub(super) fn remove_repeats<'a>(
    function: &mut Function<'a>,
    resolver: &'a dyn Resolver,
    aliases: Aliases<'a>,
) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let mut final_memories = function.per_block(Memory::default());
    let mut numbering = Numbering {
        resolver,
        definitions: Definitions::new(function),
        phi_inputs: phis::inputs(function),
        aliases,
        knowledge: Knowledge::new(function, &dominators),
        ranges: function.per_value(Range::FULL),
        memory: Memory::default(),
        stretch: 0,
        clock: 0,
        function,
    };
    for &block in dominators.preorder() {
        numbering.knowledge.here = block;
        numbering.stretch = numbering.tick();
        if let &[source] = cfg.predecessors(block) {
            numbering.memory = final_memories[source];
            numbering.learn_from_edge(source, block);
        } else {
            numbering.memory = Memory::unknown(numbering.tick());
        }
        numbering.visit(block);
        final_memories[block] = numbering.memory;
    }
    let aliases = numbering.aliases;
    function.sweep();
    aliases.apply(function);
}

struct Numbering<'f, 'a> {
    function: &'f mut Function<'a>,
    resolver: &'a dyn Resolver,
    definitions: Definitions<'a>,
    phi_inputs: Lists<'a, Value, Value>,
    aliases: Aliases<'a>,
    knowledge: Knowledge<'f, 'a>,
    /// Full until the walk reaches a value's definition.
    ranges: Table<'a, Value, Range>,
    memory: Memory,
    /// Changes with each block and each call. A string or a mirror is reused only while it stays
    /// the same, since loading one again is cheaper than saving it across a call.
    stretch: u32,
    /// The source of new versions and stretches.
    clock: u32,
}

impl<'a> Numbering<'_, 'a> {
    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    fn definition(&self, value: Value) -> Option<Instruction<'a>> {
        self.definitions.of(self.function, value)
    }

    fn visit(&mut self, block: Block) {
        for &phi in &self.function[block].params {
            let inputs =
                self.phi_inputs.of(phi).map(|input| self.ranges[self.aliases.resolve(input)]);
            self.ranges[phi] = inputs.reduce(Range::union).unwrap_or(Range::FULL);
        }
        let tried = shared::tried(self.function, block);
        for inst in shared::instructions_of(self.function, block) {
            self.simplify(inst);
            let instruction = self.function[inst];
            if let Some(value) = self.earlier_result(&instruction) {
                if let (Some(result), Some(value)) = (instruction.result, value) {
                    self.aliases.replace(result, value);
                }
                self.function.remove(inst);
                continue;
            }
            if let Some(result) = instruction.result {
                self.ranges[result] = Range::of_result(&instruction, |arg| self.ranges[arg]);
            }
            if tried != Some(inst) {
                self.learn_from(&instruction);
            }
        }
        self.simplify_terminator(block);
    }

    /// Rewrites an instruction in place, into one that does less.
    fn simplify(&mut self, inst: Inst) {
        let arena = self.function.arena;
        let Instruction { mut op, mut args, .. } = self.function[inst];
        if args.iter().any(|&arg| self.aliases.resolve(arg) != arg) {
            args = arena.alloc_slice_fill_iter(args.iter().map(|&arg| self.aliases.resolve(arg)));
        }
        if let Some(simpler) = proofs::given_object(op).filter(|_| self.is_object(args[0])) {
            op = simpler;
        }
        match op {
            Op::Call(method, Readiness::Unknown)
                if static_holder(op).is_some_and(|holder| self.is_initialized(holder)) =>
            {
                op = Op::Call(method, Readiness::Ready);
            }
            Op::InstanceOf(class, Nullness::NonNull) if self.passes_cast(args[0], class) => {
                (op, args) = (Op::Const(Constant::Int(1)), &[]);
            }
            Op::ArrayStore(storage, _) => args = self.without_narrowing(args, storage),
            Op::Put(field, _) => args = self.without_narrowing(args, field.reference.ty.storage()),
            _ => {}
        }
        self.function[inst] = Instruction { op, args, ..self.function[inst] };
    }

    /// A store's arguments, less a `Narrow` that its own truncation repeats.
    fn without_narrowing(&self, args: &'a [Value], storage: Storage) -> &'a [Value] {
        let last = args.len() - 1;
        match self.definition(args[last]) {
            Some(Instruction { op: Op::Narrow(narrow), args: &[wide], .. })
                if ![narrow, storage].contains(&Storage::Boolean)
                    && narrow.size() >= storage.size() =>
            {
                let args = self.function.arena.alloc_slice_copy(args);
                args[last] = wide;
                args
            }
            _ => args,
        }
    }

    /// If an instruction has nothing to do, the value that stands for its result.
    fn earlier_result(&self, instruction: &Instruction<'a>) -> Option<Option<Value>> {
        match (instruction.op, instruction.args) {
            (Op::Nop, _) => Some(None),
            (Op::Narrow(storage), &[value]) if self.ranges[value].fits(storage) => {
                Some(Some(value))
            }
            (Op::ArrayLength, &[array])
                if let Some(Instruction { op: Op::NewArray(_), args: &[length], .. }) =
                    self.definition(array) =>
            {
                Some(Some(length))
            }
            _ if self.must_pass(instruction) => Some(None),
            _ => self.knowledge.recall(self.event(instruction)?),
        }
    }

    /// The event that a later instruction can be replaced by, if it would be the same.
    fn event(&self, instruction: &Instruction<'a>) -> Option<Event<'a>> {
        match instruction.op {
            // These are merged or decided in other ways.
            Op::Const(_) | Op::NullCheck | Op::InitCheck(_) | Op::CastCheck(..) => None,
            op @ (Op::String(_) | Op::Mirror(_)) => Some(Event::Loaded(op, self.stretch)),
            Op::Get(_) | Op::ArrayLoad(_) => Location::of(instruction).map(|at| self.access(at)),
            op if op.effects().contains(Effects::IDEMPOTENT) => {
                Some(Event::completion(self.function, instruction))
            }
            _ => None,
        }
    }

    fn access(&self, location: Location<'a>) -> Event<'a> {
        Event::Accessed(location, self.memory.version(location))
    }

    /// Takes note of an instruction that has completed.
    fn learn_from(&mut self, instruction: &Instruction<'a>) {
        let now = self.tick();
        self.memory.update(instruction, now);
        if let Some(event) = self.event(instruction) {
            self.knowledge.record(event, instruction.result);
        }
        match (instruction.op, instruction.args) {
            (Op::NullCheck, &[object]) => self.knowledge.add_property(object, Property::NotNull),
            (Op::CastCheck(class, _), &[reference]) => {
                self.knowledge.add_property(reference, Property::NullOrInstanceOf(class.name));
            }
            (Op::BoundsCheck, &[index, length]) => {
                self.knowledge
                    .add_property(length, Property::Exceeds(self.ranges[index].min.max(0)));
            }
            // An unbound class is linked through a slot of its own.
            (Op::InitCheck(class) | Op::New(class), _) if class.binding.is_some() => {
                self.knowledge.record(Event::Initialized(class.name), None);
            }
            (Op::Put(_, _) | Op::ArrayStore(_, _), &[.., value]) => {
                if let Some(location) = Location::of(instruction)
                    && self.ranges[value].fits(location.storage())
                {
                    self.knowledge.record(self.access(location), Some(value));
                }
            }
            (op @ (Op::Call(..) | Op::CallDynamic(_)), _) => {
                self.stretch = now;
                if let (Op::Call(_, Readiness::Unknown), Some(holder)) = (op, static_holder(op)) {
                    self.knowledge.record(Event::Called(holder), None);
                }
            }
            _ => {}
        }
    }

    fn learn_from_edge(&mut self, source: Block, block: Block) {
        let terminator = self.function[source].terminator;
        match terminator {
            // A handler needs no word of what the instruction wrote: its `Catch` forgets all memory.
            Terminator::Try { inst, normal, .. } if normal.target == block => {
                let instruction = self.function[inst];
                if !matches!(instruction.op, Op::Nop) {
                    self.learn_from(&instruction);
                }
            }
            Terminator::Branch { condition, args, if_true, .. } => {
                let side = if_true.target == block;
                let kind = self.function.kind(args[0]);
                let found = if side { condition } else { condition.negated(kind) };
                let (subject, relation, other) = self.oriented(found, args);
                self.knowledge.add_property(subject, Property::Compares(relation, other));
                let test = ObjectTest::of(self.function, &self.definitions, &terminator);
                if let Some(ObjectTest { reference, class, .. }) = test.filter(|t| t.side == side) {
                    self.knowledge.add_property(reference, Property::NotNull);
                    if let Some(class) = class {
                        self.knowledge
                            .add_property(reference, Property::NullOrInstanceOf(class.name));
                    }
                }
            }
            _ => {}
        }
    }

    fn simplify_terminator(&mut self, block: Block) {
        let mut terminator = self.function[block].terminator;
        terminator.args_mut().iter_mut().for_each(|arg| *arg = self.aliases.resolve(*arg));
        let fused = fusion::fused_test(self.function, &self.definitions, &terminator);
        let Terminator::Branch { condition, args, if_true, if_false } = terminator else { return };
        let (condition, args) = fused.unwrap_or((condition, args));
        self.function[block].terminator = Terminator::Branch { condition, args, if_true, if_false };
        let side = match ObjectTest::of(self.function, &self.definitions, &terminator) {
            Some(ObjectTest { reference, side, class: None }) if self.is_object(reference) => {
                Some(side)
            }
            _ => self.decide(condition, args),
        };
        if let Some(side) = side {
            shared::fold_branch(self.function, block, side);
        }
    }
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
