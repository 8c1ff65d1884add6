//! Turns each blob's own numbering into the file's, and finds the bodies that are the same.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use oatmill_model::{Helper, Isa};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{LinkError, places};
use crate::blob::{Symbols, TargetKind};
use crate::interner::Interner;
use crate::schema::{CalleeRow, InlinedMethodRow, SlotRow};
use crate::{Blob, Form, SlotKind};

/// Everything in the file, numbered but without addresses.
#[derive(Default)]
pub(super) struct Program<'a> {
    pub(super) strings: Interner<u8>,
    pub(super) methods: Vec<Method<'a>>,
    pub(super) bodies: Vec<Body>,
    pub(super) patches: Vec<Patch>,
    pub(super) inlined_methods: Vec<InlinedMethodRow>,
    pub(super) callees: Vec<CalleeRow>,
    /// Sorted by kind.
    pub(super) slots: Vec<SlotRow>,
}

pub(super) struct Method<'a> {
    pub(super) blob: &'a Blob,
    pub(super) class: u32,
    pub(super) name: u32,
    pub(super) ty: u32,
    pub(super) bytecode_size: u32,
    pub(super) class_slot: u32,
    pub(super) body: u32,
    pub(super) callees: Range<usize>,
}

pub(super) struct Body {
    /// The first method that has it.
    pub(super) method: u32,
    pub(super) patches: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Patch {
    pub(super) offset: u32,
    pub(super) form: Form,
    pub(super) target: Resolved,
}

/// A [`Target`](crate::Target), with slots and methods by index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Resolved {
    Slot(u32),
    Thunk(u32),
    Method(u32),
    Helper(Helper),
    Literal(u32),
}

pub(super) fn resolve<'a>(
    isa: Isa,
    blobs: impl IntoIterator<Item = &'a Blob>,
) -> Result<Program<'a>, LinkError> {
    let mut resolver = Resolver::default();
    // The file's number for each string of each blob. A blob's run starts with 0, for no string.
    let (mut numbers, mut runs) = (Vec::new(), Vec::new());
    for blob in blobs {
        if blob.isa != isa {
            return Err(LinkError::WrongIsa(blob.method().to_string(), blob.isa));
        }
        runs.push(numbers.len());
        resolver.declare(blob, &mut numbers)?;
    }
    for (method, run) in runs.into_iter().enumerate() {
        resolver.define(method, &numbers[run..]);
    }
    resolver.program.group_slots();
    Ok(resolver.program)
}

#[derive(Default)]
struct Resolver<'a> {
    program: Program<'a>,
    methods: FxHashMap<[u32; 3], u32>,
    slots: FxHashMap<SlotRow, u32>,
    inlined_methods: FxHashMap<InlinedMethodRow, u32>,
    /// The hash and index of each body that has no site.
    shareable: HashTable<(u64, u32)>,
}

impl<'a> Resolver<'a> {
    /// Adds the blob's method, so that calls can be bound to it.
    fn declare(&mut self, blob: &'a Blob, numbers: &mut Vec<u32>) -> Result<(), LinkError> {
        let (symbols, run) = (blob.symbols(), numbers.len());
        let strings = &mut self.program.strings;
        numbers.push(0);
        numbers.extend(symbols.strings().map(|(text, hash)| strings.intern_hashed(text, hash)));

        let row = symbols.method();
        let key @ [class, name, ty] =
            [row.class, row.name, row.ty].map(|n| numbers[run + n as usize]);
        if self.methods.insert(key, self.program.methods.len() as u32).is_some() {
            return Err(LinkError::Duplicate(blob.method().to_string()));
        }
        let class_slot =
            self.slot(SlotRow { kind: SlotKind::Class as u32, class, ..SlotRow::default() });
        let bytecode_size = row.bytecode_size;
        let callees = self.add_callees(symbols, &numbers[run..]);
        self.program.methods.push(Method {
            blob,
            class,
            name,
            ty,
            bytecode_size,
            class_slot,
            body: 0,
            callees,
        });
        Ok(())
    }

    fn add_callees(&mut self, symbols: Symbols<'_>, numbers: &[u32]) -> Range<usize> {
        let Program { inlined_methods, callees, .. } = &mut self.program;
        let first = callees.len();
        for row in symbols.callees().rows() {
            let [class, name, ty] = [row.class, row.name, row.ty].map(|n| numbers[n as usize]);
            let row = InlinedMethodRow { class, name, ty };
            let method = *self.inlined_methods.entry(row).or_insert_with(|| {
                inlined_methods.push(row);
                inlined_methods.len() as u32 - 1
            });
            callees.push(CalleeRow { method });
        }
        first..callees.len()
    }

    /// Resolves a method's relocations and gives it a body.
    fn define(&mut self, method: usize, numbers: &[u32]) {
        let blob = self.program.methods[method].blob;
        let (slots, first_patch) = (blob.slots(), self.program.patches.len());
        for row in blob.symbols().relocations().rows() {
            let slot = || slots.get(row.operand).unwrap_or_default().renumber(numbers);
            let target = match row.target() {
                TargetKind::Slot => Resolved::Slot(self.slot(slot())),
                TargetKind::Thunk => Resolved::Thunk(self.slot(slot())),
                TargetKind::Method => self.bind(slot()),
                TargetKind::Helper => Resolved::Helper(Helper::ALL[row.operand as usize]),
                TargetKind::Literal => Resolved::Literal(row.operand),
            };
            self.program.patches.push(Patch { offset: row.offset, form: row.form(), target });
        }
        let body = Body { method: method as u32, patches: first_patch..self.program.patches.len() };
        self.program.methods[method].body = self.share(body);
    }

    fn bind(&mut self, slot: SlotRow) -> Resolved {
        match self.methods.get(&[slot.class, slot.name, slot.ty]) {
            Some(&method) if !self.program.methods[method as usize].blob.is_shadowed => {
                Resolved::Method(method)
            }
            _ => Resolved::Thunk(self.slot(slot)),
        }
    }

    fn slot(&mut self, row: SlotRow) -> u32 {
        *self.slots.entry(row).or_insert_with(|| {
            self.program.slots.push(row);
            self.program.slots.len() as u32 - 1
        })
    }

    /// The index of an equal body that may be shared, or else of `body`, which is added.
    fn share(&mut self, body: Body) -> u32 {
        let program = &mut self.program;
        let index = program.bodies.len() as u32;
        if let Some(code_hash) = program.blob(&body).shareable_hash {
            let content = |body: &Body| {
                let blob = program.blob(body);
                (blob.code_size, blob.alignment, blob.body(), program.patches(body))
            };
            let hash = FxBuildHasher.hash_one((code_hash, program.patches(&body)));
            let is_equal =
                |&(_, other): &_| content(&program.bodies[other as usize]) == content(&body);
            if let Some(&(_, equal)) = self.shareable.find(hash, is_equal) {
                program.patches.truncate(body.patches.start);
                return equal;
            }
            self.shareable.insert_unique(hash, (hash, index), |&(hash, _)| hash);
        }
        program.bodies.push(body);
        index
    }
}

impl<'a> Program<'a> {
    pub(super) fn blob(&self, body: &Body) -> &'a Blob {
        self.methods[body.method as usize].blob
    }

    pub(super) fn patches(&self, body: &Body) -> &[Patch] {
        &self.patches[body.patches.clone()]
    }

    /// Sorts the slots by kind, keeping those of a kind in order of first use.
    fn group_slots(&mut self) {
        let mut order: Vec<_> = (0..self.slots.len()).collect();
        order.sort_by_key(|&slot| self.slots[slot].kind);
        let places = places(&order);
        self.slots = order.into_iter().map(|slot| self.slots[slot]).collect();
        for method in &mut self.methods {
            method.class_slot = places[method.class_slot as usize];
        }
        for patch in &mut self.patches {
            if let Resolved::Slot(slot) | Resolved::Thunk(slot) = &mut patch.target {
                *slot = places[*slot as usize];
            }
        }
    }
}
