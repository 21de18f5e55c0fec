use std::sync::{Arc, Mutex};
use std::time::Duration;

use typed_llm::ToolStatus::{
    Failed, Interrupted, InvalidArguments, Panicked, Refused, Skipped, Succeeded, Unknown,
};
use typed_llm::{
    ExtractErrorKind, Finish, Reply, Strategy, StreamEvent, Tool, ToolCall, ToolChoice,
};

use super::*;

#[derive(LlmOutput)]
struct Pause {
    seconds: u64,
}

#[tokio::test]
async fn the_model_calls_sees_the_results_and_answers() {
    for strategy in [Strategy::Provider, Strategy::Tool] {
        let model = ScriptedModel::new().call("add_sugar", TOM).calls([
            ("wipe", ""),
            ("wipe", "null"),
            ("add_sugar", ADA),
        ]);
        let model =
            if strategy == Strategy::Tool { model.call("Bill", BILL) } else { model.reply(BILL) };
        let mut shop = Shop::default();
        let got = model
            .client()
            .extract::<Bill>("text")
            .strategy(strategy)
            .tools(&mut shop)
            .detailed()
            .await
            .unwrap();
        assert_eq!(
            (got.value, shop.sugared),
            (Bill { cents: 350 }, vec!["Tom".into(), "Ada".into()])
        );
        assert_eq!(statuses(&got.tool_runs), [Succeeded; 4]);
        assert_sendable(&got.messages);
        let requests = model.requests();
        assert_eq!(last_text(&requests[2]), "2 spoons in all");
        assert_eq!(requests[0].tool_choice == ToolChoice::Required, strategy == Strategy::Tool);
    }
}

#[tokio::test]
async fn faults_go_back_to_the_model_and_use_no_repair() {
    let model = ScriptedModel::new()
        .call("add_sugar", r#"{"customer": "Tom", "spoons": 9}"#)
        .call("add_sugar", r#"{"customer": "To"#)
        .call("add_salt", TOM)
        .call("add_sugar", r#"{"customer": "Nobody"}"#)
        .reply("Sorry.");
    let mut shop = Shop::default();
    let got = model
        .client()
        .extract::<String>("text")
        .tools(&mut shop)
        .max_repairs(0)
        .detailed()
        .await
        .unwrap();
    assert_eq!(statuses(&got.tool_runs), [InvalidArguments, InvalidArguments, Unknown, Failed]);
    let told: Vec<_> = model.requests()[1..].iter().map(last_text).collect();
    assert!(
        told[0].contains("spoons: expected") && told[2].contains("add_sugar, wipe"),
        "{told:?}"
    );
    assert_eq!((&*told[3], &*got.value, shop.sugared.len()), ("no such customer", "Sorry.", 0));
}

#[tokio::test]
async fn calls_in_a_cut_off_reply_never_run() {
    let cut = || Reply::from(ToolCall::new("1", "add_sugar", TOM)).with_finish(Finish::Length);
    let model = ScriptedModel::new().reply(cut()).call("add_sugar", ADA).reply(cut()).reply(cut());
    let mut shop = Shop::default();
    let error = model.client().extract::<Bill>("text").tools(&mut shop).await.unwrap_err();
    assert_eq!((error.kind(), shop.sugared), (ExtractErrorKind::TokenLimit, vec!["Ada".into()]));
    assert!(last_text(&model.requests()[1]).contains("cut off"));
    assert_sendable(error.messages());
}

#[tokio::test]
async fn a_key_that_may_be_a_lost_argument_is_sent_back_once() {
    let misspelt = r#"{"customer": "Tom", "spoon_count": 3}"#;
    let model = ScriptedModel::new()
        .calls([("add_sugar", misspelt); 2])
        .call("add_sugar", misspelt)
        .reply(BILL);
    let got = model
        .client()
        .extract::<Bill>("text")
        .tools(&mut Shop::default())
        .detailed()
        .await
        .unwrap();
    assert_eq!(statuses(&got.tool_runs), [InvalidArguments, InvalidArguments, Succeeded]);
    assert!(got.tool_runs[0].result.contains("`spoon_count`"));
}

#[tokio::test]
async fn a_tool_can_end_the_run_and_the_error_keeps_what_ran() {
    let model = ScriptedModel::new().calls([
        ("add_sugar", TOM),
        ("add_sugar", r#"{"customer": "Inspector"}"#),
        ("add_sugar", ADA),
    ]);
    let mut shop = Shop::default();
    let error = model.client().extract::<Bill>("text").tools(&mut shop).await.unwrap_err();
    assert_eq!((error.kind(), shop.sugared), (ExtractErrorKind::ToolStopped, vec!["Tom".into()]));
    assert_eq!(statuses(error.tool_runs()), [Succeeded, Failed, Skipped]);
    assert!(error.to_string().contains("the shop is closed"));
    assert_sendable(error.messages());
}

#[tokio::test]
async fn a_panic_ends_the_run_with_an_error() {
    let explode = |_: Pause| -> Result<(), ToolError> { panic!("boom") };
    for tool in [
        Tool::new("pause", "", move |pause| async move { explode(pause) }),
        Tool::blocking("pause", "", explode),
    ] {
        let model = ScriptedModel::new().call("pause", r#"{"seconds": 0}"#);
        let error = model.client().extract::<Bill>("text").tool(tool).await.unwrap_err();
        assert_eq!(
            (error.kind(), statuses(error.tool_runs())),
            (ExtractErrorKind::ToolPanicked, vec![Panicked])
        );
        assert!(error.to_string().contains("boom"), "{error}");
        assert_sendable(error.messages());
    }
}

fn pause(log: &Mutex<Vec<u64>>) -> Tool<'_> {
    Tool::new("pause", "Waits.", move |Pause { seconds }| async move {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        log.lock().unwrap().push(seconds);
        Ok(seconds)
    })
}

fn pauses(seconds: &[u64]) -> ScriptedModel {
    ScriptedModel::new()
        .calls(seconds.iter().map(|seconds| ("pause", format!("{{\"seconds\": {seconds}}}"))))
        .reply(BILL)
}

#[tokio::test(start_paused = true)]
async fn a_hang_ends_the_run_at_either_time_limit() {
    for (minutes, kind) in [(30, ExtractErrorKind::ToolTimeout), (1, ExtractErrorKind::Timeout)] {
        let log = Mutex::default();
        let extract = pauses(&[1, 301, 1]).client().extract::<Bill>("text").tool(pause(&log));
        let error = extract.timeout(Duration::from_secs(minutes * 60)).await.unwrap_err();
        assert_eq!(
            (error.kind(), statuses(error.tool_runs())),
            (kind, vec![Succeeded, Interrupted, Skipped])
        );
        assert_sendable(error.messages());
    }
}

#[tokio::test]
async fn a_function_that_blocks_is_timed_out_too() {
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = Mutex::new(held);
    let tool = Tool::blocking("pause", "", move |_: Pause| {
        Ok(held.lock().unwrap().recv_timeout(Duration::from_secs(20))?)
    });
    let extract = pauses(&[0])
        .client()
        .extract::<Bill>("text")
        .tool(tool)
        .tool_timeout(Duration::from_millis(20));
    let error = extract.await.unwrap_err();
    assert_eq!(
        (error.kind(), statuses(error.tool_runs())),
        (ExtractErrorKind::ToolTimeout, vec![Interrupted])
    );
    drop(release);
}

#[tokio::test(start_paused = true)]
async fn calls_run_in_order_or_by_option_together() {
    for (concurrent, finished) in [(false, [3, 1, 2]), (true, [1, 2, 3])] {
        let log = Mutex::default();
        let extract = pauses(&[3, 1, 2]).client().extract::<Bill>("text").tool(pause(&log));
        let got = extract.concurrent_tools(concurrent).detailed().await.unwrap();
        assert_eq!(*log.lock().unwrap(), finished);
        assert_eq!(
            got.messages[2..5].iter().map(Message::text).collect::<Vec<_>>(),
            ["3", "1", "2"]
        );
    }
}

#[tokio::test]
async fn a_hook_sees_the_real_arguments_and_can_refuse_or_stop() {
    let model = ScriptedModel::new()
        .calls([("add_sugar", "{Customer: 'Tom'}"), ("add_sugar", ADA)])
        .call("wipe", "{}");
    let mut shop = Shop::default();
    let extract = model.client().extract::<Bill>("text").tools(&mut shop).before_tool(|call| {
        let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap();
        match arguments["customer"].as_str() {
            Some("Tom") => Err("Tom takes no sugar".into()),
            Some(_) => Ok(()),
            None => Err(ToolError::stop("enough")),
        }
    });
    let error = extract.await.unwrap_err();
    assert_eq!((error.kind(), shop.sugared), (ExtractErrorKind::ToolStopped, vec!["Ada".into()]));
    assert_eq!(statuses(error.tool_runs()), [Refused, Succeeded, Refused]);
    assert_eq!(error.messages()[2].text(), "Tom takes no sugar");
}

#[tokio::test]
async fn an_answer_beside_calls_drops_no_call_and_is_no_guess() {
    let guess = r#"{"cents": 1}"#;
    for (first, second, requests, sugared) in [
        ([("Bill", BILL), ("wipe", "{}")], vec![], 1, 0),
        ([("Bill", guess), ("add_sugar", TOM)], vec![("Bill", BILL)], 2, 1),
        ([("add_sugar", TOM), ("Bill", "{}")], vec![("Bill", BILL)], 2, 1),
        ([("add_sugar", TOM), ("Bill", BILL)], vec![("add_sugar", ADA), ("Bill", BILL)], 2, 2),
    ] {
        let model = ScriptedModel::new().calls(first).calls(second);
        let mut shop = Shop::default();
        let got = model
            .client()
            .extract::<Bill>("text")
            .strategy(Strategy::Tool)
            .tools(&mut shop)
            .detailed()
            .await
            .unwrap();
        assert_eq!(
            (got.value.cents, got.attempts.len(), shop.sugared.len()),
            (350, requests, sugared)
        );
        assert!(got.tool_runs.iter().all(|run| run.status == Succeeded));
        assert_sendable(&got.messages);
    }
}

#[tokio::test]
async fn steps_are_bounded() {
    let model = ScriptedModel::new().otherwise(|_| Ok(ToolCall::new("", "add_sugar", TOM).into()));
    let mut shop = Shop::default();
    let error = model.client().extract::<Bill>("text").tools(&mut shop).await.unwrap_err();
    assert_eq!((error.kind(), shop.sugared.len()), (ExtractErrorKind::ToolSteps, 20));
    assert!(error.to_string().contains("`max_tool_steps` (20)"));
    assert_sendable(error.messages());
}

#[tokio::test]
async fn a_name_that_cannot_work_fails_before_any_request() {
    let named = |name| Tool::new(name, "", |_: Pause| async { Ok(()) });
    for tools in
        [vec![named("a b")], vec![named("")], vec![named("a"), named("a")], vec![named("Bill")]]
    {
        let error =
            ScriptedModel::new().client().extract::<Bill>("text").tools(tools).await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Setup);
    }
}

#[tokio::test]
async fn the_stream_reports_calls_and_results() {
    let chatter =
        Reply::new(["One moment.".into(), ToolCall::new("1", "pause", r#"{"seconds": 0}"#).into()]);
    for concurrent in [false, true] {
        let model = ScriptedModel::new().reply(chatter.clone()).reply("Done.").with_chunk_chars(99);
        let log = Arc::new(Mutex::default());
        let mut stream = model
            .client()
            .extract::<String>("text")
            .tool(pause(&log))
            .concurrent_tools(concurrent)
            .stream();
        let mut seen = vec![];
        while let Some(event) = stream.next().await {
            seen.push(match event.unwrap() {
                StreamEvent::Partial(text) => text.as_deref().unwrap().to_owned(),
                StreamEvent::ToolCall(call) => {
                    format!("{} after {} runs", call.name, log.lock().unwrap().len())
                }
                StreamEvent::ToolResult(run) => run.result,
                StreamEvent::Done(got) => got.value,
                _ => "restart".into(),
            });
        }
        seen.retain(|text| !text.is_empty());
        assert_eq!(seen, ["One moment.", "restart", "pause after 0 runs", "0", "Done.", "Done."]);
    }
}
