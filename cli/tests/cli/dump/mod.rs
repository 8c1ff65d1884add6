//! `oatmill dump`.
