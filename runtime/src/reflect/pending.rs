//! Stands in for what `classes` is about to expose. Its own methods take precedence.

use crate::prelude::*;

pub(crate) trait PendingClass: Sized {
    fn protection_domain(self, _: &Thread) -> Option<Object> {
        None
    }
    fn signers(self, _: &Thread) -> Option<Object> {
        None
    }
    fn set_signers(self, _: Option<Object>) {}
    fn module_name_and_version(self) -> (Option<&'static str>, Option<&'static str>) {
        (None, None)
    }
}
impl PendingClass for Class {}

pub(crate) trait PendingLoader {
    fn find(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Class>>;
}
impl PendingLoader for Loader {
    fn find(self, thread: &Thread, name: ClassName<'_>) -> Result<Option<Class>> {
        self.load(thread, name).map(Some).or_else(|thrown| {
            let error = thread.catch(thrown);
            if Exception::NO_CLASS_DEF_FOUND.matches(error) {
                Ok(None)
            } else {
                Err(thread.throw(error))
            }
        })
    }
}
