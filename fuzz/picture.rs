//! Fuzzes the perceptual hash, which drives the decoders row by row.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(tracelode_formats::picture::perceptual_hash(data)));
