#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    oatmill_parsers::trace(bytes);
});
