//! The dump of all threads that `SIGQUIT` asks for.

use std::io::Write;

use crate::jdk::threads::{THREAD_DAEMON, THREAD_STATE, TO_STRING};
use crate::prelude::*;
use crate::{strings, trace};

/// Writes to standard output without `System.out`, whose lock a stuck thread may hold.
pub(super) fn print(thread: &Thread) -> Result<()> {
    let stacks: Vec<_> = thread.stop_the_world(|all| {
        let stack = |other: &&Thread| Some((other.java_thread(thread)?, other.visible_frames()));
        all.iter().filter_map(stack).collect()
    });
    let mut dump = String::from("Full thread dump oatmill:\n");
    for (object, frames) in stacks {
        thread.scope(|| {
            let name = thread.name_of(object);
            let daemon = if THREAD_DAEMON.get(thread, object).int() != 0 { " daemon" } else { "" };
            let state = text(thread, THREAD_STATE.call(thread, &[object.into()])?)?;
            dump += &format!("\n{name:?}{daemon}\n   java.lang.Thread.State: {state}\n");
            for element in trace::elements(thread, &frames)?.elements(thread) {
                dump += &format!("\tat {}\n", text(thread, element.into())?);
            }
            Ok(())
        })?;
    }
    // The program goes on even if nobody reads its output.
    _ = thread.blocking(|| writeln!(std::io::stdout(), "{dump}"));
    Ok(())
}

fn text(thread: &Thread, object: Value) -> Result<String> {
    let string = TO_STRING.call_virtual(thread, &[object])?.object();
    Ok(string.map(|string| strings::to_rust(thread, string)).unwrap_or_default())
}
