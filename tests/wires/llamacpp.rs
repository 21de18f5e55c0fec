//! llama-server leaves out the tools that a chat template has no place for, and answers 200.

use serde_json::json;
use typed_llm::{Mechanism, ModelErrorKind, Request};

use crate::server::{Response, Server};
use crate::tool;

fn llama(props: Response) -> Server {
    Server::with(move |request| match (&*request.method, &*request.path) {
        ("GET", "/props") => props.clone(),
        _ => Response::chat("No tool is needed."),
    })
}

fn template(supports_tools: bool) -> Response {
    Response::json(200, json!({"chat_template_caps": {"supports_tools": supports_tools}}))
}

fn with_tools() -> Request {
    let mut request = Request::from("hi");
    request.tools = vec![tool("find")];
    request
}

#[tokio::test]
async fn tools_that_the_model_never_saw_are_an_error() {
    let server = llama(template(false));
    let client = server.client("llamacpp:m");
    let error = client.complete(with_tools()).await.unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::Unsupported(Mechanism::Tools));
    client.complete("without tools").await.unwrap();
}

#[tokio::test]
async fn a_server_with_nothing_against_tools_is_asked_once() {
    for props in [template(true), Response::error(404, "no such path")] {
        let server = llama(props);
        let client = server.client("llamacpp:m");
        client.complete(with_tools()).await.unwrap();
        client.complete(with_tools()).await.unwrap();
        assert_eq!(server.requests().len(), 3);
    }
}
