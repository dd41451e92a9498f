//! End-to-end tests, in one binary because each binary takes long to link.
#![cfg(test)]

<<<<<<< HEAD
mod accuracy;
=======
mod app;
>>>>>>> ded439c (Open the app when no command is given)
mod command_line;
mod preview;
mod program;
mod reference;
mod reuse;
mod sequence;
mod vdb;
