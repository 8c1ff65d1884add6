//! Hands a compiled frame to the interpreter.
//!
//! The frame stays on the stack, though no walk sees it. The interpreter runs the rest of its method
//! on top of it, and the frame then returns the result. Optimised code comes here by itself when a
//! test fails. Baseline code is [made to](super::withdrawal), where one of its calls returns.

use std::sync::atomic::Ordering;

use oatmill_ir::{Location, PackedStates, StateItem};
use oatmill_model::Convention;
use oatmill_oat::{Home, Resumption, Resumptions};

use super::call_out::{CallOut, Sequel};
use super::frames::{Frame, Stop};
use super::machine::{self, Registers};
use super::serve::Exit;
use super::unit::{FoundSite, Unit};
use super::{Installed, held_locks};
use crate::classes::{Dependent, instances};
use crate::execution::call::call;
use crate::execution::interpreter::{self, Answer, Point, Suspended};
use crate::execution::jit::{self, Grade};
use crate::execution::prelude::*;
use crate::execution::stack::Activation;
use crate::memory::element_offset;
use crate::memory::heap;
use crate::threads;

/// Serves `Helper::Deoptimize`.
#[cold]
pub(super) fn at_failed_test(thread: &Thread, registers: &mut Registers) -> Exit {
    let stop = registers.stop();
    let [index, states, words] = [0, 1, 2].map(|it| registers.integer(Convention::Ordinary, it));
    let (site, states) = (FoundSite::of(stop), Address(states as u32));
    let room = site.unit().code().end - states.0;
    // SAFETY: the states lie among the unit's code, which stays while the frame does.
    let states = unsafe { std::slice::from_raw_parts(states.pointer(), room as usize) };
    let items = PackedStates::unpack(states, index as u32).expect("the compiler has packed it");
    let words = std::ptr::with_exposed_provenance::<u64>(words as usize);
    // SAFETY: the frame has a word there for each that the state has.
    let words = (0..).map(|index| unsafe { words.add(index).read() });
    let roots = stop.frame_pointer - u64::from(site.shape.size - site.shape.roots_offset);
    let roots = std::ptr::with_exposed_provenance::<u32>(roots as usize);
    // SAFETY: the state names only roots that the frame has.
    let root = |index: u32| unsafe { roots.add(index as usize).read() };
    match site.unit() {
        Unit::Jit(code) => note_failure(code, &site, &items),
        Unit::File(_) => site.withdraw_stored_entry(),
    }
    without_frame(thread, (registers, stop), Sequel::Leave, |thread, _| {
        let frames = thread.scope(|thread| rebuild(thread, &site, &items, words, root))?;
        match site.unit() {
            Unit::Jit(code) if code.is_for_loop() => Ok(jit::hand_back(thread, frames)),
            // SAFETY: `rebuild` has taken the words last.
            _ => unsafe { interpreter::resume(thread, &frames) },
        }
    })
}

/// Code whose guesses fail only now and then is not worth compiling again. Each new try has to fail
/// twice as often, so that a method soon comes to rest.
fn note_failure(code: &Installed, site: &FoundSite, items: &[StateItem<'_, Location>]) {
    const TOLERANCE: u32 = 12;
    if code.grade != Grade::Speculative || code.is_withdrawn() {
        return;
    }
    let point = match items.iter().rfind(|item| item.starts_frame()) {
        Some(&StateItem::Enters(block)) => StateItem::Enters(block),
        Some(&StateItem::At(inst)) => StateItem::At(inst),
        _ => return,
    };
    interpreter::note_failure(site.java_frames()[0].method, point);
    let tolerance =
        TOLERANCE.saturating_mul(2_u32.saturating_pow(interpreter::setbacks(code.method)));
    if code.tally.fetch_add(1, Ordering::Relaxed) >= tolerance && code.close() {
        jit::report_withdrawal(code.method, code.entry(), "its guesses have failed");
    }
}

/// Takes over a frame of resumable code whose call has just ended, with a result or an exception.
#[cold]
pub(super) fn after_call(thread: &Thread, registers: &mut Registers, stop: Stop) -> Exit {
    let site = FoundSite::of(stop);
    let (tables, resumption) = site.resumption().expect("the code is resumable");
    let frame = Frame::at(stop).expect("it is compiled");
    let sequel = Sequel::LeaveAt(site.code_at(tables.exit), frame.size());
    thread.within(Activation::Unseen(stop.pc), || {
        without_frame(thread, (registers, stop), sequel, |thread, registers| {
            let suspended = suspend(thread, &frame, (tables, resumption), registers)?;
            // SAFETY: `suspend` has taken the words last.
            unsafe { interpreter::resume(thread, &[suspended]) }
        })
    })
}

/// Has the frame return what `work` does. Its own handlers will have had their turn.
fn without_frame(
    thread: &Thread,
    (registers, stop): (&mut Registers, Stop),
    sequel: Sequel,
    work: impl FnOnce(&Thread, &Registers) -> Result<u64> + Threadless,
) -> Exit {
    let caller = machine::caller(stop.frame_pointer);
    let activation = Activation::Compiled(caller, Some(CallOut::new(registers, sequel)));
    let outcome = thread.scope(|thread| thread.within(activation, || work(thread, registers)));
    sequel.conclude(thread, (registers, caller), outcome)
}

/// What a register or a slot gets.
#[derive(Clone, Copy)]
enum Content<'t> {
    Value(Value<'t>),
    /// The state's object with this index.
    Object(u32),
}

/// An object that was never allocated.
struct Blueprint<'a> {
    class: ClassName<'a>,
    length: Option<u32>,
    locks: u8,
    /// Whether it is to come from `valueOf`, which may give a shared one.
    is_box: bool,
    slots: Vec<(u32, Storage, Content<'a>)>,
}

/// The frames of a state, with its objects made.
fn rebuild(
    thread: &Thread,
    site: &FoundSite,
    items: &[StateItem<'_, Location>],
    mut words: impl Iterator<Item = u64>,
    root: impl Fn(u32) -> u32,
) -> Result<Vec<Suspended<u64>>> {
    // Nothing may move until every argument has a handle.
    let mut content = |location, kind| {
        let word = match location {
            Location::Word => words.next().expect("there is no end to them"),
            Location::Root(index) => root(index).into(),
            Location::Constant(bits) => bits.cast_unsigned(),
            Location::Object(index) => return Content::Object(index),
        };
        // SAFETY: the state gives the kind of each word.
        Content::Value(unsafe { Value::from_word(thread, Some(kind), word) })
    };
    let mut methods = site.java_frames().into_vec();
    let (mut frames, mut blueprints) = (Vec::new(), Vec::new());
    for &item in items {
        match item {
            StateItem::At(inst) | StateItem::After(inst) | StateItem::Enters(inst) => {
                let method = methods.pop().expect("the site has as many frames").method;
                let point = match item {
                    StateItem::After(_) => Point::After(inst),
                    StateItem::Enters(block) => Point::Entering(block),
                    _ if methods.is_empty() => Point::Before(inst),
                    _ => Point::Calling(inst),
                };
                frames.push(Suspended::new(thread, method, point)?);
            }
            StateItem::Register(register, location) => {
                let frame = frames.last_mut().expect("a frame has begun");
                let kind = frame.kind(register).expect("it is the front end's");
                frame.set(register, content(location, kind));
            }
            StateItem::Object { class, length, locks } => {
                blueprints.push(Blueprint {
                    class,
                    length,
                    locks,
                    is_box: false,
                    slots: Vec::new(),
                });
            }
            StateItem::Box(class) => {
                blueprints.push(Blueprint {
                    class,
                    length: None,
                    locks: 0,
                    is_box: true,
                    slots: Vec::new(),
                });
            }
            StateItem::Slot(key, storage, location) => {
                let slots = &mut blueprints.last_mut().expect("an object has begun").slots;
                slots.push((key, storage, content(location, storage.kind())));
            }
        }
    }
    let materialize = || materialize(thread, site.unit(), &blueprints);
    // A thread that has had an `OutOfMemoryError` may take a little of the heap's reserve.
    let objects = materialize().or_else(|thrown| {
        thread.catch(thrown);
        materialize().inspect_err(|_| frames.iter().rev().for_each(|it| unlock(thread, it)))
    })?;
    Ok(frames.into_iter().map(|frame| frame.map(|it| it.word(&objects))).collect())
}

/// Leaves the monitors of a frame whose handlers cannot run. Objects that were not made have none.
fn unlock(thread: &Thread, frame: &Suspended<Content<'_>>) {
    for register in held_locks::at(frame.method(), frame.point) {
        if let Some(Content::Value(lock)) = frame.get(register)
            && let Some(lock) = lock.object().filter(|&it| threads::holds_lock(thread, it))
        {
            threads::monitor_exit(thread, lock).expect("it is held");
        }
    }
}

fn materialize<'t>(
    thread: &'t Thread,
    unit: Unit,
    blueprints: &[Blueprint<'_>],
) -> Result<Vec<Object<'t>>> {
    let allocate = |blueprint: &Blueprint<'_>| {
        let class = unit.load_bound(thread, blueprint.class)?;
        match blueprint.length {
            _ if blueprint.is_box => boxed(thread, class, blueprint.slots[0]),
            Some(length) => instances::new_array(thread, class, length.cast_signed()),
            None => instances::new_object(thread, class),
        }
    };
    let objects: Vec<_> = blueprints.iter().map(allocate).collect::<Result<_>>()?;
    for (blueprint, &object) in blueprints.iter().zip(&objects).filter(|it| !it.0.is_box) {
        // If its class is not the one that was compiled against, it has had no store yet.
        for &(key, storage, content) in blueprint.slots.iter().filter(|it| it.2.word(&objects) != 0)
        {
            let offset = blueprint.length.map_or(key.into(), |_| element_offset(storage, key));
            // SAFETY: the compiler had the object's layout.
            unsafe {
                Place::new(object.address().advance(offset), storage)
                    .set_word(content.word(&objects))
            };
        }
        (0..blueprint.locks).for_each(|_| threads::monitor_enter(thread, object));
    }
    // Their constructors have lost their fences.
    heap::freeze();
    Ok(objects)
}

fn boxed<'t>(
    thread: &'t Thread,
    class: Class,
    (offset, storage, content): (u32, Storage, Content<'_>),
) -> Result<Object<'t>> {
    let Content::Value(number) = content else { unreachable!("a box holds a number") };
    let is_maker =
        |it: &Method| it.reference().name == "valueOf" && it.arg_kinds() == [storage.kind()];
    let maker = class.methods().find(is_maker).expect("the compiler has seen it called");
    match call(thread, maker, &[number]) {
        Ok(made) => Ok(made.object().expect("it makes a box")),
        // The stack may be all but full, and the frame's handlers must not be passed over for that.
        Err(thrown) => {
            thread.catch(thrown);
            let object = instances::new_object(thread, class)?;
            // SAFETY: the compiler had the box's layout.
            unsafe { Place::new(object.address().plus(offset), storage) }.set(number);
            Ok(object)
        }
    }
}

impl Content<'_> {
    fn word(self, objects: &[Object]) -> u64 {
        match self {
            Self::Value(value) => value.word(),
            Self::Object(index) => objects[index as usize].compressed().0.into(),
        }
    }
}

/// Reads a frame of baseline code. Unless it throws, this is no safepoint.
fn suspend(
    thread: &Thread,
    frame: &Frame,
    (tables, Resumption { instruction, homes }): (Resumptions<'_>, Resumption),
    registers: &Registers,
) -> Result<Suspended<u64>> {
    let method = frame.describe()[0].method;
    let (answer, result) = interpreter::answer_of(thread, method, instruction)?;
    let has_thrown = thread.has_exception();
    let point = match answer {
        _ if has_thrown => Point::Catching(instruction),
        Answer::Again => Point::Before(instruction),
        Answer::Register | Answer::Thread => Point::After(instruction),
    };
    let mut suspended = Suspended::new(thread, method, point)?;

    // A home that is given out later counts only for a register that had none, so those go first.
    let all = Vec::from_iter(tables.homes());
    let (earlier, later) = all.split_at(homes as usize);
    for &(register, home) in later.iter().chain(earlier) {
        let Some(kind) = suspended.kind(register) else { continue };
        suspended.set(
            register,
            match home {
                Home::Frame(depth) => frame.cell(depth, kind),
                Home::Constant(bits) => machine::clean(kind, bits),
            },
        );
    }
    if let (Point::After(_), Some(result)) = (point, result) {
        let kind = suspended.kind(result).expect("it is the front end's");
        suspended.set(
            result,
            match answer {
                Answer::Thread => thread.result().load(Ordering::Relaxed).into(),
                _ => machine::clean(kind, registers.result(kind)),
            },
        );
    }
    Ok(suspended)
}
