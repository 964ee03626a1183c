//! The HTTPS client for the few files that phonegate fetches. Callers check what they get against a known hash.

use std::time::Duration;

use ureq::tls::{TlsConfig, TlsConfigBuilder};
use ureq::{Agent, Body, Error};

pub fn tls() -> TlsConfigBuilder {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and it is the provider that we build")]
    let ring = rustls::crypto::ring::default_provider();
    TlsConfig::builder().unversioned_rustls_crypto_provider(ring.into())
}

/// Blocks. `in_all` also covers reading the body.
pub fn get(url: &str, to_connect: Duration, in_all: Duration) -> Result<Body, Error> {
    let config = Agent::config_builder().tls_config(tls().build());
    let agent = config.timeout_connect(Some(to_connect)).timeout_global(Some(in_all)).build().new_agent();
    Ok(agent.get(url).call()?.into_body())
}
