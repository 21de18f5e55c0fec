//! A key goes to its server and nowhere else.

use serde_json::json;
use typed_llm::{Client, ModelErrorKind, ModelOptions};

use crate::server::{KEY, Response, Server};
use crate::{WIRES, stream};

fn own_http_client() -> reqwest::ClientBuilder {
    let provider = rustls::crypto::CryptoProvider::get_default();
    assert!(provider.is_none(), "building a client must not install a process-wide provider");
    #[allow(deprecated)]
    let ring = rustls::crypto::ring::default_provider();
    let tls = rustls::ClientConfig::builder_with_provider(ring.into());
    let tls = tls.with_safe_default_protocol_versions().unwrap();
    let tls = tls.with_root_certificates(rustls::RootCertStore::empty()).with_no_client_auth();
    reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy()
}

#[tokio::test]
async fn each_provider_gets_its_key_in_its_header_and_never_in_the_url() {
    let bearer = format!("Bearer {KEY}");
    let cases = [
        ("openai:m", "/v1/chat/completions", "authorization", &*bearer),
        ("xai:m", "/v1/responses", "authorization", &bearer),
        ("azure:m", "/v1/chat/completions", "api-key", KEY),
        ("anthropic:m", "/v1/messages", "x-api-key", KEY),
        ("gemini:models/m", "/v1beta/models/m:generateContent", "x-goog-api-key", KEY),
        ("gemini:../a?b#c", "/v1beta/models/..%2Fa%3Fb%23c:generateContent", "x-goog-api-key", KEY),
    ];
    for (model, path, header, value) in cases {
        let server = Server::script([]);
        server.client(model).complete("hi").await.unwrap_err();
        let request = &server.requests()[0];
        assert_eq!((&*request.path, request.header(header)), (path, Some(value)));
        assert_eq!(request.headers.values().filter(|value| value.contains(KEY)).count(), 1);
    }
}

#[tokio::test]
async fn no_redirect_is_followed() {
    let elsewhere = Server::script([]);
    for ((model, _), status) in WIRES.into_iter().zip([301, 302, 307, 308]) {
        let moved = Response::error(status, "moved").header("location", elsewhere.origin());
        let error = Server::script([moved]).client(model).complete("hi").await.unwrap_err();
        assert!(error.to_string().contains("redirect"), "{error}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn your_own_http_client_is_used() {
    let server = Server::script([Response::chat("yes")]);
    server.client("openai:m");
    let mut headers = reqwest::header::HeaderMap::new();
    headers.insert("x-mine", "1".parse().unwrap());
    let http = own_http_client().default_headers(headers).build().unwrap();
    let client = server.builder("openai:m").http_client(http).build().unwrap();
    assert_eq!(client.complete("hi").await.unwrap().text(), "yes");
    assert_eq!(server.requests()[0].header("x-mine"), Some("1"));
}

#[tokio::test]
async fn no_key_crosses_a_redirect_that_your_own_client_follows() {
    let elsewhere = Server::script([]);
    let moved = Response::error(307, "moved").header("location", elsewhere.origin());
    let server = Server::with(move |_| moved.clone());
    let following = own_http_client().build().unwrap();
    for model in ["openai:m", "anthropic:m", "azure:m"] {
        let client = server.builder(model).http_client(following.clone()).build().unwrap();
        client.complete("hi").await.unwrap_err();
    }
    assert_eq!(elsewhere.requests().len(), 3);
    assert!(!format!("{:?}", elsewhere.requests()).contains(KEY));

    let refused = server.builder("gemini:m").http_client(following).build().unwrap_err();
    assert!(refused.to_string().contains("Policy::none()"), "{refused}");
    let staying = own_http_client().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    server.builder("gemini:m").http_client(staying).build().unwrap();
}

#[tokio::test]
async fn a_key_that_the_server_echoes_is_hidden() {
    let echo = format!("bad key {KEY} and gateway-secret-1");
    let error = json!({"error": {"message": echo, "code": KEY, "failed_generation": KEY}});
    let responses = [
        Response::json(401, error.clone()).header("x-request-id", KEY),
        Response::new(400, "text/plain", echo.clone()),
        Response::new(200, "text/html", format!("<title>{echo}</title>")),
        Response::json(200, json!({"choices": echo})),
        Response::events([error]),
    ];
    let options = ModelOptions::new().header("X-Gateway-Auth", "Bearer gateway-secret-1");
    for response in responses {
        let server = Server::script([response]);
        let builder = server.builder("openai:m").options(options.clone()).max_retries(0);
        let client = builder.clone().build().unwrap();
        let mut request = typed_llm::Request::from("hi");
        request.options = options.clone();
        let error = stream(&client, &request).await.end.unwrap_err();
        let parts = (error.message(), error.code(), error.generation(), error.request_id());
        let shown = format!("{error} {error:?} {parts:?} {client:?} {builder:?} {request:?}");
        assert!(shown.contains("[redacted]"), "{shown}");
        assert!(!shown.contains(KEY) && !shown.contains("gateway-secret"), "{shown}");
    }
}

#[tokio::test]
async fn a_malformed_secret_is_refused_without_being_shown() {
    let server = Server::script([]);
    let split_key = server.builder("openai:m").api_key("secret\nsecret").build().unwrap_err();
    let in_url = Client::builder("vllm:m").base_url("http://me:secret@localhost/v1").build();
    let injected = ModelOptions::new().header("x-a", "secret\r\nx-b: 1");
    let client = server.builder("openai:m").options(injected).build().unwrap();
    for error in [split_key, in_url.unwrap_err(), client.complete("hi").await.unwrap_err()] {
        assert_eq!(error.kind(), ModelErrorKind::Config);
        assert!(!format!("{error:?}").contains("secret"), "{error}");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_base_urls_query_is_sent_but_never_shown() {
    let server = Server::script([Response::error(404, "no such deployment")]);
    let url = format!("{}/openai/deployments/d/?api-version=1&sig=secret", server.origin());
    let client = server.builder("azure:d").base_url(url).build().unwrap();
    let error = client.complete("hi").await.unwrap_err();
    assert_eq!(
        server.requests()[0].path,
        "/openai/deployments/d/chat/completions?api-version=1&sig=secret"
    );
    assert!(!format!("{error:?}").contains("secret"), "{error}");
}

#[tokio::test]
async fn providers_that_store_requests_are_asked_not_to() {
    for model in ["openai:m", "openai-responses:m", "azure:m", "xai:m"] {
        let server = Server::script([]);
        server.client(model).complete("hi").await.unwrap_err();
        assert_eq!(server.requests()[0].json()["store"], false, "{model}");
    }
}
