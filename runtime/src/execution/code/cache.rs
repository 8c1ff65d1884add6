//! The code cache, which holds what the JIT has compiled.
//!
//! Its pages are mapped twice: to be run at a low address, and to be written at a high one. Each
//! method has slots of its own, in a range beside it. A full collection [sweeps](sweep) it of the
//! code that has been withdrawn, as all is that names an unloaded class.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock, RwLockReadGuard};

use oatmill_model::Slot;
use oatmill_oat::{Blob, LinkError, Placed};
use rustc_hash::FxHashSet;

use super::installed::SLOT_SIZE;
use super::{Image, Installed, Premises, frames, machine};
use crate::classes::{Body, Dependent, Fact};
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::execution::{jit, redefinition, symbols};
use crate::ground::FreeList;
use crate::ground::config::config;
use crate::ground::console::give_up;
use crate::ground::state;
use crate::memory::{self, heap};

/// The start of a method is fetched in one piece.
const CODE_ALIGNMENT: u32 = 16;
/// The code that is installed between two sweeps may take half of what the first left free, or
/// else one part in so many of the cache.
const LEAST_STEP_SHARE: u32 = 16;
/// The most that is handed out between two sweeps.
const MAX_STEP: u32 = 32 << 20;

state! {
    space: Mutex<Space> = Mutex::new(Space {
        code: FreeList::new(),
        slots: FreeList::new(),
        size: 0,
        allowance: 0,
        is_emulated: false,
    }),
    contents: RwLock<Contents> =
        RwLock::new(Contents { by_code: BTreeMap::new(), by_slots: BTreeMap::new() }),
    sweeps: AtomicU64 = AtomicU64::new(0),
}

/// What is free.
struct Space {
    code: FreeList,
    slots: FreeList,
    size: u32,
    /// How much more code may come before a sweep is asked for.
    allowance: u32,
    is_emulated: bool,
}

/// What one method has taken of it.
#[derive(Clone)]
struct Room {
    code: Range<u32>,
    slots: Range<u32>,
}

/// By the starts of their rooms.
struct Contents {
    by_code: BTreeMap<u32, (&'static Installed, Room)>,
    by_slots: BTreeMap<u32, &'static Installed>,
}

/// The right to add to the cache.
pub(crate) struct CodeCache {
    writable: &'static mut [u8],
}

/// Why a blob was not installed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the code cache is full")]
    Full,
    #[error(transparent)]
    Link(#[from] LinkError),
}

impl Space {
    fn take(&mut self, code_size: u32, slots_size: u32) -> Option<Room> {
        if self.slots.largest() < slots_size {
            return None;
        }
        Some(Room { code: self.code.take(code_size)?, slots: self.slots.take(slots_size)? })
    }

    fn give(&mut self, room: Room) {
        self.code.give(room.code);
        self.slots.give(room.slots);
    }

    fn renew_allowance(&mut self) {
        self.allowance = (self.code.total() / 2).max(self.size / LEAST_STEP_SHARE).min(MAX_STEP);
    }

    /// Asks for a sweep if one is due, and could free anything.
    fn spend(&mut self, bytes: u32) {
        self.allowance = self.allowance.saturating_sub(bytes);
        if self.allowance == 0 {
            self.renew_allowance();
            if Group::any_exists() || has_withdrawn_code() {
                heap::request_unloading();
            }
        }
    }

    /// Links a blob for a room that holds it. Its size is known only once it has been linked.
    fn place<'b>(
        &mut self,
        blob: &'b Blob,
        link: impl Fn(u32, u32) -> Result<Placed<'b>, LinkError>,
    ) -> Result<(Room, u32, Placed<'b>), Refusal> {
        let alignment = blob.alignment().max(CODE_ALIGNMENT);
        let sizes = |placed: &Placed<'_>| {
            // A return address just past the code must not be taken for the next method's start.
            let code = (placed.bytes.len() as u32 + 1).next_multiple_of(CODE_ALIGNMENT);
            (code + alignment - CODE_ALIGNMENT, placed.slots.len() as u32 * SLOT_SIZE)
        };
        let mut needed = sizes(&link(memory::JIT_CODE.start, memory::JIT_SLOTS.start)?);
        loop {
            let room = self.take(needed.0, needed.1).ok_or(Refusal::Full)?;
            let start = room.code.start.next_multiple_of(alignment);
            match link(start, room.slots.start) {
                Ok(placed) if sizes(&placed) == needed => return Ok((room, start, placed)),
                // Code that it was to call has changed meanwhile.
                outcome => {
                    self.give(room);
                    needed = sizes(&outcome?);
                }
            }
        }
    }
}

impl CodeCache {
    /// There is one to a process. Its size is at most that of its range.
    pub(crate) fn new(size: u64) -> io::Result<Self> {
        memory::reserve(memory::JIT_SLOTS)?;
        let (writable, is_emulated) = memory::map_twice(pages(size as u32))?;
        let mut space = EXECUTION.code.cache.space.lock().unwrap();
        (space.size, space.is_emulated) = (size as u32, is_emulated);
        space.give(Room {
            code: memory::JIT_CODE.start..memory::JIT_CODE.start + size as u32,
            slots: memory::JIT_SLOTS,
        });
        space.renew_allowance();
        Ok(Self { writable })
    }

    /// Makes a blob ready to be run. Nothing leads to it yet.
    pub(crate) fn install(
        &mut self,
        subject: jit::Subject,
        blob: Blob,
        premises: Premises,
        facts: &[Fact],
    ) -> Result<&'static Installed, Refusal> {
        let owner = Arc::new(blob);
        // SAFETY: only the slots go on borrowing from it, and they are dropped with their owner.
        let blob = unsafe { &*Arc::as_ptr(&owner) };
        let code_of = |slot: Slot<'_>, start| {
            let Slot::Method { method: callee, .. } = slot else { return None };
            let callee =
                premises.class_table.method(callee).filter(|it| it.declared().has_code())?;
            match callee.body() {
                _ if callee == subject.method && subject.header.is_none() => {
                    (!redefinition::is_expected()).then_some(start)
                }
                // The record of such a method is the only way to it that can be closed.
                Body::Compiled(entry) if !Image::has_own_entry(entry) => None,
                Body::Compiled(entry) => Some(entry.bits())
                    .filter(|it| it - memory::JIT_CODE.start < machine::CALL_REACH),
                _ => None,
            }
        };
        let mut space = EXECUTION.code.cache.space.lock().unwrap();
        let (room, start, Placed { bytes, slots }) =
            space.place(blob, |start, slots| blob.place(start, slots, |it| code_of(it, start)))?;
        space.spend(room.code.len() as u32);
        drop(space);

        self.writable[(start - memory::JIT_CODE.start) as usize..][..bytes.len()]
            .copy_from_slice(&bytes);
        let first_slot = Address(room.slots.start);
        if !slots.is_empty() {
            // SAFETY: the room is this code's, which nothing runs yet.
            unsafe { first_slot.pointer::<u8>().write_bytes(0, room.slots.len()) };
        }
        let code = (owner, start..start + bytes.len() as u32);
        let installed = Installed::new(subject, code, (slots.into(), first_slot), premises);
        let installed = &*Box::leak(Box::new(installed));
        let mut contents = EXECUTION.code.cache.contents.write().unwrap();
        contents.by_slots.extend((!room.slots.is_empty()).then_some((first_slot.0, installed)));
        contents.by_code.insert(room.code.start, (installed, room));
        drop(contents);
        facts.iter().for_each(|fact| fact.support(installed));
        machine::publish_code(installed.code());
        Ok(installed)
    }
}

fn contents() -> RwLockReadGuard<'static, Contents> {
    EXECUTION.code.cache.contents.read().unwrap()
}

pub(super) fn with_code(pc: Address) -> Option<&'static Installed> {
    if !memory::JIT_CODE.contains(&pc.0) {
        return None;
    }
    contents().by_code.range(..=pc.0).next_back().map(|(_, entry)| entry.0)
}

pub(super) fn with_slot(slot: Address) -> Option<&'static Installed> {
    contents().by_slots.range(..=slot.0).next_back().map(|entry| *entry.1)
}

/// The bytes that are taken.
pub(crate) fn code_used() -> u64 {
    let space = EXECUTION.code.cache.space.lock().unwrap();
    (space.size - space.code.total()).into()
}

/// How often code has been freed.
pub(super) fn sweeps() -> u64 {
    EXECUTION.code.cache.sweeps.load(Ordering::Relaxed)
}

pub(crate) fn has_withdrawn_code() -> bool {
    contents().by_code.values().any(|entry| entry.0.is_withdrawn())
}

/// Withdraws the code that names a dying class. No frame runs it, or the class would be alive.
pub(crate) fn withdraw_dying() {
    let contents = contents();
    let all = contents.by_code.values().map(|entry| entry.0);
    all.filter(|code| code.groups().any(Group::is_dying)).for_each(|code| _ = code.close());
}

/// Withdraws the code that `is_stale` picks by its method and its inlinees' fingerprints.
pub(crate) fn withdraw_stale(is_stale: impl Fn(Method, &mut dyn Iterator<Item = u32>) -> bool) {
    for &(code, _) in contents().by_code.values() {
        if is_stale(code.method, &mut code.blob.inlinees()) && code.close() {
            jit::report_withdrawal(code.method, code.entry(), "an agent may have changed it");
        }
    }
}

/// Where a cache of this size lies.
fn pages(size: u32) -> Range<u32> {
    memory::JIT_CODE.start..memory::JIT_CODE.start + size.max(1).next_multiple_of(memory::PAGE_SIZE)
}

/// qemu does not see a write through the other view, and would run its translation of the code that
/// was there before. It drops those of a page that becomes writable. The world is stopped.
fn forget_translations(size: u32) {
    for protection in [libc::PROT_READ | libc::PROT_WRITE, libc::PROT_READ | libc::PROT_EXEC] {
        if let Err(error) = super::image::protect(pages(size), protection) {
            give_up(format_args!("the code cache cannot be used again: {error}"));
        }
    }
}

/// Frees the code that has been withdrawn, unless its entry is among `running`. Says whether there
/// was any.
///
/// # Safety
///
/// The world and the JIT are stopped, and only a frame could still lead to such code.
pub(crate) unsafe fn sweep(running: &FxHashSet<CodeAddress>) -> bool {
    let mut space = EXECUTION.code.cache.space.lock().unwrap();
    let Contents { by_code, by_slots } = &mut *EXECUTION.code.cache.contents.write().unwrap();
    // A live continuation would have kept the classes of its frames alive.
    let may_be_frozen = |code: &Installed| {
        code.frozen_frames.load(Ordering::Relaxed) != 0 && !code.groups().any(Group::is_dying)
    };
    let is_over = |code: &Installed| {
        code.is_withdrawn() && !running.contains(&code.entry()) && !may_be_frozen(code)
    };
    let mut freed = Vec::new();
    for (_, (installed, room)) in by_code.extract_if(.., |_, entry| is_over(entry.0)) {
        by_slots.remove(&room.slots.start);
        // SAFETY: no frame runs the code.
        unsafe { heap::remove_roots(room.slots.clone()) };
        symbols::forget_method(installed.entry().address());
        freed.push(room.code.clone());
        // The map for perf has no way to say that an address has a new name.
        if !config().writes_perf_map {
            space.give(room);
        }
        // SAFETY: it is from `install`, and the caller vouches for the rest.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(installed).cast_mut()) });
    }
    if space.is_emulated && !freed.is_empty() {
        forget_translations(space.size);
    }
    space.renew_allowance();
    EXECUTION.code.cache.sweeps.fetch_add(1, Ordering::Relaxed);
    // SAFETY: the world is stopped, and no frame ran that code.
    unsafe { frames::forget_sites(&freed) };
    !freed.is_empty()
}
