//! A scripted HTTP server on loopback, which keeps the requests that it gets.
//!
//! It speaks HTTP/1.1 over a bare socket, so that it can also stall, reset and stop mid-reply.
//! It runs on a thread of its own, and so serves blocking tests too.
#![allow(dead_code)]

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use typed_llm::{Client, ClientBuilder};

pub const KEY: &str = "sk-test-0123456789abcdef";

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("the request body is JSON")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn is_stream(&self) -> bool {
        self.path.contains(":streamGenerateContent") || self.json()["stream"] == true
    }
}

/// What the server does with one request.
#[derive(Clone, Debug, Default)]
pub struct Response {
    /// `None` sends no head at all.
    status: Option<u16>,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
    chunk: Option<(usize, Duration)>,
    end: End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum End {
    #[default]
    Normally,
    Reset,
    Stall,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: Some(status), body: body.into(), ..Self::default() }
            .header("content-type", content_type)
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    /// An error in OpenAI's form.
    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({"error": {"message": message}}))
    }

    /// An event stream of these `data:` values.
    pub fn events(events: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        let body: String = events.into_iter().map(|data| format!("data: {data}\n\n")).collect();
        Self::new(200, "text/event-stream", body)
    }

    /// A Chat Completions reply of text.
    pub fn chat(text: &str) -> Self {
        Self::chat_message(json!({"role": "assistant", "content": text}), "stop")
    }

    /// A Chat Completions reply of tool calls, each a name and its argument text.
    pub fn chat_calls(calls: &[(&str, &str)]) -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(1);
        let calls = calls.iter().map(|(name, arguments)| {
            let id = format!("call_{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
        });
        let message = json!({"role": "assistant", "tool_calls": calls.collect::<Vec<_>>()});
        Self::chat_message(message, "tool_calls")
    }

    pub fn chat_message(message: Value, finish: &str) -> Self {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish});
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
        Self::json(200, json!({"choices": [choice], "usage": usage}))
    }

    /// A Chat Completions stream of text, `chars` characters an event.
    pub fn chat_stream(text: &str, chars: usize) -> Self {
        let text: Vec<char> = text.chars().collect();
        let deltas = text.chunks(chars).map(|piece| {
            json!({"choices": [{"index": 0, "delta": {"content": String::from_iter(piece)}}]})
        });
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
        let choice = json!({"index": 0, "delta": {}, "finish_reason": "stop"});
        let events = deltas.chain([json!({"choices": [choice], "usage": usage})]);
        Self::events(events.map(|event| event.to_string()).chain(["[DONE]".into()]))
    }

    /// Resets the connection without a byte of answer.
    pub fn reset() -> Self {
        Self { end: End::Reset, ..Self::default() }
    }

    /// Never answers.
    pub fn stall() -> Self {
        Self { end: End::Stall, ..Self::default() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Waits before it answers.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sends the body in HTTP chunks of `bytes`, with a pause after each.
    pub fn chunked(self, bytes: usize, pause: Duration) -> Self {
        Self { chunk: Some((bytes, pause)), ..self }
    }

    /// Keeps the first `bytes` of the body. The HTTP message still ends properly.
    pub fn cut(mut self, bytes: usize) -> Self {
        self.body.truncate(bytes);
        self
    }

    /// Resets the connection after the body, without ending the HTTP message.
    pub fn then_reset(self) -> Self {
        Self { end: End::Reset, ..self }
    }

    /// Falls silent after the body, without ending the HTTP message.
    pub fn then_stall(self) -> Self {
        Self { end: End::Stall, ..self }
    }

    pub fn body_len(&self) -> usize {
        self.body.len()
    }
}

type Handler = dyn Fn(&Received) -> Response + Send + Sync;

/// Stops when dropped.
pub struct Server {
    origin: String,
    state: Arc<State>,
    _stop: oneshot::Sender<()>,
}

struct State {
    handler: Box<Handler>,
    /// `None` when requests are not kept.
    requests: Mutex<Option<Vec<Received>>>,
    hang_ups: AtomicUsize,
}

impl Server {
    /// Gives these responses in order, and a 418 after them.
    pub fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let script = Mutex::new(responses.into_iter().collect::<VecDeque<_>>());
        Self::with(move |_| {
            let next = script.lock().unwrap().pop_front();
            next.unwrap_or_else(|| Response::error(418, "the server's script is used up"))
        })
    }

    /// Answers with a function.
    pub fn with(handler: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let state = Arc::new(State {
            handler: Box::new(handler),
            requests: Mutex::new(Some(Vec::new())),
            hang_ups: AtomicUsize::new(0),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = {
            let _context = runtime.enter();
            let socket = tokio::net::TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
            socket.listen(1024).unwrap()
        };
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (stop, stopped) = oneshot::channel();
        runtime.spawn(accept(listener, state.clone()));
        std::thread::spawn(move || runtime.block_on(stopped));
        Self { origin, state, _stop: stop }
    }

    /// Keeps no requests, for a long run.
    pub fn forgetful(self) -> Self {
        *self.state.requests.lock().unwrap() = None;
        self
    }

    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// A builder for `provider:model` that points here, has a key, and retries at once.
    pub fn builder(&self, model: &str) -> ClientBuilder {
        let bare = model.starts_with("anthropic:") || model.starts_with("gemini:");
        Client::builder(model)
            .base_url(format!("{}{}", self.origin, if bare { "" } else { "/v1" }))
            .api_key(KEY)
            .retry_delay(Duration::from_millis(1))
            .request_timeout(Duration::from_secs(30))
    }

    pub fn client(&self, model: &str) -> Client {
        self.builder(model).build().unwrap()
    }

    pub fn requests(&self) -> Vec<Received> {
        self.state.requests.lock().unwrap().clone().unwrap_or_default()
    }

    /// How many stalled responses the client has hung up on.
    pub fn hang_ups(&self) -> usize {
        self.state.hang_ups.load(Ordering::SeqCst)
    }
}

async fn accept(listener: TcpListener, state: Arc<State>) {
    loop {
        if let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(serve(socket, state.clone()));
        }
    }
}

async fn serve(socket: TcpStream, state: Arc<State>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    while let Some(request) = read_request(&mut socket).await? {
        if let Some(requests) = &mut *state.requests.lock().unwrap() {
            requests.push(request.clone());
        }
        let response = (state.handler)(&request);
        write_response(socket.get_mut(), &response).await?;
        match response.end {
            End::Normally => {}
            End::Reset => return socket.get_ref().set_zero_linger(),
            End::Stall => {
                let _ = socket.read_u8().await;
                state.hang_ups.fetch_add(1, Ordering::SeqCst);
                break;
            }
        }
    }
    Ok(())
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> io::Result<Option<Received>> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Ok(None);
        }
    }
    let mut start = head.split(' ').map(String::from);
    let (method, path) = (start.next().unwrap(), start.next().unwrap());
    let headers = head.lines().skip(1).filter_map(|line| line.split_once(':'));
    let headers: BTreeMap<_, _> =
        headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    Ok(Some(Received { method, path, headers, body: String::from_utf8(body).unwrap() }))
}

async fn write_response(socket: &mut TcpStream, response: &Response) -> io::Result<()> {
    let pause = async |time: Duration| {
        if !time.is_zero() {
            tokio::time::sleep(time).await;
        }
    };
    pause(response.delay).await;
    let Some(status) = response.status else { return Ok(()) };
    let mut head = format!("HTTP/1.1 {status} \r\ntransfer-encoding: chunked\r\n");
    head.extend(response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    socket.write_all(format!("{head}\r\n").as_bytes()).await?;
    let (size, gap) = response.chunk.unwrap_or((usize::MAX, Duration::ZERO));
    for chunk in response.body.chunks(size) {
        let framed = [format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat();
        socket.write_all(&framed).await?;
        pause(gap).await;
    }
    match response.end {
        End::Normally => socket.write_all(b"0\r\n\r\n").await?,
        // A reset discards what the peer has not read yet.
        End::Reset => pause(Duration::from_millis(20)).await,
        End::Stall => {}
    }
    Ok(())
}
