//! File tests, programs, real corpora and benchmarks of oatmill.
