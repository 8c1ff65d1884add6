//! Which nest a class is in (JVMS 5.4.4).

use super::errors::{dotted, loader_name};
use crate::classes::prelude::*;

pub(super) struct Nest {
    host: Class,
    /// Why the class is its own host, although it claims another.
    false_claim: Option<Box<str>>,
}

impl Class {
    /// A class whose claim to a nest does not hold is its own host.
    pub(crate) fn nest_host(self, thread: &Thread) -> Result<Self> {
        if let Some(nest) = self.0.lazy.nest.get() {
            return Ok(nest.host);
        }
        let claim = self.parsed().and_then(|it| it.nest_host()).filter(|_| !self.is_hidden());
        let host = match (self.0.origin.nestmate, claim) {
            (Some(nestmate), _) => Ok(nestmate.nest_host(thread)?),
            (None, Some(name)) => self.examine_claim(thread, name)?,
            (None, None) => Ok(self),
        };
        let nest =
            Nest { host: *host.as_ref().unwrap_or(&self), false_claim: host.err().map(Box::from) };
        Ok(self.0.lazy.nest.get_or_init(|| nest).host)
    }

    /// What [`Self::nest_host`] has found wrong, in `java`'s words.
    pub(super) fn false_nest_claim(self) -> Option<&'static str> {
        self.0.lazy.nest.get()?.false_claim.as_deref()
    }

    /// Why it does not admit a class to its nest, if it does not.
    pub(super) fn objection_to(self, member: Self) -> Option<&'static str> {
        match self.parsed() {
            _ if !self.shares_package(member) => Some("types are in different packages"),
            None => Some("host is not an instance class"),
            Some(host) if host.has_nest_member(member.name()) => None,
            Some(_) => Some("current type is not listed as a nest member"),
        }
    }

    /// The host of this name, or why that is not its host. Only a lack of stack or memory is thrown.
    fn examine_claim(self, thread: &Thread, name: ClassName<'_>) -> Result<Result<Self, String>> {
        let describe =
            |it: Self| format!("{} (loader: {})", it.java_name(), loader_name(thread, it.loader()));
        let error = match self.resolve_class(thread, name) {
            Ok(host) => {
                let Some(why) = host.objection_to(self) else { return Ok(Ok(host)) };
                let (own, host) = (describe(self), describe(host));
                return Ok(Err(format!("Type {own} is not a nest member of type {host}: {why}")));
            }
            Err(thrown) => thread.catch(thrown),
        };
        if [Exception::STACK_OVERFLOW, Exception::OUT_OF_MEMORY].iter().any(|it| it.matches(error))
        {
            return Err(thread.throw(error));
        }
        Ok(Err(format!(
            "Nest host resolution of {} with host {} failed: {}",
            self.java_name(),
            dotted(name.bytes()),
            Exception::headline(thread, error)
        )))
    }
}
