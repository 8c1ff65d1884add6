//! Takes in blobs one by one: turns each one's numbering into the file's, and keeps equal code and
//! equal tables once. A blob can be dropped afterwards, and nothing here waits for a later one.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use hashbrown::HashTable;
use oatmill_model::{Isa, Mutf8};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{LinkError, offset, places};
use crate::blob::{Part, Symbols, TargetKind};
use crate::elf::TEXT_ADDRESS;
use crate::interner::Interner;
use crate::packing::GroupWriter;
use crate::schema::{CalleeRow, CalleeSchema, InlinedMethodRow, SlotRow};
use crate::{Blob, Form, SlotKind, Tier, isa, slot};

/// Everything in the file, numbered, with the code in place but not yet relocated.
#[derive(Default)]
pub(super) struct Program {
    pub(super) strings: Interner<u8>,
    pub(super) methods: Vec<Method>,
    /// The bodies, end to end.
    pub(super) text: Vec<u8>,
    pub(super) bodies: Vec<Body>,
    pub(super) patches: Vec<Patch>,
    pub(super) tables: Interner<u8>,
    pub(super) lines: Vec<u32>,
    pub(super) inlinees: Vec<u32>,
    pub(super) inlined_methods: Vec<InlinedMethodRow>,
    /// In the end, sorted by kind.
    pub(super) slots: Vec<SlotRow>,
    /// In the end, what each bound call goes to.
    pub(super) callees: Vec<Callee>,
}

pub(super) struct Method {
    pub(super) class: u32,
    pub(super) name: u32,
    pub(super) ty: u32,
    pub(super) class_slot: u32,
    pub(super) body: u32,
    /// An offset among the tables.
    pub(super) tables: u32,
    pub(super) lines: Range<u32>,
    pub(super) inlinees: Range<u32>,
    pub(super) bytecode_size: u32,
    pub(super) tier: Tier,
    pub(super) is_unproven: bool,
    is_shadowed: bool,
}

#[derive(Clone)]
pub(super) struct Body {
    /// The first method that has it.
    pub(super) method: u32,
    /// How many do.
    pub(super) users: u32,
    alignment: u32,
    pub(super) address: u32,
    pub(super) code_size: u32,
    pub(super) literal_size: u32,
    patches: Range<u32>,
}

/// A relocation. Its operand is a slot, a bound callee or a helper by index, or a literal's offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Patch {
    pub(super) offset: u32,
    pub(super) form: Form,
    pub(super) target: TargetKind,
    pub(super) operand: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Method(u32),
    /// The file does not have it, so the call goes by this slot.
    Thunk(u32),
}

/// Numbers distinct rows in order of first use.
#[derive(Default)]
struct Numbering(HashTable<u32>);

impl Numbering {
    fn number<Row: Copy + Eq + Hash>(&mut self, rows: &mut Vec<Row>, row: Row) -> u32 {
        let hash = |row| FxBuildHasher.hash_one(row);
        let entry =
            self.0.entry(hash(row), |&it| rows[it as usize] == row, |&it| hash(rows[it as usize]));
        *entry
            .or_insert_with(|| {
                rows.push(row);
                rows.len() as u32 - 1
            })
            .get()
    }
}

pub(super) struct Intake {
    isa: Isa,
    program: Program,
    methods: FxHashMap<[u32; 3], u32>,
    slots: Numbering,
    bound: Numbering,
    /// The slot of each bound callee, which only a thunk would need.
    bound_rows: Vec<SlotRow>,
    inlined_methods: Numbering,
    /// The hash and index of each body that has no site.
    shareable: HashTable<(u64, u32)>,
    /// The file's number for each string of the current blob, after 0 for no string.
    numbers: Vec<u32>,
    /// Its slots by those numbers, since its own table is slow to read out of order.
    own_slots: Vec<SlotRow>,
    callees: GroupWriter<CalleeSchema>,
}

impl Intake {
    pub(super) fn new(isa: Isa) -> Self {
        Self {
            isa,
            program: Program::default(),
            methods: FxHashMap::default(),
            slots: Numbering::default(),
            bound: Numbering::default(),
            bound_rows: Vec::new(),
            inlined_methods: Numbering::default(),
            shareable: HashTable::new(),
            numbers: Vec::new(),
            own_slots: Vec::new(),
            callees: GroupWriter::new(),
        }
    }

    pub(super) fn add(&mut self, blob: &Blob) -> Result<(), LinkError> {
        if blob.isa != self.isa {
            return Err(LinkError::WrongIsa(blob.method().to_string(), blob.isa));
        }
        let (symbols, strings) = (blob.symbols(), &mut self.program.strings);
        self.numbers.clear();
        self.numbers.push(0);
        self.numbers
            .extend(symbols.strings().map(|(text, hash)| strings.intern_hashed(text, hash)));

        let row = symbols.method();
        let key @ [class, name, ty] =
            [row.class, row.name, row.ty].map(|n| self.numbers[n as usize]);
        if self.methods.insert(key, self.program.methods.len() as u32).is_some() {
            return Err(LinkError::Duplicate(blob.method().to_string()));
        }
        let own_slot = SlotRow { kind: SlotKind::Class as u32, class, ..SlotRow::default() };
        let first_line = offset(self.program.lines.len())?;
        self.program.lines.extend(symbols.lines().rows().map(|row| row.line));
        let first_inlinee = offset(self.program.inlinees.len())?;
        self.program.inlinees.extend(symbols.inlinees());
        let method = Method {
            inlinees: first_inlinee..offset(self.program.inlinees.len())?,
            class,
            name,
            ty,
            class_slot: self.slots.number(&mut self.program.slots, own_slot),
            body: self.add_body(blob, symbols)?,
            tables: self.add_tables(blob, symbols)?,
            lines: first_line..offset(self.program.lines.len())?,
            bytecode_size: row.bytecode_size,
            tier: blob.tier,
            is_unproven: blob.is_unproven,
            is_shadowed: blob.is_shadowed,
        };
        self.program.methods.push(method);
        Ok(())
    }

    fn add_tables(&mut self, blob: &Blob, symbols: Symbols<'_>) -> Result<u32, LinkError> {
        let (Program { tables, inlined_methods, .. }, own) =
            (&mut self.program, blob.part(Part::Tables));
        let id = if symbols.callees().len() == 0 {
            tables.intern_hashed(own, blob.tables_hash)
        } else {
            let callees = Vec::from_iter(symbols.callees().rows().map(|row| {
                let [class, name, ty] =
                    [row.class, row.name, row.ty].map(|n| self.numbers[n as usize]);
                let row = InlinedMethodRow { class, name, ty };
                CalleeRow { method: self.inlined_methods.number(inlined_methods, row) }
            }));
            self.callees.restart();
            self.callees.table(callees.iter().copied());
            tables.intern(&[own, self.callees.finish()].concat())
        };
        offset(tables.range(id).start)
    }

    /// Returns the index of an equal body that may be shared, or else of a new one.
    fn add_body(&mut self, blob: &Blob, symbols: Symbols<'_>) -> Result<u32, LinkError> {
        self.own_slots.clear();
        self.own_slots.extend(blob.slots().rows().map(|row| row.renumber(&self.numbers)));
        let program = &mut self.program;
        let first_patch = program.patches.len();
        for row in symbols.relocations().rows() {
            let slot = || self.own_slots.get(row.operand as usize).copied().unwrap_or_default();
            let operand = match row.target() {
                TargetKind::Slot | TargetKind::Thunk => {
                    self.slots.number(&mut program.slots, slot())
                }
                TargetKind::Method => self.bound.number(&mut self.bound_rows, slot()),
                TargetKind::Helper | TargetKind::Literal => row.operand,
            };
            program.patches.push(Patch {
                offset: row.offset,
                form: row.form(),
                target: row.target(),
                operand,
            });
        }

        let index = program.bodies.len() as u32;
        if let Some(code_hash) = blob.shareable_hash {
            let patches = &program.patches[first_patch..];
            let hash = FxBuildHasher.hash_one((code_hash, patches));
            let is_equal = |&(_, other): &_| {
                let other = &program.bodies[other as usize];
                other.address.is_multiple_of(blob.alignment())
                    && (other.code_size, program.bytes(other), program.patches(other))
                        == (blob.code_size, blob.body(), patches)
            };
            if let Some(&(_, equal)) = self.shareable.find(hash, is_equal) {
                program.patches.truncate(first_patch);
                program.bodies[equal as usize].users += 1;
                return Ok(equal);
            }
            self.shareable.insert_unique(hash, (hash, index), |&(hash, _)| hash);
        }
        let address = align(&mut program.text, self.isa, blob.alignment())?;
        program.text.extend_from_slice(blob.body());
        program.bodies.push(Body {
            method: program.methods.len() as u32,
            users: 1,
            alignment: blob.alignment(),
            address,
            code_size: blob.code_size,
            literal_size: blob.body().len() as u32 - blob.code_size,
            patches: offset(first_patch)?..offset(program.patches.len())?,
        });
        Ok(index)
    }

    /// Binds the calls, now that it is known which methods the file has.
    pub(super) fn finish(mut self) -> Result<Program, LinkError> {
        let program = &mut self.program;
        for &row in &self.bound_rows {
            let method = self.methods.get(&[row.class, row.name, row.ty]).copied();
            let method = method.filter(|&method| !program.methods[method as usize].is_shadowed);
            let thunk = || Callee::Thunk(self.slots.number(&mut program.slots, row));
            program.callees.push(method.map_or_else(thunk, Callee::Method));
        }
        program.unshare_callees(self.isa)?;
        program.group_slots();
        Ok(self.program)
    }
}

/// Pads `.text`, and returns the address of what is appended next.
pub(super) fn align(text: &mut Vec<u8>, isa: Isa, alignment: u32) -> Result<u32, LinkError> {
    text.resize(text.len().next_multiple_of(alignment as usize), isa::describe(isa).padding);
    offset(TEXT_ADDRESS as usize + text.len())
}

impl Program {
    pub(super) fn body(&self, method: &Method) -> &Body {
        &self.bodies[method.body as usize]
    }

    fn bytes(&self, body: &Body) -> &[u8] {
        &self.text[(body.address - TEXT_ADDRESS) as usize..]
            [..(body.code_size + body.literal_size) as usize]
    }

    pub(super) fn patches(&self, body: &Body) -> &[Patch] {
        &self.patches[body.patches.start as usize..body.patches.end as usize]
    }

    /// The name of a body's first method.
    pub(super) fn name(&self, body: &Body) -> String {
        let Method { class, name, ty, .. } = self.methods[body.method as usize];
        let method = slot::method_ref([class, name, ty], |it| Some(Mutf8(self.strings.get(it))));
        method.expect("a blob names a method").to_string()
    }

    /// Gives each method that a call is bound to a body of its own. The runtime can then lead those
    /// calls elsewhere by writing over its entry.
    fn unshare_callees(&mut self, isa: Isa) -> Result<(), LinkError> {
        for &callee in &self.callees {
            let Callee::Method(method) = callee else { continue };
            let shared = &mut self.bodies[self.methods[method as usize].body as usize];
            if shared.users == 1 {
                continue;
            }
            shared.users -= 1;
            let (shared, start) = (shared.clone(), (shared.address - TEXT_ADDRESS) as usize);
            let address = align(&mut self.text, isa, shared.alignment)?;
            self.text.extend_from_within(
                start..start + (shared.code_size + shared.literal_size) as usize,
            );
            let first_patch = offset(self.patches.len())?;
            self.patches
                .extend_from_within(shared.patches.start as usize..shared.patches.end as usize);
            let patches = first_patch..offset(self.patches.len())?;
            self.methods[method as usize].body = self.bodies.len() as u32;
            self.bodies.push(Body { users: 1, address, patches, ..shared });
        }
        for (index, method) in self.methods.iter().enumerate().rev() {
            self.bodies[method.body as usize].method = index as u32;
        }
        Ok(())
    }

    /// Sorts the slots by kind, keeping those of a kind in order of first use.
    fn group_slots(&mut self) {
        let mut order: Vec<_> = (0..self.slots.len()).collect();
        order.sort_by_key(|&slot| self.slots[slot].kind);
        let places = places(&order);
        self.slots = order.into_iter().map(|slot| self.slots[slot]).collect();
        let is_of_slot =
            |patch: &&mut Patch| matches!(patch.target, TargetKind::Slot | TargetKind::Thunk);
        let of_callees = self.callees.iter_mut().filter_map(|callee| match callee {
            Callee::Thunk(slot) => Some(slot),
            Callee::Method(_) => None,
        });
        (self.methods.iter_mut().map(|method| &mut method.class_slot))
            .chain(self.patches.iter_mut().filter(is_of_slot).map(|patch| &mut patch.operand))
            .chain(of_callees)
            .for_each(|slot| *slot = places[*slot as usize]);
    }
}
