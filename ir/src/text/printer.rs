//! Writes functions. Values and blocks are numbered in the order of the text, so that it does not
//! depend on what passes have made and dropped on the way.

use std::fmt::{self, Display, Formatter};

use oatmill_model::{ClassName, MethodBinding};

use super::names::Symbol;
use super::{DOUBLE_NAN, FLOAT_NAN, TAGS, usual_tag};
use crate::{
    ArrayData, Barrier, Bias, Block, Checkpoint, Class, Constant, Edge, Entity, Field, Form,
    Function, Instruction, Method, Nullness, Op, Position, Readiness, Table, Terminator, Value,
};

impl Display for Function<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        let (is_static, is_ssa) =
            (flag(self.is_static, "static"), flag(self.form == Form::Ssa, "ssa"));
        let (is_hot, is_counted) = (flag(self.is_hot, "hot"), flag(self.is_counted, "counted"));
        let is_resumable = flag(self.is_resumable, "resumable");
        writeln!(
            f,
            "function {}{is_static}{is_ssa}{is_hot}{is_resumable}{is_counted} {{",
            self.method.spelled()
        )?;
        for inlined in &self.inlined {
            let (start, call) = (inlined.start.0, printer.position(inlined.call));
            writeln!(f, "inlined {start} {}{call}", inlined.method.spelled())?;
        }
        for &block in &self.order {
            writeln!(f, "{}", printer.label(block))?;
            for instruction in self.instructions(block) {
                writeln!(f, "    {}", printer.instruction(instruction))?;
            }
            writeln!(f, "    {}", printer.terminator(&self[block].terminator))?;
        }
        writeln!(f, "}}")
    }
}

/// Spells the parts of one function, even of a broken one.
pub struct Printer<'f, 'a> {
    function: &'f Function<'a>,
    values: Table<'a, Value, Option<Value>>,
    blocks: Table<'a, Block, Option<Block>>,
}

/// Gives each entity the next number when it first appears.
fn renumber<'a, K: Entity>(
    mut numbers: Table<'a, K, Option<K>>,
    appearances: impl Iterator<Item = K>,
) -> Table<'a, K, Option<K>> {
    let mut unused = (0..).map(K::new);
    for entity in appearances.chain(numbers.keys()) {
        numbers[entity] = numbers[entity].or_else(|| unused.next());
    }
    numbers
}

impl<'f, 'a> Printer<'f, 'a> {
    pub(crate) fn new(function: &'f Function<'a>) -> Self {
        let definitions = function.order.iter().flat_map(|&block| {
            let results = function.instructions(block).filter_map(|instruction| instruction.result);
            function[block].params.iter().copied().chain(results)
        });
        Self {
            function,
            values: renumber(function.per_value(None), definitions),
            blocks: renumber(function.per_block(None), function.order.iter().copied()),
        }
    }

    /// Keeps the function's own numbers, which last from pass to pass.
    pub fn verbatim(function: &'f Function<'a>) -> Self {
        Self { function, values: function.per_value(None), blocks: function.per_block(None) }
    }

    pub(crate) fn value(&self, value: Value) -> Value {
        self.values[value].unwrap_or(value)
    }

    pub(crate) fn block(&self, block: Block) -> Block {
        self.blocks[block].unwrap_or(block)
    }

    fn definition(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}:{}", self.value(value), self.function.kind(value)))
    }

    fn uses(&self, values: &[Value]) -> impl Display {
        commas(values.iter().map(|&value| self.value(value)))
    }

    /// The line that starts a block.
    pub fn label(&self, block: Block) -> impl Display {
        let data = &self.function[block];
        fmt::from_fn(move |f| {
            write!(f, "{}", self.block(block))?;
            if !data.params.is_empty() {
                write!(f, "({})", commas(data.params.iter().map(|&param| self.definition(param))))?;
            }
            write!(f, "{}:", flag(data.is_cold, "cold"))
        })
    }

    /// An instruction's line.
    pub fn instruction(&self, instruction: &Instruction<'_>) -> impl Display {
        fmt::from_fn(move |f| {
            if let Some(result) = instruction.result {
                write!(f, "{} = ", self.definition(result))?;
            }
            write_op(f, instruction.op)?;
            if !instruction.args.is_empty() {
                write!(f, " {}", self.uses(instruction.args))?;
            }
            self.position(instruction.position).fmt(f)
        })
    }

    fn position(&self, position: Position) -> impl Display {
        fmt::from_fn(move |f| match (self.function.inlined_at(position), position.0) {
            (Some(inlined), at) => write!(f, " @{}+{}", inlined.start.0, at - inlined.start.0),
            (None, 0) => Ok(()),
            (None, offset) => write!(f, " @{offset}"),
        })
    }

    fn edge(&self, edge: Edge<'_>) -> impl Display {
        fmt::from_fn(move |f| match edge.args {
            [] => write!(f, "{}", self.block(edge.target)),
            args => write!(f, "{}({})", self.block(edge.target), self.uses(args)),
        })
    }

    /// The line that ends a block.
    pub fn terminator(&self, terminator: &Terminator<'_>) -> impl Display {
        let args = self.uses(terminator.args());
        fmt::from_fn(move |f| match *terminator {
            Terminator::Goto(edge) => write!(f, "goto {}", self.edge(edge)),
            Terminator::Branch { condition, if_true, if_false, .. } => {
                let (if_true, if_false) = (self.edge(if_true), self.edge(if_false));
                write!(f, "branch {} {args} then {if_true} else {if_false}", condition.name())?;
                terminator.counts().map_or(Ok(()), |[yes, no]| write!(f, " counts {yes}, {no}"))
            }
            Terminator::Switch { cases, default, .. } => {
                let cases = commas(cases.iter().map(|case| {
                    fmt::from_fn(move |f| write!(f, "{}: {}", case.key, self.edge(case.edge)))
                }));
                write!(f, "switch {args} [{cases}] else {}", self.edge(default))
            }
            Terminator::Try { normal, handler, .. } => {
                write!(f, "try {} catch {}", self.edge(normal), self.edge(handler))
            }
            Terminator::Return(None) => write!(f, "return"),
            Terminator::Return(Some(_)) => write!(f, "return {args}"),
            Terminator::Throw { position, .. } => {
                write!(f, "throw {args}{}", self.position(position))
            }
            Terminator::Unreachable => write!(f, "unreachable"),
        })
    }
}

pub(super) fn commas(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let separators = std::iter::once("").chain(std::iter::repeat(", "));
        separators
            .zip(items.clone())
            .try_for_each(|(separator, item)| write!(f, "{separator}{item}"))
    })
}

fn flag(is_set: bool, word: &str) -> impl Display {
    fmt::from_fn(move |f| if is_set { write!(f, " {word}") } else { Ok(()) })
}

fn write_op(f: &mut Formatter<'_>, op: Op<'_>) -> fmt::Result {
    f.write_str(match op {
        Op::Binary(op) => op.name(),
        Op::Get(field) | Op::Put(field, _) => field.access.name(),
        _ => op.opcode().name(),
    })?;
    match op {
        Op::Const(constant) => write_constant(f, constant),
        Op::Narrow(storage) | Op::ArrayLoad(storage) => write!(f, " {}", storage.name()),
        Op::ArrayStore(storage, barrier) => {
            write!(f, " {}{}", storage.name(), flag(barrier == Barrier::Needless, "no_barrier"))
        }
        Op::Compare(bias) => flag(bias == Bias::Greater, "nan_greater").fmt(f),
        Op::Select(condition) => write!(f, " {}", condition.name()),
        Op::String(text) => write!(f, " {}", text.spelled()),
        Op::Known(object) => {
            write!(f, " {}", object.root)?;
            write_class(f, &object.class)?;
            let mirrored = |class| f.write_str(" of").and_then(|()| write_class(f, class));
            object.mirrored.as_ref().map_or(Ok(()), mirrored)
        }
        Op::Mirror(class)
        | Op::InitCheck(class)
        | Op::Catches(class)
        | Op::IsExactly(class)
        | Op::New(class)
        | Op::NewArray(class)
        | Op::NewMultiArray(class) => write_class(f, class),
        Op::CastCheck(class, nullness) | Op::InstanceOf(class, nullness) => {
            write_class(f, class)?;
            flag(nullness == Nullness::NonNull, "nonnull").fmt(f)
        }
        Op::FieldCheck(field) => {
            write!(f, " {}", field.access.name())?;
            write_field(f, field)
        }
        Op::Get(field) => write_field(f, field),
        Op::Put(field, barrier) => {
            write_field(f, field)?;
            flag(barrier == Barrier::Needless, "no_barrier").fmt(f)
        }
        Op::Selects(guess) => {
            write_method(f, &guess.call)?;
            write!(f, " of {}", guess.holder.spelled())
        }
        Op::FillArray(data) => write_array_data(f, data),
        Op::MethodCheck(method) => write_method(f, method),
        Op::Call(method, readiness) => {
            write_method(f, method)?;
            flag(readiness == Readiness::Ready && !method.kind.has_receiver(), "ready").fmt(f)
        }
        Op::CallDynamic(ty) | Op::CallRecord(ty) => write!(f, " {}", ty.spelled()),
        Op::Vector(kernel) => write!(f, " {kernel}"),
        Op::CallVariable(mode, ty) => write!(f, " {} {}", mode.name(), ty.spelled()),
        Op::Intrinsic(intrinsic) => write!(f, " {}", intrinsic.name()),
        Op::Access(mode, storage) => write!(f, " {} {}", mode.name(), storage.name()),
        Op::Leaf(helper) => write!(f, " {}", helper.signature().name),
        Op::Assume(assumption) => write!(f, " {assumption}"),
        Op::Checkpoint(Checkpoint { state, passed }) => write!(f, " {state} passed={passed}"),
        Op::Nop
        | Op::Move
        | Op::Binary(_)
        | Op::Negate
        | Op::Convert
        | Op::NullCheck
        | Op::BoundsCheck
        | Op::ZeroCheck
        | Op::StoreCheck
        | Op::SuspendCheck
        | Op::Catch
        | Op::ArrayLength
        | Op::MonitorEnter
        | Op::MonitorExit
        | Op::MarkConstructed
        | Op::PublishFence => Ok(()),
    }
}

fn write_constant(f: &mut Formatter<'_>, constant: Constant) -> fmt::Result {
    match constant {
        Constant::Int(value) => write!(f, " {value}"),
        Constant::Long(value) => write!(f, " {value}"),
        Constant::Float(bits) => match f32::from_bits(bits) {
            value if value.is_nan() && bits != FLOAT_NAN => write!(f, " {bits:#x}"),
            value => write!(f, " {value:?}"),
        },
        Constant::Double(bits) => match f64::from_bits(bits) {
            value if value.is_nan() && bits != DOUBLE_NAN => write!(f, " {bits:#x}"),
            value => write!(f, " {value:?}"),
        },
        Constant::Null => write!(f, " null"),
    }
}

fn write_class(f: &mut Formatter<'_>, class: &Class<'_>) -> fmt::Result {
    write!(f, " {}", class.name.spelled())?;
    let Some(binding) = class.binding else { return Ok(()) };
    let facts = [
        binding.depth.map(|depth| format!("depth={depth}")),
        binding.instance_size.map(|size| format!("size={size}")),
        binding.is_exact.then(|| "exact".to_owned()),
        binding.record.map(|it| format!("record={}{}", it.address, flag(it.is_ready, "ready"))),
    ];
    write!(f, " {{{}}}", facts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// The class that declares a member, unless it is the one that the reference names.
fn holder(holder: ClassName<'_>, named: ClassName<'_>) -> impl Display {
    fmt::from_fn(
        move |f| if holder == named { Ok(()) } else { write!(f, " holder={}", holder.spelled()) },
    )
}

fn write_field(f: &mut Formatter<'_>, field: &Field<'_>) -> fmt::Result {
    write!(f, " {}", field.reference.spelled())?;
    let Some(binding) = field.binding else { return Ok(()) };
    let holder = holder(binding.holder, field.reference.class);
    let (is_volatile, is_final) =
        (flag(binding.is_volatile, "volatile"), flag(binding.is_final, "final"));
    write!(f, " {{offset={}{holder}{is_volatile}{is_final}", binding.offset)?;
    binding.record.map_or(Ok(()), |record| write!(f, " record={record}"))?;
    f.write_str("}")
}

fn write_method(f: &mut Formatter<'_>, method: &Method<'_>) -> fmt::Result {
    write!(f, " {} {}", method.kind.name(), method.reference.spelled())?;
    for (tag, name) in TAGS {
        flag(tag == method.names_interface && tag != usual_tag(method.kind), name).fmt(f)?;
    }
    match method.binding {
        None => Ok(()),
        Some(MethodBinding::Direct(class)) => {
            write!(f, " {{direct{}}}", holder(class, method.reference.class))
        }
        Some(MethodBinding::Vtable(entry)) => write!(f, " {{vtable={entry}}}"),
        Some(MethodBinding::Interface) => write!(f, " {{interface}}"),
    }
}

fn write_array_data(f: &mut Formatter<'_>, data: &ArrayData<'_>) -> fmt::Result {
    let elements = data.bytes.chunks(data.element.size() as usize).map(|element| {
        let mut bytes = [0; 8];
        let unused = bytes.len() - element.len();
        bytes[unused..].copy_from_slice(element);
        i64::from_le_bytes(bytes) >> (8 * unused)
    });
    write!(f, " {} [{}]", data.element.name(), commas(elements))
}
