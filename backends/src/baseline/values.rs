//! Where each value is, and the registers as a cache of the frame.
//!
//! A global value is stored whenever it is assigned, so an edge between traces needs no code. A
//! local one is stored only if a call comes before its last use, or if the registers run out.

use oatmill_ir::analysis::Reach;
use oatmill_ir::{ArenaVec, Constant, Function, Table, Value};
use oatmill_model::Kind;

use super::Generator;
use super::frame::{Cell, Cells};
use super::resumption::Homes;
use crate::machine::{Address, Assembler, Operand, Register, RegisterSet};

/// An operand that is about to be used. Until then, its register is given to nothing else.
#[must_use]
pub(crate) struct Word {
    pub(super) kind: Kind,
    pub(super) operand: Operand,
}

impl Word {
    pub(super) fn constant(constant: Constant) -> Self {
        Self { kind: constant.kind(), operand: Operand::Immediate(constant.bits()) }
    }
}

/// Where a value can be had from if no register has it.
#[derive(Clone, Copy, Default)]
pub(super) enum Home {
    #[default]
    Nowhere,
    Constant(i64),
    Cell(Cell),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Whereabouts {
    pub(super) register: Option<Register>,
    pub(super) home: Home,
}

pub(super) struct Values<'a> {
    pub(super) whereabouts: Table<'a, Value, Whereabouts>,
    pub(super) cells: Cells<'a>,
    /// In a function that is resumable.
    pub(super) homes: Option<Homes<'a>>,
    /// The cells of the local references that are live.
    pub(super) local_roots: ArenaVec<'a, Cell>,
    /// The cells of values that die at the current step, which may still read them.
    vacated: ArenaVec<'a, (Cell, Kind)>,
    /// The registers that hold a value, and which that is.
    held: RegisterSet,
    holders: [Value; Register::COUNT],
    /// The registers that are in words, and in how many.
    locked: RegisterSet,
    locks: [u8; Register::COUNT],
    last_evicted: u8,
}

impl<'a> Values<'a> {
    pub(super) fn new(function: &Function<'a>) -> Self {
        Self {
            whereabouts: function.per_value(Whereabouts::default()),
            cells: Cells::new(function.arena),
            homes: function.is_resumable.then(|| Homes::new(function.arena)),
            local_roots: ArenaVec::new_in(function.arena),
            vacated: ArenaVec::new_in(function.arena),
            held: 0,
            holders: [oatmill_ir::Entity::new(0); _],
            locked: 0,
            locks: [0; _],
            last_evicted: 0,
        }
    }

    pub(super) fn lock(&mut self, kind: Kind, register: Register) -> Word {
        self.locks[usize::from(register.0)] += 1;
        self.locked |= register.bit();
        Word { kind, operand: Operand::Register(register) }
    }

    /// The operand is good until a register is next allocated.
    pub(super) fn release(&mut self, word: Word) -> Operand {
        if let Operand::Register(register) = word.operand {
            self.unlock(register);
        }
        word.operand
    }

    pub(super) fn unlock(&mut self, register: Register) {
        let locks = &mut self.locks[usize::from(register.0)];
        *locks -= 1;
        if *locks == 0 {
            self.locked &= !register.bit();
        }
    }

    pub(super) fn is_free(&self, register: Register) -> bool {
        (self.held | self.locked) & register.bit() == 0
    }

    pub(super) fn bind(&mut self, value: Value, register: Register) {
        self.whereabouts[value].register = Some(register);
        self.holders[usize::from(register.0)] = value;
        self.held |= register.bit();
    }

    fn unbind(&mut self, value: Value) {
        if let Some(register) = self.whereabouts[value].register.take() {
            self.held &= !register.bit();
        }
    }

    fn holder(&self, register: Register) -> Value {
        self.holders[usize::from(register.0)]
    }

    /// Whether all that it holds can be had again without it.
    fn is_clean(&self, register: Register) -> bool {
        self.held & register.bit() == 0
            || !matches!(self.whereabouts[self.holder(register)].home, Home::Nowhere)
    }

    /// Empties the cache, in which no local value may have its only copy.
    pub(super) fn forget(&mut self) {
        Register::each_of(self.held).for_each(|register| self.unbind(self.holder(register)));
    }

    pub(super) fn end_step(&mut self) {
        debug_assert_eq!(self.locked, 0, "a word was never used");
        while let Some((cell, kind)) = self.vacated.pop() {
            self.cells.give_back(cell, kind);
        }
    }

    /// The cell of a global value.
    pub(super) fn cell_of(&mut self, value: Value, kind: Kind) -> Cell {
        if let Home::Cell(cell) = self.whereabouts[value].home {
            return cell;
        }
        let cell = self.cells.take_new(kind);
        self.settle(value, Home::Cell(cell));
        cell
    }

    fn settle(&mut self, value: Value, home: Home) {
        self.whereabouts[value].home = home;
        if let Some(homes) = &mut self.homes {
            homes.note(value, home);
        }
    }
}

impl<A: Assembler> Generator<'_, '_, A> {
    pub(super) fn in_frame(Cell(distance): Cell) -> Address {
        Address::at(A::ROLES.frame_pointer, -distance.cast_signed())
    }

    /// A register that holds nothing, and that the caller is about to write.
    pub(super) fn allocate(&mut self, kind: Kind) -> Register {
        let usable = A::ROLES.allocatable[usize::from(kind.is_floating())] & !self.values.locked;
        let is_apt = |hint: &Register| usable & hint.bit() != 0 && self.values.is_clean(*hint);
        let register = (self.step.hint.filter(is_apt))
            .or_else(|| Register::each_of(usable & !self.values.held).next())
            .unwrap_or_else(|| self.choose_victim(usable));
        if self.values.held & register.bit() != 0 {
            self.spill(register);
            self.values.unbind(self.values.holder(register));
        }
        register
    }

    /// Goes round the registers, and spares those that would cost a store.
    fn choose_victim(&mut self, usable: RegisterSet) -> Register {
        let later = usable & !1 << self.values.last_evicted;
        let mut candidates = Register::each_of(later).chain(Register::each_of(usable & !later));
        let first = candidates.next().expect("no step needs every register");
        let is_clean = |register: &Register| self.values.is_clean(*register);
        let victim = Some(first).filter(is_clean).or_else(|| candidates.find(is_clean));
        self.values.last_evicted = victim.unwrap_or(first).0;
        Register(self.values.last_evicted)
    }

    fn spill(&mut self, register: Register) {
        if !self.values.is_clean(register) {
            let value = self.values.holder(register);
            let kind = self.function.kind(value);
            let cell = self.values.cells.take(kind);
            self.code.store(kind.into(), Operand::Register(register), Self::in_frame(cell));
            self.values.settle(value, Home::Cell(cell));
            if kind == Kind::Ref {
                self.values.local_roots.push(cell);
            }
        }
    }

    /// Gives every live value a home.
    pub(super) fn flush(&mut self) {
        Register::each_of(self.values.held).for_each(|register| self.spill(register));
    }

    /// Where a value is, which for a global one is at least its cell.
    pub(super) fn find(&mut self, value: Value) -> Whereabouts {
        if self.liveness.reach[value] != Reach::Local {
            self.values.cell_of(value, self.function.kind(value));
        }
        self.values.whereabouts[value]
    }

    pub(super) fn read(&mut self, value: Value) -> Word {
        let kind = self.function.kind(value);
        if let Some(register) = self.values.whereabouts[value].register {
            return self.values.lock(kind, register);
        }
        match self.find(value).home {
            Home::Nowhere => panic!("{value} is used before it is assigned"),
            Home::Constant(bits) => Word { kind, operand: Operand::Immediate(bits) },
            Home::Cell(cell) => {
                let register = self.allocate(kind);
                self.code.load(kind.into(), register, Self::in_frame(cell));
                self.values.bind(value, register);
                self.values.lock(kind, register)
            }
        }
    }

    /// All of the current step's arguments.
    pub(super) fn operands<const N: usize>(&mut self, args: &[Value]) -> [Word; N] {
        let words = std::array::from_fn(|index| self.read(args[index]));
        self.retire();
        words
    }

    /// Frees what the values have that die at the current step, which has found them all.
    pub(super) fn retire(&mut self) {
        for _ in 0..std::mem::take(&mut self.step.deaths) {
            let value = self.steps.deaths.pop().expect("each death was listed");
            self.values.unbind(value);
            if self.liveness.reach[value] == Reach::Local
                && let Home::Cell(cell) = std::mem::take(&mut self.values.whereabouts[value].home)
            {
                let (kind, roots) = (self.function.kind(value), &mut self.values.local_roots);
                if kind == Kind::Ref {
                    roots.swap_remove(roots.iter().rposition(|&it| it == cell).expect("it is one"));
                }
                self.values.vacated.push((cell, kind));
            }
        }
    }

    /// A register with the word, which the caller must unlock.
    pub(super) fn hold(&mut self, word: Word) -> Register {
        match word.operand {
            Operand::Register(register) => register,
            Operand::Immediate(bits) => {
                let register = self.allocate(word.kind);
                self.code.constant(word.kind, register, bits);
                _ = self.values.lock(word.kind, register);
                register
            }
        }
    }

    /// A register with the word, which is good until one is next allocated.
    pub(super) fn consume(&mut self, word: Word) -> Register {
        let register = self.hold(word);
        self.values.unlock(register);
        register
    }

    /// Where to put what is made from a register that has just been consumed.
    pub(super) fn destination(&mut self, kind: Kind, source: Register) -> Register {
        let is_spare = self.values.is_free(source) && source.is_float() == kind.is_floating();
        if is_spare { source } else { self.allocate(kind) }
    }

    pub(super) fn define(&mut self, value: Value, word: Word) {
        let (kind, operand) = (word.kind, self.values.release(word));
        self.values.unbind(value);
        let is_local = self.liveness.reach[value] == Reach::Local;
        if !is_local {
            let cell = self.values.cell_of(value, kind);
            self.code.store(kind.into(), operand, Self::in_frame(cell));
        }
        match operand {
            Operand::Register(register) if self.values.is_free(register) => {
                self.values.bind(value, register);
            }
            _ if !is_local => {}
            Operand::Immediate(bits) => self.values.settle(value, Home::Constant(bits)),
            Operand::Register(original) => {
                let register = self.allocate(kind);
                self.code.copy(kind, register, original);
                self.values.bind(value, register);
            }
        }
    }
}
