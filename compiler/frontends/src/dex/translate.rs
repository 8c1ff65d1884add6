//! Drives the emitter through typed steps.

use oatmill_classpath::Method;
use oatmill_classpath::dex::DexCode;
use oatmill_ir::{ArenaVec, BinaryOp, Block, Case, Constant, Op, Value, filled};
use oatmill_model::{CallKind, Kind, Storage};

use super::graph::{Graph, Node};
use super::step::{Action, Output, Step};
use super::typing::Arguments;
use crate::emit::{Emitter, Handlers};
use crate::rejection::Result;

/// Emits the blocks that are reached, in the order of the code.
pub(super) fn emit<'a>(
    emit: &mut Emitter<'a>,
    method: Method<'a>,
    code: DexCode<'a>,
    graph: &Graph<'a>,
    steps: &[Step<'a>],
    arguments: &Arguments<'a>,
) -> Result<()> {
    let arena = emit.arena();
    let mut translator = Translator {
        method,
        code,
        registers: filled(arena, code.registers.into(), [None; Kind::ALL.len()]),
        labels: filled(arena, graph.nodes.len(), Block::ENTRY),
        lists: filled(arena, graph.nodes.len(), Handlers::NONE),
        args: ArenaVec::new_in(arena),
        emit,
    };
    translator.enter(graph, arguments);
    let nodes = graph.nodes.iter().enumerate();
    for (index, node) in nodes.filter(|(_, node)| node.is_reached && !node.steps.is_empty()) {
        translator.block(index, node, &steps[node.steps.clone()])?;
    }
    Ok(())
}

struct Translator<'a, 'e> {
    emit: &'e mut Emitter<'a>,
    method: Method<'a>,
    code: DexCode<'a>,
    /// The IR's register for each DEX register and kind.
    registers: ArenaVec<'a, [Option<Value>; Kind::ALL.len()]>,
    /// What stands for each node of the graph: a label for a block, and else a list of handlers.
    labels: ArenaVec<'a, Block>,
    lists: ArenaVec<'a, Handlers>,
    /// The current step's inputs.
    args: ArenaVec<'a, Value>,
}

impl<'a> Translator<'a, '_> {
    /// Takes the arguments, and makes the labels and the lists of handlers.
    fn enter(&mut self, graph: &Graph<'a>, arguments: &Arguments<'a>) {
        for (place, &param) in arguments.places.iter().zip(self.emit.params()) {
            self.registers[usize::from(place.register)][self.emit.kind(param) as usize] =
                Some(param);
        }
        // The first block goes on in the entry, unless something jumps to it.
        let first = usize::from(!graph.nodes[0].closes_cycle);
        for (index, node) in graph.nodes.iter().enumerate().skip(first).filter(|it| it.1.is_reached)
        {
            if !node.steps.is_empty() {
                self.labels[index] = self.emit.block();
            }
            for (&class, &handler) in node.classes.iter().zip(node.successors).rev() {
                let handler = self.labels[handler as usize];
                self.lists[index] = self.emit.handlers(class, handler, self.lists[index]);
            }
        }
        if self.labels[0] != Block::ENTRY {
            self.emit.goto(self.labels[0]);
        }
    }

    fn block(&mut self, index: usize, node: &Node<'a>, steps: &[Step<'a>]) -> Result<()> {
        if self.labels[index] != Block::ENTRY {
            self.emit.begin(self.labels[index]);
        }
        // The emitter's labels would poll after every backward jump, but DEX compilers share exits
        // and move rare code away, so that many such jumps close no cycle.
        if node.closes_cycle {
            self.emit.at(steps[0].position);
            self.emit.effect(Op::SuspendCheck, &[]);
        }
        for step in steps {
            self.emit.at(step.position);
            self.emit.cover(step.handlers.map_or(Handlers::NONE, |list| self.lists[list as usize]));
            self.step(step)?;
        }
        self.leave(steps[steps.len() - 1].action, node.successors);
        Ok(())
    }

    fn step(&mut self, step: &Step<'a>) -> Result<()> {
        if let (Action::Move, Some(output)) = (step.action, step.output) {
            let source = step.inputs[0].register;
            for kind in output.wanted.iter() {
                let [to, from] = [output.register, source].map(|it| self.register(it, kind));
                self.emit.copy(to, from);
            }
            return Ok(());
        }
        for (register, class) in self.method.casts_at(step.position.0) {
            let object = self.register(register, Kind::Ref);
            self.emit.check_cast(class, object);
        }
        self.args.clear();
        for input in &*step.inputs {
            let value = self.register(input.register, input.kind());
            self.args.push(value);
        }
        match (self.operate(step)?, step.output) {
            (Some(value), Some(output)) => self.assign(output.register, value),
            (None, Some(output)) => self.materialize(step.action, output),
            (_, None) => {}
        }
        Ok(())
    }

    /// Emits what a step does within its block, and returns its result if that has one kind.
    fn operate(&mut self, step: &Step<'a>) -> Result<Option<Value>> {
        let (emit, args) = (&mut *self.emit, &*self.args);
        Ok(Some(match step.action {
            Action::Exception => {
                let exception = emit.exception();
                emit.snapshot(exception)
            }
            Action::String(text) => emit.string(text),
            Action::Mirror(class) => emit.mirror(class),
            Action::MethodHandle => emit.method_handle_constant(),
            Action::MethodType => emit.method_type_constant(),
            Action::InstanceOf(class) => emit.instance_of(class, args[0]),
            Action::New(class) => emit.new_object(class),
            Action::Get(field) => emit.get(*field, args.first().copied()),
            Action::NewArray(class) => emit.new_array(class, args[0]),
            Action::FilledArray(class, element) => emit.array_of(class, element, args),
            Action::ArrayLength => emit.array_length(args[0]),
            Action::ArrayLoad(_) if let Some(element) = element(step) => {
                emit.array_load(element, args[0], args[1])
            }
            Action::Call(kind, method) => return Ok(emit.call(kind, *method, None, args)),
            Action::CallPolymorphic(method) => {
                return Ok(emit.call_polymorphic(CallKind::Virtual, *method, args));
            }
            Action::CallSite(index) => {
                return Ok(emit.call_site(index, &self.code.file.call_site(index)?, args));
            }
            Action::Compare(bias) => emit.compare(bias, args[0], args[1]),
            Action::Negate => emit.negate(args[0]),
            Action::Not => {
                let ones = emit.constant(constant(emit.kind(args[0]), -1));
                emit.binary(BinaryOp::Xor, args[0], ones)
            }
            Action::Convert(to) => emit.convert(args[0], to),
            Action::Narrow(storage) => emit.narrow(storage, args[0]),
            Action::Binary(op) => emit.binary(op, args[0], args[1]),
            Action::BinaryLiteral(op, literal) => {
                let literal = emit.int(literal);
                match op {
                    BinaryOp::Sub => emit.binary(op, literal, args[0]),
                    _ => emit.binary(op, args[0], literal),
                }
            }
            _ => {
                self.affect(step);
                return Ok(None);
            }
        }))
    }

    /// Emits the effect of a step that computes nothing.
    fn affect(&mut self, step: &Step<'a>) {
        let (emit, args) = (&mut *self.emit, &*self.args);
        match step.action {
            Action::MonitorEnter => emit.monitor_enter(args[0]),
            Action::MonitorExit => emit.monitor_exit(args[0]),
            Action::CheckCast(class) => emit.check_cast(class, args[0]),
            Action::Put(field) => emit.put(*field, args.get(1).copied(), args[0]),
            Action::FillArray(element, bytes) => emit.fill_array(args[0], element, bytes),
            Action::ArrayStore(_) if let Some(element) = element(step) => {
                emit.array_store(element, args[0], args[1], args[2]);
            }
            // The array is null, so this always throws.
            Action::ArrayLoad(_) | Action::ArrayStore(_) => emit.null_check(args[0]),
            _ => {}
        }
    }

    /// Makes a constant, or an element of null, in each kind that is wanted.
    fn materialize(&mut self, action: Action<'a>, output: Output) {
        let bits = if let Action::Constant(bits) = action { bits } else { 0 };
        for kind in output.wanted.iter() {
            let value = self.emit.constant(constant(kind, bits));
            self.assign(output.register, value);
        }
    }

    /// Ends a block whose last step does `action`.
    fn leave(&mut self, action: Action<'a>, successors: &[u32]) {
        let (emit, label) = (&mut *self.emit, |edge: usize| self.labels[successors[edge] as usize]);
        match (action, &*self.args) {
            (Action::Return, args) => emit.return_(args.first().copied()),
            (Action::Throw, &[exception]) => emit.throw(exception),
            (Action::If(condition, _), &[value]) => {
                emit.branch_on_zero(condition, value, label(0), label(1));
            }
            (Action::If(condition, _), &[left, right]) => {
                emit.branch(condition, [left, right], label(0), label(1));
            }
            (Action::Switch(cases), &[value]) => {
                let case = |edge: usize| Case { key: cases[edge].0, edge: label(edge).into() };
                let table = emit.arena().alloc_slice_fill_with(cases.len(), case);
                emit.switch(value, table, label(cases.len()));
            }
            _ => emit.goto(label(0)),
        }
    }

    fn assign(&mut self, register: u16, temporary: Value) {
        let register = self.register(register, self.emit.kind(temporary));
        self.emit.assign(register, temporary);
    }

    fn register(&mut self, register: u16, kind: Kind) -> Value {
        let slot = &mut self.registers[usize::from(register)][kind as usize];
        *slot.get_or_insert_with(|| self.emit.register(kind))
    }
}

/// How the array that a step accesses stores its elements, unless it is null.
fn element(step: &Step<'_>) -> Option<Storage> {
    step.inputs[0].found.element().map(|(storage, _)| storage)
}

fn constant(kind: Kind, bits: i64) -> Constant {
    match kind {
        Kind::Int => Constant::Int(bits as i32),
        Kind::Long => Constant::Long(bits),
        Kind::Float => Constant::Float(bits as u32),
        Kind::Double => Constant::Double(bits as u64),
        Kind::Ref => Constant::Null,
    }
}
