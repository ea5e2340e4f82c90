//! A relay makes a certificate of its own, and a client trusts the one whose fingerprint is in its ticket.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use quinn::{
    crypto::rustls::QuicClientConfig,
    rustls::{
        self, CertificateError, DigitallySignedStruct, SignatureScheme,
        client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature},
        pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime},
    },
};
use ring::{
    digest::{SHA256, digest},
    hmac,
    rand::{SecureRandom, SystemRandom},
};

use super::MAX_HANDSHAKES;

/// The fingerprint alone identifies a relay, so all have the same name.
pub(super) const SERVER_NAME: &str = "phalanx";

pub(super) type Fingerprint = [u8; 32];

/// This provider lacks post-quantum key exchange, which would add 2 kB to a handshake that guards a game's commands.
#[allow(deprecated)]
pub(super) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(super) fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

pub(super) fn random_bytes() -> [u8; 16] {
    let mut bytes = [0; 16];
    SystemRandom::new().fill(&mut bytes).expect("the operating system has a random generator");
    bytes
}

/// The first bytes of a digest, a tag or a random value.
pub(super) fn prefix<const N: usize, const WHOLE: usize>(bytes: [u8; WHOLE]) -> [u8; N] {
    const { assert!(N <= WHOLE) };
    std::array::from_fn(|place| bytes[place])
}

/// Signs `parts` with a secret key.
pub(super) fn sign(key: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), &parts.concat());
    tag.as_ref().try_into().expect("HMAC-SHA-256 gives 32 bytes")
}

pub(super) fn is_signed(key: &[u8], parts: &[&[u8]], tag: &[u8]) -> bool {
    hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, key), &parts.concat(), tag).is_ok()
}

/// A certificate and its key, both in DER.
#[derive(Clone)]
pub(super) struct Credentials {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

impl Credentials {
    pub fn new() -> io::Result<Self> {
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).map_err(io::Error::other)?;
        let certificate =
            rcgen::CertificateParams::new([SERVER_NAME.into()]).and_then(|params| params.self_signed(&key));
        Ok(Self { certificate: certificate.map_err(io::Error::other)?.der().to_vec(), key: key.serialize_der() })
    }

    pub fn fingerprint(&self) -> Fingerprint {
        sha256(&self.certificate)
    }

    pub fn server_config(&self, transport: quinn::TransportConfig) -> io::Result<quinn::ServerConfig> {
        let (certificate, key) =
            (CertificateDer::from(self.certificate.clone()), PrivatePkcs8KeyDer::from(self.key.clone()));
        let mut config =
            quinn::ServerConfig::with_single_cert(vec![certificate], key.into()).map_err(io::Error::other)?;
        config.transport_config(transport.into()).max_incoming(MAX_HANDSHAKES).incoming_buffer_size(16 << 10);
        Ok(config)
    }
}

/// Accepts only the certificate that has this fingerprint.
#[derive(Debug)]
pub(super) struct PinnedCertificate {
    fingerprint: Fingerprint,
    algorithms: WebPkiSupportedAlgorithms,
    saw_another: AtomicBool,
}

impl PinnedCertificate {
    pub fn new(fingerprint: Fingerprint) -> Arc<Self> {
        let algorithms = provider().signature_verification_algorithms;
        Arc::new(Self { fingerprint, algorithms, saw_another: AtomicBool::new(false) })
    }

    /// Whether a server showed a certificate with another fingerprint.
    pub fn saw_another(&self) -> bool {
        self.saw_another.load(Ordering::Relaxed)
    }

    pub fn client_config(self: Arc<Self>) -> quinn::ClientConfig {
        let builder = rustls::ClientConfig::builder_with_provider(provider().into());
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13]).expect("ring has TLS 1.3");
        let tls = builder.dangerous().with_custom_certificate_verifier(self).with_no_client_auth();
        quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).expect("ring has QUIC's cipher suite")))
    }
}

impl ServerCertVerifier for PinnedCertificate {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if sha256(certificate) == self.fingerprint {
            return Ok(ServerCertVerified::assertion());
        }
        self.saw_another.store(true, Ordering::Relaxed);
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _certificate: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(rustls::PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
