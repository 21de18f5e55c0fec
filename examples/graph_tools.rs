//! A support desk. A message is classified while the customer is looked up; a question about an
//! order goes to a model that has tools, and anything else to a person.
//!
//! ```text
//! cargo run --release --example graph_tools -- "Where is my order 1042?"
//! cargo run --release --example graph_tools -- --mermaid
//! ```

mod common;

use futures_util::TryStreamExt;
use typed_llm::{Client, ExtractError, LlmOutput};
use typed_llm_graph::{CompileError, CompiledGraph, END, Event, Graph, START, State};

#[derive(State)]
struct Ticket {
    account: u32,
    message: String,
}

#[derive(State)]
struct Resolution {
    reply: String,
    #[state(append)]
    audit: Vec<String>,
}

/// What a message to a shop is about.
#[derive(LlmOutput, State)]
struct Triage {
    topic: Topic,
}

#[derive(Clone, LlmOutput)]
enum Topic {
    /// Where an order is, or when it will come.
    Order,
    /// A complaint, a refund or anything else.
    Other,
}

/// Private: no event or error shows a customer's orders.
#[derive(State)]
struct Customer {
    orders: Orders,
}

#[derive(State)]
struct Enquiry {
    message: String,
    orders: Orders,
}

/// One customer's orders, so that no message can talk the model into reading another's.
#[derive(Clone)]
struct Orders(Vec<(u32, &'static str)>);

#[typed_llm::tools]
impl Orders {
    /// Tells where an order is.
    fn track_order(
        &self,
        /// The order's number.
        number: u32,
    ) -> Result<&'static str, String> {
        let order = self.0.iter().find(|(known, _)| *known == number);
        order.map(|(_, status)| *status).ok_or(format!("this customer has no order {number}"))
    }
}

async fn look_up(ticket: Ticket) -> anyhow::Result<Customer> {
    match ticket.account {
        7 => Ok(Customer { orders: Orders(vec![(1042, "shipped, arrives on Friday")]) }),
        unknown => anyhow::bail!("there is no account {unknown}"),
    }
}

async fn answer(client: &Client, enquiry: Enquiry) -> Result<Resolution, ExtractError> {
    let agent = client
        .extract::<String>(enquiry.message)
        .system("You answer a shop's customer. Track the order, then reply in one sentence.")
        .tools(&enquiry.orders)
        .max_tool_steps(3);
    let extraction = agent.detailed().await?;
    let calls =
        extraction.tool_runs.iter().map(|run| format!("{}{}", run.call.name, run.call.arguments));
    Ok(Resolution { audit: calls.collect(), reply: extraction.value })
}

fn escalate(ticket: Ticket) -> Resolution {
    Resolution {
        reply: "A colleague will write to you today.".into(),
        audit: vec![format!("account {} was passed to a person", ticket.account)],
    }
}

fn route(triage: Triage) -> &'static str {
    match triage.topic {
        Topic::Order => "answer",
        Topic::Other => "escalate",
    }
}

fn desk(client: Client) -> Result<CompiledGraph<Ticket, Resolution>, CompileError> {
    let classifier = client.extractor::<Triage>();
    Graph::<Resolution, Ticket>::new()
        .node("classify", move |ticket: Ticket| classifier.run(ticket.message))
        .node("look up", look_up)
        .node("assign", |()| ())
        .node("answer", async move |enquiry: Enquiry| answer(&client, enquiry).await)
        .node("escalate", escalate)
        .edge(START, "classify")
        .edge(START, "look up")
        .edge("classify", "assign")
        .edge("look up", "assign")
        .conditional_edge("assign", route, ["answer", "escalate"])
        .edge("answer", END)
        .edge("escalate", END)
        .compile()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let desk = desk(common::client()?)?;
    let message = std::env::args().nth(1).unwrap_or("Where is my order 1042?".into());
    if message == "--mermaid" {
        print!("{}", desk.mermaid());
        return Ok(());
    }
    let mut events = desk.stream(Ticket { account: 7, message });
    while let Some(event) = events.try_next().await? {
        match event {
            Event::Node { name, step, .. } => println!("step {step}: {name}"),
            Event::Done(done) => println!("audit: {:?}\nreply: {:?}", done.audit, done.reply),
            _ => {}
        }
    }
    Ok(())
}
