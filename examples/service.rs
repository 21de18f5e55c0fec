//! A web service that streams a recipe to its caller while the model is still writing it.
//!
//! ```text
//! cargo run --release --example service -- 127.0.0.1:3000
//! curl -N 127.0.0.1:3000/recipe/stream -d 'Shortbread: 250 g flour, 125 g butter.'
//! curl 127.0.0.1:3000/recipe -d 'Shortbread: 250 g flour, 125 g butter.'
//! ```
//!
//! When a caller hangs up, axum drops the stream, and that ends the request to the model.

mod common;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, future};
use serde::Serialize;
use serde_json::json;
use typed_llm::{
    ExtractError, ExtractErrorKind, Extractor, LlmOutput, ModelErrorKind, StreamEvent,
};

/// The recipe that the text describes.
#[derive(LlmOutput, Serialize)]
struct Recipe {
    title: String,
    #[llm(length = 1..=30)]
    ingredients: Vec<Ingredient>,
}

#[derive(LlmOutput, Serialize)]
struct Ingredient {
    #[llm(verbatim)]
    name: String,
    #[llm(range = 1..=10_000)]
    grams: u32,
}

type Recipes = Extractor<'static, Recipe>;

async fn whole(State(recipes): State<Recipes>, text: String) -> Result<Json<Recipe>, Failure> {
    Ok(Json(recipes.run(text).await?))
}

/// Sends `partial` events, a `restart` when those are to be discarded, and then `done` or `error`.
async fn streamed(State(recipes): State<Recipes>, text: String) -> impl IntoResponse {
    let events = recipes.run(text).stream().snapshots().filter_map(|event| {
        let named = |name| Event::default().event(name);
        future::ready(match event {
            Ok(StreamEvent::Partial(recipe)) => Some(named("partial").json_data(recipe)),
            Ok(StreamEvent::Restart(_)) => Some(named("restart").json_data(())),
            Ok(StreamEvent::Done(extraction)) => Some(named("done").json_data(extraction.value)),
            Ok(_) => None,
            Err(error) => Some(named("error").json_data(Failure::from(error).body)),
        })
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

/// What the caller is told. The provider's own words go only to the log.
struct Failure {
    status: StatusCode,
    body: serde_json::Value,
}

impl From<ExtractError> for Failure {
    fn from(error: ExtractError) -> Self {
        use ExtractErrorKind::{Declined, Invalid, Model, Setup};
        eprintln!("{error}");
        let (status, message) = match error.kind() {
            Setup => (StatusCode::BAD_REQUEST, "send the recipe's text as the body"),
            Invalid | Declined => (StatusCode::UNPROCESSABLE_ENTITY, "no recipe was found"),
            Model(ModelErrorKind::ContextLength) => {
                (StatusCode::PAYLOAD_TOO_LARGE, "the text is too long")
            }
            Model(ModelErrorKind::RateLimit) => {
                (StatusCode::SERVICE_UNAVAILABLE, "try again later")
            }
            _ => (StatusCode::BAD_GATEWAY, "the model failed"),
        };
        let issues: Vec<_> = error.issues().iter().map(ToString::to_string).collect();
        Self { status, body: json!({ "error": message, "issues": issues }) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self.body)).into_response()
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let app = Router::new()
        .route("/recipe", post(whole))
        .route("/recipe/stream", post(streamed))
        .layer(DefaultBodyLimit::max(64 * 1024))
        .with_state(common::client()?.extractor::<Recipe>());

    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:3000".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
