//! Verifies a class and its supertypes, before any of its code runs (JVMS 5.4.1).
//!
//! A failure is not remembered: as in HotSpot, each later attempt verifies again.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use oatmill_classpath::Class as Parsed;
use oatmill_frontends::{Hierarchy, Lookup, Subject, Verdict, verify, verify_by};

use super::Module;
use super::constraints::Constraints;
use crate::classes::prelude::*;
use crate::ground::config::config;

impl Class {
    /// Verifies its supertypes and then itself, unless that has been done.
    pub(crate) fn link(self, thread: &Thread) -> Result<()> {
        if self.is_initialized() || self.0.lazy.is_linked.load(Ordering::Relaxed) {
            return Ok(());
        }
        if self.module() != Module::base() {
            thread.check_stack()?;
            let mut supertypes =
                self.superclass().into_iter().chain(self.interfaces().iter().copied());
            supertypes.try_for_each(|supertype| supertype.link(thread))?;
            if !self.is_trusted() {
                let conditions = self.compiled().and_then(oatmill_oat::Class::conditions);
                self.verify(thread, self.linked().class(), conditions)?;
                if self.is_dex() {
                    self.apply_casts(thread)?;
                }
            }
        }
        self.0.lazy.is_linked.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn is_trusted(self) -> bool {
        let is_generated = self.host() != self || self.is_exempt();
        let flags = &config().flags;
        // Under `-Xverify:all`, only `java.base` is left, which must run before any class is loaded.
        is_generated
            || !flags.verify_local.get()
                && (!flags.verify_remote.get()
                    || self.loader() == Loader::boot()
                    || self.module().is_from_jdk()
                    || self.compiled().is_some_and(oatmill_oat::Class::is_proven)
                        && self.image().is_some_and(|code| !code.is_withdrawn()))
    }

    /// Verifies a file that is its own or is to be, by any conditions that the compiler has left.
    #[inline(never)]
    pub(super) fn verify(
        self,
        thread: &Thread,
        file: &Parsed,
        conditions: Option<&[u8]>,
    ) -> Result<()> {
        let subject =
            Subject { class: file, linked: Some(self.linked()), is_hidden: self.is_hidden() };
        let loading = Loading { thread, user: self, failure: Cell::new(None) };
        let verdict = match conditions {
            Some(conditions) => verify_by(conditions, subject, &loading),
            None => verify(subject, &loading),
        };
        match verdict {
            Verdict::Valid => Ok(()),
            Verdict::Invalid(method, cause) => {
                let error =
                    if cause.is_malformed() { Exception::CLASS_FORMAT } else { Exception::VERIFY };
                let method = method.reference();
                let message = match cause.headline() {
                    Some(headline) => format!(
                        "{headline}\nException Details:\n  Location:\n    {method}\n  Reason:\n    {cause}\n"
                    ),
                    None => format!("{method}: {cause}"),
                };
                Err(error.throw(thread, message))
            }
            Verdict::Interrupted => Err(loading.failure.take().expect("a lookup has failed")),
            Verdict::Undecided => unreachable!("a loader leaves no class unknown"),
        }
    }
}

/// The hierarchy as one class's loader has it.
struct Loading<'t> {
    thread: &'t Thread,
    user: Class,
    failure: Cell<Option<Thrown>>,
}

impl Hierarchy for Loading<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        let (user, loader) = (self.user, self.user.loader());
        let found = self.thread.scope(|thread| match user.is_dex() {
            true => Self::load_or_forgo(thread, loader, name),
            false => loader.load(thread, name).map(Some),
        });
        match found {
            Ok(class) => class.map_or(Lookup::Absent, |class| Lookup::Found(class.linked())),
            Err(thrown) => {
                self.failure.set(Some(thrown));
                Lookup::Failed
            }
        }
    }
}

impl Loading<'_> {
    /// DEX code does without a class that does not load. Its proof rests on that, so the class must
    /// then stay away.
    fn load_or_forgo(
        thread: &Thread,
        loader: Loader,
        name: ClassName<'_>,
    ) -> Result<Option<Class>> {
        if Constraints::lock().is_forgone(loader, name) {
            return Ok(None);
        }
        loader.load(thread, name).map(Some).or_else(|thrown| match thread.catch(thrown) {
            error if Exception::LINKAGE.matches(error) => {
                Ok(Constraints::lock().forgo(loader, name))
            }
            other => Err(thread.throw(other)),
        })
    }
}
