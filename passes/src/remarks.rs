//! What passes say of what they did and declined.
//!
//! Each remark adds to a [`Counter`] in the timing report. It is put into words only within
//! [`collect`]. The sink is the thread's, so that no helper of a pass need carry it.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};

use oatmill_ir::{Block, Function, Op, Position};
use oatmill_timings::{Counter, Outcome};

/// One thing that a pass did or declined.
#[derive(Debug)]
pub struct Remark {
    /// Its kind.
    pub counter: &'static Counter,
    /// There is none if it is about the whole function.
    pub position: Option<Position>,
    /// A sentence without its capital and its full stop.
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Silent,
    Counting,
    Explaining,
}

thread_local! {
    static MODE: Cell<Mode> = const { Cell::new(Mode::Counting) };
    static COLLECTED: RefCell<Vec<Remark>> = const { RefCell::new(Vec::new()) };
}

/// A counter of something that was done.
pub const fn done(name: &'static str) -> Counter {
    Counter::new(name, Outcome::Done)
}

/// A counter of something that was declined.
pub const fn missed(name: &'static str) -> Counter {
    Counter::new(name, Outcome::Missed)
}

/// `remark!(COUNTER, position, "format", ...)` makes a remark, and `remark!(COUNTER += count,
/// "format", ...)` one that sums up the whole function. The position and the message are evaluated
/// only if they are wanted.
#[macro_export]
macro_rules! remark {
    ($counter:ident += $count:expr, $($message:tt)+) => {
        $crate::remarks::make(&$counter, $count as u64, || (None, format!($($message)+)))
    };
    ($counter:expr, $position:expr, $($message:tt)+) => {
        $crate::remarks::make(&$counter, 1, || ($position.into(), format!($($message)+)))
    };
}

/// What [`remark!`] calls.
#[inline]
pub fn make(
    counter: &'static Counter,
    count: u64,
    explain: impl FnOnce() -> (Option<Position>, String),
) {
    #[cold]
    fn keep(counter: &'static Counter, explain: impl FnOnce() -> (Option<Position>, String)) {
        let (position, message) = oatmill_ir::without_visits(explain);
        COLLECTED.with_borrow_mut(|all| all.push(Remark { counter, position, message }));
    }
    let mode = MODE.get();
    if mode != Mode::Silent {
        counter.add(count);
    }
    if mode == Mode::Explaining && count > 0 {
        keep(counter, explain);
    }
}

/// Runs `work`, and returns the remarks that it made.
pub fn collect<R>(work: impl FnOnce() -> R) -> (R, Vec<Remark>) {
    COLLECTED.take();
    (in_mode(Mode::Explaining, work), COLLECTED.take())
}

/// For work on another function than the one that is being compiled.
pub(crate) fn silenced<R>(work: impl FnOnce() -> R) -> R {
    in_mode(Mode::Silent, work)
}

fn in_mode<R>(mode: Mode, work: impl FnOnce() -> R) -> R {
    /// A pass that panics costs only its method.
    struct Restore(Mode);
    impl Drop for Restore {
        fn drop(&mut self) {
            MODE.set(self.0);
        }
    }
    let _restore = Restore(MODE.replace(mode));
    work()
}

/// Where a block starts in the bytecode, as far as its instructions tell.
pub(crate) fn start_of(function: &Function<'_>, block: Block) -> Option<Position> {
    let way = std::iter::successors(Some(block), |&it| function[it].terminator.successors().next());
    way.take(3).find_map(|block| positions(function, block).next())
}

/// Where a block's terminator is. It has no position of its own.
pub(crate) fn end_of(function: &Function<'_>, block: Block) -> Option<Position> {
    positions(function, block).next_back().or_else(|| start_of(function, block))
}

/// Passes move constants about.
fn positions(function: &Function<'_>, block: Block) -> impl DoubleEndedIterator<Item = Position> {
    let placed = function.instructions(block).filter(|it| !matches!(it.op, Op::Const(_) | Op::Nop));
    placed.map(|instruction| instruction.position)
}

/// An operation as a message calls it, such as `the load of Point.x`.
pub(crate) fn the(op: Op<'_>) -> impl Display {
    fmt::from_fn(move |f| match op {
        Op::Get(field) | Op::Put(field, _) => {
            let access = if matches!(op, Op::Get(_)) { "load of" } else { "store to" };
            write!(f, "the {access} {}.{}", field.reference.class.dotted(), field.reference.name)
        }
        Op::Call(method, _) => write!(f, "the call of {}", method.reference),
        Op::New(class) | Op::NewArray(class) => write!(f, "the new {}", class.name.dotted()),
        Op::CastCheck(class, _) => write!(f, "the cast to {}", class.name.dotted()),
        Op::InitCheck(class) => write!(f, "the check that {} is initialised", class.name.dotted()),
        Op::Binary(op) => write!(f, "the {}", op.name()),
        _ => write!(f, "the {}", op.opcode().name().replace('_', " ")),
    })
}

/// Such as `1 block` or `2 blocks`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
