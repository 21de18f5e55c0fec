//! A Chat Completions server. The path `/LINES/STEPS/…` says what it answers.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::{TcpListener, TcpStream};

use memchr::memmem;
use serde_json::{Value, json};

/// About one token.
const CHARS_AN_EVENT: usize = 4;

pub fn start() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            std::thread::spawn(|| serve(socket));
        }
    });
    origin
}

pub fn invoice(lines: usize) -> String {
    let line = |n: usize| {
        let (sku, description) = (format!("SKU-{n:05}"), format!("Steel bracket, size {n}"));
        json!({"sku": sku, "description": description, "quantity": n % 9 + 1, "unit_price": (n % 50) as f64 + 0.25})
    };
    let lines: Vec<_> = (0..lines).map(line).collect();
    json!({"number": "INV-2041", "customer": "Acme Ltd", "paid": false, "lines": lines}).to_string()
}

fn serve(socket: TcpStream) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    let mut prepared = HashMap::new();
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if socket.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap().parse().unwrap()];
        socket.read_exact(&mut body)?;
        let mut path = head.split('/').skip(1).map(|segment| segment.parse::<usize>().unwrap());
        let (lines, steps) = (path.next().unwrap(), path.next().unwrap());
        let count = |text: &str| memmem::find_iter(&body, text).count();
        let done = count(r#""role":"tool""#);
        let streamed = count(r#""stream":true"#) > 0;
        let writes = prepared.entry((lines, done, streamed)).or_insert_with(|| match () {
            () if streamed => stream(&invoice(lines)),
            () if done < steps => call(done, "add", &json!({"a": done, "b": 1}).to_string()),
            () if count(r#""name":"submit""#) > 0 => call(done, "submit", &invoice(lines)),
            () => whole(json!({"role": "assistant", "content": invoice(lines)}), "stop"),
        });
        writes.iter().try_for_each(|write| socket.get_mut().write_all(write.as_bytes()))?;
    }
}

fn envelope(object: &str, choices: Value, with_usage: bool) -> Value {
    let usage = json!({"prompt_tokens": 200, "completion_tokens": 100, "total_tokens": 300});
    json!({
        "id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT", "object": object, "created": 1_799_000_000,
        "model": "gpt-4o-2024-08-06", "system_fingerprint": "fp_fc9f1d7035", "choices": choices,
        "usage": with_usage.then_some(usage),
    })
}

fn call(number: usize, name: &str, arguments: &str) -> Vec<String> {
    let function = json!({"name": name, "arguments": arguments});
    let call =
        json!({"id": format!("call_{number:024}"), "type": "function", "function": function});
    whole(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
}

fn whole(message: Value, finish: &str) -> Vec<String> {
    let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
    let body = envelope("chat.completion", choices, true).to_string();
    let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json";
    vec![format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len())]
}

/// One HTTP chunk and one write for each event.
fn stream(text: &str) -> Vec<String> {
    let event = |delta: Value, finish: Option<&str>| {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish}]);
        envelope("chat.completion.chunk", choices, finish.is_some()).to_string()
    };
    let pieces = text.as_bytes().chunks(CHARS_AN_EVENT);
    let events =
        pieces.map(|piece| event(json!({"content": str::from_utf8(piece).unwrap()}), None));
    let events = events.chain([event(json!({}), Some("stop")), "[DONE]".into()]);
    let chunks = events.map(|data| format!("{:x}\r\ndata: {data}\n\n\r\n", data.len() + 8));
    let head =
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
    [head.into()].into_iter().chain(chunks).chain(["0\r\n\r\n".into()]).collect()
}
