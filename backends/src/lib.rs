//! Internal to oatmill: IR to machine code and tables, through Cranelift.
