//! The flags that follow from the machine and from other flags, by HotSpot's rules.

use super::{Flag, Flags};
use crate::ground::platform::Resources;

/// HotSpot gives a heap this much, unless that is more than `MinRAMPercentage` of the memory.
const USUAL_LEAST_HEAP: u64 = (96 << 20) * 13 / 10;
const LEAST_HEAP: u64 = 4 << 20;

impl Flags {
    /// Settles them, for a heap that can have at most `capacity` bytes.
    pub(crate) fn settle(&mut self, resources: &Resources, capacity: u64) {
        let memory = self.max_ram.given().unwrap_or(resources.memory);
        self.max_ram.choose(memory);
        for (percentage, fraction) in [
            (&mut self.max_ram_percentage, &self.max_ram_fraction),
            (&mut self.min_ram_percentage, &self.min_ram_fraction),
            (&mut self.initial_ram_percentage, &self.initial_ram_fraction),
        ] {
            if let (None, Some(fraction)) = (percentage.given(), fraction.given()) {
                percentage.choose(100.0 / fraction as f64);
            }
        }
        let share = |percentage: &Flag<f64>| (memory as f64 * percentage.get() / 100.0) as u64;
        let least = self.initial_heap_size.get().max(self.min_heap_size.get());
        let max = self.max_heap_size.given().unwrap_or_else(|| {
            let usual = match share(&self.min_ram_percentage) {
                small @ ..USUAL_LEAST_HEAP => small,
                _ => share(&self.max_ram_percentage).max(USUAL_LEAST_HEAP),
            };
            let limit = self.ergo_heap_size_limit.given().filter(|&limit| limit > 0);
            let mappable = resources.address_space.map(|size| size / 2);
            limit.into_iter().chain(mappable).fold(usual, u64::min).max(least)
        });
        let max = max.clamp(LEAST_HEAP, capacity);
        let initial = match self.initial_heap_size.get() {
            0 => share(&self.initial_ram_percentage).max(least),
            given => given,
        };
        self.max_heap_size.choose(max);
        self.initial_heap_size.choose(initial.clamp(LEAST_HEAP, max));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ground::flags::Origin;

    #[test]
    fn the_heap_follows_the_memory() {
        for (options, memory, sizes) in [
            ("", 4096, [4, 1024]),
            ("", 65536, [4, 16384]),
            ("", 262_144, [4, 32768]),
            ("", 400, [4, 124]),
            ("", 200, [4, 100]),
            ("MaxRAM=1g", 200, [4, 256]),
            ("MaxRAMPercentage=75 MaxRAMFraction=8", 1024, [4, 768]),
            ("MaxRAMFraction=2 InitialRAMFraction=4", 1024, [256, 512]),
            ("MinRAMPercentage=10", 1000, [4, 100]),
            ("InitialRAMPercentage=50", 1024, [256, 256]),
            ("InitialHeapSize=2g", 1024, [2048, 2048]),
            ("ErgoHeapSizeLimit=64m MinHeapSize=16m", 4096, [16, 64]),
            ("MaxHeapSize=8m MaxRAMPercentage=90", 4096, [4, 8]),
        ] {
            let mut flags = Flags::default();
            for option in options.split_whitespace() {
                flags.set(option.as_ref(), Origin::CommandLine).unwrap();
            }
            flags.settle(
                &Resources { memory: memory << 20, processors: 1, address_space: None },
                32 << 30,
            );
            let settled = [flags.initial_heap_size, flags.max_heap_size].map(|it| it.get() >> 20);
            assert_eq!(settled, sizes, "{options} with {memory} MiB");
        }
    }
}
