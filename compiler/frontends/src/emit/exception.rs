//! Exception edges, the choice of a handler, and the lock of a synchronized method.
//!
//! A list of handlers is a chain of links that each test one class. Equal tails are shared, so
//! nested try regions cost one link each. A synchronized method's unlocking ends every chain.

use oatmill_ir::{
    Arena, ArenaMap, ArenaVec, Block, Condition, Inst, Op, Position, Terminator, Value, arena_map,
};
use oatmill_model::{ClassName, Kind};

use super::Emitter;

/// A list of exception handlers. Equal lists of one function compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handlers(u32);

impl Handlers {
    /// The empty list.
    pub(crate) const NONE: Self = Self(0);
}

/// The first handler of a list, and the others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Clause<'a> {
    class: Option<ClassName<'a>>,
    handler: Block,
    rest: Handlers,
}

/// The code for one list. Blocks are made when something first needs them.
#[derive(Clone, Copy, Default)]
struct Link<'a> {
    /// `None` for the empty list.
    clause: Option<Clause<'a>>,
    /// Where exception edges lead.
    landing: Option<Block>,
    /// Where an exception that is in its register is tested.
    test: Option<Block>,
    /// The last bytecode that can throw to here, which tells whether an edge leads backward.
    last_thrower: Position,
}

/// What the emitter knows of a function's handlers.
pub(super) struct Dispatch<'a> {
    /// Indexed by [`Handlers`], so each comes after its tail. Empty while there is no use for any.
    links: ArenaVec<'a, Link<'a>>,
    known: ArenaMap<'a, Clause<'a>, Handlers>,
    /// Where an exception goes from the current instruction, unless it simply leaves the method.
    active: Option<Handlers>,
    register: Option<Value>,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        let (links, known) = (ArenaVec::new_in(arena), arena_map(arena));
        Self { links, known, active: None, register: None }
    }

    pub(super) fn is_covered(&self) -> bool {
        self.active.is_some()
    }

    fn link(&mut self, list: Handlers) -> &mut Link<'a> {
        if self.links.is_empty() {
            self.links.push(Link::default());
        }
        &mut self.links[list.0 as usize]
    }
}

impl<'a> Emitter<'a> {
    /// The list that first tries `handler`, for `class` or for everything, and then `rest`.
    pub(crate) fn handlers(
        &mut self,
        class: Option<ClassName<'a>>,
        handler: Block,
        rest: Handlers,
    ) -> Handlers {
        let class = class.filter(|&class| class != ClassName::THROWABLE);
        let rest = if class.is_some() { rest } else { Handlers::NONE };
        let clause = Clause { class, handler, rest };
        self.exceptions.link(rest);
        let Dispatch { links, known, .. } = &mut self.exceptions;
        *known.entry(clause).or_insert_with(|| {
            links.push(Link { clause: Some(clause), ..Link::default() });
            Handlers(links.len() as u32 - 1)
        })
    }

    /// Says which handlers cover what follows.
    pub(crate) fn cover(&mut self, list: Handlers) {
        self.exceptions.active = (list != Handlers::NONE || self.lock.is_some()).then_some(list);
    }

    /// The register that holds the exception when a handler is entered.
    pub(crate) fn exception(&mut self) -> Value {
        *self.exceptions.register.get_or_insert_with(|| self.function.add_value(Kind::Ref))
    }

    /// Ends the block by throwing.
    pub(crate) fn throw(&mut self, exception: Value) {
        let Some(list) = self.exceptions.active else {
            return self.end(Terminator::Throw { exception, position: self.position() });
        };
        self.null_check(exception);
        let register = self.exception();
        self.copy(register, exception);
        let test = self.throw_to(list, |link| &mut link.test);
        self.goto(test);
    }

    /// Ends the block after `inst`, which may throw, and goes on in a new one.
    pub(super) fn add_exception_edge(&mut self, inst: Inst) {
        let Some(list) = self.exceptions.active else { return };
        let landing = self.throw_to(list, |link| &mut link.landing);
        let normal = self.block();
        self.end(Terminator::Try { inst, normal: normal.into(), handler: landing.into() });
        self.begin(normal);
    }

    /// One of the two ways into a list's link, from the current position.
    fn throw_to(
        &mut self,
        list: Handlers,
        way: for<'l> fn(&'l mut Link<'a>) -> &'l mut Option<Block>,
    ) -> Block {
        let mut link = *self.exceptions.link(list);
        let block = *way(&mut link).get_or_insert_with(|| self.block());
        link.last_thrower = link.last_thrower.max(self.position());
        *self.exceptions.link(list) = link;
        block
    }

    /// Fills the blocks of each link that is in use. No bytecode may be emitted afterwards.
    pub(super) fn build_dispatch(&mut self) {
        self.exceptions.active = None;
        while let Some(link) = self.exceptions.links.pop() {
            self.at(link.last_thrower);
            if let Some(landing) = link.landing {
                self.begin(landing);
                let exception = self.exception();
                self.inst(Op::Catch, &[], Some(exception));
            }
            if let Some(test) = link.test {
                if link.landing.is_some() {
                    self.goto(test);
                }
                self.begin(test);
            }
            if link.landing.or(link.test).is_some() {
                self.dispatch(link.clause);
            }
        }
    }

    fn dispatch(&mut self, clause: Option<Clause<'a>>) {
        let exception = self.exception();
        match clause {
            Some(Clause { class: Some(class), handler, rest }) => {
                let is_caught = self.value(Op::Catches(self.class(class)), &[exception], Kind::Int);
                let next = self.throw_to(rest, |link| &mut link.test);
                self.branch_on_zero(Condition::NE, is_caught, handler, next);
            }
            Some(Clause { class: None, handler, .. }) => self.goto(handler),
            None => {
                self.unlock_method();
                self.throw(exception);
            }
        }
    }

    pub(super) fn lock_method(&mut self) {
        let lock = match self.function.is_static {
            true => self.mirror(self.function.method.class),
            // The code may assign the register of `this`.
            false => self.snapshot(self.function[Block::ENTRY].params[0]),
        };
        self.effect(Op::MonitorEnter, &[lock]);
        self.lock = Some(lock);
        self.cover(Handlers::NONE);
    }

    /// The method's handlers do not see a failure to unlock, since the method is already over.
    pub(super) fn unlock_method(&mut self) {
        if let Some(lock) = self.lock {
            let active = self.exceptions.active.take();
            self.effect(Op::MonitorExit, &[lock]);
            self.exceptions.active = active;
        }
    }
}
