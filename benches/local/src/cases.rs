//! Made-up contacts and invoices, each with its right answer.

use serde::Serialize;
use serde_json::{Value, json};
use typed_llm::LlmOutput;

pub type Case = (String, Value);

#[derive(LlmOutput, Serialize)]
pub struct Contact {
    name: String,
    #[llm(format = "email")]
    email: String,
    phone: Option<String>,
}

pub fn contacts() -> Vec<Case> {
    let people = [
        (
            "Send the quote to NAME, EMAIL, or call PHONE.",
            "John Doe",
            "john@example.com",
            Some("(555) 123-4567"),
        ),
        (
            "Hi, this is NAME from billing. Reach me at EMAIL.",
            "Priya Raman",
            "p.raman@example.org",
            None,
        ),
        (
            "Best regards, NAME | Mobile: PHONE | EMAIL",
            "Lars Ek",
            "lars.ek@example.net",
            Some("+46 70 555 01 23"),
        ),
        (
            "Our new buyer is NAME (EMAIL), on PHONE.",
            "Chidi Obi",
            "cobi@shop.example",
            Some("020 7946 0958"),
        ),
        ("Questions go to EMAIL, where NAME answers.", "Mei Tanaka", "help@example.jp", None),
        (
            "Call NAME on PHONE, or write to EMAIL.",
            "Rosa Quispe",
            "rosa_q@example.com",
            Some("555-0188"),
        ),
    ];
    let case = |(form, name, email, phone): (&str, _, _, Option<&str>)| {
        let text = form
            .replace("NAME", name)
            .replace("EMAIL", email)
            .replace("PHONE", phone.unwrap_or_default());
        (text, json!({"name": name, "email": email, "phone": phone}))
    };
    people.map(case).into()
}

#[derive(LlmOutput, Serialize)]
pub struct Invoice {
    number: String,
    vendor: String,
    lines: Vec<Line>,
    total: f64,
}

#[derive(LlmOutput, Serialize)]
struct Line {
    description: String,
    quantity: u32,
    unit_price: f64,
}

pub fn invoices() -> Vec<Case> {
    let goods = "Steel bracket,Oak shelf,Hex bolts,Cable ties,LED panel,Wall anchors,Wood glue,Safety goggles,\
                 Masking tape,Door hinge,Paint roller,Extension cord,Work gloves,Sandpaper pack,Spirit level,\
                 Copper pipe,Drill bit set";
    let goods: Vec<_> = goods.split(',').collect();
    let invoice = |(seed, vendor): (usize, &str)| {
        let number = format!("INV-{}", 2041 + seed * 377);
        let (mut text, mut lines, mut total) =
            (format!("Invoice {number} from {vendor}\n"), Vec::new(), 0);
        for line in (0..10).map(|line| line + seed * 11) {
            let (item, quantity, cents) =
                (goods[line * 5 % goods.len()], 1 + line * 7 % 12, 145 + line * 1237 % 6000);
            let price = cents as f64 / 100.0;
            text += &format!("{quantity} x {item} at ${price:.2} each\n");
            lines.push(json!({"description": item, "quantity": quantity, "unit_price": price}));
            total += quantity * cents;
        }
        let total = total as f64 / 100.0;
        text += &format!("Total due: ${total:.2}");
        (text, json!({"number": number, "vendor": vendor, "lines": lines, "total": total}))
    };
    ["Harbor Supply", "Northfield Hardware", "Alder & Sons"]
        .into_iter()
        .enumerate()
        .map(invoice)
        .collect()
}

/// One request to warm up and two of each intent, from the half that was kept out of tuning.
pub fn snips() -> anyhow::Result<Vec<Case>> {
    let text = std::fs::read_to_string("../../../shared/snips/requests.jsonl")?;
    let case = |line| {
        let mut case: Value = serde_json::from_str(line)?;
        Ok((serde_json::from_value(case["input"].take())?, case["expected"].take()))
    };
    text.lines().skip(70).take(15).map(case).collect()
}
