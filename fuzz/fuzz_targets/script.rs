#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| stonemill::problems::tests::fuzz::script(data));
