//! What a profile says, by method.

use std::collections::BTreeMap;

use oatmill_model::{ClassName, MethodRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rule::{Cache, Flags, Rule, class_name, has_wildcard};
use super::wildcards::Wildcards;

/// Whatever is said of one method more than once adds up.
#[derive(Debug, Default)]
pub struct Table<'t> {
    /// Those that start-up uses.
    pub(super) classes: FxHashSet<ClassName<'t>>,
    methods: FxHashMap<MethodRef<'t>, usize>,
    /// The classes of those.
    watched: FxHashSet<ClassName<'t>>,
    /// In the order of the indices that `methods` gives.
    pub(super) entries: Vec<Entry<'t>>,
    wildcards: Wildcards,
    /// Whether a method that it leaves out may be hot all the same.
    pub(super) is_partial: bool,
}

/// What is said of one method by its name.
#[derive(Debug)]
pub(super) struct Entry<'t> {
    pub(super) method: MethodRef<'t>,
    pub(super) flags: Flags,
    /// By the name of the class that calls name. The empty one stands for all calls.
    pub(super) caches: BTreeMap<&'t [u8], Cache<'t>>,
}

impl<'t> Table<'t> {
    /// Notes that start-up uses a class.
    pub fn add_class(&mut self, class: ClassName<'t>) {
        self.classes.insert(class);
    }

    /// Notes that a method ran.
    pub fn add_method(&mut self, method: MethodRef<'t>, flags: Flags) {
        self.entry(method).flags |= flags;
    }

    /// Notes the receivers of a method's calls that name `declared`, or else of all its calls.
    pub fn add_receivers(
        &mut self,
        method: MethodRef<'t>,
        declared: Option<ClassName<'t>>,
        receivers: Cache<'t>,
    ) {
        let cache = self.entry(method).caches.entry(declared.map_or(b"", ClassName::bytes));
        cache.or_insert(Cache::Seen(Vec::new())).merge(receivers);
    }

    fn entry(&mut self, method: MethodRef<'t>) -> &mut Entry<'t> {
        let index = *self.methods.entry(method).or_insert_with(|| {
            self.watched.insert(method.class);
            self.entries.push(Entry { method, flags: Flags::empty(), caches: BTreeMap::new() });
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }

    fn find(&self, method: MethodRef<'_>) -> Option<&Entry<'t>> {
        Some(&self.entries[*self.methods.get(&method)?])
    }

    pub(super) fn add_rule(&mut self, rule: Rule<'t>) {
        match rule {
            Rule::Classes(classes) => {
                match class_name(classes).filter(|_| !has_wildcard(classes)) {
                    Some(class) => self.add_class(class),
                    None => self.wildcards.add([classes, b"<clinit>", b"", b"V"], Flags::STARTUP),
                }
            }
            Rule::WholeClasses(classes, flags) => {
                self.add_rule(Rule::Classes(classes));
                self.wildcards.add([classes, b"**", b"**", b"**"], flags);
            }
            Rule::Method(method, flags, groups) => {
                self.add_method(method, flags);
                groups.into_iter().for_each(|it| self.add_receivers(method, it.0, it.1));
            }
            Rule::Methods(pattern, flags) => self.wildcards.add(pattern, flags),
        }
    }

    /// A class that start-up uses has its initialiser run then.
    pub(crate) fn flags(&self, method: MethodRef<'_>) -> Flags {
        let mut flags = self.find(method).map(|entry| entry.flags).unwrap_or_default();
        if method.name == "<clinit>" && self.classes.contains(&method.class) {
            flags |= Flags::STARTUP;
        }
        flags | self.wildcards.flags(method)
    }

    pub(crate) fn is_hot(&self, method: MethodRef<'_>) -> bool {
        self.flags(method).contains(Flags::HOT)
    }

    /// Of a class that it names no method of, a profile may simply know nothing.
    pub(crate) fn is_cold(&self, method: MethodRef<'_>) -> bool {
        !self.is_partial && self.watched.contains(&method.class) && !self.is_hot(method)
    }

    /// The receivers of a method's calls that name this class.
    pub(crate) fn receivers(
        &self,
        method: MethodRef<'_>,
        declared: ClassName<'_>,
    ) -> Option<&Cache<'t>> {
        let caches = &self.find(method)?.caches;
        [declared.bytes(), b""].into_iter().find_map(|name| caches.get(name))
    }
}
