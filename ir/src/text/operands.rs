//! Reads an operation: its name, and what stands between that and its arguments.

use oatmill_model::{
    AccessMode, CallKind, ClassBinding, FieldAccess, FieldBinding, FieldRef, Helper, Kind,
    MethodBinding, MethodRef, Record, Storage,
};

use super::scanner::{Parsed, Scanner};
use super::{DOUBLE_NAN, FLOAT_NAN, TAGS, usual_tag};
use crate::{
    Arena, ArenaVec, ArrayData, Barrier, Bias, BinaryOp, Class, Condition, Constant, Field, Guess,
    Intrinsic, KnownObject, Method, Nullness, Op, Opcode, Readiness,
};

impl Scanner<'_> {
    /// `result` is the kind of what the instruction assigns, by which a constant is read.
    pub(super) fn op<'a>(&mut self, arena: &'a Arena, result: Option<Kind>) -> Parsed<Op<'a>> {
        if let Some(op) = BinaryOp::ALL.into_iter().find(|op| self.eat(op.name())) {
            return Ok(Op::Binary(op));
        }
        if let Some(access) = FieldAccess::ALL.into_iter().find(|access| self.eat(access.name())) {
            let field = self.field(arena, access)?;
            return Ok(if access.is_put() {
                Op::Put(field, self.barrier())
            } else {
                Op::Get(field)
            });
        }
        Ok(match self.one_of("an operation", Opcode::ALL, Opcode::name)? {
            Opcode::Binary | Opcode::Get | Opcode::Put => {
                return Err(self.error("write the operation itself, such as `add`"));
            }
            Opcode::Nop => Op::Nop,
            Opcode::Const => Op::Const(
                self.constant(result.ok_or_else(|| self.error("`const` needs a result"))?)?,
            ),
            Opcode::Move => Op::Move,
            Opcode::Negate => Op::Negate,
            Opcode::Convert => Op::Convert,
            Opcode::Narrow => Op::Narrow(self.storage()?),
            Opcode::Compare => {
                Op::Compare(if self.eat("nan_greater") { Bias::Greater } else { Bias::Less })
            }
            Opcode::Select => Op::Select(self.condition()?),
            Opcode::String => Op::String(self.symbol(arena)?),
            Opcode::Mirror => Op::Mirror(self.class(arena)?),
            Opcode::Known => {
                let (root, class) = (self.number()?, *self.class(arena)?);
                let mirrored = self.eat("of").then(|| self.class(arena).copied()).transpose()?;
                Op::Known(arena.alloc(KnownObject { root, class, mirrored }))
            }
            Opcode::NullCheck => Op::NullCheck,
            Opcode::BoundsCheck => Op::BoundsCheck,
            Opcode::ZeroCheck => Op::ZeroCheck,
            Opcode::CastCheck => Op::CastCheck(self.class(arena)?, self.nullness()),
            Opcode::StoreCheck => Op::StoreCheck,
            Opcode::InitCheck => Op::InitCheck(self.class(arena)?),
            Opcode::FieldCheck => {
                let access = self.one_of("a field access", &FieldAccess::ALL, FieldAccess::name)?;
                Op::FieldCheck(self.field(arena, access)?)
            }
            Opcode::MethodCheck => Op::MethodCheck(self.method(arena)?),
            Opcode::SuspendCheck => Op::SuspendCheck,
            Opcode::Assume => Op::Assume(arena.alloc(self.assumption(arena)?)),
            Opcode::Checkpoint => Op::Checkpoint(arena.alloc(self.checkpoint(arena)?)),
            Opcode::InstanceOf => Op::InstanceOf(self.class(arena)?, self.nullness()),
            Opcode::IsExactly => Op::IsExactly(self.class(arena)?),
            Opcode::Selects => {
                let call = *self.method(arena)?;
                self.expect("of")?;
                Op::Selects(arena.alloc(Guess { call, holder: self.symbol(arena)? }))
            }
            Opcode::Catch => Op::Catch,
            Opcode::Catches => Op::Catches(self.class(arena)?),
            Opcode::New => Op::New(self.class(arena)?),
            Opcode::NewArray => Op::NewArray(self.class(arena)?),
            Opcode::NewMultiArray => Op::NewMultiArray(self.class(arena)?),
            Opcode::ArrayLength => Op::ArrayLength,
            Opcode::ArrayLoad => Op::ArrayLoad(self.storage()?),
            Opcode::ArrayStore => Op::ArrayStore(self.storage()?, self.barrier()),
            Opcode::FillArray => Op::FillArray(self.array_data(arena)?),
            Opcode::Call => {
                let method = self.method(arena)?;
                let is_ready = method.kind.has_receiver() || self.eat("ready");
                Op::Call(method, if is_ready { Readiness::Ready } else { Readiness::Unknown })
            }
            Opcode::CallDynamic => Op::CallDynamic(self.symbol(arena)?),
            Opcode::CallRecord => Op::CallRecord(self.symbol(arena)?),
            Opcode::Vector => Op::Vector(arena.alloc(self.kernel(arena)?)),
            Opcode::MonitorEnter => Op::MonitorEnter,
            Opcode::MonitorExit => Op::MonitorExit,
            Opcode::MarkConstructed => Op::MarkConstructed,
            Opcode::PublishFence => Op::PublishFence,
            Opcode::CallVariable => Op::CallVariable(self.access_mode()?, self.symbol(arena)?),
            Opcode::Intrinsic => {
                Op::Intrinsic(self.one_of("an intrinsic", Intrinsic::ALL, Intrinsic::name)?)
            }
            Opcode::Access => Op::Access(self.access_mode()?, self.storage()?),
            Opcode::Leaf => {
                Op::Leaf(self.one_of("a helper", Helper::ALL, |it| it.signature().name)?)
            }
        })
    }

    pub(super) fn condition(&mut self) -> Parsed<Condition> {
        self.word("a condition such as `lt`", Condition::from_name)
    }

    pub(super) fn storage(&mut self) -> Parsed<Storage> {
        self.word("an element type such as `byte`", Storage::from_name)
    }

    fn access_mode(&mut self) -> Parsed<AccessMode> {
        self.one_of("an access such as `load`", &AccessMode::ALL, AccessMode::name)
    }

    fn barrier(&mut self) -> Barrier {
        if self.eat("no_barrier") { Barrier::Needless } else { Barrier::Needed }
    }

    fn nullness(&mut self) -> Nullness {
        if self.eat("nonnull") { Nullness::NonNull } else { Nullness::MaybeNull }
    }

    fn constant(&mut self, kind: Kind) -> Parsed<Constant> {
        self.word(&format!("a constant of kind {kind}"), |word| {
            if let Some(digits) = word.strip_prefix("0x") {
                let bits = u64::from_str_radix(digits, 16).ok()?;
                return match kind {
                    Kind::Int => Some(Constant::Int(u32::try_from(bits).ok()?.cast_signed())),
                    Kind::Long => Some(Constant::Long(bits.cast_signed())),
                    Kind::Float => bits.try_into().ok().map(Constant::Float),
                    Kind::Double => Some(Constant::Double(bits)),
                    Kind::Ref => None,
                };
            }
            Some(match kind {
                Kind::Int => Constant::Int(word.parse().ok()?),
                Kind::Long => Constant::Long(word.parse().ok()?),
                Kind::Float if word == "NaN" => Constant::Float(FLOAT_NAN),
                Kind::Float => Constant::Float(word.parse::<f32>().ok()?.to_bits()),
                Kind::Double if word == "NaN" => Constant::Double(DOUBLE_NAN),
                Kind::Double => Constant::Double(word.parse::<f64>().ok()?.to_bits()),
                Kind::Ref => (word == "null").then_some(Constant::Null)?,
            })
        })
    }

    /// Reads what stands in braces, if any come next.
    fn binding<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if !self.eat("{") {
            return Ok(None);
        }
        let binding = read(self)?;
        self.expect("}")?;
        Ok(Some(binding))
    }

    fn class<'a>(&mut self, arena: &'a Arena) -> Parsed<&'a Class<'a>> {
        let name = self.symbol(arena)?;
        let binding = self.binding(|line| {
            let depth = line.setting("depth", Self::number)?;
            let instance_size = line.setting("size", Self::number)?;
            let is_exact = line.eat("exact");
            let record = line.setting("record", Self::number)?;
            let record = record.map(|address| Record { address, is_ready: line.eat("ready") });
            Ok(ClassBinding { depth, instance_size, is_exact, record })
        })?;
        Ok(arena.alloc(Class { name, binding }))
    }

    fn field<'a>(&mut self, arena: &'a Arena, access: FieldAccess) -> Parsed<&'a Field<'a>> {
        let reference: FieldRef<'a> = self.symbol(arena)?;
        let binding = self.binding(|line| {
            let offset = line.setting("offset", Self::number)?;
            let offset = offset.ok_or_else(|| line.expected("`offset`"))?;
            let holder = line.setting("holder", |line| line.symbol(arena))?;
            let holder = holder.unwrap_or(reference.class);
            let (is_volatile, is_final) = (line.eat("volatile"), line.eat("final"));
            let record = line.setting("record", Self::number)?;
            Ok(FieldBinding { holder, offset, is_volatile, is_final, record })
        })?;
        Ok(arena.alloc(Field { reference, access, binding }))
    }

    fn method<'a>(&mut self, arena: &'a Arena) -> Parsed<&'a Method<'a>> {
        let kind =
            self.one_of("a kind of call such as `static`", &CallKind::ALL, CallKind::name)?;
        let reference: MethodRef<'a> = self.symbol(arena)?;
        let tag = TAGS.into_iter().find(|(_, name)| self.eat(name));
        let names_interface = tag.map_or(usual_tag(kind), |(tag, _)| tag);
        let binding = self.binding(|line| {
            if line.eat("direct") {
                let holder = line.setting("holder", |line| line.symbol(arena))?;
                Ok(MethodBinding::Direct(holder.unwrap_or(reference.class)))
            } else if line.eat("interface") {
                Ok(MethodBinding::Interface)
            } else {
                let entry = line.setting("vtable", Self::number)?.map(MethodBinding::Vtable);
                entry.ok_or_else(|| line.expected("`direct`, `vtable` or `interface`"))
            }
        })?;
        Ok(arena.alloc(Method { reference, kind, names_interface, binding }))
    }

    fn array_data<'a>(&mut self, arena: &'a Arena) -> Parsed<&'a ArrayData<'a>> {
        let element = self.storage()?;
        let size = element.size() as usize;
        let signed_or_unsigned = -(1_i128 << (8 * size - 1))..1 << (8 * size);
        let mut bytes = ArenaVec::new_in(arena);
        self.expect("[")?;
        self.list("]", |line| {
            let number: i128 = line.word("an integer that fits the element", |word| {
                word.parse().ok().filter(|number| signed_or_unsigned.contains(number))
            })?;
            bytes.extend_from_slice(&number.to_le_bytes()[..size]);
            Ok(())
        })?;
        Ok(arena.alloc(ArrayData { element, bytes: bytes.into_bump_slice() }))
    }
}
