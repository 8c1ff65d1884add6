//! Tracks the Cranelift value that stands for each of ours.
//!
//! A constant is made again at each use, so that it never ties up a register. A reference with a
//! root has a *copy* in a register only from its definition or last load until the next safepoint.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::{Arena, ArenaVec, Block, Constant, Function, Table, Value};
use oatmill_model::Storage;

use crate::abi::{ROOT_SIZE, Sequences};
use crate::emitter::{Emitter, Place, WORD};
use crate::late::Lasting;
use crate::optimizing::roots::Roots;

#[derive(Clone, Copy)]
enum Whereabouts {
    Undefined,
    Constant(Constant),
    /// An object that this word outside the frame holds.
    Known(u32),
    Register(clif::Value),
    /// The copy is good while `epoch` is the current one.
    Root {
        copy: clif::Value,
        epoch: u32,
    },
}

pub(super) struct Values<'l, 'a> {
    arena: &'a Arena,
    roots: &'l Roots<'a>,
    /// The stack slot that holds all roots, and its address.
    area: Option<(clif::StackSlot, clif::Value)>,
    whereabouts: Table<'a, Value, Whereabouts>,
    epoch: u32,
    /// For each block, the copies that all edges seen so far bring to it.
    arriving: Table<'a, Block, Option<ArenaVec<'a, (Value, clif::Value)>>>,
}

impl<'l, 'a> Values<'l, 'a> {
    pub(super) fn new(
        function: &Function<'a>,
        roots: &'l Roots<'a>,
        emit: &mut Emitter<'_, 'a>,
    ) -> Self {
        let area = (roots.count != 0).then(|| {
            let slot = emit.add_stack_slot(roots.count * ROOT_SIZE, ROOT_SIZE);
            (slot, emit.ins().stack_addr(WORD, slot, 0))
        });
        let (whereabouts, arriving) =
            (function.per_value(Whereabouts::Undefined), function.per_block(None));
        Self { arena: function.arena, roots, area, whereabouts, epoch: 0, arriving }
    }

    pub(super) fn root_area(&self) -> Option<clif::StackSlot> {
        self.area.map(|(slot, _)| slot)
    }

    pub(super) fn define_constant(&mut self, value: Value, constant: Constant) {
        self.whereabouts[value] = Whereabouts::Constant(constant);
    }

    pub(super) fn define_known(&mut self, value: Value, root: u32) {
        self.whereabouts[value] = Whereabouts::Known(root);
    }

    pub(super) fn define(
        &mut self,
        emit: &mut Emitter<'_, 'a>,
        value: Value,
        lowered: clif::Value,
    ) {
        self.whereabouts[value] = match self.root(value) {
            Some(root) => {
                emit.store(Storage::Ref, lowered, root);
                Whereabouts::Root { copy: lowered, epoch: self.epoch }
            }
            None => Whereabouts::Register(lowered),
        };
    }

    pub(super) fn constant(&self, value: Value) -> Option<Constant> {
        match self.whereabouts[value] {
            Whereabouts::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value, fit for use until the next safepoint. A load that this makes serves later uses
    /// too, so the current block must dominate the rest of the instruction.
    pub(super) fn get(&mut self, emit: &mut Emitter<'_, 'a>, value: Value) -> clif::Value {
        match self.whereabouts[value] {
            Whereabouts::Undefined => panic!("{value} is used before it is defined"),
            Whereabouts::Constant(constant) => emit.constant(constant),
            Whereabouts::Known(root) => {
                let root = emit.constant(Constant::Long(root.into()));
                emit.load(Storage::Ref, Place::at(root, 0))
            }
            Whereabouts::Register(lowered) => lowered,
            Whereabouts::Root { .. } => self.copy(value).unwrap_or_else(|| {
                let copy = emit.load(Storage::Ref, self.root(value).expect("it has a root"));
                self.whereabouts[value] = Whereabouts::Root { copy, epoch: self.epoch };
                copy
            }),
        }
    }

    /// Where a live value can be found without a register, if it can.
    pub(super) fn lasting(&self, value: Value) -> Option<Lasting> {
        let constant = self.constant(value).map(Lasting::Constant);
        constant.or_else(|| self.roots.index(value).map(Lasting::Root))
    }

    pub(super) fn has_copy(&self, value: Value) -> bool {
        self.copy(value).is_some()
    }

    /// Unlike [`Self::get`], it keeps no copy, and so may be in any block.
    pub(super) fn fetch(&self, emit: &mut Emitter<'_, 'a>, lasting: Lasting) -> clif::Value {
        match lasting {
            Lasting::Constant(constant) => emit.constant(constant),
            Lasting::Root(index) => emit.load(Storage::Ref, self.root_at(index)),
        }
    }

    /// Forgets every copy, since its object may have moved.
    pub(super) fn pass_safepoint(&mut self) {
        self.epoch += 1;
    }

    /// Loads a value from its root ahead of need, if it has one and is live into `target`.
    pub(super) fn preload(&mut self, emit: &mut Emitter<'_, 'a>, value: Value, target: Block) {
        let is_live = self.roots.liveness.live_in(target).binary_search(&value).is_ok();
        if is_live && matches!(self.whereabouts[value], Whereabouts::Root { .. }) {
            self.get(emit, value);
        }
    }

    /// Notes an edge from here to `target`.
    pub(super) fn leave_for(&mut self, target: Block) {
        let mut copies = self.arriving[target].take();
        match &mut copies {
            Some(copies) => copies.retain(|&(value, copy)| self.copy(value) == Some(copy)),
            None => {
                let live = self.roots.liveness.live_in(target).iter();
                copies = Some(ArenaVec::from_iter_in(
                    live.filter_map(|&value| Some((value, self.copy(value)?))),
                    self.arena,
                ));
            }
        }
        self.arriving[target] = copies;
    }

    /// Starts a block with the copies that all its edges bring, if those that are yet to be seen
    /// will bring them too.
    pub(super) fn enter(&mut self, block: Block, keeps_copies: bool) {
        self.epoch += 1;
        for &(value, copy) in self.arriving[block].iter().flatten().filter(|_| keeps_copies) {
            self.whereabouts[value] = Whereabouts::Root { copy, epoch: self.epoch };
        }
    }

    fn copy(&self, value: Value) -> Option<clif::Value> {
        match self.whereabouts[value] {
            Whereabouts::Root { copy, epoch } if epoch == self.epoch => Some(copy),
            _ => None,
        }
    }

    fn root(&self, value: Value) -> Option<Place> {
        self.roots.index(value).map(|index| self.root_at(index))
    }

    fn root_at(&self, index: u32) -> Place {
        Place::at(self.area.expect("there are roots").1, index * ROOT_SIZE)
    }
}
