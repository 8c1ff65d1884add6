//! Writes what the interpreter has seen as a profile for the compiler.

use std::io::Write;
use std::ptr;
use std::time::Duration;

use oatmill_compiler::profile::{Cache, Flags, Table};

use crate::execution::code::Image;
use crate::execution::interpreter::{ObservedCall, methods_run, methods_studied, observed};
use crate::execution::prelude::*;
use crate::ground::config::{BASE, config};
use crate::ground::console::say;

/// How long start-up lasts, from the first interpreted call.
const STARTUP: Duration = Duration::from_secs(1);

pub(crate) fn write() {
    let Some(path) = &config().save_profile else { return };
    let text = gather().text();
    if let Err(error) = oatmill_oat::replace_file(path, |mut file| file.write_all(&text)) {
        say(format_args!("warning: cannot write the profile {path:?}: {error}"));
    }
}

/// Tells the store what has stayed hot in each file of stored code. A profile names only the classes of
/// that file and of `java.base`, so none that the program has made up.
pub(crate) fn teach() {
    let methods = methods_studied();
    let Some(store) = config().store.as_ref().filter(|_| !methods.is_empty()) else { return };
    let images = Image::all();
    let base = images.iter().find(|it| it.0.as_deref() == Some(BASE)).map(|it| it.1);
    let is_in = |image: &Image, class: Class| {
        class.image().is_some_and(|own| ptr::addr_eq(own, image)) && image.holds(class.name())
    };
    for (module, image) in &images {
        let is_known = |class| is_in(image, class) || base.is_some_and(|it| is_in(it, class));
        if !methods.iter().any(|method| is_in(image, method.class())) {
            continue;
        }
        let mut table = Table::default();
        for &method in methods.iter().filter(|method| is_known(method.class())) {
            table.add_method(method.reference(), Flags::HOT);
            // The next program will give `java.base` other receivers.
            if let Some(observed) = observed(method).filter(|_| module.as_deref() != Some(BASE)) {
                add_calls(&mut table, method, observed.calls, is_known);
            }
        }
        store.note_profile(module.as_deref(), table.text());
    }
}

fn gather() -> Table<'static> {
    let (mut table, run) = (Table::default(), methods_run());
    for &(method, first_call) in &run {
        let Some(class) = name_of(method.class()) else { continue };
        if first_call.duration_since(run[0].1) < STARTUP {
            table.add_class(class);
            table.add_method(method.reference(), Flags::STARTUP);
        } else {
            table.add_method(method.reference(), Flags::POST_STARTUP);
        }
        // As in ART, a method counts as hot once it is warm.
        let Some(observed) = observed(method) else { continue };
        table.add_method(method.reference(), Flags::HOT | Flags::POST_STARTUP);
        add_calls(&mut table, method, observed.calls, |_| true);
    }
    table
}

fn add_calls(
    table: &mut Table<'static>,
    method: Method,
    calls: Vec<ObservedCall>,
    may_name: impl Fn(Class) -> bool,
) {
    for call in calls {
        let cache = call.receivers.map_or(Cache::Megamorphic, |classes| {
            let names = classes.into_iter().map(|class| name_of(class).filter(|_| may_name(class)));
            names.collect::<Option<_>>().map_or(Cache::Missing, Cache::Seen)
        });
        table.add_receivers(method.reference(), Some(call.declared), cache);
    }
}

/// No name leads to a hidden class, unless it stands for a lambda site.
fn name_of(class: Class) -> Option<ClassName<'static>> {
    (class.loader().find_running(class.name()) == Some(class)).then(|| class.name())
}
