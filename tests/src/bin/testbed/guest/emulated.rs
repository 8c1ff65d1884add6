//! A guest under qemu. It maps all the testbed's regions, and has no code of its own but a signal
//! handler that waits on a pipe. That is little enough to need no cross compiler.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use oatmill_model::Isa;

use super::{MAILBOX, MAX_SECONDS, SIGNAL_FLAGS, SIGNALS};
use crate::machines::Emulation;
use crate::memory;

/// Where the guest's own file is loaded.
const BASE: u32 = 0x40_0000;
const HEADER_SIZE: u64 = 64;
const SEGMENT_HEADER_SIZE: u64 = 56;

pub(crate) struct Emulated(Child);

impl Emulated {
    pub(super) fn start(isa: Isa, emulation: &Emulation, shared: &File) -> Self {
        let mut file = memory::anonymous_file();
        file.write_all(&Executable::build(isa, emulation, shared.as_raw_fd() as u32)).unwrap();
        let mut command = Command::new(format!("qemu-{isa}"));
        command.args(["-cpu", emulation.cpu]).arg(format!("/proc/self/fd/{}", file.as_raw_fd()));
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

    pub(super) fn run(&mut self) {
        self.0.stdin.as_mut().unwrap().write_all(&[0]).unwrap();
        self.wait();
    }

    fn wait(&mut self) {
        if self.0.stdout.as_mut().unwrap().read_exact(&mut [0]).is_err() {
            panic!("the guest ended with {}", self.0.wait().unwrap());
        }
    }
}

impl Drop for Emulated {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// A static ELF file of one segment.
struct Executable<'a> {
    isa: Isa,
    emulation: &'a Emulation,
    bytes: Vec<u8>,
}

impl<'a> Executable<'a> {
    fn build(isa: Isa, emulation: &'a Emulation, shared: u32) -> Vec<u8> {
        let mut file =
            Self { isa, emulation, bytes: vec![0; (HEADER_SIZE + SEGMENT_HEADER_SIZE) as usize] };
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
        let (emulation, start, byte) = (self.emulation, self.here(), MAILBOX.plus(16).0);
        self.bytes.extend((emulation.load)(emulation.call_registers[1], MAILBOX.0));
        self.bytes.extend(emulation.store_arguments);
        self.system_call(&[emulation.calls.write, 1, byte, 1]);
        self.system_call(&[emulation.calls.read, 0, byte, 1]);
        self.system_call(&[emulation.calls.sigreturn]);
        start
    }

    /// The system calls that map the regions and install the handler. Their structures are added.
    fn start_up(&mut self, handler: u32, shared: u32) -> Vec<Vec<u32>> {
        let (numbers, mut calls) = (&self.emulation.calls, Vec::new());
        let protection = (libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC) as u32;
        let sharing = (libc::MAP_SHARED | libc::MAP_FIXED) as u32;
        for region in memory::REGIONS {
            let arguments =
                [region.start, region.len() as u32, protection, sharing, shared, region.start];
            calls.push(match self.isa {
                // It takes them from memory.
                Isa::S390x => vec![numbers.mmap, self.structure(&arguments)],
                _ => [&[numbers.mmap], &arguments[..]].concat(),
            });
        }
        let stack =
            self.structure(&[memory::SIGNAL_STACK.start, 0, memory::SIGNAL_STACK.len() as u32]);
        calls.push(vec![numbers.sigaltstack, stack, 0]);
        let action = self.structure(&[handler, SIGNAL_FLAGS as u32, 0, 0]);
        for signal in SIGNALS {
            calls.push(vec![numbers.sigaction, signal as u32, action, 0, 8]);
        }
        calls
    }

    fn here(&self) -> u32 {
        BASE + self.bytes.len() as u32
    }

    /// The number comes first, and then the arguments.
    fn system_call(&mut self, values: &[u32]) {
        let emulation = self.emulation;
        for (register, &value) in emulation.call_registers.into_iter().zip(values) {
            self.bytes.extend((emulation.load)(register, value));
        }
        self.bytes.extend(emulation.system_call);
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
        let mut headers =
            [*b"\x7fELF", [2, 1 + u8::from(self.isa.is_big_endian()), 1, 0], [0; 4], [0; 4]]
                .concat();
        // Each row is the width of some fields, and their values.
        let fields: [(usize, &[u64]); 7] = [
            (2, &[libc::ET_EXEC.into(), self.emulation.elf_machine.into()]),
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
