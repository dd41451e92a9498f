//! End-to-end tests, in one binary because each binary takes long to link.
#![cfg(test)]

mod accuracy;
mod app;
mod command_line;
mod export;
#[cfg(target_os = "linux")]
mod interruptions;
mod kernels;
#[cfg(target_os = "linux")]
mod limits;
mod logging;
mod manual;
mod overwriting;
mod preview;
mod program;
mod reference;
mod reuse;
mod sequence;
mod sheets;
mod vdb;
mod version_1;
mod wedge;
