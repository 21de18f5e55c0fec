//! The tokens of the TypeScript rendering and of schemars' minified schema, for the types of the
//! reply corpus and of SNIPS.
#![allow(dead_code, non_snake_case)]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use typed_llm::LlmOutput;

macro_rules! both {
    ($($item:item)*) => { $(#[derive(LlmOutput, JsonSchema)] $item)* };
}

macro_rules! intents {
    ($($intent:ident: $($slot:ident)*;)*) => {
        both! {
            #[serde(tag = "intent")]
            enum Request { $($intent { $($slot: Option<String>),* }),* }
        }
    };
}

both! {
    struct Movie {
        title: String,
        #[llm(range = 1888..=2100)] #[schemars(range(min = 1888, max = 2100))] year: u16,
        director: String,
        #[llm(range = 0.0..=10.0)] #[schemars(range(min = 0, max = 10))] rating: Option<f64>,
        #[serde(default)] cast: Vec<String>,
    }

    struct Contact {
        #[llm(length = 1..)] #[schemars(length(min = 1))] name: String,
        #[llm(format = "email")] #[schemars(email)] email: String,
        phone: Option<String>,
        #[serde(default)] subscribed: bool,
    }

    #[serde(rename_all = "lowercase")]
    enum Priority { Low, Medium, High, Urgent }

    struct Ticket { summary: String, priority: Priority, tags: Vec<String>, assignee: Option<String> }

    #[serde(rename_all = "UPPERCASE")]
    enum Currency { Usd, Eur, Cny }

    struct Line {
        description: String,
        #[llm(range = 1..)] #[schemars(range(min = 1))] quantity: u32,
        unit_price: f64,
    }

    struct Invoice {
        number: String,
        #[llm(range = 0.0..)] #[schemars(range(min = 0))] total: f64,
        currency: Currency,
        #[llm(length = 1..)] #[schemars(length(min = 1))] lines: Vec<Line>,
    }

    struct Patch { path: String, code: String, explanation: Option<String> }

    #[serde(tag = "type", rename_all = "lowercase")]
    enum Action {
        Search { query: String, limit: Option<u32> },
        Reply { text: String },
        Escalate { reason: String, urgent: bool },
    }

    struct Outline { title: String, #[serde(default)] children: Vec<Outline> }

    #[serde(rename_all = "lowercase")]
    enum Sentiment { Positive, Negative, Neutral }
}

intents! {
    AddToPlaylist: playlist playlist_owner music_item artist entity_name;
    BookRestaurant: restaurant_type party_size_number timeRange state city restaurant_name
        party_size_description country spatial_relation sort cuisine poi served_dish facility;
    GetWeather: timeRange city condition_temperature state country condition_description
        geographic_poi current_location spatial_relation;
    PlayMusic: artist music_item service year sort track album genre playlist;
    RateBook: rating_value rating_unit best_rating object_select object_name object_type
        object_part_of_series_type;
    SearchCreativeWork: object_name object_type;
    SearchScreeningEvent: movie_name object_type spatial_relation location_name movie_type
        object_location_type timeRange;
}

fn forms<T: LlmOutput + JsonSchema>(name: &str) -> (&str, &'static str, String) {
    (name, typed_llm::schema::<T>().typescript(), schemars::schema_for!(T).as_value().to_string())
}

pub fn compare() -> anyhow::Result<()> {
    let all = [
        forms::<Movie>("Movie"),
        forms::<Contact>("Contact"),
        forms::<Ticket>("Ticket"),
        forms::<Invoice>("Invoice"),
        forms::<Patch>("Patch"),
        forms::<Action>("Action"),
        forms::<Outline>("Outline"),
        forms::<BTreeMap<String, i64>>("Scores"),
        forms::<Vec<String>>("Keywords"),
        forms::<Sentiment>("Sentiment"),
        forms::<Request>("SNIPS"),
    ];
    for (encoding, tokeniser) in
        [("o200k", tiktoken_rs::o200k_base()?), ("cl100k", tiktoken_rs::cl100k_base()?)]
    {
        println!("{encoding} tokens: TypeScript, schemars, ratio (target 0.50 in all)");
        let count = |text: &str| tokeniser.encode_ordinary(text).len();
        let mut rows: Vec<_> =
            all.iter().map(|(name, ours, theirs)| (*name, count(ours), count(theirs))).collect();
        rows.push((
            "in all",
            rows.iter().map(|row| row.1).sum(),
            rows.iter().map(|row| row.2).sum(),
        ));
        for (name, ours, theirs) in rows {
            println!("  {name:10} {ours:5} {theirs:5}  {:.2}", ours as f64 / theirs as f64);
        }
    }
    Ok(())
}
