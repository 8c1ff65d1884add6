//! Shows a class file to the transformers: first to those that cannot retransform, then to the others.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use oatmill_classpath::Class as Parsed;

use super::{Agent, all, are_transforming};
use crate::classes::{self, Change, Definition, Helpers, instances, strings};
use crate::execution::redefinition;
use crate::ground::config::config;
use crate::ground::console::say;
use crate::library::jdk::agents::{NOTE_TRANSFORMED, TRANSFORM};
use crate::library::prelude::*;

/// The class that a file is for.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    loader: Loader,
    name: Option<&'a [u8]>,
    protection_domain: Option<Object<'a>>,
    /// There is none if it is being loaded.
    class: Option<Class>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        loader: Loader,
        name: Option<&'a [u8]>,
        protection_domain: Option<Object<'a>>,
    ) -> Self {
        Self { loader, name, protection_domain, class: None }
    }

    pub(super) fn of(thread: &'a Thread, class: Class) -> Self {
        let subject =
            Self::new(class.loader(), Some(class.name().bytes()), class.protection_domain(thread));
        Self { class: Some(class), ..subject }
    }

    /// Its module, if that has a name.
    fn named_module(self, thread: &Thread) -> Option<Object<'_>> {
        let module = self.loader.module_of(classes::package_of(ClassName(Mutf8(self.name?))));
        module.name().and_then(|_| module.object(thread))
    }
}

/// A file that transformers have changed.
pub(crate) struct Transformed {
    pub(crate) bytes: Vec<u8>,
    /// What those that can retransform were given, if they have changed that.
    pub(crate) base: Option<Box<[u8]>>,
}

/// The agents whose transformers a thread is running. They are not shown the classes that they load.
#[derive(Default)]
struct Busy(RefCell<Vec<*const Agent>>);

/// There is nothing if all leave it as it is.
pub(crate) fn transform(thread: &Thread, subject: Subject, bytes: &[u8]) -> Option<Transformed> {
    let first = pass(thread, subject, bytes, false);
    let base = first.as_deref().unwrap_or(bytes);
    match pass(thread, subject, base, true) {
        Some(bytes) => Some(Transformed { bytes, base: Some(base.into()) }),
        None => first.map(|bytes| Transformed { bytes, base: None }),
    }
}

/// Takes a file through each agent's transformers of one sort.
pub(super) fn pass(
    thread: &Thread,
    subject: Subject,
    bytes: &[u8],
    can_retransform: bool,
) -> Option<Vec<u8>> {
    let Busy(busy) = thread.local();
    let mut latest: Option<Vec<u8>> = None;
    for agent in all() {
        let key = std::ptr::from_ref(agent);
        let exist = agent.transformers[usize::from(can_retransform)].exist.load(Ordering::Acquire);
        if !exist || busy.borrow().contains(&key) {
            continue;
        }
        busy.borrow_mut().push(key);
        let given = latest.as_deref().unwrap_or(bytes);
        let answer = thread.scope(|thread| {
            // The runtime may be loading a class for the sake of an exception.
            let pending = thread.take_exception();
            let answer = ask(thread, (agent, can_retransform), subject, given);
            let answer = answer.unwrap_or_else(|thrown| (thread.catch(thrown), None).1);
            _ = pending.map(|exception| thread.throw(exception));
            answer
        });
        busy.borrow_mut().pop();
        latest = answer.filter(|answer| answer != given).or(latest);
    }
    latest
}

fn ask(
    thread: &Thread,
    (agent, can_retransform): (&Agent, bool),
    subject: Subject,
    bytes: &[u8],
) -> Result<Option<Vec<u8>>> {
    let module = subject.named_module(thread);
    let args = [
        agent.instrumentation.get(thread).into(),
        module.into(),
        subject.loader.object(thread).into(),
        subject.name.map(|name| strings::from_mutf8(thread, Mutf8(name))).transpose()?.into(),
        subject.class.map(|class| class.mirror(thread)).transpose()?.into(),
        subject.protection_domain.into(),
        instances::new_primitive_array(thread, Storage::Byte, bytes)?.into(),
        can_retransform.into(),
    ];
    let Some(answer) = TRANSFORM.call(thread, &args)?.object() else { return Ok(None) };
    if module.is_some() {
        NOTE_TRANSFORMED.call(thread, &[module.into()])?;
    }
    Ok(Some(answer.to_vec()))
}

/// Defines a class of the boot loader or of the JDK, as the transformers would have it.
///
/// The JDK's stored code has the layout of each of its classes built in, and has no way to find that one
/// has changed. So such a class is defined as it is, and then redefined.
#[inline]
pub(crate) fn define_parsed(
    thread: &Thread,
    loader: Loader,
    class: Arc<Parsed>,
    how: Definition,
) -> Result<Class> {
    let subject = Subject::new(loader, Some(class.name().bytes()), how.protection_domain);
    let file = class.file().filter(|_| are_transforming());
    let Some(Transformed { bytes, base }) = file.and_then(|it| transform(thread, subject, it))
    else {
        return loader.define(thread, class, how);
    };
    let new = classes::parse(thread, bytes, subject.name)?;
    if new.name() != class.name() {
        let message = format_args!("{} (wrong name: {})", class.name(), new.name());
        return Err(Exception::NO_CLASS_DEF_FOUND.throw(thread, message));
    }
    if !loader.module_of(class.package()).is_from_jdk() || config().store.is_none() {
        let defined = loader.define(thread, new, Definition { image: None, ..how })?;
        base.into_iter().for_each(|base| defined.set_base_bytes(base));
        return Ok(defined);
    }
    let change = Change::between(&class, &new, Helpers::Allowed);
    let defined = loader.define(thread, class, how)?;
    match change {
        None => {
            redefinition::apply(thread, vec![defined.revise(thread, new, base, Helpers::Allowed)?])
        }
        Some(change) => say(format_args!(
            "warning: {} stays as it is, since an agent has tried to {change}, and stored code relies \
             on that; run with --no-stored-code to allow it",
            defined.java_name()
        )),
    }
    Ok(defined)
}
