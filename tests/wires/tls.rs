//! The built-in client over HTTPS, to a loopback server with a certificate made for the test.

use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use typed_llm::{Client, ModelErrorKind, Request};

use crate::environment::in_child_with;
use crate::server::{KEY, Response, Server};
use crate::stream;

/// Puts TLS for `localhost` in front of `server`. Gives its port and its certificate.
async fn secure(server: &Server) -> (u16, String) {
    let issued = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivateKeyDer::try_from(issued.signing_key.serialize_der()).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(provider()))
        .with_safe_default_protocol_versions()
        .and_then(|config| {
            config.with_no_client_auth().with_single_cert(vec![issued.cert.der().clone()], key)
        });
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let behind = server.origin().trim_start_matches("http://").to_owned();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (handshake, behind) = (acceptor.accept(socket), behind.clone());
            tokio::spawn(async move {
                let (mut outer, mut inner) = (handshake.await?, TcpStream::connect(behind).await?);
                tokio::io::copy_bidirectional(&mut outer, &mut inner).await
            });
        }
    });
    (port, issued.cert.pem())
}

#[allow(deprecated, reason = "the client uses ring too")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn client(host: &str, port: u16) -> Client {
    let builder = Client::builder("openai:m").base_url(format!("https://{host}:{port}/v1"));
    builder.api_key(KEY).build().unwrap()
}

#[tokio::test]
async fn only_a_trusted_certificate_for_the_host_gets_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let roots = folder.path().join("roots.pem");
    if !in_child_with(&[("SSL_CERT_FILE", roots.to_str().unwrap())]) {
        return;
    }
    let server = Server::with(|request| match request.is_stream() {
        true => Response::chat_stream("over TLS", 2),
        false => Response::chat("over TLS"),
    });
    let ((trusted, certificate), (untrusted, _)) = (secure(&server).await, secure(&server).await);
    std::fs::write(std::env::var_os("SSL_CERT_FILE").unwrap(), certificate).unwrap();

    for client in [client("localhost", untrusted), client("127.0.0.1", trusted)] {
        let error = client.complete("hi").await.unwrap_err();
        assert_eq!((error.kind(), error.retries()), (ModelErrorKind::Transport, 0));
        assert!(error.to_string().contains("certificate"), "{error}");
    }
    assert!(server.requests().is_empty());

    let client = client("localhost", trusted);
    assert_eq!(client.complete("hi").await.unwrap().text(), "over TLS");
    assert_eq!(stream(&client, &Request::from("hi")).await.text, "over TLS");
    assert_eq!(server.requests()[0].header("authorization"), Some(&*format!("Bearer {KEY}")));
}
