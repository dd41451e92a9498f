//! Reads text files.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// UTF-8, or UTF-16 with a byte-order mark. A file of more than `limit` bytes is refused.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is too large: a file of this kind may have up to {} MB", limit >> 20);
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
