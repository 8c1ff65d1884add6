//! The listener to which the JDK's tools attach, by version 1 of HotSpot's protocol.
//!
//! A tool makes a file with the process's id in its name, and sends `SIGQUIT`. The listener then opens
//! a socket in `/tmp`. A request is five strings, each ending in a zero: the version, a command and
//! three arguments. The answer is a status on a line of its own, and then text.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use super::start::{Failure, Occasion, start};
use crate::classes::jdk::KnownMethod;
use crate::ground::config::config;
use crate::ground::console::say;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::agents::SERIALIZE_AGENT_PROPERTIES;
use crate::library::jdk::management::SERIALIZE_PROPERTIES;
use crate::library::management::{self, commands};
use crate::library::prelude::*;
use crate::threads;

const NAME: &str = "Attach Listener";
/// The tools look there, whatever the environment says.
const FOLDER: &str = "/tmp";
const MAX_REQUEST: u64 = 16 << 10;
/// A tool that stalls must not keep out the next.
const PATIENCE: Duration = Duration::from_secs(30);
const BAD_JAR: u8 = 100;
const FAILED_TO_START: u8 = 102;

state! {
    /// The path of the socket, once there is one.
    socket: Mutex<Option<PathBuf>> = Mutex::new(None),
}

/// The text of a success, or of a failure.
type Answer = std::result::Result<Vec<u8>, String>;

fn own_user() -> u32 {
    // SAFETY: it only answers a question.
    unsafe { libc::geteuid() }
}

/// Starts to listen if no signal could ask for that later, or a flag does now.
pub(crate) fn prepare() {
    let flags = &config().flags;
    if flags.start_attach_listener.get() || flags.reduce_signal_usage.get() {
        listen();
    }
}

/// Says whether a `SIGQUIT` is a tool's, and has been served.
pub(crate) fn serve_signal() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_own =
        |folder| fs::metadata(Path::new(folder).join(&name)).is_ok_and(|it| it.uid() == own_user());
    [".", FOLDER].into_iter().any(is_own) && listen()
}

/// Removes the socket as the process ends.
pub(crate) fn finish() {
    if let Some(path) = LIBRARY.agents.attach.socket.lock().unwrap().take() {
        _ = fs::remove_file(path);
    }
}

/// Says whether it may.
fn listen() -> bool {
    let mut socket = LIBRARY.agents.attach.socket.lock().unwrap();
    let may = !config().flags.disable_attach.get();
    // A cleaner of old files may have taken the last one.
    if may && !socket.as_ref().is_some_and(|path| path.exists()) {
        let path = Path::new(FOLDER).join(format!(".java_pid{}", std::process::id()));
        match bind(&path).and_then(|listener| threads::spawn(NAME, None, move || accept(&listener)))
        {
            Ok(()) => *socket = Some(path),
            Err(error) => {
                say(format_args!("warning: no tool can attach through {path:?}: {error}"))
            }
        }
    }
    may
}

/// It gets its name only once no other user may write to it.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let draft = path.with_added_extension("tmp");
    _ = fs::remove_file(&draft);
    let listener = UnixListener::bind(&draft)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
    fs::rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))?;
    Ok(listener)
}

fn accept(listener: &UnixListener) {
    for mut stream in listener.incoming().flatten().filter(|it| peer_user(it) == Some(own_user())) {
        let Ok(request) = read_request(&stream) else { continue };
        let reply = match serve(&request) {
            Ok(text) => [b"0\n", &text[..]].concat(),
            Err(message) => format!("-1\n{message}\n").into(),
        };
        // A tool that has gone away wants no answer.
        _ = stream.write_all(&reply);
    }
}

fn peer_user(stream: &UnixStream) -> Option<u32> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (level, name, place) = (libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast());
    // SAFETY: it writes at most that many bytes there.
    let status = unsafe { libc::getsockopt(stream.as_raw_fd(), level, name, place, &raw mut size) };
    (status == 0).then_some(peer.uid)
}

fn read_request(stream: &UnixStream) -> io::Result<[Vec<u8>; 5]> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut reader = BufReader::new(stream.take(MAX_REQUEST));
    let mut words = [const { Vec::new() }; 5];
    for word in &mut words {
        reader.read_until(0, word)?;
        word.pop_if(|last| *last == 0).ok_or(io::ErrorKind::UnexpectedEof)?;
    }
    Ok(words)
}

/// The thread is Java's only while it serves a request.
fn serve([version, command, args @ ..]: &[Vec<u8>; 5]) -> Answer {
    if version != b"1" {
        return Err("only version 1 of the protocol is known".into());
    }
    let thread = Thread::attach_bare();
    let answer = thread.running(|thread| {
        let group = LIBRARY.system_group.get().and_then(|group| group.get(thread));
        let answer =
            thread.adopt(Some(NAME), group, true).and_then(|_| obey(thread, command, args));
        answer.unwrap_or_else(|thrown| Err(Exception::headline(thread, thread.catch(thrown))))
    });
    // SAFETY: `thread` is not used again.
    unsafe { Thread::detach() };
    answer
}

fn obey(thread: &Thread, command: &[u8], args: &[Vec<u8>; 3]) -> Result<Answer> {
    let first = String::from_utf8_lossy(&args[0]);
    let execute = |line: &str| commands::execute(thread, line).map(|text| Ok(text.into()));
    let serialize = |method: &KnownMethod| {
        Ok(Ok(method.call(thread, &[])?.object().map(Object::to_vec).unwrap_or_default()))
    };
    match command {
        b"load" if first != "instrument" => Ok(Err("oatmill takes no native agents".into())),
        b"load" => Ok(load(thread, OsStr::from_bytes(&args[2]))),
        b"properties" => serialize(&SERIALIZE_PROPERTIES),
        b"agentProperties" => serialize(&SERIALIZE_AGENT_PROPERTIES),
        b"jcmd" => execute(&first),
        b"threaddump" => {
            execute(if first.contains('l') { "Thread.print -l" } else { "Thread.print" })
        }
        b"inspectheap" if first == "-all" => execute("GC.class_histogram -all"),
        b"inspectheap" => execute("GC.class_histogram"),
        b"dumpheap" => {
            let size = management::dump_heap(
                thread,
                OsStr::from_bytes(&args[0]).as_ref(),
                args[1] != b"-all",
            );
            let report = |size| format!("Heap dump file created [{size} bytes]\n").into();
            Ok(size.map(report).map_err(|error| format!("{first}: {error}")))
        }
        _ => Ok(Err(format!("Operation {} not recognized!", String::from_utf8_lossy(command)))),
    }
}

fn load(thread: &Thread, word: &OsStr) -> Answer {
    if !config().flags.dynamic_agent_loading.get() {
        let advice = "Use -XX:+EnableDynamicAgentLoading to launch target VM.";
        return Err(format!("Dynamic agent loading is not enabled. {advice}"));
    }
    let code = start(thread, word, Occasion::Attached).map_or_else(
        |failure| {
            let code =
                if matches!(failure, Failure::Thrown(_)) { FAILED_TO_START } else { BAD_JAR };
            failure.report(thread, word);
            code
        },
        |()| 0,
    );
    Ok(format!("return code: {code}\n").into())
}
