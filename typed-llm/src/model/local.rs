//! The embedded model as a [`Backend`]. It runs on a thread of its own, and callers take turns.

use std::ops::ControlFlow;
use std::sync::mpsc;

use futures_util::{StreamExt, stream};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use typed_llm_local as engine;

use super::{
    Backend, Delta, DeltaStream, Finish, Mechanism, Message, ModelError, ModelErrorKind,
    OutputFormat, Part, Profile, Reply, ReplyFuture, Request, Role, Usage,
};
use crate::schema::Dialect;

/// The grammar's recursion follows the nesting of a schema and of a reply.
const STACK_BYTES: usize = 16 << 20;

struct Local {
    jobs: mpsc::Sender<Job>,
}

struct Job {
    request: engine::Request,
    /// Closed when the caller has lost interest.
    deltas: UnboundedSender<Result<Delta, ModelError>>,
}

/// The model is loaded by the first request, and unloaded when the last client is dropped.
pub(super) fn backend(name: Option<&str>) -> Result<impl Backend + use<>, ModelError> {
    let source = engine::Source::new(name.unwrap_or(engine::DEFAULT_MODEL)).map_err(model_error)?;
    let (jobs, queue) = mpsc::channel();
    let thread = std::thread::Builder::new().name("typed-llm-local".into()).stack_size(STACK_BYTES);
    thread.spawn(move || serve(&source, queue)).map_err(|error| stopped().with_source(error))?;
    Ok(Local { jobs })
}

impl Backend for Local {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let mut deltas = self.stream(request);
            loop {
                if let Delta::Done(reply) = deltas.next().await.ok_or_else(stopped)?? {
                    return Ok(*reply);
                }
            }
        })
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        let (deltas, mut received) = unbounded_channel();
        match engine_request(request)
            .and_then(|request| self.jobs.send(Job { request, deltas }).map_err(|_| stopped()))
        {
            Ok(()) => stream::poll_fn(move |context| received.poll_recv(context)).boxed(),
            Err(error) => stream::iter([Err(error)]).boxed(),
        }
    }

    fn profile(&self) -> Profile {
        Profile::all().with_tools(false).with_dialect(Dialect::Local)
    }
}

fn serve(source: &engine::Source, queue: mpsc::Receiver<Job>) {
    let mut model = None;
    for job in queue.into_iter().filter(|job| !job.deltas.is_closed()) {
        let done = answer(source, &mut model, &job).map(|reply| Delta::Done(Box::new(reply)));
        job.deltas.send(done.map_err(model_error)).ok();
    }
}

fn answer(
    source: &engine::Source,
    model: &mut Option<engine::Model>,
    job: &Job,
) -> Result<Reply, engine::Error> {
    let model = match model {
        Some(model) => model,
        None => model.insert(engine::Model::load(source)?),
    };
    let written = model.generate(&job.request, |piece| {
        if !piece.is_empty() {
            job.deltas.send(Ok(Delta::Text(piece.into()))).ok();
        }
        if job.deltas.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let mut usage = Usage::new(written.input_tokens as u64, written.output_tokens as u64);
    usage.cached = written.cached_tokens as u64;
    let finish = if written.truncated { Finish::Length } else { Finish::Stop };
    let mut reply = Reply::from(written.text).with_finish(finish).with_usage(usage);
    if let Some(key) = written.guessed {
        reply = reply.with_finish(Finish::Refusal);
        reply.finish_raw = Some(Reply::DECLINED.into());
        reply.refusal = Some(format!("the input gives no value for `{key}`"));
    }
    reply.model = Some(source.name().into());
    Ok(reply)
}

fn engine_request(request: &Request) -> Result<engine::Request, ModelError> {
    if !request.tools.is_empty() {
        let kind = ModelErrorKind::Unsupported(Mechanism::Tools);
        return Err(
            ModelError::new(kind, "`local` cannot call tools").with_advice("Use a model that can")
        );
    }
    let mut asked = engine::Request::new(
        request.messages.iter().map(engine_message).collect::<Result<_, _>>()?,
    );
    asked.schema = match &request.output {
        OutputFormat::Text => None,
        OutputFormat::Json => Some(serde_json::json!({"type": "object"})),
        OutputFormat::Schema { schema, .. } => Some(
            serde_json::from_str(schema.get())
                .map_err(|error| model_error(engine::Error::Schema(error.to_string())))?,
        ),
    };
    asked.source = request.source.as_deref().map(Into::into);
    let options = &request.options;
    asked.max_tokens = options.max_tokens.map_or(asked.max_tokens, |tokens| tokens as usize);
    asked.temperature =
        options.temperature.map_or(asked.temperature, |temperature| temperature as f32);
    asked.top_p = options.top_p.map_or(asked.top_p, |share| share as f32);
    asked.seed = options.seed;
    asked.stop.clone_from(&options.stop);
    Ok(asked)
}

/// A history that holds tool calls, from another model, is shown as text.
fn engine_message(message: &Message) -> Result<engine::Message, ModelError> {
    let mut texts = Vec::new();
    for part in &message.parts {
        match part {
            Part::Text(text) => texts.push(&**text),
            Part::ToolCall(call) => texts.push(&call.arguments),
            Part::ToolResult(result) => texts.push(&result.content),
            Part::Reasoning(_) => {}
            Part::Image(_) | Part::Pdf(_) => {
                let error = ModelError::new(
                    ModelErrorKind::Config,
                    "`local` reads only text, and the input has an image or a PDF",
                );
                return Err(error.with_advice("Pass its text, or use a model that can see"));
            }
        }
    }
    let role = match message.role {
        Role::System => engine::Role::System,
        Role::User | Role::Tool => engine::Role::User,
        Role::Assistant => engine::Role::Assistant,
    };
    Ok(engine::Message::new(role, texts.join("\n\n")))
}

fn model_error(error: engine::Error) -> ModelError {
    let kind = match error {
        engine::Error::ContextLength { .. } => ModelErrorKind::ContextLength,
        engine::Error::DeadEnd => ModelErrorKind::InvalidGeneration,
        engine::Error::Download { .. } => ModelErrorKind::Transport,
        engine::Error::NotFound(_) => ModelErrorKind::NotFound,
        engine::Error::Schema(_) => ModelErrorKind::SchemaRefused,
        _ => ModelErrorKind::Config,
    };
    ModelError::new(kind, error.to_string()).with_retryable(false)
}

fn stopped() -> ModelError {
    ModelError::new(ModelErrorKind::Server, "the embedded model's thread is not running")
        .with_retryable(false)
}
