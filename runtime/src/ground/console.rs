//! The runtime's own messages. Unlike `eprintln!`, these do not panic if nobody reads them.

use std::fmt::Display;
use std::io::{self, Write};

use crate::ground::config::config;

/// Writes a line to standard error.
pub(crate) fn say(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Writes one of the VM's messages where HotSpot would.
pub(crate) fn tell(text: &str) {
    let mut stream: Box<dyn Write> = match config().flags.output_to_stderr.get() {
        true => Box::new(io::stderr()),
        false => Box::new(io::stdout()),
    };
    _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
}

/// Ends the process, for want of something without which no exception can be thrown.
pub(crate) fn give_up(message: impl Display) -> ! {
    say(format_args!("error: {message}"));
    // SAFETY: it runs no code, which might wait for a lock that the caller holds.
    unsafe { libc::_exit(1) }
}
