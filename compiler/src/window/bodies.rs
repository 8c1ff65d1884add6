//! The callees that one worker has lately prepared for inlining.
//!
//! Most are asked for again and again, and reading one costs several times what copying it does.
//! Nothing may tell whether it was here already: the same dependencies are reported, and no work is counted.

use std::cell::{OnceCell, RefCell};

use oatmill_classpath::{ClassPath, DependencySink, Method, MethodResolver};
use oatmill_ir::{Arena, ArenaVec, Callee, Function};
use oatmill_model::{ClassBinding, ClassName, Fact, MethodRef, Mutf8, Resolver};
use rustc_hash::FxHashMap;

use super::Window;
use crate::profile::Table;

/// A worker starts afresh past this, so that memory does not grow with the input.
const MAX_KNOWN: usize = 1536;

pub(crate) struct Bodies<'b> {
    arena: &'b Arena,
    pub(super) path: &'b ClassPath,
    pub(super) profile: Option<&'b Table<'b>>,
    pub(super) can_deoptimize: bool,
    known: RefCell<FxHashMap<MethodRef<'b>, &'b Body<'b>>>,
}

struct Body<'b> {
    resolver: MethodResolver<'b>,
    method: Method<'b>,
    bytes: usize,
    prepared: OnceCell<Option<&'b Prepared<'b>>>,
}

struct Prepared<'b> {
    function: Function<'b>,
    class: ClassBinding,
    consulted: &'b [ClassName<'b>],
}

impl<'b> Bodies<'b> {
    /// `arena` is for them alone.
    pub(crate) fn new(arena: &'b Arena, path: &'b ClassPath) -> Self {
        Self {
            arena,
            path,
            profile: None,
            can_deoptimize: !path.is_all_jdk(),
            known: RefCell::default(),
        }
    }

    /// Has them, and the methods that they are for, compiled by a profile.
    pub(crate) fn following(self, profile: Option<&'b Table<'b>>) -> Self {
        Self { profile, ..self }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.known.borrow().len() > MAX_KNOWN
    }

    /// The method, if `caller` may inline it and it is no longer than that.
    pub(super) fn get(
        &self,
        caller: &MethodResolver<'_>,
        method: MethodRef<'_>,
        max_bytes: u32,
    ) -> Option<Callee<'b>> {
        caller.sink().inspect(|sink| {
            sink.note(Fact::SameBody(method));
            sink.note(Fact::SameShape(method.class));
        });
        let body = self.find(method)?;
        if body.bytes > max_bytes as usize || !caller.may_inline(&body.resolver) {
            return None;
        }
        let prepare = || oatmill_ir::without_visits(|| self.prepare(body));
        let Prepared { function, class, consulted } = (*body.prepared.get_or_init(prepare))?;
        caller
            .sink()
            .inspect(|sink| consulted.iter().for_each(|&name| sink.note(Fact::SameShape(name))));
        Some(Callee { function, class: *class, is_glue: false })
    }

    fn find(&self, method: MethodRef<'_>) -> Option<&'b Body<'b>> {
        let lookup = |known: &FxHashMap<MethodRef<'_>, &'b Body<'b>>| known.get(&method).copied();
        let known = lookup(&self.known.borrow());
        known.or_else(|| {
            let (resolver, method) = self.path.declaration(method)?;
            let bytes = method.code().ok().flatten().map_or(usize::MAX, |code| code.bytes().len());
            let body =
                self.arena.alloc(Body { resolver, method, bytes, prepared: OnceCell::new() });
            Some(*self.known.borrow_mut().entry(method.reference()).or_insert(body))
        })
    }

    fn prepare(&self, body: &Body<'b>) -> Option<&'b Prepared<'b>> {
        let (arena, method) = (self.arena, body.method);
        let mut function = oatmill_frontends::build(arena, method.class(), method).ok()?;
        let recorder =
            &*arena.alloc(Recorder { arena, names: RefCell::new(ArenaVec::new_in(arena)) });
        let window = arena.alloc(Window {
            resolver: body.resolver.reporting_to(Some(recorder)),
            path: self.path,
            bodies: None,
            profile: self.profile,
            can_deoptimize: self.can_deoptimize,
        });
        oatmill_passes::prepare_callee(&mut function, window);
        let class = window.class(function.method.class).unwrap_or_default();
        let consulted = arena.alloc_slice_copy(&recorder.names.borrow());
        Some(arena.alloc(Prepared { function, class, consulted }))
    }
}

/// Lists the classes that binding a callee looks for.
#[derive(Debug)]
struct Recorder<'b> {
    arena: &'b Arena,
    names: RefCell<ArenaVec<'b, ClassName<'b>>>,
}

impl DependencySink for Recorder<'_> {
    fn note(&self, fact: Fact<'_>) {
        let Fact::SameShape(name) = fact else {
            unreachable!("nothing is inlined or guessed in a callee before it is copied")
        };
        let mut names = self.names.borrow_mut();
        if !names.iter().any(|known| known.bytes() == name.bytes()) {
            names.push(ClassName(Mutf8(self.arena.alloc_slice_copy(name.bytes()))));
        }
    }
}
