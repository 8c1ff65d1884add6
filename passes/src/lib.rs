//! Internal to oatmill: the passes from IR to IR.
