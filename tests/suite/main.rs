//! End-to-end tests, in one binary because each binary takes long to link.
#![cfg(test)]

mod accuracy;
mod command_line;
mod program;
mod reference;
mod reuse;
mod sequence;
mod vdb;
