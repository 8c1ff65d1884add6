//! Notes what one worker's methods ask of the class path.

use std::cell::RefCell;
use std::fmt;

use oatmill_classpath::{DependencySink, Method};
use oatmill_ir::Function;
use oatmill_model::Fact;
use rustc_hash::FxHashMap;

use super::{Basis, FactId, Reuse, write_key};

/// A worker forgets the facts that it has met past this many, or it would hold a copy of them all.
const MAX_MET: usize = 1 << 15;

pub(crate) struct Notes<'r> {
    reuse: &'r Reuse<'r>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// The facts that this worker has met, so that it seldom needs the job's lock.
    met: FxHashMap<Box<[u8]>, Met>,
    /// Counts the methods.
    turn: u32,
    basis: Vec<FactId>,
    key: Vec<u8>,
}

struct Met {
    /// A constant fact has none.
    id: Option<FactId>,
    last_turn: u32,
}

impl<'r> Notes<'r> {
    pub(crate) fn new(reuse: &'r Reuse<'r>) -> Self {
        Self { reuse, state: RefCell::default() }
    }

    /// Starts on a method, of which the front end has just made `function`.
    pub(crate) fn begin(&self, method: Method<'_>, function: &Function<'_>) {
        let value = self.reuse.evaluator.body(method, Some(function));
        {
            let State { met, turn, basis, key } = &mut *self.state.borrow_mut();
            if met.len() > MAX_MET {
                met.clear();
            }
            write_key(Fact::SameBody(function.method), key);
            let mut facts = self.reuse.facts();
            let id = facts.intern(key);
            facts.values[id] = Some(value);
            *turn += 1;
            basis.clear();
            basis.push(id);
        }
        self.note(Fact::SameShape(function.method.class));
    }

    /// What the last method rests on.
    pub(crate) fn basis(&self) -> Basis {
        self.state.borrow().basis[..].into()
    }
}

impl DependencySink for Notes<'_> {
    fn note(&self, fact: Fact<'_>) {
        let State { met, turn, basis, key } = &mut *self.state.borrow_mut();
        write_key(fact, key);
        if let Some(Met { id, last_turn }) = met.get_mut(&key[..]) {
            basis.extend(id.filter(|_| std::mem::replace(last_turn, *turn) != *turn));
            return;
        }
        let id = (!self.reuse.evaluator.is_constant(fact)).then(|| self.reuse.facts().intern(key));
        met.insert(key[..].into(), Met { id, last_turn: *turn });
        basis.extend(id);
    }
}

impl fmt::Debug for Notes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Notes").finish_non_exhaustive()
    }
}
