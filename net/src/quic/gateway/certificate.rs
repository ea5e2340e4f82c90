//! A gateway's certificate: one from files, which may be renewed, or one of its own making.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use data_encoding::HEXLOWER;
use quinn::rustls::{
    self,
    pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use time::{Duration, OffsetDateTime};
use tracing::warn;

use crate::quic::{
    driver::lock,
    tls::{SERVER_NAME, provider, sha256},
};

/// A browser takes a certificate by its fingerprint only if that has a P-256 key and is valid for at most 14 days.
const LIFETIME: Duration = Duration::days(13);
/// A browser's clock may be behind.
const BACKDATED: Duration = Duration::hours(23);

#[derive(Debug)]
pub struct Certificate {
    /// There is one, in hexadecimal, if the gateway has made the certificate.
    pub fingerprint: Option<String>,
    files: Option<(PathBuf, PathBuf)>,
    present: Mutex<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn open(files: Option<(PathBuf, PathBuf)>) -> io::Result<Arc<Self>> {
        let present = files.as_ref().map_or_else(make, |(chain, key)| read(chain, key))?;
        let fingerprint = files.is_none().then(|| HEXLOWER.encode(&sha256(&present.cert[0])));
        Ok(Arc::new(Self { fingerprint, files, present: Mutex::new(present.into()) }))
    }

    /// Files that cannot be used, as in the middle of a renewal, change nothing.
    pub fn reload(&self) {
        match self.files.as_ref().map(|(chain, key)| read(chain, key)) {
            Some(Ok(renewed)) => *lock(&self.present) = renewed.into(),
            Some(Err(error)) => warn!("the gateway keeps its certificate: {error}"),
            None => {}
        }
    }

    pub fn tls_config(self: &Arc<Self>, protocol: &[u8]) -> rustls::ServerConfig {
        let builder = rustls::ServerConfig::builder_with_provider(provider().into());
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).expect("ring has TLS 1.3");
        let mut config = builder.with_no_client_auth().with_cert_resolver(self.clone());
        config.alpn_protocols = vec![protocol.into()];
        config
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(lock(&self.present).clone())
    }
}

fn make() -> io::Result<CertifiedKey> {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)?;
    let (mut params, now) =
        (rcgen::CertificateParams::new([SERVER_NAME.into()]).map_err(io::Error::other)?, OffsetDateTime::now_utc());
    (params.not_before, params.not_after) = (now - BACKDATED, now + LIFETIME);
    let chain = vec![params.self_signed(&key).map_err(io::Error::other)?.der().clone()];
    CertifiedKey::from_der(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into(), &provider())
        .map_err(io::Error::other)
}

fn read(chain_file: &Path, key_file: &Path) -> io::Result<CertifiedKey> {
    let invalid =
        |file: &Path, cause: String| io::Error::new(io::ErrorKind::InvalidData, format!("{}: {cause}", file.display()));
    let chain = CertificateDer::pem_file_iter(chain_file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.map_err(|error| invalid(chain_file, format!("cannot read a certificate in PEM: {error}")))?;
    if chain.is_empty() {
        return Err(invalid(chain_file, "it holds no certificate in PEM".into()));
    }
    let key = PrivateKeyDer::from_pem_file(key_file)
        .map_err(|error| invalid(key_file, format!("cannot read a private key in PEM: {error}")))?;
    CertifiedKey::from_der(chain, key, &provider())
        .map_err(|error| invalid(key_file, format!("it is not the key of {}: {error}", chain_file.display())))
}
