use typed_llm::{StreamEvent, blocking};

use super::server::{Response, Server};
use super::*;

#[test]
fn the_blocking_client_mirrors_the_async_one() {
    let server = Server::with(|request| match request.is_stream() {
        true => Response::chat_stream(GOOD, 8),
        false => Response::chat(GOOD),
    });
    let client = blocking::Client::from(server.client("vllm:model"));
    assert_eq!(client.complete("text").unwrap().text(), GOOD);
    assert_eq!(client.extract::<Movie>("text").max_repairs(0).wait().unwrap(), inception());
    assert_eq!(
        client.extractor::<Movie>().run("text").detailed().wait().unwrap().usage.total(),
        15
    );

    let mut stream = client.extract::<Movie>("text").stream();
    assert!(matches!(stream.wait_next(), Some(Ok(StreamEvent::Partial(_)))));
    let last = blocking::iter(stream.snapshots()).last();
    assert!(matches!(last, Some(Ok(StreamEvent::Done(got))) if got.value == inception()));
}

#[tokio::test]
async fn waiting_inside_a_runtime_does_not_panic() {
    let client = blocking::Client::from(ScriptedModel::new().reply(GOOD).client());
    assert_eq!(client.extract::<Movie>("text").wait().unwrap(), inception());
}
