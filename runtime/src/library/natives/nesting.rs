//! `java.lang.Class`: inner and enclosing classes, nests and sealed hierarchies.

use oatmill_classpath::classfile::Attributes;

use super::{Native, natives};
use crate::classes::instances;
use crate::classes::jdk::lang::OBJECT;
use crate::library::prelude::*;
use crate::library::reflect::{mirrors, optional_string};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Class" {
        "getDeclaringClass0" => declaring_class,
        "getSimpleBinaryName0" => simple_name,
        "getEnclosingMethod0" => enclosing_method,
        "getDeclaredClasses0" => member_classes,
        "getNestHost0" => |thread: &'t Thread, this: Class| this.nest_host(thread)?.mirror(thread),
        "getNestMembers0" => nest_members,
        "getPermittedSubclasses0" => permitted_subclasses,
    }
    "jdk/internal/reflect/Reflection" {
        "areNestMates" => are_nest_mates,
    }
};

const VM_ERROR: Exception = Exception(ClassName::plain("java/lang/VirtualMachineError"));

fn declaring_class(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    let outer = this.nesting(thread)?.and_then(|row| row.outer);
    outer.map(|outer| this.loader().load(thread, outer)?.mirror(thread)).transpose()
}

fn simple_name(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    optional_string(thread, this.nesting(thread)?.and_then(|row| row.name))
}

/// The class, and the name and descriptor of any method.
fn enclosing_method(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    let Some(enclosure) = this.metadata(thread, Attributes::enclosure)? else { return Ok(None) };
    let class = this.loader().load(thread, enclosure.class)?.mirror(thread)?;
    let (name, descriptor) = enclosure.method.unzip();
    let parts = [Some(class), optional_string(thread, name)?, optional_string(thread, descriptor)?];
    instances::new_object_array(thread, OBJECT.load(thread)?, &parts).map(Some)
}

fn member_classes(thread: &Thread, this: Class) -> Result<Object<'_>> {
    let rows = this.metadata(thread, Attributes::inner_classes)?.into_iter();
    let members = rows.filter(|row| row.outer.is_some_and(|outer| this.is_named(outer)));
    let members = members.map(|row| this.loader().load(thread, row.class));
    mirrors(thread, members.collect::<Result<Vec<_>>>()?)
}

fn are_nest_mates(thread: &Thread, one: Class, other: Class) -> Result<bool> {
    Ok(one.nest_host(thread)? == other.nest_host(thread)?)
}

fn nest_members(thread: &Thread, this: Class) -> Result<Object<'_>> {
    let host = this.nest_host(thread)?;
    let members = loadable(thread, host, "NestMembers")?.unwrap_or_default();
    let members =
        members.into_iter().map(|member| Ok((member.nest_host(thread)? == host).then_some(member)));
    let members = members.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    mirrors(thread, [host].into_iter().chain(members))
}

fn permitted_subclasses(thread: &Thread, this: Class) -> Result<Option<Object<'_>>> {
    if this.parsed().is_none_or(|parsed| parsed.permitted_subclasses().is_none()) {
        return Ok(None);
    }
    let classes = loadable(thread, this, "PermittedSubclasses")?;
    classes.map(|classes| mirrors(thread, classes)).transpose()
}

/// The classes that an attribute lists, without those that fail to resolve.
fn loadable(thread: &Thread, class: Class, attribute: &str) -> Result<Option<Vec<Class>>> {
    let load = |name| match class.resolve_class(thread, name) {
        Ok(loaded) => Some(Ok(loaded)),
        Err(thrown) => {
            let error = thread.catch(thrown);
            VM_ERROR.matches(error).then(|| Err(thread.throw(error)))
        }
    };
    let names = class.metadata(thread, |attributes| attributes.classes(attribute))?;
    names.map(|names| names.into_iter().filter_map(load).collect()).transpose()
}
