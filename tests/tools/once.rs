//! Under injected faults, each accepted call runs exactly once.

use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use typed_llm::{Profile, StreamEvent, Tool};

use super::server::{Received, Response, Server};
use super::*;

#[derive(LlmOutput)]
struct Payment {
    #[llm(range = 0..)]
    id: i64,
}

/// A provider that misbehaves, and knows which calls it delivered whole and valid.
struct Faulty {
    random: TestRng,
    next_id: i64,
    delivered: Vec<i64>,
}

impl Faulty {
    fn respond(&mut self, request: &Received) -> Response {
        let has_tools = request.json()["tools"].is_array();
        let ids = [self.next_id, self.next_id + 1];
        self.next_id += 2;
        let calls = |ids: [i64; 2], finish| {
            let arguments = ids.map(|id| json!({"id": id}));
            if !has_tools {
                let calls =
                    arguments.map(|arguments| json!({"tool": "pay", "arguments": arguments}));
                return reply(
                    request,
                    json!({"content": json!({"tool_calls": calls}).to_string()}),
                    finish,
                );
            }
            let call = |index: usize| {
                let function = json!({"name": "pay", "arguments": arguments[index].to_string()});
                json!({"index": index, "id": format!("call_{}", ids[index]), "type": "function", "function": function})
            };
            reply(request, json!({"tool_calls": [call(0), call(1)]}), finish)
        };
        let text = |text: &str| reply(request, json!({"content": text}), "stop");
        match self.random.next_u32() % 16 {
            0 => Response::error(429, "slow down"),
            1 => Response::new(502, "text/html", "<h1>Bad gateway</h1>"),
            2 => Response::reset(),
            3 => {
                let whole = calls(ids, "stop");
                let kept = whole.body_len() - 100;
                whole.cut(kept).then_reset()
            }
            4 => calls(ids, "length"),
            5 => text("Let me think."),
            6 => text(r#"{"value": {"cents": -1}}"#),
            7 if has_tools => Response::error(400, "this model does not support tools"),
            8 => {
                self.delivered.push(ids[1]);
                calls([-1, ids[1]], "stop")
            }
            9 | 10 => text(BILL),
            _ => {
                self.delivered.extend(ids);
                calls(ids, "stop")
            }
        }
    }
}

fn reply(request: &Received, message: Value, finish: &str) -> Response {
    if !request.is_stream() {
        return Response::chat_message(message, finish);
    }
    let end = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]});
    let start = json!({"choices": [{"index": 0, "delta": message}]});
    Response::events([start.to_string(), end.to_string(), "[DONE]".into()])
}

#[tokio::test]
async fn each_accepted_call_runs_exactly_once() {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[6; 32]);
    let faulty = Arc::new(Mutex::new(Faulty { random, next_id: 0, delivered: vec![] }));
    let provider = faulty.clone();
    let server = Server::with(move |request| provider.lock().unwrap().respond(request)).forgetful();
    let (mut values, mut payments, mut step_downs) = (0, 0, 0);
    for round in 0..120 {
        let paid = Mutex::new(vec![]);
        let pay = Tool::new("pay", "Pays.", async |Payment { id }| {
            paid.lock().unwrap().push(id);
            Ok("paid")
        });
        let client = server
            .builder("vllm:model")
            .profile(Profile::all().with_native_schema(false))
            .build()
            .unwrap();
        let extract = client
            .extract::<Bill>("text")
            .tool(pay)
            .max_tool_steps(500)
            .concurrent_tools(round % 3 == 0);
        let result =
            match round % 2 {
                0 => extract.detailed().await,
                _ => extract.stream().snapshots().collect::<Vec<_>>().await.pop().unwrap().map(
                    |event| match event {
                        StreamEvent::Done(extraction) => *extraction,
                        _ => panic!("a stream ends with its result"),
                    },
                ),
            };
        let (messages, runs, attempts) = match &result {
            Ok(got) => (&got.messages[..], &got.tool_runs[..], &got.attempts[..]),
            Err(error) => (error.messages(), error.tool_runs(), error.attempts()),
        };
        let delivered = std::mem::take(&mut faulty.lock().unwrap().delivered);
        assert_eq!(*paid.lock().unwrap(), delivered, "round {round}");
        assert_eq!(runs.iter().filter(|run| run.status.ran()).count(), delivered.len());
        assert_sendable(messages);
        values += usize::from(result.is_ok());
        payments += delivered.len();
        step_downs += usize::from(attempts[0].strategy != attempts[attempts.len() - 1].strategy);
    }
    println!("{values} values, {payments} payments, {step_downs} step-downs");
    assert!(values > 30 && payments > 300 && step_downs > 20);
}
