//! Which assertions the command line enables.

use super::{Native, natives};
use crate::classes::jdk::KnownField;
use crate::classes::{instances, strings};
use crate::ground::config::config;
use crate::library::jdk::reflect::{
    DIRECTIVES, DIRECTIVES_DEFAULT, DIRECTIVES_OF_CLASSES, DIRECTIVES_OF_PACKAGES,
};
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Class" {
        "desiredAssertionStatus0" => desired_status,
    }
    "java/lang/ClassLoader" {
        "retrieveDirectives" => directives,
    }
};

type Rule = (&'static str, bool);

fn rules() -> impl DoubleEndedIterator<Item = Rule> + Clone {
    config().assertions.iter().map(|(name, is_enabled)| (name.as_str(), *is_enabled))
}

fn class_rules() -> impl DoubleEndedIterator<Item = Rule> + Clone {
    rules().filter(|(name, _)| !name.is_empty() && !name.ends_with("..."))
}

fn package_rules() -> impl DoubleEndedIterator<Item = Rule> + Clone {
    rules().filter_map(|(name, is_enabled)| Some((name.strip_suffix("...")?, is_enabled)))
}

fn last_for(mut rules: impl DoubleEndedIterator<Item = Rule>, name: &str) -> Option<bool> {
    rules.rfind(|rule| rule.0 == name).map(|(_, is_enabled)| is_enabled)
}

fn default_status() -> bool {
    last_for(rules(), "").unwrap_or(false)
}

/// The most specific rule holds, and the last of those that are equally so.
fn desired_status(_: &Thread, class: Class) -> Result<bool> {
    fn parent(name: &str) -> Option<&str> {
        name.rsplit_once('.').map(|(parent, _)| parent)
    }
    let name = class.java_name();
    let mut packages = std::iter::successors(parent(&name).or(Some("")), |name| parent(name));
    let specific = last_for(class_rules(), &name)
        .or_else(|| packages.find_map(|package| last_for(package_rules(), package)));
    let is_system = class.loader() == Loader::boot();
    let default = if is_system { config().system_assertions } else { default_status() };
    Ok(!class.is_primitive() && specific.unwrap_or(default))
}

fn directives(thread: &Thread) -> Result<Object<'_>> {
    let directives = instances::new_object(thread, DIRECTIVES.initialize(thread)?)?;
    set_rules(thread, directives, &DIRECTIVES_OF_CLASSES, class_rules())?;
    set_rules(thread, directives, &DIRECTIVES_OF_PACKAGES, package_rules())?;
    DIRECTIVES_DEFAULT.set(directives, default_status());
    Ok(directives)
}

fn set_rules(
    thread: &Thread,
    directives: Object,
    [names, statuses]: &[KnownField; 2],
    rules: impl Iterator<Item = Rule> + Clone,
) -> Result<()> {
    let enabled: Vec<u8> = rules.clone().map(|(_, is_enabled)| is_enabled.into()).collect();
    statuses.set(directives, instances::new_primitive_array(thread, Storage::Boolean, &enabled)?);
    names
        .set(directives, strings::new_array(thread, &Vec::from_iter(rules.map(|(name, _)| name)))?);
    Ok(())
}
