//! Gives each fact its value on one class path.

use std::cell::RefCell;
use std::hash::Hash;
use std::ptr;

use oatmill_classpath::link::LinkedClass;
use oatmill_classpath::{Class, ClassEntry, ClassPath, Constants, Lambda, Memo, Method};
use oatmill_ir::{Arena, Function};
use oatmill_model::{ClassName, Fact, MethodRef, transcribe};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Value;
use crate::fault::contain;
use crate::options::Level;

pub(super) struct FactEvaluator<'a> {
    path: &'a ClassPath,
    inputs: FxHashSet<ClassName<'a>>,
    level: Level,
    /// By a class's address, the hash of what it declares.
    declarations: Memo<usize, u64>,
    /// By a file's address, the hash of its bytes.
    sources: Memo<usize, u64>,
}

impl<'a> FactEvaluator<'a> {
    pub(super) fn new(path: &'a ClassPath, level: Level) -> Self {
        let inputs = path.inputs().map(ClassEntry::name).collect();
        Self { path, inputs, level, declarations: Memo::default(), sources: Memo::default() }
    }

    /// Whether a fact is about the JDK alone, and so the same for as long as a store is.
    pub(super) fn is_constant(&self, fact: Fact<'_>) -> bool {
        match fact {
            Fact::SameShape(class) | Fact::SameBody(MethodRef { class, .. }) => self.is_jdk(class),
            _ => false,
        }
    }

    /// The value of the fact with this key, given any that it had. If it has none, nothing that
    /// rests on it is kept.
    pub(super) fn value(&self, key: &[u8], earlier: Option<Value>) -> Option<Value> {
        let plain = |digest| Value { digest, source: 0 };
        let evaluate = || match postcard::from_bytes(key).ok()? {
            Fact::SameShape(class) => self.shape(class).map(plain),
            Fact::SameBody(method) => Some(self.find_body(method, earlier)),
            Fact::LikelyCallee(call, kind) => {
                Some(plain(digest(self.path.likely_callee(call, kind))))
            }
            // Only a running program has the others.
            _ => None,
        };
        contain(evaluate).ok()?
    }

    /// The value of a body, from what the front end makes of it. Unlike the bytecode, that stays
    /// the same when a change elsewhere renumbers the constants.
    pub(super) fn body(&self, method: Method<'_>, function: Option<&Function<'_>>) -> Value {
        if let Some(value) = self.whole_class(method.class()) {
            return value;
        }
        let size = method.code().ok().flatten().map(|code| code.bytes().len());
        Value { digest: digest((size, function)), source: self.source(method.class()) }
    }

    /// The value of all a class's bodies, if to compile them all after a change costs less than to
    /// tell them apart in every job. That is so for baseline code, unless a file has many classes.
    fn whole_class(&self, class: &Class) -> Option<Value> {
        let source = (self.level == Level::Quick && !class.is_dex()).then(|| self.source(class))?;
        Some(Value { digest: source, source })
    }

    fn find_body(&self, reference: MethodRef<'_>, earlier: Option<Value>) -> Value {
        let class = self.load(reference.class);
        if let Some((class, earlier)) = class.zip(earlier)
            && earlier.source == self.source(class)
        {
            return earlier;
        }
        if let Some(value) = class.and_then(|class| self.whole_class(class)) {
            return value;
        }
        match class.and_then(|class| class.find_method(reference.name, reference.ty)) {
            Some(method) => {
                let arena = Arena::new();
                let build = || oatmill_frontends::build(&arena, method.class(), method).ok();
                self.body(method, method.has_code().then(build).flatten().as_ref())
            }
            None => Value::default(),
        }
    }

    fn shape(&self, name: ClassName<'_>) -> Option<u64> {
        let is_listed = self.path.find(name).is_some();
        let host = Lambda::host_name(name).filter(|_| self.hidden(name).is_some());
        // A class that has the name of a hidden one is not what every method means by that name.
        let is_ambiguous = is_listed && host.is_some();
        (!is_ambiguous).then(|| digest([Some(name), host].map(|it| Some(self.lineage(it?)))))
    }

    fn lineage(&self, name: ClassName<'_>) -> u64 {
        let linked = self.path.link(name).ok().map(|linked| {
            let supertypes = linked.ancestry().skip(1).chain(linked.interfaces());
            let supertypes =
                supertypes.map(LinkedClass::class).filter(|it| !self.is_jdk(it.name()));
            let declarations: Vec<_> = supertypes.map(|class| self.declaration(class)).collect();
            (
                declarations,
                linked.has_finalizer(),
                linked.standing(),
                linked.may_fail_verification(),
            )
        });
        let own = self.load(name).map(|class| self.declaration(class));
        digest((own, linked, self.inputs.contains(&name)))
    }

    fn declaration(&self, class: &Class) -> u64 {
        self.declarations.get(ptr::from_ref(class).addr(), || {
            let format = match class.constants() {
                Constants::Jvm(pool) => Some(pool.version()),
                Constants::Dex(_) => None,
            };
            let supertypes = (class.superclass(), Vec::from_iter(class.interfaces()));
            let nest = (class.nest_host(), Vec::from_iter(class.nest_members()));
            let permitted = class.permitted_subclasses().map(Vec::from_iter);
            let fields = Vec::from_iter(class.fields().map(|it| (it.name(), it.ty(), it.flags())));
            let methods =
                Vec::from_iter(class.methods().map(|it| (it.name(), it.ty(), it.flags())));
            let header = (class.name(), class.flags(), format, supertypes, nest, permitted);
            digest((header, fields, methods))
        })
    }

    fn source(&self, class: &Class) -> u64 {
        let bytes = match class.constants() {
            Constants::Jvm(pool) => pool.bytes(),
            Constants::Dex(file) => file.bytes(),
        };
        self.sources.get(ptr::from_ref(bytes).addr(), || xxh3_64(bytes))
    }

    fn load(&self, name: ClassName<'_>) -> Option<&'a Class> {
        self.path.find(name).map_or_else(|| self.hidden(name), |entry| entry.load().ok())
    }

    fn hidden(&self, name: ClassName<'_>) -> Option<&'a Class> {
        let host = self.path.find(Lambda::host_name(name)?)?.load().ok()?;
        Some(&host.hidden_classes()[host.hidden_class_index(name)?])
    }

    fn is_jdk(&self, name: ClassName<'_>) -> bool {
        self.path.find(name).is_some_and(|entry| entry.module().is_some())
    }
}

fn digest(value: impl Hash) -> u64 {
    thread_local! {
        static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    BYTES.with_borrow_mut(|bytes| {
        bytes.clear();
        transcribe(value, bytes);
        xxh3_64(bytes)
    })
}
