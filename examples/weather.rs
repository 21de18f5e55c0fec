//! Constraints on a type: a weather report from Chinese text.
//!
//!     cargo run --release --example weather -- "上海今天小雨，气温18度，湿度85%。"

mod common;

use typed_llm::LlmOutput;

/// The weather in one city.
#[derive(Debug, LlmOutput)]
struct Weather {
    #[llm(verbatim)]
    city: String,
    /// In degrees Celsius.
    #[llm(range = -90.0..=60.0)]
    temperature: f64,
    /// Relative humidity, in percent.
    #[llm(range = 0..=100)]
    humidity: u8,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let text = std::env::args().nth(1).unwrap_or("北京今天晴，气温25度，湿度40%。".into());
    let weather: Weather = common::client()?.extract(text).await?;
    println!("{}: {} °C, humidity {}%", weather.city, weather.temperature, weather.humidity);
    Ok(())
}
