//! Times each extraction on the embedded model and then on llama.cpp, with the same file, threads,
//! messages and schema. The first case of a job fills each side's prefix cache, and is shown apart.

mod cases;
#[path = "../../../examples/snips/request.rs"]
mod snips;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::{Value, json};
use typed_llm::{
    Backend, Client, LlmOutput, ModelOptions, OutputFormat, Profile, ReplyFuture, Request,
};

use self::cases::Case;

/// Keeps the requests that an extraction makes, so that the peer can be sent the first.
struct Tap(Client, Arc<Mutex<Vec<Request>>>);

impl Backend for Tap {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        self.1.lock().unwrap().push(request.clone());
        Box::pin(self.0.send(request))
    }

    fn profile(&self) -> Profile {
        self.0.profile()
    }
}

struct Peer(ChildStdin, Lines<BufReader<ChildStdout>>);

impl Peer {
    fn ask(&mut self, request: &Request) -> Result<Value> {
        let turn =
            |message: &typed_llm::Message| json!({"role": message.role, "content": message.text()});
        let mut body = json!({"messages": request.messages.iter().map(turn).collect::<Vec<_>>()});
        body["max_tokens"] = request.options.max_tokens.unwrap_or(600).into();
        if let OutputFormat::Schema { schema, .. } = &request.output {
            body["response_format"] = json!({"type": "json_object", "schema": schema});
        }
        writeln!(self.0, "{body}")?;
        Ok(serde_json::from_str(&self.1.next().context("the peer ended")??)?)
    }
}

#[derive(Default)]
struct Tally {
    seconds: Vec<f64>,
    tokens: u64,
    right: usize,
}

impl Tally {
    fn add(&mut self, started: Instant, tokens: u64, answer: Value, expected: &Value) {
        let filled = |mut value: Value| {
            value
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|_, field| !field.is_null()));
            value
        };
        self.seconds.push(started.elapsed().as_secs_f64());
        self.tokens += tokens;
        self.right += usize::from(filled(answer) == filled(expected.clone()));
    }

    fn warm(&self) -> f64 {
        self.seconds[1..].iter().sum::<f64>() / (self.seconds.len() - 1) as f64
    }

    fn print(&self, name: &str) {
        let Self { seconds, tokens, right } = self;
        let (first, warm, cases) = (seconds[0], self.warm(), seconds.len());
        let tokens = tokens / cases as u64;
        println!(
            "  {name:10} first {first:6.2} s, then {warm:6.2} s; {tokens} tokens; {right}/{cases} exactly right"
        );
    }
}

async fn compare<T: LlmOutput + Serialize + Send + 'static>(
    local: Client,
    peer: &mut Peer,
    cases: Vec<Case>,
) -> Result<()> {
    let requests = Arc::new(Mutex::default());
    let extractor = Client::from_backend(Tap(local, Arc::clone(&requests))).extractor::<T>();
    let (mut ours, mut theirs) = (Tally::default(), Tally::default());
    for (input, expected) in &cases {
        let started = Instant::now();
        // A failed extraction counts as a wrong answer, with the time of all its repairs.
        let (usage, answer) = match extractor.run(input).detailed().await {
            Ok(extraction) => (extraction.usage, Some(extraction.value)),
            Err(error) => (error.usage(), None),
        };
        ours.add(started, usage.output, serde_json::to_value(answer)?, expected);

        let (request, started) =
            (std::mem::take(&mut *requests.lock().unwrap()).remove(0), Instant::now());
        let reply = peer.ask(&request)?;
        let answer = typed_llm::parse::<T>(reply["text"].as_str().unwrap_or_default()).ok();
        theirs.add(
            started,
            reply["tokens"].as_u64().unwrap_or(0),
            serde_json::to_value(answer)?,
            expected,
        );
    }
    ours.print("typed-llm");
    theirs.print("llama.cpp");
    let worst = ours
        .seconds
        .iter()
        .zip(&theirs.seconds)
        .map(|(ours, theirs)| theirs / ours)
        .fold(f64::MAX, f64::min);
    let (first, warm) = (theirs.seconds[0] / ours.seconds[0], theirs.warm() / ours.warm());
    println!(
        "  ratio      first {first:6.1}x,  then {warm:6.1}x; worst case {worst:.1}x (target 2x)"
    );
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, python, gguf, job] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("use ./run")
    };
    let mut hello = Request::from("Hi");
    hello.options = ModelOptions::new().max_tokens(1);
    let model = format!("local:{gguf}");
    // This converts the weights, if no earlier run has.
    Client::new(&model)?.send(&hello).await?;

    let started = Instant::now();
    let local = Client::new(&model)?;
    local.send(&hello).await?;
    let (our_start, started) = (started.elapsed(), Instant::now());
    let mut child = Command::new(python)
        .args(["peer.py", gguf])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut peer =
        Peer(child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    peer.ask(&hello)?;
    println!(
        "{job}\n  load and first token: {our_start:.2?} (aim 2 s), llama.cpp {:.2?}",
        started.elapsed()
    );

    match &**job {
        "snips" => compare::<snips::Request>(local, &mut peer, cases::snips()?).await?,
        "contact" => compare::<cases::Contact>(local, &mut peer, cases::contacts()).await?,
        "invoice" => compare::<cases::Invoice>(local, &mut peer, cases::invoices()).await?,
        _ => bail!("the jobs are snips, contact and invoice"),
    }
    let weights = std::fs::metadata(gguf)?.len() as f64;
    if let Some((ours, theirs)) = peak_bytes(std::process::id()).zip(peak_bytes(child.id())) {
        println!(
            "  peak memory: {:.2} times the weights (aim 1.3), llama.cpp {:.2}",
            ours / weights,
            theirs / weights
        );
    }
    drop(peer);
    child.wait()?;
    Ok(())
}

fn peak_bytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0)
}
