//! The folder that a run writes its checkpoint to.

use crate::data::Data;
use anyhow::{Context, Result, ensure};
use classpulse_quantize::checkpoint::{
    CONFIG_FILE, Checkpoint, TEXTS_FILE, VALIDATION_FILE, write_file,
};
use classpulse_quantize::examples::texts_as_json_lines;
use std::fs;
use std::path::{Path, PathBuf};

/// Holds what an unfinished run resumes from, and goes when the run ends.
const UNFINISHED_FOLDER: &str = "unfinished";

pub struct Output(PathBuf);

impl Output {
    /// Takes `folder` for a run. It must be new, empty or an unfinished run's, unless `force` is
    /// set; and it may not hold one of the `inputs` under a name that a run writes.
    pub fn claim(folder: &Path, force: bool, inputs: &[&Path]) -> Result<Self> {
        let output = Self(folder.to_owned());
        let unfinished = folder.join(UNFINISHED_FOLDER);
        let written = [VALIDATION_FILE, TEXTS_FILE, CONFIG_FILE].map(|name| folder.join(name));
        for path in written.iter().filter(|path| path.exists()) {
            classpulse_formats::output::check_output(path, true, inputs)?;
        }
        let is_empty = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            force || is_empty || unfinished.is_dir(),
            "{} is not empty; choose another folder, or overwrite its checkpoint with --force",
            folder.display()
        );
        if force && unfinished.is_dir() {
            fs::remove_dir_all(&unfinished)?;
        }
        fs::create_dir_all(unfinished)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(output)
    }

    /// The path of a file that lasts only until the run ends.
    pub(crate) fn unfinished(&self, name: &str) -> PathBuf {
        self.0.join(UNFINISHED_FOLDER).join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_file(&self.0.join(name), bytes)
    }

    /// Writes the checkpoint, with the texts that `export` checks it on.
    pub(crate) fn finish<'t>(
        self,
        checkpoint: &Checkpoint,
        data: &Data,
        texts: impl Iterator<Item = &'t str>,
    ) -> Result<()> {
        self.write(VALIDATION_FILE, &data.validation.as_json_lines(&data.heads))?;
        self.write(TEXTS_FILE, &texts_as_json_lines(texts))?;
        checkpoint.save(&self.0)?;
        Ok(fs::remove_dir_all(self.0.join(UNFINISHED_FOLDER))?)
    }
}
