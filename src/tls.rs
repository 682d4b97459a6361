//! What HTTPS and MQTT over TLS share.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but cross-compiles to static ARM"
)]
pub fn cryptography() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

pub fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    certificates.with_context(|| format!("cannot read PEM certificates from {}", path.display()))
}
