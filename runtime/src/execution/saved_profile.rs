//! Writes what the interpreter has seen as a profile for the compiler.

use std::io::Write;
use std::time::Duration;

use oatmill_compiler::profile::{Cache, Flags, Table};

use crate::execution::interpreter::{methods_run, observed};
use crate::execution::prelude::*;
use crate::ground::config::config;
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
        for call in observed.calls {
            let cache = call.receivers.map_or(Cache::Megamorphic, |classes| {
                let names: Option<_> = classes.into_iter().map(name_of).collect();
                names.map_or(Cache::Missing, Cache::Seen)
            });
            table.add_receivers(method.reference(), Some(call.declared), cache);
        }
    }
    table
}

/// No name leads to a hidden class, unless it stands for a lambda site.
fn name_of(class: Class) -> Option<ClassName<'static>> {
    (class.loader().find_running(class.name()) == Some(class)).then(|| class.name())
}
