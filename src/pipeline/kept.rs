//! Keeps a stage's result under the settings that it depends on.

use anyhow::Result;

pub struct Kept<K, V>(Option<(K, V)>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Kept<K, V> {
    /// The kept value if `key` is unchanged. Otherwise the old one is dropped first, to free its memory.
    pub fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<&mut V> {
        let kept = self.0.take().filter(|(old, _)| *old == key);
        let entry = match kept {
            Some(entry) => entry,
            None => (key, make()?),
        };
        Ok(&mut self.0.insert(entry).1)
    }
}
