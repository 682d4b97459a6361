//! Finds a pretrained model's files: in a folder, or on the Hugging Face hub.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use ureq::tls::{RootCerts, TlsConfig};

pub(super) const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The folder that holds [`FILES`], after downloading into `cache` whatever is not there yet.
pub(super) fn locate(name: &str, cache: &Path, progress: &dyn crate::Progress) -> Result<PathBuf> {
    if Path::new(name).is_dir() {
        return Ok(std::path::absolute(name)?);
    }
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    ensure!(
        name.split('/').count() <= 2 && name.split('/').all(is_plain),
        "the teacher {name} is neither a folder nor a model's name, such as google-bert/bert-base-chinese"
    );
    let folder = std::path::absolute(cache.join("models").join(name))?;
    std::fs::create_dir_all(&folder)?;
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let agent: ureq::Agent = ureq::Agent::config_builder().tls_config(tls).build().into();
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let address = format!("{hub}/{name}/resolve/main/{file}");
        progress.note(&format!("downloading {address}"));
        let download = || -> Result<()> {
            let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
            std::io::copy(
                &mut agent.get(&address).call()?.into_body().into_reader(),
                &mut partial,
            )?;
            partial.persist(folder.join(file))?;
            Ok(())
        };
        download().with_context(|| {
            format!(
                "cannot download {address}; check the name, or give a folder with {}",
                FILES.join(", ")
            )
        })?;
    }
    Ok(folder)
}
