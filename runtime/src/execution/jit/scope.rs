//! The loaded classes, as one method sees them.

use oatmill_classpath::link::{Accessor, LinkedClass, Scope};
use oatmill_model::FieldType;

use super::names::Names;
use crate::execution::prelude::*;

pub(super) struct LoadedScope<'a> {
    pub(super) names: &'a Names<'a>,
    pub(super) method: Method,
}

impl Scope<'static> for LoadedScope<'_> {
    fn subject(&self) -> oatmill_classpath::Method<'static> {
        self.method.declared()
    }

    fn accessor(&self) -> Accessor<'static> {
        self.method.class().accessor()
    }

    fn find(&self, name: ClassName<'_>) -> Option<&'static LinkedClass> {
        self.names.find(self.method.class(), name).ok()?.map(Class::linked)
    }

    fn known(&self, name: ClassName<'_>) -> Option<&'static LinkedClass> {
        self.names.get(name).map(Class::linked)
    }

    fn can_access(&self, class: &'static LinkedClass) -> bool {
        self.method.class().can_access(self.names.class_of(class))
    }

    fn shares_nest(&self, _: &'static LinkedClass, holder: &'static LinkedClass) -> bool {
        let own = self.method.class().known_nest_host();
        own.is_some() && own == self.names.class_of(holder).known_nest_host()
    }

    fn can_name(&self, holder: &'static LinkedClass) -> bool {
        self.names.bind(self.names.class_of(holder)).is_ok()
    }

    fn agrees_on(
        &self,
        holder: &'static LinkedClass,
        types: &mut dyn Iterator<Item = FieldType<'_>>,
    ) -> bool {
        self.method.class().agrees_on(self.names.class_of(holder), types)
    }
}
