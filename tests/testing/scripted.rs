use futures_util::TryStreamExt;
use typed_llm::testing::ScriptedModel;
use typed_llm::{Delta, Finish, ModelError, ModelErrorKind, Profile, Request};

#[tokio::test]
async fn it_answers_in_order_and_keeps_the_requests() {
    let model = ScriptedModel::new().reply("one").calls([("add", "{}"), ("save", "{}")]);
    let client = model.client();
    assert_eq!(client.complete("a").await.unwrap().text(), "one");
    let called = client.complete("b").await.unwrap();
    let calls: Vec<_> = called.tool_calls().iter().map(|call| (&*call.id, &*call.name)).collect();
    assert_eq!(
        (calls, called.finish()),
        (vec![("call_1", "add"), ("call_2", "save")], Finish::ToolCalls)
    );
    let asked: Vec<_> =
        model.requests().iter().map(|r| r.messages[0].text().into_owned()).collect();
    assert_eq!((asked, model.remaining()), (vec!["a".into(), "b".into()], 0));
}

#[tokio::test]
async fn past_the_script_it_fails_unless_a_function_answers() {
    let model = ScriptedModel::new();
    let error = model.client().complete("a").await.unwrap_err();
    assert!(error.to_string().contains("no reply for request 1"), "{error}");
    let echo = model.otherwise(|request| Ok(request.messages[0].text().to_uppercase().into()));
    assert_eq!(echo.client().complete("b").await.unwrap().text(), "B");
}

#[tokio::test]
async fn its_failures_are_retried_like_real_ones() {
    let busy = ModelError::new(ModelErrorKind::Server, "busy");
    let model = ScriptedModel::new().fail(busy).reply("yes").with_profile(Profile::text_only());
    assert_eq!(model.client().complete("a").await.unwrap().retries(), 1);
    assert!(!model.client().profile().tools);
}

#[tokio::test]
async fn it_streams_whole_characters() {
    let client = ScriptedModel::new().reply("北京市").with_chunk_chars(2).client();
    let request = Request::from("a");
    let deltas: Vec<_> = client.send_streamed(&request).try_collect().await.unwrap();
    let [Delta::Text(first), Delta::Text(second), Delta::Done(_)] = &deltas[..] else { panic!() };
    assert_eq!([first, second], ["北京", "市"]);
}
