//! Runs IR in either form, and records all that can be seen from outside. It shares no code with
//! the passes. An operation whose guard is missing leaves a mark in the record.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use oatmill_ir::{
    Barrier, Bias, BinaryOp, Block, Constant, Edge, Effects, Function, Instruction, Nullness, Op,
    Readiness, Step, Terminator,
};
use oatmill_model::{ClassName, Kind, Mutf8, Storage};

use self::Datum::{Double, Float, Int, Long, Ref};
use crate::generator::Random;
use crate::world::{A, B, INTEGER, T, UNBOUND, is_subclass};

/// More edges than any bounded loop of the generator's takes.
const MAX_WITHOUT_POLL: usize = 20_000;
/// How many objects exist before the run, and are known to other code.
const SHARED: usize = 4;

#[derive(Debug)]
pub(crate) struct Record {
    events: Vec<String>,
    /// The result and the heap, unless the fuel ran out.
    end: Option<String>,
}

impl Record {
    pub(crate) fn ends(&self) -> bool {
        self.end.is_some()
    }

    /// A pass may change how far the fuel goes, so an endless run is compared as far as both got.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        match self.end {
            Some(_) => self.end == other.end && self.events == other.events,
            None => self.events.iter().zip(&other.events).all(|(ours, theirs)| ours == theirs),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Datum {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<usize>),
}

#[derive(Debug)]
struct Object<'a> {
    /// For an array, that of its elements.
    class: ClassName<'a>,
    fields: BTreeMap<Mutf8<'a>, Datum>,
    elements: Vec<Datum>,
    locks: u32,
}

type Exception = &'static str;

struct Machine<'a> {
    random: Random,
    heap: Vec<Object<'a>>,
    statics: BTreeMap<ClassName<'a>, Datum>,
    initialized: BTreeSet<ClassName<'a>>,
    /// The classes whose static fields compiled code could find.
    located: BTreeSet<ClassName<'a>>,
    /// The object that was allocated at the last safepoint.
    fresh: Option<usize>,
    edges_since_poll: usize,
    events: Vec<String>,
}

/// The run stops at its first suspend check after `fuel` edges.
pub(crate) fn run(function: &Function<'_>, random: Random, fuel: usize) -> Record {
    let mut machine = Machine {
        random,
        heap: Vec::new(),
        statics: [A, B, T].map(|class| (class, Int(0))).into(),
        initialized: [T, INTEGER].into(),
        located: [T].into(),
        fresh: None,
        edges_since_poll: 0,
        events: Vec::new(),
    };
    let end = machine.call(function, fuel);
    let end = end.map(|end| format!("{end} {}", machine.visible(Int(0))));
    Record { events: machine.events, end }
}

impl<'a> Machine<'a> {
    fn arguments(&mut self) -> Vec<Datum> {
        let [first, second] = [(); 2].map(|()| self.random.pick(&[A, B, UNBOUND]));
        let this = self.allocate(first, Vec::new());
        let other = self.allocate(second, Vec::new());
        let length = self.random.pick(&[1, 2, 4, 4, 9, 36]);
        let bytes = self.allocate(T, (1..=length).map(|it| Int(it as i32)).collect());
        let objects = self.allocate(second, vec![other; length]);
        for (object, next) in [(0, other), (1, self.random.pick(&[this, Ref(None)]))] {
            let fields = [("next", next), ("bytes", bytes)];
            self.heap[object].fields =
                fields.map(|(name, datum)| (Mutf8::plain(name), datum)).into();
        }
        let ints = [0, 1, 2, 3, -1, 384, i32::MIN, i32::MAX].map(Int);
        let choices: [&[Datum]; 8] = [
            &[this],
            &ints,
            &ints,
            &[0, -1, 7, i64::MAX].map(Long),
            &[0.0, 1.5, -7.25, f64::NAN].map(Double),
            &[this, other, other, Ref(None)],
            &[bytes, bytes, bytes, Ref(None)],
            &[objects],
        ];
        choices.map(|choices| self.random.pick(choices)).into()
    }

    fn call(&mut self, function: &Function<'a>, fuel: usize) -> Option<String> {
        let mut values = function.per_value(None);
        let (mut block, mut arguments) = (Block::ENTRY, self.arguments());
        for edges in 0.. {
            self.edges_since_poll += 1;
            assert!(self.edges_since_poll < MAX_WITHOUT_POLL, "it never polls:\n{function}");
            let data = &function[block];
            data.params
                .iter()
                .zip(arguments)
                .for_each(|(&param, datum)| values[param] = Some(datum));
            let mut handler_edge = None;
            for &inst in &data.insts {
                let instruction = &function[inst];
                if instruction.op == Op::SuspendCheck && edges > fuel {
                    return None;
                }
                if instruction.op.effects().contains(Effects::SAFEPOINT) {
                    self.fresh = None;
                }
                let args: Vec<_> =
                    instruction.args.iter().map(|&arg| values[arg].unwrap()).collect();
                let kind = instruction.result.map(|result| function.kind(result));
                match (self.execute(instruction, &args, kind), data.terminator) {
                    (Ok(datum), _) => instruction.result.iter().for_each(|&to| values[to] = datum),
                    (Err(exception), Terminator::Try { inst: tried, handler, .. })
                        if tried == inst =>
                    {
                        self.events.push(format!("caught {exception}"));
                        (handler_edge, self.fresh) = (Some(handler), None);
                    }
                    (Err(exception), _) => return Some(exception.to_owned()),
                }
            }
            let edge: Edge<'_> = match data.terminator {
                Terminator::Goto(edge) => edge,
                Terminator::Try { normal, .. } => handler_edge.unwrap_or(normal),
                Terminator::Branch { condition, args: [left, right], if_true, if_false } => {
                    let holds = condition.holds(values[left].partial_cmp(&values[right]));
                    if holds { if_true } else { if_false }
                }
                Terminator::Switch { value, cases, default } => {
                    let found = cases.iter().find(|case| values[value] == Some(Int(case.key)));
                    found.map_or(default, |case| case.edge)
                }
                Terminator::Return(value) => return Some(format!("{:?}", values[value.unwrap()])),
                Terminator::Throw { exception, .. } => {
                    return Some(self.visible(values[exception].unwrap()));
                }
                Terminator::Unreachable => return Some("unreachable".to_owned()),
            };
            (block, arguments) =
                (edge.target, edge.args.iter().map(|&arg| values[arg].unwrap()).collect());
        }
        None
    }

    fn execute(
        &mut self,
        instruction: &Instruction<'a>,
        args: &[Datum],
        kind: Option<Kind>,
    ) -> Result<Option<Datum>, Exception> {
        let check = |holds: bool, exception| if holds { Ok(None) } else { Err(exception) };
        Ok(Some(match (instruction.op, args) {
            (Op::Const(constant), _) => match constant {
                Constant::Int(number) => Int(number),
                Constant::Long(number) => Long(number),
                Constant::Float(bits) => Float(f32::from_bits(bits)),
                Constant::Double(bits) => Double(f64::from_bits(bits)),
                Constant::Null => Ref(None),
            },
            (Op::Move, &[datum]) => datum,
            (Op::Binary(op), &[left, right]) => binary(op, left, right),
            (Op::Negate, &[Double(number)]) => Double(-number),
            (Op::Negate, &[number]) => binary(BinaryOp::Mul, number, Int(-1)),
            (Op::Convert, &[number]) => convert(number, kind.unwrap()),
            (Op::Narrow(storage), &[number]) => truncate(storage, number),
            (Op::Compare(bias), &[left, right]) => {
                let if_nan = if bias == Bias::Less { Ordering::Less } else { Ordering::Greater };
                Int(left.partial_cmp(&right).unwrap_or(if_nan) as i32)
            }
            (Op::Select(condition), &[left, right, if_true, if_false]) => {
                if condition.holds(left.partial_cmp(&right)) { if_true } else { if_false }
            }

            (Op::NullCheck, &[Ref(object)]) => return check(object.is_some(), "null"),
            (Op::BoundsCheck, &[Int(index), Int(length)]) => {
                return check((0..length).contains(&index), "bounds");
            }
            (Op::ZeroCheck, &[number]) => {
                return check(![Int(0), Long(0)].contains(&number), "zero");
            }
            (Op::CastCheck(_, Nullness::MaybeNull) | Op::StoreCheck, &[.., Ref(None)]) => {
                return Ok(None);
            }
            (Op::CastCheck(class, _), &[Ref(Some(object))]) => {
                return check(is_subclass(self.heap[object].class, class.name), "cast");
            }
            (Op::StoreCheck, &[Ref(Some(array)), Ref(Some(object))]) => {
                return check(
                    is_subclass(self.heap[object].class, self.heap[array].class),
                    "store",
                );
            }
            (Op::InstanceOf(_, Nullness::MaybeNull), &[Ref(None)]) => Int(0),
            (Op::InstanceOf(class, _), &[Ref(Some(object))]) => {
                Int(is_subclass(self.heap[object].class, class.name).into())
            }
            (Op::InitCheck(class), _) => return self.locate(class.name).map(|()| None),
            (Op::FieldCheck(field), _) if field.access.is_static() => {
                return self.locate(field.reference.class).map(|()| None);
            }
            (
                Op::FieldCheck(_) | Op::MethodCheck(_) | Op::PublishFence | Op::MarkConstructed,
                _,
            ) => return Ok(None),
            (Op::SuspendCheck, _) => {
                self.edges_since_poll = 0;
                return Ok(None);
            }
            (Op::IsExactly(class), &[Ref(Some(object))]) => {
                Int((self.heap[object].class == class.name).into())
            }
            (op @ (Op::MonitorEnter | Op::MonitorExit), &[Ref(Some(object))]) => {
                let change = if op == Op::MonitorEnter { 1 } else { -1 };
                let locks = &mut self.heap[object].locks;
                *locks = locks.checked_add_signed(change).ok_or("monitor")?;
                // A pass may join two regions, so only the first entry is sure to let others run.
                let event = format!("lock {object}");
                if object < SHARED && !self.events.contains(&event) {
                    self.interfere(event);
                }
                return Ok(None);
            }
            (Op::Vector(kernel), &[Int(count), ref operands @ ..]) => {
                return self.run_kernel(kernel.steps, count, operands).map(|()| None);
            }
            (Op::Catch, _) => Ref(Some(0)),

            (Op::New(class), _) => {
                self.locate(class.name)?;
                self.allocate(class.name, Vec::new())
            }
            (Op::NewArray(class), &[Int(length)]) => {
                let length = usize::try_from(length).or(Err("negative size"))?;
                match class.name.component().unwrap().class() {
                    Some(component) => self.allocate(component, vec![Ref(None); length]),
                    None => self.allocate(T, vec![Int(0); length]),
                }
            }
            (
                Op::Put(_, Barrier::Needless) | Op::ArrayStore(_, Barrier::Needless),
                &[owner, ..],
            ) if owner != Ref(self.fresh) => {
                return Err("missing barrier");
            }
            (Op::Get(field), &[Ref(Some(object))])
                if field.reference.name == "own" && self.heap[object].class != B =>
            {
                return Err("unguarded class");
            }
            (Op::ArrayLength, &[Ref(Some(array))]) => Int(self.heap[array].elements.len() as i32),
            (Op::ArrayLoad(_), &[Ref(Some(array)), Int(index)]) => {
                *self.heap[array].elements.get(index as usize).ok_or("unguarded index")?
            }
            (Op::ArrayStore(storage, _), &[Ref(Some(array)), Int(index), datum]) => {
                let element = self.heap[array].elements.get_mut(index as usize);
                *element.ok_or("unguarded index")? = truncate(storage, datum);
                return Ok(None);
            }
            (Op::Get(field), &[]) if self.located.contains(&field.reference.class) => {
                self.statics[&field.reference.class]
            }
            (Op::Put(field, _), &[datum]) if self.located.contains(&field.reference.class) => {
                self.statics.insert(field.reference.class, datum);
                return Ok(None);
            }
            (Op::Get(field), &[Ref(Some(object))]) => {
                if field.reference.name == "volatile" {
                    self.interfere("volatile read".to_owned());
                }
                let zero = if kind == Some(Kind::Ref) { Ref(None) } else { Int(0) };
                *self.heap[object].fields.get(&field.reference.name).unwrap_or(&zero)
            }
            (Op::Put(field, _), &[Ref(Some(object)), datum]) => {
                let datum = truncate(field.reference.ty.storage(), datum);
                self.heap[object].fields.insert(field.reference.name, datum);
                return Ok(None);
            }
            (Op::Call(method, _), &[number]) if method.reference.class == INTEGER => {
                let fields = [(Mutf8::plain("value"), number)].into();
                let cached = self.heap.iter().position(|object| object.fields == fields);
                Ref(cached.or_else(|| {
                    self.heap.push(Object {
                        class: INTEGER,
                        fields,
                        elements: Vec::new(),
                        locks: 0,
                    });
                    Some(self.heap.len() - 1)
                }))
            }
            (Op::Call(method, readiness), &[arg @ (Int(_) | Ref(Some(_)))]) => {
                if readiness == Readiness::Unknown {
                    self.initialize(method.reference.class)?;
                }
                let is_ready = self.initialized.contains(&method.reference.class);
                self.interfere(format!("{} {is_ready} {}", method.reference, self.visible(arg)));
                if let Ref(Some(receiver)) = arg {
                    self.heap[receiver].fields.insert(Mutf8::plain("y"), Int(5));
                }
                check(self.random.below(8) != 0, "callee")?;
                Int(self.random.pick(&[0, 1, 2, 3, 300]))
            }
            _ => return Err("unguarded operation"),
        }))
    }

    /// Each step is made for all iterations before the next is, so that an overlap shows.
    fn run_kernel(&mut self, steps: &[Step], count: i32, args: &[Datum]) -> Result<(), Exception> {
        let (mut args, mut results) = (args.iter().copied(), Vec::<Vec<Datum>>::new());
        for &step in steps {
            let of = |step: u8| results[usize::from(step)].iter().copied();
            let mut elements = || match (args.next(), args.next()) {
                _ if count == 0 => Ok((0, 0..0)),
                (Some(Ref(Some(array))), Some(Int(first)))
                    if first >= 0
                        && first as usize + count as usize <= self.heap[array].elements.len() =>
                {
                    Ok((array, first as usize..(first + count) as usize))
                }
                _ => Err("unguarded index"),
            };
            let result = match step {
                Step::Load(_) => {
                    elements().map(|(array, range)| self.heap[array].elements[range].to_vec())?
                }
                Step::Store(value) => {
                    let (array, range) = elements()?;
                    let bytes = of(value).map(|datum| truncate(Storage::Byte, datum));
                    self.heap[array].elements.splice(range, bytes).collect()
                }
                Step::Splat(_) => vec![args.next().unwrap(); count as usize],
                Step::Binary(op, left, right) => {
                    of(left).zip(of(right)).map(|(left, right)| binary(op, left, right)).collect()
                }
                Step::Negate(value) => {
                    of(value).map(|it| binary(BinaryOp::Mul, it, Int(-1))).collect()
                }
                Step::Shift(..) | Step::Reduce(..) => unreachable!("bytes have no {step:?}"),
            };
            results.push(result);
        }
        Ok(())
    }

    fn allocate(&mut self, class: ClassName<'a>, elements: Vec<Datum>) -> Datum {
        self.heap.push(Object { class, fields: BTreeMap::new(), elements, locks: 0 });
        self.fresh = Some(self.heap.len() - 1);
        Ref(self.fresh)
    }

    /// All that other code can reach if it is given `datum`, with objects numbered as they are met.
    fn visible(&self, datum: Datum) -> String {
        let mut met: Vec<_> = (0..SHARED).collect();
        let renumber = |met: &mut Vec<usize>, datum| match datum {
            Ref(Some(object)) => Ref(met.iter().position(|&it| it == object).or_else(|| {
                met.push(object);
                Some(met.len() - 1)
            })),
            _ => datum,
        };
        let mut seen = vec![renumber(&mut met, datum)];
        seen.extend(self.statics.values());
        let mut next = 0;
        while let Some(&object) = met.get(next) {
            let Object { class, fields, elements, locks } = &self.heap[object];
            seen.extend([class.bytes()[0].into(), locks.cast_signed()].map(Int));
            for (name, &datum) in fields.iter().filter(|it| ![Int(0), Ref(None)].contains(it.1)) {
                seen.extend([Long(name.0[0].into()), renumber(&mut met, datum)]);
            }
            seen.extend(elements.iter().map(|&element| renumber(&mut met, element)));
            next += 1;
        }
        format!("{seen:?}")
    }

    fn locate(&mut self, class: ClassName<'a>) -> Result<(), Exception> {
        self.initialize(class)?;
        self.located.insert(class);
        Ok(())
    }

    fn initialize(&mut self, class: ClassName<'a>) -> Result<(), Exception> {
        if !self.initialized.contains(&class) {
            self.interfere(format!("initialise {class}"));
            if self.random.below(8) == 0 {
                return Err("initialiser");
            }
            self.initialized.insert(class);
        }
        Ok(())
    }

    /// Other code runs, and changes what it can reach.
    fn interfere(&mut self, event: String) {
        self.events.push(event);
        let datum = Int(self.random.below(4) as i32);
        self.statics.insert(self.random.pick(&[A, B, T]), datum);
        self.heap[self.random.below(2)].fields.insert(Mutf8::plain("x"), datum);
        self.heap[2].elements[0] = datum;
        let bytes = self.random.pick(&[Some(2), Some(2), Some(2), None]);
        self.heap[1].fields.insert(Mutf8::plain("bytes"), Ref(bytes));
    }
}

/// Integers are worked on in 128 bits, where nothing overflows, and then cut down.
fn binary(op: BinaryOp, left: Datum, right: Datum) -> Datum {
    let integers = |left: i128, right: i128, bits: i128| match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Rem => left % right,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Shl => left << (right & (bits - 1)),
        BinaryOp::Shr => left >> (right & (bits - 1)),
        BinaryOp::Ushr => (left & ((1 << bits) - 1)) >> (right & (bits - 1)),
    };
    // A double is wide enough that rounding twice gives a float's result.
    let floats = |a: f64, b: f64| [a + b, a - b, a * b, a / b, a % b][op as usize];
    match (left, right) {
        (Int(a), Int(b)) => Int(integers(a.into(), b.into(), 32) as i32),
        (Long(a), Int(b)) => Long(integers(a.into(), b.into(), 64) as i64),
        (Long(a), Long(b)) => Long(integers(a.into(), b.into(), 64) as i64),
        (Float(a), Float(b)) => Float(floats(a.into(), b.into()) as f32),
        (Double(a), Double(b)) => Double(floats(a, b)),
        _ => panic!("{op:?} of {left:?} and {right:?}"),
    }
}

fn convert(number: Datum, to: Kind) -> Datum {
    match (number, to) {
        (Int(number), _) => convert(Long(number.into()), to),
        (Float(number), _) => convert(Double(number.into()), to),
        (Long(number), Kind::Int) => Int(number as i32),
        (Long(number), Kind::Float) => Float(number as f32),
        (Long(number), Kind::Double) => Double(number as f64),
        (Double(number), Kind::Int) => Int(number as i32),
        (Double(number), Kind::Long) => Long(number as i64),
        (Double(number), Kind::Float) => Float(number as f32),
        _ => number,
    }
}

fn truncate(storage: Storage, datum: Datum) -> Datum {
    match (storage, datum) {
        (Storage::Boolean, Int(number)) => Int(number & 1),
        (Storage::Byte, Int(number)) => Int(number << 24 >> 24),
        (Storage::Char, Int(number)) => Int(number & 0xffff),
        (Storage::Short, Int(number)) => Int(number << 16 >> 16),
        _ => datum,
    }
}
