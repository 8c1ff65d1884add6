//! The process in which compiled code runs: natively, or under qemu if it is for another target.
//!
//! A guest shares all the testbed's regions, and has no code of its own but a signal handler, which
//! waits while the testbed reads and changes the saved registers. So one testbed, built for this
//! machine, serves every target, and no cross compiler is needed.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use oatmill_model::Isa;

use crate::machines::Machine;
use crate::memory::{self, Address};

/// Wrong code may loop for ever.
const MAX_SECONDS: u32 = 120;
/// Where the guest's own file is loaded.
const BASE: u32 = 0x40_0000;
const HEADER_SIZE: u64 = 64;
const SEGMENT_HEADER_SIZE: u64 = 56;
/// Where the handler leaves the addresses of its `siginfo_t` and its `ucontext_t`.
const MAILBOX: Address = Address(memory::SIGNALS.start);
/// x86_64 demands it, though this handler never returns.
const SA_RESTORER: u32 = 0x0400_0000;

pub(crate) struct Guest(Child);

/// Why a guest has stopped.
pub(crate) struct Signal {
    pub(crate) number: i32,
    pub(crate) address: u64,
}

impl Guest {
    /// Returns once it has stopped for the first time.
    pub(crate) fn start(machine: &Machine, shared: &File) -> Self {
        let mut file = memory::anonymous_file();
        file.write_all(&Executable::build(machine, shared.as_raw_fd() as u32)).unwrap();
        let path = format!("/proc/self/fd/{}", file.as_raw_fd());
        let mut command = Command::new(&path);
        if Isa::host() != Some(machine.isa) {
            command = Command::new(format!("qemu-{}", machine.isa));
            command.args(["-cpu", machine.linux.cpu, &path]);
        }
        // SAFETY: `alarm` may be called between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                libc::alarm(MAX_SECONDS);
                Ok(())
            })
        };
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut guest =
            Self(child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")));
        guest.wait();
        guest
    }

    /// Lets it go on with the registers at [`Self::context`], until it stops again.
    pub(crate) fn run(&mut self) -> Signal {
        self.0.stdin.as_mut().unwrap().write_all(&[0]).unwrap();
        self.wait();
        let information = MAILBOX.wide(0);
        Signal { number: information.get(0), address: information.get(16) }
    }

    fn wait(&mut self) {
        if self.0.stdout.as_mut().unwrap().read_exact(&mut [0]).is_err() {
            panic!("the guest ended with {}", self.0.wait().unwrap());
        }
    }

    /// The `ucontext_t` of a guest that is stopped.
    pub(crate) fn context() -> Address {
        MAILBOX.wide(8)
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// A static ELF file of one segment.
struct Executable<'a> {
    machine: &'a Machine,
    bytes: Vec<u8>,
}

impl<'a> Executable<'a> {
    fn build(machine: &'a Machine, shared: u32) -> Vec<u8> {
        let mut file =
            Self { machine, bytes: vec![0; (HEADER_SIZE + SEGMENT_HEADER_SIZE) as usize] };
        let handler = file.handler();
        let start_up = file.start_up(handler, shared);
        let entry = file.here();
        start_up.iter().for_each(|call| file.system_call(call));
        // On every target these fault, which is the first stop.
        file.bytes.extend([0; 64]);

        let headers = file.headers(entry);
        file.bytes[..headers.len()].copy_from_slice(&headers);
        file.bytes
    }

    fn handler(&mut self) -> u32 {
        let (linux, start, byte) = (&self.machine.linux, self.here(), MAILBOX.plus(16).0);
        self.bytes.extend((linux.load)(linux.call_registers[1], MAILBOX.0));
        self.bytes.extend(linux.store_arguments);
        self.system_call(&[linux.calls.write, 1, byte, 1]);
        self.system_call(&[linux.calls.read, 0, byte, 1]);
        self.system_call(&[linux.calls.sigreturn]);
        start
    }

    /// The system calls that map the regions and install the handler. Their structures are added.
    fn start_up(&mut self, handler: u32, shared: u32) -> Vec<Vec<u32>> {
        let (numbers, mut calls) = (&self.machine.linux.calls, Vec::new());
        let protection = (libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC) as u32;
        let sharing = (libc::MAP_SHARED | libc::MAP_FIXED) as u32;
        for region in memory::REGIONS {
            let arguments =
                [region.start, region.len() as u32, protection, sharing, shared, region.start];
            calls.push(match self.machine.isa {
                // It takes them from memory.
                Isa::S390x => vec![numbers.mmap, self.structure(&arguments)],
                _ => [&[numbers.mmap], &arguments[..]].concat(),
            });
        }
        let stack = self.structure(&[memory::SIGNALS.start, 0, memory::SIGNALS.len() as u32]);
        calls.push(vec![numbers.sigaltstack, stack, 0]);
        let flags = (libc::SA_SIGINFO | libc::SA_ONSTACK) as u32 | SA_RESTORER;
        let action = self.structure(&[handler, flags, 0, 0]);
        for signal in [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE] {
            calls.push(vec![numbers.sigaction, signal as u32, action, 0, 8]);
        }
        calls
    }

    fn here(&self) -> u32 {
        BASE + self.bytes.len() as u32
    }

    /// The number comes first, and then the arguments.
    fn system_call(&mut self, values: &[u32]) {
        let linux = &self.machine.linux;
        for (register, &value) in linux.call_registers.into_iter().zip(values) {
            self.bytes.extend((linux.load)(register, value));
        }
        self.bytes.extend(linux.system_call);
    }

    /// Adds words of 64 bits, and returns their address.
    fn structure(&mut self, words: &[u32]) -> u32 {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let address = self.here();
        self.bytes.extend(words.iter().flat_map(|&word| memory::in_target_order(word.into(), 8)));
        address
    }

    fn headers(&self, entry: u32) -> Vec<u8> {
        let (base, size) = (BASE.into(), self.bytes.len() as u64);
        let mut headers = [
            *b"\x7fELF",
            [2, 1 + u8::from(self.machine.isa.is_big_endian()), 1, 0],
            [0; 4],
            [0; 4],
        ]
        .concat();
        // Each row is the width of some fields, and their values.
        let fields: [(usize, &[u64]); 7] = [
            (2, &[libc::ET_EXEC.into(), self.machine.linux.elf_machine.into()]),
            (4, &[libc::EV_CURRENT.into()]),
            (8, &[entry.into(), HEADER_SIZE, 0]),
            (4, &[0]),
            (2, &[HEADER_SIZE, SEGMENT_HEADER_SIZE, 1, 0, 0, 0]),
            (4, &[libc::PT_LOAD.into(), (libc::PF_R | libc::PF_X).into()]),
            (8, &[0, base, base, size, size, 1 << 16]),
        ];
        for (width, values) in fields {
            headers.extend(values.iter().flat_map(|&value| memory::in_target_order(value, width)));
        }
        headers
    }
}
