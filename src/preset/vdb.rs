//! OpenVDB files as a source.

use super::FilePath;
use super::schema::section;

section! {
    pub struct VdbSource {
        /// A folder of .vdb files, or any one file of a sequence.
        path: FilePath = FilePath::default() => main();
    }
}
