//! Sockets, TLS and signals.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::ConnectInfo;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;

/// A phone holds two or three, and a room seats at most 2,000.
const MOST_CONNECTIONS: usize = 6000;
/// For a handshake, for a request's header, and between requests.
const PATIENCE: Duration = Duration::from_secs(30);
const LARGEST_BUFFER: usize = 32 << 10;

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    // The usual limit of 1,024 files would seat only about 400.
    let _ = rlimit::increase_nofile_limit(MOST_CONNECTIONS as u64 + 256);
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        // A whole hall scans the code at once.
        socket.listen(2048)
    };
    listen().with_context(|| format!("cannot listen on {address} (choose another with --listen)"))
}

pub fn tls(chain: &Path, key: &Path) -> Result<TlsAcceptor> {
    let certificates = crate::tls::certificates(chain)?;
    let private_key = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read a PEM private key from {}", key.display()))?;
    let settings = ServerConfig::builder_with_provider(crate::tls::cryptography())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(certificates, private_key)
        .with_context(|| {
            format!("{} and {} are not a certificate and its key", chain.display(), key.display())
        })?;
    Ok(Arc::new(settings).into())
}

/// Serves connections for ever.
pub async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, router: Router) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of files, most likely. Some will close.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(place) = places.clone().try_acquire_owned() else { continue };
        let _ = stream.set_nodelay(true);
        let router = router.clone();
        // Two tasks, so that a plain connection does not carry the large state of a TLS one.
        match tls.clone() {
            None => tokio::spawn(async move {
                converse(stream, peer, router).await;
                drop(place);
            }),
            Some(tls) => tokio::spawn(async move {
                if let Ok(Ok(stream)) = tokio::time::timeout(PATIENCE, tls.accept(stream)).await {
                    converse(stream, peer, router).await;
                }
                drop(place);
            }),
        };
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, peer: SocketAddr, router: Router) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(LARGEST_BUFFER);
    // Phones drop connections all the time; that is no news.
    let _ = http.serve_connection(TokioIo::new(stream), service).await;
}

/// Resolves on Ctrl-C, or on the signal with which a service manager stops a service.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        Ok(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        })
    }
    #[cfg(not(unix))]
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
